package workspace

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"layers/internal/runner"
)

// Export writes the files of a snapshot into a folder, so that tests can be run on them. The folder may hold an earlier
// export of the same run, of which only the files that differ are written again.
func (s *Snapshots) Export(id, dir string) error {
	g := s.private
	g.dir, g.top, g.index = dir, dir, "export"
	if !exists(dir) {
		if err := errors.Join(os.RemoveAll(g.indexFile()), os.MkdirAll(dir, 0o700)); err != nil {
			return err
		}
	}
	_, err := g.run("", "read-tree", "--reset", "-u", "--end-of-options", id)
	return err
}

// Without returns the id of a snapshot that lacks some files, and is otherwise like another.
func (s *Snapshots) Without(id string, names []string) (string, error) {
	if len(names) == 0 {
		return id, nil
	}
	draft := s.private
	draft.index = rand.Text()
	defer func() { _ = os.Remove(draft.indexFile()) }() // It goes with the run otherwise.
	if _, err := draft.run("", "read-tree", id); err != nil {
		return "", err
	}
	if err := draft.updateIndex(names, "--force-remove"); err != nil {
		return "", err
	}
	id, err := draft.run("", "write-tree", "--missing-ok")
	return strings.TrimSpace(id), err
}

// Has reports whether an id is that of one of the run's snapshots.
func (s *Snapshots) Has(id string) bool {
	if len(id) < 40 || strings.Trim(id, "0123456789abcdef") != "" {
		return false
	}
	kind, err := s.private.run("", "cat-file", "-t", id)
	return err == nil && strings.TrimSpace(kind) == "tree"
}

// Edits returns the texts of some changed files, before and after. It leaves out a file that cannot hold a test.
func (s *Snapshots) Edits(changes []FileChange, isTestFile func(name string) bool) (edits []runner.Edit, err error) {
	for _, change := range changes {
		edit := runner.Edit{Path: change.Path, IsTestFile: isTestFile(change.Path)}
		if !edit.IsTestFile && !runner.MayHoldTests(filepath.Ext(change.Path)) {
			continue
		}
		if !change.Created {
			edit.Old, err = s.text(change.entries[0])
		}
		if err == nil && !change.Deleted {
			edit.New, err = s.text(change.entries[1])
		}
		if err != nil {
			return nil, err
		}
		edits = append(edits, edit)
	}
	return edits, nil
}

// text returns the text of a file, given by its mode and its id.
func (s *Snapshots) text(entry string) (string, error) {
	_, id, _ := strings.Cut(entry, " ")
	return s.private.run("", "cat-file", "blob", id)
}
