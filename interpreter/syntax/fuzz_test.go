package syntax

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/library"
)

// FuzzScanner holds that each statement and each mistake has a true place, that no statement is broken in silence,
// and that CRLF and a byte-order mark change nothing.
func FuzzScanner(f *testing.F) {
	for _, folder := range library.Folders() {
		names, _ := library.Builtin{}.Names(folder)
		for _, name := range names {
			file, _ := library.Builtin{}.Open(folder, name)
			f.Add(file.Text)
			for _, fence := range markdown.Parse(file).Fences {
				f.Add(file.Slice(fence.Whole))
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		plain := outline(t, text)
		if !strings.ContainsAny(text, "\r"+diag.BOM) {
			if windows := outline(t, diag.BOM+markdown.WithEOL(text, "\r\n")); !slices.Equal(plain, windows) {
				t.Errorf("with LF:\n%q\nwith CRLF:\n%q", plain, windows)
			}
		}
	})
}

// outline checks every span of a parsed text, and lists its statements by line and column.
func outline(t *testing.T, text string) (statements []string) {
	source := &diag.File{Text: text}
	file, last := Parse(source), 0
	for _, d := range file.Problems {
		if d.At.Start < 0 || d.At.Start > d.At.End || d.At.End > len(text) || d.Error() == "" {
			t.Errorf("%q is at %v in %d bytes", d.Message, d.At, len(text))
		}
	}
	var walk func(steps []*Stmt, depth int)
	walk = func(steps []*Stmt, depth int) {
		for _, s := range steps {
			line, column := source.Position(s.At.Start)
			statements = append(statements, fmt.Sprint(line, column, depth, s.Broken, len(s.Args)))
			if s.At.Start < last || !slices.ContainsFunc(file.Fences, func(f markdown.Fence) bool { return f.Body.Start <= s.At.Start && s.At.End <= f.Body.End }) {
				t.Errorf("the statement at %v is out of order, or in no block", s.At)
			}
			if last = s.At.Start; s.Broken && file.Parsed() || !s.Broken && s.Form == nil {
				t.Errorf("the statement at %v is broken in silence", s.At)
			}
			for _, arg := range s.Args {
				if arg.Text != "" && arg.Text != source.Slice(arg.At) {
					t.Errorf("%q is not at %v", arg.Text, arg.At)
				}
			}
			walk(s.Body, depth+1)
			walk(s.Then, depth)
		}
	}
	walk(file.Body, 0)
	for _, section := range file.Done {
		last = section.Heading.Start
		walk(section.Body, 0)
	}
	return statements
}
