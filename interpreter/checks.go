package interpreter

// This file is VERIFY CHECK within a run: what is recorded, what is reused, and when a result is void.

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"layers/internal/checks"
	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/primitives"
)

func findCheck(config *workspace.Config, name string) (workspace.Check, error) {
	check, found := config.Checks[name]
	if !found {
		return check, fmt.Errorf("%s has no check %q%s", workspace.ConfigFile, name, diag.Hint(name, slices.Sorted(maps.Keys(config.Checks))))
	}
	return check, nil
}

// Check commits, and runs a check with no lock held.
func (m *machine) Check(request primitives.CheckRequest) (*runner.Result, error) {
	name := request.Name
	check, err := findCheck(m.config, name)
	if err != nil {
		return nil, diag.Fail(diag.KindVerify, "%v", err)
	}
	if check.Effect && !request.IsPlain() {
		return nil, diag.Fail(diag.KindVerify, "the check %s acts on the world, so it takes no clause but WITH", name)
	}
	if m.dry {
		return nil, &store.Wait{Kind: waitCheck, At: m.at, Show: fmt.Sprintf("for the check %s (%s)", name, check.Run)}
	}
	if err := m.settle(); err != nil {
		return nil, err
	}
	m.begins("check " + name)
	site := m.newCheckSite(m.here(), m.keys(), check)
	site.isSetup = name == workspace.SetupCheck
	result, err := m.getResult(site, request)
	if err != nil {
		return nil, err
	}
	m.doing.Note = result.Summary() + m.doing.Note
	if result.Reused {
		m.doing.Note += "; not run again, since no file had changed"
	} else {
		m.Progress(fmt.Sprintf("check %s (%s): %s", name, diag.Brief(check.Run), result.Summary()))
	}
	if site.isSetup && result.Pass() {
		err = m.borrowDependencies()
	}
	return result, err
}

func (m *machine) getResult(site *checkSite, request primitives.CheckRequest) (result *runner.Result, err error) {
	switch {
	case m.StandIns != nil:
		return m.standInResult(site, request)
	case site.check.Effect:
		return site.run(m.ctx, request.Env, nil)
	case request.Checkpoint != "":
		return m.checkThePast(site, request)
	}
	result, err = m.watchedCheck(site, request)
	if err == nil && request.Diagnose {
		result.Doubts, err = site.diagnose(m.ctx, result, m.hasTestFiles)
	}
	return result, err
}

// standInResult has a scenario's stand-in give the result. The judgement of it is the real one.
func (m *machine) standInResult(site *checkSite, request primitives.CheckRequest) (*runner.Result, error) {
	result, err := m.StandIns.Check(request, site.check)
	if err == nil && request.Diagnose {
		result.Doubts = checks.Doubts(result, checks.Circumstances{HasTestFiles: m.hasTestFiles(), InSandbox: true})
	}
	return result, err
}

// hasTestFiles reports whether any project file is a test file. Where the files cannot be listed, it assumes so.
func (m *machine) hasTestFiles() bool {
	var names []string
	err := m.withFiles(func(files *workspace.Snapshots) (err error) {
		names, err = files.Files()
		return err
	})
	return err != nil || slices.ContainsFunc(names, m.config.TestFiles().Match)
}

// withFiles does something with the run's snapshots. It holds the lock only meanwhile, so as to see no commit half done.
func (m *machine) withFiles(do func(*workspace.Snapshots) error) error {
	if err := m.begin(); err != nil {
		return err
	}
	defer m.letGo()
	files, err := m.files()
	if err != nil {
		return err
	}
	return do(files)
}

// A look is how the project stood at one time, just before or after a check.
type look struct {
	watch *workspace.Watch
	files string // the id of a snapshot, if the result is to be remembered
}

func (m *machine) look(check workspace.Check, request primitives.CheckRequest) (l look, err error) {
	err = m.withFiles(func(files *workspace.Snapshots) error {
		if l.watch, err = files.Watch(m.config, check.Writes); err != nil || !request.Remember {
			return err
		}
		if l.files, err = m.takeSnapshot(nil); err != nil {
			return err
		}
		packets := slices.DeleteFunc(m.memosOf(workspace.HostKind), func(name string) bool { return name == "" }) // They are no part of the work.
		l.files, err = files.Without(l.files, packets)
		return err
	})
	return l, err
}

// watchedCheck takes no result from a run during which something changed that decides what it shows, or that no check may
// touch. The first time, we assume that the user edited the file, and run the check again.
func (m *machine) watchedCheck(site *checkSite, request primitives.CheckRequest) (*runner.Result, error) {
	m.noteNoSandbox()
	focus, err := m.completeFocus(request.Focus)
	if err != nil {
		return nil, err
	}
	var suspects []string
	for {
		before, err := m.look(site.check, request)
		if err != nil {
			return nil, err
		}
		if request.Reuse {
			if result := site.recall(before.files, request.Env, focus, m.journal.ID()); result != nil {
				return result, nil
			}
		}
		result, err := site.run(m.ctx, request.Env, focus)
		if err != nil {
			return nil, err
		}
		after, err := m.look(site.check, request)
		if err != nil {
			return nil, err
		}
		changed, err := m.meddledWith(before.watch, after.watch, suspects)
		switch {
		case err != nil:
			return nil, err
		case len(changed) == 0:
			if request.Remember && before.files == after.files {
				site.remember(after.files, request.Env, focus, m.journal.ID(), result)
			}
			return result, nil
		case suspects != nil:
			detail := fmt.Sprintf("`%s` is void: %s changed while it ran, and something did the time before too. Nothing has been put back. "+
				"A check may change a guarded file only if its `writes` in %s lists it.", site.check.Run, listed(changed), workspace.ConfigFile)
			return &runner.Result{Built: true, Code: result.Code, Report: result.Report, Detail: detail}, nil
		}
		suspects = changed
		m.doing.Note = "; run twice, since " + listed(changed) + " changed"
		m.Progress(fmt.Sprintf("check %s is void and runs once more: %s changed while it ran", request.Name, listed(changed)))
	}
}

// noteNoSandbox says at a run's first check if the system has no sandbox for it.
func (m *machine) noteNoSandbox() {
	isFirst := !slices.ContainsFunc(m.steps, func(s *store.Step) bool { return s.Verb == primitives.Verify.Verb && s.Note != "" })
	if err := sandbox.Native(); err != nil && isFirst && m.config.Sandbox.Kind == workspace.AutoSandbox {
		m.Progress(fmt.Sprintf("note: checks run with all of your rights, and in no sandbox, since %v", err))
	}
}

// completeFocus has the tests that are asked for by name alone looked for in every project file.
func (m *machine) completeFocus(focus *checks.Focus) (*checks.Focus, error) {
	if focus == nil || !focus.Always || len(focus.Files) > 0 {
		return focus, nil
	}
	complete := *focus
	err := m.withFiles(func(files *workspace.Snapshots) (err error) {
		complete.Files, err = files.Files()
		return err
	})
	return &complete, err
}

// meddledWith returns the watched files that have changed other than by a run's commit.
func (m *machine) meddledWith(before, after *workspace.Watch, suspects []string) ([]string, error) {
	changed := before.Changed(after, suspects)
	if changed == nil {
		return nil, nil
	}
	wrote, err := m.store.Wrote(before.Time, m.journal.ID())
	return slices.DeleteFunc(changed, func(name string) bool { return wrote(name, after.Hash(name)) }), err
}

// checkThePast runs a check on the project files as they were at a checkpoint. They are written to a folder beside the
// worktrees, which borrows the checkout's dependencies as a worktree does.
func (m *machine) checkThePast(site *checkSite, request primitives.CheckRequest) (*runner.Result, error) {
	loan := workspace.Loan{Checkout: workspace.Top(m.Workspace.Root), Folder: m.pastDir()}
	if loan.Checkout == "" {
		loan.Checkout = m.Workspace.Root
	}
	site.root, site.loan, site.isPast = loan.Relocate(m.Workspace.Root), &loan, true
	err := m.withFiles(func(files *workspace.Snapshots) error {
		if !files.Has(request.Checkpoint) {
			return noCheckpoint(request.Checkpoint)
		}
		return files.Export(request.Checkpoint, site.root)
	})
	if err == nil {
		err = loan.Borrow()
	}
	if err == nil {
		err = loan.CopyIgnoredFiles(func(names []string) []string { return names })
	}
	if err != nil {
		return nil, err
	}
	return site.run(m.ctx, request.Env, request.Focus)
}

func noCheckpoint(id string) error {
	return diag.Fail(diag.KindExpr, "%q is no checkpoint of this run; take one with checkpoint()", diag.Brief(strings.TrimSpace(id)))
}

// beforeEffect records that a check which acts on the world is about to start. If a start is on record with no
// result after it, nobody knows whether it acted, so the person says what to do.
func (m *machine) beforeEffect(name string) error {
	const again, stop = "run it again", "fail"
	for {
		started := m.replaying()
		if _, err := m.once("start", name, func() (any, error) { return nil, nil }); err != nil {
			return err
		}
		if !started || m.replaying() && m.steps[m.cursor].Verb == primitives.Verify.Verb {
			return nil
		}
		question := fmt.Sprintf("The check %s acts on the world, and was cut off before its result was recorded. What now?", name)
		answer, err := m.perform(primitives.Ask.With(question, []any{again, stop}), question, nil)
		if err != nil {
			return err
		}
		if answer == stop {
			return diag.Fail(diag.KindVerify, "the check %s was cut off, and was not run again", name)
		}
	}
}
