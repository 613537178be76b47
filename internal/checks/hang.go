package checks

// A test that hangs gets its whole check stopped, and most runners then leave no report. This file finds out whether one of
// the wanted tests is to blame, by running each of them alone.

import (
	"context"
	"fmt"
	"time"

	"layers/internal/runner"
)

const (
	// A gate waits this many times as long as the whole suite takes, and at least minPatience, before it looks for a test that hangs.
	patienceFactor = 10
	minPatience    = time.Minute

	// noSuchTest is a name that picks no test.
	noSuchTest = "layers_picks_no_test"
)

// patience returns how long a gate waits for its tests. A check that sets its own time-out is given that.
func (r *run) patience() time.Duration {
	check, suite := r.request.Check, r.request.Suite
	if check.HasTimeout || suite == nil {
		return check.Timeout
	}
	usual := time.Duration(suite.Seconds) * time.Second
	return min(check.Timeout, max(minPatience, patienceFactor*usual))
}

// findHung follows a run that timed out. It returns a result of the wanted tests alone if some of them hang, and otherwise nil.
func (r *run) findHung(ctx context.Context, stopped *runner.Result, limit time.Duration) (*runner.Result, error) {
	found := &runner.Result{Ran: true, Built: true, Partial: true, Code: 1, Report: stopped.Report}
	for _, p := range r.parts {
		if err := r.runEachAlone(ctx, p, limit, found); err != nil {
			return nil, err
		}
	}
	if len(r.parts) == 1 && !r.parts[0].job.Command.CanNarrow() { // Only the report that was cut off can tell.
		found.Tests, found.Broken = stopped.Tests, stopped.Broken
		for _, wanted := range r.request.Focus.Tests {
			if runner.Named(stopped.Running, wanted) != nil {
				found.Hung = append(found.Hung, wanted)
			}
		}
	}
	if len(found.Hung) == 0 {
		return nil, nil
	}
	for _, name := range found.Hung {
		found.Detail = fmt.Sprintf("%s did not end within %s.\n%s", name, limit, found.Detail)
	}
	return found, nil
}

// runEachAlone adds to found what each wanted test of a part does by itself. It first runs no test at all: if that times
// out too, it is the build or an import that hangs, and no test can be blamed.
func (r *run) runEachAlone(ctx context.Context, p part, limit time.Duration, found *runner.Result) error {
	if !p.job.Command.CanNarrow() {
		return nil
	}
	s := r.newSelector(p)
	alone := func(name string, places []string) (*runner.Result, error) {
		text := p.job.Command.Narrowed(s.selection([]string{name}, places))
		if text == "" {
			return &runner.Result{Built: true}, nil
		}
		return r.runLines(ctx, []line{{p, text, true}}, limit)
	}
	names, places := s.locate(r.request.Focus.Tests)
	if len(names) == 0 {
		return nil
	}
	control, err := alone(noSuchTest, places)
	if err != nil || control.TimedOut {
		return err
	}
	for _, wanted := range r.request.Focus.Tests {
		names, places := s.locate([]string{wanted})
		if len(names) == 0 {
			continue
		}
		result, err := alone(names[0], places)
		switch {
		case err != nil:
			return err
		case result.TimedOut:
			found.Hung = append(found.Hung, wanted)
		case result.Ran:
			found.Add(result, "")
		}
	}
	return nil
}
