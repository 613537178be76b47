package runner

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"strings"
)

func jest() *Runner {
	return &Runner{
		Name:       "jest",
		Files:      nodeFiles([]string{"**/__tests__/**", "**/__mocks__/**", "**/__snapshots__/**"}, "**/jest.{config,setup}.*"),
		startsAt:   startsJest,
		report:     JestReport,
		reportArgs: []string{"--json", `--outputFile="$LAYERS_REPORT"`, "--passWithNoTests"},
		junitEnv:   jestJUnitSettings,
		readCase:   readJestCase,
		locate:     suiteIsFile,
		extensions: nodeExtensions,
		Grain:      ByPath | ByName,
		narrow: func(c *Command, s Selection) string {
			if c.hasFlag("--reporters") { // That flag would take the paths for more reporters.
				return narrowByPattern(c, Selection{Names: s.Names}, "--testNamePattern", "-t")
			}
			return narrowByPattern(c, s, "--testNamePattern", "-t")
		},
	}
}

func startsJest(words []string) int {
	return max(programAt(words, "jest", "jest.js"), testCommandAt(words, "react-scripts"))
}

// jestJUnitSettings is for a check that uses jest-junit. Without these settings, jest-junit leaves out a file that does
// not load, and gives no test its own name.
func jestJUnitSettings(reportPath string, _ func(string) string) []string {
	return []string{
		"JEST_JUNIT_OUTPUT_FILE=" + reportPath, "JEST_JUNIT_REPORT_TEST_SUITE_ERRORS=true", "JEST_JUNIT_CLASSNAME={filepath}",
		"JEST_JUNIT_TITLE={classname}" + suiteSeparator + "{title}", "JEST_JUNIT_ANCESTOR_SEPARATOR=" + suiteSeparator,
	}
}

const jestLoadFailure = "Test suite failed to run"

// readJestCase takes the case by which jest-junit says that a file did not load.
func readJestCase(c *junitCase, suite string, t *tally) bool {
	if c.Class != jestLoadFailure {
		return false
	}
	t.unbuilt = true
	t.breaks(suite, c.test(suite).Message)
	return true
}

// A jestReport reads the file that `jest --json --outputFile` writes.
type jestReport struct {
	noReport
	root, path string
}

// A jestFile is the results of one test file.
type jestFile struct {
	Name, Status, Message string
	StartTime, EndTime    float64
	AssertionResults      []struct {
		AncestorTitles, FailureMessages []string
		Title, Status                   string
		Duration                        float64 // in milliseconds
	}
}

func (j *jestReport) finish(r *Result, _ string) (string, error) {
	text, err := readReportFile(j.path)
	if errors.Is(err, fs.ErrNotExist) {
		return r.Stdout, errors.New("it left no Jest report at $LAYERS_REPORT")
	}
	if err == nil && strings.Count(text, `"ancestorTitles"`) > maxTests {
		err = errTooMany
	}
	var report struct{ TestResults []jestFile }
	if err == nil {
		err = json.Unmarshal([]byte(text), &report)
	}
	if err == nil && report.TestResults == nil {
		err = errors.New("it has no testResults")
	}
	if err != nil {
		return r.Stdout, fmt.Errorf("its Jest report cannot be read: %w", err)
	}
	t := &tally{root: j.root}
	for _, file := range report.TestResults {
		file.gather(t)
	}
	return t.fill(r), nil
}

func (f *jestFile) gather(t *tally) {
	suite, _ := t.file(f.Name)
	suite = cmp.Or(suite, topSuite)
	anyFailed := false
	for _, result := range f.AssertionResults {
		name := strings.Join(append(result.AncestorTitles, result.Title), suiteSeparator)
		test := Test{Suite: suite, Name: name, Status: Skip, Seconds: result.Duration / 1000}
		switch result.Status {
		case "passed":
			test.Status = Pass
		case "failed":
			anyFailed = true
			test.Status, test.Message = Fail, withoutColours(strings.Join(result.FailureMessages, "\n"))
		}
		t.add(test)
	}
	if f.Status == "failed" && !anyFailed {
		t.unbuilt = t.unbuilt || len(f.AssertionResults) == 0
		t.breaks(suite, withoutColours(f.Message))
	}
}
