package sandbox

// On Linux a program can be given its own view of the file system, in a mount namespace. Nothing outside the program
// sees that view, and it ends with the program.

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// A Mount is one change to a program's view. Mounts are made in order, and each Source is the path as it was before any of them.
type Mount struct {
	Kind           MountKind
	Source, Target string
}

// A MountKind says what a mount shows at its target.
type MountKind string

// The kinds of mount.
const (
	Bind    MountKind = "bind"    // the source
	Empty   MountKind = "empty"   // an empty folder in memory, in which later targets are made
	Overlay MountKind = "overlay" // the target as it is, but with every change going into the source, which is made for that
)

// CanMount reports whether this system gives a program its own view. Some allow no namespace, and some no mount in one.
var CanMount = sync.OnceValue(func() bool {
	dir, err := os.MkdirTemp("", "layers-mount-")
	if err != nil {
		return false
	}
	defer func() { _ = os.Remove(dir) }() // What was mounted on it was never seen here.
	trial := []Mount{{Kind: Empty, Target: dir}, {Kind: Empty, Target: dir + "/lower"}, {Kind: Overlay, Source: dir + "/changes", Target: dir + "/lower"}}
	return hasNamespaces && keep(context.Background(), order{Mounts: trial}, Process{Args: []string{"/bin/sh", "-c", ":"}, Dir: "/"}).Code == 0
})

// ShowAt makes a checkout's path lead to another folder's files, so that whatever points at the checkout by its absolute path,
// such as an editable install, gets those. The kept paths under the checkout stay as they are.
func (b *Box) ShowAt(checkout, folder string, kept []string) error {
	entries, err := os.ReadDir(folder)
	if err != nil {
		return err
	}
	b.Mounts = append(b.Mounts, Mount{Kind: Empty, Target: checkout})
	for _, entry := range entries {
		target := filepath.Join(checkout, entry.Name())
		if !slices.Contains(kept, target) {
			b.bindExisting(filepath.Join(folder, entry.Name()), target)
		}
	}
	for _, name := range kept {
		b.bindExisting(name, name)
	}
	return nil
}

func (b *Box) bindExisting(source, target string) {
	if _, err := os.Stat(source); err == nil {
		b.Mounts = append(b.Mounts, Mount{Bind, source, target})
	}
}

// Pretend lets the program write under some folders, and throws all that it writes there away.
func (b *Box) Pretend(folders ...string) {
	changes := filepath.Join(b.Temp, "pretended")
	b.Mounts = append(b.Mounts, Mount{Kind: Empty, Target: changes})
	folders = existing(folders)
	for _, folder := range folders {
		isInner := slices.ContainsFunc(folders, func(outer string) bool { return outer != folder && within(folder, outer) && sameDevice(folder, outer) })
		if !isInner {
			// An overlay may cover the box's own folder, which takes the reports and the changes of the next overlay.
			b.Mounts = append(b.Mounts, Mount{Overlay, filepath.Join(changes, folder), folder}, Mount{Bind, b.Temp, b.Temp})
			b.Writable = append(b.Writable, folder)
		}
	}
	b.hideByMounts()
}

// hideByMounts covers the hidden paths. Landlock could hide them too, but then no file could be made in a folder above one.
func (b *Box) hideByMounts() {
	for _, name := range existing(b.Hidden) {
		cover := Mount{Bind, os.DevNull, name}
		if info, err := os.Stat(name); err == nil && info.IsDir() {
			cover = Mount{Kind: Empty, Target: name}
		}
		b.Mounts = append(b.Mounts, cover)
	}
	b.Hidden = nil
}
