package check

import (
	"slices"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/syntax"
	"layers/primitives"
)

type loop struct {
	name    string
	started int
	broken  bool
}

// control checks a statement that steers the run, and reports whether it never goes on to the next step.
func (c *checker) control(s *syntax.Stmt) (leaves bool) {
	switch s.Form {
	case primitives.If:
		return c.branches(s)
	case primitives.ForEach:
		c.loop(s, s.Arg(""), c.item(s.Arg("IN")))
		return false
	case primitives.Repeat:
		c.expr(s.Arg("AT MOST").Expr, types.Int)
		broken := c.loop(s, s.Arg("AS"), types.Int)
		otherwise := s.Part(primitives.Else)
		return (otherwise == nil || c.block(otherwise.Body)) && !broken
	case primitives.Try, primitives.Attempt:
		return c.try(s)
	case primitives.Break, primitives.Continue:
		c.jump(s)
	case primitives.Return:
		c.returns(s)
	case primitives.Fail:
		c.expr(s.Args[0].Expr, types.String)
	case primitives.Next:
		c.invoke(s)
	}
	c.lastJump = c.tick()
	return true
}

// An openIf is the clock at the start of an IF, and at the start of its current branch.
type openIf struct{ started, branch int }

func (c *checker) branches(s *syntax.Stmt) (leaves bool) {
	leaves = s.Part(primitives.Else) != nil
	depth := len(c.ifs)
	c.ifs = append(c.ifs, openIf{started: c.tick()})
	for _, part := range s.Parts() {
		c.ifs[depth].branch = c.tick()
		if part.Broken {
			c.skip(part)
			continue
		}
		c.current = part
		if part.Form != primitives.Else {
			c.expr(part.Args[0].Expr, types.Bool)
		}
		leaves = c.block(part.Body) && leaves
	}
	c.ifs = c.ifs[:depth]
	return leaves
}

// item returns the type of what a FOR EACH takes from its list.
func (c *checker) item(list *syntax.Arg) *types.Type {
	switch t := c.expr(list.Expr, nil); {
	case t.Kind == types.KindList && t.Elem.Kind == types.KindLiteral:
		return types.String
	case t.Kind == types.KindList:
		return t.Elem.Widen()
	case !t.IsVague():
		c.report(list.At, diag.Type, "FOR EACH takes a list, and this is %s; for a map, use keys(map)", t)
	}
	return types.Unknown
}

func (c *checker) loop(s *syntax.Stmt, name *syntax.Arg, item *types.Type) (broken bool) {
	l := &loop{started: c.tick()}
	c.loops = append(c.loops, l)
	c.scoped(func() {
		if name != nil {
			l.name = name.Text
			if v := c.declare(name.Name, item); s.Form == primitives.ForEach {
				v.source = s
			}
		}
		c.block(s.Body)
	})
	c.loops = c.loops[:len(c.loops)-1]
	c.closeLoopGates(l)
	return l.broken
}

func (c *checker) jump(s *syntax.Stmt) {
	var names []string
	for _, l := range slices.Backward(c.loops) {
		if len(s.Args) == 0 || l.name == s.Args[0].Text {
			l.broken = l.broken || s.Form == primitives.Break
			if v := c.variables[l.name]; v != nil && len(s.Args) > 0 {
				v.used = true
			}
			return
		}
		if l.name != "" {
			names = append(names, l.name)
		}
	}
	switch {
	case c.finally:
		c.report(s.At, diag.LayerContract, "%s cannot leave a FINALLY", s.Form.Verb)
	case len(c.loops) == 0:
		c.report(s.At, diag.Syntax, "%s stands outside any loop", s.Form.Verb)
	default:
		c.report(s.Args[0].At, diag.UnknownName, "no loop around this has the variable %q%s", s.Args[0].Text, diag.Hint(s.Args[0].Text, names))
	}
}

func (c *checker) returns(s *syntax.Stmt) {
	if c.section != nil {
		c.sectionReturns(s)
		return
	}
	switch want := c.def.Returns; {
	case len(s.Args) > 0 && want == nil:
		c.expr(s.Args[0].Expr, nil)
		c.report(s.Args[0].At, diag.Type, "%s returns a value, so its front matter needs `returns:` with the type", c.def.Name)
	case len(s.Args) > 0:
		c.expr(s.Args[0].Expr, want)
	case want != nil:
		c.report(s.At, diag.Type, "%s returns %s, so RETURN needs a value", c.def.Name, want)
	}
}

var failureType = &types.Type{Kind: types.KindRecord, Name: "failure", Fields: []types.Field{
	{Name: "kind", Type: types.Choice(diag.Catchable()...)}, {Name: "message", Type: types.String},
}}

func (c *checker) try(s *syntax.Stmt) (leaves bool) {
	c.def.Writes = c.def.Writes || s.Form == primitives.Attempt
	c.tries++
	leaves = c.block(s.Body)
	c.tries--
	if catch := s.Part(primitives.Catch); catch != nil && catch.Broken {
		c.skip(catch)
	} else if catch != nil {
		c.scoped(func() {
			if len(catch.Args) > 0 {
				c.declare(catch.Args[0].Name, failureType)
			}
			leaves = c.block(catch.Body) && leaves
		})
	}
	if finally := s.Part(primitives.Finally); finally != nil {
		loops, outer := c.loops, c.finally
		c.loops, c.finally = nil, true
		leaves = c.block(finally.Body) || leaves
		c.loops, c.finally = loops, outer
	}
	return leaves
}
