package check

import (
	"maps"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/interpreter/syntax"
	"layers/library"
	"layers/primitives"
)

// primitive types a primitive by its form, and returns the type of its result, or nil if it has none.
func (c *checker) primitive(s *syntax.Stmt) *types.Type {
	known := true // the table or the state that the other slots' types depend on
	for i := range s.Args {
		arg := &s.Args[i]
		switch s.Form.Slots[arg.Slot].Kind {
		case primitives.TableName:
			known = c.tableSite(s, arg)
		case primitives.StatePath:
			known = c.stateSite(s, arg)
		case primitives.Flag:
			s.Site.Many = s.Form == primitives.Ask
		}
	}
	for i := range s.Args {
		arg := &s.Args[i]
		slot := s.Form.Slots[arg.Slot]
		switch {
		case slot.Kind == primitives.Predicate && known:
			arg.Expr.CheckPredicate(c, s.Site.Table.Row, &c.def.problems)
		case slot.Kind == primitives.Predicate:
			arg.Expr.CheckPredicate(c, types.Unknown, &c.def.problems)
		case slot.Kind != primitives.Expression:
		case slot.Want == nil || !known:
			c.expr(arg.Expr, nil)
		case slot.Word == "OPTIONS":
			s.Site.Options = c.expr(arg.Expr, slot.Want(&s.Site))
			if s.Site.Options.Elem == types.Nothing {
				c.report(arg.At, diag.Type, "there are no options here; leave OPTIONS out to ask for free text")
			}
		case slot.Word == "CHECK":
			c.checkName(arg, c.expr(arg.Expr, slot.Want(&s.Site)))
			c.checkNoEffect(arg)
		default:
			c.expr(arg.Expr, slot.Want(&s.Site))
		}
	}
	if known {
		c.checkPaths(s)
	}
	switch {
	case s.Form.Gives == nil:
		return nil
	case !known:
		return types.Unknown
	}
	return s.Form.Gives(&s.Site)
}

// checkName reports a slip for the name of a configured check. Any other name may be one that the flow tests
// for with has_check, or that is configured only where it runs.
func (c *checker) checkName(arg *syntax.Arg, name *types.Type) {
	if slices.Contains(name.Choices, diag.Blank) {
		c.report(arg.At, diag.UnknownName, "%s", diag.Suggest(diag.Blank, slices.Collect(maps.Keys(c.config.Checks))))
	}
	if name.Kind != types.KindLiteral || c.def.Builtin() || strings.Contains(c.def.File.File.Text, "has_check") {
		return
	}
	if near := diag.Slip(name.Choices[0], slices.Sorted(maps.Keys(c.config.Checks))); near != "" && near != name.Choices[0] {
		c.report(arg.At, diag.UnknownName, "%s has no check %q; did you mean %q?", workspace.ConfigFile, name.Choices[0], near)
	}
}

func (c *checker) tableSite(s *syntax.Stmt, name *syntax.Arg) bool {
	schema, err := c.Table(name.Text)
	if err != nil {
		c.report(name.At, diag.UnknownName, "%v", err)
	}
	s.Site.Table = schema
	if schema == nil {
		return false
	}
	if c.indexing() {
		c.useFile(name.At, Ref{library.Schemas, name.Text}, "table "+spelt(schema.Row))
	}
	archives := s.Form.Slot("ARCHIVE") >= 0
	switch {
	case archives && schema.IsArchive():
		c.report(s.At, diag.ProtectedPath, "%s is an archive: no row leaves it", schema.Name)
	case archives && (schema.Archive == "" || schema.File == ""):
		c.report(name.At, diag.Type, "a row of %s has nowhere to go: its schema needs `file` and `archive`", schema.Name)
	case schema.File == "" && s.Arg("IN") == nil:
		c.report(name.At, diag.Type, "%s has no file of its own; say where it is with IN path", schema.Name)
	case schema.Archive != "" && (archives || s.Form.Slot("ADD") >= 0):
		s.Site.Archive, _ = c.Table(schema.Archive) // loading the schema found it
		return s.Site.Archive != nil
	default:
		return true
	}
	return false
}

// stateSite reads section.field and section.list[+] for SET, and section or all for RESET.
func (c *checker) stateSite(s *syntax.Stmt, path *syntax.Arg) bool {
	sets := s.Form == primitives.Set
	if !sets && path.Text == primitives.AllState {
		return true
	}
	written, appends := strings.CutSuffix(path.Text, "[+]")
	name, field, dotted := strings.Cut(written, ".")
	section := c.state(name)
	switch {
	case section == nil:
		c.report(path.At, diag.UnknownName, "unknown section of state %q%s", name, diag.Hint(name, c.schemaNames(stateSchema)))
	case section.IsVague():
	case sets != dotted || appends && !sets:
		c.report(path.At, diag.Syntax, "write %s", s.Form)
	case sets && section.Field(field) == nil:
		c.report(diag.Span{Start: path.At.Start + len(name) + 1, End: path.At.End}, diag.UnknownName, "%s", types.NoField(field, section))
	case appends && section.Field(field).Type.Kind != types.KindList:
		c.report(path.At, diag.Type, "%s is not a list, so nothing can be added to it with [+]", written)
	default:
		s.Site.Section, s.Site.Field, s.Site.Append = name, section.Field(field), appends
		if sets {
			c.useField(path.At, section, s.Site.Field)
		}
		return true
	}
	return false
}
