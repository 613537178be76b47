package check

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// The variables that every definition has.
const (
	HomeVariable = "home"
	RunVariable  = "run"
	VarsVariable = "vars"
)

var runType = &types.Type{Kind: types.KindRecord, Name: RunVariable, Fields: []types.Field{{Name: "id", Type: types.String}}}

// badVariable says why a variable cannot have a name, or gives "".
func badVariable(name string) string {
	if name == HomeVariable || name == RunVariable || name == VarsVariable || expression.IsReserved(name) {
		return fmt.Sprintf("%s is a word of the language; give this another name", name)
	}
	if name == "" || unicode.IsDigit(rune(name[0])) || strings.ContainsFunc(name, func(r rune) bool { return r != '_' && !unicode.IsLetter(r) && !unicode.IsDigit(r) }) {
		return fmt.Sprintf("%q cannot be used in an expression; a name has letters, digits and _", name)
	}
	return ""
}

type variable struct {
	name     string
	t        *types.Type
	declared int // the checker's clock when it was declared
	read     int // and when it was last read
	gates    []gate

	at     diag.Span    // of its name, where it is declared
	source *syntax.Stmt // the assignment or the FOR EACH that declares it
	used   bool         // by more than its own next value
	answers
}

// A checker walks one definition's steps. It is the expression.Scope of each of them.
type checker struct {
	*Program
	def       *Definition
	section   *sectionSignature // the section whose steps it walks, or nil for the definition's body
	around    *checker          // the checker that met the section's first DO, or nil
	sections  map[*syntax.Section]*sectionSignature
	variables map[string]*variable
	declared  []*variable          // in order, so that a block can drop its own
	ended     map[string]diag.Span // where each variable of a finished block was declared
	missed    []string             // the unknown names that have been reported
	current   *syntax.Stmt
	loops     []*loop
	blocks    []int // the clock at the start of each open block
	ifs       []openIf
	clock     int
	lastJump  int
	tries     int
	finally   bool
	asking    bool         // some variable holds an answer
	breached  *syntax.Stmt // the last statement that broke the contract
}

func (c *checker) tick() int {
	c.clock++
	return c.clock
}

// blockStart returns the clock at the start of the current block.
func (c *checker) blockStart() int { return c.blocks[len(c.blocks)-1] }

func (c *checker) report(at diag.Span, rule diag.Rule, format string, args ...any) {
	c.def.problems.Add(c.def.File.File, at, rule, format, args...)
}

// warn notes a warning. One could follow from an error, so Lint gives them only for a definition that has none.
func (c *checker) warn(at diag.Span, rule diag.Rule, format string, args ...any) {
	c.def.warnings.Warn(c.def.File.File, at, rule, format, args...)
}

// found reports whether the definition has broken a rule so far.
func (c *checker) found(rule diag.Rule) bool {
	return slices.ContainsFunc(c.def.problems, func(d *diag.Diagnostic) bool { return d.Rule == rule })
}

func (c *checker) define(name string, t *types.Type) *variable {
	v := &variable{name: name, t: t, declared: c.tick()}
	c.variables[name] = v
	c.declared = append(c.declared, v)
	return v
}

// declare brings a new name into the current block.
func (c *checker) declare(name syntax.Name, t *types.Type) *variable {
	if problem := badVariable(name.Text); problem != "" {
		c.report(name.At, diag.Syntax, "%s", problem)
		return &variable{t: types.Unknown}
	}
	if old := c.variables[name.Text]; old != nil {
		c.report(name.At, diag.Syntax, "there is already a variable %s here; give this one another name", name.Text)
		old.t = types.Unknown
		return old
	}
	v := c.define(name.Text, t)
	v.at = name.At
	c.useVariable(name.At, v)
	return v
}

// scoped runs do in a block of its own.
func (c *checker) scoped(do func()) {
	outer := len(c.declared)
	c.blocks = append(c.blocks, c.tick())
	do()
	for _, v := range c.declared[outer:] {
		c.reportGates(v.gates...)
		c.closeVariable(v)
		delete(c.variables, v.name)
		c.ended[v.name] = v.at
	}
	c.declared, c.blocks = c.declared[:outer], c.blocks[:len(c.blocks)-1]
}

func (c *checker) Variable(name string) *types.Type {
	v := c.variables[name]
	if v == nil {
		return nil
	}
	v.reads++
	v.used = v.used || c.current == nil || c.current.Form != primitives.Assign || c.current.Var.Text != name
	v.read = c.tick()
	v.gates = slices.DeleteFunc(v.gates, c.reaches)
	return v.t
}

func (c *checker) State(name string, at diag.Span) *types.Type {
	section := c.state(name)
	if section == nil {
		return c.miss(name, at)
	}
	c.checkStateRead(name, at)
	return section
}

// miss is told of a name that nothing has. It returns nil to have that reported, which happens once for each name.
func (c *checker) miss(name string, at diag.Span) *types.Type {
	if slices.Contains(c.missed, name) {
		return types.Unknown
	}
	if len(c.missed) < manyProblems {
		c.missed = append(c.missed, name)
	}
	if c.isOutsideSection(name) {
		c.report(at, diag.UnknownName, "%s is a variable outside the section %q, which has variables of its own; name it in TAKES, and pass it with WITH {%s: %s}",
			name, c.section.section.Title, name, name)
		return types.Unknown
	}
	declared, ended := c.ended[name]
	if !ended || declared == (diag.Span{}) {
		return nil
	}
	line, _ := c.def.File.File.Position(declared.Start)
	c.report(at, diag.UnknownName, "the %s of line %d ended with its block; to use it here, give it a first value above that block", name, line)
	return types.Unknown
}

// manyProblems is further than anybody reads, so the search for a better message stops there.
const manyProblems = 50

func (c *checker) Names() []string {
	if len(c.def.problems) > manyProblems { // each hint looks at every name
		return nil
	}
	return append(slices.Sorted(maps.Keys(c.variables)), c.schemaNames(stateSchema)...)
}

func (c *checker) Text(heading string) (diag.Span, error) {
	section, err := c.def.File.Section(heading)
	return c.def.File.Content(section), err
}

func (c *checker) Calls(function string) {
	c.def.UsesGit = c.def.UsesGit || slices.Contains([]string{"checkpoint", "diff", "project_files", "test_edits"}, function)
}

// readType reads a type that is written in a step.
func (c *checker) readType(written syntax.Name) *types.Type {
	c.mu.Lock()
	defer c.mu.Unlock()
	t, err := c.def.types.Text(strings.ReplaceAll(written.Text, "\u00a0", " ")) // as pasting brings them in
	if err != nil {
		c.report(written.At, diag.UnknownName, "%v", err)
	}
	return t
}
