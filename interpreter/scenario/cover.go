package scenario

import (
	"strings"

	"layers/internal/diag"
	"layers/internal/workspace"
	"layers/interpreter"
	"layers/interpreter/check"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// A Coverage counts the branches: each definition, each block, and the way past each IF that has no ELSE.
type Coverage struct {
	Reached int    `json:"reached"`
	Total   int    `json:"total"`
	Missed  []Miss `json:"missed"` // but for those inside another
}

// A Miss is a branch that no scenario reached.
type Miss struct {
	Path string `json:"path"`
	Line int    `json:"line"`
	What string `json:"what"`
}

// tested returns the definitions that the suite should reach. The built-ins are left to their own scenarios.
func (s *Suite) tested() (all []*check.Definition) {
	config, _ := workspace.ReadConfig(s.Config) // Find has read it
	program := check.New(s.Library, config)
	refs, _ := check.Everything(s.Library) // and has listed these
	_ = program.Load(refs...)              // one that does not load fails its scenarios
	started := map[*check.Definition]bool{}
	for _, scenario := range s.Scenarios {
		for _, e := range scenario.entries {
			if e.kind == kindExec && !s.Whole {
				if flow := program.Definition(primitives.Flow, e.texts[0]); flow != nil && !started[flow] {
					for _, d := range flow.Reachable() {
						started[d] = true
					}
				}
			}
		}
	}
	for _, ref := range refs {
		for _, layer := range primitives.Layers() {
			if layer.Folder() != ref.Folder {
				continue
			}
			if d := program.Definition(layer, ref.Name); d != nil && d.File.HasSteps && (s.Whole || started[d]) && (s.Builtin || !d.Builtin()) {
				all = append(all, d)
			}
		}
	}
	return all
}

func (s *Suite) coverage(reached map[interpreter.Branch]bool) *Coverage {
	c := &Coverage{Missed: []Miss{}}
	for _, d := range s.tested() {
		file := d.File.File
		// count reports whether a branch was reached. within says that the one around it was.
		count := func(b interpreter.Branch, within bool, what string) bool {
			c.Total++
			if reached[b] {
				c.Reached++
			} else if line, _ := file.Position(b.At); within {
				c.Missed = append(c.Missed, Miss{file.Path, line, what})
			}
			return reached[b]
		}
		var walk func(steps []*syntax.Stmt, within bool)
		walk = func(steps []*syntax.Stmt, within bool) {
			for _, step := range steps {
				for i, part := range step.Parts() {
					if part.Broken || !part.Form.Block {
						continue
					}
					line, _ := file.Position(part.At.Start)
					source := diag.Brief(file.Text[part.At.Start:file.Offset(line, len(file.Text))])
					source, _, _ = strings.Cut(source, "  //")
					source = strings.TrimSpace(source)
					walk(part.Body, count(interpreter.Branch{Path: file.Path, At: part.At.Start}, within, "never entered: "+source))
					if step.Form == primitives.If && i == len(step.Then) && part.Form != primitives.Else {
						count(interpreter.Branch{Path: file.Path, At: part.At.Start, Past: true}, within, "never false: "+source)
					}
				}
			}
		}
		walk(d.File.Body, count(interpreter.Branch{Path: file.Path}, true, "never run: the "+d.Layer.String()+" "+d.Name))
		ran := reached[interpreter.Branch{Path: file.Path}]
		for _, section := range d.File.Done {
			walk(section.Body, count(interpreter.Branch{Path: file.Path, At: section.Heading.Start}, ran, "never run: the section "+section.Title))
		}
	}
	return c
}
