// Package runner runs checks and reads their reports.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"strings"
	"time"

	"layers/internal/workspace"
)

// A Status is how one test ended.
type Status string

// The statuses of a test.
const (
	Pass Status = "pass"
	Fail Status = "fail"
	Skip Status = "skip"
)

// A Test is one test in a report.
type Test struct {
	Suite, Name string
	Status      Status
	Message     string
}

// A Result is what a check showed.
type Result struct {
	Ran    bool // the command started, ended in time and left a readable report
	Built  bool // every suite compiled and loaded
	Code   int
	Report string
	Detail string // what went wrong, for a person or a worker to read
	Stdout string
	Tests  []Test
	Broken []string // suites that may hide tests: they did not build, or stopped early
}

// Count returns how many tests ended with a status.
func (r *Result) Count(status Status) (n int) {
	for _, t := range r.Tests {
		if t.Status == status {
			n++
		}
	}
	return n
}

// Pass reports whether both the exit code and the report say that all is well.
func (r *Result) Pass() bool {
	return r.Ran && r.Built && r.Code == 0 && len(r.Broken) == 0 && r.Count(Fail) == 0
}

// Summary says how the check went, in a few words.
func (r *Result) Summary() string {
	switch {
	case !r.Ran:
		return "did not run"
	case r.Report == "none":
		return fmt.Sprintf("exit code %d", r.Code)
	}
	summary := fmt.Sprintf("%d passed, %d failed", r.Count(Pass), r.Count(Fail))
	if n := r.Count(Skip); n > 0 {
		summary += fmt.Sprintf(", %d skipped", n)
	}
	if len(r.Broken) > 0 {
		summary += ", broken: " + strings.Join(r.Broken, ", ")
	}
	return summary
}

// Supports says why a check cannot be run as it is configured, or gives nil.
func Supports(name string, check workspace.Check, sandbox string) error {
	if check.Report != "none" && check.Report != "go-json" {
		return fmt.Errorf("the check %q has `report: %s`, which this version cannot read; use go-json or none", name, check.Report)
	}
	if sandbox != "auto" && sandbox != "none" {
		return fmt.Errorf("`sandbox: %s` is set, and this version has no sandbox; set it to none to run checks without one", sandbox)
	}
	return nil
}

// Run runs a check's command through the shell, in dir and in a process group of its own. Whatever the command
// does is in the Result. The only error is that of ctx.
func Run(ctx context.Context, check workspace.Check, dir string, env []string) (*Result, error) {
	timed, stop := context.WithTimeout(ctx, check.Timeout)
	defer stop()
	stdout, stderr, report := newClip(maxOutput), newClip(maxOutput), newGoReport()
	cmd := exec.CommandContext(timed, "/bin/sh", "-c", check.Run)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, stdout, stderr
	if check.Report == "go-json" {
		cmd.Stdout = io.MultiWriter(stdout, report)
	}
	cmd.WaitDelay = time.Second // for a child that outlives the command and keeps its output open
	err := runInGroup(cmd)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	r := &Result{Built: true, Code: -1, Report: check.Report, Stdout: stdout.String()}
	if cmd.ProcessState != nil {
		r.Code = cmd.ProcessState.ExitCode()
	}
	output := strings.TrimSpace(strings.TrimSpace(r.Stdout) + "\n" + stderr.String())
	problem := ""
	if check.Report == "go-json" {
		if output = strings.TrimSpace(report.finish(r) + "\n" + stderr.String()); !report.seen {
			problem = "it left no `go test -json` report"
		}
	}
	switch {
	case errors.Is(timed.Err(), context.DeadlineExceeded):
		problem = fmt.Sprintf("it was stopped after its time-out of %s", check.Timeout)
	case cmd.ProcessState == nil:
		problem = fmt.Sprintf("it could not start: %v", cmp.Or(err, os.ErrInvalid))
	case r.Code == 126 || r.Code == 127: // the shell's codes for a program that it cannot find or run
		problem = "its program could not be found or started"
	case r.Code < 0:
		problem = fmt.Sprintf("it was ended by a %v", cmd.ProcessState)
	}
	if r.Ran = problem == ""; !r.Ran {
		output = fmt.Sprintf("`%s` did not run: %s.\n%s", check.Run, problem, output)
	}
	detail := newClip(maxDetail)
	if !r.Pass() {
		detail.add(cmp.Or(strings.TrimSpace(output), fmt.Sprintf("`%s` ended with exit code %d", check.Run, r.Code)))
	}
	r.Detail = detail.String()
	return r, nil
}
