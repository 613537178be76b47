package table

import (
	"fmt"
	"iter"
	"strings"

	"layers/internal/diag"
)

// Text returns the file with every edit in it.
func (t *Table) Text() string {
	var b strings.Builder
	b.Grow(len(t.file.Text) + 1024)
	for _, g := range t.grids {
		b.WriteString(g.before)
		b.WriteString(g.head)
		for _, w := range g.rows {
			b.WriteString(w.line)
		}
	}
	b.WriteString(t.tail)
	return b.String()
}

func (t *Table) rows() iter.Seq[*row] {
	return func(yield func(*row) bool) {
		for _, g := range t.grids {
			for _, w := range g.rows {
				if w.key != "" && w.line != "" && !yield(w) {
					return
				}
			}
		}
	}
}

// Select hands take each readable row that where accepts, in the file's order. A nil where accepts all.
func (t *Table) Select(where func(row any) (bool, error), take func(row map[string]any)) (err error) {
	for w := range t.rows() {
		row, keep := t.values(w), true
		if where != nil {
			if keep, err = where(row); err != nil {
				return err
			}
		}
		if keep {
			take(row)
		}
	}
	return nil
}

// Row returns the row with this key.
func (t *Table) Row(key string) (map[string]any, error) {
	w, err := t.find(key)
	if err != nil {
		return nil, err
	}
	return t.values(w), nil
}

func (t *Table) values(w *row) map[string]any {
	cells := split(w.line, make([]diag.Span, 0, 24))
	values := make(map[string]any, len(t.Schema.Columns))
	for i := range t.Schema.Columns {
		c := &t.Schema.Columns[i]
		var value any
		if at := w.grid.cell[i]; at >= 0 {
			value, _ = c.decode(content(w.line, cells[at])) // Parse has checked the cell
		}
		if value != nil {
			values[c.Name] = value
		} else if !c.Optional {
			values[c.Name] = c.Empty()
		}
	}
	return values
}

// Follows returns an error unless UPDATE TABLE could have made t from old: every row is readable,
// none has left, and every change obeys the transitions.
func (t *Table) Follows(old *Table) error {
	if err := t.Problems.Err(); err != nil && old.Problems.Err() == nil {
		return fmt.Errorf("this would break the table %s: %w", t.Schema.Name, err)
	}
	for w := range old.rows() {
		key, before := w.key, old.values(w)
		after, err := t.Row(key)
		if err != nil {
			return fmt.Errorf("this would take the row %s out of %s; a row leaves only by ARCHIVE", key, t.Schema.Name)
		}
		for _, c := range t.Schema.Columns {
			if err := c.allow(key, before[c.Name], after[c.Name]); err != nil {
				return err
			}
		}
	}
	return nil
}
