package runner

// This file knows how people spell the names of tests, and how a test's name can change while it stays the same test.

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"
)

// ID returns the name under which a test is kept from one check to the next: its suite, a space and its name.
func (t Test) ID() string { return t.Suite + " " + t.Name }

// Is reports whether a name, as people write it for the test's runner, means this test. That is any end of its path:
// test_x, TestK::test_x, tests/test_a.py::TestK::test_x or group > name. With no [parameters] it means every case.
func (t Test) Is(wanted string) bool { return isTest(wanted)(t) }

func isTest(wanted string) func(Test) bool {
	wanted = asModulePath(wanted)
	endings := []string{spelling.Replace("::" + wanted + "[")}
	if name, parameters, found := strings.Cut(wanted, "["); found {
		endings = append(endings, spelling.Replace("::"+name+"["+asPython.Replace(strconv.QuoteToASCII(parameters))+"["))
	}
	return func(t Test) bool {
		return containsAny(spelling.Replace("::"+strings.ReplaceAll(t.Suite, ".", "::")+"::"+t.Name+"["), endings...)
	}
}

// asModulePath spells the file in a node id of pytest as the report does.
func asModulePath(wanted string) string {
	if file, rest, found := strings.Cut(wanted, ".py::"); found {
		return strings.ReplaceAll(file, "/", "::") + "::" + rest
	}
	return wanted
}

// asPython turns a quoted text into the ASCII in which pytest writes parameters.
var asPython = strings.NewReplacer(`\\`, `\\`, `\"`, `"`, `"`, "", `\u00`, `\x`)

var spelling = strings.NewReplacer(suiteSeparator, "::", " ", "_") // Go writes a subtest's spaces so.

// separators turns each mark that can stand between the parts of a test's path into one sign.
var separators = strings.NewReplacer(suiteSeparator, "\n", " › ", "\n", "::", "\n", "/", "\n", ".", "\n", "#", "\n", "$", "\n", "()", "", "[", "\n[")

func (t Test) segments() string { return separators.Replace("\n" + t.Suite + "\n" + t.Name + "\n") }

// Named returns the tests that a name means. It tries the readings of the name from the strictest to the loosest, and
// takes the first that fits any test: an id or the end of a path, a group, a template, and the words of a title or of its groups.
func Named(tests []Test, wanted string) (indexes []int) {
	wanted = strings.TrimSpace(wanted)
	exact := isTest(wanted)
	isExact := func(t Test) bool { return exact(t) || t.ID() == wanted }
	for _, means := range []func(Test) bool{isExact, isInGroup(wanted), fitsTemplate(wanted), endsTitle(wanted), isInJoinedGroup(wanted)} {
		for i := 0; means != nil && i < len(tests); i++ {
			if means(tests[i]) {
				indexes = append(indexes, i)
			}
		}
		if indexes != nil {
			break
		}
	}
	return indexes
}

// isInGroup reads a name as whole parts of a test's path: a describe block, a class, a module, a file or Class#method.
func isInGroup(wanted string) func(Test) bool {
	parts := separators.Replace("\n" + strings.TrimSuffix(asModulePath(wanted), ".py") + "\n")
	return func(t Test) bool { return strings.Contains(t.segments(), parts) }
}

// placeholder matches what a runner fills in for each row of a table: %s and its kin, $name, ${name} and {0}.
var placeholder = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`%[sdifjoOpc#$]|\$\{[^}]*\}|\$[\w#][\w.]*|\{\d*\}`) })

// pattern returns a regular expression for the names that a name or a template can give. Go and JavaScript read it alike.
func pattern(name string) string {
	pieces := placeholder().Split(name, -1)
	for i, piece := range pieces {
		pieces[i] = regexp.QuoteMeta(strings.ReplaceAll(piece, "%%", "%"))
	}
	return strings.Join(pieces, ".*")
}

func anyOfNames(names []string) string {
	patterns := make([]string, len(names))
	for i, name := range names {
		patterns[i] = pattern(name)
	}
	return strings.Join(patterns, "|")
}

// fitsTemplate reads a name as the template of a table of tests or of groups, such as "adds %i and %i".
func fitsTemplate(wanted string) func(Test) bool {
	if !placeholder().MatchString(wanted) || strings.TrimSpace(placeholder().ReplaceAllString(wanted, "")) == "" {
		return nil
	}
	template, err := regexp.Compile(`(?s)(^| > )` + pattern(wanted) + `( > |$)`)
	if err != nil { // The name is not UTF-8.
		return nil
	}
	return func(t Test) bool { return template.MatchString(t.Suite + suiteSeparator + t.Name) }
}

// endsTitle is for Mocha, which joins the titles of groups with spaces, so that nothing shows where one ends. A name that
// has groups in it is compared word by word. One that has none is too, but only with a test whose report shows no group.
func endsTitle(wanted string) func(Test) bool {
	words := " " + strings.ReplaceAll(wanted, suiteSeparator, " ")
	return func(t Test) bool {
		title := " " + strings.ReplaceAll(t.Name, suiteSeparator, " ")
		return title == words || strings.HasSuffix(title, words) && (strings.Contains(wanted, suiteSeparator) || t.Suite == topSuite)
	}
}

// isInJoinedGroup is for a group of Mocha's that stands within another, or holds one.
func isInJoinedGroup(wanted string) func(Test) bool {
	words := " " + strings.ReplaceAll(wanted, suiteSeparator, " ") + " "
	return func(t Test) bool {
		groups, _, _ := strings.Cut(t.Name, suiteSeparator)
		return strings.Count(t.Name, suiteSeparator) == 1 && strings.Contains(" "+groups+" ", words)
	}
}

var (
	// functionName matches a test that is a function, with its class or package before it and its row or subtest after it.
	functionName = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:(Test[\pL\pN_]*|Example[\pL\pN_]*|Fuzz[\pL\pN_]*)/.*|(?:[\pL\pN_.$]+[.#])?([\pL_][\pL\pN_]*)(?:\(\))?(?:\[.*)?)$`)
	})
	digits = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\d+`) })
)

// SourceName returns a test's name as its file has it: with no group before it, and no row or subtest after it.
func SourceName(wanted string) string {
	wanted = strings.TrimSpace(wanted)
	if at := strings.LastIndex(wanted, suiteSeparator); at >= 0 {
		return wanted[at+len(suiteSeparator):]
	}
	path, _, _ := strings.Cut(wanted, "[")
	if at := strings.LastIndex(path, "::"); at >= 0 {
		wanted = wanted[at+len("::"):]
	}
	if parts := functionName().FindStringSubmatch(wanted); parts != nil {
		return parts[1] + parts[2]
	}
	return wanted
}

// Mentions reports whether a text, such as a file or a diff, has a test's name in it as a whole word.
func Mentions(text, wanted string) bool {
	name := SourceName(wanted)
	for rest := text; name != ""; {
		before, after, found := strings.Cut(rest, name)
		if !found {
			return false
		}
		joinsBefore := strings.TrimRightFunc(before, isWordRune) != before
		joinsAfter := strings.TrimLeftFunc(after, isWordRune) != after
		if !joinsBefore && !joinsAfter {
			return true
		}
		rest = after
	}
	return false
}

func isWordRune(r rune) bool { return r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) }

func isNoIdentifier(name string) bool {
	return name == "" || strings.ContainsFunc(name, func(r rune) bool { return !isWordRune(r) })
}

// family returns what stays the same in a test's name when rows or lines are added above it: the name of its function,
// or else its title without the numbers in it.
func family(name string) string {
	if slices.Contains([]string{"Test", "Exam", "Fuzz"}, name[:min(4, len(name))]) {
		if parent, _, isSubtest := strings.Cut(name, "/"); isSubtest {
			return parent + "/"
		}
	}
	if function, _, isRow := strings.Cut(name, "["); isRow && !isNoIdentifier(function) {
		return function
	}
	if strings.HasPrefix(name, "[") { // Gradle names a row by its number and its values.
		return "["
	}
	if !isNoIdentifier(name) {
		return name
	}
	return digits().ReplaceAllString(name, "")
}
