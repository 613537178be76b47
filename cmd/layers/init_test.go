//go:build unix

package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"layers/internal/testenv"
	"layers/library"
)

func TestInitWritesACheckThatRuns(t *testing.T) {
	for l, start := range map[*language]testenv.Files{&golang: golang.start, &node: {"package.json": "{}"}, &python: {"pyproject.toml": ""}} {
		t.Run(l.program, func(t *testing.T) {
			testenv.Need(t, l.program)
			t.Parallel()
			dir := t.TempDir()
			run := func(files testenv.Files, command, want string) {
				testenv.Write(t, dir, files)
				cmd := exec.Command("sh", "-c", command)
				cmd.Dir = dir
				if out, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(out), want) {
					t.Fatalf("`%s` does not say %q: %v\n%s", command, want, err, out)
				}
			}
			run(start, "git init -q && layers init && layers doctor --checks", "check test: it ran: 0 passed, 0 failed\n")
			run(testenv.Files{l.test: l.red, l.code: l.fixed}, "layers doctor --checks", " passed, 0 failed\n")
			if l == &python { // One row of its test passes with the wrong code too.
				run(testenv.Files{l.code: l.wrong}, "layers doctor --checks", "warning  check test: it ran: 1 passed, 1 failed\n")
			} else {
				run(testenv.Files{l.code: l.wrong}, "layers doctor --checks; test $? = 1", "problem  check test: it ran: 0 passed, 1 failed\n")
			}
		})
	}
}

func TestInitAtATerminal(t *testing.T) {
	dir, bin := t.TempDir(), t.TempDir()
	for _, name := range []string{"claude", "codex"} {
		if err := os.WriteFile(filepath.Join(bin, name), nil, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	t.Setenv("PATH", bin+":"+os.Getenv("PATH"))
	testenv.Write(t, dir, testenv.Files{"notes/data/issues.md": ""})
	var term *terminal
	answer := func(question, keys string) {
		term.expect(question)
		term.expect("> ")
		term.press(keys)
	}
	start := func() {
		term = startTerminal(t, dir, "", "init")
		answer("Which folder is the home?", "1\n")
		answer("Who does the work?", "pipeline\n")
	}

	start()
	if answer("Which worker?", "\x04"); term.exitCode() != 2 {
		t.Errorf("closed input did not stop it:\n%s", term.screen)
	}
	start()
	answer("Which worker?", "")
	if err := term.cmd.Process.Signal(os.Interrupt); err != nil || term.exitCode() != 2 || len(testenv.Read(t, dir)) != 1 {
		t.Fatalf("after an interrupt (%v) there is %v", err, testenv.Read(t, dir))
	}

	start()
	answer("Which worker?", "2\n")
	answer("Which models?", "per-role\n")
	roles, _ := library.Builtin{}.Names(library.Roles)
	for _, role := range roles {
		answer("the role "+role+"?", "light\n")
	}
	term.expect("Next:")
	code, text := term.exitCode(), testenv.Read(t, dir)["layers.yaml"]
	for _, want := range []string{"\nhome: notes\n", "\n    kind: codex\n    effort: low\n", "\n  coder: light\n"} {
		if code != 0 || !strings.Contains(text, want) {
			t.Errorf("the exit code is %d, and layers.yaml should have %q:\n%s", code, want, text)
		}
	}
}
