// Package runner knows the test runners. Each has one file, which says how to find the runner in a project, how to read
// a result for each test, how to run only some tests, and which files are tests or decide how tests run.
//
// The other files hold what runners share: report formats, the spelling of names, and how to look through a shell
// command, a makefile or an npm script to the runner behind it. Nothing here knows of sandboxes or of flows.
package runner

import (
	"path"
	"slices"
	"sync"
)

// The kinds of report.
const (
	NoReport       = "none"
	GoReport       = "go-json"
	JUnitReport    = "junit"
	TAPReport      = "tap"
	JestReport     = "jest-json"
	CargoReport    = "cargo"
	UnittestReport = "unittest"
)

// Reports returns the kinds of report, with the default first.
func Reports() []string {
	return []string{NoReport, GoReport, JUnitReport, TAPReport, JestReport, CargoReport, UnittestReport}
}

// A Runner is all that we know of one test runner. A function that is nil means that the runner needs nothing special.
type Runner struct {
	Name string
	Files

	// startsAt returns the index of the word with which a simple command starts the runner, or -1.
	startsAt func(words []string) int
	// detect proposes checks for a folder, or returns nil. The runners of Node share one, in npm.go.
	detect func(Folder) *Proposal

	// forGates returns a command from a makefile without what only serves a person who reads its output.
	forGates func(c *Command) string

	// report is the kind of report that init asks the runner for.
	report string
	// reportArgs are the arguments that ask for that report.
	reportArgs []string
	// argsFirst says that they must come straight after the runner's name, and not at the end.
	argsFirst bool
	// reportEnv asks for the same from the environment, where no argument can reach the runner. "-" means that it needs nothing.
	reportEnv string
	// reportFiles matches the JUnit files that the runner writes in the project, in place of $LAYERS_REPORT.
	reportFiles string
	// junitEnv returns variables that every JUnit check gets, since a command may hide which runner it starts.
	junitEnv func(reportPath string, getenv func(string) string) []string
	// readCase takes a JUnit test case that has this runner's marks, and reports whether it did.
	readCase func(c *junitCase, suite string, t *tally) bool
	// unreported says what it means that the runner printed this output and left no report.
	unreported func(output string) silence
	// locate returns the file that holds a test, or for Go its folder, relative to the folder of the command.
	locate func(f Folder) func(Test) string

	// extensions are those of the files that hold its tests.
	extensions []string
	// testsByFolder says that the runner picks a folder's tests together, and not a file's.
	testsByFolder bool
	// Grain says by what the runner can pick tests.
	Grain Grain
	// narrow returns a command line that runs only a selection of tests, or "" if this command cannot be narrowed.
	narrow func(c *Command, s Selection) string
	// near reports whether the tests in a place are neighbours of a changed file. By default they are if the names agree.
	near func(changed, place string) bool
	// afterCrash returns a command line that runs the tests which a crash kept from running, or "".
	afterCrash func(c *Command, r *Result) string
	// probe returns a command line that prints why the tests would not judge the code in root, and otherwise nothing.
	probe func(c *Command, inWorktree bool) string

	// inlineTests returns the tests in a file that may hold other code too. It is nil for a file of another language.
	inlineTests func(name, source string, isReported bool) []string
}

// Files says which files mean something to a runner. The lists hold globs.
type Files struct {
	Tests     []string
	Golden    []string            // expected output, which is regenerated when the code changes
	Settings  []string            // they decide how tests run
	Manifests []string            // they list dependencies
	LockFiles map[string][]string // by the name of the manifest that they follow
}

// A Grain is what a runner can pick tests by.
type Grain uint8

// The grains. A runner may have both.
const (
	ByPath Grain = 1 << iota
	ByName
)

// A Selection is the tests that a narrowed command is to run.
type Selection struct {
	Paths []string // test files, or for Go folders, relative to the folder of the command
	Names []string // as they stand in the source; with none, all tests in Paths
}

// A silence is what it means that a runner left no report.
type silence uint8

const (
	didNotRun   silence = iota
	didNotBuild         // the tests or the code did not compile or load
	hadNoTests
)

var registry struct {
	once sync.Once
	all  []*Runner
}

// runners lists every runner. Where a folder fits several, init names them in this order.
func runners() []*Runner {
	registry.once.Do(func() {
		registry.all = []*Runner{golang(), cargo(), pytest(), unittest(), maven(), gradle(), vitest(), jest(), mocha(), nodeTest()}
	})
	return registry.all
}

// general holds the files that belong to no one runner.
var general = Files{
	Tests: []string{"**/test/**", "**/tests/**", "**/*_{test,spec}.rb"},
	Golden: []string{
		"**/{golden,goldens,snapshots,expected,fixtures}/**", "**/*.{golden,snap,ambr}", "**/*.approved.*",
		"**/{test,tests}/**/*.{txt,out,output,expected,stdout,stderr,json,yaml,yml,xml,html,csv,sql}",
	},
	Manifests: []string{"**/Gemfile"},
	Settings: []string{
		"**/{Makefile,GNUmakefile,makefile,*.mk,justfile,Taskfile.y*ml}", ".github/workflows/**", ".gitlab-ci.yml",
		".mcp.json", "{.claude,.codex,.cursor,.vscode}/**", // An editor runs what these name, in no sandbox.
	},
}

// KnownFiles returns the files of all runners together. A project may mix languages, so they all apply to every project.
var KnownFiles = sync.OnceValue(func() Files {
	all := Files{LockFiles: map[string][]string{}}
	add := func(files Files) {
		all.Tests = appendNew(all.Tests, files.Tests...)
		all.Golden = appendNew(all.Golden, files.Golden...)
		all.Settings = appendNew(all.Settings, files.Settings...)
		all.Manifests = appendNew(all.Manifests, files.Manifests...)
		for manifest, locks := range files.LockFiles {
			all.LockFiles[manifest] = appendNew(all.LockFiles[manifest], locks...)
			for _, lock := range locks {
				all.Settings = appendNew(all.Settings, "**/"+lock)
			}
		}
	}
	for _, r := range runners() {
		add(r.Files)
	}
	add(general)
	return all
})

// LockFilesOf returns the places where the lock files of a manifest may be: beside it, or in a folder above it.
func LockFilesOf(manifest string) (places []string) {
	for dir := path.Dir(manifest); ; dir = path.Dir(dir) {
		for _, lock := range KnownFiles().LockFiles[path.Base(manifest)] {
			places = append(places, path.Join(dir, lock))
		}
		if dir == path.Dir(dir) {
			return places
		}
	}
}

// appendNew appends those items that a list does not have yet.
func appendNew(list []string, items ...string) []string {
	for _, item := range items {
		if !slices.Contains(list, item) {
			list = append(list, item)
		}
	}
	return list
}
