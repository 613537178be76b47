package interpreter

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/primitives"
)

// This file makes a machine the expression.Host.

func stamp(t time.Time) string { return t.Format("060102-150405") }

func (m *machine) Now() (any, error) {
	return m.once("now", "", func() (any, error) { return stamp(m.Engine.Now()), nil })
}

func (m *machine) Exists(path string) (any, error) {
	return m.once("exists", path, func() (any, error) { return m.env.Exists(path) })
}

func (m *machine) Same(a, b string) (any, error) {
	return m.once("same", a, func() (any, error) { return m.env.Same(a, b) })
}

// State records a field once between two waits, however often it is read: nobody else can change it meanwhile.
func (m *machine) State(section string, field *types.Field) (value any, err error) {
	name := section + "." + field.Name
	if value = m.state[name]; value == nil {
		value, err = m.once("state", name, func() (any, error) { return m.env.State(section, field) })
	}
	if m.doing == nil && m.state[name] == nil { // a replay does not look inside a step, so it would not know this
		m.state[name] = value
	}
	if list, ok := value.([]any); ok {
		value = slices.Clip(list) // noteState appends in place
	}
	return value, err
}

// noteState keeps what State knows in step with a primitive that has been performed.
func (m *machine) noteState(args *primitives.Args, err error) {
	if args.Form.Waits || args.Form == primitives.Reset || args.Form == primitives.Set && err != nil {
		clear(m.state)
	} else if args.Form == primitives.Set {
		name, value := args.Site.Section+"."+args.Site.Field.Name, args.Values[1]
		if list, known := m.state[name].([]any); known && args.Site.Append {
			m.state[name] = append(list, value)
		} else {
			delete(m.state, name)
		}
	}
}

func (m *machine) Config() *workspace.Config { return m.config }

func (m *machine) ProjectFiles(globs workspace.Globs) (any, error) {
	return m.once("files", diag.Brief(strings.Join(globs, " ")), func() (any, error) {
		files, err := m.files()
		if err != nil {
			return nil, err
		}
		names, err := files.Files()
		gone := map[string]bool{}
		for name, doc := range m.env.Files.Changed() {
			if m.env.Guard.Zone(name) == workspace.Project {
				ignored, _ := files.Ignores(name)
				names, gone[name] = append(names, name), doc == nil || ignored
			}
		}
		slices.Sort(names)
		return types.ListOf(slices.DeleteFunc(slices.Compact(names), func(name string) bool {
			return gone[name] || m.env.Guard.Zone(name) != workspace.Project || !globs.Match(name)
		})), err
	})
}

// Trace needs no record of its own: it is made of the steps.
func (m *machine) Trace() (any, error) {
	entries := []any{}
	for i, step := range m.steps[m.traced:m.cursor] {
		if primitives.IsVerb(step.Verb) {
			result := "pass"
			if step.Failed || m.undone[m.traced+i] {
				result = "fail"
			}
			entries = append(entries, map[string]any{
				"ts": stamp(time.UnixMilli(step.Time).In(time.FixedZone("", m.journal.Header.Zone))), "primitive": step.Verb,
				"target": cmp.Or(step.Target, step.At), "result": result,
			})
		}
	}
	if m.doing == nil {
		m.traced = m.cursor
	}
	return entries, nil
}
