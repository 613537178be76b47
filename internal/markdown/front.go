package markdown

import (
	"fmt"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/yml"
)

// FrontMatter parses the front matter. With none, the Source is empty.
func (d *Doc) FrontMatter(problems *diag.List) *yml.Source {
	return yml.Parse(d.File, d.Front, problems)
}

type frontField struct {
	source *yml.Source
	pairs  []yml.Pair
	index  int
}

func (d *Doc) field(name string) (frontField, error) {
	var problems diag.List
	f := frontField{source: d.FrontMatter(&problems)}
	if f.pairs = f.source.Pairs(f.source.Root); len(problems) > 0 {
		return f, problems[0]
	}
	var names []string
	for _, p := range f.pairs {
		names = append(names, p.Name)
	}
	if f.index = slices.Index(names, name); f.index < 0 {
		f.index = slices.IndexFunc(names, func(n string) bool { return strings.EqualFold(n, name) })
	}
	if f.index < 0 {
		return f, ErrMissing(fmt.Sprintf("%s has no front matter field %q%s", d.File.Path, name, diag.Hint(name, names)))
	}
	return f, nil
}

func (f frontField) text(index int) string { return types.Format(f.source.Value(f.pairs[index].Value)) }

// Field returns a front matter value as it was typed. A list is `a, b`.
func (d *Doc) Field(name string) (string, error) {
	f, err := d.field(name)
	if err != nil {
		return "", err
	}
	return f.text(f.index), nil
}

// SetField returns the file's text with a new value for a front matter field.
func (d *Doc) SetField(name string, value any) (string, error) {
	f, err := d.field(name)
	if err != nil {
		return "", err
	}
	if f.text(f.index) == types.Format(value) {
		return d.File.Text, nil
	}
	line, err := yml.DumpLine(value)
	if err != nil {
		return "", err
	}
	old := d.valueSpan(f)
	if d.File.Text[old.Start-1] == ':' {
		line = " " + line
	}
	text := d.File.Text[:old.Start] + line + d.File.Text[old.End:]

	// YAML has too many forms to trust a splice unread.
	after, err := Parse(&diag.File{Path: d.File.Path, Text: text}).field(name)
	same := err == nil && len(after.pairs) == len(f.pairs) && after.text(f.index) == types.Format(value)
	for i := 0; same && i < len(f.pairs); i++ {
		same = i == f.index || after.text(i) == f.text(i)
	}
	if !same {
		return "", fmt.Errorf("%s in %s cannot be changed without changing other fields; write it as a plain `%s: value` line", name, d.File.Path, name)
	}
	return text, nil
}

// valueSpan runs from the value to the end of its last line, less any comment there or below.
func (d *Doc) valueSpan(f frontField) diag.Span {
	all, pair := d.File.Text, f.pairs[f.index]
	key := f.source.Span(pair.Key)
	start := key.End + strings.IndexByte(all[key.End:], ':') + 1
	limit := d.Front.End
	if f.index+1 < len(f.pairs) {
		limit = max(start, d.lineStart(f.source.Span(f.pairs[f.index+1].Key).Start))
	}
	end, at := start, start
	for line := range strings.Lines(all[start:limit]) {
		if text := strings.TrimSpace(line); text != "" && (text[0] != '#' || strings.Contains(pair.Value.Value, text)) {
			line := strings.TrimRight(line, " \t\r\n")
			end = at + len(strings.TrimRight(strings.TrimSuffix(line, pair.Value.LineComment), " \t"))
		}
		at += len(line)
	}
	if value := strings.TrimLeft(all[start:end], " \t"); value != "" && !strings.Contains(value, "\n") {
		start = end - len(value)
	}
	return diag.Span{Start: start, End: end}
}
