package check

// This file checks DO, and the sections that it runs.
//
// A section sees its flow's parameters and the values that it TAKES, and none of the variables around the DO. So it
// is checked once, by a checker of its own, when the first DO that names it is met.

import (
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// A sectionSignature is what a DO needs to know of a section.
type sectionSignature struct {
	section *syntax.Section
	takes   *types.Type // a record, which may have no fields
	gives   *types.Type // nil if it gives nothing back
	active  bool        // its steps are being checked, so a DO of it would be recursion
	returns bool        // the run can come back from it
	reads   []string    // the flow's parameters that its steps read
}

// do types a DO. It returns the type of its result, or nil, and whether the run never comes back from it.
func (c *checker) do(s *syntax.Stmt) (result *types.Type, leaves bool) {
	heading := s.Arg("")
	signature := c.signatureOf(s.Section)
	if signature.active {
		c.report(heading.At, diag.CallDirection, "the section %q would run itself, and a section may not; use REPEAT", s.Section.Title)
	}
	if c.indexing() {
		c.uses = append(c.uses, Use{At: heading.At, Signature: "section " + spelt(signature.takes), File: c.def.File.File, Defined: s.Section.Heading})
	}
	with := s.Arg("WITH")
	missing := slices.DeleteFunc(slices.Clone(signature.takes.Fields), func(f types.Field) bool { return f.Optional || f.Default != nil })
	switch {
	case with != nil && len(signature.takes.Fields) == 0 && !signature.takes.IsVague():
		c.expr(with.Expr, nil)
		c.report(with.At, diag.Type, "the section %q takes no values; start its steps with TAKES {name: type}", s.Section.Title)
	case with != nil:
		c.expr(with.Expr, signature.takes)
	case len(missing) > 0:
		names := types.Record(missing...).FieldNames()
		c.report(heading.At, diag.Type, "the section %q takes values; add WITH {%s: ...}", s.Section.Title, strings.Join(names, ": ..., "))
	}
	for _, name := range signature.reads { // The DO reads them, and so any answer or verdict that they hold.
		c.Variable(name)
	}
	s.Site.Takes = signature.takes
	return signature.gives, !signature.returns && !signature.active
}

// signatureOf returns a section's signature, and checks its steps if that has not been done.
func (c *checker) signatureOf(section *syntax.Section) *sectionSignature {
	if known := c.sections[section]; known != nil {
		return known
	}
	signature := &sectionSignature{section: section, takes: types.Record(), active: true}
	c.sections[section] = signature

	inner := c.newChecker(c.def, c.sections)
	inner.section = signature
	inner.around = c
	steps := inner.readSectionHead(section.Body)
	if len(section.Body) == 0 {
		c.report(section.Heading, diag.Syntax, "a DO names this section, but it has no ```layers block with steps")
	}
	leaves := inner.block(steps)
	if signature.gives != nil && signature.gives != types.Unknown && !leaves && c.def.File.Parsed() {
		c.report(section.Heading, diag.Type, "the section %q gives %s, but its steps can end with no RETURN", section.Title, signature.gives)
	}
	signature.returns = signature.returns || !leaves
	signature.active = false
	for _, param := range c.def.Params.Fields {
		if inner.variables[param.Name].used {
			signature.reads = append(signature.reads, param.Name)
		}
	}
	return signature
}

// readSectionHead takes TAKES and GIVES from the start of a section, and returns the steps that follow them.
func (c *checker) readSectionHead(steps []*syntax.Stmt) []*syntax.Stmt {
	seen := map[*primitives.Form]bool{}
	for len(steps) > 0 && !steps[0].Broken && steps[0].Var.Text == "" {
		s := steps[0]
		if seen[s.Form] {
			c.report(s.At, diag.Syntax, "a section has only one %s; put all of its values in one record, as in {path: string, tries: int}", s.Form.Verb)
		}
		seen[s.Form] = true
		switch s.Form {
		case primitives.Takes:
			c.declareTaken(s.Arg("").Name)
		case primitives.Gives:
			c.section.gives = c.readType(s.Arg("").Name)
		default:
			return steps
		}
		c.useVerb(s)
		steps = steps[1:]
	}
	return steps
}

// declareTaken makes a variable of each value that the section takes.
func (c *checker) declareTaken(written syntax.Name) {
	takes := types.Unknown
	lacksBraces := strings.Contains(written.Text, ":") && !strings.HasPrefix(written.Text, "{")
	if !lacksBraces {
		takes = c.readType(written)
	}
	if lacksBraces || takes.Kind != types.KindRecord && !takes.IsVague() {
		c.report(written.At, diag.Type, "TAKES names each value and its type, as in TAKES {path: string, tries: int}")
		takes = types.Unknown
	}
	c.section.takes = takes
	for _, field := range takes.Fields {
		if field.Optional {
			c.report(written.At, diag.Type, "a section always has the values that it takes, so %s cannot end in ?", field.Name)
		}
		c.declare(syntax.Name{Text: field.Name, At: written.At}, field.Type)
	}
}

// sectionReturns checks a RETURN that ends a section.
func (c *checker) sectionReturns(s *syntax.Stmt) {
	c.section.returns = true
	title, want := c.section.section.Title, c.section.gives
	switch {
	case len(s.Args) > 0 && want == nil:
		c.expr(s.Args[0].Expr, nil)
		c.report(s.Args[0].At, diag.Type, "the section %q gives a value back, so its steps must start with GIVES and the type", title)
	case len(s.Args) > 0:
		c.expr(s.Args[0].Expr, want)
	case want != nil:
		c.report(s.At, diag.Type, "the section %q gives %s, so RETURN needs a value", title, want)
	}
}

// isOutsideSection reports whether a name is that of a variable around the DO that runs the current section.
func (c *checker) isOutsideSection(name string) bool {
	for outer := c.around; outer != nil; outer = outer.around {
		if outer.variables[name] != nil {
			return true
		}
	}
	return false
}

// checkOwnVariable reports a section that assigns to a parameter of its flow.
func (c *checker) checkOwnVariable(name syntax.Name) {
	if c.section != nil && c.def.Params.Field(name.Text) != nil {
		c.report(name.At, diag.Syntax, "%s is a parameter of the flow, which a section can only read; give this variable another name", name.Text)
	}
}
