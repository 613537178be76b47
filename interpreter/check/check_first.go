package check

// This file is the part of the rule layer-contract that lets a procedure run a check only before its first write.
// A check ends the transaction. With nothing written before it, the procedure still happens whole or not at all.

import (
	"slices"

	"layers/internal/diag"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// contains reports whether any of some statements, or of those within them, passes a test.
func contains(steps []*syntax.Stmt, test func(*syntax.Stmt) bool) (found bool) {
	syntax.Walk(steps, func(s *syntax.Stmt) { found = found || test(s) })
	return found
}

func isCheck(s *syntax.Stmt) bool { return s.Form == primitives.VerifyCheck }

// isWrite reports whether a statement changes a file or state by itself.
func isWrite(s *syntax.Stmt) bool {
	return s.Form != nil && s.Form.Do != nil && !slices.Contains([]string{"READ", "VERIFY", "ASK", "PRESENT"}, s.Form.Verb)
}

// writes reports whether a statement is a write, or calls a sequence that has one.
func (c *checker) writes(s *syntax.Stmt) bool {
	callee := c.def.Callees[s]
	return isWrite(s) || callee != nil && contains(callee.File.Body, isWrite)
}

// checkChecksComeFirst reports each check that a write can come before. written says whether one can come before the steps.
func (c *checker) checkChecksComeFirst(steps []*syntax.Stmt, written bool) {
	for _, s := range steps {
		if isCheck(s) && written {
			c.report(s.At, diag.LayerContract, "a procedure may run a check only before its first write, and a write can come before this one; "+
				"move the writes down, or run the check in the flow")
		}
		switch s.Form {
		case primitives.If: // Only one of its branches runs.
			for _, part := range s.Parts() {
				c.checkChecksComeFirst(part.Body, written)
			}
		case primitives.ForEach, primitives.Repeat: // The last turn comes before this one, and before an ELSE.
			before := written || c.writesAndGoesOn(s.Body)
			for _, part := range s.Parts() {
				c.checkChecksComeFirst(part.Body, before)
			}
		default: // Any step of a TRY may fail, so each of its writes can come before the CATCH.
			before := written
			for _, part := range s.Parts() {
				c.checkChecksComeFirst(part.Body, before)
				before = before || contains(part.Body, c.writes)
			}
		}
		written = written || c.writesAndGoesOn([]*syntax.Stmt{s})
	}
}

// writesAndGoesOn reports whether the procedure can go on after some steps with a write behind it. A block that is
// sure to end in RETURN or FAIL does not count, unless it is within a TRY.
func (c *checker) writesAndGoesOn(steps []*syntax.Stmt) bool {
	if endsProcedure(steps) {
		return false
	}
	for _, s := range steps {
		if s.Form == primitives.Try {
			if contains([]*syntax.Stmt{s}, c.writes) {
				return true
			}
			continue
		}
		if c.writes(s) || slices.ContainsFunc(s.Parts(), func(part *syntax.Stmt) bool { return c.writesAndGoesOn(part.Body) }) {
			return true
		}
	}
	return false
}

// endsProcedure reports whether the last of some steps is a RETURN or a FAIL, and no jump can get around it.
func endsProcedure(steps []*syntax.Stmt) bool {
	if len(steps) == 0 {
		return false
	}
	last := steps[len(steps)-1].Form
	if last != primitives.Return && last != primitives.Fail {
		return false
	}
	return !contains(steps, func(s *syntax.Stmt) bool { return s.Form == primitives.Break || s.Form == primitives.Continue })
}

// checkNoEffect reports a procedure that names a check which acts on the world. A computed name is refused at run time.
func (c *checker) checkNoEffect(name *syntax.Arg) {
	literal, isLiteral := name.Expr.Literal()
	if isLiteral && c.def.Layer == primitives.Procedure && c.config.Checks[literal].Effect && !c.def.Builtin() {
		c.report(name.At, diag.LayerContract, "the check %s acts on the world, so only a flow can run it; move this step there", literal)
	}
}

// checkNoWaitInFinally reports a CALL in a FINALLY of a procedure that runs a check.
func (c *checker) checkNoWaitInFinally(s *syntax.Stmt, callee *Definition) {
	if c.finally && s.Form == primitives.Call && contains(callee.File.Body, isCheck) {
		c.report(s.At, diag.LayerContract, "a FINALLY may not wait, since it also runs on cancel, and %s runs a check; move this CALL out of it", callee.Name)
	}
}
