package check

// This file is the part of the rule layer-contract that holds a procedure's PRESENT to being its last act.

import (
	"cmp"
	"slices"

	"layers/internal/diag"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// acts reports whether a step does anything. One that is wrong in this layer does not count, since it has its own message.
func (c *checker) acts(s *syntax.Stmt) bool {
	if s.Form != nil && s.Form.Do != nil && s.Form.Layers&c.def.Layer != 0 || c.def.Callees[s] != nil {
		return true
	}
	return slices.ContainsFunc(s.Parts(), func(part *syntax.Stmt) bool { return slices.ContainsFunc(part.Body, c.acts) })
}

// A way says whether an act can follow each way of leaving a loop or a TRY.
type way struct {
	name                string
	loop                bool
	onBreak, onContinue bool
	onAnyExit           bool // a FINALLY that acts
}

// checkLastAct walks steps from the last to the first. follows says whether an act can follow them all.
func (c *checker) checkLastAct(steps []*syntax.Stmt, follows bool, ways []way) {
	for _, s := range slices.Backward(steps) {
		switch s.Form {
		case primitives.Present:
			if follows {
				c.report(s.At, diag.LayerContract, "in a procedure PRESENT must be the last act, and another can follow this one; gather the text and present it at the end")
			}
		case primitives.Return, primitives.Fail, primitives.Break, primitives.Continue:
			follows = followsJump(s, ways)
		case primitives.ForEach, primitives.Repeat:
			w := way{loop: true, onBreak: follows, onContinue: follows || c.acts(s)}
			if name := cmp.Or(s.Arg(""), s.Arg("AS")); name != nil {
				w.name = name.Text
			}
			c.checkLastAct(s.Body, w.onContinue, append(ways, w))
			if otherwise := s.Part(primitives.Else); otherwise != nil {
				c.checkLastAct(otherwise.Body, follows, ways)
			}
		default:
			finally := s.Part(primitives.Finally)
			for _, part := range s.Parts() {
				w := way{onAnyExit: finally != nil && part != finally && c.acts(finally)}
				c.checkLastAct(part.Body, follows || w.onAnyExit, append(ways, w))
			}
		}
		follows = follows || c.acts(s)
	}
}

func followsJump(s *syntax.Stmt, ways []way) bool {
	for _, w := range slices.Backward(ways) {
		switch target := w.loop && (len(s.Args) == 0 || s.Args[0].Text == w.name); {
		case w.onAnyExit:
			return true
		case target && s.Form == primitives.Break:
			return w.onBreak
		case target && s.Form == primitives.Continue:
			return w.onContinue
		}
	}
	return false
}
