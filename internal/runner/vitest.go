package runner

import (
	"slices"
	"strings"
)

func vitest() *Runner {
	return &Runner{
		Name:       "vitest",
		Files:      nodeFiles([]string{"**/*.{test,spec}-d.ts"}, "**/{vitest,vite}.{config,workspace,setup}.*"),
		startsAt:   func(words []string) int { return programAt(words, "vitest", "vitest.mjs") },
		detect:     detectNode,
		report:     JUnitReport,
		reportArgs: []string{"--run", "--reporter=junit", `--outputFile="$LAYERS_REPORT"`, "--passWithNoTests"},
		readCase:   readVitestHook,
		locate:     suiteIsFile,
		extensions: nodeExtensions,
		Grain:      ByPath | ByName,
		narrow: func(c *Command, s Selection) string {
			return narrowByPattern(c, s, "--testNamePattern", "-t")
		},
		inlineTests: scriptInlineTests,
	}
}

// readVitestHook takes the failure of a beforeAll or an afterAll. Vitest reports that as one more case, named after the
// group or the file, and it calls the tests that the hook kept from running skipped. Those tests have failed.
func readVitestHook(c *junitCase, suite string, t *tally) bool {
	if len(c.Failures) == 0 || c.Class != suite {
		return false
	}
	var inGroup []int
	for i := len(t.tests) - 1; i >= 0 && t.tests[i].Suite == suite; i-- {
		if c.Name == suite || strings.HasPrefix(t.tests[i].Name, c.Name+suiteSeparator) {
			inGroup = append(inGroup, i)
		}
	}
	if len(inGroup) == 0 {
		return false
	}
	why := c.Failures[0].String()
	if slices.ContainsFunc(inGroup, func(i int) bool { return t.tests[i].Status != Skip }) { // The hook came after the tests.
		t.breaks(suite, why)
		return true
	}
	for _, i := range inGroup {
		t.add(Test{Suite: suite, Name: t.tests[i].Name, Status: Fail, Message: why})
	}
	return true
}
