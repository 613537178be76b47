package main

// This file measures what a work item costs in runs of a slow test suite. The suite is a real one for pytest, and it
// keeps its own log of how many tests each run had, so no figure rests on what layers says of itself.

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"time"
)

const (
	// The suite has one test file for each module. Each test sleeps, so the suite takes a little over 12 seconds.
	suiteModules   = 40
	testsPerModule = 3
	testSeconds    = 0.1
	suiteTests     = suiteModules * testsPerModule

	// An item has a test task and an implement task for each of this many modules.
	modulesPerItem = 4

	// suiteCommand is what `layers init` chooses for this project, without the flag for the report.
	suiteCommand = `PYTHONPATH=".:$PYTHONPATH" pytest`
	suiteLog     = "runs.log"
)

// suiteHooks is the project's conftest.py. It adds a line to the log for each run, with the number of tests that ran.
const suiteHooks = `ran = []


def pytest_runtest_call(item):
    ran.append(item)


def pytest_sessionfinish():
    with open("` + suiteLog + `", "a") as log:
        print(len(ran), file=log)
`

// wholeRuns gives a job that does some items in a row, and counts the runs of the whole suite for the last of them.
func wholeRuns(items int) func(*site) (result, error) {
	return needing("pytest", func(s *site) (result, error) {
		if err := s.newSlowProject("project", items); err != nil {
			return result{}, err
		}
		var cost sample
		for number := 1; number <= items; number++ {
			var err error
			cost, err = s.executeItem("project", number)
			if err != nil {
				return result{}, err
			}
		}
		return result{ours: sample{runs: cost.runs}}, nil
	})
}

// timeInChecks times an item beside one bare run of the suite. Each round has a new project, of which layers remembers nothing.
func timeInChecks(s *site) (result, error) {
	round := 0
	item := func() (sample, error) {
		round++
		folder := fmt.Sprint("project-", round)
		if err := s.newSlowProject(folder, 1); err != nil {
			return sample{}, err
		}
		cost, err := s.executeItem(folder, 1)
		return sample{time: cost.time}, err
	}
	bare := &command{
		name:   "bare",
		args:   []string{"/usr/bin/env", "PATH=" + os.Getenv("PATH"), "sh", "-c", suiteCommand},
		inputs: slowSuite(),
		check:  func(output string) error { return holds(output, fmt.Sprintf(" %d passed", suiteTests)) },
	}
	if err := s.install(bare); err != nil {
		return result{}, err
	}
	r, err := slowRace(item, func() (sample, error) { return s.run(bare) })
	if err == nil && r.theirs.time < 10*time.Second {
		err = errors.New("the suite is meant to take over ten seconds")
	}
	return r, err
}

// needing gives a job that is left out, with a note, where a program is not installed.
func needing(program string, measure func(*site) (result, error)) func(*site) (result, error) {
	return func(s *site) (result, error) {
		if _, err := exec.LookPath(program); errors.Is(err, exec.ErrNotFound) {
			return result{skipped: true, note: "The rows that need " + program + " were not run, since it is not on PATH."}, nil
		}
		return measure(s)
	}
}

// executeItem takes an item from its approved plan to the archive, and commits the work as a person would.
func (s *site) executeItem(folder string, number int) (sample, error) {
	allTests := suiteTests + number*modulesPerItem
	cost, err := s.run(&command{
		name:  folder,
		args:  s.withGit("exec", "plan-execute", key(number)),
		fresh: files{suiteLog: ""},
		check: func(output string) error {
			return errors.Join(holds(output, fmt.Sprintf("The last check is green, %d passing.", allTests)), holds(output, key(number)+" is done"))
		},
	})
	if err != nil {
		return sample{}, err
	}
	cost.runs, err = countWholeRuns(s.path(folder, suiteLog))
	if err != nil {
		return sample{}, err
	}
	return cost, setUp(s.process(folder, "sh", "-c", gitCommit))
}

// countWholeRuns reads the suite's log. A run of half of the tests counts as whole, so that leaving out a few gains nothing.
func countWholeRuns(log string) (runs int, err error) {
	text, err := os.ReadFile(log)
	if err != nil {
		return 0, err
	}
	for _, line := range strings.Fields(string(text)) {
		tests, err := strconv.Atoi(line)
		if err != nil {
			return 0, err
		}
		if tests >= suiteTests/2 {
			runs++
		}
	}
	if runs == 0 {
		return 0, errors.New("the item is done, but the whole suite never ran")
	}
	return runs, nil
}

// newSlowProject commits a repository with the slow suite, some planned items, and a script that does their tasks.
func (s *site) newSlowProject(folder string, items int) error {
	project := slowSuite()
	project["layers.yaml"] = fmt.Sprintf("checks:\n  test: {run: '%s --junitxml=\"$LAYERS_REPORT\"', report: junit}\n"+
		"workers:\n  high: {kind: script, file: %s}\n", suiteCommand, scriptFile)
	var rows []item
	for number := 1; number <= items; number++ {
		plan, script := slowPlan(number)
		project[fmt.Sprintf("layers/plans/%s-halves.md", key(number))] = plan
		project[scriptFile] += script
		rows = append(rows, item{number, "Halve the parts", "parts", planned()})
	}
	project[poolFile] = pool(rows)
	if err := project.write(s.path(folder)); err != nil {
		return err
	}
	return setUp(s.process(folder, "sh", "-c", gitInit+" && "+gitCommit))
}

func slowSuite() files {
	project := files{
		".gitignore":        suiteLog + "\n__pycache__/\n.pytest_cache/\n",
		"conftest.py":       suiteHooks,
		"parts/__init__.py": "",
	}
	for module := range suiteModules {
		tests := fmt.Sprintf("import time\n\nfrom parts import part%d as part\n", module)
		for n := range testsPerModule {
			tests += slowTest(fmt.Sprintf("test_doubles_%d", n), fmt.Sprintf("part.double(%d) == %d", n, 2*n))
		}
		project[moduleFile(module)] = "def double(n):\n    return 2 * n\n"
		project[testFile(module)] = tests
	}
	return project
}

func moduleFile(module int) string { return fmt.Sprintf("parts/part%d.py", module) }

func testFile(module int) string { return fmt.Sprintf("tests/test_part%d.py", module) }

func slowTest(name, assertion string) string {
	return fmt.Sprintf("\n\ndef %s():\n    time.sleep(%g)\n    assert %s\n", name, testSeconds, assertion)
}

// slowPlan gives the plan of an item, and the script for its cards. Each pair of tasks adds a test and then a function
// to the existing files of one module.
func slowPlan(number int) (plan, script string) {
	var tasks, tests string
	addTask := func(task int, kind, file, old, replacement string) {
		tasks += fmt.Sprintf("| %d | Do step %[1]d | %s | %s | RT%d | — | not-started | — |\n", task, kind, file, (task+1)/2)
		script += fmt.Sprintf("- {card: [\"Task %d of %s:\"], calls: [edit: {path: %s, old: %q, new: %q}, finish: {summary: Done}]}\n",
			task, key(number), file, old, replacement)
	}
	for pair := 1; pair <= modulesPerItem; pair++ {
		module := number*modulesPerItem + pair
		name := fmt.Sprintf("test_halves_part%d", module)
		tests += fmt.Sprintf("| RT%d | Part %d halves | unit | %s | — | not-started |\n", pair, module, name)
		addTask(2*pair-1, "test", testFile(module), " as part\n", " as part\n"+slowTest(name, "part.halve(4) == 2"))
		addTask(2*pair, "implement", moduleFile(module), "2 * n\n", "2 * n\n\n\ndef halve(n):\n    return n // 2\n")
	}
	return planText(number, "planned", "Halve the parts.", tasks, tests), script
}
