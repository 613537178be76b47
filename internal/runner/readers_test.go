package runner

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"layers/internal/testenv"
)

// listed returns whether a result built, each broken suite after a !, and each test.
func listed(r *Result) string {
	text := "built"
	if !r.Built {
		text = "unbuilt"
	}
	for _, suite := range r.Broken {
		text += " !" + suite
	}
	for _, test := range r.Tests {
		text += fmt.Sprintf(", %s:%s:%s", test.Suite, test.Name, test.Status)
	}
	return text
}

// A reading is a report, what a reader is to make of it, and a text that its detail must have.
type reading struct{ text, want, detail string }

func (c reading) wantOf(t *testing.T, r *Result, err error) {
	t.Helper()
	got := listed(r)
	if err != nil {
		got = "no report"
	}
	if got != c.want || !strings.Contains(r.Detail, c.detail) {
		t.Errorf("got  %s\nwant %s\nand %q in:\n%s", got, c.want, c.detail, r.Detail)
	}
}

const (
	cargoUnit   = "     Running unittests src/lib.rs (target/debug/deps/sum-0123abcd)\n\n"
	cargoFile   = "     Running tests/api.rs (target/debug/deps/api-4567abcd)\n\n"
	cargoResult = "\ntest result: ok. 1 passed; 0 failed; 0 ignored; 0 measured; 0 filtered out; finished in 0.01s\n\n"
)

var cargoReadings = map[string]reading{
	"nothing": {"", "no report", ""},
	"quiet":   {"running 1 test\n.\n" + cargoResult, "no report", ""},
	"each status": {
		cargoUnit + "running 4 tests\ntest tests::a ... ok\ntest tests::b ... FAILED\ntest tests::c ... ignored, too slow\n" +
			"test tests::d - should panic ... ok\n\nfailures:\n\n---- tests::b stdout ----\ntest fake ... ok\n  left: -1\n\nfailures:\n    tests::b\n" + cargoResult,
		"built, sum:tests::a:pass, sum:tests::b:fail, sum:tests::c:skip, sum:tests::d:pass", "left: -1",
	},
	"several programs": {
		cargoUnit + "running 0 tests\n" + cargoResult + cargoFile + "running 1 test\ntest a ... ok\n" + cargoResult +
			"   Doc-tests sum\n\nrunning 1 test\ntest src/lib.rs - add (line 3) ... ok\n" + cargoResult,
		"built, tests/api.rs:a:pass, doc-tests:sum:src/lib.rs - add (line 3):pass", "",
	},
	"colours and CRLF": {
		"\x1b[1m\x1b[32m     Running\x1b[0m tests/api.rs (target/debug/deps/api-4567abcd)\r\nrunning 1 test\r\ntest a ... \x1b[32mok\x1b[0m\r\n" + cargoResult,
		"built, tests/api.rs:a:pass", "",
	},
	"output before the verdict": {cargoFile + "running 1 test\ntest a ... hello\nok\n" + cargoResult, "built, tests/api.rs:a:pass", ""},
	"no build":                  {"error[E0425]: no such name\nerror: could not compile `sum` (lib test)\n", "unbuilt !the test run", "E0425"},
	"a stack overflow": {
		cargoUnit + "running 3 tests\ntest a ... ok\n\nthread 'b' (71) has overflowed its stack\n" + cargoFile + "running 1 test\ntest c ... ok\n" + cargoResult,
		"built !sum, sum:a:pass, sum:b:fail, tests/api.rs:c:pass", "It has 3 tests, and reported 2",
	},
	"an exit in a test": {cargoFile + "running 2 tests\ntest a ... ", "built !tests/api.rs, tests/api.rs:a:fail", "ended while this test ran"},
}

func TestCargoReport(t *testing.T) {
	for name, c := range cargoReadings {
		t.Run(name, func(t *testing.T) {
			r, err := streamed(newCargoReport(), c.text, 5)
			c.wantOf(t, r, err)
		})
	}
}

const (
	unittestEnd = "\n----------------------------------------------------------------------\nRan 2 tests in 0.001s\n\nFAILED (failures=1)\n"
	unittestBar = "\n======================================================================\n"
)

var unittestReadings = map[string]reading{
	"nothing": {"", "no report", ""},
	"each status": {
		"test_a (m.K.test_a) ... ok\ntest_b (m.K.test_b) ... FAIL\ntest_c (m.K.test_c) ... skipped 'later'\ntest_d (m.K.test_d) ... expected failure\n" +
			unittestBar + "FAIL: test_b (m.K.test_b)\n---\nAssertionError: -1 != 5\n" + unittestEnd,
		"built, m.K:test_a:pass, m.K:test_b:fail, m.K:test_c:skip, m.K:test_d:skip", "-1 != 5",
	},
	"before Python 3.11": {"test_a (m.K) ... ok\n" + unittestEnd, "built, m.K:test_a:pass", ""},
	"a docstring":        {"test_a (m.K.test_a)\nIt adds. ... skipped 'later'\n" + unittestEnd, "built, m.K:test_a:skip", ""},
	"output before the verdict": {
		"test_a (m.K.test_a) ... ok\nERROR\n" + unittestBar + "ERROR: test_a (m.K.test_a)\nKeyError\n" + unittestEnd,
		"built, m.K:test_a:fail", "KeyError",
	},
	"output with no line end": {
		"test_a (m.K.test_a) ... hellook\ntest_b (m.K.test_b) ... helloskipped 'later'\n" + unittestEnd,
		"built, m.K:test_a:pass, m.K:test_b:skip", "",
	},
	"subtests": {
		"test_a (m.K.test_a) ... \n  test_a (m.K.test_a) (i=1) ... FAIL\n  test_a (m.K.test_a) (i=2) ... skipped 'later'\n" +
			unittestBar + "FAIL: test_a (m.K.test_a) (i=1)\nAssertionError\n" + unittestEnd,
		"built, m.K:test_a:fail", "AssertionError",
	},
	"no import": {
		"test_m (unittest.loader._FailedTest.test_m) ... ERROR\n" + unittestBar + "ERROR: test_m (unittest.loader._FailedTest.test_m)\nImportError\n" + unittestEnd,
		"unbuilt !test_m", "ImportError",
	},
	"a bad fixture": {"setUpClass (m.K) ... ERROR\n" + unittestBar + "ERROR: setUpClass (m.K)\nOSError\n" + unittestEnd, "built !m.K", "OSError"},
	"a bad start":   {"Traceback (most recent call last):\nSyntaxError\n", "unbuilt !the test run", "SyntaxError"},
	"a crash":       {"test_a (m.K.test_a) ... ok\ntest_b (m.K.test_b) ... ", "built !the test run, m.K:test_a:pass, m.K:test_b:fail", "middle of a test"},
}

func TestUnittestReport(t *testing.T) {
	for name, c := range unittestReadings {
		t.Run(name, func(t *testing.T) {
			r, err := streamed(newUnittestReport(), c.text, 5)
			c.wantOf(t, r, err)
		})
	}
}

func jestText(message, results string) string {
	return fmt.Sprintf(`{"testResults": [{"name": "/project/a.test.js", "status": "failed", "message": %q, "assertionResults": [%s]}]}`, message, results)
}

var jestReadings = map[string]reading{
	"nothing":    {"", "no report", ""},
	"cut short":  {`{"testResults": [{"name"`, "no report", ""},
	"other JSON": {`{"name": "sums"}`, "no report", ""},
	"no tests":   {`{"testResults": []}`, "built", ""},
	"each status": {
		jestText("", `{"title": "a", "status": "passed", "duration": null}, {"title": "c", "status": "pending"}, {"title": "d", "status": "todo"},
			{"ancestorTitles": ["G", "H"], "title": "b", "status": "failed", "failureMessages": ["\u001b[31mExpected\u001b[39m 5"]}`),
		"built, a.test.js:a:pass, a.test.js:c:skip, a.test.js:d:skip, a.test.js:G > H > b:fail", "Expected 5",
	},
	"one name twice": {jestText("", `{"title": "a", "status": "failed"}, {"title": "a", "status": "passed"}`), "built, a.test.js:a:fail", ""},
	"no import":      {jestText("Cannot find module", ""), "unbuilt !a.test.js", "Cannot find module"},
	"a bad hook":     {jestText("afterAll threw", `{"title": "a", "status": "passed"}`), "built !a.test.js, a.test.js:a:pass", "afterAll threw"},
}

// readJest has the reader of Jest's reports read a text from a file in a folder.
func readJest(t *testing.T, dir, text string) (*Result, error) {
	testenv.Write(t, dir, testenv.Files{"report.json": text})
	return streamed(&jestReport{root: recordedRoot, path: filepath.Join(dir, "report.json")}, "", 1)
}

func TestJestReport(t *testing.T) {
	for name, c := range jestReadings {
		t.Run(name, func(t *testing.T) {
			r, err := readJest(t, t.TempDir(), c.text)
			c.wantOf(t, r, err)
		})
	}
}

func TestGoOutputIsKeptOnlyWhereItWillBeRead(t *testing.T) {
	g, kept := newGoReport(), 0
	for i := range 8000 {
		for _, action := range []string{"output", []string{"pass", "fail"}[i%2]} {
			g.take(fmt.Appendf(nil, `{"Action":%q,"Package":"p","Test":"T%d","Output":%q}`, action, i, strings.Repeat("x", maxMessage)))
		}
	}
	for _, test := range g.suites["p"].order {
		kept += len(test.output.head) + len(test.output.tail)
	}
	if want := 2000*maxMessage + 2000*maxMessage/16; kept != want {
		t.Errorf("%d bytes are kept, and not %d", kept, want)
	}
}
