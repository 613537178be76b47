package primitives

import (
	"cmp"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"layers/internal/markdown"
	"layers/internal/types"
	"layers/internal/workspace"
)

var fallback = optional(text("DEFAULT", "text"))

// ReadText is READ of a whole file.
var ReadText = &Form{Verb: "READ", Layers: anyLayer, Gives: is(types.String), Do: reading(readWhole),
	Slots: []Slot{file(workspace.Read), fallback}}

var read = []*Form{
	ReadText,
	{Verb: "READ", Layers: anyLayer, Gives: is(types.String), Do: reading(readSection),
		Slots: []Slot{file(workspace.Read), text("SECTION", "heading"), fallback}},
	{Verb: "READ", Layers: anyLayer, Gives: is(types.String), Do: reading(readField),
		Slots: []Slot{file(workspace.Read), text("FIELD", "key"), fallback}},
	{Verb: "READ", Layers: anyLayer, Gives: is(types.Strings), Do: readFiles, Target: "FILES",
		Slots: []Slot{text("FILES", "glob")}},
	{Verb: "READ", Layers: anyLayer, Gives: func(s *Site) *types.Type { return types.List(row(s)) }, Do: readRows,
		Slots: []Slot{tableName, tableIn(workspace.Read), {Word: "WHERE", Label: "predicate", Kind: Predicate, Optional: true}}},
	{Verb: "READ", Layers: anyLayer, Gives: row, Do: readRow,
		Slots: []Slot{tableName, tableIn(workspace.Read), tableKey}},
}

// reading makes a form that gives a part of a file. DEFAULT stands in for what is missing, never for what is
// forbidden, ambiguous or unreadable.
func reading(part func(e *Env, a *Args, t target, text string) (string, error)) func(*Env, *Args) (any, error) {
	return func(e *Env, a *Args) (any, error) {
		t, err := e.open(a.text(""))
		if err != nil {
			return nil, err
		}
		text, err := e.text(t)
		if err == nil {
			text, err = part(e, a, t, text)
		} else {
			e.Sight.see(t.Path, whole)
		}
		if _, missing := errors.AsType[markdown.ErrMissing](err); missing && a.value("DEFAULT") != nil {
			return a.value("DEFAULT"), nil
		}
		return text, err
	}
}

func readWhole(e *Env, _ *Args, t target, text string) (string, error) {
	e.Sight.see(t.Path, whole)
	e.lastRead.path, e.lastRead.plain, e.lastRead.raw = t.Path, markdown.Plain(text), text
	return e.lastRead.plain, nil
}

func readSection(e *Env, a *Args, t target, text string) (string, error) {
	doc, err := parseMarkdown(t, text)
	if err != nil {
		return "", err
	}
	section, err := doc.Section(a.text("SECTION"))
	if e.Sight.see(t.Path, sectionPart(cmp.Or(section.Title, a.text("SECTION")))); err != nil {
		return "", err
	}
	return doc.Read(section), nil
}

func readField(e *Env, a *Args, t target, text string) (string, error) {
	doc, err := parseMarkdown(t, text)
	if err != nil {
		return "", err
	}
	e.Sight.see(t.Path, front)
	return doc.Field(a.text("FIELD"))
}

func readFiles(e *Env, a *Args) (any, error) {
	pattern := path.Clean(a.text("FILES"))
	base, rest := doublestar.SplitPattern(pattern)
	if !doublestar.ValidatePattern(pattern) {
		return nil, fmt.Errorf("%q is not a glob", pattern)
	}
	folder, err := e.Guard.Locate(base)
	if err != nil {
		return nil, err
	}
	within := func(name string) string { return strings.TrimPrefix(name, folder.Path+"/") }
	found, err := e.Files.Walk(folder.Path, func(dir string) bool {
		return e.Guard.Zone(dir) != workspace.Reserved &&
			(strings.Contains(rest, "**") || strings.Count(within(dir), "/") < strings.Count(rest, "/"))
	})
	names := []string{}
	for _, name := range found {
		if doublestar.MatchUnvalidated(rest, within(name)) {
			name = path.Join(base, within(name))
			if place, err := e.Guard.Locate(name); err == nil && place.Zone != workspace.Reserved {
				names = append(names, name)
			}
		}
	}
	slices.Sort(names)
	return types.ListOf(names), err
}

func readRows(e *Env, a *Args) (any, error) {
	t, err := e.Table(a.Site.Table, a.value("IN"))
	if err != nil {
		return nil, err
	}
	where, _ := a.value("WHERE").(func(any) (bool, error))
	rows := []any{}
	err = t.Select(where, func(row map[string]any) { rows = append(rows, row) })
	return rows, err
}

func readRow(e *Env, a *Args) (any, error) {
	t, err := e.Table(a.Site.Table, a.value("IN"))
	if err != nil {
		return nil, err
	}
	return t.Row(a.text("KEY"))
}
