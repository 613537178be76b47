package runner

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
)

const (
	topSuite       = "test"         // of a test that stands in no suite, as in Node's JUnit report
	wholeRun       = "the test run" // what is broken when no one suite is
	suiteSeparator = " > "
)

// A tally gathers the tests of a report.
type tally struct {
	root    string
	isJVM   bool // the report is Maven's or Gradle's
	tests   []Test
	places  map[[2]string]int
	broken  []string
	unbuilt bool
	detail  []string
}

// testFile matches the name under which a JavaScript runner reports a whole file.
var testFile = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(\S*[._-](test|spec)|(\S*/)?(tests?|__tests__)([/-]\S*)?)\.[cm]?[jt]sx?$`)
})

// file reports whether a name is that of a test file, and returns it without the root.
func (t *tally) file(name string) (string, bool) {
	name, inRoot := strings.CutPrefix(name, t.root+string(filepath.Separator))
	return name, inRoot || testFile().MatchString(name)
}

// add takes a test. Those with one suite and one name count as one, with the worst of their statuses, since
// nothing else tells them apart from one run to the next.
func (t *tally) add(test Test) {
	test.Message = Clipped(strings.TrimSpace(test.Message), messageSize(len(t.detail)))
	if file, is := t.file(test.Name); is && (test.Suite == topSuite || test.Suite == test.Name) { // it did not load, or has no test in it
		if test.Status == Fail {
			t.unbuilt = true
			t.breaks(file, test.Message)
		}
		return
	}
	if test.Status == Fail {
		t.detail = append(t.detail, test.failure())
	}
	key := [2]string{test.Suite, test.Name}
	if at, seen := t.places[key]; !seen {
		if t.places == nil {
			t.places = map[[2]string]int{}
		}
		t.places[key], t.tests = len(t.tests), append(t.tests, test)
	} else if t.tests[at].Status == Pass || t.tests[at].Status == Skip && test.Status == Fail {
		t.tests[at] = test
	}
}

func (t *tally) breaks(suite, why string) {
	t.broken, t.detail = append(t.broken, suite), append(t.detail, strings.TrimSpace("BROKEN "+suite+"\n"+Clipped(why, messageSize(len(t.detail)))))
}

// fill puts what was gathered in a result, and returns what is worth reading of the failures.
func (t *tally) fill(r *Result) string {
	slices.Sort(t.broken)
	if r.Tests, r.Broken, r.Built = t.tests, slices.Compact(t.broken), !t.unbuilt; t.detail == nil {
		return r.Stdout
	}
	return strings.Join(t.detail, "\n")
}
