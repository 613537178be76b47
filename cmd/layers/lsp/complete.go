package lsp

// To complete a name is to misspell it on purpose. The checker says what is legal wherever it meets a name that
// is not, so with diag.Blank at the cursor its message lists the variables, fields, tables, definitions or options that may stand there.

import (
	"cmp"
	"context"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"

	"go.lsp.dev/protocol"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/interpreter"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// closers are tried in turn after the name, until a line that is half typed parses.
var closers = []string{"", "()", `"`, ")", `")`, `: "")`, `: ""`, "}}", `}}"`, `"]`, "]", `: ""}`, `"}`, "}", "))", ` ""`, ` CARD ""`, " ADD {}", ` == ""`,
	` TEXT ""`, " TO {}", ` TO ""`, ` APPEND ""`, ` BECAUSE ""`, `" BECAUSE ""`, `) BECAUSE ""`}

func (s *server) Completion(_ context.Context, p *protocol.CompletionParams) (protocol.CompletionResult, error) {
	file, path, items := s.buffers.file(p.TextDocument.URI), pathOf(p.TextDocument.URI), protocol.CompletionItemSlice{}
	found, cursor := s.shown[p.TextDocument.URI], offsetOf(file, p.Position)
	if found == nil || !found.Ours {
		return items, nil
	}
	lineStart := strings.LastIndexByte(file.Text[:cursor], '\n') + 1
	typed := nameAt(file.Text, lineStart, cursor)
	offer := func(name, detail string, kind protocol.CompletionItemKind) {
		item := protocol.CompletionItem{Label: name, Kind: kind, TextEdit: &protocol.TextEdit{Range: rangeOf(file, typed), NewText: name}}
		if detail != "" {
			item.Detail = protocol.NewOptional(detail)
		}
		items = append(items, item)
	}
	inSteps := slices.ContainsFunc(markdown.Parse(file).Fences, func(f markdown.Fence) bool {
		return f.Tag == "layers" && f.Body.Start <= cursor && cursor <= f.Body.End
	})
	if inSteps {
		words := keywords(found.Layer, strings.TrimSuffix(filepath.Base(path), ".md"), statement(file.Text[:typed.Start]))
		for _, word := range slices.Sorted(maps.Keys(words)) {
			offer(word, words[word], protocol.CompletionItemKindKeyword)
		}
	}
	for _, name := range s.legalNames(path, file.Text, typed, inSteps) {
		offer(name, "", protocol.CompletionItemKindVariable)
	}
	return items, nil
}

// nameAt returns the name that the cursor is in. Within an expression a dash is a minus, and elsewhere it is a
// part of a name. So is a space, between quotes.
func nameAt(text string, lineStart, cursor int) diag.Span {
	around := func(also string) diag.Span {
		in := func(r rune) bool {
			return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(also, r)
		}
		return diag.Span{Start: len(strings.TrimRightFunc(text[:cursor], in)), End: len(text) - len(strings.TrimLeftFunc(text[cursor:], in))}
	}
	spaced, dashed := around("- "), around("-")
	switch before := text[lineStart:spaced.Start]; {
	case strings.HasSuffix(before, `"`) && strings.Count(before, `"`)%2 == 1:
		if !strings.HasPrefix(text[spaced.End:], `"`) {
			spaced.End = dashed.End
		}
		return spaced
	case dashedAfter().MatchString(text[lineStart:dashed.Start]):
		return dashed
	}
	return around("")
}

func (s *server) legalNames(path, text string, typed diag.Span, inSteps bool) []string {
	defer func() { s.buffers.texts[path] = text }()
	for _, closer := range closers {
		s.buffers.texts[path] = text[:typed.Start] + diag.Blank + closer + text[typed.End:]
		if inSteps && brokenAt(syntax.Parse(&diag.File{Text: s.buffers.texts[path]}).AllSteps(), typed.Start) { // far quicker than a lint
			continue
		}
		free := true // any text may stand here
		for _, d := range interpreter.Inspect(s.buffers, path).Problems {
			if names, asked := d.Legal(); asked {
				return names
			}
			if line, _ := d.File.Position(typed.Start); d.Rule == diag.Syntax && d.Range().Line == line || strings.Contains(d.Message, diag.Blank) {
				free = false
			}
		}
		if free {
			break
		}
	}
	return nil
}

// brokenAt reports whether the last statement that starts by an offset could not be read.
// A DO does not count, since one is also broken when it names no heading, and its message then lists the headings.
func brokenAt(steps []*syntax.Stmt, offset int) bool {
	var last *syntax.Stmt
	syntax.Walk(steps, func(s *syntax.Stmt) {
		if s.At.Start <= offset && (last == nil || s.At.Start > last.At.Start) {
			last = s
		}
	})
	return last != nil && last.Broken && last.Form != primitives.Do
}

// lazily keeps a pattern out of the start of every other command.
func lazily(pattern string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(pattern) })
}

var (
	dashedAfter    = lazily(`(\b(CALL|NEXT|DELEGATE) +|["'])$`)
	statementStart = lazily(`^\s*(\d+\.\s+)?([\pL_][\pL\pN_]*\s*(:[^=]*)?=\s*)?`)
	indent         = lazily(`^\s*(\d+\.\s+)?`)
	quoted         = lazily(`"(\\.|[^"])*"|'[^']*'`)
	clause         = lazily(`\b[A-Z]{2,}\b`)
	operandEnd     = lazily(`([\p{Ll}\p{Lo}\pN"')\]}]|READ|UPDATE|VERIFY|REPEAT) +$`)
)

// statement returns the last statement of a text as one line. A line carries on the one above that is less
// indented, unless that opens a block.
func statement(text string) string {
	lines := strings.Split(text, "\n")
	depth := func(line string) int { return len(indent().FindString(line)) }
	last := len(lines) - 1
	for i := last - 1; i >= 0 && !strings.HasPrefix(strings.TrimSpace(lines[i]), "```"); i-- {
		if above := strings.TrimSpace(lines[i]); above != "" && depth(lines[i]) < depth(lines[last]) {
			if strings.HasSuffix(above, ":") || strings.Contains(above, "#") {
				break
			}
			return strings.ReplaceAll(strings.Join(lines[i:], " "), "\r", "")
		}
	}
	return lines[last]
}

// keywords returns, each with its form, the verbs of a layer at the start of a statement, and further on the clauses of its verb.
func keywords(layer primitives.Layer, name, before string) map[string]string {
	start := statementStart().FindStringSubmatch(before)
	rest, assigns, words := before[len(start[0]):], start[2] != "", map[string]string{}
	written := clause().FindAllString(quoted().ReplaceAllString(rest, ""), -1)
	for _, form := range primitives.Forms() {
		after, started := strings.CutPrefix(rest, form.Verb+" ")
		own := clause().FindAllString(form.String(), -1)
		switch {
		case !form.LegalIn(layer, name):
		case rest == "" && (!assigns || form.Gives != nil || form == primitives.Call || form == primitives.Do || form == primitives.Delegate):
			words[form.Verb] = cmp.Or(words[form.Verb], form.String())
		case slices.ContainsFunc(written, func(word string) bool { return !slices.Contains(own, word) }): // another form's
		case started && operandEnd().MatchString(rest) && strings.Count(rest, `"`)%2 == 0:
			has := func(word string) bool { return strings.Contains(rest, " "+word+" ") }
			for i, slot := range form.Slots {
				lead, first := form.Slots[0].Word, strings.TrimSpace(after) == ""
				if slot.Word != "" && first == (i == 0) && (first || lead == "" || has(lead)) && (slot.Repeats || !has(slot.Word)) {
					words[slot.Word] = cmp.Or(words[slot.Word], form.String())
				}
			}
		}
	}
	return words
}
