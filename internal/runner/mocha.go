package runner

import "strings"

func mocha() *Runner {
	return &Runner{
		Name:       "mocha",
		Files:      nodeFiles([]string{"**/spec/**/*" + nodeSuffix}, "**/.mocharc*"),
		startsAt:   func(words []string) int { return programAt(words, "mocha", "_mocha", "ts-mocha", "mocha.js") },
		report:     JUnitReport,
		reportArgs: []string{"--reporter=xunit", `--reporter-option=output="$LAYERS_REPORT"`},
		readCase:   readMochaCase,
		unreported: mochaSilence,
		locate:     suiteIsFile,
		extensions: nodeExtensions,
		Grain:      ByName, // Mocha adds the files that it is given to those of its settings.
		narrow: func(c *Command, s Selection) string {
			return narrowByPattern(c, s, "--grep", "-g", "--fgrep", "-f")
		},
	}
}

// readMochaCase takes a case of Mocha's xunit reporter. Its class is the titles of its groups, joined by spaces.
func readMochaCase(c *junitCase, suite string, t *tally) bool {
	if suite != "Mocha Tests" || c.File == "" {
		return false
	}
	test := c.test(suite)
	test.Suite, _ = t.file(c.File)
	// A hook that fails is reported as `"before all" hook for "TITLE"`, and the other tests of its group not at all.
	if hook, title, forTest := strings.Cut(test.Name, ` for "`); test.Status == Fail && strings.Contains(hook, `" hook`) {
		t.breaks(test.Suite, test.Message)
		if !forTest {
			return true
		}
		test.Name = strings.TrimSuffix(title, `"`)
	}
	test.Name = strings.TrimPrefix(c.Class+suiteSeparator+test.Name, suiteSeparator)
	t.add(test)
	return true
}

// mochaSilence reads the output of a Mocha that wrote no report. It loads every file before it runs any test, so one file
// that does not load ends it.
func mochaSilence(output string) silence {
	switch {
	case strings.Contains(output, "No test files found"):
		return hadNoTests
	case containsAny(output, "Exception during run", "Cannot find module", "SyntaxError", "ReferenceError", "TypeError", "TSError"):
		return didNotBuild
	}
	return didNotRun
}
