package checks

// This file keeps what checks have shown, beside the runs. It is only a cache: whatever cannot be read or written is done
// without, and no run needs it in order to resume.

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"layers/internal/runner"
	"layers/internal/store"
)

const (
	// keptResults is how many results are kept for one checkout.
	keptResults = 24
	// resultLife is how long one run's result stands for another run. Tests can depend on what no file shows, such as a database or the date.
	resultLife = time.Hour
)

// A Suite is what the last whole run of a check showed of its size.
type Suite struct {
	Seconds float64
	Tests   []runner.Test // with no messages

	// OnlyHere says of each test that failed at the last baseline whether it passes outside the sandbox and the worktree.
	OnlyHere map[string]bool
}

// A Memory is the folder that holds what is known of one checkout's checks.
type Memory struct{ Dir string }

// A remembered is a result, and the run that got it.
type remembered struct {
	Run    string
	Time   int64 // in Unix milliseconds
	Result *runner.Result
}

// Suite returns what is known of a check, or nil. check is any text that tells it from other checks.
func (m Memory) Suite(check string) *Suite {
	return load[Suite](m.file("suite", check))
}

// KeepSuite replaces what is known of a check.
func (m Memory) KeepSuite(check string, suite *Suite) { m.save(m.file("suite", check), suite) }

// Learn takes what a whole run shows of a check. A broken suite hides its tests and ends early, so what was known of those stays.
func (m Memory) Learn(check string, old *Suite, result *runner.Result) {
	if !result.Ran || result.Partial {
		return
	}
	suite := &Suite{Seconds: result.Seconds}
	isReported := map[string]bool{}
	for _, test := range result.Tests {
		test.Message = ""
		suite.Tests = append(suite.Tests, test)
		isReported[test.ID()] = true
	}
	if result.Report == runner.GoReport { // Go replays the results of unchanged packages in no time, with the times that they had.
		suite.Seconds = max(suite.Seconds, secondsIn(result.Tests))
	}
	if old != nil {
		suite.OnlyHere = old.OnlyHere
	}
	if old != nil && len(result.Broken) > 0 {
		suite.Seconds = max(suite.Seconds, old.Seconds)
		hidden := slices.DeleteFunc(slices.Clone(old.Tests), func(t runner.Test) bool { return isReported[t.ID()] })
		suite.Tests = append(suite.Tests, hidden...)
	}
	m.KeepSuite(check, suite)
}

// Result returns the result that is kept under a key, or nil. The key must hold all that the result depends on.
func (m Memory) Result(key, run string, now time.Time) *runner.Result {
	found := load[remembered](m.file("result", key))
	if found == nil || found.Result == nil {
		return nil
	}
	age := now.Sub(time.UnixMilli(found.Time))
	isFresh := 0 <= age && age < resultLife
	if found.Run != run && !isFresh {
		return nil
	}
	found.Result.Reused = true
	return found.Result
}

// KeepResult keeps a result under a key, and drops the oldest ones.
func (m Memory) KeepResult(key, run string, now time.Time, result *runner.Result) {
	m.save(m.file("result", key), remembered{run, now.UnixMilli(), result})
	entries, _ := os.ReadDir(m.Dir)
	var files []fs.FileInfo
	for _, entry := range entries {
		info, err := entry.Info()
		if err == nil && !strings.HasPrefix(info.Name(), "suite-") {
			files = append(files, info)
		}
	}
	slices.SortFunc(files, func(a, b fs.FileInfo) int { return b.ModTime().Compare(a.ModTime()) })
	for _, old := range files[min(len(files), keptResults):] {
		_ = os.Remove(filepath.Join(m.Dir, old.Name()))
	}
}

func (m Memory) file(kind, key string) string { return filepath.Join(m.Dir, kind+"-"+store.Hash(key)) }

func load[T any](name string) *T {
	data, err := os.ReadFile(name)
	if err != nil {
		return nil
	}
	value, err := store.Decode[*T](data)
	if err != nil {
		return nil
	}
	return value
}

// save replaces a file whole, so that a reader sees either the old value or the new one.
func (m Memory) save(name string, value any) {
	data, err := store.Encode(value)
	if err != nil || os.MkdirAll(m.Dir, 0o700) != nil {
		return
	}
	draft, err := os.CreateTemp(m.Dir, "draft-")
	if err != nil {
		return
	}
	_, err = draft.Write(data)
	if draft.Close() != nil || err != nil || os.Rename(draft.Name(), name) != nil {
		_ = os.Remove(draft.Name())
		_ = os.Remove(name) // The old value no longer holds.
	}
}
