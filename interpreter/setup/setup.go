// Package setup makes a folder a workspace. It looks at what is there, asks what it cannot see, and writes
// layers.yaml, and for an assistant the files that lead it to the server: only once every question has its answer.
package setup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/table"
	"layers/internal/workspace"
	"layers/interpreter"
	"layers/interpreter/check"
	"layers/library"
)

// Options are the answers that are given in advance. An empty one is found, asked for, or left at its default.
type Options struct {
	Example              string
	Home                 string
	Test, Report, Lint   string
	Mode, Worker, Models string
	Model, LightModel    string
	BaseURL, KeyEnv      string
	Roles                []string // each as NAME=TIER
}

// A World is all that set-up knows beyond the folder.
type World struct {
	Environ   workspace.Environ
	Installed func(program string) bool
	Succeeds  func(dir string, args ...string) bool
	// Ask puts a question to the person. It is nil if there is nobody to ask.
	Ask func(question *store.Wait) (answer string, answered bool)
}

// A Result says what was found and what was written.
type Result struct {
	Path      string    `json:"path"`
	Created   bool      `json:"created"` // if not, the file was there, and only Files, Notes and Next have more to say
	Text      string    `json:"text"`
	Files     []string  `json:"files"` // those that were made or added to for an assistant
	Home      string    `json:"home"`
	Mode      string    `json:"mode"`
	Languages []string  `json:"languages"` // the checks are for the first
	Workers   []string  `json:"workers"`   // those that were found
	Tables    []Table   `json:"tables"`
	Warnings  diag.List `json:"warnings"`
	Notes     []string  `json:"notes"`
	Next      []string  `json:"next"`
}

type setup struct {
	Options
	World
	root    string
	builtin []*table.Schema // the tables by whose files a home is known
	result  *Result
}

const doctorCommand = "layers doctor"

// Init sets up the folder dir. If it fails, nothing has changed.
func Init(ctx context.Context, dir string, options Options, world World) (*Result, error) {
	root, err := filepath.Abs(dir)
	if err == nil {
		root, err = filepath.EvalSymlinks(root)
	}
	if err != nil || !isFolder(root) {
		return nil, refuse("there is no folder %s", dir)
	}
	s := &setup{Options: options, World: world, root: root, result: &Result{
		Path:  filepath.Join(dir, workspace.ConfigFile),
		Files: []string{}, Languages: []string{}, Workers: []string{}, Tables: []Table{}, Warnings: diag.List{}, Notes: []string{}, Next: []string{doctorCommand},
	}}
	switch _, err := os.Lstat(filepath.Join(root, workspace.ConfigFile)); {
	case options.Example != "":
		return s.result, s.layExample()
	case err != nil:
		return s.result, s.run(ctx)
	case reflect.DeepEqual(options, Options{Mode: assistant}):
		return s.result, s.connectLater()
	case !reflect.ValueOf(options).IsZero():
		return nil, refuse("%s is there already, and init overwrites nothing, so the flags were not applied; edit the file instead", s.result.Path)
	}
	return s.result, nil
}

func (s *setup) run(ctx context.Context) (err error) {
	if err := s.checkOptions(); err != nil {
		return err
	}
	var d draft
	s.builtin = filedTables(check.New(library.Stack{library.Builtin{}}, s.withHome(usualHome).Config))
	if d.home, err = s.chooseHome(); err != nil {
		return err
	}
	d.test, d.lint, d.types = s.chooseChecks()
	if err := s.chooseWorkers(&d); err != nil {
		return err
	}
	config, err := d.config()
	if err != nil {
		return err
	}
	if ctx.Err() != nil {
		return unanswered()
	}
	if err := create(filepath.Join(s.root, workspace.ConfigFile), config.Text); err != nil {
		return err
	}
	s.conclude(&workspace.Workspace{Disk: store.OS{}, Root: s.root, Config: config})
	if s.Mode == assistant {
		return s.connectAssistant()
	}
	return nil
}

func (s *setup) conclude(ws *workspace.Workspace) {
	r := s.result
	r.Created, r.Text, r.Home, r.Mode = true, ws.Config.Text, ws.Config.Home, s.Mode
	s.examineHome(ws)
	if outer, _ := workspace.Find(ws.Disk, filepath.Dir(s.root)); outer != nil && outer.Root != s.root {
		s.note("%s is a workspace too. From this folder down, the new one takes its place.", outer.Root)
	}
	if gitDir, _ := ws.Repository(); gitDir == "" {
		r.Next = append([]string{"git init"}, r.Next...)
	}
	r.Next = append(r.Next, library.FirstCommands(len(r.Tables) > 0)...)
}

// create replaces no file, and leaves none if it fails.
func create(name, text string) error {
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if errors.Is(err, fs.ErrExist) {
		return refuse("%s has been made meanwhile, and init overwrites nothing", name)
	} else if err != nil {
		return err
	}
	_, err = file.WriteString(text)
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(name))
	}
	return nil
}

// choose asks the person, unless there is only one option. With nobody to ask it takes the first.
func (s *setup) choose(show, question string, options ...string) (string, error) {
	if s.Ask == nil || len(options) == 1 {
		return options[0], nil
	}
	answer, answered := s.Ask(&store.Wait{Kind: store.WaitAsk, Show: show, Question: question, Options: options})
	if !answered {
		return "", unanswered()
	}
	return answer, nil
}

func (s *setup) note(format string, args ...any) {
	s.result.Notes = append(s.result.Notes, fmt.Sprintf(format, args...))
}

func refuse(format string, args ...any) error {
	return &interpreter.Refusal{Reason: fmt.Sprintf(format, args...)}
}

func unanswered() error { return refuse("stopped, and nothing was written") }
