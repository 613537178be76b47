package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
)

// files holds texts by their paths under some folder.
type files map[string]string

// workspace gives the files of a workspace whose one flow, called work, has these steps.
func workspace(steps string) files {
	return files{
		"layers.yaml":          "",
		"layers/flows/work.md": "---\ntype: flow\n---\n\n# work\n\nDoes the work that is timed.\n\n```layers\n" + steps + "\n```\n",
	}
}

func (f files) write(dir string) error {
	for name, text := range f {
		name = filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666)); err != nil {
			return err
		}
	}
	return nil
}

// writeSynced leaves no bytes for a later sync to pay for.
func (f files) writeSynced(dir string) error {
	err := f.write(dir)
	for name := range f {
		err = errors.Join(err, syncPath(filepath.Join(dir, name)))
	}
	return err
}

func syncPath(name string) error {
	file, err := os.Open(name)
	if err != nil {
		return err
	}
	return errors.Join(file.Sync(), file.Close())
}

// verify fails unless each file on disk has exactly its text.
func (f files) verify(dir string) error {
	for name, want := range f {
		got, err := os.ReadFile(filepath.Join(dir, name))
		if err != nil {
			return err
		}
		if string(got) != want {
			return fmt.Errorf("%s is not as it should be: it has %d bytes, and %d are expected", name, len(got), len(want))
		}
	}
	return nil
}
