//go:build linux

package sandbox

import (
	"os"
	"path/filepath"
	"testing"
)

func TestPretendedWritesAreThrownAway(t *testing.T) {
	if !CanMount() {
		t.Skip("this needs a mount namespace")
	}
	b := newBox(t, native())
	// The first folder holds the box's own, and the second is not inside the first.
	elsewhere, err := os.MkdirTemp("/var/tmp", "layers-test-")
	must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(elsewhere) })
	b.Pretend(filepath.Dir(b.Temp), elsewhere)

	note, report := filepath.Join(elsewhere, "note"), filepath.Join(b.Temp, "report")
	_, output := shell(t.Context(), b, `echo written > "$NOTE" && cat "$NOTE" > "$REPORT"`, "NOTE="+note, "REPORT="+report)
	if kept, _ := os.ReadFile(report); string(kept) != "written\n" {
		t.Errorf("the report holds %q, and the output is %q", kept, output)
	}
	if _, err := os.Stat(note); err == nil {
		t.Error("the note was kept")
	}
}
