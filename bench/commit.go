package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"layers/internal/store"
)

// A countingDisk is the real disk, with a count of its syncs.
type countingDisk struct {
	store.OS
	syncs int
}

func (d *countingDisk) Open(name string, flag int, perm fs.FileMode) (store.File, error) {
	file, err := d.OS.Open(name, flag, perm)
	return countingFile{file, d}, err
}

type countingFile struct {
	store.File
	disk *countingDisk
}

func (f countingFile) Sync() error {
	f.disk.syncs++
	return f.File.Sync()
}

// commit times the commits in the middle of a run. It calls the store in this process, since a commit is too short
// to be seen from outside. The race's uncounted round makes the run's first commit, which also creates its journal.
func commit(s *site) (r result, err error) {
	disk, dir := &countingDisk{}, s.path("layers")
	runs := &store.Store{Disk: disk, Root: dir, StateDir: s.path("state")}
	lock, err := runs.Lock(context.Background())
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	log, err := os.Create(filepath.Join(dir, "floor.log"))
	if err != nil {
		return r, err
	}
	defer func() { err = errors.Join(err, log.Close()) }()
	standing := store.Standing{Status: store.Running, Flow: "work"}
	journal := runs.NewRun(store.Header{Flow: standing.Flow, Standing: standing})
	defer journal.Release()

	r, err = race(
		rewriting(dir, "out.txt", &disk.syncs, func(name, text string) error {
			overlay := store.NewOverlay(disk, dir)
			if err := overlay.Set(name, store.Plain(text)); err != nil {
				return err
			}
			return journal.Commit(&store.Record{Standing: standing}, []*store.Step{{Verb: "WRITE", Target: name}}, overlay)
		}),
		rewriting(dir, "floor.txt", new(0), func(name, text string) error { return floor(log, filepath.Join(dir, name), text) }))
	r.note = "The commit is timed inside the benchmark's process. The floor is two synced appends, a synced write, a rename and a sync of its folder."
	return r, err
}

// rewriting gives a trial in which save gives a file of about 1 KB a new text, and counts its syncs in syncs.
func rewriting(dir, name string, syncs *int, save func(name, text string) error) trial {
	version := 0
	return func() (sample, error) {
		version++
		text := strings.Repeat(fmt.Sprintf("version %07d\n", version), 64)
		before, start := *syncs, time.Now()
		err := save(name, text)
		cost := sample{time: time.Since(start), syncs: *syncs - before}
		return cost, errors.Join(err, files{name: text}.verify(dir))
	}
}

// floor does the least that a journalled change can: it logs the text, replaces the file, and logs that it has.
func floor(log *os.File, name, text string) error {
	temp, err := os.Create(name + ".tmp")
	if err != nil {
		return err
	}
	return errors.Join(
		appendSynced(log, text),
		appendSynced(temp, text), temp.Close(), os.Rename(temp.Name(), name), syncPath(filepath.Dir(name)),
		appendSynced(log, "applied\n"))
}

func appendSynced(file *os.File, text string) error {
	_, err := file.WriteString(text)
	return errors.Join(err, file.Sync())
}
