package interpreter

import (
	"cmp"
	"errors"
	"maps"
	"strconv"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

const (
	maxRepeats = 1_000_000  // turns of one REPEAT
	maxTurns   = 10_000_000 // of all the loops in a run
	maxSteps   = 250_000    // that a run records
)

// A frame is one definition, being run. Its variables need no scopes: the checker has seen to those.
type frame struct {
	def       *check.Definition
	variables expression.Variables
}

// A jump is a statement that leaves its block. As an error, it unwinds to where it is going.
type jump struct {
	form  *primitives.Form
	loop  string            // of a BREAK or a CONTINUE
	value any               // of a RETURN, or the arguments of a NEXT
	to    *check.Definition // of a NEXT
}

func (j *jump) Error() string { return j.form.Verb }

func (m *machine) newVariables() expression.Variables {
	variables := expression.NewVariables(m)
	variables[check.HomeVariable], variables[check.VarsVariable] = m.config.Home, m.config.Vars
	return variables
}

func (m *machine) call(d *check.Definition, args map[string]any) (any, error) {
	return m.runSteps(d, 0, d.File.Body, args)
}

// runSteps runs the body of a definition, or one of its sections, with new variables. start is where the section
// begins in the file, or 0. It returns the value of a RETURN.
func (m *machine) runSteps(d *check.Definition, start int, steps []*syntax.Stmt, values map[string]any) (any, error) {
	outer := m.frame
	defer func() { m.frame = outer }()
	m.frame = &frame{d, m.newVariables()}
	m.frame.variables[check.RunVariable] = map[string]any{"id": m.journal.ID()}
	maps.Copy(m.frame.variables, values)
	m.reach(start, false)
	err := m.block(steps)
	if j, ok := err.(*jump); ok && j.form == primitives.Return {
		return j.value, nil
	}
	return nil, err
}

// callWhole runs a procedure or a sequence, which happens whole or not at all.
func (m *machine) callWhole(d *check.Definition, args map[string]any) (result any, err error) {
	at := m.at
	err = m.atomically(func() (err error) {
		result, err = m.call(d, args)
		return err
	})
	if failure := asFailure(err); failure != nil {
		failure.Trace = append(failure.Trace, at)
	}
	m.at = at
	return result, err
}

func (m *machine) place(s *syntax.Stmt) string {
	at, known := m.places[&s.At]
	if !known {
		file := m.frame.def.File.File
		line, _ := file.Position(s.At.Start)
		at = file.Path + ":" + strconv.Itoa(line)
		m.places[&s.At] = at
	}
	return at
}

// locate gives a failure that has no place yet this one.
func (m *machine) locate(err error, at string) error {
	if failure := asFailure(err); failure != nil && len(failure.Trace) == 0 {
		failure.Trace = []string{at}
	}
	return err
}

func (m *machine) block(steps []*syntax.Stmt) error {
	for _, s := range steps {
		m.at = m.place(s)
		m.evaluator.NextStep()
		result, err := m.statement(s)
		if err == nil && s.Convert != nil {
			if result, err = types.Conform(result, s.Convert); err != nil {
				err = diag.Fail(diag.KindExpr, "%s: %v", s.Var.Text, err)
			}
		}
		if err != nil {
			return m.locate(err, m.at)
		}
		if s.Var.Text != "" {
			m.frame.variables[s.Var.Text] = result
		}
	}
	return nil
}

func (m *machine) eval(e *expression.Expr) (any, error) {
	return m.evaluator.Eval(e, m.frame.variables)
}

// value evaluates the argument after a keyword. It is nil if there is none.
func (m *machine) value(s *syntax.Stmt, word string) (any, error) {
	if arg := s.Arg(word); arg != nil {
		return m.eval(arg.Expr)
	}
	return nil, nil
}

func (m *machine) statement(s *syntax.Stmt) (any, error) {
	switch s.Form {
	case primitives.Assign:
		return m.value(s, "")
	case primitives.If:
		return nil, m.choose(s)
	case primitives.ForEach:
		return nil, m.forEach(s)
	case primitives.Repeat:
		return nil, m.repeat(s)
	case primitives.Try, primitives.Attempt:
		return nil, m.try(s)
	case primitives.Break, primitives.Continue:
		return nil, &jump{form: s.Form, loop: loopName(s.Arg(""))}
	case primitives.Call, primitives.Next:
		return m.invoke(s)
	case primitives.Return:
		value, err := m.value(s, "")
		return nil, cmp.Or[error](err, &jump{form: s.Form, value: value})
	case primitives.Fail:
		message, err := m.value(s, "")
		return nil, cmp.Or(err, diag.Fail(diag.KindFail, "%s", message))
	case primitives.Delegate:
		return m.delegate(s)
	case primitives.Do:
		return m.doSection(s)
	case primitives.Takes, primitives.Gives:
		return nil, nil
	}
	if s.Form != primitives.Ask {
		return m.primitive(s)
	}
	if err := m.mark(); err != nil {
		return nil, err
	}
	answer, err := m.primitive(s)
	if !stops(err) {
		err = cmp.Or(m.mark(), err)
	}
	return answer, err
}

func (m *machine) invoke(s *syntax.Stmt) (any, error) {
	callee, args := m.frame.def.Callees[s], map[string]any{}
	for _, param := range callee.Params.Fields {
		args[param.Name] = param.Default
	}
	for _, arg := range s.Args[0].Named {
		var err error
		if args[arg.Text], err = m.eval(arg.Expr); err != nil {
			return nil, err
		}
	}
	if s.Form == primitives.Next {
		return nil, &jump{form: s.Form, to: callee, value: args}
	}
	return m.callWhole(callee, args)
}

func (m *machine) choose(s *syntax.Stmt) error {
	parts := s.Parts()
	for _, part := range parts {
		m.at = m.place(part)
		if condition, err := m.value(part, ""); err != nil {
			return err
		} else if condition != false { // an ELSE has none
			return m.enter(part)
		}
	}
	m.reach(parts[len(parts)-1].At.Start, true)
	return nil
}

func loopName(variable *syntax.Arg) string {
	if variable == nil {
		return ""
	}
	return variable.Text
}

// turn runs a loop's body once, and reports whether the loop is over.
func (m *machine) turn(s *syntax.Stmt, name string, value any) (over bool, err error) {
	if m.cancelling() && !m.replaying() {
		m.idle++ // a cancel goes on to the next effect, to be in the right TRY, but does not sit through an endless sum
	}
	if err = m.ctx.Err(); m.idle > maxRepeats {
		err = m.proceed()
	}
	tenths := 10 + min(m.finally, 1) // a FINALLY has some room to tidy up after a limit
	if m.turns++; err == nil && (m.turns > maxTurns/10*tenths || m.cursor > maxSteps/10*tenths) {
		m.at, err = m.place(s), diag.Fail(diag.KindLimit, "a run takes at most %d steps, and %d turns of its loops", maxSteps, maxTurns)
	}
	if err != nil {
		return true, err
	}
	m.frame.variables[name] = value
	err = m.enter(s)
	if j, ok := err.(*jump); ok && (j.form == primitives.Break || j.form == primitives.Continue) && (j.loop == "" || j.loop == name) {
		return j.form == primitives.Break, nil
	}
	return err != nil, err
}

func (m *machine) forEach(s *syntax.Stmt) error {
	list, err := m.value(s, "IN")
	items, _ := list.([]any)
	for _, item := range items {
		if over, err := m.turn(s, s.Arg("").Text, item); over {
			return err
		}
	}
	return err
}

func (m *machine) repeat(s *syntax.Stmt) error {
	bound, err := m.value(s, "AT MOST")
	if err != nil {
		return err
	}
	if bound.(int) > maxRepeats {
		return diag.Fail(diag.KindLimit, "a REPEAT has at most %d turns, not %d", maxRepeats, bound)
	}
	for i := range bound.(int) {
		if over, err := m.turn(s, loopName(s.Arg("AS")), i+1); over {
			return err
		}
	}
	if otherwise := s.Part(primitives.Else); otherwise != nil {
		return m.enter(otherwise)
	}
	m.at = m.place(s)
	return diag.Fail(diag.KindLimit, "this loop ran out after %d turns with no BREAK", max(bound.(int), 0))
}

// try leaves FINALLY alone when the run only stops for now: it will come this way again.
func (m *machine) try(s *syntax.Stmt) error {
	body := m.enter
	if s.Form == primitives.Attempt {
		body = m.attempt
	}
	err := body(s)
	if failure := asFailure(err); failure != nil && !m.cancelled && !m.doomed {
		if catch := s.Part(primitives.Catch); catch != nil {
			m.frame.variables[loopName(catch.Arg(""))] = map[string]any{"kind": string(failure.Kind), "message": failure.Message}
			err = m.enter(catch)
		}
	}
	_, jumps := err.(*jump)
	finally := s.Part(primitives.Finally)
	if finally == nil || stops(err) && !jumps && !errors.Is(err, errCancelled) {
		return err
	}
	at, cancelled := m.at, m.cancelled
	m.finally, m.cancelled = m.finally+1, false
	second := m.enter(finally)
	m.finally, m.cancelled, m.at = m.finally-1, cancelled, at
	if failure := asFailure(err); failure != nil && asFailure(second) != nil {
		failure.Message += "\nThen the FINALLY failed too: " + second.Error()
		return failure
	}
	return cmp.Or(second, err)
}
