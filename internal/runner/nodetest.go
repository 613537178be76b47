package runner

import (
	"slices"
	"strings"
)

// nodeTest is the runner that is built into Node. Its TAP report names no file, so a test is found by its name alone.
func nodeTest() *Runner {
	return &Runner{
		Name:       "node --test",
		Files:      nodeFiles([]string{"**/{test,test-*,*-test,*_test}.{js,mjs,cjs,ts,mts,cts}"}),
		startsAt:   startsNodeTest,
		report:     TAPReport,
		reportArgs: []string{"--test-reporter=tap"},
		reportEnv:  "NODE_OPTIONS=--test-reporter=tap",
		argsFirst:  true,
		extensions: nodeExtensions,
		Grain:      ByPath | ByName,
		narrow:     narrowNodeTest,
	}
}

func startsNodeTest(words []string) int {
	at := slices.Index(words, "--test")
	if at < 0 || programAt(words[:at], "node", "tsx") < 0 {
		return -1
	}
	return at
}

func narrowNodeTest(c *Command, s Selection) string {
	if !c.isDirect || c.hasFlag("--test-name-pattern") || len(s.Paths) == 0 {
		return ""
	}
	var args []string
	if len(s.Names) > 0 {
		args = append(args, "--test-name-pattern="+quote(anyOfNames(s.Names)))
	}
	isPath := func(i int) bool {
		isValue := i > 0 && strings.HasPrefix(c.args[i-1], "-") && !strings.Contains(c.args[i-1], "=")
		return !strings.HasPrefix(c.args[i], "-") && !isValue
	}
	return c.replacing(isPath, append(args, quoteAll(s.Paths)...)...)
}
