package interpreter

// This file is the functions by which a flow looks back at how the project files were earlier in its run.

import (
	"path"
	"path/filepath"
	"slices"

	"layers/internal/runner"
	"layers/internal/types"
	"layers/internal/workspace"
)

// Checkpoint records the project files as they are, and returns a name for that.
func (m *machine) Checkpoint() (any, error) {
	return m.once("checkpoint", "", func() (any, error) { return m.takeSnapshot(nil) })
}

// changesSinceCheckpoint compares the project files with a checkpoint, or for "" with how they were when the run began.
// It is used within a step.
func (m *machine) changesSinceCheckpoint(id string, matters func(name string) bool) ([]workspace.FileChange, string, error) {
	files, err := m.files()
	if err != nil {
		return nil, "", err
	}
	if id == "" {
		id = m.base
	} else if !files.Has(id) {
		return nil, "", noCheckpoint(id)
	}
	return m.changesSince(id, nil, func(change workspace.FileChange) bool { return m.isPacket(change) || !matters(change.Path) })
}

// Diff returns the changes since a checkpoint. With nil for globs it covers every project file.
func (m *machine) Diff(since string, globs workspace.Globs) (any, error) {
	return m.once("diff", "", func() (any, error) {
		_, diff, err := m.changesSinceCheckpoint(since, func(name string) bool { return globs == nil || globs.Match(name) })
		return diff, err
	})
}

// TestEdits says which tests have been changed or removed since a checkpoint, wherever the runner keeps them.
func (m *machine) TestEdits(since string, except workspace.Globs) (any, error) {
	return m.once("test_edits", "", func() (any, error) {
		changes, _, err := m.changesSinceCheckpoint(since, func(name string) bool { return !except.Match(name) })
		if err != nil {
			return nil, err
		}
		edits, err := m.snapshots.Edits(changes, m.config.TestFiles().Match)
		if err != nil {
			return nil, err
		}
		m.markReported(edits)
		touched, diff := runner.TouchedTests(edits), ""
		if touched != nil {
			_, diff, err = m.changesSinceCheckpoint(since, func(name string) bool { return slices.Contains(touched, name) })
		}
		return map[string]any{"files": types.ListOf(touched), "diff": diff, "weakens": touched != nil && runner.WeakensTests(edits)}, err
	})
}

// markReported notes which of some files held a test when the whole suite last ran.
func (m *machine) markReported(edits []runner.Edit) {
	check, found := m.config.Checks[workspace.TestCheck]
	if !found || len(edits) == 0 {
		return
	}
	suite := m.newCheckSite(m.here(), m.keys(), check).suite()
	for i := 0; suite != nil && i < len(edits); i++ {
		edits[i].IsReported = slices.ContainsFunc(suite.Tests, func(t runner.Test) bool { return t.Place == edits[i].Path })
	}
}

// LockFiles returns the lock files that change when some manifests do. For a manifest that has none yet, it returns those
// that could be made beside it.
func (m *machine) LockFiles(files []string) (any, error) {
	if !slices.ContainsFunc(files, func(name string) bool { return runner.LockFilesOf(name) != nil }) {
		return []any{}, nil
	}
	return m.once("lock_files", "", func() (any, error) {
		var locks []string
		for _, manifest := range files {
			places := runner.LockFilesOf(manifest)
			existing := slices.DeleteFunc(slices.Clone(places), func(place string) bool { return !m.env.Files.Exists(place) })
			if len(existing) == 0 {
				existing = slices.DeleteFunc(places, func(place string) bool { return path.Dir(place) != path.Dir(manifest) })
			}
			locks = append(locks, existing...)
		}
		slices.Sort(locks)
		return types.ListOf(slices.Compact(locks)), nil
	})
}

// pastDir returns the folder in which checks run on a checkpoint. It is removed when the process lets go of the run.
func (m *machine) pastDir() string {
	return filepath.Join(m.store.WorktreeDir(), ".past-"+m.journal.ID())
}
