package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"layers/internal/checks"
	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/types"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/primitives"
)

// expect returns the next entry, which must be for what the run has come to.
func (p *player) expect(kind, name, doing string) (*entry, error) {
	e, err := p.next(func() string { return "the run " + doing })
	switch {
	case err != nil:
		return nil, err
	case e == nil:
		return nil, p.last.fail("the story ends here, but the run %s", doing)
	case e.kind != kind || e.text != name:
		return nil, e.fail("the story has `%s` here, but the run %s", strings.TrimSuffix(e.kind+": "+e.text, ": "), doing)
	}
	return e, nil
}

// parted keeps a failure of the story, which stops the run and is nothing that a flow could catch.
func (p *player) parted(err error) error {
	if _, is := err.(*mismatch); (is || err == errEnd) && p.failure == nil {
		p.failure = err
	}
	return err
}

// check gives the result that the story has for a check. A check that may reuse a result need not be in the story, as long as
// no card has been done since the last one of its name.
func (p *player) check(request primitives.CheckRequest, check workspace.Check) (*runner.Result, error) {
	name, env := request.Name, request.Env
	if last := p.results[name]; last != nil && request.Reuse && !last.Partial && !p.comesTo(kindCheck, name) {
		reused := *last
		reused.Reused = true
		return &reused, nil
	}
	e, err := p.expect(kindCheck, name, "comes to the check "+name)
	if err != nil {
		return nil, p.parted(err)
	}
	result := e.result
	result.Report = check.Report
	if check.Report == runner.NoReport {
		result.Tests, result.Broken, result.Built = nil, nil, true
	}
	with, _ := e.given["with"].(map[string]any)
	for _, field := range slices.Sorted(maps.Keys(with)) {
		variable := primitives.WithVariable(field)
		err = cmp.Or(err, e.differs(variable, types.Format(with[field]), workspace.Environ(env).Get(variable)))
	}
	if e.gives("focus") && err == nil {
		err = e.differs("the focus", e.value("focus"), strings.Join(cmp.Or(request.Focus, &checks.Focus{}).Tests, ", "))
	}
	if request.Checkpoint == "" {
		p.results[name] = &result
	}
	return &result, p.parted(err)
}

// A standIn makes a card's calls through the real tools.
type standIn struct{ *player }

func (standIn) Replays() bool { return true }

func (standIn) Examine(context.Context) (string, error) { return "", nil }

func (s standIn) Do(_ context.Context, job *worker.Job) (worker.Result, error) {
	clear(s.results)
	e, err := s.expect(kindCard, job.Role, fmt.Sprintf("hands the %s a card: %s", job.Role, diag.Brief(job.Card)))
	if err == nil {
		err = e.holds("the card", job.Card+"\n\n"+job.Limits, e.has, e.lacks)
	}
	for _, setting := range [][2]string{{"tier", job.Tier}, {"effort", job.Effort}, {"context", job.Context}} {
		if err == nil && e.gives(setting[0]) {
			err = e.differs("the "+setting[0], e.value(setting[0]), setting[1])
		}
	}
	for i := 0; err == nil && i < len(e.calls); i++ {
		err = e.calls[i].make(e.file, job)
	}
	if err == nil && e.gives("fails") {
		err = diag.Fail(diag.Kind(strings.ToLower(e.value("fails"))), "the scenario has this card fail")
	}
	return worker.Result{}, s.parted(err)
}

func (c call) make(file *diag.File, job *worker.Job) error {
	at := &entry{file: file, at: c.at}
	switch reply, err := job.Call(c.tool, c.args); {
	case err != nil:
		return err
	case reply.Refused && c.refused == nil:
		return at.fail("%s is refused: %s", c.tool, reply.Text)
	case !reply.Refused && c.refused != nil:
		return at.fail("%s is not refused", c.tool)
	case reply.Refused:
		return at.holds("the reason", reply.Text, []string{*c.refused}, nil)
	}
	return nil
}
