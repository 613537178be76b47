package main

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"layers/examples"
	"layers/internal/testenv"
)

// cleared cleans up after the tests, since testscript.Main never returns.
type cleared struct {
	*testing.M
	restore func()
}

func (c cleared) Run() int {
	defer c.restore()
	return c.M.Run()
}

func TestMain(m *testing.M) {
	restore := func() {}
	commands := map[string]func(){"layers": main, "mock-agent": mockAgent} // the test binary is also these
	if commands[filepath.Base(os.Args[0])] == nil {
		restore = testenv.Clear()
	}
	testscript.Main(cleared{m, restore}, commands)
}

// TestScripts runs each file of testdata. Besides testscript's own, they have the commands:
//
//	exits CODE ARG...   runs layers, which must exit with that code
//	use NAME            copies a project into the current folder: color-profile, or one in testdata
//	await FILE          waits until the file exists
//	only VAR GLOB       puts in a variable the one path that the glob matches
//	gone FILE           waits until the process whose id is in the file has ended
func TestScripts(t *testing.T) {
	here, _ := os.Getwd()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(env.Vars, os.Environ()...)
			env.Setenv("HOME", t.TempDir())
			env.Setenv("TMPDIR", t.TempDir())
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": exits, "await": await, "only": only, "gone": gone,
			"use": func(ts *testscript.TestScript, _ bool, args []string) {
				if args[0] == "color-profile" {
					testenv.Write(t, ts.MkAbs("."), examples.Files(args[0]))
				} else {
					ts.Check(os.CopyFS(ts.MkAbs("."), os.DirFS(filepath.Join(here, "testdata", args[0]))))
				}
				ts.Check(ts.Exec("sh", "-c", "git init -q -b main && git add -A && git commit -q -m start"))
			},
		},
	})
}

func exits(ts *testscript.TestScript, _ bool, args []string) {
	code := 0
	if exit, ok := errors.AsType[*exec.ExitError](ts.Exec("layers", args[1:]...)); ok {
		code = exit.ExitCode()
	}
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// eventually has a deadline only so that a broken test ends.
func eventually(holds func() bool) bool {
	for deadline := time.Now().Add(5 * time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			return false
		}
	}
	return true
}

func await(ts *testscript.TestScript, _ bool, args []string) {
	if !eventually(func() bool { info, err := os.Stat(ts.MkAbs(args[0])); return err == nil && info.Size() > 0 }) {
		ts.Fatalf("%s never came", args[0])
	}
}

func only(ts *testscript.TestScript, none bool, args []string) {
	found, _ := filepath.Glob(ts.MkAbs(args[1]))
	if len(found) != map[bool]int{false: 1}[none] {
		ts.Fatalf("%s matches %v", args[1], found)
	}
	ts.Setenv(args[0], strings.Join(found, ""))
}

func gone(ts *testscript.TestScript, _ bool, args []string) {
	pid := strings.TrimSpace(ts.ReadFile(args[0]))
	if !eventually(func() bool {
		stat, _ := os.ReadFile("/proc/" + pid + "/stat") // where nothing reaps orphans, a dead one stays as a zombie
		return exec.Command("sh", "-c", "kill -0 "+pid).Run() != nil || strings.Contains(string(stat), ") Z ")
	}) {
		ts.Fatalf("process %s is still running", pid)
	}
}
