package main

// Ordinary work passes its gates the first time, and the person is asked nothing.

import (
	"fmt"
	"testing"

	"layers/internal/testenv"
)

func TestRunnersTakeARowInTheMiddleOfATable(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		sample
		table, lastRow, newRow string
	}{
		{
			pytestSample, // pytest numbers the rows that hold a list.
			"@pytest.mark.parametrize('terms, total', [([1, 0], 1), ([2, 0], 2)])\ndef test_adds(terms, total):\n    assert add(*terms) == total\n",
			"([2, 0], 2)", "([2, 3], 5), ",
		},
		{
			goSample, // Go numbers the subtests that have no name.
			`func TestAdds(t *testing.T) {
	for _, row := range [][3]int{{1, 0, 1}, {2, 0, 2}} {
		t.Run("", func(t *testing.T) {
			if Add(row[0], row[1]) != row[2] {
				t.Fail()
			}
		})
	}
}
`,
			"{2, 0, 2}", "{2, 3, 5}, ",
		},
		{
			mavenSample,
			"  @org.junit.jupiter.params.ParameterizedTest\n  @org.junit.jupiter.params.provider.CsvSource({\"1,0,1\", \"2,0,2\"})\n" +
				"  void adds(int a, int b, int total) { assertEquals(total, Sum.add(a, b)); }\n",
			`"2,0,2"`, `"2,3,5", `,
		},
	} {
		t.Run(c.runner, func(t *testing.T) {
			p := c.with(testenv.Files{c.test: c.testsWith(c.table)}).start(t)
			p.begin("WI-1", c.plan(c.name))
			p.change(c.test, c.lastRow, c.newRow+c.lastRow)
			p.wants(3, wentRed, "submit")
			p.fixSign(c.code)
			p.finish("WI-1")
		})
	}
}

func TestRunnersFindATestByItsGroupOrItsTemplate(t *testing.T) {
	t.Parallel()
	const rows = "  it.each([[2, 3, 5], [1, 1, 2]])('adds %i and %i', (a, b, total) => { expect(add(a, b)).toBe(total) })\n"
	for name, c := range map[string]struct {
		sample
		wanted, text string
	}{
		"Jest template":   {jestSample, "adds %i and %i", rows},
		"Vitest template": {vitestSample, "add > adds %i and %i", rows},
		"Vitest group":    {vitestSample, "with two terms", "describe('with two terms', () => {\n" + vitestSample.newTest + "})\n"},
		"Mocha group":     {mochaSample, "with two terms", "describe('with two terms', () => {\n" + mochaSample.newTest + "})\n"},
		"pytest class":    {pytestSample, "TestTerms", "class TestTerms:\n    def test_two(self):\n        assert add(2, 3) == 5\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.start(t)
			p.begin("WI-1", c.plan(c.wanted))
			p.put(c.test, c.testsWith(c.text))
			p.wants(3, wentRed, "submit")
			p.wants(1, "check test: 0 passed", "check", "test", c.wanted)
			p.fixSign(c.code)
			p.finish("WI-1")
		})
	}
}

func TestRunnersLetThePlanRetireATest(t *testing.T) {
	t.Parallel()
	s := goSample
	for name, zero := range map[string]string{"renamed": "func TestKeepsZero(", "removed": "func unusedZero("} {
		t.Run(name, func(t *testing.T) {
			p := s.start(t)
			p.begin("WI-1", s.plan(s.name)+"retires: [{test: TestZero, reason: It says too little.}]")
			p.put(s.test, s.testsWith(s.newTest))
			p.change(s.test, "func TestZero(", zero)
			p.wants(3, wentRed, "submit")
			p.fixSign(s.code)
			p.finish("WI-1")
		})
	}
}

const refactorPlan = "tasks: [{task: Rename Add to Plus, kind: refactor, files: [add.go, add_test.go]}]"

func TestRunnersLetARefactorChangeCodeAndTests(t *testing.T) {
	p := goSample.start(t)
	p.begin("WI-1", refactorPlan)
	p.change("add.go", "Add(", "Plus(")
	p.change("add_test.go", "Add(", "Plus(")
	wantSaid(t, p.finish("WI-1"), `\+\s+if Plus\(2, 0\)`)
}

func TestRunnersLetGoldenFilesFollowTheCode(t *testing.T) {
	t.Parallel()
	const goldenTest = `package sum

import (
	"fmt"
	"os"
	"testing"
)

func TestGolden(t *testing.T) {
	want, _ := os.ReadFile("testdata/sum.golden")
	if fmt.Sprintln(Add(2, 3)) != string(want) {
		t.Fail()
	}
}
`
	for _, c := range []struct {
		sample
		golden, regenerate, diff string
	}{
		{
			goSample.with(testenv.Files{"golden_test.go": goldenTest, "testdata/sum.golden": "-1\n"}),
			"testdata/sum.golden", "echo 5 > testdata/sum.golden", `--1\n\+5`,
		},
		{
			jestSample.with(testenv.Files{
				"shown.test.js":                    "it('shows', () => { expect(require('./add').add(2, 3)).toMatchSnapshot() })\n",
				"__snapshots__/shown.test.js.snap": "// Jest Snapshot v1, https://jestjs.io/docs/snapshot-testing\n\nexports[`shows 1`] = `-1`;\n",
			}),
			"__snapshots__/shown.test.js.snap", "npm test -- --updateSnapshot", "-exports.*`-1`;\n\\+exports.*`5`",
		},
	} {
		t.Run(c.runner, func(t *testing.T) {
			p := c.start(t)
			p.begin("WI-1", "tasks:\n  - {task: Fix the sign, kind: implement, files: ["+c.code+"]}\n"+
				"  - {task: Regenerate, kind: test, files: ["+c.golden+"]}\n")
			p.fixSign(c.code)
			p.wants(3, "Task 1 is done", "submit")
			p.runScript(c.regenerate)
			wantSaid(t, p.finish("WI-1"), c.diff)
		})
	}
}

func TestRunnersTakeATestThatDoesNotCompileYet(t *testing.T) {
	t.Parallel()
	t.Run("Go, beside a test that crashes", func(t *testing.T) {
		s := goSample.with(testenv.Files{"a_test.go": "package sum\n\nimport \"testing\"\n\nfunc TestCrash(t *testing.T) { panic(\"old\") }\n"})
		p := s.start(t)
		p.begin("WI-1", s.plan("TestDouble"))
		p.put(s.test, s.testsWith("func TestDouble(t *testing.T) {\n\tif Double(2) != 4 {\n\t\tt.Fail()\n\t}\n}\n"))
		p.wants(3, "Task 1 is done (red for now", "submit")
		p.put(s.code, s.files[s.code]+"\nfunc Double(a int) int { return 2 * a }\n")
		wantSaid(t, p.wants(0, "WI-1 is done", "submit"), "The last check is free of new failures, 2 passing; excused: .?1 test that failed before")
	})
	t.Run("Cargo", func(t *testing.T) {
		s := cargoSample
		p := s.start(t)
		p.begin("WI-1", s.plan("doubles"))
		p.put(s.test, s.testsWith("\n    #[test]\n    fn doubles() {\n        assert_eq!(double(2), 4);\n    }\n"))
		p.wants(3, "Task 1 is done (red for now", "submit")
		p.change(s.code, "#[cfg(test)]", "pub fn double(a: i32) -> i32 {\n    2 * a\n}\n\n#[cfg(test)]")
		p.finish("WI-1")
	})
}

// The check is given a time-out, since a gate would otherwise wait for a minute, and then for another.
func TestRunnersTakeATestThatHangsAsRed(t *testing.T) {
	needRunners(t) // It waits for too long for `make test`.
	s := pytestSample.with(testenv.Files{"add.py": "import time\n\ndef add(a, b):\n    while b:\n        time.sleep(1)\n    return a + b\n"})
	p := s.start(t)
	p.change("layers.yaml", "report: junit\n", "report: junit\n    timeout: 15s\n")
	p.begin("WI-1", s.plan(s.name))
	p.put(s.test, s.testsWith(s.newTest))
	wantSaid(t, p.wants(3, wentRed, "submit"), `test_adds \(it timed out\)`)
	p.change(s.code, "while b:", "while False:")
	p.finish("WI-1")
}

func TestRunnersLetThePlanAddADependency(t *testing.T) {
	t.Parallel()
	const plan = `
tasks:
  - {task: Test the sum, kind: test, files: [%[1]s], tests: [%[4]s]}
  - {task: Use the library, kind: implement, files: [%[2]s, %[3]s], tests: [%[4]s]}
tests: [{description: It adds, test: %[4]s}]
`
	withPackage := nodeSample
	withPackage.install = installTools
	for _, c := range []struct {
		sample
		manifest, lock string
		library        testenv.Files // in the home, so outside the project
		command, call  string
	}{
		{
			cargoSample, "Cargo.toml", "Cargo.lock",
			testenv.Files{
				"plus/Cargo.toml": "[package]\nname = \"plus\"\nversion = \"0.1.0\"\nedition = \"2021\"\n",
				"plus/src/lib.rs": "pub fn plus(a: i32, b: i32) -> i32 { a + b }\n",
			},
			`cargo add --path "$HOME/plus"`, "plus::plus(a, b)",
		},
		{
			withPackage, "package.json", "package-lock.json",
			testenv.Files{"plus/package.json": `{"name": "plus", "version": "1.0.0"}`, "plus/index.js": "module.exports = (a, b) => a + b\n"},
			`npm install --no-audit --install-links "$HOME/plus"`, "require('plus')(a, b)",
		},
	} {
		t.Run(c.runner, func(t *testing.T) {
			p := c.start(t)
			testenv.Write(t, p.home, c.library)
			p.begin("WI-1", fmt.Sprintf(plan, c.test, c.code, c.manifest, c.name))
			p.put(c.test, c.testsWith(c.newTest))
			p.wants(3, wentRed, "submit")
			p.runScript(c.command)
			p.change(c.code, "a - b", c.call)
			p.finish("WI-1")
			wantSaid(t, p.textOf(c.lock), "plus")
		})
	}
}
