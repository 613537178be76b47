package scenario

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/store"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/internal/yml"
	"layers/interpreter"
)

// A mismatch is where a run and its story part.
type mismatch struct {
	file    *diag.File
	at      diag.Span
	message string
}

func (m *mismatch) Error() string {
	line, _ := m.file.Position(m.at.Start)
	return fmt.Sprintf("%s:%d: %s", m.file.Path, line, m.message)
}

func (e *entry) fail(format string, args ...any) error {
	return &mismatch{e.file, e.at, fmt.Sprintf(format, args...)}
}

// errEnd stops a run of which the story wants no more.
var errEnd = errors.New("the story has ended")

// A player plays one scenario. Questions and endings come to its loop; cards and checks call it from within the run.
type player struct {
	*Suite
	ctx       context.Context
	dir, root string
	entries   []*entry // that are left
	last      *entry
	reached   map[interpreter.Branch]bool
	failure   error
	results   map[string]*runner.Result // the last of each check, since the last card

	outcome *interpreter.Outcome // nil while the run is under way
	refusal string
	open    bool   // the story has not yet said how that came out
	output  string // presented, and not yet expected
}

// hastyDisk syncs nothing, since nothing of a scenario has to outlast a crash.
type hastyDisk struct{ store.OS }
type hastyFile struct{ store.File }

func (hastyFile) Sync() error { return nil }

func (d hastyDisk) Open(name string, flag int, perm fs.FileMode) (store.File, error) {
	f, err := d.OS.Open(name, flag, perm)
	return hastyFile{f}, err
}

func (p *player) write(name, text string) error {
	name = filepath.Join(p.root, name)
	return errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(text), 0o666))
}

// engine returns a new one, as each command has.
func (p *player) engine() (*interpreter.Engine, error) {
	ws, err := workspace.Find(hastyDisk{}, p.root)
	if err != nil {
		return nil, err
	}
	if real, _ := filepath.EvalSymlinks(p.root); ws.Root != real { // it is some workspace around the temporary folder
		return nil, workspace.ErrNone
	}
	ws.Config.Answers = []string{workspace.ChannelScript}
	e := interpreter.New(ws, filepath.Join(p.dir, "runs"))
	e.Now = func() time.Time { return time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC) }
	e.Present = func(text string) { p.output += text + "\n" }
	e.Library = p.Library
	e.StandIns = &interpreter.StandIns{Worker: standIn{p}, Check: p.check, Reached: func(b interpreter.Branch) { p.reached[b] = true }}
	return e, nil
}

func (p *player) play(s *Scenario) (err error) {
	if p.dir, err = os.MkdirTemp("", "layers-scenario-"); err != nil {
		return err
	}
	defer func() { err = errors.Join(err, os.RemoveAll(p.dir)) }()
	p.results = map[string]*runner.Result{}
	p.root, p.entries, p.last = filepath.Join(p.dir, "root"), s.entries, s.entries[0]
	// It is a repository of its own, so that nothing is taken for part of one around it.
	err = errors.Join(p.write(".git/HEAD", "ref: refs/heads/main\n"), p.write(".git/objects/.keep", ""), p.write(".git/refs/.keep", ""), p.write(workspace.ConfigFile, p.Config))
	for name, text := range s.files {
		err = errors.Join(err, p.write(name, text))
	}
	for err == nil {
		var e *entry
		if e, err = p.next(p.standing); err != nil {
			break
		}
		if (e == nil || e.kind == kindExec) && p.open && (p.refusal != "" || p.outcome.Status != store.Done) {
			return p.last.fail("the story has no more of this run, but %s", p.standing())
		}
		if e == nil {
			return nil
		}
		err = p.move(e)
	}
	if err == errEnd {
		return nil
	}
	return err
}

// next does the asides that come first, and returns the entry after them, or nil at the end.
func (p *player) next(standing func() string) (*entry, error) {
	for len(p.entries) > 0 {
		p.last, p.entries = p.entries[0], p.entries[1:]
		if p.last.kind == kindEnd {
			if p.open && (p.refusal != "" || p.outcome != nil && p.outcome.Error != nil) {
				return nil, p.last.fail("the story ends here, but %s", standing())
			}
			return nil, errEnd
		}
		a, isAside := asides()[p.last.kind]
		if !isAside {
			return p.last, nil
		}
		if err := a.do(p, p.last); err != nil {
			m, placed := err.(*mismatch)
			if !placed {
				m = &mismatch{p.last.file, p.last.at, err.Error()}
			}
			m.message += "\nBy then " + standing()
			return nil, m
		}
	}
	return nil, nil
}

// comesTo reports whether the next entry that moves the story on has this kind and this name.
func (p *player) comesTo(kind, name string) bool {
	for _, e := range p.entries {
		if _, isAside := asides()[e.kind]; !isAside {
			return e.kind == kind && e.text == name
		}
	}
	return false
}

// standing says what the run has come to.
func (p *player) standing() string {
	switch o := p.outcome; {
	case p.refusal != "":
		return "it was refused: " + p.refusal
	case o == nil:
		return "no run has been started"
	case o.Error != nil:
		ended := "stopped"
		if o.Status == store.Failed {
			ended = "failed"
		}
		return fmt.Sprintf("the run has %s: %s\n%s", ended, o.Error.Message, strings.Join(o.Error.Trace, "\n"))
	case o.Status == store.Done:
		return "the run is done"
	case o.Waiting.Kind == store.WaitAsk:
		return fmt.Sprintf("the run asks %q at %s\n%s", o.Waiting.Question, o.Waiting.At, o.Waiting.Show)
	default:
		return "the run waits: " + o.Waiting.Show
	}
}

func (p *player) move(e *entry) error {
	o := p.outcome
	switch refused := p.refusal != ""; {
	case e.kind == kindExec:
		p.output = ""
		return p.command(e, func(engine *interpreter.Engine) (*interpreter.Outcome, error) {
			return engine.Exec(p.ctx, e.texts[0], e.texts[1:])
		})
	case e.kind == kindRefused && refused:
		reason := p.refusal
		p.refusal, p.open = "", false
		return e.holds("the reason", reason, e.texts, nil)
	case o == nil || refused: // no other entry fits
	case e.kind == kindCancel && o.Status == store.Waiting:
		err := p.command(e, func(engine *interpreter.Engine) (*interpreter.Outcome, error) { return engine.Cancel(p.ctx, o.Run) })
		p.open = false
		return err
	case e.kind == kindAsk && o.Waiting != nil && o.Waiting.Kind == store.WaitAsk:
		return p.answer(e, o)
	case e.kind == kindFailed && o.Status == store.Failed:
		p.open = false
		return e.holds("the failure", o.Error.Message, e.texts, nil)
	case e.kind == kindDone && o.Status == store.Done:
		p.open = false
		if e.gives(kindDone) {
			return e.differs("the result", plain(e.given[kindDone]), plain(o.Result))
		}
		return nil
	}
	return e.fail("the story has `%s` here, but %s", e.kind, p.standing())
}

func (p *player) answer(e *entry, o *interpreter.Outcome) error {
	q := o.Waiting
	err := cmp.Or(e.holds("the question", q.Question, e.texts, nil), e.holds("what it shows", q.Question+"\n"+q.Show, e.has, e.lacks))
	if err == nil && e.gives("options") {
		err = e.differs("the options", e.options, q.Options)
	}
	p.open = false
	if err != nil || !e.gives("answer") {
		return err
	}
	text := e.value("answer")
	if chosen, many := e.given["answer"].([]any); many {
		text, _ = yml.DumpLine(types.ListOf(types.Texts(chosen))) // of strings alone
	}
	return p.command(e, func(engine *interpreter.Engine) (*interpreter.Outcome, error) {
		return engine.Answer(p.ctx, o.Run, interpreter.Answer{Text: text, By: "scenario", Channel: workspace.ChannelScript})
	})
}

// command takes the run to its next question or its end.
func (p *player) command(e *entry, do func(*interpreter.Engine) (*interpreter.Outcome, error)) error {
	engine, err := p.engine()
	if err != nil {
		return e.fail("%v", err)
	}
	before := p.outcome
	p.outcome = nil
	o, err := do(engine)
	p.outcome, p.open = o, true
	switch {
	case p.failure != nil || p.ctx.Err() != nil:
		return cmp.Or(p.failure, p.ctx.Err())
	case interpreter.IsMisuse(err):
		p.outcome, p.refusal = before, err.Error()
	case err != nil:
		return e.fail("%v", err)
	case o.Error != nil && o.Error.Kind == interpreter.KindRefused:
		p.refusal, o.Error = o.Error.Message, nil
	}
	return nil
}
