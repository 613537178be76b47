package runner

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"layers/internal/testenv"
)

// recordedRoot is the root in the reports under testdata, which are from go test, pytest and Node.
const recordedRoot = "/project"

// streamed gives a report to a reader in pieces of a size.
func streamed(reader report, text string, size int) (*Result, error) {
	for piece := range slices.Chunk([]byte(text), size) {
		_, _ = reader.Write(piece)
	}
	r := &Result{Ran: true, Built: true, Stdout: text}
	detail, err := reader.finish(r, "")
	r.Detail = detail
	return r, err
}

// FuzzReports gives one text to every reader. How a pipe cuts it up must make no difference.
func FuzzReports(f *testing.F) {
	for _, text := range testenv.Read(f, "testdata") {
		f.Add(text, uint8(7))
	}
	f.Add("1..1\nnot ok 1 - a.test.js # time=8ms {\n    1..1\n    not ok 1 - b # TODO c\n}\nBail out!\n", uint8(0))
	for _, readings := range []map[string]reading{cargoReadings, unittestReadings, jestReadings} {
		for _, c := range readings {
			f.Add(c.text, uint8(3))
		}
	}
	readers := []func() report{
		func() report { return newGoReport() },
		func() report { return newTAPReport(recordedRoot) },
		func() report { return newCargoReport() },
		func() report { return newUnittestReport() },
	}
	dir := f.TempDir()
	f.Fuzz(func(t *testing.T, text string, size uint8) {
		for _, reader := range readers {
			whole, err := streamed(reader(), text, len(text)+1)
			if cut, _ := streamed(reader(), text, int(size)+1); whole.Detail != cut.Detail || !slices.Equal(whole.Tests, cut.Tests) {
				t.Error(cmp.Diff(whole, cut))
			}
			if err == nil {
				wantSound(t, whole)
			}
		}
		if junit, r := (&tally{root: recordedRoot}), (&Result{Ran: true}); readJUnit(text, junit) == nil {
			r.Detail = junit.fill(r)
			wantSound(t, r)
		}
		if r, err := readJest(t, dir, text); err == nil {
			wantSound(t, r)
		}
	})
}

// wantSound holds that each test is there once, with a status and a bounded message, and that each failure is told.
func wantSound(t *testing.T, r *Result) {
	seen := map[[2]string]bool{}
	for _, test := range r.Tests {
		name := [2]string{test.Suite, test.Name}
		if seen[name] || test.Suite == "" || !slices.Contains([]Status{Pass, Fail, Skip}, test.Status) || len(test.Message) > 3*maxMessage {
			t.Errorf("%+v is unsound, or there twice", test)
		}
		if seen[name] = true; test.Status == Fail && (r.Pass() || !strings.Contains(r.Detail, test.failure())) {
			t.Errorf("%+v is not told in %q", test, r.Detail)
		}
	}
	if !r.Built && len(r.Broken) == 0 {
		t.Error("something did not build, yet nothing is broken")
	}
}
