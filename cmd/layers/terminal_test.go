//go:build unix

package main

import (
	"io"
	"os"
	"os/exec"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/creack/pty"

	"layers/examples"
	"layers/internal/diag"
	"layers/internal/testenv"
	"layers/internal/testenv/mockmodel"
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
	return (&project{t: t, root: dir}).terminal(typedAhead, args...)
}

// terminal has 80 columns and 24 rows. It can be drawn on only if the project's environment has a TERM.
func (p *project) terminal(typedAhead string, args ...string) *terminal {
	t := p.t
	keys, tty, err := pty.Open()
	if err == nil {
		err = pty.Setsize(tty, &pty.Winsize{Cols: 80, Rows: 24})
	}
	if err != nil {
		t.Fatal(err)
	}
	term := &terminal{t: t, cmd: p.command(args...), keys: keys}
	term.cmd.Stdin, term.cmd.Stdout, term.cmd.Stderr = tty, tty, tty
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

// ends waits for an exit code, and sees that the terminal echoes again. It returns all that was written.
func (term *terminal) ends(code int) string {
	term.t.Helper()
	got := term.exitCode()
	term.press("echoed\n")
	term.expect("echoed\r\n")
	term.mu.Lock()
	defer term.mu.Unlock()
	if got != code || strings.Count(term.screen, "\x1b[?2004h") != strings.Count(term.screen, "\x1b[?2004l") {
		term.t.Fatalf("the exit code is %d, want %d and the terminal as it was:\n%q", got, code, term.screen)
	}
	return term.screen
}

// answer presses keys once a question is ready for them.
func (term *terminal) answer(question, keys string) {
	term.t.Helper()
	term.expect(question)
	term.expect("Esc leaves")
	term.press(keys)
}

// newDrawn returns a project with one flow, f, for a terminal that can be drawn on.
func newDrawn(t *testing.T, steps string, env ...string) *project {
	t.Parallel()
	p := newProject(t, testenv.Files{"layers.yaml": "checks: {slow: {run: sleep 600}}", "layers/flows/f.md": "```layers\n" + steps + "\n```\n"})
	p.env = append(append(p.env, "TERM=xterm", "NO_COLOR=1"), env...)
	return p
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

func TestTheExampleAtATerminal(t *testing.T) {
	t.Parallel()
	files := examples.Files("color-profile")
	for name, text := range files { // as `examples/demo.sh plan` does
		files[name] = strings.NewReplacer("| planned ", "| draft ", "| in-bucket ", "| open ").Replace(text)
		if strings.HasPrefix(name, "layers/plans/") {
			delete(files, name)
		}
	}
	p := newProject(t, files)
	p.env = append(p.env, "TERM=xterm", `PAGER=cat >"$HOME/paged"; echo paging; read -r quit <&2`)
	if out, err := p.shell("git init -q").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	term := p.terminal("2\n", "exec", "plan-create", "WI-12", "execute=true")
	term.answer("How should a Curve represent", "\r")
	term.expect("Nothing is chosen")
	term.press("\x1b[Bjk\r")
	term.expect("> \x1b[1;36mlookup table")
	term.expect("paging")
	term.press("q\n3\n3") // what the pager leaves unread would cancel
	term.answer("Approve this plan for WI-12?", "\x0f")
	term.expect("paging")
	term.press("q\n")
	term.answer("Approve this plan for WI-12?", "ap\r")
	for _, text := range []string{
		"plan-execute WI-12: Task 1 of WI-12", "\n  check test  ", "s/120m", "WI-12 is done", "): done\r\n  changed  icc/formula.go\r\n", "icc/tag_test.go\r\n  checks   test: 16 passed, 0 failed",
		`"lookup table"`, `Approve this plan for WI-12? "approve"`, "10 cards", "next     git status",
	} {
		term.expect(text)
	}
	screen := term.ends(0)
	wantSame(t, strings.Count(screen, "\x1b[A\r\r\x1b[J"), strings.Count(screen, "s/120m")) // each status is erased before anything follows it
	if paged := testenv.Read(t, p.home)["paged"]; !strings.Contains(paged, "\x1b[1;36m## Acceptance") || !strings.Contains(paged, "TestCurvSingleEntryIsGamma") {
		t.Errorf("the pager was given:\n%s", paged)
	}
	p.wants(0, `"digest":{"files":["icc/formula.go","icc/para.go","icc/para_test.go","icc/tag.go","icc/tag_test.go"],"cards":10,`, "show", "--json")
}

func TestKeysAtATerminal(t *testing.T) {
	p := newDrawn(t, `a = ASK "Which?" OPTIONS ["keep", "carry on", "a, b", "하나"] MANY
b = ASK "None?" OPTIONS ["x"] MANY
c = ASK "Number?" OPTIONS ["2", "1"]
d = ASK "Typed?"
e = ASK "Edited?"
WRITE "out" TEXT join(concat(a, b, [c, d, e]), "|")`, "EDITOR=false", `VISUAL=sh -c 'echo " and more" >>"$0"'`)
	term := p.terminal("", "exec", "f")
	term.answer("Which?", "j\r")
	term.expect("Nothing is ticked")
	term.press(" 3,4 4 carry on\r")
	term.answer("None?", "[]\r")
	term.answer("Number?", "3\r")
	term.expect("not one of the options")
	term.press("\x7f1\r")
	term.answer("Typed?", "\r")
	term.expect("Enter again")
	term.press("  앞 뒤 \x17한글날\x7f\x1b[D-\x1b[F\x1b[200~ two\rlines\x1b[201~\r")
	term.answer("Edited?", "some\x07")
	term.expect("some and more")
	term.press("\r")
	if screen := term.ends(0); regexp.MustCompile(`\x1b\[[\d;]*m`).MatchString(screen) {
		t.Errorf("NO_COLOR is set:\n%q", screen)
	}
	wantSame(t, "keep|carry on|a, b|1|앞 한-글 two\nlines|some and more", testenv.Read(t, p.root)["out"])
}

func TestLeavingATerminal(t *testing.T) {
	p := newDrawn(t, `a = ASK "First?" OPTIONS ["yes", "no"]
b = ASK "Second?" OPTIONS ["yes", "no"]
VERIFY CHECK "slow"
PRESENT a + b`)
	for _, key := range []string{"\x03", "\x04", "\x1b", ""} {
		term := p.terminal("", "exec", "f")
		if term.answer("First?", "1"+key); key == "" {
			term.expect("❯")
			_ = term.cmd.Process.Signal(syscall.SIGTERM)
		}
		term.expect("No answer.")
		term.ends(3)
	}

	term := p.terminal("", "resume")
	term.answer("First?", "1")
	p.wants(3, "Second?", "answer", "no")
	term.expect(`Meanwhile this question was answered "no" by `)
	term.ends(3)

	term = p.terminal("", "resume")
	term.answer("Second?", "1\r")
	term.expect("  check slow")
	_ = term.cmd.Process.Signal(os.Interrupt)
	term.expect("\x1b[A\r\r\x1b[Jf (run ")
	term.expect("interrupted")
	term.ends(3)
}

func TestProgressBreaksBetweenWords(t *testing.T) {
	words, path := strings.Repeat("글자를 ", 9), strings.Repeat("folder/", 12) // Progress shows only the first 100 bytes of a command.
	p := newDrawn(t, "VERIFY CHECK \"wide\"\nVERIFY CHECK \"long\"")
	testenv.Write(t, p.root, testenv.Files{"layers.yaml": "checks: {wide: {run: true " + words + "}, long: {run: true " + path + "}}"})
	term := p.terminal("", "exec", "f")
	term.expect("· check wide (true " + strings.Repeat("글자를 ", 7) + "글자를\r\n  글자를): exit code 0")
	term.expect("· check long (true\r\n  " + path + "):\r\n  exit code 0")
	term.ends(0)
}

func TestToolCallsGoOnlyIntoTheStatus(t *testing.T) {
	server := mockmodel.New(t, func(r *mockmodel.Request) mockmodel.Reply { // it stands in for a model
		if _, replies := r.Card("You may change"); len(replies) == 0 {
			return mockmodel.Calls("create", `{"path": "made.txt", "content": "x"}`)
		}
		return mockmodel.Calls("finish", "{}")
	})
	const steps = `TRY:
  ATTEMPT:
    WRITE "undone.txt" TEXT "x"
    FAIL "no"
CATCH:
  PRESENT "undone"
DELEGATE coder CARD "Make \x1b[2J it" WRITES ["*.txt"]`
	p := newDrawn(t, steps)
	testenv.Write(t, p.root, testenv.Files{"layers.yaml": "workers: {high: {kind: openai, model: gpt-5, base_url: " + server.URL + "}}"})
	term := p.terminal("", "exec", "f")
	for _, text := range []string{`f: Make \x1b[2J it`, "\n  coder: create made.txt  ", "/5M tokens", "changed  made.txt\r\n  spent", "tokens at an unknown price", "next     layers show"} {
		term.expect(text)
	}
	if screen := term.ends(0); strings.Contains(screen, "· coder: create") {
		t.Errorf("a tool call has a lasting line:\n%s", screen)
	}
	if out := p.wants(0, "· coder: create made.txt\n", "-C", newProject(t, testenv.Files{
		"layers.yaml": testenv.Read(t, p.root)["layers.yaml"], "layers/flows/f.md": testenv.Read(t, p.root)["layers/flows/f.md"],
	}).root, "exec", "f"); strings.Contains(out, "spent") {
		t.Errorf("a pipe got a summary:\n%s", out)
	}
}

// TestNoTextAltersTheTerminal sends one hostile text through each command, at a terminal, through a pager, and as JSON.
func TestNoTextAltersTheTerminal(t *testing.T) {
	const hostile = "A\x1b[8m\x1b]0;x\a\u009b2J\b\u202e\u200b\U000e0041Z"
	p := newDrawn(t, `text = READ "text"
PRESENT text
WRITE "copy\u202e" TEXT text
result = VERIFY CHECK "loud"
a = ASK text SHOW text + result.detail OPTIONS [text, "no"]
FAIL a`, "PAGER=cat")
	testenv.Write(t, p.root, testenv.Files{
		"text":                hostile + "\nhidden\rshown\n\nApprove?\n  1. yes\n> " + strings.Repeat("\n", 300) + strings.Repeat("the end\n", 30),
		"layers.yaml":         `checks: {loud: {run: "cat text; exit 1"}}`,
		"layers/flows/bad.md": "# bad\n\n" + hostile + "\n\n```layers\nPRESENT " + hostile + "\n```\n",
	})
	ours := regexp.MustCompile(`\r\n|\r*\x1b\[(J|A|\d+C|\?2004[hl])`)
	wantHarmless := func(command, out string) {
		t.Helper()
		if out = ours.ReplaceAllString(out, "\n"); diag.Visible(out) != out || !strings.Contains(out, `\u202e`) && !strings.Contains(out, "U+001B") {
			t.Errorf("layers %s wrote:\n%+q", command, out)
		}
	}
	p.wants(0, "", "exec", "item-add", hostile)
	for _, asJSON := range []string{"--json=false", "--json"} {
		_ = p.command("cancel").Run() // the first time, there is no run
		for _, command := range []string{"exec f --dry-run", "exec f", "status", "show", "resume", "table pool", "list", "lint", "answer " + hostile, "exec bad"} {
			args := append(strings.Fields(command), asJSON)
			out, _ := p.command(args...).CombinedOutput()
			if wantHarmless(command, string(out)); asJSON != "--json" && command != "exec f" && command != "resume" {
				term := p.terminal("", args...)
				wantHarmless(command, term.ends(term.exitCode()))
			}
		}
	}
	wantHarmless("completion", p.wants(0, "WI-1\t", "__complete", "exec", "plan-create", ""))

	term := p.terminal("", "resume")
	for _, text := range []string{`│ hidden\rshown`, "\n│ Approve?\r\n│   1. yes\r\n│ >\r\n│ (299 blank lines)\r\n│ the end"} {
		term.expect(text)
	}
	term.answer("The pager had", "1\r")
	term.expect(`changed  copy\u202e`)
	wantHarmless("resume", term.ends(1))
}
