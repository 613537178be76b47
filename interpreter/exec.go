package interpreter

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"slices"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/interpreter/check"
	"layers/primitives"
)

// Exec runs a flow with arguments as they were typed, or continues the unfinished run on that subject.
// It does nothing unless all that the flow can reach loads.
func (e *Engine) Exec(ctx context.Context, name string, typed []string) (*Outcome, error) {
	defer e.unlock()
	m, unfinished, err := e.prepare(ctx, name, typed, false)
	if err != nil {
		return nil, err
	}
	if unfinished == nil {
		return m.drive()
	}
	note := ""
	if unfinished.Header.Flow != name || !bytes.Equal(unfinished.Header.Args, m.journal.Header.Args) {
		note = fmt.Sprintf(", as it was started; to start %s afresh, cancel that run first", name)
	}
	if e.Worktree != nil && *e.Worktree != unfinished.Standing.Apart {
		return nil, refuse("the unfinished run %s was started otherwise, and cannot move into or out of a worktree; carry it on without --worktree, or cancel it", unfinished.ID())
	}
	e.Progress(fmt.Sprintf("continuing the unfinished run %s of %s%s", unfinished.ID(), unfinished.Standing.Flow, note))
	return e.advance(ctx, unfinished, nil)
}

// prepare returns a new run in its first transaction, and the unfinished run that is meant in its place, if there is one.
func (e *Engine) prepare(ctx context.Context, name string, typed []string, dry bool) (m *machine, unfinished *store.Journal, err error) {
	program := e.Program()
	flow, err := LoadFlow(program, name)
	if err != nil {
		return nil, nil, err
	}
	args, err := bind(flow, typed)
	if err = cmp.Or(err, e.checkRoles(program), e.checkWorker()); err != nil {
		return nil, nil, err
	}
	lock := e.lock
	if dry {
		lock = e.lockToRead
	}
	if err := lock(ctx); err != nil {
		return nil, nil, err
	}
	patterns := e.Workspace.Config.DefaultPatterns(e.Workspace.Root)
	m = e.newMachine(ctx, &run{program: program, today: program, config: e.Workspace.Config.WithPatterns(patterns), flow: flow, args: args, dry: dry})
	m.open()
	m.respell(flow, args)
	header := store.Header{
		Flow: name, Started: e.Now().UnixMilli(), Config: e.Workspace.Config.Text, Definitions: program.Loaded().Texts(),
		Standing: entering(store.Standing{Status: store.Running}, flow, args), Patterns: patterns,
	}
	_, header.Zone = e.Now().Zone()
	if header.Args, err = store.Encode(args); err != nil {
		return nil, nil, err
	}
	m.journal = e.store.NewRun(header)
	others, err := e.unfinished()
	if at := slices.IndexFunc(others, func(j *store.Journal) bool { return continues(j, flow, header) }); at >= 0 {
		return m, others[at], err
	}
	if err == nil && *cmp.Or(e.Worktree, &flow.Worktree) {
		err = m.planWorktree(&m.journal.Header)
	} else if err == nil {
		err = m.checkNoneApart(header)
	}
	return m, nil, cmp.Or(err, clash(m.journal.Header.Standing, others))
}

// LoadFlow returns a flow with all that it can reach, or says why it cannot run.
func LoadFlow(program *check.Program, name string) (*check.Definition, error) {
	flow := program.Definition(primitives.Flow, name)
	if flow == nil {
		for _, layer := range primitives.Layers() {
			if program.Definition(layer, name) != nil {
				return nil, refuse("%s is a %s, and only a flow can be started; CALL it from one", name, layer)
			}
		}
		return nil, refuse("there is no flow %q%s", name, diag.Hint(name, program.Names(primitives.Flow.Folder())))
	}
	problems := program.Load(check.Ref{Folder: primitives.Flow.Folder(), Name: name})
	if err := problems.Err(); err != nil {
		return nil, err
	}
	if !flow.File.HasSteps {
		return nil, refuse("%s is prose: it has no ```layers block to run", flow.File.File.Path)
	}
	return flow, nil
}
