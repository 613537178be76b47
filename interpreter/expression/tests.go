package expression

// This file holds the functions that know how test runners spell things, so that the gates in markdown need not.

import (
	"layers/internal/runner"
	"layers/internal/types"
	"layers/primitives"
)

// testFate is the type of one item of follow_tests().
var testFate = &types.Type{Kind: types.KindRecord, Name: "test_fate", Fields: []types.Field{
	{Name: "was", Type: types.String}, {Name: "id", Type: types.String}, {Name: "suite", Type: types.String}, {Name: "name", Type: types.String},
	{Name: "status", Type: types.Choice(
		string(runner.Pass), string(runner.Fail), string(runner.Skip), string(runner.Gone), string(runner.Hidden), string(runner.Unseen))},
}}

// testEdits is the type of test_edits().
var testEdits = &types.Type{Kind: types.KindRecord, Name: "test_edits", Fields: []types.Field{
	{Name: "files", Type: types.Strings}, {Name: "diff", Type: types.String}, {Name: "weakens", Type: types.Bool},
}}

func testFunctions() map[string]function {
	str := types.String
	return map[string]function{
		"is_test": {usage: "wanted, suite, name", check: takes(types.Bool, str), run: pure(func(args []any) any {
			return runner.Test{Suite: args[1].(string), Name: args[2].(string)}.Is(args[0].(string))
		})},
		"mentions_test": {usage: "text, name", check: takes(types.Bool, str), run: pure(func(args []any) any {
			return runner.Mentions(args[0].(string), args[1].(string))
		})},
		"renamed_tests": {usage: "diff, names", check: takes(types.Strings, str, types.Strings), run: pure(func(args []any) any {
			return types.ListOf(runner.Renamed(args[0].(string), types.Texts(args[1])))
		})},
		"tests_named":  {usage: "tests, names", check: checkTestsNamed, run: pure(testsNamed)},
		"follow_tests": {usage: "ids, other_ids, result", check: takes(types.List(testFate), types.Strings, types.Strings, primitives.CheckResult), run: pure(followTests)},
		"test_edits": {usage: "checkpoint, except", check: takes(testEdits, str, types.Strings), effect: true,
			run: hosted(func(h Host, args []any) (any, error) { return h.TestEdits(args[0].(string), types.Texts(args[1])) })},
		"lock_files": {usage: "paths", check: takes(types.Strings, types.Strings), effect: true,
			run: hosted(func(h Host, args []any) (any, error) { return h.LockFiles(types.Texts(args[0])) })},
	}
}

// checkTestsNamed takes any list of records that have a suite and a name, and gives a list of the same type.
func checkTestsNamed(c *call) *types.Type {
	item := c.item(0)
	c.want(&c.args[1], types.Strings)
	hasText := func(name string) bool {
		return item.Field(name) != nil && item.Field(name).Type.IsText() && !item.Field(name).Optional
	}
	if !item.IsVague() && (!hasText("suite") || !hasText("name")) {
		return c.wrong(c.args[0], "tests_named takes the tests of a check, each with a suite and a name, and these are %s", item)
	}
	return types.List(item)
}

func testsNamed(args []any) any {
	items := args[0].([]any)
	tests := primitives.TestsOf(items)
	isMeant := make([]bool, len(items))
	for _, name := range types.Texts(args[1]) {
		for _, i := range runner.Named(tests, name) {
			isMeant[i] = true
		}
	}
	meant := []any{}
	for i, item := range items {
		if isMeant[i] {
			meant = append(meant, item)
		}
	}
	return meant
}

func followTests(args []any) any {
	fields := args[2].(map[string]any)
	result := &runner.Result{Tests: primitives.TestsOf(fields["tests"].([]any)), Broken: types.Texts(fields["broken"]), Partial: fields["partial"] == true}
	fates := []any{}
	for _, fate := range runner.Follow(types.Texts(args[0]), types.Texts(args[1]), result) {
		fates = append(fates, map[string]any{"was": fate.Was, "id": fate.ID(), "suite": fate.Suite, "name": fate.Name, "status": string(fate.Status)})
	}
	return fates
}
