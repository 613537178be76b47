package checks

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"layers/internal/runner"
)

func TestASelectionKeepsOneNeighbourOverItsBudget(t *testing.T) {
	root := t.TempDir()
	if err := os.WriteFile(filepath.Join(root, "test_sql.py"), nil, 0o600); err != nil {
		t.Fatal(err)
	}
	s := &selector{
		command: runner.Inspect(runner.Folder{Root: root, Dir: "."}, "pytest"),
		known:   []runner.Test{{Name: "test_parse", Place: "test_sql.py", Seconds: 9}},
		changed: []string{"sql.py"},
	}
	if selection := s.choose(nil, nil, 0.1); !slices.Equal(selection.Paths, []string{"test_sql.py"}) {
		t.Errorf("the selection is %+v", selection)
	}
}
