package markdown

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/yml"
)

var yamlKey = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^["']?[\pL\pN_][\pL\pN_ .-]*["']?:(\s|$)`) })

// findFront looks for front matter at the top or under the title, and returns its span with the --- lines.
// Two mere rules must never hide what is between them: so front matter holds no row and no fence, and under the
// title it must start as YAML does.
func (d *Doc) findFront(at int) diag.Span {
	var whole diag.Span
	titled, opened, sure, spaced := false, false, false, false
	for line := range strings.Lines(d.File.Text[at:]) {
		switch trimmed := strings.TrimSpace(line); {
		case trimmed == "":
			spaced = opened
		case opened && (trimmed == "---" || trimmed == "...") && line[0] != ' ' && sure:
			d.Front, whole.End = diag.Span{Start: LineEnd(d.File.Text, whole.Start), End: at}, at+len(line)
			return whole
		case opened:
			comment := trimmed[0] == '#' && !spaced
			if line[0] == '|' || strings.HasPrefix(line, "```") || !sure && !comment && !yamlKey().MatchString(trimmed) {
				return diag.Span{}
			}
			sure = sure || !comment
		case trimmed == "---":
			whole.Start, opened, sure = at, true, !titled
		case !titled && strings.HasPrefix(trimmed, "# "):
			titled = true
		case !strings.HasPrefix(trimmed, "<!--") || !strings.HasSuffix(trimmed, "-->"):
			return diag.Span{}
		}
		at += len(line)
	}
	return diag.Span{}
}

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
		like := func(n string) bool { return strings.EqualFold(n, name) }
		if f.index = slices.IndexFunc(names, like); slices.ContainsFunc(names[f.index+1:], like) {
			return f, fmt.Errorf("%s has two front matter fields that could be %q", d.File.Path, name)
		}
	}
	if f.index < 0 {
		return f, ErrMissing(fmt.Sprintf("%s has no front matter field %q%s", d.File.Path, name, diag.Hint(name, names)))
	}
	return f, nil
}

func (f frontField) value(index int) any { return f.source.Value(f.pairs[index].Value) }

// alike compares values by their shape and their text, since YAML as it was typed has no other types.
func alike(a, b any) bool {
	x, isList := a.([]any)
	y, alsoList := b.([]any)
	if isList && alsoList {
		return slices.EqualFunc(x, y, alike)
	}
	_, isMap := a.(map[string]any)
	_, alsoMap := b.(map[string]any)
	return isList == alsoList && isMap == alsoMap && types.Format(a) == types.Format(b)
}

// Field returns a front matter value as it was typed. A list is `a, b`.
func (d *Doc) Field(name string) (string, error) {
	f, err := d.field(name)
	if err != nil {
		return "", err
	}
	return types.Format(f.value(f.index)), nil
}

// SetField returns the file's text with a new value for a front matter field.
func (d *Doc) SetField(name string, value any) (string, error) {
	f, err := d.field(name)
	if err != nil {
		return "", err
	}
	if alike(f.value(f.index), value) {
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
	same := err == nil && len(after.pairs) == len(f.pairs) && alike(after.value(f.index), value)
	for i := 0; same && i < len(f.pairs); i++ {
		same = i == f.index || alike(after.value(i), f.value(i))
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
	limit := d.Front.End
	start := min(key.End+strings.IndexByte(all[key.End:], ':')+1, limit) // YAML has more line breaks than files do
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
