//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	"github.com/creack/pty"

	"layers/internal/testenv"
)

// A terminal runs layers on a real pseudo-terminal.
type terminal struct {
	t    *testing.T
	cmd  *exec.Cmd
	keys *os.File

	mu     sync.Mutex
	screen string
	read   int
}

func (term *terminal) Write(p []byte) (int, error) {
	term.mu.Lock()
	defer term.mu.Unlock()
	term.screen += string(p)
	return len(p), nil
}

func startTerminal(t *testing.T, dir, typedAhead string, args ...string) *terminal {
	keys, tty, err := pty.Open()
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, cmd: exec.Command("layers", args...), keys: keys}
	term.cmd.Dir, term.cmd.Stdin, term.cmd.Stdout, term.cmd.Stderr = dir, tty, tty, tty
	go func() { _, _ = io.Copy(term, keys) }()
	term.press(typedAhead)
	term.expect(strings.TrimSpace(typedAhead)) // its echo shows that the terminal has it
	if err := term.cmd.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _, _ = term.cmd.Process.Kill(), tty.Close(), keys.Close() })
	return term
}

func (term *terminal) press(text string) {
	if _, err := term.keys.WriteString(text); err != nil {
		term.t.Fatal(err)
	}
}

// expect waits for text that comes after all that has been expected so far.
func (term *terminal) expect(text string) {
	term.t.Helper()
	if !eventually(func() bool {
		term.mu.Lock()
		defer term.mu.Unlock()
		at := strings.Index(term.screen[term.read:], text)
		if at >= 0 {
			term.read += at + len(text)
		}
		return at >= 0
	}) {
		term.t.Fatalf("%q never came:\n%s", text, term.screen)
	}
}

func (term *terminal) exitCode() int {
	_ = term.cmd.Wait()
	return term.cmd.ProcessState.ExitCode()
}

func TestQuestionsAtATerminal(t *testing.T) {
	dir := t.TempDir()
	testenv.Write(t, dir, testenv.Files{"layers.yaml": "answers: [terminal]", "log": "", "layers/flows/f.md": "```layers\n" + `
FOR EACH n IN 1..3:
  UPDATE "log" APPEND "before {{n}}\n"
  answer = ASK "Question {{n}}?" OPTIONS ["approve", "reject"] SHOW "the \x1b[8mwhole plan"
  UPDATE "log" APPEND "{{answer}} {{n}}\n"
` + "```\n"})

	term := startTerminal(t, dir, "approve\n", "exec", "f")
	term.expect(`the \x1b[8mwhole plan`)
	term.expect("Question 1?")
	term.expect("> ")
	term.press("\nnot like this\n")
	term.expect("is not one of the options")
	term.press("2\n")
	term.expect("Question 2?")
	if err := term.cmd.Process.Kill(); err != nil || term.exitCode() != -1 {
		t.Fatalf("killing it: %v", err)
	}

	term = startTerminal(t, dir, "", "exec", "f")
	term.expect("Question 2?")
	term.expect("> ")
	term.press("approve\n")
	term.expect("Question 3?")
	term.expect("> ")
	if term.press("\x04"); term.exitCode() != 3 {
		t.Errorf("closed input did not leave the run waiting:\n%s", term.screen)
	}
	if term = startTerminal(t, dir, "", "answer", "reject"); term.exitCode() != 0 {
		t.Errorf("the answer was not taken:\n%s", term.screen)
	}
	if got, want := testenv.Read(t, dir)["log"], "before 1\nreject 1\nbefore 2\napprove 2\nbefore 3\nreject 3\n"; got != want {
		t.Errorf("the log is %q, want %q", got, want)
	}
}
