package runner

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"layers/internal/store"
)

// A Folder is a folder of a project. Its methods only read.
type Folder struct {
	Root string // of the project; it is absolute
	Dir  string // relative to the root, which is "."

	// Installed and Succeeds say what the machine has. Only Detect needs them.
	Installed func(program string) bool
	Succeeds  func(dir string, args ...string) bool
}

// In returns a folder below or beside this one.
func (f Folder) In(dir string) Folder {
	f.Dir = filepath.ToSlash(filepath.Join(f.Dir, dir))
	return f
}

// Path returns the absolute path of a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(f.Root, f.Dir, name) }

// has reports whether any of some paths exists.
func (f Folder) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool {
		_, err := os.Stat(f.Path(name))
		return err == nil
	})
}

func (f Folder) isFile(name string) bool {
	info, err := os.Stat(f.Path(name))
	return err == nil && info.Mode().IsRegular()
}

// matches reports whether any of some globs matches a path.
func (f Folder) matches(globs ...string) bool {
	return slices.ContainsFunc(globs, func(glob string) bool {
		found, _ := fs.Glob(os.DirFS(f.Path(".")), glob) // The globs are ours, and well formed.
		return len(found) > 0
	})
}

// Read returns the text of a file, or "" if it cannot be read.
func (f Folder) Read(name string) string {
	text, _, _ := store.ReadFile(store.OS{}, f.Path(name))
	return strings.TrimPrefix(text, "\ufeff")
}
