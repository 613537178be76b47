package primitives

// This file turns the result of a check into a flow's value, and back.

import (
	"maps"

	"layers/internal/runner"
	"layers/internal/types"
)

var testResult = &types.Type{Kind: types.KindRecord, Name: "test_result", Fields: []types.Field{
	{Name: "suite", Type: types.String},
	{Name: "name", Type: types.String},
	{Name: "status", Type: types.Choice(string(runner.Pass), string(runner.Fail), string(runner.Skip))},
	{Name: "message", Type: types.String},
	{Name: "id", Type: types.String, Default: ""},
}}

var doubt = &types.Type{Kind: types.KindRecord, Name: "doubt", Fields: []types.Field{{Name: "what", Type: types.String}, {Name: "why", Type: types.String}}}

// CheckResult is what VERIFY CHECK gives. Definitions know it by its name.
var CheckResult = &types.Type{Kind: types.KindRecord, Name: "check_result", Fields: []types.Field{
	{Name: "pass", Type: types.Bool},
	{Name: "ran", Type: types.Bool},
	{Name: "built", Type: types.Bool},
	{Name: "code", Type: types.Int},
	{Name: "report", Type: types.Choice(runner.Reports()...)},
	{Name: "detail", Type: types.String},
	{Name: "stdout", Type: types.String},
	{Name: "tests", Type: types.List(testResult)},
	{Name: "broken", Type: types.Strings},
	{Name: "partial", Type: types.Bool, Default: false},
	{Name: "hung", Type: types.Strings, Default: []any{}},
	{Name: "seconds", Type: types.Float, Default: 0.0},
	{Name: "reused", Type: types.Bool, Default: false},
	{Name: "doubts", Type: types.List(doubt), Default: []any{}},
}}

// CheckValue returns a result as a value of the type CheckResult.
func CheckValue(r *runner.Result) map[string]any {
	tests := make([]any, len(r.Tests))
	for i, t := range r.Tests {
		tests[i] = map[string]any{"suite": t.Suite, "name": t.Name, "status": string(t.Status), "message": t.Message}
	}
	doubts := make([]any, len(r.Doubts))
	for i, d := range r.Doubts {
		doubts[i] = map[string]any{"what": d.What, "why": d.Why}
	}
	return Completed(map[string]any{
		"pass": r.Pass(), "ran": r.Ran, "built": r.Built, "code": r.Code, "report": r.Report, "detail": r.Detail, "stdout": r.Stdout,
		"tests": tests, "broken": types.ListOf(r.Broken), "partial": r.Partial, "hung": types.ListOf(r.Hung), "seconds": r.Seconds,
		"reused": r.Reused, "doubts": doubts,
	})
}

// Completed gives each test of a result its id, and the result any field that it lacks, as one that the first release recorded does.
func Completed(result map[string]any) map[string]any {
	result = maps.Clone(result)
	for _, field := range CheckResult.Fields {
		if result[field.Name] == nil {
			result[field.Name] = field.Default
		}
	}
	items, _ := result["tests"].([]any)
	for i, test := range TestsOf(items) {
		if fields := items[i].(map[string]any); fields["id"] == nil {
			fields["id"] = test.ID()
		}
	}
	return result
}

// TestsOf returns the tests that some records stand for. Each has a suite and a name, and may have a status.
func TestsOf(items []any) []runner.Test {
	tests := make([]runner.Test, len(items))
	for i, item := range items {
		fields := item.(map[string]any)
		status, _ := fields["status"].(string)
		tests[i] = runner.Test{Suite: fields["suite"].(string), Name: fields["name"].(string), Status: runner.Status(status)}
	}
	return tests
}
