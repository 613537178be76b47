package setup

import (
	"cmp"
	"slices"
	"strings"

	"layers/internal/runner"
	"layers/internal/workspace"
)

// chooseChecks returns the checks that the runners propose for the project, with the options in the place of theirs.
func (s *setup) chooseChecks() (test, lint, types workspace.Check) {
	found := runner.Detect(runner.Folder{Root: s.root, Dir: ".", Installed: s.Installed, Succeeds: s.Succeeds})
	s.result.Languages = append(s.result.Languages, found.Languages...)
	if s.Test != "" {
		found.Tests = []runner.Part{{Dir: ".", Run: s.Test, Report: cmp.Or(s.Report, runner.NoReport)}}
	} else {
		s.result.Notes = append(s.result.Notes, found.Notes...)
	}
	if s.Lint != "" {
		found.Lint, found.Types = []string{s.Lint}, nil
	}
	hasReport := slices.ContainsFunc(found.Tests, func(part runner.Part) bool { return part.Report != runner.NoReport })
	test = workspace.NewCheck(found.Tests...)
	if len(found.Tests) == 0 {
		s.note("No test command was found, and flows need one. Write it under `checks` in %s, as the comment there shows.", workspace.ConfigFile)
	} else if !hasReport {
		s.note("`%s` has no report, so no test can be seen by name, and all work will be recorded as unproved. "+
			"If it can print TAP or write JUnit to $LAYERS_REPORT, set its `report`.", test.Run)
	}
	lint, types = allOf(found.Lint), allOf(found.Types)
	test.Writes, lint.Writes = found.Writes, found.Writes
	return test, lint, types
}

// allOf returns a check that passes if all of some commands succeed. With no command it has no parts.
func allOf(commands []string) workspace.Check {
	if len(commands) == 0 {
		return workspace.Check{}
	}
	return workspace.NewCheck(runner.Part{Dir: ".", Run: strings.Join(commands, " && "), Report: runner.NoReport})
}
