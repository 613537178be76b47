// Package checks runs a check of layers.yaml in a sandbox: all of its parts, or only the tests that a gate needs. It also
// remembers results, so that the same files need not be tested twice.
package checks

import (
	"context"
	"fmt"
	"io"
	"strings"
	"time"

	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/workspace"
)

// A Request is one run of a check.
type Request struct {
	Check workspace.Check
	Box   *sandbox.Box
	Env   []string // more variables for its commands

	Focus    *Focus          // nil for the whole check
	Suite    *Suite          // what is known of the whole check, or nil
	Tests    workspace.Globs // the project's test files
	Checkout string          // the root of the checkout, which differs from the box's in a worktree
}

// A part is one command of a check, ready to run.
type part struct {
	job    *runner.Job
	prefix string // stands before the names of its suites
}

// Run runs a check. Whatever its commands do is in the result. The only error is that of ctx.
func Run(ctx context.Context, request Request) (*runner.Result, error) {
	started := time.Now()
	r := &run{request, request.parts()}
	result, err := r.probe(ctx)
	if result == nil && err == nil {
		result, err = r.focused(ctx)
	}
	if err != nil {
		return nil, err
	}
	result.Seconds = time.Since(started).Seconds()
	if !result.Pass() {
		result.Detail += request.Box.Hint(result.Detail, "`sandbox: {writes: [...]}`")
	}
	return result, nil
}

// A run is a request that is being carried out.
type run struct {
	request Request
	parts   []part
}

func (r Request) parts() (parts []part) {
	for _, configured := range r.Check.Parts {
		folder := runner.Folder{Root: r.Box.Root, Dir: configured.Dir}
		job := &runner.Job{Shell: shell{r.Box}, Folder: folder, Command: runner.Inspect(folder, configured.Run), Report: configured.Report, Env: r.Env}
		prefix := ""
		if configured.Dir != "." {
			prefix = configured.Dir + "/"
		}
		parts = append(parts, part{job, prefix})
	}
	return parts
}

// A line is a part, and the command line to run for it.
type line struct {
	part
	text   string
	byName bool // it picks tests by name
}

// whole runs every test.
func (r *run) whole(ctx context.Context, limit time.Duration) (*runner.Result, error) {
	var lines []line
	for _, p := range r.parts {
		lines = append(lines, line{part: p, text: p.job.Command.Line})
	}
	return r.runLines(ctx, lines, limit)
}

// runLines runs some command lines in turn, within one time limit, and joins their results.
func (r *run) runLines(ctx context.Context, lines []line, limit time.Duration) (*runner.Result, error) {
	deadline := time.Now().Add(limit)
	all := &runner.Result{Ran: len(lines) == 0, Built: true, Report: r.request.Check.Report, Partial: len(lines) < len(r.parts)}
	for _, l := range lines {
		result, err := l.job.Run(ctx, l.text, limit)
		if err != nil {
			return nil, err
		}
		limit = time.Until(deadline).Round(time.Second)
		result.Partial = l.text != l.job.Command.Line
		if l.byName {
			r.dropUnwanted(result)
		}
		if len(r.parts) > 1 {
			asPartOfMany(l, result)
		}
		all.Add(result, l.prefix)
		all.Ran = all.Ran || result.Ran
		if result.TimedOut {
			all.Ran, all.TimedOut, all.Running = false, true, result.Running
			break
		}
	}
	return all, nil
}

// asPartOfMany keeps one part from hiding the others. A part that does not run is a broken suite, and a part that has no
// report is one test, which passes if the command does.
func asPartOfMany(l line, result *runner.Result) {
	switch {
	case !result.Ran:
		result.Break()
	case l.job.Report == runner.NoReport:
		test := runner.Test{Suite: "command", Name: l.text, Status: runner.Pass}
		if !result.Pass() {
			test.Status = runner.Fail
		}
		result.Tests = append(result.Tests, test)
	}
}

// probeTime bounds the look at where a runner takes the project's code from.
const probeTime = time.Minute

// probe returns a result that did not run if the tests would judge other code than that under the root. Otherwise it returns nil.
func (r *run) probe(ctx context.Context) (*runner.Result, error) {
	box, checkout := r.request.Box, r.request.Checkout
	for _, p := range r.parts {
		var stray strings.Builder
		if checkout != box.Root && box.Mounts == nil && !r.request.Check.Effect && namesFolder(p.job.Command.Line, checkout) {
			fmt.Fprintf(&stray, "The command names %s, which is the checkout and not the worktree. Write its paths relative to the root.\n", checkout)
		}
		if probe := p.job.Command.Probe(checkout != box.Root); probe != "" && p.job.Report != runner.NoReport {
			timed, stop := context.WithTimeout(ctx, probeTime)
			p.job.Shell.Run(timed, probe, box.Root, []string{"LAYERS_CHECKOUT=" + checkout}, &stray, io.Discard) // If it cannot start, nor will the tests.
			stop()
		}
		if ctx.Err() != nil {
			return nil, ctx.Err()
		}
		if stray.Len() > 0 {
			detail := fmt.Sprintf("`%s` was not run, because it would not test this code.\n%s", p.job.Command.Line, strings.TrimSpace(stray.String()))
			return &runner.Result{Built: true, Code: -1, Report: r.request.Check.Report, Detail: detail}, nil
		}
	}
	return nil, nil
}

// namesFolder reports whether a command line has a path at or under a folder. A program of a virtual environment or of
// node_modules does not count, since it is no code of the project's.
func namesFolder(text, folder string) bool {
	for _, rest := range strings.Split(text+" ", folder)[1:] {
		inside := strings.Fields("." + rest)[0]
		if strings.ContainsAny(rest[:1], "/ '\":;") && !strings.Contains(inside, "bin/") {
			return true
		}
	}
	return false
}

// A shell runs command lines in a box.
type shell struct{ box *sandbox.Box }

func (s shell) Run(ctx context.Context, line, dir string, env []string, stdout, stderr io.Writer) (code int, problem string) {
	exit := s.box.Run(ctx, sandbox.Process{Args: []string{"/bin/sh", "-c", line}, Dir: dir, Env: env, Stdout: stdout, Stderr: stderr})
	return exit.Code, exit.Problem
}

func (s shell) Getenv(name string) string { return s.box.Env.Get(name) }

func (s shell) TempDir() string { return s.box.Temp }
