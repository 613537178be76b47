package store

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

// ErrChanged says that someone changed a file after the transaction read it. Nothing was committed.
var ErrChanged = errors.New("a file changed while it was being worked on")

// A Change takes one file from an old version to a new one. Only the bytes that differ are kept.
type Change struct {
	Path   string      `cbor:"1,keyasint"`
	Old    string      `cbor:"2,keyasint,omitempty"` // a hash; "" if the file did not exist
	New    string      `cbor:"3,keyasint,omitempty"` // a hash; "" if the file is deleted
	Head   int         `cbor:"4,keyasint,omitempty"` // bytes kept from the start of the old version
	Middle string      `cbor:"5,keyasint,omitempty"`
	Tail   int         `cbor:"6,keyasint,omitempty"` // bytes kept from its end
	Mode   fs.FileMode `cbor:"7,keyasint,omitempty"` // of a new file that is a copy
}

// Hash returns the name by which the journal knows a text.
func Hash(text string) string {
	h := sha256.New()
	_, _ = io.Copy(h, io.LimitReader(strings.NewReader(text), int64(len(text))+1)) // a hash takes any write
	return hex.EncodeToString(h.Sum(nil)[:16])
}

// plan turns the overlay into changes, and the folders that they need. Files that gain come before files that
// lose, so that a commit which is cut short and then abandoned leaves a moved row in both tables, not in neither.
func (o *Overlay) plan() (changes []Change, folders []string, err error) {
	shrinks, needed := map[string]int{}, map[string]bool{}
	for _, e := range o.order {
		if now, _, err := ReadFile(o.disk, filepath.Join(o.root, e.path)); now != e.old || IsAbsent(err) == e.existed {
			return nil, nil, fmt.Errorf("%w: %s", ErrChanged, e.path)
		}
		if !e.edited && !e.pinned || e.doc == nil && !e.existed {
			continue
		}
		text := ""
		if e.doc != nil {
			if text = e.doc.Text(); e.existed && text == e.old && !e.pinned {
				continue
			}
		}
		if len(text) > MaxFile {
			return nil, nil, fmt.Errorf("%s would be %w", e.path, ErrTooLarge)
		}
		if changes = append(changes, e.change(text)); len(text) < len(e.old) {
			shrinks[e.path] = 1
		}
		for dir := path.Dir(e.path); !e.existed && !needed[dir]; dir = path.Dir(dir) {
			if _, err := o.disk.Lstat(filepath.Join(o.root, dir)); !IsAbsent(err) {
				break
			}
			needed[dir] = true
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(shrinks[a.Path], shrinks[b.Path]) })
	return changes, slices.Sorted(maps.Keys(needed)), nil
}

func (e *entry) change(text string) Change {
	c := Change{Path: e.path}
	if e.existed {
		c.Old = Hash(e.old)
	} else {
		c.Mode = e.mode
	}
	if e.doc == nil {
		return c
	}
	for most := min(len(text), len(e.old)); c.Head < most && text[c.Head] == e.old[c.Head]; {
		c.Head++
	}
	for most := min(len(text), len(e.old)) - c.Head; c.Tail < most && text[len(text)-1-c.Tail] == e.old[len(e.old)-1-c.Tail]; {
		c.Tail++
	}
	c.New, c.Middle = Hash(text), text[c.Head:len(text)-c.Tail]
	return c
}
