package store

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// largeValue is the size from which a step's result is stored once, by its hash.
const largeValue = 512

// A Journal is the record of one run. All of its writes are made under the workspace lock.
type Journal struct {
	Header   Header
	Standing Standing
	Shown    []string                     // what the last commit presented
	Seen     map[string]map[string]string // as in Record, for the whole run

	store   *Store
	dir     string
	size    int64 // of the frames that are whole; 0 until the first commit
	torn    string
	pending *Record // a commit with no mark after it
	steps   []*Step
	unread  []Value // steps that have not been decoded yet
	blobs   map[string]Value
	wrote   map[string]string // the hash that it last gave each file
	hold    io.Closer
}

// A Damage is a journal that cannot be read past some point. Nothing is done about it but to say so.
type Damage struct {
	Run, File string
	Offset    int
}

func (d *Damage) Error() string {
	return fmt.Sprintf("the journal of run %s is damaged at offset %d of %s; restore that file, or give the run up with `layers cancel %s`",
		d.Run, d.Offset, d.File, d.Run)
}

func (s *Store) journalAt(dir string) *Journal {
	return &Journal{store: s, dir: dir, Seen: map[string]map[string]string{}, blobs: map[string]Value{}, wrote: map[string]string{}}
}

func (j *Journal) file() string { return filepath.Join(j.dir, "journal") }

// ID returns the run's id.
func (j *Journal) ID() string { return filepath.Base(j.dir) }

// Dir returns the run's folder.
func (j *Journal) Dir() string { return j.dir }

// Begun reports whether anything of the run is on disk.
func (j *Journal) Begun() bool { return j.size > 0 }

// read loads the journal. One whose header never reached the disk reads as not Begun.
func (j *Journal) read() error {
	text, _, err := readFile(j.store.Disk, j.file(), math.MaxInt64)
	if err != nil && !IsAbsent(err) {
		return err
	}
	data, at := []byte(text), len(magic)
	if !strings.HasPrefix(text, magic) {
		if version, _, whole := strings.Cut(text, "\n"); whole && strings.HasPrefix(text, magicPrefix) && len(version) < 2*len(magic) {
			return fmt.Errorf("%s is a %q, which this version cannot read; use the version of layers that started the run", j.file(), version)
		}
		at = 0
	}
	for at < len(data) {
		kind, payload, state := readFrame(data[at:])
		if state == frameTorn {
			j.torn = text[at:]
			break
		}
		if state == frameDamaged || j.take(kind, payload) != nil {
			return &Damage{j.ID(), j.file(), at}
		}
		at += frameHead + len(payload) + frameTail
		j.size = int64(at)
	}
	return nil
}

func (j *Journal) take(kind byte, payload []byte) (err error) {
	switch begun := j.Header.ID != ""; {
	case kind == frameHeader && !begun:
		j.Header, err = Decode[Header](payload)
		j.Standing = j.Header.Standing
	case kind == frameCommit && begun && j.pending == nil:
		j.pending, err = Decode[*Record](payload)
	case kind == frameApplied && j.pending != nil:
		j.applied()
	case kind == frameAbandoned && j.pending != nil:
		j.pending = nil
	default:
		err = errors.New("a frame is out of place")
	}
	return err
}

// applied takes in a commit that was read from disk.
func (j *Journal) applied() {
	j.unread = append(j.unread, j.pending.Steps)
	j.absorb()
}

func (j *Journal) absorb() {
	maps.Copy(j.blobs, j.pending.Blobs)
	maps.Copy(j.Seen, j.pending.Seen)
	if j.pending.Reload != nil {
		j.Header = *j.pending.Reload
	}
	for _, c := range j.pending.Changes {
		j.wrote[c.Path] = c.New
	}
	j.Standing, j.Shown, j.pending = j.pending.Standing, j.pending.Shown, nil
}

// Steps returns the committed steps. The caller must not append to them.
func (j *Journal) Steps() ([]*Step, error) {
	for ; len(j.unread) > 0; j.unread = j.unread[1:] {
		steps, err := Decode[[]*Step](j.unread[0])
		if err == nil && slices.Contains(steps, nil) {
			err = errors.New("a step is empty")
		}
		if err != nil {
			return nil, fmt.Errorf("reading %s: %w", j.file(), err)
		}
		j.steps = append(j.steps, steps...)
	}
	return j.steps[:len(j.steps):len(j.steps)], nil
}

// Result returns what a committed step gave.
func (j *Journal) Result(step *Step) (any, error) {
	if step.Blob != "" {
		return j.blobs[step.Blob].Decode()
	}
	return step.Data.Decode()
}

// write appends frames, after setting aside whatever a crash left of an earlier write.
func (j *Journal) write(frames []byte, sync bool) error {
	if j.torn != "" {
		if err := writeFile(j.store.Disk, j.file()+".torn", j.torn, 0o600); err != nil {
			return err
		}
	}
	f, err := j.store.Disk.Open(j.file(), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	if j.torn != "" {
		err = f.Truncate(j.size)
	}
	if err == nil {
		_, err = f.Write(frames)
	}
	if err == nil && sync {
		err = f.Sync()
	}
	if err != nil { // after a failed sync the kernel shows bytes that it will never write
		_ = f.Truncate(j.size)
	}
	if err = errors.Join(err, f.Close()); err == nil {
		j.size, j.torn = j.size+int64(len(frames)), ""
	}
	return err
}

// Commit records a transaction, then puts its files on disk, then marks it as applied.
//
// If it fails with ErrChanged, nothing has happened. After any other error the Journal must not be used again:
// either nothing has happened, or the next Recover finishes the commit.
func (j *Journal) Commit(record *Record, steps []*Step, files *Overlay) (err error) {
	if _, err = j.Steps(); err != nil {
		return err
	}
	if record.Changes, record.Folders, err = files.plan(); err != nil {
		return err
	}
	frames, err := j.encode(record, steps)
	if err = cmp.Or(err, j.applier(record).secure()); err != nil {
		return err
	}
	if len(record.Changes) == 0 {
		frames = append(frames, mark(frameApplied)...)
	}
	if j.Begun() {
		err = j.write(frames, true) // synced before any file changes, so that recovery can finish the rest
	} else {
		err = j.begin(frames)
	}
	if err != nil {
		return err
	}
	if j.pending = record; len(record.Changes) > 0 {
		if err := j.applyNew(); err != nil {
			return err
		}
	}
	j.steps = append(j.steps, steps...)
	j.absorb()
	return nil
}

// encode gives the commit's frame. Results are kept only to resume from, so those of a run's last commit are not.
func (j *Journal) encode(record *Record, steps []*Step) (frames []byte, err error) {
	record.Blobs = map[string]Value{}
	for _, step := range steps {
		if !record.Standing.Ended() {
			if step.Data, err = Encode(step.Result); err != nil {
				return nil, err
			}
		}
		if step.Result = nil; len(step.Data) >= largeValue {
			if step.Blob = Hash(string(step.Data)); j.blobs[step.Blob] == nil {
				record.Blobs[step.Blob] = step.Data
			}
			step.Data = nil
		}
	}
	if record.Steps, err = Encode(steps); err != nil {
		return nil, err
	}
	payload, err := Encode(record)
	if err == nil && len(payload) > math.MaxInt32 {
		err = errors.New("the steps since the last wait read and write more than 2 GiB")
	}
	return appendFrame(nil, frameCommit, payload), err
}

// begin creates the run's folder and journal, and syncs both names: a commit that cannot be found is not recorded.
func (j *Journal) begin(frames []byte) error {
	header, err := Encode(&j.Header)
	if err != nil {
		return err
	}
	disk := j.store.Disk
	if err := makeFolder(disk, filepath.Dir(j.dir), 0o700); err != nil {
		return err
	}
	if err := disk.Mkdir(j.dir, 0o700); err != nil {
		return err
	}
	if err := j.Hold(); err != nil {
		return err
	}
	if err := j.write(append(appendFrame([]byte(magic), frameHeader, header), frames...), true); err != nil {
		return err
	}
	return j.syncNames()
}

func (j *Journal) syncNames() error {
	if err := syncPath(j.store.Disk, j.dir); err != nil {
		return err
	}
	return syncPath(j.store.Disk, filepath.Dir(j.dir))
}

func (j *Journal) applier(record *Record) *applier {
	return &applier{disk: j.Header.Worktree.Disk(j.store.Disk, j.store.Root), root: j.store.Root, run: j.ID(), record: record}
}

// applyNew applies the commit that has just been recorded. If that fails before any file has changed, the commit
// is given up, so that it does not stand in the way of other runs.
func (j *Journal) applyNew() error {
	a := j.applier(j.pending)
	err := a.apply()
	if err == nil {
		// Synced, or after a power cut the commit would be applied over later edits. Retire does this for the last.
		return j.write(mark(frameApplied), !j.pending.Standing.Ended())
	}
	if a.started {
		return err
	}
	if failed := j.Abandon(); failed != nil {
		return errors.Join(err, failed)
	}
	if conflict, ok := errors.AsType[*Conflict](err); ok {
		return fmt.Errorf("%w: %s", ErrChanged, conflict.Path)
	}
	return err
}

// Abandon gives up a half-applied commit, if there is one: its steps are forgotten, and the files stay as they are.
func (j *Journal) Abandon() error {
	if j.pending == nil {
		return nil
	}
	j.applier(j.pending).discard()
	j.pending = nil
	return j.write(mark(frameAbandoned), true)
}

// rollForward finishes the commit that a crash cut short, if there is one.
func (j *Journal) rollForward() error {
	if j.pending == nil {
		return nil
	}
	if err := j.CheckBranch(); err != nil {
		return fmt.Errorf("%w, since it was cut off while it saved its changes; or give those up with `layers cancel %s`", err, j.ID())
	}
	// The process that wrote the record may have died before it synced it.
	if err := errors.Join(syncPath(j.store.Disk, j.file()), j.syncNames()); err != nil {
		return err
	}
	if err := j.applier(j.pending).apply(); err != nil {
		return err
	}
	j.applied()
	return j.write(mark(frameApplied), true)
}
