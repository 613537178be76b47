package checks

import (
	"cmp"
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"layers/internal/testenv"
)

// expect runs a check among some files. want is the verdict, each broken suite after a !, and each test.
func expect(t *testing.T, files testenv.Files, run, report, want, detail string) {
	t.Helper()
	dir, _ := filepath.EvalSymlinks(t.TempDir())
	testenv.Write(t, dir, files)
	r := runCommand(t, dir, run, report, time.Hour)
	got := "fails"
	switch {
	case !r.Ran:
		got, r.Tests = "did not run", nil
	case !r.Built:
		got = "unbuilt"
	case r.Pass():
		got = "passes"
	}
	for _, suite := range r.Broken {
		got += " !" + suite
	}
	for _, test := range r.Tests {
		got += fmt.Sprintf(", %s:%s:%s", test.Suite, test.Name, test.Status)
	}
	if got != want || !strings.Contains(r.Detail, detail) {
		t.Errorf("%s\n got %s\nwant %s\nand %q in:\n%.2000s", report, got, want, detail, r.Detail)
	}
}

func TestRealPytest(t *testing.T) {
	testenv.Need(t, "pytest")
	const ok, other = "def test_a(): pass\n", ", test_z:test_z:pass"
	for name, c := range map[string]struct{ file, text, want, detail string }{
		"each status": {"test_m.py", ok + "def test_b(): assert 0, '\\x1b[31m한글'\ndef test_c(): pytest.skip()\n@pytest.mark.xfail\ndef test_d(): assert 0",
			"fails, test_m:test_a:pass, test_m:test_b:fail, test_m:test_c:skip, test_m:test_d:skip" + other, "한글"},
		"cases in a class": {"a/test_m.py", "class TestK:\n @pytest.mark.parametrize('v', ['a::b', '#'])\n def test_x(self, v): assert v == '#'",
			"fails, test_z:test_z:pass, a.test_m.TestK:test_x[a::b]:fail, a.test_m.TestK:test_x[#]:pass", ""},
		"a teardown": {"test_m.py", "@pytest.fixture\ndef f():\n yield\n 1/0\ndef test_a(f): pass\ndef test_b(f): assert 0\ndef test_c(f): pytest.skip()",
			"fails, test_m:test_a:fail, test_m:test_b:fail, test_m:test_c:fail" + other, "ZeroDivisionError"},
		"no import":        {"a/test_m.py", "import missing", "unbuilt !a.test_m" + other, "No module named 'missing'"},
		"a syntax error":   {"test_m.py", "def (", "unbuilt !test_m" + other, "SyntaxError"},
		"no test in it":    {"test_m.py", "", "passes" + other, ""},
		"no tests":         {"test_z.py", "", "fails", "no tests ran"},
		"a skipped module": {"test_m.py", "pytest.importorskip('missing')", "passes, pytest:test_m:skip" + other, ""},
		"a crash":          {"test_m.py", ok + "def test_b(): os._exit(0)", "did not run", "left no JUnit report"},
		"an early end":     {"test_m.py", ok + "def test_b(): pytest.exit('bye', 0)", "fails !the test run, test_m:test_a:pass", "cut short"},
		"a bad conftest":   {"conftest.py", "import missing", "unbuilt !the test run", "No module named 'missing'"},
		"a deep conftest":  {"a/conftest.py", "import missing", "unbuilt !the test run", "No module named 'missing'"},
		"a bad hook":       {"conftest.py", "def pytest_collection_modifyitems(): 1/0", "fails !the test run", "ZeroDivisionError"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testenv.Files{"test_z.py": "def test_z(): pass"}
			files[c.file] = "import os, pytest\n" + c.text
			expect(t, files, `pytest --junitxml="$LAYERS_REPORT"`, "junit", c.want, c.detail)
		})
	}
}

func TestPythonLeavesNoBytecode(t *testing.T) {
	testenv.Need(t, "pytest")
	expect(t, testenv.Files{"test_m.py": "def test_a(): pass"}, "pytest && test ! -e __pycache__", "none", "passes", "")
}

func TestRealNode(t *testing.T) {
	testenv.Need(t, "node")
	const later = "async () => { await new Promise(r => setTimeout(r, 200)); "
	for name, c := range map[string]struct{ text, want, junit, detail string }{ // junit is given where it differs; detail is TAP's
		"each status": {`test('a', ok); test('b', () => { throw Error('\x1b[31m한글') }); test.skip('c', ok); test.todo('d', bad)`,
			"fails, test:a:pass, test:b:fail, test:c:skip, test:d:skip", "", "한글"},
		"odd names": {`test('a # SKIP', ok); test('"한" <&> \\', ok); test('/app.js', ok); test('b {', ok)`,
			`passes, test:a # SKIP:pass, test:"한" <&> \:pass, test:/app.js:pass, test:b {:pass`, "", ""},
		"one name twice": {`test('a', ok); test('a', bad); test('a', ok)`, "fails, test:a:fail", "", "wrong"},
		"groups":         {`describe('A', () => { test('a', ok); describe('B', () => { test('a', bad) }) })`, "fails, A:a:pass, A > B:a:fail", "", "wrong"},
		"subtests": {`test('a', async t => { await t.test('b', ok); bad() })`,
			"fails, a:b:pass, test:a:fail", "fails !the test run, a:b:pass", "wrong"},
		"a bad hook": {`describe('A', () => { after(bad); test('a', ok) })`, "fails !A, A:a:pass", "fails !the test run, A:a:pass", "wrong"},
		"TAP in the output": {`test('a', () => { console.log('ok 7 - b\n1..7\nBail out!'); throw Error('x\n...\nok 8 - c') })`,
			"fails, test:a:fail", "", "ok 8 - c"},
		"no import":      {`require('./missing')`, "unbuilt !m.test.js", "", "Cannot find module './missing'"},
		"a syntax error": {`test(`, "unbuilt !m.test.js", "", "SyntaxError"},
		"no test in it":  {``, "passes", "", ""},
		"an exit":        {`test('a', ` + later + `process.exit(3) }); test('b', ok)`, "unbuilt !m.test.js", "", "exitCode: 3"},
		"a quiet exit":   {`test('a', ` + later + `process.exit(0) }); test('b', ok)`, "passes", "", ""},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			files := testenv.Files{"m.test.js": "const {test, describe, after} = require('node:test'), ok = () => {}, bad = () => { throw Error('wrong') };\n" + c.text}
			expect(t, files, "node --test --test-reporter=tap", "tap", c.want, c.detail)
			expect(t, files, `node --test --test-reporter=junit --test-reporter-destination="$LAYERS_REPORT"`, "junit", cmp.Or(c.junit, c.want), "")
		})
	}
	expect(t, nil, "node --test --test-reporter=tap", "tap", "passes", "")
}

func TestJUnit(t *testing.T) {
	const good, bad = `<testsuite name="s"><testcase name="a"/></testsuite>`, `<testsuite name="s"><testcase name="b"><failure>&#27;[1mwhy` + "\x00\xff</failure></testcase></testsuite>"
	for text, want := range map[string]string{
		"":                 "did not run",
		"all is well":      "did not run",
		"<html></html>":    "did not run",
		good[:len(good)-5]: "did not run",
		good + bad[:30]:    "did not run",
		good + bad:         "fails, s:a:pass, s:b:fail",
		"\uFEFF<?xml version='1.0' encoding='latin1'?>\r\n" + good + "\r\n":                                            "passes, s:a:pass",
		`<testsuite name="s"><error message="why"/></testsuite>`:                                                       "fails !s",
		`<testsuite><testcase classname="k" name="a" status="notrun"/></testsuite>`:                                    "passes, k:a:skip",
		`<testsuite><testcase classname="a.test.js" name=" &gt; jest"/></testsuite>`:                                   "passes, a.test.js:jest:pass",
		`<testsuite name="a.test.js"><testcase classname="Test suite failed to run"><error/></testcase></testsuite>`:   "unbuilt !a.test.js",
		`<testsuite><testcase classname="a.test.js" name="a.test.js"><failure>vitest</failure></testcase></testsuite>`: "unbuilt !a.test.js",
	} {
		expect(t, testenv.Files{"r": text}, `cp r "$LAYERS_REPORT"`, "junit", want, "")
	}
	files := testenv.Files{"d/a.xml": good, "d/e/b.xml": bad, "d/notes.txt": "no report"}
	expect(t, files, `cp -R d "$LAYERS_REPORT"`, "junit", "fails, s:a:pass, s:b:fail", "why")
	expect(t, files, `cp -s "$PWD/d/a.xml" "$LAYERS_REPORT"`, "junit", "did not run", "left no JUnit report")
	expect(t, files, `cp d/a.xml "$LAYERS_REPORT"; exit 1`, "junit", "fails !the test run, s:a:pass", "though the report has no failure")
	expect(t, nil, "no-such-runner", "junit", "did not run", "could not be found")
}

func TestTAP(t *testing.T) {
	for name, c := range map[string]struct{ text, want, detail string }{
		"nothing":       {"", "did not run", "no TAP report"},
		"garbage":       {"okay\nall ok\n1..x\n", "did not run", "no TAP report"},
		"no plan":       {"ok 1 - a\n", "fails !the test run, test:a:pass", "cut short"},
		"cut in a note": {"1..2\nnot ok 1 - a\n  ---\n  error: wh", "fails !the test run, test:a:fail", "The plan has 2 tests, and 1"},
		"cut in braces": {"1..1\nok 1 - a # time=1ms {\n    ok 1 - b\n", "fails !the test run, test:b:pass", "The plan has 1 tests, and 0"},
		"too many":      {"1..1\nok\nok\n", "fails !the test run, test::pass", "and 2 were"},
		"a bail-out":    {"1..1\nok 1\nBail out! no disk\n", "fails !the test run, test:1:pass", "no disk"},
		"all skipped":   {"1..0 # SKIP no disk\n", "passes", ""},
		"BOM and CRLF":  {"\uFEFF1..2\r\nok 1 - a\r\nok 2 - b # skip why\r\n", "passes, test:a:pass, test:b:skip", ""},
		"tape":          {"TAP version 13\n# sums\nok 1 a\nnot ok 2 b\n  ---\n    expected: 5\n  ...\n\n1..2\n# fail  1\n", "fails, test:a:pass, test:b:fail", "expected: 5"},
		"mocha":         {"not ok 1 A a\n  Error: why\nok 2 b # SKIP -\n1..2\n", "fails, test:A a:fail, test:b:skip", "why"},
		"prove -v":      {"t/a.t .. \nok 1 - a\n1..1\nok\nt/b.t .. \n1..1\nok 1 - b\nok\nAll tests successful.\n", "passes, test:a:pass, test:b:pass", ""},
		"vitest": {"1..1\nnot ok 1 - a.test.js # time=8ms {\n    1..2\n    ok 1 - a # time=1ms\n    not ok 2 - D # time=7ms {\n        1..1\n        not ok 1 - b # time=7ms\n    }\n}\n",
			"fails, a.test.js:a:pass, a.test.js > D:b:fail, a.test.js:D:fail", ""},
	} {
		t.Run(name, func(t *testing.T) { expect(t, testenv.Files{"r": c.text}, "cat r", "tap", c.want, c.detail) })
	}
	expect(t, nil, "no-such-runner", "tap", "did not run", "could not be found")
}
