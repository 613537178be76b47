package runner

// This file runs one command and reads its report.

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A report reads what a test runner has to say. It is written the command's standard output as that arrives.
type report interface {
	io.Writer
	// finish fills in the result's tests, and returns what is worth reading of the failures. An error says that there is no report.
	finish(r *Result, stderr string) (detail string, err error)
}

// noReport is for a check that has only its exit code.
type noReport struct{}

func (noReport) Write(p []byte) (int, error)                { return len(p), nil }
func (noReport) finish(r *Result, _ string) (string, error) { return r.Stdout, nil }

// A stopper ends the command once its report can take no more.
type stopper struct {
	report
	stop func()
	err  error
}

func (s *stopper) Write(p []byte) (int, error) {
	if _, err := s.report.Write(p); err != nil {
		s.err = err
		s.stop()
	}
	return len(p), nil
}

// A Shell runs command lines. The caller decides what they may touch.
type Shell interface {
	// Run runs a command line in a folder, with more variables. If the command has no exit code, code is -1 and problem says why.
	Run(ctx context.Context, line, dir string, env []string, stdout, stderr io.Writer) (code int, problem string)
	// Getenv returns a variable that the commands get.
	Getenv(name string) string
	// TempDir returns a folder that the commands can write.
	TempDir() string
}

// A Job is one part of a check, ready to run.
type Job struct {
	Shell   Shell
	Folder  Folder   // where its command starts
	Command *Command // as it is configured
	Report  string
	Env     []string
}

// maxCrashes bounds how often a command is started again to get past a test that crashes.
const maxCrashes = 10

// Run runs a command line, which is the job's own or a narrowed form of it. Whatever the command does is in the Result.
// The only error is that of ctx.
func (j *Job) Run(ctx context.Context, line string, limit time.Duration) (*Result, error) {
	deadline := time.Now().Add(limit)
	result, err := j.runOnce(ctx, line, limit)
	r := j.Command.Runner
	for crashes := 0; err == nil && result.Ran && r != nil && r.afterCrash != nil && crashes < maxCrashes; crashes++ {
		rest := r.afterCrash(Inspect(j.Folder, line), result)
		if rest == "" {
			break
		}
		var later *Result
		later, err = j.runOnce(ctx, rest, time.Until(deadline))
		if err != nil || !later.Ran {
			break
		}
		result.takeRest(later)
	}
	if err != nil {
		return nil, err
	}
	j.locate(result)
	return result, nil
}

func (j *Job) runOnce(ctx context.Context, line string, limit time.Duration) (*Result, error) {
	reader, env := j.newReport()
	timed, stop := context.WithTimeout(ctx, limit)
	defer stop()
	stream := &stopper{reader, stop, nil}
	stdout, stderr := NewClip(maxOutput), NewClip(maxOutput)
	output := io.MultiWriter(stdout, stream)
	var errorOutput io.Writer = stderr
	if j.Report == CargoReport || j.Report == UnittestReport { // These runners report on both streams.
		errorOutput = output
	}
	code, problem := j.Shell.Run(timed, line, j.Folder.Path("."), env, output, errorOutput)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}

	r := &Result{Built: true, Code: code, Report: j.Report, Stdout: stdout.String(), TimedOut: code < 0 && timed.Err() != nil}
	if stream.err != nil {
		r.TimedOut = false
		r.Detail = fmt.Sprintf("`%s` was stopped: %v.", line, stream.err)
		return r, nil
	}
	detail, unread := reader.finish(r, stderr.String())
	unread = j.readSilence(r, unread, r.Stdout+stderr.String())
	isUnexplained := code != 0 && len(r.Tests) > 0 && r.Count(Fail) == 0 && len(r.Broken) == 0
	switch {
	case r.TimedOut:
		problem = fmt.Sprintf("it was stopped after its time-out of %s", limit)
	case code == 126 || code == 127: // These are the shell's codes for a program that it cannot find or run.
		problem = "its program could not be found or started"
	case problem == "" && unread != nil:
		problem = unread.Error()
	case problem == "" && isUnexplained && line != j.Command.Line: // A selection may miss a threshold of coverage.
		r.Code = 0
	case problem == "" && isUnexplained:
		r.Broken = []string{wholeRun}
		detail = fmt.Sprintf("The exit code is %d, though the report has no failure.\n%s", code, r.Stdout)
	}
	detail = strings.TrimSpace(strings.TrimSpace(detail) + "\n" + stderr.String())
	r.Ran = problem == ""
	if !r.Ran {
		detail = fmt.Sprintf("`%s` did not run: %s.\n%s", line, problem, detail)
	}
	if !r.Pass() {
		r.Detail = Clipped(cmp.Or(strings.TrimSpace(detail), fmt.Sprintf("`%s` ended with exit code %d", line, r.Code)), maxDetail)
	}
	return r, nil
}

// newReport returns a reader for the job's report, and the variables with which the command starts.
func (j *Job) newReport() (report, []string) {
	// Python takes a file for unchanged if its size and its second are, so a .pyc from one check could decide the next.
	env := append(slices.Clip(j.Env), "PYTHONDONTWRITEBYTECODE=1")
	root := j.Command.Folder.Path(".")
	file := filepath.Join(j.Shell.TempDir(), "report-"+rand.Text()[:8])
	switch j.Report {
	case GoReport:
		return newGoReport(), env
	case TAPReport:
		return newTAPReport(root), env
	case CargoReport:
		return newCargoReport(), env
	case UnittestReport:
		return newUnittestReport(), env
	case JestReport:
		return &jestReport{root: root, path: file + ".json"}, append(env, "LAYERS_REPORT="+file+".json")
	case JUnitReport:
		junit := newJUnitReport(root, file+".xml", j.Command.Runner)
		env = append(env, "LAYERS_REPORT="+junit.path)
		for _, r := range runners() {
			if r.junitEnv != nil {
				env = append(env, r.junitEnv(junit.path, j.Shell.Getenv)...)
			}
		}
		return junit, env
	}
	return noReport{}, env
}

// readSilence asks the runner what its output means where there is no report, or only a part of one. It returns unread,
// or nil if the output stands in for the report.
func (j *Job) readSilence(r *Result, unread error, output string) error {
	runner := j.Command.Runner
	isPartial := runner != nil && runner.reportFiles != "" && r.Code != 0 // One module of several may not have compiled.
	if runner == nil || runner.unreported == nil || j.Report == NoReport || unread == nil && !isPartial {
		return unread
	}
	switch runner.unreported(output) {
	case didNotBuild:
		r.Break()
		return nil
	case hadNoTests:
		return nil
	}
	return unread
}

// locate gives each test its place, relative to the root.
func (j *Job) locate(result *Result) {
	r := j.Command.Runner
	if r == nil || r.locate == nil {
		return
	}
	placeOf := r.locate(j.Command.Folder)
	for i, test := range result.Tests {
		if i > 0 && result.Tests[i-1].Suite == test.Suite && r.Grain&ByPath != 0 { // Such a runner has one place for each suite.
			result.Tests[i].Place = result.Tests[i-1].Place
		} else if place := placeOf(test); place != "" {
			result.Tests[i].Place = path.Join(j.Command.Folder.Dir, place)
		}
	}
}
