package store

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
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

// OnBranch reports whether the run belongs to the branch that is checked out.
func (j *Journal) OnBranch() bool { return j.Header.Branch == "" || j.Header.Branch == j.store.Branch }

// Unfinished returns the runs that have not been retired, oldest first, and apart from them the damaged ones.
func (s *Store) Unfinished() ([]*Journal, []*Damage, error) {
	return s.readAll(s.dir(s.StateDir, "open"), "")
}

func (s *Store) readAll(dir, only string) (runs []*Journal, damaged []*Damage, err error) {
	ids, err := s.names(dir)
	for _, id := range ids {
		if only != "" && id != only {
			continue
		}
		j := s.journalAt(filepath.Join(dir, id))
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
func (s *Store) Finished(id string, match func(*Journal) bool) (*Journal, error) {
	days, err := s.names(s.dir(s.StateDir, "done"))
	for _, only := range []string{id, ""} {
		for _, day := range slices.Backward(days) {
			runs, _, err := s.readAll(s.dir(s.StateDir, "done", day), only)
			if err != nil {
				return nil, err
			}
			for _, j := range slices.Backward(runs) {
				if only != "" || match(j) {
					return j, nil
				}
			}
		}
	}
	return nil, err
}

// Hold makes this process the only one that advances the run, until Release. It may give ErrBusy.
func (j *Journal) Hold() error {
	hold, err := j.store.Disk.Lock(context.Background(), filepath.Join(j.dir, "lock"), false)
	if err == nil {
		j.hold = hold
		_ = j.store.Disk.Remove(j.pidFile()) // a process that was killed may have left one
	}
	return err
}

// Release undoes Hold.
func (j *Journal) Release() {
	if j.hold != nil {
		_ = j.store.Disk.Remove(j.pidFile())
		_ = j.hold.Close() // the lock goes with the process in any case
		j.hold = nil
	}
}

func (j *Journal) pidFile() string { return filepath.Join(j.dir, "pid") }

// Announce tells `cancel` which process to stop. It is called before work that takes long.
func (j *Journal) Announce() error {
	f, err := j.store.Disk.Open(j.pidFile(), os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = f.Write([]byte(strconv.Itoa(os.Getpid())))
	return errors.Join(err, f.Close())
}

// Holder returns the process that has announced itself, or 0. It means something only while Hold gives ErrBusy.
func (j *Journal) Holder() int {
	text, _, _ := ReadFile(j.store.Disk, j.pidFile())
	pid, _ := strconv.Atoi(text)
	return pid
}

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
