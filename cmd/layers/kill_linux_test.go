package main

import (
	"bytes"
	"fmt"
	"io/fs"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"layers/internal/testenv"
)

// withTemp gives the project a temporary folder of its own, and returns it.
func (p *project) withTemp() string {
	temp := p.t.TempDir()
	p.env = append(p.env, "TMPDIR="+temp)
	return temp
}

// start starts the command in a process group of its own, as a shell does.
func (p *project) start(args ...string) (*exec.Cmd, *bytes.Buffer) {
	cmd, out := p.command(args...), new(bytes.Buffer)
	cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = out, out, &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		p.t.Fatal(err)
	}
	return cmd, out
}

// killAfter runs the command, and kills it if it lasts that long. The exit code is then -1.
func (p *project) killAfter(life time.Duration, group bool, args ...string) (int, string) {
	cmd, out := p.start(args...)
	defer time.AfterFunc(life, func() {
		if cmd.Process.Kill() == nil && group {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // any git that it is running
		}
	}).Stop()
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode(), out.String()
}

// leavings names the files that a run has left besides the records and the project files.
// It passes over the cache of results, whose names and number depend on the folder and on where the kills fell.
func (p *project) leavings(temp string) (names []string) {
	for _, dir := range []string{p.root + "/.layers", p.home} {
		_ = filepath.WalkDir(dir, func(_ string, entry fs.DirEntry, err error) error {
			if err == nil && entry.IsDir() && entry.Name() == "checks" {
				return fs.SkipDir
			}
			if err == nil && !entry.IsDir() && entry.Name() != "journal.torn" {
				names = append(names, entry.Name())
			}
			return err
		})
	}
	left, _ := filepath.Glob(temp + "/*")
	return append(names, left...)
}

// TestKillSweep gives each process a life of exponential length, so that the kills fall all over a run and its
// resumes, however busy the machine is. A seed fixes the lengths, and not what the process has done by then.
func TestKillSweep(t *testing.T) {
	t.Parallel()
	begin := []string{"exec", "plan-execute", "WI-1"}
	fresh := func(t *testing.T) (*project, string) {
		p := newProject(t, testenv.Read(t, "testdata/greet"))
		p.git("init -q -b main", "add -A", "commit -qm start")
		return p, p.withTemp()
	}
	undisturbed, temp := fresh(t)
	began := time.Now()
	undisturbed.wants(0, "WI-1 is done", begin...)
	length, records, leavings := time.Since(began), undisturbed.records(), undisturbed.leavings(temp)

	kills, runs, stages := 0, 0, map[string]int{}
	for ; kills < testenv.Soak(20, 500); runs++ {
		t.Run(fmt.Sprint("seed ", runs), func(t *testing.T) {
			p, temp := fresh(t)
			random := rand.New(rand.NewPCG(uint64(runs), 0))
			mean, began := float64(length)/float64(1+random.IntN(5)), time.Now()
			for args, ended := begin, false; !ended; {
				switch code, out := p.killAfter(time.Duration(random.ExpFloat64()*mean), random.IntN(2) == 0, args...); {
				case code == -1:
					kills, args, mean = kills+1, []string{"resume"}, mean*1.1 // or on a machine that has slowed down, one run would take all the kills
					stages[stage(testenv.Read(t, p.root))]++
				case code == 2 && strings.Contains(out, "no run is unfinished"): // the kill came before its first commit, or after its last
					args, ended = begin, stage(testenv.Read(t, p.root)) == "archived"
				case code == 0:
					ended = true
				default:
					kills++ // so that the sweep ends
					t.Fatalf("layers %v exited with %d:\n%s", args, code, out)
				}
			}
			length = min(length, time.Since(began)) // the machine may have been busy when that was taken
			wantSame(t, records, p.records())
			wantSame(t, leavings, p.leavings(temp))
		})
	}
	t.Logf("%d kills in %d runs of %v: %v", kills, runs, length, stages)
}

// stage says how far plan-execute has come.
func stage(files testenv.Files) string {
	for name := range files {
		if strings.HasSuffix(name, ".tmp") {
			return "in a commit"
		}
	}
	if plan, live := files["layers/plans/WI-1.md"]; live {
		return fmt.Sprint(len(regexp.MustCompile(`(?m)^\| \d.*\| done`).FindAllString(plan, -1)), " tasks done")
	}
	return "archived"
}

// stubborn starts a child, a grandchild in a session of its own and a daemon, which all ignore polite signals, and
// notes their ids and its keeper's. Once there is a file called enough, it ends at once.
const stubborn = `test -e enough && return
trap '' INT TERM HUP
sleep 300 & child=$!
setsid sh -c 'sleep 300 & echo $$ $! > $TMPDIR/a; wait' &
(setsid sleep 300 & echo $! > $TMPDIR/b)
until test -s $TMPDIR/a; do sleep 0.01; done
echo $PPID $$ $child $(cat $TMPDIR/a $TMPDIR/b) > $TMPDIR/c; mv $TMPDIR/c $TMPDIR/pids
wait
`

func TestStoppingARunEndsAllThatItStarted(t *testing.T) {
	testenv.Need(t, "setsid")
	t.Parallel()
	for step, statement := range map[string]string{"check": `VERIFY CHECK "c"`, "worker": `DELEGATE planner CARD "c"`} {
		for how, signal := range map[string]syscall.Signal{"Ctrl-C": syscall.SIGINT, "SIGTERM": syscall.SIGTERM, "SIGHUP": syscall.SIGHUP, "cancel": 0} {
			t.Run(how+" in a "+step, func(t *testing.T) {
				p := newProject(t, testenv.Files{
					"layers.yaml": "checks: {c: . ./stubborn}\nworkers: {high: {kind: command, run: . ./stubborn; mock-agent script.yaml}}",
					"stubborn":    stubborn, "script.yaml": "- calls: [finish: {}]", "log": "",
					"layers/flows/f.md": "```layers\nTRY:\n  UPDATE \"log\" APPEND \"before \"\n  " + statement +
						"\n  UPDATE \"log\" APPEND \"after \"\nFINALLY:\n  UPDATE \"log\" APPEND \"finally\"\n```\n",
				})
				temp := p.withTemp()
				cmd, out := p.start("exec", "f")
				t.Cleanup(func() { _ = cmd.Process.Kill() })
				var found []string
				if !eventually(func() bool { found, _ = filepath.Glob(temp + "/*/pids"); return found != nil }) {
					t.Fatal("the processes never started")
				}
				pids, _ := os.ReadFile(found[0])
				wantSame(t, 6, len(bytes.Fields(pids)))

				switch how {
				case "cancel":
					p.wants(0, "cancelled", "cancel")
				case "SIGTERM":
					_ = cmd.Process.Signal(signal)
				default: // a terminal tells the whole group
					_ = syscall.Kill(-cmd.Process.Pid, signal)
				}
				_ = cmd.Wait()
				for field := range strings.FieldsSeq(string(pids)) {
					if pid, _ := strconv.Atoi(field); syscall.Kill(pid, 0) != syscall.ESRCH {
						t.Errorf("of the processes %s, %d lives on", pids, pid)
					}
				}
				left, _ := filepath.Glob(temp + "/*")
				wantSame(t, nil, left)

				code, log := 1, "before finally"
				if how != "cancel" {
					code, log = 3, "before after finally"
					testenv.Write(t, p.root, testenv.Files{"enough": ""})
					p.wants(0, "", "resume")
				}
				if wantSame(t, log, testenv.Read(t, p.root)["log"]); cmd.ProcessState.ExitCode() != code {
					t.Errorf("got %v, want exit code %d:\n%s", cmd.ProcessState, code, out)
				}
				p.wants(0, "No run", "status")
			})
		}
	}
}

// orphanGit stands before git on the PATH. The first time that it gets some words, it kills the run and lives on for a while.
// At "worktree add" it also starts a daemon, as a filter may, which lasts as long as the test's files.
const orphanGit = `#!/bin/sh
case "$*" in *"$WORDS"*)
	if test -e "$TMPDIR/orphan"; then : >"$TMPDIR/both"; fi
	if mkdir "$TMPDIR/once" 2>/dev/null; then
		while test "$WORDS" = "worktree add" -a -e "$TMPDIR"; do sleep 0.2; done &
		: >"$TMPDIR/orphan"; kill -9 $PPID; sleep 1; rm "$TMPDIR/orphan"; exit 1
	fi
esac
PATH=${PATH#*:} exec git "$@"
`

func TestAResumeWaitsForTheGitOfAKilledRun(t *testing.T) {
	t.Parallel()
	for words, again := range map[string]string{"worktree add": "exec f", "add --update": "resume", "add --all": "resume"} {
		t.Run(words, func(t *testing.T) {
			t.Parallel()
			p := newProject(t, testenv.Files{
				"layers.yaml":       "checks: {c: exit 0}",
				"layers/flows/f.md": "---\nworktree: true\nsubject: s\nparams: {s: string = s}\n---\n```layers\nVERIFY CHECK \"c\"\nWRITE \"new\" TEXT \"text\"\nPRESENT diff()\n```\n",
			})
			p.git("init -q -b main", "add -A", "commit -qm start")
			temp, programs := p.withTemp(), t.TempDir()
			if err := os.WriteFile(programs+"/git", []byte(orphanGit), 0o700); err != nil {
				t.Fatal(err)
			}
			p.env = append(p.env, "WORDS="+words, "PATH="+programs+":"+os.Getenv("PATH"))
			p.wants(-1, "", "exec", "f")
			p.wants(0, "", strings.Fields(again)...)
			both, _ := filepath.Glob(temp + "/both")
			wantSame(t, nil, both)
		})
	}
}
