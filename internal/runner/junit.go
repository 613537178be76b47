package runner

import (
	"cmp"
	"encoding/xml"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"layers/internal/store"
)

// A junitReport reads the XML that the command left at $LAYERS_REPORT, which is a file or a folder of them. Maven and Gradle
// cannot be told where to report, so their files are read where they write them.
type junitReport struct {
	noReport
	root, path string
	inProject  string               // a glob of the runner's own report files, or ""
	stale      map[string]time.Time // when each of those was last written before the command started
}

func newJUnitReport(root, path string, r *Runner) *junitReport {
	j := &junitReport{root: root, path: path}
	if r != nil && r.reportFiles != "" {
		j.inProject = r.reportFiles
		j.stale = j.projectFiles()
	}
	return j
}

// projectFiles returns the runner's own report files, each with the time when it was written.
func (j *junitReport) projectFiles() map[string]time.Time {
	files := map[string]time.Time{}
	_ = filepath.WalkDir(j.root, func(name string, entry fs.DirEntry, err error) error { // What cannot be read is no report.
		if err != nil {
			return nil
		}
		inside := filepath.ToSlash(strings.TrimPrefix(name, j.root+string(filepath.Separator)))
		if entry.IsDir() && name != j.root && (entry.Name()[0] == '.' || entry.Name() == "node_modules" || entry.Name() == "classes") {
			return fs.SkipDir
		}
		if entry.Type().IsRegular() && doublestar.MatchUnvalidated(j.inProject, inside) {
			if info, err := entry.Info(); err == nil {
				files[name] = info.ModTime()
			}
		}
		return nil
	})
	return files
}

type junitSuite struct {
	XMLName xml.Name
	Name    string       `xml:"name,attr"`
	Suites  []junitSuite `xml:"testsuite"`
	Cases   []junitCase  `xml:"testcase"`
	Errors  []junitNote  `xml:"error"`
}

type junitCase struct {
	Name     string      `xml:"name,attr"`
	Class    string      `xml:"classname,attr"`
	Status   string      `xml:"status,attr"`
	File     string      `xml:"file,attr"`
	Time     string      `xml:"time,attr"`
	Failures []junitNote `xml:"failure"`
	Errors   []junitNote `xml:"error"`
	Skipped  []junitNote `xml:"skipped"`
}

type junitNote struct {
	Type    string `xml:"type,attr"`
	Message string `xml:"message,attr"`
	Text    string `xml:",chardata"`
}

func (n junitNote) String() string {
	if strings.Contains(n.Text, n.Message) {
		return n.Text
	}
	return n.Message + "\n" + n.Text
}

func (j *junitReport) finish(r *Result, _ string) (string, error) {
	files := j.files()
	if len(files) == 0 {
		return r.Stdout, errors.New("it left no JUnit report at $LAYERS_REPORT")
	}
	t := &tally{root: j.root, isJVM: j.inProject != ""}
	tests := 0 // and suites
	for _, name := range files {
		text, err := readReportFile(name)
		tests += max(strings.Count(text, "<test"), strings.Count(text, "<error")+strings.Count(text, "<failure")+strings.Count(text, "<skipped"))
		if err == nil && tests > maxTests {
			err = errTooMany
		}
		if err == nil {
			err = readJUnit(text, t)
		}
		if err != nil {
			return r.Stdout, fmt.Errorf("its JUnit report cannot be read: %w", err)
		}
	}
	detail := t.fill(r)
	if j.inProject != "" && r.Code != 0 && r.Count(Fail) > 0 { // The build may have failed for another reason too.
		detail += "\n" + Clipped(r.Stdout, maxMessage)
	}
	return detail, nil
}

// files returns the reports that the command has written, sorted.
func (j *junitReport) files() (files []string) {
	_ = filepath.WalkDir(j.path, func(name string, entry fs.DirEntry, err error) error { // The path need not exist.
		if err == nil && entry.Type().IsRegular() && filepath.Ext(name) == ".xml" {
			files = append(files, name)
		}
		return err
	})
	if files != nil || j.inProject == "" {
		return files
	}
	for name, written := range j.projectFiles() {
		if !written.Equal(j.stale[name]) {
			files = append(files, name)
		}
	}
	slices.Sort(files)
	return files
}

// readReportFile follows no link: the command could point one at a file that is hidden from it.
func readReportFile(name string) (string, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return "", err
	}
	if !info.Mode().IsRegular() {
		return "", fs.ErrNotExist
	}
	text, _, err := store.ReadFile(store.OS{}, name)
	return text, err
}

// withoutColours takes out colour codes and other control characters.
func withoutColours(text string) string { return notXML().ReplaceAllString(text, "") }

// notXML matches colour codes and the other characters that XML does not allow. Runners copy in what tests print.
var notXML = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(\x1b|&#27;|&#x0*1[bB];)(\[[\d;]*m)?|[\x00-\x08\x0b-\x1f\x{fffe}\x{ffff}]`)
})

func readJUnit(text string, t *tally) error {
	decoder := xml.NewDecoder(strings.NewReader(withoutColours(strings.ToValidUTF8(text, "\uFFFD"))))
	decoder.CharsetReader = func(_ string, input io.Reader) (io.Reader, error) { return input, nil } // it is UTF-8 by now
	for first := true; ; first = false {                                                             // a command may join several reports in one file
		var top junitSuite
		switch err := decoder.Decode(&top); {
		case errors.Is(err, io.EOF) && first:
			return errors.New("there is no XML in it")
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return err
		case top.XMLName.Local == "testsuites":
			top.gather("", t)
		case top.XMLName.Local == "testsuite":
			top.gather(top.Name, t)
		default:
			return fmt.Errorf("it starts with <%s>, not with <testsuites>", top.XMLName.Local)
		}
	}
}

func (s *junitSuite) gather(name string, t *tally) {
	for _, note := range s.Errors {
		t.breaks(cmp.Or(name, topSuite), note.String())
	}
	for _, c := range s.Cases {
		c.gather(name, t)
	}
	for _, inner := range s.Suites {
		inner.gather(strings.TrimPrefix(name+suiteSeparator+inner.Name, suiteSeparator), t)
	}
}

func (c *junitCase) problems() []junitNote { return slices.Concat(c.Failures, c.Errors) }

// test returns the case as the JUnit format means it.
func (c *junitCase) test(suite string) Test {
	// Node escapes a quote twice, and jest-junit starts a name with its groups even if there are none.
	name := strings.TrimPrefix(strings.ReplaceAll(c.Name, "&quot;", `"`), suiteSeparator)
	test := Test{Suite: c.Class, Name: name, Status: Pass}
	if seconds, err := strconv.ParseFloat(c.Time, 64); err == nil && seconds > 0 {
		test.Seconds = min(seconds, maxSeconds)
	}
	if c.Class == "" || c.Class == topSuite {
		test.Suite = cmp.Or(suite, topSuite)
	}
	notes := c.problems()
	switch {
	case len(c.Skipped) > 0 && (len(notes) == 0 || c.Skipped[0].Type == "todo"):
		test.Status, test.Message = Skip, c.Skipped[0].String()
	case len(notes) > 0:
		test.Status, test.Message = Fail, notes[0].String()
	case c.Status == "notrun" || c.Status == "skipped" || c.Status == "disabled":
		test.Status = Skip
	}
	return test
}

// maxSeconds bounds the time that a report can give one test, so that sums of times stay finite.
const maxSeconds = 1e6

// gather lets each runner take a case that has its marks, since a command may hide which runner wrote the report.
func (c *junitCase) gather(suite string, t *tally) {
	for _, r := range runners() {
		if r.readCase != nil && r.readCase(c, suite, t) {
			return
		}
	}
	test := c.test(suite)
	if test.Name == "" {
		t.breaks(wholeRun, cmp.Or(test.Message, "A test has no name, so the run may be cut short."))
		return
	}
	t.add(test)
}
