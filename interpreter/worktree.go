package interpreter

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/primitives"
)

func worktreeName(subject, none string) string {
	name := fileName(subject, none)
	if strings.Contains(name, ".") { // which a branch cannot have just anywhere
		return expression.Slug(name) + "-" + store.Hash(name)[:8]
	}
	return name
}

// checkNoneApart refuses to go on in the checkout with work that was begun in a worktree: the records would count tasks whose code is not here.
// A flow that may change only records is let start, and its first commit is refused if that changes a project file.
func (m *machine) checkNoneApart(header store.Header) error {
	subject, writes := header.Standing.Subject, slices.ContainsFunc(m.flow.Reachable(), func(d *check.Definition) bool { return d.Writes })
	absent := func(name string) bool {
		_, err := m.Workspace.Disk.Lstat(filepath.Join(m.store.WorktreeDir(), name))
		return err != nil
	}
	name := worktreeName(subject, "")
	if subject == "" || m.Worktree != nil || m.StandIns != nil || !writes && absent(".") || absent(name) && !m.Workspace.Unmerged(workspace.BranchOf(name)) {
		return nil
	}
	m.apart = refuse("%s has work on the branch %s that this checkout lacks; pass --worktree to go on there, merge it, or pass --worktree=false to do without it",
		diag.Brief(subject), workspace.BranchOf(name))
	earlier, err := m.store.Finished("", func(j *store.Journal) bool { return j.Header.Worktree != nil && continues(j, m.flow, header) })
	if writes || earlier != nil {
		return m.apart
	}
	return err
}

// planWorktree gives a new run its worktree, which is named after its subject. A dry run and a scenario only pretend.
func (m *machine) planWorktree(header *store.Header) (err error) {
	if header.Standing.Apart = true; m.dry || m.StandIns != nil {
		return nil
	}
	name := worktreeName(header.Standing.Subject, header.Flow+"-"+m.journal.ID())
	if header.Worktree, err = m.Workspace.PlanWorktree(m.store.WorktreeDir(), name); err != nil {
		return refuse("%v", err)
	}
	if j := m.worksIn(header.Worktree); j != nil {
		return refuse("run %s, of the branch %s, is working on %s; finish it or cancel it first", j.ID(), j.Header.Branch, header.Worktree.Branch)
	}
	return nil
}

// here returns the workspace as the run sees it.
func (m *machine) here() *workspace.Workspace {
	var tree *store.Worktree
	if m.journal != nil {
		tree = m.journal.Header.Worktree
	}
	ws := m.Workspace.In(tree)
	ws.Config = cmp.Or(m.config, ws.Config)
	return ws
}

// openWorktree is the start of a run that is apart.
func (m *machine) openWorktree() error {
	_, err := m.once("worktree", "", func() (any, error) {
		tree := m.journal.Header.Worktree
		if tree == nil {
			return nil, nil
		}
		earlier, err := m.Workspace.OpenWorktree(tree)
		if err == nil {
			err = m.Workspace.FillSubmodules(tree)
		}
		if _, hasSetup := m.config.Checks[workspace.SetupCheck]; err == nil && !hasSetup {
			err = m.borrowDependencies()
		}
		if err != nil {
			return nil, err
		}
		note := ""
		if earlier {
			note = ", with the work of an earlier run"
		} else if m.Workspace.Uncommitted() {
			note = ". It starts from your last commit, without your edits since"
		}
		m.Progress(fmt.Sprintf("working on the branch %s in %s%s", tree.Branch, tree.Root, note))
		m.open() // whose guard has looked at a folder that was not there
		return nil, nil
	})
	if _, found := m.config.Checks[workspace.SetupCheck]; err != nil || !found {
		return err
	}
	m.frame, m.at = &frame{def: m.flow}, workspace.ConfigFile
	result, err := m.perform(primitives.VerifyCheck.With(workspace.SetupCheck), workspace.SetupCheck, nil)
	if pass, detail := primitives.Verdict(result); err == nil && !pass {
		return diag.Fail(diag.KindVerify, "the check %s, which prepares the worktree, failed:\n%s", workspace.SetupCheck, detail)
	}
	return err
}

// borrowDependencies gives the run's worktree what it still lacks of the checkout's. It comes after the check setup, if
// there is one, so that what that check installs is the worktree's own.
func (m *machine) borrowDependencies() error {
	tree := m.journal.Header.Worktree
	if tree == nil {
		return nil
	}
	return m.Workspace.Furnish(tree)
}

// closeWorktree leaves the work of a run that has ended on its branch. It reports whether there was a worktree left to close.
func (e *Engine) closeWorktree(j *store.Journal) (bool, error) {
	if j.Header.Worktree == nil {
		return false, nil
	}
	message := diag.Brief(j.Header.Flow + " " + j.Standing.Subject)
	result, _ := j.Standing.Result.Decode() // it passed the journal's checksum
	if text, _ := result.(string); j.Standing.Status != store.Done {
		message = "Unfinished: " + message
	} else if titled, found := strings.CutPrefix(text, "# "); found {
		message = titled
	}
	steps, err := j.Steps()
	if err != nil {
		return false, err
	}
	var written []string
	guard := workspace.NewGuard(e.Workspace.In(j.Header.Worktree), "")
	for _, step := range steps {
		if step.Verb == primitives.WriteText.Verb || step.Verb == primitives.UpdatePatch.Verb {
			if place, err := guard.Locate(step.Target); err == nil && place.Zone == workspace.Project {
				written = append(written, place.Path)
			}
		}
	}
	found, err := e.Workspace.CloseWorktree(j.Header.Worktree, message, written)
	if kept, is := errors.AsType[workspace.Kept](err); is {
		e.Progress(fmt.Sprintf("the worktree stays, since %v. Take what you need, and then: git worktree remove --force %s", kept, j.Header.Worktree.Top))
		err = nil
	}
	if found && err == nil {
		e.Progress("the work is on the branch " + j.Header.Worktree.Branch)
	}
	return found, err
}

// leave ends a run's use of its worktree. After a failure that stays, for the next run on the subject. Nothing keeps a cancel from ending a run.
func (m *machine) leave() error {
	j, tree := m.journal, m.journal.Header.Worktree
	if tree == nil {
		return nil
	}
	failure := j.Standing.Failure
	if failure != nil && failure.Kind != diag.KindCancelled {
		m.Progress(fmt.Sprintf("the worktree stays in %s for the next run on this subject; `layers cancel %s` commits it and removes it", tree.Root, j.ID()))
		return nil
	}
	_, err := m.closeWorktree(j)
	if err != nil && failure != nil {
		m.Progress(fmt.Sprintf("the worktree stays in %s: %v", tree.Root, err))
		return nil
	}
	return err
}

// cancelWorktree closes the worktree that a failed run has left, unless a later run works in it. It gives nil if there is none.
func (e *Engine) cancelWorktree(ref string) (*Outcome, error) {
	j, err := e.store.Finished(ref, func(j *store.Journal) bool {
		return j.Header.Worktree != nil && (ref == "" || hasSubject(j.Standing, ref))
	})
	if j == nil || j.Header.Worktree == nil || e.worksIn(j.Header.Worktree) != nil {
		return nil, err
	}
	if found, err := e.closeWorktree(j); !found || err != nil {
		return nil, err
	}
	o := outcome(j)
	o.Error = &diag.Failure{Kind: diag.KindCancelled, Message: "the run had failed; what was in its worktree has been committed"}
	return o, nil
}

// worksIn returns the unfinished run, of any branch, that has a worktree, or nil.
func (e *Engine) worksIn(tree *store.Worktree) *store.Journal {
	runs, _, _ := e.store.Unfinished() // the caller has read them
	for _, j := range runs {
		if j.Header.Worktree != nil && j.Header.Worktree.Top == tree.Top {
			return j
		}
	}
	return nil
}
