package interpreter

import (
	"cmp"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/types"
	"layers/interpreter/expression"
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
		if err = cmp.Or(err, expression.Spellable(args.Values[arg.Slot])); err != nil {
			return nil, err
		}
	}
	target := args.Target()
	if s.Form == primitives.Verify {
		target = diag.Brief(s.Arg("").Text)
	}
	replayed := m.replaying()
	result, err := m.perform(args, target, nil)
	if err == nil && replayed && m.reload != nil {
		err = m.stillFits(s, args, result)
	}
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
		if m.frame.def.Layer != primitives.Flow {
			return nil, diag.Fail(diag.KindVerify, "the check %s acts on the world, so only a flow can run it", target)
		}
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
		if m.lane > 0 && err == nil && args.Form.Verb != primitives.Verify.Verb {
			m.sawFile(target)
		}
		switch args.Form {
		case primitives.Verify, primitives.VerifyCheck:
			pass, _ := primitives.Verdict(result)
			step.Failed = !pass
		case primitives.Present:
			step.Note = args.Values[0].(string)
		}
		return result, err
	})
	if fields, isResult := result.(map[string]any); isResult && args.Form == primitives.VerifyCheck && fields["partial"] == nil {
		result = primitives.Completed(fields)
	}
	if m.noteState(args, err); args.Form.Waits && !stops(err) {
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
