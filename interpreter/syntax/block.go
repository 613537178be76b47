package syntax

import (
	"slices"

	"layers/internal/diag"
)

// maxDepth bounds blocks within blocks.
const maxDepth = 100

// fence parses one `layers` block. A label starts a new alignment for the lines below it.
func (p *parser) fence(body diag.Span) []*Stmt {
	p.text, p.astray = p.file.Text[:body.End], -1
	p.advance(body.Start)
	var steps []*Stmt
	for top := p.next; !p.done(); {
		if p.next.labelled || p.next.indent == top.margin {
			top = p.next
		}
		steps = p.step(steps, top.indent)
	}
	return steps
}

// block parses the lines that are deeper than the statement that they stand under.
func (p *parser) block(outer int) []*Stmt {
	var steps []*Stmt
	p.depth++
	if p.depth > maxDepth {
		p.report(p.here(), "blocks are nested more than %d deep", maxDepth)
		p.advance(len(p.text))
	}
	for indent := p.next.indent; !p.next.labelled && p.next.indent > outer; {
		steps = p.step(steps, indent)
	}
	p.depth--
	return steps
}

func (p *parser) here() diag.Span { return p.word(p.next.start).Span }

// step parses a statement with its block, and adds it to steps. aligned is where it ought to start.
// After a line that is out of place, the next may follow either it or the ones before.
func (p *parser) step(steps []*Stmt, aligned int) []*Stmt {
	indent := p.next.indent
	if indent != aligned && indent != p.astray {
		p.astray = indent
		p.report(p.here(), "this line does not line up with the steps above it")
	}
	start := p.here()
	end, ok := p.scanStatement()
	s := p.statement(start, ok)
	opens := s.Form != nil && s.Form.Block
	switch {
	case s.Broken:
	case opens && end != colon:
		p.report(s.At, "%s opens a block, so its line must end in a colon", s.Form.Verb)
	case !opens && end == colon:
		p.report(s.At, "this statement opens no block, so it cannot end in a colon")
	case !opens && end == intrude:
		p.report(p.here(), "this step is indented as if it went on with the one above; line it up with that one")
	case opens && (p.next.labelled || p.next.indent <= indent):
		p.report(s.At, "there are no steps under this %s", s.Form.Verb)
	}
	steps = p.attach(steps, s)
	p.noteDo(s)
	if end != plain {
		if body := p.block(indent); opens || end == colon {
			s.Body = body
		} else {
			steps = append(steps, body...)
		}
	}
	return steps
}

// attach adds a statement to steps, or an ELSE and its like to the statement that it carries on.
func (p *parser) attach(steps []*Stmt, s *Stmt) []*Stmt {
	if s.Form == nil || s.Form.After == nil {
		return append(steps, s)
	}
	if len(steps) > 0 {
		head := steps[len(steps)-1]
		parts := head.Parts()
		last := parts[len(parts)-1].Form
		if last == nil || slices.Contains(s.Form.After, last.Verb) {
			head.Then = append(head.Then, s)
			return steps
		}
	}
	p.report(s.At, "this %s has no %s before it that it lines up with", s.Form.Verb, s.Form.After[0])
	s.Broken = true
	return append(steps, s)
}
