package syntax

import (
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/interpreter/expression"
	"layers/primitives"
)

// A parser reads the `layers` blocks of one file.
type parser struct {
	file     *diag.File
	problems *diag.List
	text     string   // the file up to the end of the current block
	next     line     // the next line that holds anything
	tokens   []token  // of the current statement
	open     []token  // its brackets that are still open
	spare    []clause // room for the next statement's
	dos      []*Stmt  // every DO so far
	depth    int      // of blocks
	astray   int      // the indent of the last line that did not line up
}

func (p *parser) report(at diag.Span, format string, args ...any) {
	p.problems.Add(p.file, at, diag.Syntax, format, args...)
}

// A line is where the text of a line starts, past its indentation and its label.
type line struct {
	start, end int // start is the end of the block if there are no more lines
	indent     int // the column of start
	margin     int // the column of the label, or of start
	labelled   bool
}

func (p *parser) done() bool { return p.next.start >= len(p.text) }

// advance moves to the first line from an offset on that is neither blank nor a comment.
func (p *parser) advance(at int) {
	for l := (line{}); at < len(p.text); at = l.end { // a label alone on its line goes with the next
		l.start, l.end, l.indent = at, markdown.LineEnd(p.text, at), 0
		p.skipSpace(&l)
		if !l.labelled {
			l.margin = l.indent
		}
		if width := labelWidth(p.text[l.start:l.end]); width > 0 {
			l.start, l.indent, l.labelled = l.start+width, l.indent+width, true
			p.skipSpace(&l)
		}
		if rest := strings.TrimSpace(p.text[l.start:l.end]); rest != "" && !strings.HasPrefix(rest, "//") {
			p.next = l
			return
		}
	}
	p.next = line{start: len(p.text), end: len(p.text), indent: -1}
}

// labelWidth returns the length of the label, such as "12.", that text starts with, or 0.
func labelWidth(text string) int {
	rest, dotted := strings.CutPrefix(strings.TrimLeft(text, "0123456789"), ".")
	if next, _ := utf8.DecodeRuneInString(rest); !dotted || text[0] == '.' || rest != "" && !unicode.IsSpace(next) {
		return 0
	}
	return len(text) - len(rest)
}

// skipSpace counts a tab as markdown does, and a no-break space, which pasting brings in, as a space.
func (p *parser) skipSpace(l *line) {
	for {
		switch rest := p.text[l.start:l.end]; {
		case strings.HasPrefix(rest, " "):
			l.start, l.indent = l.start+1, l.indent+1
		case strings.HasPrefix(rest, "\t"):
			l.start, l.indent = l.start+1, l.indent+4-l.indent%4
		case strings.HasPrefix(rest, "\u00a0"):
			l.start, l.indent = l.start+len("\u00a0"), l.indent+1
		default:
			return
		}
	}
}

// A token is a word, a string or one mark.
type token struct {
	diag.Span
	text    string // a keyword of two words has one space between them
	depth   int    // of the brackets around it
	keyword bool
	capital bool // it could be a misspelt keyword
}

type vocabulary struct {
	verbs    map[string][]*primitives.Form
	keywords map[string]bool
	names    []string
}

var words = sync.OnceValue(func() *vocabulary {
	v := &vocabulary{verbs: map[string][]*primitives.Form{}, keywords: map[string]bool{}}
	add := func(word string) {
		if strings.TrimSpace(word) != "" && !v.keywords[word] {
			v.keywords[word] = true
			v.names = append(v.names, word)
		}
	}
	for _, form := range primitives.Forms() {
		v.verbs[form.Verb] = append(v.verbs[form.Verb], form)
		add(form.Verb)
		for _, slot := range form.Slots {
			add(slot.Word)
		}
	}
	return v
})

func isWordRune(r rune) bool {
	return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) || r >= utf8.RuneSelf && unicode.IsMark(r)
}

// word returns the word, or the keyword of two words, that starts at an offset.
func (p *parser) word(at int) token {
	end := func(at int) int {
		if n := strings.IndexFunc(p.text[at:], func(r rune) bool { return !isWordRune(r) }); n >= 0 {
			return at + n
		}
		return len(p.text)
	}
	t := token{Span: diag.Span{Start: at, End: end(at)}}
	t.text = p.text[at:t.End]
	t.capital = len(t.text) > 1 && !strings.ContainsFunc(t.text, func(r rune) bool { return r < 'A' || r > 'Z' })
	if !t.capital {
		return t
	}
	second := len(p.text) - len(strings.TrimLeft(p.text[t.End:], " \t\u00a0"))
	if t.text == "ELSE" || !words().keywords[t.text] {
		if pair := t.text + " " + p.text[second:end(second)]; words().keywords[pair] {
			t.text, t.End = pair, end(second)
		}
	}
	t.keyword = words().keywords[t.text]
	return t
}

// scanLine adds a line's tokens. It reports false after a mistake.
func (p *parser) scanLine(l line) bool {
	for at := l.start; at < l.end; {
		r, size := utf8.DecodeRuneInString(p.text[at:])
		t := token{Span: diag.Span{Start: at, End: at + size}}
		switch {
		case unicode.IsSpace(r):
			at += size
			continue
		case strings.HasPrefix(p.text[at:], "//"):
			return true
		case isWordRune(r):
			t = p.word(at)
			if len(p.open) > 0 || p.text[at-1] == '.' {
				t.keyword, t.capital = false, false
			}
		case expression.IsQuote(p.text[at]):
			var problem string
			if t.End, problem = expression.SkipString(p.text, at); problem != "" {
				p.report(diag.Span{Start: t.End, End: t.End + 1}, "%s", problem)
				return false
			}
		case strings.ContainsRune("“”‘’", r):
			p.report(t.Span, "%c is a curly quote; write strings with \" or '", r)
			return false
		case r == ')' || r == ']' || r == '}':
			if n := len(p.open); n == 0 || strings.Index("([{", p.open[n-1].text) != strings.IndexRune(")]}", r) {
				p.report(t.Span, "this %c closes nothing that is open", r)
				return false
			}
			p.open = p.open[:len(p.open)-1]
		}
		t.depth = len(p.open)
		if t.text == "" {
			t.text = p.text[at:t.End]
		}
		p.tokens = append(p.tokens, t)
		at = t.End
		if r == '(' || r == '[' || r == '{' {
			p.open = append(p.open, t)
		}
	}
	return true
}

// startsStatement reports whether a line begins with a verb or an assignment. FOR EACH is also a clause of
// DELEGATE, so it counts only where it opens a block.
func (p *parser) startsStatement(l line) bool {
	first := p.word(l.start)
	rest := strings.TrimSpace(p.text[first.End:l.end])
	if first.text == primitives.ForEach.Verb {
		return strings.HasSuffix(rest, ":")
	}
	return words().verbs[first.text] != nil || first.text != "" && first.text != "let" && strings.HasPrefix(rest, "=") && !strings.HasPrefix(rest, "==")
}

// An ending says how a statement's lines ended.
type ending int

const (
	plain   ending = iota
	colon          // it opens a block
	intrude        // a deeper line starts another statement
)

// scanStatement reads the tokens of one statement, which may go on over deeper lines.
func (p *parser) scanStatement() (end ending, ok bool) {
	first := p.next
	p.tokens, p.open, ok = p.tokens[:0], p.open[:0], true
	for l := first; ; l = p.next {
		ok = ok && p.scanLine(l)
		p.advance(l.end)
		if !ok && strings.HasSuffix(strings.TrimSpace(p.text[l.start:l.end]), ":") {
			return colon, false
		}
		if n := len(p.tokens); ok && len(p.open) == 0 && p.tokens[n-1].text == ":" {
			p.tokens = p.tokens[:n-1]
			return colon, true
		}
		deeper := !p.done() && !p.next.labelled && p.next.indent > first.indent
		closes := len(p.open) > 0 && !p.done() && strings.ContainsRune(")]}", rune(p.text[p.next.start]))
		if deeper && p.startsStatement(p.next) {
			end = intrude
		} else if deeper || closes {
			continue
		}
		if ok && len(p.open) > 0 {
			last := p.open[len(p.open)-1]
			p.report(last.Span, "this %s is never closed", last.text)
			ok = false
		}
		return end, ok
	}
}
