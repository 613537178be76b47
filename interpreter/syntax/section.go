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
	for _, block := range blocks {
		owner := &f.Body
		for i := 0; len(byHeading) > 0 && i < len(f.Sections); i++ {
			heading := f.Sections[i]
			section := byHeading[heading.Heading]
			if section != nil && heading.Body.Start <= block.start && block.start < heading.Body.End {
				owner = &section.Body
			}
		}
		*owner = append(*owner, block.steps...)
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
		return
	}
	if byHeading[heading.Heading] == nil {
		section := &Section{Title: heading.Title, Heading: firstLine(p.file, heading)}
		byHeading[heading.Heading] = section
		f.Done = append(f.Done, section)
	}
	s.Section = byHeading[heading.Heading]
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
