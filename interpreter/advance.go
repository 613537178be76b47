package interpreter

import (
	"cmp"
	"context"
	"errors"
	"reflect"
	"slices"
	"strings"

	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/library"
)

// An Answer is what a person says to a run's open question.
type Answer struct {
	Text    string
	By      string
	Channel string
	// Asking is the question that the person was shown, if the caller showed one. If the run has moved on from it, the answer is refused.
	Asking *store.Wait
}

// A Submission hands in a card that the host worker has done.
type Submission struct {
	Packet any    // nil for none
	File   string // the absolute path that the packet was read from; that file is no part of the work
	By     string
}

// An offer is what a command brings to the wait that a run is at.
type offer struct {
	answer     *Answer
	submission *Submission
	cancel     bool
	reload     bool
}

// Answer answers a run's open question, and carries on. ref is an id, a subject, or "" if one run is asking.
func (e *Engine) Answer(ctx context.Context, ref string, answer Answer) (*Outcome, error) {
	if allowed := e.Workspace.Config.Answers; !slices.Contains(allowed, answer.Channel) {
		return nil, refuse("an answer through %q is not allowed here: `answers` in %s lists %s", answer.Channel, workspace.ConfigFile, strings.Join(allowed, ", "))
	}
	return e.attend(ctx, ref, store.WaitAsk, &offer{answer: &answer})
}

// Submit hands in a run's open card, and carries on.
func (e *Engine) Submit(ctx context.Context, ref string, submission Submission) (*Outcome, error) {
	return e.attend(ctx, ref, store.WaitCard, &offer{submission: &submission})
}

// Resume carries on a run from where it stands.
func (e *Engine) Resume(ctx context.Context, ref string) (*Outcome, error) {
	return e.attend(ctx, ref, "", nil)
}

func (e *Engine) attend(ctx context.Context, ref string, kind store.WaitKind, o *offer) (*Outcome, error) {
	defer e.unlock()
	if err := cmp.Or(e.checkWorker(), e.lock(ctx)); err != nil {
		return nil, err
	}
	j, err := e.find(ref, kind)
	switch {
	case err != nil:
		return nil, err
	case !j.OnBranch():
		return nil, refuse("%v", j.CheckBranch())
	case kind != "" && !waitsFor(j, kind):
		return nil, refuse("run %s is not waiting for %s; `layers resume %[1]s` shows what it needs", j.ID(), waitNames[kind])
	case kind == store.WaitAsk && ref == "" && len(j.Standing.Wait.Options) == 0 && o.answer.Text != "" && (o.answer.Text == j.ID() || o.answer.Text == j.Standing.Subject):
		return nil, refuse("%s names the run, and the answer is missing; write: layers answer %[1]s VALUE", o.answer.Text)
	case kind == store.WaitAsk && o.answer.Asking != nil && !reflect.DeepEqual(o.answer.Asking, j.Standing.Wait):
		return nil, refuse("that question has been answered already, and run %s has moved on", j.ID())
	}
	return e.advance(ctx, j, o)
}

// advance evaluates a recorded run again, with the definitions and the configuration that it started with.
func (e *Engine) advance(ctx context.Context, j *store.Journal, o *offer) (*Outcome, error) {
	if err := j.Hold(); errors.Is(err, store.ErrBusy) {
		return nil, refuse("run %s is being worked on by another process; wait for it, or end it with `layers cancel %[1]s`", j.ID())
	} else if err != nil {
		j.Release()
		return nil, err
	}
	r := &run{journal: j, offer: o}
	if o != nil && o.reload {
		var err error
		if r, err = e.reloaded(j); err != nil {
			j.Release()
			return nil, err
		}
	}
	return e.newMachine(ctx, r).drive()
}

// load reads back what a run keeps of its start.
func (r *run) load() (err error) {
	if r.flow != nil {
		return nil
	}
	header := r.journal.Header
	if r.config, err = workspace.ReadConfig(header.Config); err != nil {
		return err
	}
	r.config = r.config.WithPatterns(patternsOf(header))
	args, err := header.Args.Decode()
	if err != nil {
		return err
	}
	r.args, _ = args.(map[string]any)
	r.program = check.New(library.Stack{library.FromTexts(header.Definitions)}, r.config)
	r.flow, err = LoadFlow(r.program, header.Flow)
	return err
}
