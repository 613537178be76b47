package interpreter

import (
	"context"

	"layers/internal/diag"
	"layers/internal/table"
	"layers/interpreter/expression"
)

// A Query asks for rows of a table.
type Query struct {
	Table string
	In    string // the file, for a table that has none of its own
	Where string // a predicate, or ""
}

// Rows hands each row that a query matches to take, one at a time, so that a large table is never held twice.
// It returns the table, whose Problems are warnings.
func (e *Engine) Rows(ctx context.Context, q Query, take func(schema *table.Schema, row map[string]any)) (*table.Table, error) {
	program := e.Program()
	schema, err := program.Table(q.Table)
	if err != nil {
		return nil, refuse("%v", err)
	}
	if err := program.Problems().Err(); err != nil {
		return nil, err
	}
	var in any
	if q.In != "" {
		in = q.In
	} else if schema.File == "" {
		return nil, refuse("%s has no file of its own; say where it is with --in PATH", q.Table)
	}
	var where *expression.Expr
	if q.Where != "" {
		if where, err = program.Condition(&diag.File{Path: "--where", Text: q.Where}, schema.Row); err != nil {
			return nil, err
		}
	}
	defer e.unlock()
	if err := e.lockToRead(ctx); err != nil {
		return nil, err
	}
	m := e.newMachine(ctx, &run{config: e.Workspace.Config, today: program})
	m.open()
	m.doing = unrecorded() // there is no run
	t, err := m.env.Table(schema, in)
	if err != nil {
		return nil, diag.Fail(diag.KindTable, "%v", err)
	}
	var holds func(any) (bool, error)
	if variables := m.newVariables(); where != nil {
		holds = func(row any) (bool, error) { return m.evaluator.Holds(where, variables, row) }
	}
	return t, t.Select(holds, func(row map[string]any) { take(schema, row) })
}
