package explain

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"layers/interpreter/check"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// An end is an arrow that has not been led anywhere yet.
type end struct{ from, label string }

type openLoop struct {
	name, head string
	breaks     []end
}

// A chart draws what a flow waits for and where it goes. Steps that only keep records are left out, and conditions stand on the arrows.
type chart struct {
	flow   *check.Definition
	lines  []string
	nodes  int
	loops  []*openLoop
	caught *[]end // the failures that the nearest CATCH takes, or nil
}

// marked finds plain characters that mermaid would take for a statement, or its markdown for a list or a link.
var marked = regexp.MustCompile(`direction |www\.|^-|^\d+[.)]`)

// escape leaves nothing that mermaid, or the HTML and markdown in its labels, could act on.
func escape(text string) string {
	const most = 48
	if runes := []rune(text); len(runes) > most {
		text = strings.TrimSpace(string(runes[:most])) + "…"
	}
	var b strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,.?!=-/'(){}…", r) {
			b.WriteRune(r)
		} else {
			fmt.Fprintf(&b, "#%d;", r)
		}
	}
	return `"` + marked.ReplaceAllStringFunc(cmp.Or(b.String(), " "), func(found string) string {
		return fmt.Sprintf("%s#%d;", found[:len(found)-1], found[len(found)-1])
	}) + `"`
}

func (c *chart) lead(ends []end, to string) {
	for _, e := range ends {
		arrow := " --> "
		if e.label != "" {
			arrow = " -->|" + escape(e.label) + "| "
		}
		c.lines = append(c.lines, "  "+e.from+arrow+to)
	}
}

// node adds one of a shape, which has %s for its text, and leads the ends to it.
func (c *chart) node(ends []end, shape, text string) []end {
	c.nodes++
	id := fmt.Sprint("n", c.nodes)
	if whole := id + fmt.Sprintf(shape, escape(text)); len(ends) == 0 {
		c.lines = append(c.lines, "  "+whole)
	} else {
		c.lead(ends[:1], whole)
		c.lead(ends[1:], id)
	}
	return []end{{from: id}}
}

// fork returns the one node from which several arrows can leave: the last, or a dot where the ends meet.
func (c *chart) fork(ends []end) string {
	if len(ends) > 1 || ends[0].label != "" {
		ends = c.node(ends, "((%s))", "")
	}
	return ends[0].from
}

func (c *chart) fail(ends []end) {
	if c.caught != nil {
		*c.caught = append(*c.caught, ends...)
	} else {
		c.node(ends, "([%s])", "failed")
	}
}

func shows(steps ...*syntax.Stmt) (shown bool) {
	syntax.Walk(steps, func(s *syntax.Stmt) {
		shown = shown || s.Form.Waits || slices.Contains([]*primitives.Form{primitives.Next, primitives.Return, primitives.Fail, primitives.Break, primitives.Continue}, s.Form)
	})
	return shown
}

func (c *chart) block(steps []*syntax.Stmt, ends []end) []end {
	for _, s := range steps {
		if len(ends) > 0 && shows(s) {
			ends = c.step(s, ends)
		}
	}
	return ends
}

func (c *chart) step(s *syntax.Stmt, ends []end) []end {
	text := func(word string) string { return written(c.flow, s, word) }
	switch s.Form {
	case primitives.Ask:
		return c.node(ends, "[/%s/]:::person", text(""))
	case primitives.Delegate:
		role := text("")
		if s.Arg("IN") != nil {
			role += ", side by side"
		}
		return c.node(ends, "[%s]:::worker", role)
	case primitives.VerifyCheck:
		return c.node(ends, "[[%s]]", "check "+text("CHECK"))
	case primitives.Do:
		return c.node(ends, "{{%s}}", s.Section.Title)
	case primitives.If:
		return c.choice(s, ends)
	case primitives.ForEach:
		return c.loop(s, "", "each of "+text("IN"), ends)
	case primitives.Repeat:
		return c.loop(s, "AS", "at most "+text("AT MOST")+" times", ends)
	case primitives.Try, primitives.Attempt:
		return c.try(s, ends)
	case primitives.Break, primitives.Continue:
		for _, l := range slices.Backward(c.loops) {
			if len(s.Args) > 0 && l.name != s.Args[0].Text {
				continue
			}
			if s.Form == primitives.Break {
				l.breaks = append(l.breaks, ends...)
			} else {
				c.lead(ends, l.head)
			}
			break
		}
	case primitives.Next:
		c.node(ends, "([%s])", "on to "+s.Args[0].Text)
	case primitives.Fail:
		c.fail(ends)
	case primitives.Return:
		c.node(ends, "([%s])", "done")
	}
	return nil
}

// choice gives one arrow to all the last branches that show nothing.
func (c *chart) choice(s *syntax.Stmt, ends []end) (after []end) {
	from, parts := c.fork(ends), s.Parts()
	for !shows(parts[len(parts)-1].Body...) {
		parts = parts[:len(parts)-1]
	}
	for _, part := range parts {
		if part.Form == primitives.Else {
			return append(after, c.block(part.Body, []end{{from, "else"}})...)
		}
		after = append(after, c.block(part.Body, []end{{from, written(c.flow, part, "")}})...)
	}
	return append(after, end{from, "else"})
}

func (c *chart) loop(s *syntax.Stmt, variable, text string, ends []end) []end {
	ends = c.node(ends, "(%s)", text)
	l := &openLoop{name: written(c.flow, s, variable), head: ends[0].from}
	c.loops = append(c.loops, l)
	c.lead(c.block(s.Body, ends), l.head)
	c.loops = c.loops[:len(c.loops)-1]
	if s.Form == primitives.ForEach {
		return append(l.breaks, end{l.head, "no more"})
	} else if otherwise := s.Part(primitives.Else); otherwise != nil {
		return append(l.breaks, c.block(otherwise.Body, []end{{l.head, "ran out"}})...)
	}
	return l.breaks
}

func (c *chart) try(s *syntax.Stmt, ends []end) []end {
	catch := s.Part(primitives.Catch)
	if catch == nil && s.Form == primitives.Try {
		return c.block(s.Body, ends)
	}
	ends = c.node(ends, "(%s)", strings.ToLower(s.Form.Verb))
	failed := []end{{ends[0].from, "any failure"}}
	if s.Form == primitives.Attempt {
		failed[0].label += ", taken back"
	}
	outer := c.caught
	c.caught = &failed
	after := c.block(s.Body, ends)
	c.caught = outer
	if catch == nil {
		c.fail(failed)
		return after
	}
	return append(after, c.block(catch.Body, failed)...)
}

// steps draws a flow's body or one of its sections, from a box with its name to its end.
func (c *chart) steps(name string, steps []*syntax.Stmt) {
	ends := c.block(steps, c.node(nil, "([%s])", name))
	if len(ends) > 0 {
		c.node(ends, "([%s])", "done")
	}
}

// Mermaid draws a flow that has been loaded. A slanted box is a question, a plain one a card, and a framed one a check.
// A box with six sides is a DO, whose section is drawn by itself.
func Mermaid(flow *check.Definition) string {
	c := &chart{flow: flow, lines: []string{"flowchart TD"}}
	c.steps(flow.Name, flow.File.Body)
	for _, section := range flow.File.Done {
		c.steps(section.Title, section.Body)
	}
	return strings.Join(append(c.lines, "  classDef person fill:#fde68a,color:#111", "  classDef worker fill:#bfdbfe,color:#111"), "\n") + "\n"
}
