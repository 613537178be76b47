package check

import (
	"cmp"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// checkSteps types a definition's steps, and applies each rule that looks at one definition.
func (p *Program) checkSteps(d *Definition) {
	if !d.File.HasSteps {
		return
	}
	d.Callees = map[*syntax.Stmt]*Definition{}
	c := p.newChecker(d, map[*syntax.Section]*sectionSignature{})
	leaves := c.block(d.File.Body)
	for _, section := range d.File.Done { // Some are named only by sections that nothing else runs.
		c.signatureOf(section)
	}
	c.warnUnusedParams()
	if d.Layer == primitives.Procedure {
		c.checkLastAct(d.File.Body, false, nil)
		if contains(d.File.Body, isCheck) {
			c.checkChecksComeFirst(d.File.Body, false)
		}
	}
	if d.Returns != nil && !leaves && d.File.Parsed() && !c.found(diag.CallDirection) { // a CALL of a flow may be meant as a NEXT
		c.report(d.File.Front.Span(d.File.Field("returns")), diag.Type, "%s returns %s, but its steps can end with no RETURN", d.Name, d.Returns)
	}
	if d.File.Front.Broken {
		d.problems = nil // with its front matter unread, every parameter would be an unknown name
	}
}

// newChecker returns a checker in whose scope are the variables that every step of a definition has.
func (p *Program) newChecker(d *Definition, sections map[*syntax.Section]*sectionSignature) *checker {
	c := &checker{Program: p, def: d, variables: map[string]*variable{}, ended: map[string]diag.Span{}, sections: sections}
	c.define(HomeVariable, types.String)
	c.define(RunVariable, runType)
	c.define(VarsVariable, p.config.VarsType)
	for _, param := range d.Params.Fields {
		c.define(param.Name, param.Type)
	}
	for _, pair := range d.paramPairs {
		if v := c.variables[pair.Name]; v != nil && c.indexing() {
			v.at = d.File.Front.Span(pair.Key)
		}
	}
	return c
}

// block checks steps in a scope of their own, and reports whether they never run on past their end.
func (c *checker) block(steps []*syntax.Stmt) (leaves bool) {
	c.scoped(func() {
		var leaver *syntax.Stmt // the last step, if it is the first that leaves
		for i, s := range steps {
			c.current = s
			c.checkLayer(s)
			if s.Form == primitives.Delete && !s.Broken {
				c.checkDelete(s, steps[:i])
			}
			c.useVerb(s)
			if leaver != nil {
				c.warnUnreachable(s, leaver)
				leaver = nil
			}
			if c.step(s) && !leaves {
				leaves, leaver = true, s
			}
		}
	})
	return leaves
}

func (c *checker) step(s *syntax.Stmt) (leaves bool) {
	if s.Broken {
		c.skip(s)
		return false
	}
	var result *types.Type
	switch {
	case s.Form == primitives.Assign:
		c.assign(s, func(want *types.Type) *types.Type { return c.expr(s.Args[0].Expr, want) })
		return false
	case s.Form == primitives.Call:
		result = c.invoke(s)
	case s.Form == primitives.Delegate:
		result = c.delegate(s)
	case s.Form == primitives.Do:
		result, leaves = c.do(s)
	case s.Form == primitives.Takes || s.Form == primitives.Gives:
		c.report(s.At, diag.Syntax, "%s belongs at the very start of a section that a DO names", s.Form.Verb)
	case s.Form.Block || s.Form.Do == nil:
		c.assign(s, nil)
		return c.control(s)
	default:
		result = c.primitive(s)
	}
	if result == nil {
		c.assign(s, nil)
	} else {
		c.assign(s, func(want *types.Type) *types.Type { return c.fitResult(s, result, want) })
	}
	return leaves
}

// skip passes over a statement that did not parse, so that nothing more is said because of it.
func (c *checker) skip(s *syntax.Stmt) {
	if s.Var.Text != "" && c.variables[s.Var.Text] == nil {
		c.define(s.Var.Text, types.Unknown)
	}
	for _, part := range s.Parts() {
		c.unchecked(part.Body)
	}
}

// unchecked holds to the contract steps whose variables cannot be known.
func (c *checker) unchecked(steps []*syntax.Stmt) {
	for _, s := range steps {
		c.checkLayer(s)
		for _, part := range s.Parts() {
			c.unchecked(part.Body)
		}
	}
}

func (c *checker) expr(e *expression.Expr, want *types.Type) *types.Type {
	c.noteComparisons(e)
	return e.Check(c, want, &c.def.problems)
}

func (c *checker) fitResult(s *syntax.Stmt, got, want *types.Type) *types.Type {
	if want != nil {
		if convert, misfit := types.Fit(got, want); misfit != nil {
			c.report(s.Var.At, diag.Type, "%s: %s", s.Var.Text, misfit.Message)
		} else if convert && s.Form == primitives.Ask && cmp.Or(want.Elem, want).Kind == types.KindChoice {
			c.report(s.Var.At, diag.Type, "%s holds %s, and this ASK can be answered otherwise; use another variable", s.Var.Text, want)
		} else if convert {
			s.Convert = want
		}
	}
	return got
}

// assign gives a statement's result to its variable. value types the result, and is nil if there is none.
func (c *checker) assign(s *syntax.Stmt, value func(want *types.Type) *types.Type) {
	v := c.variables[s.Var.Text]
	switch {
	case s.Var.Text == "":
		c.checkUnassigned(s)
		return
	case value == nil:
		c.report(s.Var.At, diag.Type, "this %s gives no value to assign", s.Form.Verb)
		c.skip(&syntax.Stmt{Var: s.Var})
		return
	case s.VarType.Text != "":
		declared := c.readType(s.VarType)
		value(declared)
		v, s.Declares = c.declare(s.Var, declared), true
	case v == nil || badVariable(s.Var.Text) != "":
		t := value(nil).Widen()
		if t.Kind == types.KindList && t.Elem.Kind == types.KindNothing {
			c.report(s.Var.At, diag.Type, "say what this list will hold, as in `%s: [string] = []`", s.Var.Text)
			t = types.Unknown
		}
		v, s.Declares = c.declare(s.Var, t), true
	default:
		c.checkOwnVariable(s.Var)
		value(v.t)
		c.useVariable(s.Var.At, v)
	}
	if s.Declares {
		v.source = s
	}
	c.noteOptions(s, v)
	c.noteGate(s, v)
}
