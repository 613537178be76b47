package primitives

import (
	"maps"
	"slices"
	"strings"

	"layers/internal/checks"
	"layers/internal/diag"
	"layers/internal/types"
)

// The forms of VERIFY. One whose result is not assigned is an assertion.
var (
	Verify = &Form{Verb: "VERIFY", Layers: anyLayer, Gate: true, Gives: is(verdict), Do: verifyCondition, Target: noTarget,
		Slots: []Slot{condition, {Word: "BECAUSE", Label: "text", Optional: true, Lazy: true, Want: is(types.String)}}}
	VerifyCheck = &Form{Verb: "VERIFY", Layers: Procedure | Flow, Gate: true, Waits: true, Gives: is(CheckResult), Do: verifyCheck, Target: "CHECK",
		Slots: []Slot{
			text("CHECK", "name"),
			{Word: "WITH", Label: "record", Optional: true, Want: is(types.Map(types.Unknown))},
			{Word: "FOCUS", Label: "record", Optional: true, Want: is(focus)},
			{Word: "REUSE", Label: "condition", Optional: true, Want: is(types.Bool)},
			{Word: "CHECKPOINT", Label: "id", Optional: true, Want: is(types.String)},
			{Word: "DIAGNOSE", Kind: Flag, Optional: true},
		}}

	verify = []*Form{Verify, VerifyCheck}
)

var verdict = &types.Type{Kind: types.KindRecord, Name: "verdict", Fields: []types.Field{
	{Name: "pass", Type: types.Bool}, {Name: "detail", Type: types.String},
}}

// focus is the type of FOCUS.
var focus = types.Record(
	types.Field{Name: "tests", Type: types.Strings, Default: []any{}},
	types.Field{Name: "files", Type: types.Strings, Default: []any{}},
	types.Field{Name: "always", Type: types.Bool, Default: false},
	types.Field{Name: "whole", Type: types.Bool, Default: false})

// A CheckRequest is a VERIFY CHECK with its clauses evaluated.
type CheckRequest struct {
	Name       string
	Env        []string      // more variables
	Focus      *checks.Focus // nil for the whole check
	Remember   bool          // a later check may reuse the result
	Reuse      bool          // an earlier result on the same files will do
	Checkpoint string        // the files to run it on, or "" for the present ones
	Diagnose   bool
}

// IsPlain reports whether the request has no clause but WITH.
func (r CheckRequest) IsPlain() bool {
	return r.Focus == nil && !r.Remember && r.Checkpoint == "" && !r.Diagnose
}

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
	request := CheckRequest{
		Name: a.text("CHECK"), Env: env, Remember: a.value("REUSE") != nil, Reuse: a.value("REUSE") == true,
		Checkpoint: a.text("CHECKPOINT"), Diagnose: a.value("DIAGNOSE") != nil,
	}
	if fields := a.record("FOCUS"); fields != nil && fields["whole"] != true {
		request.Focus = &checks.Focus{Tests: types.Texts(fields["tests"]), Files: types.Texts(fields["files"]), Always: fields["always"] == true}
	}
	result, err := e.World.Check(request)
	if err != nil {
		return nil, err
	}
	return CheckValue(result), nil
}
