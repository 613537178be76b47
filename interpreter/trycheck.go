package interpreter

import (
	"context"
	"os"
	"path/filepath"

	"layers/internal/checks"
	"layers/internal/runner"
	"layers/internal/workspace"
)

// TryCheck runs a check as a gate would, for a person or an assistant who is doing a card. With some tests named, it runs only
// those. dir is where the command was typed: within a run's worktree, the check runs there. No run records the result.
func (e *Engine) TryCheck(ctx context.Context, dir, name string, tests []string) (*runner.Result, error) {
	check, err := findCheck(e.Workspace.Config, name)
	if err != nil {
		return nil, refuse("%v", err)
	}
	if check.Effect {
		return nil, refuse("the check %s acts on the world, so only a flow can run it", name)
	}
	ws, err := e.workspaceAt(ctx, dir)
	if err != nil {
		return nil, err
	}
	var focus *checks.Focus
	if len(tests) > 0 {
		focus = &checks.Focus{Tests: tests, Always: true}
		if focus.Files, err = projectFiles(ws); err != nil {
			return nil, err
		}
	}
	return e.newCheckSite(ws, workspace.FindKeys(e.Environ, ws.Config), check).run(ctx, nil, focus)
}

// workspaceAt returns the workspace as the run sees it whose worktree holds a folder, or else the checkout.
func (e *Engine) workspaceAt(ctx context.Context, dir string) (*workspace.Workspace, error) {
	defer e.unlock()
	if err := e.lockToRead(ctx); err != nil || e.held == nil {
		return e.Workspace, err
	}
	dir, err := filepath.Abs(dir)
	if err == nil {
		dir, err = filepath.EvalSymlinks(dir)
	}
	if err != nil {
		return nil, err
	}
	runs, _, err := e.store.Unfinished()
	for _, j := range runs {
		if tree := j.Header.Worktree; tree != nil {
			if inside, err := filepath.Rel(tree.Top, dir); err == nil && filepath.IsLocal(inside) {
				return e.Workspace.In(tree), nil
			}
		}
	}
	return e.Workspace, err
}

// projectFiles lists the files that git does not ignore, for a command that has no run.
func projectFiles(ws *workspace.Workspace) ([]string, error) {
	scratch, err := os.MkdirTemp("", "layers-files-")
	if err != nil {
		return nil, err
	}
	defer func() { _ = os.RemoveAll(scratch) }() // The system will remove it otherwise.
	files, err := workspace.OpenSnapshots(ws, workspace.NewGuard(ws, ""), workspace.SnapshotDir(scratch))
	if err != nil {
		return nil, err
	}
	return files.Files()
}
