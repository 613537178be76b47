package check

// This file is the warnings unreachable and unused.

import (
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/interpreter/syntax"
	"layers/library"
	"layers/primitives"
)

func (c *checker) warnUnreachable(s, leaver *syntax.Stmt) {
	line, _ := c.def.File.File.Position(leaver.At.Start)
	why := "it follows the %s on line %d; take it out, or move it up"
	switch {
	case leaver.Form == primitives.Repeat && leaver.Part(primitives.Else) == nil:
		why = "no BREAK ends the %s on line %d, and running out is a failure; add a BREAK, or put this under an ELSE"
	case leaver.Form.Block || leaver.Form == primitives.Do:
		why = "every way through the %s on line %d ends elsewhere; take it out, or move it up"
	}
	c.warn(s.At, diag.Unreachable, "this step is never reached: "+why, leaver.Form.Verb, line)
}

// isSpare reports whether a name says that it is not meant to be used.
func isSpare(name string) bool { return strings.HasPrefix(name, "_") }

// closeVariable is told of each variable at the end of its block.
func (c *checker) closeVariable(v *variable) {
	c.warnOptions(v)
	if v.source == nil || v.used || v.source.Form.Gate || isSpare(v.name) {
		return
	}
	advice := "take it out"
	switch form := v.source.Form; {
	case v.source.Var.Text != v.name:
		advice = "call it _" + v.name
	case form != primitives.Assign && form.Verb != "READ":
		advice = "drop `" + v.name + " =`"
	}
	c.warn(v.at, diag.Unused, "nothing uses %s; use it, or %s", v.name, advice)
}

func (c *checker) warnUnusedParams() {
	for _, pair := range c.def.paramPairs {
		if v := c.variables[pair.Name]; v != nil && !v.used && pair.Name != c.def.Subject && !isSpare(pair.Name) && !c.servesBuiltins() {
			c.warn(c.def.File.Front.Span(pair.Key), diag.Unused, "nothing uses the parameter %s; use it, or take it out", pair.Name)
		}
	}
}

// servesBuiltins reports whether built-ins may call the definition or hand over to it, so that it has to take their arguments.
func (c *checker) servesBuiltins() bool {
	folder := c.def.Layer.Folder()
	if c.def.Builtin() || !isBuiltin(c.def.ref()) {
		return false
	}
	flows, _ := library.Builtin{}.Names(folder) // they are part of the program
	return c.def.Layer != primitives.Flow || slices.ContainsFunc(flows, func(name string) bool {
		file, _ := library.Builtin{}.Open(folder, name)
		return strings.Contains(file.Text, primitives.Next.Verb+" "+c.def.Name+"(")
	})
}

func isBuiltin(ref Ref) bool {
	file, _ := library.Builtin{}.Open(ref.Folder, ref.Name)
	return file != nil
}

// unusedDefinitions warns of each of a home's procedures, sequences and roles that nothing names. Everything of the home is loaded.
func (p *Program) unusedDefinitions(refs []Ref) (warnings diag.List) {
	used := map[Ref]bool{}
	var prose strings.Builder // its steps cannot be followed, so any mention counts
	for _, d := range p.definitions {
		if d == nil {
			continue
		}
		if !d.File.HasSteps {
			prose.WriteString(d.File.File.Text)
		}
		for _, callee := range d.reaches {
			used[callee.ref()] = true
		}
		for _, role := range d.roles {
			used[Ref{library.Roles, role}] = true
		}
	}
	for _, ref := range refs {
		file := p.files[ref]
		if file == nil || used[ref] || isSpare(ref.Name) || isBuiltin(ref) || strings.Contains(prose.String(), ref.Name) {
			continue
		}
		if ref.Folder == library.Roles || file.HasSteps && ref.Folder != primitives.Flow.Folder() {
			warnings.Warn(file.File, diag.Span{}, diag.Unused, "no definition uses the %s %s; use it, or take it out", strings.TrimSuffix(ref.Folder, "s"), ref.Name)
		}
	}
	return warnings
}
