package checks

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/testenv"
	"layers/internal/workspace"
)

func TestMain(m *testing.M) {
	defer testenv.Clear()()
	m.Run()
}

// newBox returns the sandbox that a check gets with no settings.
func newBox(t *testing.T, root string) *sandbox.Box {
	box, err := sandbox.New(workspace.Sandbox{Kind: workspace.AutoSandbox}, root, t.TempDir(), os.Environ())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(box.Close)
	box.Allow(".")
	box.AllowCaches()
	return box
}

// runCommand runs a check of one command in a folder.
func runCommand(t *testing.T, dir, command, report string, timeout time.Duration) *runner.Result {
	t.Helper()
	check := workspace.NewCheck(runner.Part{Dir: ".", Run: command, Report: report})
	check.Timeout = timeout
	box := newBox(t, dir)
	result, err := Run(t.Context(), Request{Check: check, Box: box, Checkout: box.Root})
	if err != nil {
		t.Fatal(err)
	}
	return result
}

func describe(r *runner.Result) string {
	text := fmt.Sprintf("pass=%t ran=%t built=%t broken=%v", r.Pass(), r.Ran, r.Built, r.Broken)
	for _, test := range r.Tests {
		text += fmt.Sprintf(" %s:%s", test.Name, test.Status)
	}
	return text
}

func TestRealGoTest(t *testing.T) {
	for name, c := range map[string]struct{ tests, flags, want, detail string }{
		"each status": {`func TestA(t *T) { t.Run("b", func(t *T) { t.Skip("later") }) }; func TestC(t *T) { t.Error("wrong") }`, "",
			"pass=false ran=true built=true broken=[] TestA:pass TestA/b:skip TestC:fail", "wrong"},
		"no tests":     {`var _ T`, "", "pass=true ran=true built=true broken=[]", ""},
		"a benchmark":  {`func BenchmarkA(b *B) {}`, "-bench . -benchtime 1x", "pass=true ran=true built=true broken=[] BenchmarkA:pass", ""},
		"no build":     {`func TestA(t *T) { missing() }`, "", "pass=false ran=true built=false broken=[m]", "undefined: missing"},
		"a panic":      {`func TestA(t *T) { panic("boom") }; func TestB(t *T) {}`, "", "pass=false ran=true built=true broken=[] TestA:fail TestB:pass", "boom"},
		"a bad start":  {`func init() { panic("early") }; func TestA(t *T) {}`, "", "pass=false ran=true built=false broken=[m]", "early"},
		"much output":  {`func TestA(t *T) { for range 30000 { println("{\"Action\":\"pass\"} and more") }; t.Fail() }`, "", "pass=false ran=true built=true broken=[] TestA:fail", "bytes left out"},
		"no such flag": {`var _ T`, "-mod=wrong", "pass=false ran=false built=true broken=[]", "left no `go test -json` report"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			testenv.Write(t, dir, testenv.Files{"go.mod": "module m\n\ngo 1.22\n", "m_test.go": "package m\nimport . \"testing\"\n" + c.tests})
			r := runCommand(t, dir, "go test -json "+c.flags+" ./...", "go-json", time.Hour)
			if describe(r) != c.want || !strings.Contains(r.Detail, c.detail) {
				t.Errorf("got %s\nwant %s, and %q in:\n%.2000s", describe(r), c.want, c.detail, r.Detail)
			}
		})
	}
}

func TestCommands(t *testing.T) {
	const maxOutput = 1 << 20
	for run, want := range map[string]string{
		"true":                       "ran=true code=0 ",
		"echo why >&2; exit 3":       "ran=true code=3 why",
		"no-such-program":            "ran=false code=127 `no-such-program` did not run",
		"kill -9 $$":                 "ran=false code=-1",
		"sleep 600 & sleep 600":      "was stopped after its time-out",
		"yes | head -c 9000000; cat": "ran=true code=0",
	} {
		timeout := time.Hour
		if strings.Contains(run, "sleep") {
			timeout = 50 * time.Millisecond
		}
		r := runCommand(t, t.TempDir(), run, "none", timeout)
		if got := fmt.Sprintf("ran=%t code=%d %s", r.Ran, r.Code, r.Detail); !strings.Contains(got, want) || len(r.Stdout) > maxOutput+100 {
			t.Errorf("%s: got %q and %d bytes, want %q", run, got, len(r.Stdout), want)
		}
	}
}
