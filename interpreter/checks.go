package interpreter

import (
	"fmt"
	"maps"
	"slices"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/primitives"
)

func (m *machine) findCheck(name string) (workspace.Check, error) {
	check, found := m.config.Checks[name]
	if !found {
		return check, fmt.Errorf("%s has no check %q%s", workspace.ConfigFile, name, diag.Hint(name, slices.Sorted(maps.Keys(m.config.Checks))))
	}
	return check, runner.Supports(name, check, m.config.Sandbox)
}

// Check commits, and runs a check with no lock held.
func (m *machine) Check(name string, env []string) (*runner.Result, error) {
	check, err := m.findCheck(name)
	if err != nil {
		return nil, diag.Fail(diag.KindVerify, "%v", err)
	}
	if err := m.settle(); err != nil {
		return nil, err
	}
	first := !slices.ContainsFunc(m.steps, func(s *store.Step) bool { return s.Verb == primitives.Verify.Verb && s.Note != "" })
	if first && m.config.Sandbox == "auto" {
		m.Progress("note: there is no sandbox, so checks run with all of your rights")
	}
	result, err := runner.Run(m.ctx, check, m.Workspace.Root, slices.Concat(m.Environ, env))
	if err != nil {
		return nil, err
	}
	m.doing.Note = result.Summary()
	m.Progress(fmt.Sprintf("check %s (%s): %s", name, check.Run, result.Summary()))
	return result, nil
}

// beforeEffect records that a check which acts on the world is about to start. If a start is on record with no
// result after it, nobody knows whether it acted, so the person says what to do.
func (m *machine) beforeEffect(name string) error {
	const again, stop = "run it again", "fail"
	for {
		started := m.replaying()
		if _, err := m.once("start", name, func() (any, error) { return nil, nil }); err != nil {
			return err
		}
		if !started || m.replaying() && m.steps[m.cursor].Verb == primitives.Verify.Verb {
			return nil
		}
		question := fmt.Sprintf("The check %s acts on the world, and was cut off before its result was recorded. What now?", name)
		answer, err := m.perform(primitives.Ask.With(question, []any{again, stop}), question, nil)
		if err != nil {
			return err
		}
		if answer == stop {
			return diag.Fail(diag.KindVerify, "the check %s was cut off, and was not run again", name)
		}
	}
}
