package runner

import (
	"errors"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// unittest is for a project that has no pytest. Django's `manage.py test` prints the same report. Its files are pytest's.
func unittest() *Runner {
	return &Runner{
		Name:       "unittest",
		startsAt:   startsUnittest,
		report:     UnittestReport,
		reportArgs: []string{"-v"},
		locate:     locateModule,
		extensions: []string{".py"},
		Grain:      ByName,
		narrow:     narrowUnittest,
		probe:      probePython,
	}
}

func startsUnittest(words []string) int {
	if at := slices.Index(words, "unittest"); at > 0 && words[at-1] == "-m" {
		return at
	}
	return testCommandAt(words, "manage.py")
}

func narrowUnittest(c *Command, s Selection) string {
	if c.hasFlag("-k") || slices.ContainsFunc(s.Names, isNoIdentifier) {
		return ""
	}
	var args []string
	for _, name := range s.Names {
		args = append(args, "-k", quote(name))
	}
	return c.with(args...)
}

// usesUnittest reports whether a project's tests are written for unittest.
func usesUnittest(f Folder) bool {
	for _, glob := range []string{"test*.py", "test*/test*.py", "*/test*.py"} {
		files, _ := fs.Glob(os.DirFS(f.Path(".")), glob) // The globs are well formed.
		if slices.ContainsFunc(files, func(file string) bool { return strings.Contains(f.Read(file), "TestCase") }) {
			return true
		}
	}
	return false
}

// unittestStart names the folder of tests if it is no package, since discovery does not go into one.
func unittestStart(f Folder) string {
	for _, dir := range []string{"tests", "test"} {
		if f.has(dir) && !f.has(dir+"/__init__.py") {
			return " -s " + dir
		}
	}
	return ""
}

// A unittestReport reads what `python -m unittest -v` prints. A test is listed as it starts. What it prints may come before
// its verdict, so a failure is taken from the list at the end.
type unittestReport struct {
	Lines
	tally
	current *Test // the test that was listed last, or the failure that is being explained
	message *Clip // of that failure
	isOver  bool  // the last line, with the count, has come
}

var (
	// unittestName matches `test_x (module.Class.test_x)`. Before Python 3.11 the brackets hold only the class.
	unittestName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(FAIL: |ERROR: |UNEXPECTED SUCCESS: )?([\pL\pN_.]+) \(([\pL\pN_.]+)\)(?: |$)`)
	})
	// unittestSkip matches the verdict at the end of a line, which may come straight after what the test printed.
	unittestSkip  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(skipped ['"].*['"]|expected failure)$`) })
	unittestCount = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^Ran \d+ tests? in `) })
)

func newUnittestReport() *unittestReport {
	u := &unittestReport{}
	u.Lines = Lines{Max: maxOutput, Take: u.take, Full: func() bool { return len(u.tests) > maxTests }}
	return u
}

func (u *unittestReport) take(raw []byte) {
	line := strings.TrimRight(withoutColours(string(raw)), "\r\n")
	parts := unittestName().FindStringSubmatch(line)
	switch {
	case parts != nil && (parts[1] != "" || u.message == nil):
		u.flush()
		u.current = &Test{Suite: strings.TrimSuffix(parts[3], "."+parts[2]), Name: parts[2], Status: Pass}
		if parts[1] != "" {
			u.current.Status, u.message = Fail, NewClip(messageSize(len(u.detail)))
		}
	case unittestCount().MatchString(line):
		u.flush()
		u.isOver = true
	case u.message != nil && strings.Trim(line, "-=") != "":
		u.message.add(line + "\n")
	}
	isSkipped := unittestSkip().MatchString(line)
	if u.current != nil && u.message == nil && isSkipped && !strings.HasPrefix(line, " ") { // An indented line is a subtest's.
		u.current.Status = Skip
	}
}

// flush takes the current test, now that all has been said of it.
func (u *unittestReport) flush() {
	if u.current == nil {
		return
	}
	test := *u.current
	if u.message != nil {
		test.Message = u.message.String()
	}
	u.current, u.message = nil, nil
	isFixture := slices.Contains([]string{"setUpClass", "tearDownClass", "setUpModule", "tearDownModule"}, test.Name)
	isImport := strings.HasPrefix(test.Suite, "unittest.loader.")
	switch {
	case isImport && test.Status == Fail:
		u.unbuilt = true
		u.breaks(test.Name, test.Message)
	case isFixture && test.Status == Fail:
		u.breaks(test.Suite, test.Message)
	case !isImport && !isFixture:
		u.add(test)
	}
}

func (u *unittestReport) finish(r *Result, _ string) (string, error) {
	u.Flush()
	if !u.isOver && u.current == nil && strings.Contains(r.Stdout, "Traceback (most recent call last)") {
		u.unbuilt = true
		u.breaks(wholeRun, r.Stdout)
	} else if !u.isOver && u.current == nil {
		return r.Stdout, errors.New("it printed no report of unittest")
	} else if !u.isOver {
		u.current.Status = Fail
		u.flush()
		u.breaks(wholeRun, "The run ended in the middle of a test.")
	}
	return u.fill(r), nil
}
