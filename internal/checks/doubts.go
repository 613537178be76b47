package checks

// This file judges whether a whole run of the tests can serve as a baseline. The methods and `layers doctor` both go by it.

import (
	"cmp"
	"strings"

	"layers/internal/runner"
	"layers/internal/sandbox"
)

// maxWhy is how much is said of the cause of one doubt.
const maxWhy = 600

// Circumstances are what the judgement needs to know besides the result.
type Circumstances struct {
	HasTestFiles bool
	InWorktree   bool
	InSandbox    bool
	// OnlyHere says of each failing test whether it passes in the checkout with no sandbox. A test that is not in it could not be tried there.
	OnlyHere map[string]bool
}

// Doubts returns the reasons why a check that ran may not show what a person takes it to show. A test that fails anywhere
// is no such reason: it is just an old failure.
func Doubts(result *runner.Result, c Circumstances) (doubts []runner.Doubt) {
	add := func(what, why string) {
		doubts = append(doubts, runner.Doubt{What: what, Why: runner.Clipped(strings.TrimSpace(why), maxWhy)})
	}
	switch {
	case !result.Ran:
	case result.Report == runner.NoReport && result.Code != 0:
		add("The check has no report, and it fails already. It can gate nothing, so all work will be recorded as unproved.", result.Detail)
	case result.Report == runner.NoReport:
		add("The check has no report. An exit code of 0 does not show that a test ran, so all work will be recorded as unproved.",
			"To have each test seen by name, give the check a `report`. `layers init` finds one for the usual runners.")
	case result.Count(runner.Pass) == 0 && (c.HasTestFiles || len(result.Tests) > 0):
		add("No test passes, so nothing guards what works today.", cmp.Or(result.Detail, "The runner reported: "+result.Summary()+"."))
	}
	for _, suite := range result.Broken {
		add(suite+" does not build, or crashes. Its tests guard nothing.", whyBroken(result.Detail, suite))
	}
	for _, test := range result.Tests {
		if where := c.whereOnly(test); where != "" {
			add(test.ID()+" "+where+". It guards nothing.", lastLines(test.Message))
		}
	}
	return doubts
}

// whereOnly says how a failing test differs from an old failure, or returns "".
func (c Circumstances) whereOnly(test runner.Test) string {
	onlyHere, wasTried := c.OnlyHere[test.ID()]
	isDenied := c.InSandbox && sandbox.SeemsDenied(test.Message)
	switch {
	case test.Status != runner.Fail || wasTried && !onlyHere:
		return ""
	case wasTried && c.InWorktree && !isDenied:
		return "fails only in the worktree, which lacks your uncommitted edits and most of what git ignores"
	case wasTried || isDenied:
		return "fails only in the sandbox. To let it write a path, add that to `sandbox: {writes: [...]}`"
	case c.InWorktree:
		return "fails in the worktree, and may fail only there"
	}
	return ""
}

// whyBroken returns the part of a check's detail that is about a broken suite, or else its start.
func whyBroken(detail, suite string) string {
	_, own, found := strings.Cut(detail, "BROKEN "+suite+"\n")
	if !found {
		return detail
	}
	own, _, _ = strings.Cut(own, "\nBROKEN ")
	own, _, _ = strings.Cut(own, "\nFAIL ")
	return own
}

// lastLines returns the lines of a failure's message that say what went wrong. pytest marks them with an E.
func lastLines(message string) string {
	var marked []string
	for line := range strings.Lines(message) {
		if strings.HasPrefix(line, "E  ") {
			marked = append(marked, line)
		}
	}
	return cmp.Or(strings.Join(marked, ""), message)
}
