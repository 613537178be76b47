package primitives

import (
	"errors"
	"fmt"
	"strings"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/runner"
	"layers/internal/store"
	"layers/internal/table"
	"layers/internal/workspace"
)

// A Library is what the guards need to know of all the workspace's definitions. Paths are within the home.
type Library interface {
	// Builtin returns the text of a built-in definition.
	Builtin(path string) (string, bool)
	// Owners returns the definitions that list a path under `owns`.
	Owners(path string) []string
	// Tables returns the schemas of the tables that are kept in a file.
	Tables(path string) []*table.Schema
	// Loads returns the errors that the definitions would have with the overlay's changes.
	Loads(files *store.Overlay, guard *workspace.Guard) error
}

// A World is what lies outside a transaction.
type World interface {
	// Ask returns the person's answer, or the question itself as an error if the run must wait for it.
	Ask(question *store.Wait) (any, error)
	// Check runs a check.
	Check(request CheckRequest) (*runner.Result, error)
}

// An Env is one transaction, as the primitives see it.
type Env struct {
	Files     *store.Overlay
	Guard     *workspace.Guard
	Sight     *Sight
	Library   Library
	World     World
	Home      string
	StateFile string

	Owns  workspace.Globs // of the definition that is acting
	Trash bool            // a worker's remove is under way
	Shown []string        // what PRESENT has queued for the commit

	lastRead struct{ path, plain, raw string }
	copied   struct{ source, dest string } // the last pair that same() found equal
}

// Perform does a primitive. One that fails changes nothing.
func (e *Env) Perform(args *Args) (result any, err error) {
	if args.Form.Waits {
		return args.Form.Do(e, args)
	}
	err = e.Files.Atomically(func() (err error) {
		result, err = args.Form.Do(e, args)
		return err
	})
	if args.Form.Slot("TABLE") >= 0 {
		return result, failure(diag.KindTable, err)
	}
	return result, failure(diag.KindFile, err)
}

// failure makes an error one that a flow can catch.
func failure(kind diag.Kind, err error) error {
	if _, already := errors.AsType[*diag.Failure](err); err == nil || already {
		return err
	}
	if errors.Is(err, store.ErrTooLarge) {
		kind = diag.KindLimit
	}
	return diag.Fail(kind, "%v", err)
}

// Owned says why a definition with these `owns` may not write a place, or gives nil.
func Owned(place workspace.Place, owns workspace.Globs, library Library) error {
	if place.Inner == "" || owns.Match(place.Inner) {
		return nil
	}
	if owners := library.Owners(place.Inner); len(owners) > 0 {
		return fmt.Errorf("%s is protected: only %s may write it", place.Name, strings.Join(owners, ", "))
	}
	return nil
}

// A target is a file that a primitive is about to read or change.
type target struct {
	workspace.Place
	doc store.Doc // nil if there is no such file
}

func (e *Env) open(name string) (target, error) {
	place, err := e.Guard.Locate(name)
	if err != nil {
		return target{}, failure(diag.KindFile, err)
	}
	doc, err := e.Files.Doc(place.Path)
	return target{place, doc}, failure(diag.KindFile, err)
}

// allow is the guard on every change to a file.
func (e *Env) allow(t target, act workspace.Act) error {
	if act == workspace.Modify && t.doc == nil {
		act = workspace.Create
	}
	if e.Trash && act == workspace.Create && strings.HasPrefix(t.Path, workspace.Trash+"/") {
		return nil
	}
	err := t.Allow(act)
	if err == nil && act != workspace.Take {
		err = Owned(t.Place, e.Owns, e.Library)
	}
	return failure(diag.KindFile, err)
}

// text returns a file's text. A definition that the home lacks is the built-in of that name.
func (e *Env) text(t target) (string, error) {
	if t.doc != nil {
		return t.doc.Text(), nil
	}
	if text, ok := e.Library.Builtin(t.Inner); ok && t.Zone == workspace.Definitions {
		return text, nil
	}
	return "", markdown.ErrMissing("there is no file " + t.Name)
}

func parseMarkdown(t target, text string) (*markdown.Doc, error) {
	file := &diag.File{Path: t.Name, Text: text}
	if problem := markdown.Unreadable(file, diag.Data); problem != nil {
		return nil, problem
	}
	return markdown.Parse(file), nil
}

// replace gives a file new text, unless that is the text it has.
func (e *Env) replace(t target, old, text string) error {
	if text == old && t.doc != nil {
		return nil
	}
	if err := e.allow(t, workspace.Modify); err != nil {
		return err
	}
	if err := e.Files.Set(t.Path, store.Plain(text)); err != nil {
		return err
	}
	return e.keepsRules(t, old, text)
}

// keepsRules holds an edit of plain text to the rules of the tables and definitions that the file holds.
func (e *Env) keepsRules(t target, old, text string) error {
	if t.Zone == workspace.Definitions {
		if err := e.Library.Loads(e.Files, e.Guard); err != nil {
			return fmt.Errorf("%s was not changed, because the definitions would not load:\n%w", t.Name, err)
		}
	}
	if t.Inner == "" {
		return nil
	}
	for _, schema := range e.Library.Tables(t.Inner) {
		before := table.Parse(schema, &diag.File{Path: t.Name, Text: old})
		if err := table.Parse(schema, &diag.File{Path: t.Name, Text: text}).Follows(before); err != nil {
			return failure(diag.KindTable, err)
		}
	}
	return nil
}

// Exists is the effect of exists().
func (e *Env) Exists(name string) (bool, error) {
	place, err := e.Guard.Locate(name)
	if err != nil || e.Files.Exists(place.Path) {
		return err == nil, failure(diag.KindFile, err)
	}
	e.Sight.see(place.Path, whole)
	return false, nil
}
