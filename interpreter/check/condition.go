package check

import (
	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/types"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// Condition checks a predicate on rows that stands in no definition, as that of `table --where` does.
func (p *Program) Condition(file *diag.File, row *types.Type) (*expression.Expr, error) {
	d := &Definition{Layer: primitives.Flow, File: &syntax.File{Doc: &markdown.Doc{File: file}}}
	c := &checker{Program: p, def: d, variables: map[string]*variable{}}
	c.define(HomeVariable, types.String)
	c.define(VarsVariable, p.config.VarsType)
	e := expression.ParsePredicate(file, diag.Span{End: len(file.Text)}, &d.problems)
	e.CheckPredicate(c, row, &d.problems)
	if d.UsesGit {
		c.report(e.At, diag.Type, "checkpoint(), diff(), project_files() and test_edits() belong to a run, and there is none here")
	}
	return e, d.problems.Err()
}
