package setup

import (
	"os"
	"path/filepath"
	"slices"
)

// has reports whether any of some paths exists.
func (s *setup) has(names ...string) bool {
	return slices.ContainsFunc(names, func(name string) bool { _, err := os.Stat(filepath.Join(s.root, name)); return err == nil })
}

func isFolder(name string) bool {
	info, err := os.Stat(name)
	return err == nil && info.IsDir()
}
