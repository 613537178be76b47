package interpreter

import (
	"layers/internal/runner"
	"layers/internal/worker"
	"layers/internal/workspace"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// StandIns take the place of all that a run would start or call, and are told where it goes.
type StandIns struct {
	Worker  worker.Worker
	Check   func(primitives.CheckRequest, workspace.Check) (*runner.Result, error)
	Reached func(Branch)
}

// A Branch is one way through a definition.
type Branch struct {
	Path string
	At   int  // where its statement is in the file, or 0 for the definition itself
	Past bool // it is the way past an IF that has no ELSE
}

func (m *machine) reach(at int, past bool) {
	if m.StandIns != nil {
		m.StandIns.Reached(Branch{m.frame.def.File.File.Path, at, past})
	}
}

// enter runs the steps under a statement.
func (m *machine) enter(s *syntax.Stmt) error {
	m.reach(s.At.Start, false)
	return m.block(s.Body)
}
