package interpreter_test

import (
	"os"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"layers/internal/store"
	"layers/internal/testenv"
	"layers/internal/workspace"
	"layers/interpreter"
)

func TestMain(m *testing.M) {
	defer testenv.Clear()()
	m.Run()
}

type files = testenv.Files

// steps makes a definition of front matter and steps.
func steps(front, body string) string {
	return "---\n" + front + "\n---\n\n```layers\n" + strings.TrimSpace(body) + "\n```\n"
}

// A site is a workspace, with a clock that stands still.
type site struct {
	t           *testing.T
	root, state string
	disk        store.Disk
}

func newSite(t *testing.T, all ...files) *site {
	s := &site{t, t.TempDir(), t.TempDir(), store.OS{}}
	s.write(files{"layers.yaml": ""})
	for _, some := range all {
		s.write(some)
	}
	return s
}

func (s *site) write(some files) { testenv.Write(s.t, s.root, some) }

func (s *site) read() files { return testenv.Read(s.t, s.root) }

func (s *site) link(target, name string) {
	if err := os.Symlink(target, s.root+"/"+name); err != nil {
		s.t.Fatal(err)
	}
}

// engine returns a new engine, as each command has.
func (s *site) engine() *interpreter.Engine {
	s.t.Helper()
	ws, err := workspace.Find(store.OS{}, s.root)
	if err != nil {
		s.t.Fatal(err)
	}
	ws.Disk = s.disk
	e := interpreter.New(ws, s.state)
	e.Environ, e.Now = os.Environ(), func() time.Time { return time.Date(2027, 1, 2, 3, 4, 5, 0, time.UTC) }
	return e
}

func (s *site) must(o *interpreter.Outcome, err error) *interpreter.Outcome {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
	return o
}

// exec runs the flow f.
func (s *site) exec(args ...string) *interpreter.Outcome {
	s.t.Helper()
	return s.must(s.engine().Exec(s.t.Context(), "f", args))
}

func (s *site) answer(text string) *interpreter.Outcome {
	s.t.Helper()
	return s.must(s.engine().Answer(s.t.Context(), "", interpreter.Answer{Text: text, By: "test", Channel: workspace.ChannelScript}))
}

// told sums an outcome up: what was presented, then how it failed or what it waits for.
func told(o *interpreter.Outcome) string {
	lines := o.Presented
	switch {
	case o.Error != nil:
		lines = append(lines, string(o.Error.Kind)+": "+o.Error.Message)
	case o.Waiting != nil:
		lines = append(lines, string(o.Waiting.Kind)+": "+o.Waiting.Question+o.Waiting.Card)
	}
	return strings.Join(lines, "\n")
}

// wantTold compares what an outcome tells with want, in which … stands for any text.
func wantTold(t *testing.T, o *interpreter.Outcome, want string) {
	t.Helper()
	got, parts := told(o), strings.Split(want, "…")
	rest, fits := strings.CutPrefix(got, parts[0])
	for _, part := range parts[1:] {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		fits = fits && found
	}
	if !fits || rest != "" && !strings.HasSuffix(want, "…") {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func wantSame[T any](t *testing.T, want, got T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

const pool = `## Entries

| workId | type | title | status | findings |
|---|---|---|---|---|
| WI-9 | spec | Nine | draft | F1, 002 |
| WI-12 | spec | Twelve | done | |
`
