package interpreter

import (
	"cmp"
	"time"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// primitive evaluates a primitive's arguments, and performs it.
func (m *machine) primitive(s *syntax.Stmt) (any, error) {
	args := &primitives.Args{Form: s.Form, Site: &s.Site, Values: make([]any, len(s.Form.Slots))}
	for _, arg := range s.Args {
		var err error
		switch slot := &s.Form.Slots[arg.Slot]; {
		case slot.Lazy:
			args.Values[arg.Slot] = func() (any, error) { return m.eval(arg.Expr) }
		case slot.Kind == primitives.Predicate:
			args.Values[arg.Slot] = func(row any) (bool, error) { return m.evaluator.Holds(arg.Expr, m.frame.variables, row) }
		case slot.Kind == primitives.Expression:
			args.Values[arg.Slot], err = m.eval(arg.Expr)
		default:
			args.Values[arg.Slot] = arg.Text
		}
		if err != nil {
			return nil, err
		}
	}
	target := args.Target()
	if s.Form == primitives.Verify {
		target = diag.Brief(s.Arg("").Text)
	}
	result, err := m.perform(args, target, nil)
	if err != nil || s.Form.Verb != primitives.Verify.Verb || s.Var.Text != "" {
		return result, err
	}
	pass, detail := primitives.Verdict(result)
	switch {
	case pass:
		return nil, nil
	case s.Form == primitives.VerifyCheck:
		detail = "the check " + target + " failed:\n" + detail
	}
	return nil, diag.Fail(diag.KindVerify, "%s", cmp.Or(detail, "this does not hold: "+target))
}

// perform does a primitive once. allow, if it is not nil, may refuse it first.
func (m *machine) perform(args *primitives.Args, target string, allow func() error) (any, error) {
	if args.Form == primitives.VerifyCheck && m.config.Checks[target].Effect {
		if err := m.beforeEffect(target); err != nil {
			return nil, err
		}
	}
	result, err := m.once(args.Form.Verb, target, func() (any, error) {
		if allow != nil {
			if err := allow(); err != nil {
				return nil, err
			}
		}
		step := m.doing
		m.env.Owns = m.frame.def.Owns
		result, err := m.env.Perform(args)
		switch args.Form {
		case primitives.Verify, primitives.VerifyCheck:
			pass, _ := primitives.Verdict(result)
			step.Failed = !pass
		case primitives.Present:
			step.Note = args.Values[0].(string)
		}
		return result, err
	})
	if _, failed := err.(*diag.Failure); args.Form.Waits && (err == nil || failed) {
		err = cmp.Or(m.settle(), err)
	}
	return result, err
}

// Ask takes the answer that the command brought, which belongs to the question that the run is waiting at.
func (m *machine) Ask(question *store.Wait) (any, error) {
	question.Step, question.At = m.cursor, m.at
	if m.offer == nil || m.offer.answer == nil || m.journal.Standing.Wait.Step != m.cursor {
		return nil, question
	}
	answer := m.offer.answer
	value, err := primitives.ReadAnswer(question, answer.Text)
	if err != nil {
		return nil, refuse("%v", err)
	}
	m.doing.By, m.doing.Channel, m.doing.Shown, m.doing.Note = answer.By, answer.Channel, question.Show, types.Format(value)
	return value, nil
}

// The rest of this file makes a machine the expression.Host.

func stamp(t time.Time) string { return t.Format("060102-150405") }

func (m *machine) Now() (any, error) {
	return m.once("now", "", func() (any, error) { return stamp(m.Engine.Now()), nil })
}

func (m *machine) Exists(path string) (any, error) {
	return m.once("exists", path, func() (any, error) { return m.env.Exists(path) })
}

func (m *machine) Same(a, b string) (any, error) {
	return m.once("same", a, func() (any, error) { return m.env.Same(a, b) })
}

func (m *machine) State(section string, field *types.Field) (any, error) {
	return m.once("state", section+"."+field.Name, func() (any, error) { return m.env.State(section, field) })
}

func (m *machine) Config() *workspace.Config { return m.config }

func (m *machine) Diff() (any, error) {
	return m.once("diff", "", func() (any, error) {
		_, diff, err := m.changesSince(m.base, "")
		return diff, err
	})
}

// Trace needs no record of its own: it is made of the steps.
func (m *machine) Trace() (any, error) {
	entries := []any{}
	for _, step := range m.steps[m.traced:m.cursor] {
		if primitives.IsVerb(step.Verb) {
			result := "pass"
			if step.Failed {
				result = "fail"
			}
			entries = append(entries, map[string]any{
				"ts": stamp(time.UnixMilli(step.Time).In(m.Engine.Now().Location())), "primitive": step.Verb,
				"target": cmp.Or(step.Target, step.At), "result": result,
			})
		}
	}
	if m.doing == nil {
		m.traced = m.cursor
	}
	return entries, nil
}
