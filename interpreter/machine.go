package interpreter

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/primitives"
)

// A run is what stays the same while one command works on it.
type run struct {
	journal *store.Journal
	program *check.Program
	config  *workspace.Config // as it was when the run started
	flow    *check.Definition
	args    map[string]any

	offer     *offer // until it has been committed
	presented []string
	today     *check.Program // for the guards, which protect today's records
	snapshots *workspace.Snapshots
}

// A machine evaluates a run once, from the top.
//
// Every effect goes through once. While recorded steps are left, once gives their results in place of acting;
// after that it acts, inside a transaction that holds the workspace lock and changes only an overlay. At a wait
// the transaction commits. So there is no saved position and no saved variable: to resume, to retry after an
// editor got in the way, and to take an answer are all the same thing, a new machine.
type machine struct {
	*Engine
	*run
	ctx       context.Context
	evaluator expression.Evaluator
	standing  store.Standing
	frame     *frame
	at        string // path:line of the current statement
	places    map[*diag.Span]string

	steps     []*store.Step
	committed int         // how many of them are on disk
	cursor    int         // how many have been replayed or done
	doing     *store.Step // effects within this one are part of it, and not recorded themselves
	traced    int         // how many trace() has given
	worker    string      // who is doing the current card
	memos     map[string][]string
	base      string // the snapshot that diff() starts from

	env       *primitives.Env // the open transaction, or nil
	finally   int             // how many FINALLY blocks are running
	cancelled bool
}

func (e *Engine) newMachine(ctx context.Context, r *run) *machine {
	return &machine{Engine: e, run: r, ctx: ctx, places: map[*diag.Span]string{}, memos: map[string][]string{}}
}

// errCancelled unwinds a run through its FINALLY blocks. No CATCH sees it.
var errCancelled = errors.New("the run was cancelled")

// maxRetries bounds how often a transaction runs again because a file changed under it.
const maxRetries = 20

// drive takes the run to its next wait or its end, and lets go of it.
func (m *machine) drive() (*Outcome, error) {
	j := m.journal
	defer j.Release()
	var err error
	if j.Standing.Ended() { // its last process died before it could say so
		m.show(j.Shown)
	}
	for tries := 0; !j.Standing.Ended(); tries++ {
		if err = m.evaluate(); !errors.Is(err, store.ErrChanged) || tries == maxRetries {
			break
		}
		m = m.newMachine(m.ctx, m.run)
	}
	if j.Standing.Ended() && err == nil {
		err = errors.Join(m.Workspace.Disk.RemoveAll(workspace.SnapshotDir(j.Dir())), m.store.Retire(j.ID(), m.Engine.Now()))
	}
	if err != nil && !j.Begun() {
		return nil, err
	}
	o := outcome(j)
	o.Presented = append(o.Presented, m.presented...)
	if refusal, ok := errors.AsType[*Refusal](err); ok && o.Waiting != nil {
		o.Error = &diag.Failure{Kind: KindRefused, Message: refusal.Reason}
	} else if err != nil {
		if errors.Is(err, context.Canceled) {
			err = errors.New("interrupted")
		}
		o.Status, o.Waiting, o.Error = store.Waiting, &store.Wait{Kind: store.WaitResume}, &diag.Failure{Kind: KindStopped, Message: err.Error()}
	}
	return o, nil
}

func (m *machine) cancelling() bool { return m.offer != nil && m.offer.cancel }

// evaluate runs the flow, and commits where that leaves it. After an error, all since the last commit is dropped.
func (m *machine) evaluate() (err error) {
	m.standing = m.journal.Header.Standing
	if m.steps, err = m.journal.Steps(); err != nil {
		return err
	}
	m.committed = len(m.steps)
	var result any
	if err = m.load(); err == nil {
		result, err = m.flows()
	}
	wait, waits := errors.AsType[*store.Wait](err)
	failure, failed := errors.AsType[*diag.Failure](err)
	switch s := &m.standing; {
	case m.cancelling() && !errors.Is(err, store.ErrChanged):
		return m.commitCancel(err)
	case err != nil && !waits && !failed:
		return err
	case m.cursor < len(m.steps):
		return m.misfit("its end")
	case waits:
		if s.Status, s.Wait = store.Waiting, wait; m.committed == len(m.steps) && m.journal.Begun() && waitsFor(m.journal, wait.Kind) {
			return nil // it is where it was
		}
	case failed:
		s.Status, s.Failure = store.Failed, failure
	default:
		s.Status = store.Done
		if s.Result, err = store.Encode(result); err != nil {
			return err
		}
	}
	return m.commit()
}

// commitCancel ends the run whatever has become of it, since cancel is also the way out of a run that cannot go on.
func (m *machine) commitCancel(err error) error {
	failure := &diag.Failure{Kind: diag.KindCancelled, Message: errCancelled.Error()}
	if _, failed := errors.AsType[*diag.Failure](err); !failed && err != nil && !errors.Is(err, errCancelled) {
		m.steps, m.env, m.standing = m.steps[:m.committed], nil, m.journal.Standing
		failure.Message += ", and no FINALLY ran: " + err.Error()
	} else if failed && m.cancelled {
		failure.Message += ", and a FINALLY failed: " + err.Error()
	}
	m.standing.Status, m.standing.Wait, m.standing.Failure = store.Failed, nil, failure
	if err := m.lock(m.ctx); err != nil {
		return err
	}
	if m.env == nil {
		m.open()
	}
	return m.commit()
}

func (m *machine) misfit(met string) error {
	step := m.steps[m.cursor]
	return fmt.Errorf("the run does not fit its journal: step %d was %s %s, and now it comes to %s; end it with `layers cancel %s`",
		m.cursor+1, step.Verb, step.Target, met, m.journal.ID())
}

func (m *machine) replaying() bool { return m.cursor < m.committed }

// once does an effect and records it, or gives what it gave when it was recorded. A Failure is recorded too.
// After any other error nothing is, and the effect is done again when the run resumes.
func (m *machine) once(verb, target string, do func() (any, error)) (any, error) {
	if m.doing != nil {
		return do()
	}
	if m.replaying() {
		step := m.steps[m.cursor]
		if step.Verb != verb || step.Target != target {
			return nil, m.misfit(verb + " " + target)
		}
		if m.cursor++; step.Failure != nil {
			return nil, diag.Fail(step.Failure.Kind, "%s", step.Failure.Message)
		}
		return m.journal.Result(step)
	}
	if err := m.proceed(); err != nil {
		return nil, err
	}
	if err := m.begin(); err != nil {
		return nil, err
	}
	step := &store.Step{Verb: verb, Target: target, At: m.at, By: m.worker}
	m.doing = step
	result, err := do()
	m.doing = nil
	if failure, failed := errors.AsType[*diag.Failure](err); failed {
		step.Failure, step.Failed, result = &diag.Failure{Kind: failure.Kind, Message: failure.Message}, true, nil
	} else if err != nil {
		return nil, err
	}
	step.Time, step.Result = m.Engine.Now().UnixMilli(), result
	m.steps, m.cursor = append(m.steps, step), m.cursor+1
	return result, err
}

// proceed says why the run may do nothing new, or gives nil.
func (m *machine) proceed() error {
	if m.cancelling() && m.finally == 0 {
		m.cancelled = true
		return errCancelled
	}
	return m.ctx.Err()
}

// begin opens a transaction, unless one is open.
func (m *machine) begin() error {
	if m.env != nil {
		return nil
	}
	if err := m.lock(m.ctx); err != nil {
		return err
	}
	if m.journal != nil && !m.journal.OnBranch() {
		return fmt.Errorf("the run belongs to the branch %s, which is not checked out", m.journal.Header.Branch)
	}
	m.open()
	return nil
}

func (m *machine) open() {
	var seen map[string]map[string]string
	if m.journal != nil {
		seen = m.journal.Seen
	}
	if m.today == nil {
		m.today = m.Program()
	}
	ws := *m.Workspace
	if m.config != nil {
		ws.Config = m.config
	}
	files := store.NewOverlay(ws.Disk, ws.Root)
	m.env = &primitives.Env{
		Files: files, Guard: workspace.NewGuard(&ws, m.store.StateDir), Sight: primitives.NewSight(seen, files),
		Library: m.today, World: m, Home: ws.Config.Home,
	}
	m.locateState()
}

// locateState names the state file after the subject. One that is no plain file name keeps its slug and a hash.
func (m *machine) locateState() {
	name := m.standing.Subject
	if name == "" {
		name = "current"
	} else if len(name) > 80 || name[0] == '.' || name == "current" || strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("-_.", r)
	}) {
		name = expression.Slug(name) + "-" + store.Hash(name)[:8]
	}
	if m.env != nil {
		m.env.StateFile = path.Join(m.env.Home, "state", name+".yaml")
	}
}

// commit ends the transaction, and shows what it presented. The lock stays held.
func (m *machine) commit() error {
	if err := m.begin(); err != nil {
		return err
	}
	env := m.env
	record := &store.Record{Shown: env.Shown, Standing: m.standing}
	if !m.standing.Ended() {
		record.Seen = env.Sight.Seen()
	}
	if err := m.journal.Commit(record, m.steps[m.committed:], env.Files); err != nil {
		return err
	}
	m.env, m.committed = nil, len(m.steps)
	if !m.cancelling() {
		m.offer = nil
	}
	m.show(env.Shown)
	return nil
}

func (m *machine) show(texts []string) {
	for _, text := range texts {
		m.Present(text)
	}
	m.presented = append(m.presented, texts...)
}

// settle commits what has been done, and lets go of the lock. It is called on both sides of every wait.
func (m *machine) settle() error {
	if m.replaying() || m.cancelling() {
		return nil
	}
	if m.committed < len(m.steps) || !m.journal.Begun() {
		if err := m.commit(); err != nil {
			return err
		}
	}
	m.env = nil
	m.unlock()
	return nil
}

// atomically runs steps that hold no wait. If they fail, they leave nothing behind but their record.
func (m *machine) atomically(do func() error) error {
	first, traced := m.cursor, m.traced
	var err error
	if m.replaying() {
		err = do()
	} else if err = m.begin(); err == nil {
		err = m.env.Files.Atomically(do)
	}
	if err != nil {
		m.traced = traced
		for _, step := range m.steps[max(first, m.committed):] {
			step.Failed = step.Failed || primitives.IsVerb(step.Verb) && !slices.Contains([]string{"READ", "VERIFY"}, step.Verb)
		}
	}
	return err
}
