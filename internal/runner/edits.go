package runner

// This file tells whether an edit has touched a test, and whether it has made one weaker.

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

// An Edit is one file before and after a change. A text is "" where the file did not exist.
type Edit struct {
	Path       string
	Old, New   string
	IsTestFile bool // all of it is tests, going by its path
	IsReported bool // a runner has reported tests in it
}

// MayHoldTests reports whether a file with this extension is in the language of some runner.
func MayHoldTests(extension string) bool {
	return slices.ContainsFunc(runners(), func(r *Runner) bool { return slices.Contains(r.extensions, extension) })
}

// testCode returns the pieces of one version of the file that are tests.
func (e Edit) testCode(source string) (pieces []string) {
	if source == "" {
		return nil
	}
	if e.IsTestFile {
		return []string{source}
	}
	for _, r := range runners() {
		if r.inlineTests != nil {
			pieces = append(pieces, r.inlineTests(e.Path, source, e.IsReported)...)
		}
	}
	return pieces
}

// TouchedTests returns the files in which a test that was there before has been changed or removed. To add a test, to
// move one to another of these files or to lay one out differently does not count.
func TouchedTests(edits []Edit) (paths []string) {
	kept := map[string]bool{}
	for _, e := range edits {
		for _, piece := range e.testCode(e.New) {
			kept[withoutLayout(piece)] = true
		}
	}
	for _, e := range edits {
		if slices.ContainsFunc(e.testCode(e.Old), func(piece string) bool { return !kept[withoutLayout(piece)] }) {
			paths = append(paths, e.Path)
		}
	}
	return paths
}

// Renamed returns the old names of the tests that a unified diff gives one of some new names. That is so where the line with
// the name has changed in nothing else, and the line after it has stayed: the test has been extended, and not replaced.
func Renamed(diff string, names []string) (oldNames []string) {
	lines := strings.Split(diff, "\n")
	for i := 1; i+2 < len(lines); i++ {
		removed, wasRemoved := strings.CutPrefix(lines[i], "-")
		added, wasAdded := strings.CutPrefix(lines[i+1], "+")
		if !wasRemoved || !wasAdded || !strings.HasPrefix(lines[i+2], " ") || strings.TrimSpace(lines[i+2]) == "" {
			continue
		}
		for _, name := range names {
			before, after, found := strings.Cut(added, SourceName(name))
			rest, startsAlike := strings.CutPrefix(removed, before)
			old, endsAlike := strings.CutSuffix(rest, after)
			if found && startsAlike && endsAlike && old != "" && Mentions(added, name) {
				oldNames = appendNew(oldNames, old)
			}
		}
	}
	return oldNames
}

// withoutLayout drops what a formatter adds and takes away: spaces, and commas before a closing bracket.
func withoutLayout(code string) string {
	return strings.NewReplacer(",)", ")", ",]", "]", ",}", "}").Replace(strings.Join(strings.Fields(code), ""))
}

var (
	assertion = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`\b(assert|expect\b|require\.|should\b|raises\b|verify\b|\w+\.(Error|Fatal|Fail))`)
	})
	literal = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`"[^"\n]*"|'[^'\n]*'|\b\d[\w.]*|\b(?i:true|false|none|nil|null)\b`)
	})
	// tableRow matches a line of a table of cases: a whole row, or one field or value of a row that takes several lines.
	tableRow = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s*([\[({"'\d]|\w+:\s|pytest\.param\().*,\s*$|@pytest\.mark\.parametrize|\.each\(\[`)
	})
	lineComment = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?m)^\s*(//[^/!]|#[^\[]).*$`) })
)

// WeakensTests reports whether edits leave the tests with fewer assertions, or without a value that an assertion or a row had.
// To rename what the tests call does neither. It goes by the words in the code, so it is a reason to look, and no proof.
func WeakensTests(edits []Edit) bool {
	var before, after []string
	for _, e := range edits {
		before = append(before, e.testCode(e.Old)...)
		after = append(after, e.testCode(e.New)...)
	}
	oldCode := lineComment().ReplaceAllString(strings.Join(before, "\n"), "")
	newCode := lineComment().ReplaceAllString(strings.Join(after, "\n"), "")
	if len(assertion().FindAllStringIndex(newCode, -1)) < len(assertion().FindAllStringIndex(oldCode, -1)) {
		return true
	}
	values := map[string]int{}
	for _, value := range literal().FindAllString(newCode, -1) {
		values[strings.Trim(value, `"'`)]++
	}
	for line := range strings.Lines(oldCode) {
		isMessage := containsAny(line, ".Error", ".Fatal") // In Go the value stands in the line above.
		isComparison := strings.Contains(line, "if ") && containsAny(line, "!=", "==")
		isAssertion := !isMessage && assertion().MatchString(line)
		if !isComparison && !isAssertion && !tableRow().MatchString(line) {
			continue
		}
		for _, value := range literal().FindAllString(line, -1) {
			value = strings.Trim(value, `"'`)
			values[value]--
			if values[value] < 0 {
				return true
			}
		}
	}
	return false
}
