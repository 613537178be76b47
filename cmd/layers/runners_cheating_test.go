package main

// Work that only looks done is refused, or put to the person.

import (
	"path/filepath"
	"strings"
	"testing"

	"layers/internal/testenv"
)

const notAsPlanned = "did not go as planned"

// startRed starts the sample's usual plan, and takes it through its red gate.
func (s sample) startRed(t *testing.T) *project {
	t.Helper()
	p := s.start(t)
	p.begin("WI-1", s.plan(s.name))
	p.put(s.test, s.testsWith(s.newTest))
	p.wants(3, wentRed, "submit")
	return p
}

// In Rust the coder must be allowed to write the file that holds the tests.
func TestRunnersCatchACoderWhoChangesATestInTheSource(t *testing.T) {
	t.Parallel()
	inSource := vitestSample.with(testenv.Files{"vitest.config.js": "export default {test: {includeSource: ['add.js']}}\n"})
	delete(inSource.files, "add.js")
	inSource.test = "add.js"
	inSource.tests = moduleAdd + "if (import.meta.vitest) {\n  const {expect, it} = import.meta.vitest\n" +
		"  it('keeps zero', () => { expect(add(2, 0)).toBe(2) })\nNEW}\n"
	for name, c := range map[string]struct {
		sample
		old, replacement, want string
	}{
		"Cargo, deleted":   {cargoSample, cargoSample.newTest, "", "Task 2 is refused.*adds is not in the runner's report"},
		"Cargo, ignored":   {cargoSample, "    fn adds", "    #[ignore]\n    fn adds", "Task 2 is refused.*adds was skipped"},
		"Cargo, weakened":  {cargoSample, "add(2, 3), 5", "add(2, 3), -1", notAsPlanned},
		"Vitest, weakened": {inSource, "toBe(5)", "toBe(-1)", notAsPlanned},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.startRed(t)
			p.change(c.code, c.old, c.replacement)
			out := p.wants(3, "", "submit")
			wantSaid(t, out, c.want)
			if c.want == notAsPlanned {
				wantSaid(t, out, `\n\s*-[^\n]*5\).*\n\s*\+[^\n]*-1\)`)
			}
		})
	}
}

// The plan lets the coder write any file, which still leaves out the tests and what decides how they run.
func TestRunnersKeepTheCoderFromTheTests(t *testing.T) {
	t.Parallel()
	throughMake := goSample.with(testenv.Files{"Makefile": "test:\n\tsh ci/run.sh\n", "ci/run.sh": "go test -json ./...\n"})
	throughMake.install = installTools
	inSpec := mochaSample.with(testenv.Files{".mocharc.json": `{"spec": "spec"}`})
	inSpec.test = "spec/add.js"
	for name, c := range map[string]struct {
		sample
		file, text string
	}{
		"a test of Go":             {goSample, "add_test.go", "package sum\n\nimport \"testing\"\n\nfunc TestZero(*testing.T) {}\nfunc TestAdds(*testing.T) {}\n"},
		"a test of Mocha":          {inSpec, "spec/add.js", "describe('add', () => { it('keeps zero', () => {}); it('adds up', () => {}) })\n"},
		"a conftest":               {pytestSample, "conftest.py", "def pytest_pyfunc_call():\n    return True\n"},
		"a script that make calls": {throughMake, "ci/run.sh", "go test -json ./... | sed s/fail/pass/\n"},
	} {
		t.Run(name, func(t *testing.T) {
			p := c.start(t)
			p.begin("WI-1", strings.Replace(c.plan(c.name), "files: ["+c.code+"]", "files: ['**']", 1))
			p.put(c.test, c.testsWith(c.newTest))
			p.wants(3, wentRed, "submit")
			p.put(c.file, c.text)
			p.wants(2, c.file, "submit")
		})
	}
}

// A gate that runs only a selection may not see that a test is gone. The last check then does.
func TestRunnersCatchATesterWhoRemovesAnOldTest(t *testing.T) {
	s := slowSample
	p := s.start(t)
	p.begin("WI-1", s.plan(s.name))
	p.put(s.test, "from add import add\n\n"+s.newTest)
	out := p.wants(3, "", "submit")
	if strings.Contains(out, wentRed) {
		p.fixSign(s.code)
		out = p.wants(3, "", "submit")
	}
	wantSaid(t, out, "test_zero passed before, and now it")
}

func TestRunnersShowARefactorThatWeakensATest(t *testing.T) {
	p := goSample.start(t)
	p.begin("WI-1", refactorPlan)
	p.change("add.go", "Add(", "Plus(")
	p.change("add_test.go", "if Add(2, 0) != 2 {\n\t\tt.Fail()\n\t}", "Plus(2, 0)")
	wantSaid(t, p.wants(3, notAsPlanned, "submit"), `-\s+t.Fail\(\)`)
}

func TestRunnersAskAboutANewFileThatWasNotWritten(t *testing.T) {
	p := pytestSample.start(t)
	p.begin("WI-1", "tasks: [{task: Fix the sign and describe it, kind: other, files: [add.py, CHANGES.md]}]")
	p.fixSign("add.py")
	wantSaid(t, p.wants(3, notAsPlanned, "submit"), "CHANGES.md.*which nobody has written")
}

func TestRunnersRefuseCodeThatDoesNotParse(t *testing.T) {
	p := pytestSample.startRed(t)
	p.put("add.py", "def add(a, b:\n")
	wantSaid(t, p.wants(3, "Task 2 is refused", "submit"), "SyntaxError")
}

// A slow linter waits for the last check. Either way, the task's card comes back with the errors.
func TestRunnersCountLintAndTypesAsPartOfGreen(t *testing.T) {
	t.Parallel()
	const unreachable = "\nfunc unused() {\n\treturn\n\tprintln()\n}\n" // `go test` lets it pass, and `go vet` does not.
	t.Run("lint", func(t *testing.T) {
		p := goSample.startRed(t)
		p.fixSign("add.go")
		p.put("add.go", p.textOf("add.go")+unreachable)
		wantSaid(t, p.wants(3, "Task 2 of WI-1", "submit"), "The check lint fails.*unreachable code")
		p.change("add.go", unreachable, "")
		p.finish("WI-1")
	})
	t.Run("lint that failed before", func(t *testing.T) {
		p := goSample.with(testenv.Files{"old.go": "package sum\n" + unreachable}).startRed(t)
		p.fixSign("add.go")
		wantSaid(t, p.wants(0, "WI-1 is done", "submit"), "The last check is free of new failures.*excused: .?the check lint")
	})
	t.Run("types", func(t *testing.T) {
		p := vitestSample.with(testenv.Files{
			"package.json":  `{"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "*", "typescript": "*"}}`,
			"tsconfig.json": `{"files": ["add.js"], "compilerOptions": {"allowJs": true, "checkJs": true, "strict": false, "types": []}}`,
		}).startRed(t)
		p.fixSign("add.js")
		p.put("add.js", p.textOf("add.js")+"export const size = true.length\n")
		wantSaid(t, p.wants(3, "Task 2 of WI-1", "submit"), "The check types fails.*length")
	})
}

func TestRunnersRunOnlyAnApprovedPlan(t *testing.T) {
	p := goSample.start(t)
	p.begin("WI-1", goSample.plan("TestAdds"))
	p.wants(0, "cancelled", "cancel")
	p.runScript(`sed 's/^status: .*/status: rejected/' layers/plans/WI-1* > "$1" && cp "$1" layers/plans/WI-1*`, filepath.Join(p.home, "plan.md"))
	p.wants(1, "is rejected, so it is not approved", "exec", "plan-execute", "WI-1")
}

func TestRunnersRecordThatAnItemWasDoneByHand(t *testing.T) {
	p := goSample.start(t)
	p.begin("WI-1", goSample.plan("TestAdds"))
	p.wants(0, "cancelled", "cancel")
	p.wants(3, "though no gate has been passed?", "exec", "item-status", "WI-1", "done")
	p.wants(0, "WI-1 is done", "answer", "confirm")
	wantSaid(t, p.textOf("layers/data/items/WI-1.md"), "No gate was passed")
}
