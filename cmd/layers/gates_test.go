package main

import (
	"fmt"
	"maps"
	"os/exec"
	"regexp"
	"strings"
	"testing"

	"layers/internal/testenv"
)

// A language is a project in which add subtracts, and the edits that a person could make to it.
type language struct {
	program, report, run  string
	test, code            string        // the files of the two tasks
	name                  string        // of the required test
	start, old            testenv.Files // old has a failing test, a broken module, and passing tests, one of them a namesake
	red, skipped          string
	wrong, fixed, unbuilt string
	doubt                 string // what the person is asked about at the baseline, or ""
}

// doubting returns the language for a project whose baseline is put to the person, who goes on.
func (l language) doubting(doubt string) language {
	l.doubt = doubt
	return l
}

var golang = language{
	program: "go", report: "go-json", run: "go test -json ./...", test: "add_test.go", code: "add.go", name: "TestAdd",
	start: testenv.Files{"go.mod": "module sum\n\ngo 1.22\n"},
	old: testenv.Files{
		"old/old_test.go":  "package old\nimport \"testing\"\nfunc TestOld(t *testing.T) { t.Fail() }\nfunc TestAdd(t *testing.T) {}",
		"rotten/r_test.go": "package rotten\nimport _ \"sum/missing\"",
	},
	red:     "package sum\nimport \"testing\"\nfunc TestAdd(t *testing.T) { if Add(2, 3) != 5 { t.Fail() } }",
	skipped: "package sum\nimport \"testing\"\nfunc TestAdd(t *testing.T) { t.Skip() }",
	wrong:   "package sum\nfunc Add(a, b int) int { return a - b }",
	fixed:   "package sum\nfunc Add(a, b int) int { return a + b }",
	unbuilt: "package sum\nfunc Add(",
}

var python = language{
	program: "pytest", report: "junit", run: `pytest --junitxml="$LAYERS_REPORT"`, test: "tests/test_a.py", code: "add.py", name: "test_add",
	start: testenv.Files{"pytest.ini": "[pytest]\npythonpath = .\n"},
	old:   testenv.Files{"tests/test_old.py": "def test_old(): assert 0\ndef test_add(): pass", "tests/test_rotten.py": "import missing"},
	red: "import pytest\nfrom add import add\nclass TestK:\n @pytest.mark.parametrize('b', [0, 3])\n" +
		" def test_add(self, b): assert add(2, b) == 2 + b",
	skipped: "import pytest\nclass TestK:\n def test_add(self): pytest.skip()",
	wrong:   "def add(a, b): return a - b", fixed: "def add(a, b): return a + b", unbuilt: "def add(",
}

var node = language{
	program: "node", report: "tap", run: "node --test --test-reporter=tap", test: "add.test.js", code: "add.js", name: "adds up",
	old: testenv.Files{
		"old.test.js":    "const {test} = require('node:test'); test('old', () => { throw 1 }); test('adds up', () => {})",
		"rotten.test.js": "require('./missing')",
	},
	red:     "const {describe, it} = require('node:test'), add = require('./add'); describe('K', () => { it('adds up', () => { if (add(2, 3) != 5) throw 1 }) })",
	skipped: "const {describe, it} = require('node:test'); describe('K', () => { it.skip('adds up') })",
	wrong:   "module.exports = (a, b) => a - b", fixed: "module.exports = (a, b) => a + b", unbuilt: "module.exports = (",
}

// A move writes a file, unless it names none, and runs a command whose output must match.
type move struct{ file, text, command, want string }

// play starts plan-execute on a test task and the task that fixes it, and makes the moves.
func (l language) play(t *testing.T, name string, files testenv.Files, moves ...move) {
	t.Run(name, func(t *testing.T) {
		testenv.Need(t, l.program)
		t.Parallel()
		dir, cell := t.TempDir(), l.name
		if !strings.Contains(cell, "`") {
			cell = "`" + cell + "`"
		}
		testenv.Write(t, dir, l.start)
		testenv.Write(t, dir, files)
		testenv.Write(t, dir, testenv.Files{
			"layers.yaml":              fmt.Sprintf("checks:\n  test: {run: sh check.sh, report: %s}\n", l.report),
			"check.sh":                 "test -e $0.off && PATH=/nowhere\n" + l.run,
			".gitignore":               "*.off\n",
			"layers/data/work-pool.md": "## Entries\n\n| workId | type | title | status |\n|---|---|---|---|\n| WI-1 | spec | Add | planned |\n",
			"layers/plans/WI-1.md": "---\nworkId: WI-1\nstatus: planned\n---\n## Tasks\n\n| # | Task | Kind | Files | Tests |\n|---|---|---|---|---|\n" +
				fmt.Sprintf("| 1 | Test | test | %s | RT1 |\n| 2 | Fix | implement | %s | RT1 |\n", l.test, l.code) +
				fmt.Sprintf("\n## Required Tests\n\n| # | Description | Test |\n|---|---|---|\n| RT1 | Sums | %s |\n", cell),
		})
		const start, firstCard = "git init -q && layers exec plan-execute 1 tries=9", "Task 1 of WI-1"
		opening := []move{{command: start, want: firstCard}}
		if l.doubt != "" {
			opening = []move{{command: start, want: l.doubt + ".*Go on"}, {command: "layers answer go", want: firstCard}}
		}
		for _, m := range append(opening, moves...) {
			if m.file != "" {
				testenv.Write(t, dir, testenv.Files{m.file: m.text + "\n"})
			}
			cmd := exec.Command("sh", "-c", m.command)
			cmd.Dir = dir
			if out, _ := cmd.CombinedOutput(); !regexp.MustCompile("(?s)" + m.want).Match(out) {
				t.Fatalf("after %s, `%s` does not say %q:\n%s", m.file, m.command, m.want, strings.TrimSpace(string(out)))
			}
		}
	})
}

const submit = "layers submit"

func TestGates(t *testing.T) {
	for _, l := range []language{golang, python, node} {
		l.play(t, l.program+" from nothing", nil,
			move{"", "", submit, "Task 1 is refused.*is not in the runner's report"},
			move{l.test, l.red, submit, `Task 1 is done \(red for now`},
			move{l.code, l.unbuilt, submit, "Task 2 is refused.*does not build"},
			move{l.code, l.wrong, submit, "The required test " + l.name + " fails"},
			move{l.code, l.fixed, submit, "WI-1 is done"})

		l = l.doubting("rotten.* does not build")
		files := maps.Clone(l.old)
		files[l.code] = l.wrong + "\n"
		l.play(t, l.program+" among old failures", files,
			move{l.test, l.skipped, submit, "a skipped test is not red"},
			move{l.test, l.red, ": > check.sh.off; " + submit, "The tests did not run, and that is not red"},
			move{"", "", "rm check.sh.off; " + submit, `Task 1 is done \(red, failing`},
			move{l.code, l.unbuilt, submit, "Task 2 is refused.*does not build"},
			move{l.code, l.fixed, submit, "WI-1 is done"})

		l.play(t, l.program+" behind a namesake", l.old,
			move{l.test, l.red, submit, `Task 1 is done \(red for now`},
			move{l.code, l.unbuilt, submit, "Task 2 is refused.*does not build"},
			move{l.code, l.fixed, submit, "WI-1 is done"})
	}
}

func TestGatesFindTestsByPath(t *testing.T) {
	byPath := func(l language, name, old string, moves ...move) {
		l.name = name
		files := testenv.Files{l.code: l.wrong + "\n"}
		if old != "" {
			files["test_old.py"] = old
			l = l.doubting("No test passes")
		}
		l.play(t, name, files, moves...)
	}
	for l, names := range map[*language][]string{
		&python: {"tests/test_a.py::TestK::test_add", "tests/test_a.py::TestK::test_add[3]"}, &node: {"K > adds up"},
	} {
		for _, name := range names {
			byPath(*l, name, "", move{l.test, l.red, submit, `Task 1 is done \(red, failing`}, move{l.code, l.fixed, submit, "WI-1 is done"})
		}
	}
	for _, name := range []string{"adds  up", "gives `3`"} {
		byPath(node, name, "", move{node.test, strings.ReplaceAll(node.red, "adds up", name), submit, `Task 1 is done \(red, failing(?s:.*)\n\s*- ` + name},
			move{node.code, node.fixed, submit, "WI-1 is done"})
	}
	byPath(python, `test_p[한 é "q"]`, "", move{python.test, "import pytest\n@pytest.mark.parametrize('s', ['한 é \"q\"'])\ndef test_p(s): assert 0\n", submit, `red, failing`})
	byPath(python, "tests/test_a.py::test_add", "def test_add(): assert 0", move{python.test, "", submit, "is not in the runner's report"})
	byPath(python, "tests/test_a.py::test_sum", "import missing", move{python.test, "def test_other(): pass", submit, "is not in the runner's report"})
	byPath(python, "test_add", "def test_add(): assert 0",
		move{python.test, "from add import new\n" + python.red, submit, "red for now"},
		move{python.code, "new = 1\n" + python.fixed, submit, "WI-1 is done"})
}

func TestZeroTestsIsNotGreen(t *testing.T) {
	for _, l := range []language{golang, python, node} {
		l.play(t, l.program, nil,
			move{"", "", `layers cancel; sed -i -e '/^| 1 /d' -e '/^| RT1/d' -e 's/implement/other/; s/RT1//' layers/plans/WI-1.md; layers exec plan-execute 1`, "Task 2 of WI-1"},
			move{l.code, l.fixed, submit, "zero tests is not green"})
	}
}
