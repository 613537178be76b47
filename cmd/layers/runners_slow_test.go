package main

import (
	"strings"
	"testing"

	"layers/internal/testenv"
)

// slowSample has a test that makes the suite slow and notes each of its runs, and a quick one that is no neighbour of what it tests.
var slowSample = pytestSample.with(testenv.Files{
	"tests/test_slow.py": `import os, time

def test_slow():
    os.makedirs("scratch", exist_ok=True)
    with open("scratch/runs", "a") as runs:
        runs.write("run\n")
    time.sleep(3.1)
`,
	"words.py":          "GREETING = 'hello'\n",
	"tests/test_far.py": "import words\n\ndef test_greeting():\n    assert words.GREETING == 'hello'\n",
})

func (p *project) wantWholeRuns(want int) {
	p.t.Helper()
	if got := strings.Count(p.textOf("scratch/runs"), "\n"); got != want {
		p.t.Fatalf("the whole suite has run %d times, want %d", got, want)
	}
}

func TestRunnersRunASlowSuiteTwiceForAnItemAndOnceForTheNext(t *testing.T) {
	s := slowSample
	p := s.start(t)
	p.begin("WI-1", s.plan(s.name))
	p.wantWholeRuns(1)
	p.put(s.test, s.testsWith(s.newTest))
	p.wants(3, wentRed, "submit")
	p.wantWholeRuns(1)
	p.fixSign(s.code)
	wantSaid(t, p.finish("WI-1"), "The last check is green, 4 passing")
	p.wantWholeRuns(2)

	p.git("add -A", "commit -qm first")
	p.begin("WI-2", s.plan("test_takes_text"))
	p.put(s.test, s.testsWith(s.newTest+"\ndef test_takes_text():\n    assert add('2', 3) == 5\n"))
	p.wants(3, wentRed, "submit")
	p.wantWholeRuns(2)
	p.change(s.code, "a + b", "int(a) + b")
	wantSaid(t, p.finish("WI-2"), "The last check is green, 5 passing")
	p.wantWholeRuns(3)
}

func TestRunnersSendARegressionBackToItsTask(t *testing.T) {
	s := slowSample
	p := s.start(t)
	p.begin("WI-1", `
tasks:
  - {task: Test the sum, kind: test, files: [tests/test_add.py], tests: [test_adds]}
  - {task: Fix the sign, kind: implement, files: [add.py, words.py], tests: [test_adds]}
  - {task: Describe it, kind: other, files: [notes.py]}
tests: [{description: It adds, test: test_adds}]
`)
	p.put(s.test, s.testsWith(s.newTest))
	p.wants(3, wentRed, "submit")
	p.fixSign(s.code)
	p.change("words.py", "hello", "hullo")
	p.wants(3, "Task 2 is done", "submit")
	p.put("notes.py", "NOTE = 'It adds.'\n")
	wantSaid(t, p.wants(3, "task 2 goes back to its worker", "submit"), "Task 2 of WI-1", "test_greeting passed before, and now it fails")
	p.wantWholeRuns(2)

	p.change("words.py", "hullo", "hello")
	p.finish("WI-1")
	p.wantWholeRuns(3)
}
