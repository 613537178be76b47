package interpreter

// To reload is to replay the journal with other definitions. Nothing new is done until every recorded step has
// been met again, and the definitions are recorded with the first commit after that. So if they do not fit, nothing changes.

import (
	"cmp"
	"context"
	"fmt"
	"reflect"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// Reload is Resume with today's definitions and layers.yaml, which the run then keeps.
func (e *Engine) Reload(ctx context.Context, ref string) (*Outcome, error) {
	return e.attend(ctx, ref, "", &offer{reload: true})
}

// reloaded returns a run as it would start today.
func (e *Engine) reloaded(j *store.Journal) (*run, error) {
	r := &run{journal: j, program: e.Program(), config: e.Workspace.Config.WithPatterns(patternsOf(j.Header)), reload: new(j.Header)}
	old, err := workspace.ReadConfig(j.Header.Config)
	if err != nil {
		return nil, err
	}
	if r.flow, err = LoadFlow(r.program, j.Header.Flow); err != nil {
		return nil, err
	}
	given, err := j.Header.Args.Decode()
	if err != nil {
		return nil, err
	}
	args, err := types.Conform(given, r.flow.Params)
	if err != nil {
		return nil, unfit(j, "its arguments do not: %v", err)
	}
	r.args = args.(map[string]any)
	header := r.reload
	header.Config, header.Definitions, header.Standing = r.config.Text, r.program.Loaded().Texts(), entering(store.Standing{Status: store.Running, Apart: j.Header.Standing.Apart}, r.flow, r.args)
	if header.Standing.Subject != j.Header.Standing.Subject || old.Home != r.config.Home {
		return nil, unfit(j, "its subject or its home would change")
	}
	others, err := e.others(j)
	if err == nil {
		header.Args, err = store.Encode(args)
	}
	return r, cmp.Or(err, clash(header.Standing, others))
}

func unfit(j *store.Journal, format string, args ...any) error {
	return refuse("run %s does not fit today's definitions: %s\nNothing has changed. Carry on without --reload, or end it with `layers cancel %[1]s`.", j.ID(), fmt.Sprintf(format, args...))
}

// stillFits holds a recorded result to the statement that is now given it. An answer belongs to what was shown with its question.
func (m *machine) stillFits(s *syntax.Stmt, args *primitives.Args, result any) error {
	step := m.steps[m.cursor-1]
	fits := s.Form != primitives.Ask || step.Shown == types.Format(args.Values[s.Form.Slot("SHOW")]) && primitives.Offers(args, result)
	if s.Form.Gives != nil {
		fits = fits && hasType(result, s.Form.Gives(&s.Site))
	}
	if fits {
		return nil
	}
	return unfit(m.journal, "%s %s has changed since it was done, at %s", step.Verb, diag.Brief(step.Target), m.at)
}

func hasType(value any, t *types.Type) bool {
	conformed, err := types.Conform(value, t)
	return err == nil && reflect.DeepEqual(conformed, value)
}
