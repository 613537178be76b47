package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"
)

func golang() *Runner {
	return &Runner{
		Name: "go test",
		Files: Files{
			Tests:     []string{"**/*_test.go", "**/testdata/**"},
			Golden:    []string{"**/testdata/**"},
			Settings:  []string{"**/go.work"},
			Manifests: []string{"**/go.mod"},
			LockFiles: map[string][]string{"go.mod": {"go.sum", "go.work.sum"}},
		},
		startsAt:      func(words []string) int { return testCommandAt(words, "go") },
		detect:        detectGo,
		forGates:      goForGates,
		report:        GoReport,
		reportArgs:    []string{"-json"},
		argsFirst:     true,
		locate:        locatePackage,
		extensions:    []string{".go"},
		testsByFolder: true,
		Grain:         ByPath | ByName,
		narrow:        narrowGo,
		near:          func(changed, place string) bool { return path.Dir(changed) == place },
		afterCrash:    goAfterCrash,
	}
}

func detectGo(f Folder) *Proposal {
	if !f.has("go.mod") {
		return nil
	}
	found := &Proposal{Language: "Go", Tests: []Part{{f.Dir, "go test -json ./...", GoReport}}, Lint: []string{"go vet ./..."}}
	found.isUnsure = f.Dir != "." && !f.matches("*_test.go", "*/*_test.go", "*/*/*_test.go")
	if f.matches(".golangci.*") && f.Installed("golangci-lint") {
		found.Lint = []string{"golangci-lint run ./..."}
	}
	return found
}

// goForGates drops the flags for coverage, which write files and keep Go from reusing results, and tests every package
// where the command names none.
func goForGates(c *Command) string {
	isNeedless := func(i int) bool {
		isValue := i > 0 && slices.Contains([]string{"-coverprofile", "-coverpkg", "-covermode"}, c.args[i-1])
		return isValue || c.args[i] == "-v" || strings.HasPrefix(c.args[i], "-cover")
	}
	namesPackages := false
	for i, arg := range c.args {
		namesPackages = namesPackages || !isNeedless(i) && !strings.HasPrefix(arg, "-") && strings.ContainsAny(arg, "./$")
	}
	if namesPackages {
		return c.replacing(isNeedless)
	}
	return c.replacing(isNeedless, "./...")
}

// locatePackage finds the folder of a package from its import path.
func locatePackage(f Folder) func(Test) string {
	module := ""
	for line := range strings.Lines(f.Read("go.mod")) {
		if words := strings.Fields(line); len(words) > 1 && words[0] == "module" {
			module = strings.Trim(words[1], `"`)
		}
	}
	return func(t Test) string {
		inside, isOurs := strings.CutPrefix(t.Suite+"/", module+"/")
		if !isOurs {
			return ""
		}
		return path.Clean(inside)
	}
}

// goCommandFor returns the command for other packages, with more flags. It returns "" unless the command names its
// packages as folders, and by itself.
func goCommandFor(c *Command, packages []string, flags ...string) string {
	isPackage := func(i int) bool {
		isValue := i > 0 && slices.Contains([]string{"-coverpkg", "-coverprofile", "-o", "-exec", "-modfile"}, c.args[i-1])
		return (c.args[i] == "." || strings.HasPrefix(c.args[i], "./")) && !isValue
	}
	if !c.isDirect || !c.takesArgs || c.hasFlag("-args", "-skip") || c.replacing(isPackage) == c.Line {
		return ""
	}
	return c.replacing(isPackage, append(flags, quoteAll(packages)...)...)
}

func narrowGo(c *Command, s Selection) string {
	if c.hasFlag("-run") || len(s.Paths) == 0 {
		return ""
	}
	var flags, packages []string
	if len(s.Names) > 0 {
		flags = append(flags, "-run="+quote(exactlyOneOf(s.Names)))
	}
	for _, dir := range s.Paths {
		packages = append(packages, "./"+dir)
	}
	return goCommandFor(c, packages, flags...)
}

func exactlyOneOf(names []string) string {
	var quoted []string
	for _, name := range names {
		quoted = append(quoted, regexp.QuoteMeta(name))
	}
	return "^(" + strings.Join(quoted, "|") + ")$"
}

// goAfterCrash gets past a panic, which ends all tests of its package. It runs the package again without the tests that ended.
func goAfterCrash(c *Command, r *Result) string {
	suite := r.firstCrashed()
	if suite == "" {
		return ""
	}
	return goCommandFor(c, []string{suite}, "-skip="+quote(exactlyOneOf(r.crashed[suite])))
}

// A goReport reads the events of `go test -json` as they arrive, so that no amount of output hides a result.
type goReport struct {
	Lines
	seen   bool
	tests  int // and packages
	failed int
	other  *Clip // compiler errors, and lines that are no events
	suites map[string]*goSuite
}

type goSuite struct {
	status  Status // "" until it ends
	unbuilt bool
	crashed bool
	culprit string // the test that was running when it crashed
	output  *Clip
	order   []*goTest
	tests   map[string]*goTest
}

type goTest struct {
	Test
	running bool
	paused  bool // it waits for its turn among the parallel tests
	output  *Clip
}

type goEvent struct {
	Action, Package, Test, Output, FailedBuild string
	Elapsed                                    float64
}

func newGoReport() *goReport {
	g := &goReport{other: NewClip(maxDetail), suites: map[string]*goSuite{}}
	g.Lines = Lines{Max: maxOutput, Take: g.take, Full: func() bool { return g.tests > maxTests }}
	return g
}

func (g *goReport) take(line []byte) {
	var e goEvent
	switch {
	case json.Unmarshal(line, &e) != nil || e.Action == "":
		g.other.add(string(line))
	case e.Package == "":
		g.other.add(e.Output)
	default:
		if g.seen = true; g.suites[e.Package] == nil {
			g.suites[e.Package] = &goSuite{output: NewClip(maxMessage), tests: map[string]*goTest{}}
			g.tests++
		}
		s := g.suites[e.Package]
		g.tests -= len(s.order)
		if s.take(e, messageSize(g.failed)); Status(e.Action) == Fail {
			g.failed++
		}
		g.tests += len(s.order)
	}
}

func (s *goSuite) take(e goEvent, size int) {
	status := Status(e.Action)
	ends := status == Pass || status == Fail || status == Skip
	if strings.HasPrefix(e.Output, "panic: ") || strings.HasPrefix(e.Output, "fatal error: ") {
		s.crashed, s.culprit = true, SourceName(e.Test)
	}
	if e.Test == "" {
		s.output.add(e.Output)
		s.unbuilt = s.unbuilt || e.FailedBuild != "" || strings.HasSuffix(e.Output, " [build failed]\n") || strings.HasSuffix(e.Output, " [setup failed]\n")
		if ends {
			s.status = status
		}
		return
	}
	t := s.tests[e.Test]
	if t == nil {
		t = &goTest{Test: Test{Suite: e.Package, Name: e.Test}, output: NewClip(size)}
		s.tests[e.Test], s.order = t, append(s.order, t)
	}
	switch text := strings.TrimSpace(e.Output); {
	case e.Action == "run":
		t.running = true
	case e.Action == "pause" || e.Action == "cont":
		t.paused = e.Action == "pause"
	case ends:
		if !strings.Contains(e.Test, "/") {
			t.Seconds = e.Elapsed
		}
		if t.running = false; t.Status != Fail { // with -count, one failure is a failure
			t.Status = status
		}
		if t.Status == Pass { // nobody reads it
			t.output = NewClip(size)
		}
	case !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- "):
		t.output.add(e.Output)
	}
}

func (g *goReport) finish(r *Result, stderr string) (_ string, err error) {
	if g.Flush(); !g.seen && !strings.Contains(stderr, "no packages to test") { // a new module has no tests, and that is a report
		err = errors.New("it left no `go test -json` report")
	}
	detail := []string{strings.TrimSpace(g.other.String())}
	for _, name := range slices.Sorted(maps.Keys(g.suites)) {
		s := g.suites[name]
		failed, cut := false, s.status == "" || s.crashed
		for _, t := range s.order {
			if t.running && s.status == Pass { // a benchmark has no event for its end
				t.Status = Pass
			} else if t.running { // the process crashed or exited under it
				t.Status, cut = Fail, true
				if !t.paused {
					r.Running = append(r.Running, t.Test)
				}
			}
			if t.Status = cmp.Or(t.Status, Skip); t.Status != Pass {
				t.Message = strings.TrimSpace(t.output.String())
			}
			if r.Tests = append(r.Tests, t.Test); t.Status == Fail {
				failed, detail = true, append(detail, t.failure())
			}
		}
		if s.status != Pass && s.status != Skip && (cut || !failed) {
			r.Broken, detail = append(r.Broken, name), append(detail, strings.TrimSpace(s.output.String()))
			r.Built = r.Built && !s.unbuilt && len(s.order) > 0
			s.noteCrash(name, r)
		}
	}
	return strings.Join(detail, "\n"), err
}

// noteCrash lists the tests of a broken package that need not run again: those that ended, and the one that crashed.
// The others were only cut off. If no test is known to have crashed, each one that was running is taken to have.
func (s *goSuite) noteCrash(name string, r *Result) {
	var ended []string
	for _, t := range s.order {
		isCulprit := t.Name == s.culprit || s.culprit == "" && !t.paused
		if !strings.Contains(t.Name, "/") && (!t.running || isCulprit) {
			ended = append(ended, t.Name)
		}
	}
	// A package that fails though all of its tests passed has failed in TestMain, and would do so again.
	anyFailed := slices.ContainsFunc(s.order, func(t *goTest) bool { return t.Status == Fail })
	if ended == nil || !anyFailed {
		return
	}
	if r.crashed == nil {
		r.crashed = map[string][]string{}
	}
	r.crashed[name] = ended
}
