package primitives

import (
	"maps"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/types"
)

// The forms of VERIFY. One whose result is not assigned is an assertion.
var (
	Verify = &Form{Verb: "VERIFY", Layers: anyLayer, Gate: true, Gives: is(verdict), Do: verifyCondition, Target: noTarget,
		Slots: []Slot{condition, {Word: "BECAUSE", Label: "text", Optional: true, Lazy: true, Want: is(types.String)}}}
	VerifyCheck = &Form{Verb: "VERIFY", Layers: Procedure | Flow, Gate: true, Waits: true, Gives: is(CheckResult), Do: verifyCheck, Target: "CHECK",
		Slots: []Slot{text("CHECK", "name"), {Word: "WITH", Label: "record", Optional: true, Want: is(types.Map(types.Unknown))}}}

	verify = []*Form{Verify, VerifyCheck}
)

var verdict = &types.Type{Kind: types.KindRecord, Name: "verdict", Fields: []types.Field{
	{Name: "pass", Type: types.Bool}, {Name: "detail", Type: types.String},
}}

// CheckResult is what VERIFY CHECK gives. Definitions know it by its name.
var CheckResult = &types.Type{Kind: types.KindRecord, Name: "check_result", Fields: []types.Field{
	{Name: "pass", Type: types.Bool}, {Name: "ran", Type: types.Bool}, {Name: "built", Type: types.Bool},
	{Name: "code", Type: types.Int}, {Name: "report", Type: types.Choice("none", "go-json", "junit", "tap")},
	{Name: "detail", Type: types.String}, {Name: "stdout", Type: types.String},
	{Name: "tests", Type: types.List(types.Record(
		types.Field{Name: "suite", Type: types.String}, types.Field{Name: "name", Type: types.String},
		types.Field{Name: "status", Type: types.Choice(string(runner.Pass), string(runner.Fail), string(runner.Skip))},
		types.Field{Name: "message", Type: types.String}))},
	{Name: "broken", Type: types.Strings},
}}

// Verdict returns whether the result of a VERIFY passed, and if not, why.
func Verdict(result any) (pass bool, detail string) {
	fields, _ := result.(map[string]any)
	return fields["pass"] == true, types.Format(fields["detail"])
}

var passed = map[string]any{"pass": true, "detail": ""}

func verifyCondition(_ *Env, a *Args) (any, error) {
	if a.value("") == true {
		return passed, nil
	}
	var detail any = ""
	if because, given := a.value("BECAUSE").(func() (any, error)); given {
		var err error
		if detail, err = because(); err != nil {
			return nil, err
		}
	}
	return map[string]any{"pass": false, "detail": detail}, nil
}

// maxVariable is just under what Linux allows one environment variable.
const maxVariable = 120 << 10

// WithVariable returns the environment variable that a field under WITH becomes.
func WithVariable(field string) string {
	return "LAYERS_" + strings.ToUpper(strings.ReplaceAll(field, "-", "_"))
}

func verifyCheck(e *Env, a *Args) (any, error) {
	with := a.record("WITH")
	var env []string
	for _, field := range slices.Sorted(maps.Keys(with)) {
		name, value := WithVariable(field), types.Format(with[field])
		switch {
		case strings.Trim(name, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_") != "" || name == "LAYERS_STATE_DIR" || name == "LAYERS_REPORT":
			return nil, diag.Fail(diag.KindExpr, "WITH cannot set the environment variable %q", name)
		case len(value) > maxVariable || strings.Contains(value, "\x00"):
			return nil, diag.Fail(diag.KindLimit, "%s does not fit in an environment variable, which holds %d KiB and no NUL; write it to a file and pass the path",
				field, maxVariable>>10)
		}
		env = append(env, name+"="+value)
	}
	r, err := e.World.Check(a.text("CHECK"), env)
	if err != nil {
		return nil, err
	}
	tests := make([]any, len(r.Tests))
	for i, t := range r.Tests {
		tests[i] = map[string]any{"suite": t.Suite, "name": t.Name, "status": string(t.Status), "message": t.Message}
	}
	return map[string]any{
		"pass": r.Pass(), "ran": r.Ran, "built": r.Built, "code": r.Code, "report": r.Report,
		"detail": r.Detail, "stdout": r.Stdout, "tests": tests, "broken": types.ListOf(r.Broken),
	}, nil
}
