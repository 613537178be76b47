package mcp

import (
	"cmp"
	"context"
	"fmt"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/table"
	"layers/interpreter"
	"layers/library"
)

type listArgs struct {
	Flow string `json:"flow,omitempty" jsonschema:"describe only this flow, in full"`
}

func (c *call) list(_ context.Context, in listArgs) (any, error) {
	program := c.engine.Program()
	if in.Flow != "" {
		return interpreter.Help(program, in.Flow)
	}
	flows, tables := map[string]string{}, []string{}
	for _, entry := range interpreter.List(program) {
		if entry.Offered() {
			flows[entry.Signature] = entry.Description
		}
	}
	for _, name := range program.Names(library.Schemas) {
		if _, err := program.Table(name); err == nil {
			tables = append(tables, name)
		}
	}
	return map[string]any{"flows": flows, "tables": tables}, nil
}

// status leaves out the long texts, which resume gives.
func (c *call) status(ctx context.Context, _ struct{}) (any, error) {
	runs, err := c.engine.Status(ctx)
	for _, run := range runs {
		if w := run.Waiting; w != nil && w.Kind != store.WaitResume {
			run.Waiting = &store.Wait{Kind: w.Kind, Step: w.Step, Question: w.Question, Role: w.Role, Card: diag.Brief(w.Card)}
		}
	}
	return runs, err
}

type tableArgs struct {
	Name   string `json:"name"`
	Where  string `json:"where,omitempty" jsonschema:"a condition, such as .status == \"open\""`
	In     string `json:"in,omitempty" jsonschema:"the file, for a table that has none of its own"`
	Offset uint   `json:"offset,omitempty"`
	Limit  uint   `json:"limit,omitempty" jsonschema:"50 unless given, and at most 500"`
}

const (
	usualRows, mostRows = 50, 500
	mostWarnings        = 10
)

type page struct {
	Columns    []string `json:"columns"`
	Rows       [][]any  `json:"rows"`
	Total      uint     `json:"total"` // of the rows that match
	NextOffset uint     `json:"next_offset,omitempty"`
	Warnings   string   `json:"warnings,omitempty"`
}

func (c *call) table(ctx context.Context, in tableArgs) (any, error) {
	p, limit := page{Rows: [][]any{}}, min(cmp.Or(in.Limit, usualRows), mostRows)
	t, err := c.engine.Rows(ctx, interpreter.Query{Table: in.Name, In: in.In, Where: in.Where}, func(schema *table.Schema, row map[string]any) {
		if p.Total++; p.Total <= in.Offset {
			return
		} else if p.Total-in.Offset > limit {
			p.NextOffset = in.Offset + limit
			return
		}
		cells := make([]any, len(schema.Columns))
		for i := range cells {
			cells[i] = row[schema.Columns[i].Name]
		}
		p.Rows = append(p.Rows, cells)
	})
	if err != nil {
		return nil, err
	}
	for _, column := range t.Schema.Columns {
		p.Columns = append(p.Columns, column.Name)
	}
	if n := len(t.Problems); n > 0 {
		p.Warnings = fmt.Sprintf("%d in all:\n%v", n, t.Problems.Sorted()[:min(n, mostWarnings)])
	}
	return p, nil
}
