package runner

import (
	"fmt"
	"slices"
	"strings"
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
	Place       string  // its file, or for Go its folder, relative to the root; "" if the runner does not say
	Seconds     float64 // 0 for a subtest, whose time is in its parent's
}

// A Result is what a check showed.
type Result struct {
	Ran      bool // the command started, ended in time and left a readable report
	Built    bool // every suite compiled and loaded
	TimedOut bool
	Code     int
	Report   string
	Detail   string // what went wrong, for a person or a worker to read
	Stdout   string
	Tests    []Test
	Broken   []string // suites that may hide tests: they did not build, or stopped early

	Partial bool     // only a selection of the tests ran
	Running []Test   // if it timed out, the tests that are known to have been running
	Hung    []string // the wanted tests that timed out, by the names under which they were wanted
	Seconds float64
	Reused  bool    // it is the result of an earlier run on the same files
	Doubts  []Doubt // why it may be no good baseline

	crashed map[string][]string // by suite, the tests that need not run again to get past its crash
}

// A Doubt is a reason not to rely on a check.
type Doubt struct {
	What string // one line, which stays the same as long as the trouble does
	Why  string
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
	return r.Ran && r.Built && r.Code == 0 && len(r.Broken) == 0 && len(r.Hung) == 0 && r.Count(Fail) == 0
}

// Summary says how the check went, in a few words.
func (r *Result) Summary() string {
	switch {
	case !r.Ran:
		return "did not run"
	case r.Report == NoReport:
		return fmt.Sprintf("exit code %d", r.Code)
	}
	summary := fmt.Sprintf("%d passed, %d failed", r.Count(Pass), r.Count(Fail))
	if n := r.Count(Skip); n > 0 {
		summary += fmt.Sprintf(", %d skipped", n)
	}
	if len(r.Broken) > 0 {
		summary += ", broken: " + strings.Join(r.Broken, ", ")
	}
	if len(r.Hung) > 0 {
		summary += ", timed out: " + strings.Join(r.Hung, ", ")
	}
	if r.Partial {
		summary += ", of a selection"
	}
	return summary
}

// Redact passes all that the command printed through a function that hides secrets.
func (r *Result) Redact(redact func(string) string) {
	r.Detail, r.Stdout = redact(r.Detail), redact(r.Stdout)
	for i := range r.Tests {
		t := &r.Tests[i]
		t.Suite, t.Name, t.Message = redact(t.Suite), redact(t.Name), redact(t.Message)
	}
	for i, suite := range r.Broken {
		r.Broken[i] = redact(suite)
	}
}

// Add takes in the result of another command. Its suites get a prefix, which keeps those of different folders apart.
func (r *Result) Add(other *Result, prefix string) {
	for _, t := range other.Tests {
		t.Suite = prefix + t.Suite
		r.Tests = append(r.Tests, t)
	}
	for _, suite := range other.Broken {
		r.Broken = appendNew(r.Broken, prefix+suite)
	}
	if r.Code == 0 {
		r.Code = other.Code
	}
	r.Built = r.Built && other.Built
	r.Partial = r.Partial || other.Partial
	r.Hung = appendNew(r.Hung, other.Hung...)
	r.Stdout = Clipped(r.Stdout+other.Stdout, maxOutput)
	r.Detail = Clipped(strings.TrimSpace(r.Detail+"\n\n"+other.Detail), maxDetail)
}

// Break notes that the whole command is broken, and no one suite of it.
func (r *Result) Break() {
	r.Built, r.Broken = false, appendNew(r.Broken, wholeRun)
}

// firstCrashed returns the first suite that crashed with tests left to run, or "".
func (r *Result) firstCrashed() string {
	at := slices.IndexFunc(r.Broken, func(suite string) bool { return r.crashed[suite] != nil })
	if at < 0 {
		return ""
	}
	return r.Broken[at]
}

// takeRest takes in another run of the first suite that crashed, which left out the tests that had ended.
func (r *Result) takeRest(rest *Result) {
	suite := r.firstCrashed()
	ended := r.crashed[suite]
	r.Broken = slices.DeleteFunc(r.Broken, func(broken string) bool { return broken == suite })
	r.Tests = slices.DeleteFunc(r.Tests, func(t Test) bool { return t.Suite == suite && !slices.Contains(ended, SourceName(t.Name)) })
	delete(r.crashed, suite)
	if more := rest.crashed[suite]; more != nil {
		r.crashed[suite] = append(ended, more...)
	}
	r.Add(rest, "")
}

func (t Test) failure() string {
	return strings.TrimSpace("FAIL " + t.Name + " (" + t.Suite + ")\n    " + t.Message)
}
