package store

import (
	"cmp"
	"crypto/rand"
	"encoding/binary"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// KeepDays is how long a finished run can still be shown.
const KeepDays = 30

// NewRun returns the journal of a new run, and gives the header its id. Nothing is on disk until it commits.
func (s *Store) NewRun(header Header) *Journal {
	header.ID, header.Branch = "r"+strings.ToLower(rand.Text()[:7]), s.Branch
	j := s.journalAt(s.dir(s.StateDir, "open", header.ID))
	j.Header, j.Standing = header, header.Standing
	return j
}

// CheckBranch says so if the run does not belong to the branch that is checked out.
func (j *Journal) CheckBranch() error {
	if j.OnBranch() {
		return nil
	}
	return fmt.Errorf("run %s belongs to the branch %s; switch to it first", j.ID(), j.Header.Branch)
}

// OnBranch reports whether the run belongs to the branch that is checked out.
func (j *Journal) OnBranch() bool { return j.Header.Branch == "" || j.Header.Branch == j.store.Branch }

// Unfinished returns the runs that have not been retired, oldest first, and apart from them the damaged ones.
func (s *Store) Unfinished() ([]*Journal, []*Damage, error) {
	return s.readAll(s.dir(s.StateDir, "open"), func(*Journal) bool { return true })
}

func (s *Store) readAll(dir string, wanted func(unread *Journal) bool) (runs []*Journal, damaged []*Damage, err error) {
	ids, err := s.names(dir)
	for _, id := range ids {
		j := s.journalAt(filepath.Join(dir, id))
		if !wanted(j) {
			continue
		}
		err := j.read()
		if damage, ok := errors.AsType[*Damage](err); ok {
			damaged = append(damaged, damage)
		} else if err != nil {
			return nil, nil, err
		} else if j.Begun() {
			runs = append(runs, j)
		}
	}
	slices.SortFunc(runs, func(a, b *Journal) int {
		return cmp.Or(cmp.Compare(a.Header.Started, b.Header.Started), cmp.Compare(a.dir, b.dir))
	})
	return runs, damaged, err
}

// Finished returns the finished run with this id, or else the latest that match accepts, or else nil.
// Of a run's standing match may look only at the subject.
func (s *Store) Finished(id string, match func(*Journal) bool) (*Journal, error) {
	days, err := s.names(s.dir(s.StateDir, "done"))
	for _, only := range []string{id, ""} {
		for _, day := range slices.Backward(days) {
			runs, _, err := s.readAll(s.dir(s.StateDir, "done", day), func(j *Journal) bool {
				return j.ID() == only || only == "" && j.mayMatch(match)
			})
			if err != nil {
				return nil, err
			}
			for _, j := range slices.Backward(runs) {
				if j.pending != nil && j.pending.Standing.Ended() { // its last mark is never synced
					j.applied()
				}
				if only != "" || match(j) {
					return j, nil
				}
			}
		}
	}
	return nil, err
}

// mayMatch reads only the header. That settles it if the run began with a subject, since it never takes another.
func (j *Journal) mayMatch(match func(*Journal) bool) bool {
	f, err := j.store.Disk.Open(j.file(), os.O_RDONLY, 0)
	if err != nil {
		return true
	}
	defer func() { _ = f.Close() }() // nothing was written
	frame, start := make([]byte, frameHead), j.store.journalAt(j.dir)
	if _, err = f.ReadAt(frame, int64(len(magic))); err == nil {
		frame = make([]byte, frameHead+min(binary.BigEndian.Uint32(frame[1:]), MaxFile)+frameTail)
		_, err = f.ReadAt(frame, int64(len(magic)))
	}
	kind, payload, _ := readFrame(frame)
	return err != nil || start.take(kind, payload) != nil || start.Standing.Subject == "" || match(start)
}

// SeedFile returns a file that the snapshots of the checkout's runs may share.
func (s *Store) SeedFile() string { return s.dir(s.StateDir, "seed") }

// ChecksDir returns the folder in which the results of checks are remembered.
func (s *Store) ChecksDir() string { return s.dir(s.StateDir, "checks") }

// Retire moves an unfinished run's folder among the finished ones, and prunes the old ones there.
func (s *Store) Retire(id string, now time.Time) error {
	today := s.dir(s.StateDir, "done", now.UTC().Format(time.DateOnly))
	if _, err := s.Disk.Lstat(today); IsAbsent(err) {
		if err := errors.Join(makeFolder(s.Disk, today, 0o700), s.prune(now)); err != nil {
			return err
		}
	}
	if err := s.Disk.Rename(s.dir(s.StateDir, "open", id), filepath.Join(today, id)); err != nil {
		return err
	}
	// Or after a power cut the run would be back, and its last commit applied over later edits.
	return syncPath(s.Disk, s.dir(s.StateDir, "open"))
}

func (s *Store) prune(now time.Time) error {
	days, err := s.names(s.dir(s.StateDir, "done"))
	for _, day := range days {
		if day < now.UTC().AddDate(0, 0, -KeepDays).Format(time.DateOnly) {
			err = errors.Join(err, s.Disk.RemoveAll(s.dir(s.StateDir, "done", day)))
		}
	}
	return err
}

// Wrote returns a test of whether some other run that has been active since a time left a file as it now is.
// The hash of a file that is not there is "".
func (s *Store) Wrote(since time.Time, own string) (func(path, hash string) bool, error) {
	days, err := s.names(s.dir(s.StateDir, "done"))
	dirs, wrote := []string{s.dir(s.StateDir, "open")}, map[Change]bool{}
	for _, day := range days {
		if day >= since.UTC().Format(time.DateOnly) {
			dirs = append(dirs, s.dir(s.StateDir, "done", day))
		}
	}
	for _, dir := range dirs {
		ids, failed := s.names(dir)
		for _, id := range ids {
			j := s.journalAt(filepath.Join(dir, id))
			// The clock that stamps files runs a little behind.
			if info, err := s.Disk.Lstat(j.file()); err == nil && id != own && info.ModTime().After(since.Add(-2*time.Second)) && j.read() == nil {
				for path, hash := range j.wrote {
					wrote[Change{Path: path, New: hash}] = true
				}
			}
		}
		err = errors.Join(err, failed)
	}
	return func(path, hash string) bool { return wrote[Change{Path: path, New: hash}] }, err
}
