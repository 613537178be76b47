package syntax

import (
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/primitives"
)

// A Section is the steps under a heading that a DO names. They run only when a DO comes to them, and are no part of
// the file's Body. The steps under any other heading belong to the Body, in order.
type Section struct {
	Title   string
	Heading diag.Span
	Body    []*Stmt
}

// A fencedSteps is the statements of one `layers` block.
type fencedSteps struct {
	start int // the offset of the block in its file
	steps []*Stmt
}

func (b fencedSteps) isUnder(heading markdown.Section) bool {
	return heading.Body.Start <= b.start && b.start < heading.Body.End
}

// opensSection reports whether the block starts with TAKES or GIVES.
func (b fencedSteps) opensSection() bool {
	return len(b.steps) > 0 && (b.steps[0].Form == primitives.Takes || b.steps[0].Form == primitives.Gives)
}

// Walk visits statements, the parts that carry them on, and their blocks, in the order of the file. It does not follow a DO.
func Walk(steps []*Stmt, visit func(*Stmt)) {
	for _, s := range steps {
		visit(s)
		Walk(s.Body, visit)
		Walk(s.Then, visit)
	}
}

// AllSteps returns the top-level statements of the body and of every section.
func (f *File) AllSteps() []*Stmt {
	all := slices.Clip(f.Body)
	for _, section := range f.Done {
		all = append(all, section.Body...)
	}
	return all
}

// placeSteps gives the statements of each block to the body, or to the innermost section that holds the block.
func (p *parser) placeSteps(f *File, blocks []fencedSteps) {
	byHeading := map[diag.Span]*Section{}
	for _, s := range p.dos {
		p.linkSection(f, s, byHeading)
	}
	for i, block := range blocks {
		if i > 0 && block.opensSection() {
			p.noteForgottenSection(f, block, blocks[i-1], byHeading)
		}
		owner := &f.Body
		for j := 0; len(byHeading) > 0 && j < len(f.Sections); j++ {
			heading := f.Sections[j]
			section := byHeading[heading.Heading]
			if section != nil && block.isUnder(heading) {
				owner = &section.Body
			}
		}
		*owner = append(*owner, block.steps...)
	}
}

// noteForgottenSection reports a heading whose steps open as a section's do, although no DO names it. The steps are
// kept out of the body all the same, where most of them would be errors too.
func (p *parser) noteForgottenSection(f *File, block, previous fencedSteps, byHeading map[diag.Span]*Section) {
	for _, heading := range slices.Backward(f.Sections) {
		if !block.isUnder(heading) {
			continue
		}
		if byHeading[heading.Heading] != nil || previous.isUnder(heading) {
			return
		}
		section := p.addSection(f, heading, byHeading)
		if f.Parsed() { // Otherwise its DO may be the very step that is wrong.
			p.report(section.Heading, "these steps start with %s, but no DO names their section; add DO %q where they are to run",
				block.steps[0].Form.Verb, heading.Title)
		}
		return
	}
}

// linkSection finds the section that a DO names. If there is none, it reports that and marks the statement as broken.
func (p *parser) linkSection(f *File, s *Stmt, byHeading map[diag.Span]*Section) {
	name := s.Arg("")
	title, isLiteral := name.Expr.Literal()
	if !isLiteral {
		p.report(name.At, "DO takes a heading of this file, written out in quotes, as in DO \"Run the tests\"")
		s.Broken = true
		return
	}
	heading, err := f.Section(title)
	if err != nil {
		p.problems.Add(p.file, name.At, diag.UnknownName, "%v", err)
		s.Broken = true
		f.lacksSection = true
		return
	}
	s.Section = p.addSection(f, heading, byHeading)
}

// addSection returns the section under a heading, and makes it if there is none yet.
func (p *parser) addSection(f *File, heading markdown.Section, byHeading map[diag.Span]*Section) *Section {
	if byHeading[heading.Heading] == nil {
		section := &Section{Title: heading.Title, Heading: firstLine(p.file, heading)}
		byHeading[heading.Heading] = section
		f.Done = append(f.Done, section)
	}
	return byHeading[heading.Heading]
}

// firstLine returns the span of a heading's text, without its line end.
func firstLine(file *diag.File, heading markdown.Section) diag.Span {
	line, _, _ := strings.Cut(file.Slice(heading.Heading), "\n")
	start := heading.Heading.Start
	return diag.Span{Start: start, End: start + len(strings.TrimRight(line, "\r"))}
}

// noteDo keeps each DO, so that its section can be found once all blocks are parsed.
func (p *parser) noteDo(s *Stmt) {
	if s.Form == primitives.Do && !s.Broken {
		p.dos = append(p.dos, s)
	}
}
