package runner

import (
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

func cargo() *Runner {
	return &Runner{
		Name: "cargo",
		Files: Files{
			Settings:  []string{"**/{build.rs,rust-toolchain,rust-toolchain.toml}", "**/.cargo/config*"},
			Manifests: []string{"**/Cargo.toml"},
			LockFiles: map[string][]string{"Cargo.toml": {"Cargo.lock"}},
		},
		startsAt:    func(words []string) int { return testCommandAt(words, "cargo") },
		detect:      detectCargo,
		report:      CargoReport,
		reportArgs:  []string{"--no-fail-fast"},
		reportEnv:   "-",
		argsFirst:   true,
		locate:      locateRustTest,
		extensions:  []string{".rs"},
		Grain:       ByName,
		narrow:      narrowCargo,
		inlineTests: rustInlineTests,
	}
}

func detectCargo(f Folder) *Proposal {
	if !f.has("Cargo.toml") {
		return nil
	}
	scope := ""
	if strings.Contains(f.Read("Cargo.toml"), "[workspace]") {
		scope = " --workspace"
	}
	return &Proposal{
		Language: "Rust", coversBelow: true,
		Tests:  []Part{{Dir: f.Dir, Run: "cargo test" + scope + " --no-fail-fast", Report: CargoReport}},
		Lint:   []string{"cargo clippy" + scope + " -- -D warnings"},
		Writes: []string{path.Join(f.Dir, "Cargo.lock")},
	}
}

func narrowCargo(c *Command, s Selection) string {
	if slices.Contains(c.args, "--") {
		return c.with(quoteAll(s.Names)...)
	}
	return c.with(append([]string{"--"}, quoteAll(s.Names)...)...)
}

// locateRustTest guesses the file of a unit test from its module. It is only used to find neighbours, which go by the file's name.
func locateRustTest(Folder) func(Test) string {
	return func(t Test) string {
		if strings.HasSuffix(t.Suite, ".rs") {
			return t.Suite
		}
		modules := strings.Split(t.Name, "::")
		modules = slices.DeleteFunc(modules[:len(modules)-1], func(module string) bool { return module == "tests" || module == "test" })
		if len(modules) == 0 {
			return "src/lib.rs"
		}
		return "src/" + path.Join(modules...) + ".rs"
	}
}

// A cargoReport reads what `cargo test` prints. Cargo names each test program on standard error, and the program lists its
// tests on standard output, so the report needs both streams in their order.
type cargoReport struct {
	Lines
	tally
	seen     bool
	suite    string // the program that is running, or ""
	expected int    // how many tests it has announced
	listed   []Test
	open     string           // a test whose verdict has not come yet
	outputs  map[string]*Clip // what each failed test printed
	printing *Clip            // the output that is being read
}

var (
	cargoProgram = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\s+(?:Running (unittests )?(\S+) \(.*?([^/]+)-[0-9a-f]+(?:\.exe)?\)|Doc-tests (\S+))$`)
	})
	cargoTest = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^test (.+?)(?: - (?:should panic|compile fail|compile))? \.\.\. ?(.*)$`)
	})
	cargoCrash = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^thread '(.+)'.* has overflowed its stack`) })
)

func newCargoReport() *cargoReport {
	c := &cargoReport{}
	c.Lines = Lines{Max: maxOutput, Take: c.take, Full: func() bool { return len(c.tests)+len(c.listed) > maxTests }}
	return c
}

func (c *cargoReport) take(raw []byte) {
	line := strings.TrimRight(withoutColours(string(raw)), "\r\n")
	if parts := cargoProgram().FindStringSubmatch(line); parts != nil {
		c.begin(parts[1] != "", parts[2], parts[3], parts[4])
		return
	}
	if strings.HasPrefix(line, "error: could not compile") || strings.HasPrefix(line, "error: failed to run custom build command") {
		c.seen, c.unbuilt = true, true
	}
	if c.suite == "" {
		return
	}
	name, startsOutput := strings.CutPrefix(line, "---- ")
	switch {
	case strings.HasPrefix(line, "test result: "):
		c.end(line)
	case startsOutput && strings.HasSuffix(name, " stdout ----"):
		c.printing = NewClip(messageSize(len(c.detail) + len(c.outputs)))
		c.outputs[strings.TrimSuffix(name, " stdout ----")] = c.printing
	case line == "failures:" || line == "stack backtrace:":
		c.printing = nil
	case c.printing != nil:
		c.printing.add(line + "\n")
	default:
		c.takeListing(line)
	}
}

// begin starts a suite. Unit tests are named after their crate, and other tests after their file.
func (c *cargoReport) begin(isUnit bool, file, program, documented string) {
	c.end("")
	c.seen, c.suite, c.outputs = true, file, map[string]*Clip{}
	if isUnit {
		c.suite = program
	} else if documented != "" {
		c.suite = "doc-tests:" + documented
	}
}

func (c *cargoReport) takeListing(line string) {
	verdict := line
	if count, isCount := strings.CutPrefix(line, "running "); isCount && c.open == "" {
		number, _ := strconv.Atoi(strings.Fields(count + " 0")[0]) // Any other line that starts so adds nothing.
		c.expected += number
	} else if parts := cargoTest().FindStringSubmatch(line); parts != nil {
		c.open, verdict = parts[1], parts[2]
	} else if parts := cargoCrash().FindStringSubmatch(line); parts != nil {
		c.open = ""
		c.listed = append(c.listed, Test{Name: parts[1], Status: Fail, Message: line})
	}
	status, isVerdict := map[string]Status{"ok": Pass, "FAILED": Fail, "ignored": Skip}[strings.Split(verdict, ",")[0]]
	if c.open != "" && isVerdict {
		c.listed = append(c.listed, Test{Name: c.open, Status: status})
		c.open = ""
	}
}

// end takes the tests of the current program. summary is its last line, or "" if it ended without one.
func (c *cargoReport) end(summary string) {
	if c.suite == "" {
		return
	}
	var seconds float64
	if _, elapsed, found := strings.Cut(summary, "finished in "); found {
		seconds, _ = strconv.ParseFloat(strings.TrimSuffix(elapsed, "s"), 64) // The time only helps to pick neighbours.
	}
	if c.open != "" {
		c.listed = append(c.listed, Test{Name: c.open, Status: Fail, Message: "The program ended while this test ran."})
	}
	for _, test := range c.listed {
		test.Suite, test.Seconds = c.suite, seconds/float64(len(c.listed))
		if output := c.outputs[test.Name]; output != nil {
			test.Message = output.String()
		}
		c.add(test)
	}
	if len(c.listed) < c.expected {
		c.breaks(c.suite, fmt.Sprintf("It has %d tests, and reported %d.", c.expected, len(c.listed)))
	}
	c.expected, c.listed, c.open, c.printing = 0, nil, "", nil
	if summary == "" { // After a summary, more doctests of the same crate may follow.
		c.suite = ""
	}
}

func (c *cargoReport) finish(r *Result, _ string) (string, error) {
	c.Flush()
	c.end("")
	if !c.seen {
		return r.Stdout, errors.New("it printed no report of `cargo test`, which must not be given --quiet")
	}
	if c.unbuilt {
		c.broken, c.detail = append(c.broken, wholeRun), append(c.detail, r.Stdout)
	}
	return c.fill(r), nil
}

// rustToken matches what can hide a bracket, and the marks that start and end an item.
var rustToken = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)//[^\n]*|/\*.*?\*/|r##".*?"##|r#".*?"#|\br"[^"]*"|"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\[^']+|\\')'|[{}\[\]();]`)
})

// rustItems splits source text into its items, each with the attributes before it, and without comments.
func rustItems(source string) (items []string) {
	var item strings.Builder
	depth, copied := 0, 0
	for _, span := range rustToken().FindAllStringIndex(source, -1) {
		token := source[span[0]:span[1]]
		item.WriteString(source[copied:span[0]])
		copied = span[1]
		if strings.HasPrefix(token, "/") {
			continue
		}
		item.WriteString(token)
		switch token {
		case "{", "[", "(":
			depth++
		case "}", "]", ")":
			depth--
		}
		if depth == 0 && (token == "}" || token == ";") {
			items = append(items, strings.TrimSpace(item.String()))
			item.Reset()
		}
	}
	return items
}

var (
	rustTestMark = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`#\[(cfg\(.*\btest\b.*\)|[\w:]*test(_case)?(\(.*\))?)\]`)
	})
	rustModule  = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\bmod \w+\s*$`) })
	rustDocTest = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile("(?ms)^\\s*//[/!] ?```.*?```") })
)

// rustInlineTests returns the tests in a source file: each test function, the rest of each test module, and each example in a doc comment.
func rustInlineTests(name, source string, _ bool) []string {
	if path.Ext(name) != ".rs" {
		return nil
	}
	tests, _ := rustTestItems(source, false, 0)
	return append(tests, rustDocTest().FindAllString(source, -1)...)
}

// maxRustModules bounds the modules within modules that are looked into.
const maxRustModules = 8

// rustTestItems returns the tests among some items. The helpers of a test module count as one piece with the module's own
// attributes, since a new one can stand in for the code under test.
func rustTestItems(source string, inTests bool, depth int) (tests []string, helpers string) {
	for _, item := range rustItems(source) {
		head, body, _ := strings.Cut(item, "{")
		isMarked := rustTestMark().MatchString(head) && !strings.Contains(head, "not(test)")
		switch {
		case rustModule().MatchString(head) && depth < maxRustModules:
			inner, innerHelpers := rustTestItems(strings.TrimSuffix(body, "}"), inTests || isMarked, depth+1)
			tests = append(tests, inner...)
			if inTests || isMarked {
				tests = append(tests, head+innerHelpers)
			}
		case strings.HasPrefix(item, "use ") || item == ";":
		case isMarked:
			tests = append(tests, item)
		case inTests:
			helpers += "\n" + item
		}
	}
	return tests, helpers
}
