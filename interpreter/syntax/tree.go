// Package syntax turns a markdown definition into a tree of statements. It knows no verb's form by itself: those
// come from package primitives. After a mistake it goes on with the next statement.
package syntax

import (
	"slices"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/types"
	"layers/internal/yml"
	"layers/interpreter/expression"
	"layers/primitives"
)

// MaxSize is the size of the largest definition.
const MaxSize = 2 << 20

// A File is a parsed definition, role or schema.
type File struct {
	*markdown.Doc
	Front    *yml.Source
	Fields   []yml.Pair // of the front matter
	Body     []*Stmt
	Done     []*Section // the sections that a DO names
	HasSteps bool       // it has a `layers` block
	Problems diag.List

	lacksSection bool // a DO names a heading that is not there
}

// A Name is a piece of source that is taken as it stands.
type Name struct {
	Text string
	At   diag.Span
}

// A Stmt is one statement.
type Stmt struct {
	Form    *primitives.Form // of a Broken statement, the nearest form or nil
	Broken  bool
	At      diag.Span // the verb, or the variable of a plain assignment
	Var     Name      // what the result is assigned to
	VarType Name
	Args    []Arg // in the order in which they are written
	Body    []*Stmt
	Then    []*Stmt  // the ELSE IF, ELSE, CATCH and FINALLY that carry it on
	Section *Section // of a DO

	// What the checker finds.
	Site     primitives.Site
	Declares bool        // Var is a new variable
	Convert  *types.Type // what the result must be made to conform to, if anything
}

// An Arg is what stands in one slot.
type Arg struct {
	Slot  int
	Name                   // all of it, or for an invocation the name
	Expr  *expression.Expr // for an expression or a predicate
	Named []Named          // for an invocation
}

// A Named is one argument of an invocation.
type Named struct {
	Name
	Expr *expression.Expr
}

// Arg returns the first argument after a keyword, or nil. The keyword "" is the verb itself.
func (s *Stmt) Arg(word string) *Arg {
	for i := range s.Args {
		if s.Form.Slots[s.Args[i].Slot].Word == word {
			return &s.Args[i]
		}
	}
	return nil
}

// Exprs returns the expression after each use of a keyword.
func (s *Stmt) Exprs(word string) (all []*expression.Expr) {
	for _, arg := range s.Args {
		if s.Form.Slots[arg.Slot].Word == word {
			all = append(all, arg.Expr)
		}
	}
	return all
}

// Part returns the part of the statement that has the given form, or nil.
func (s *Stmt) Part(form *primitives.Form) *Stmt {
	for _, part := range s.Then {
		if part.Form == form {
			return part
		}
	}
	return nil
}

// Parts returns the statement and those that carry it on.
func (s *Stmt) Parts() []*Stmt { return append([]*Stmt{s}, s.Then...) }

// Field returns a front matter value, or nil.
func (f *File) Field(name string) *yml.Node {
	for _, p := range f.Fields {
		if p.Name == name && !yml.IsNull(p.Value) {
			return p.Value
		}
	}
	return nil
}

// Parsed reports whether every step could be read.
func (f *File) Parsed() bool {
	return !f.lacksSection && !slices.ContainsFunc(f.Problems, func(d *diag.Diagnostic) bool { return d.Rule == diag.Syntax })
}

// Parse parses a file.
func Parse(source *diag.File) *File {
	f := &File{}
	problem := markdown.Unreadable(source, diag.Syntax)
	if len(source.Text) > MaxSize {
		problem = diag.New(source, diag.Span{}, diag.Syntax, "this file is larger than the limit of %d MiB for a definition", MaxSize>>20)
	}
	if problem != nil {
		f.Doc = &markdown.Doc{File: source}
		f.Front = &yml.Source{File: source, Problems: &f.Problems}
		f.Problems = diag.List{problem}
		return f
	}
	f.Doc = markdown.Parse(source)
	f.Front = f.FrontMatter(&f.Problems)
	f.Fields = f.Front.Pairs(f.Front.Root)
	p := &parser{file: source, problems: &f.Problems}
	var blocks []fencedSteps
	for _, fence := range f.Fences {
		switch at := (diag.Span{Start: fence.Whole.Start, End: fence.Whole.Start}); {
		case diag.Slip(fence.Tag, []string{"layers"}) == "":
			continue
		case fence.Tag != "layers":
			p.report(at, "this block is tagged %q, so its steps would never run; tag it layers", fence.Tag)
			blocks = append(blocks, fencedSteps{fence.Whole.Start, p.fence(fence.Body)})
		case fence.Quoted:
			p.report(at, "a layers block cannot stand in a block quote")
		case fence.Whole.Start == f.Unclosed:
			p.report(at, "this block is never closed; end it with a line of ```")
		default:
			blocks = append(blocks, fencedSteps{fence.Whole.Start, p.fence(fence.Body)})
		}
		f.HasSteps = true
	}
	p.placeSteps(f, blocks)
	return f
}
