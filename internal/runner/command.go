package runner

// This file looks through a shell command to the test runner behind it. It follows make targets, npm scripts and shell
// scripts, and it runs none of them.

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// maxIndirection bounds how many scripts and targets are followed, one within another.
const maxIndirection = 5

// A Command is a command line, and what it has been seen to run.
type Command struct {
	Line    string
	Runner  *Runner  // nil if none was seen, or several different ones
	Folder  Folder   // where the runner starts
	Scripts []string // the scripts in the project that it goes through, relative to the root

	call      call     // the simple command of Line that leads to the runner
	args      []string // the words after the runner's name, wherever the runner is started
	isDirect  bool     // call starts the runner itself
	takesArgs bool     // arguments that are added to call reach the runner, and no other runner starts
	separator string   // what must stand before those arguments
}

// A call is one simple command.
type call struct {
	start int // the offset of its first assignment or word
	words []word
	isEnd bool // nothing follows it in its text
}

// A word is an argument of a call. Its text has no quotes, and a variable stands in it as it is written.
type word struct {
	text       string
	start, end int
}

func (c call) texts() []string {
	texts := make([]string, len(c.words))
	for i, w := range c.words {
		texts[i] = w.text
	}
	return texts
}

// parseCalls returns the simple commands of a script in order, or none if it is not valid shell.
func parseCalls(script string) (calls []call) {
	file, err := syntax.NewParser().Parse(strings.NewReader(script), "")
	if err != nil {
		return nil
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		expr, isCall := node.(*syntax.CallExpr)
		if !isCall {
			return true
		}
		found := call{start: int(expr.Pos().Offset()), isEnd: strings.TrimSpace(script[expr.End().Offset():]) == ""}
		for _, arg := range expr.Args {
			found.words = append(found.words, word{unquote(script, arg.Parts), int(arg.Pos().Offset()), int(arg.End().Offset())})
		}
		if len(found.words) > 0 {
			calls = append(calls, found)
		}
		return false // A command substitution in an argument is not what the command is for.
	})
	return calls
}

func unquote(script string, parts []syntax.WordPart) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.SglQuoted:
			text.WriteString(part.Value)
		case *syntax.DblQuoted:
			text.WriteString(unquote(script, part.Parts))
		default:
			text.WriteString(script[part.Pos().Offset():part.End().Offset()])
		}
	}
	return text.String()
}

// quote makes one word of a text, whatever is in it.
func quote(text string) string { return "'" + strings.ReplaceAll(text, "'", `'\''`) + "'" }

func quoteAll(texts []string) []string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = quote(text)
	}
	return quoted
}

// Inspect finds out what a command line runs when it starts in a folder.
func Inspect(f Folder, line string) *Command { return inspect(f, line, 0) }

func inspect(f Folder, line string, depth int) *Command {
	found := &Command{Line: line, Folder: f}
	var scripts []string
	starts := 0
	for _, each := range parseCalls(line) {
		if words := each.texts(); words[0] == "cd" && len(words) == 2 {
			f = f.In(words[1])
			continue
		}
		inner := follow(f, each, depth)
		scripts = appendNew(scripts, inner.Scripts...)
		if inner.Runner == nil {
			continue
		}
		starts++
		if starts > 1 && (found.Runner == nil || found.Runner.Name != inner.Runner.Name) {
			inner.Runner = nil
		}
		found = inner
		found.Line, found.call = line, each
	}
	found.Scripts = scripts
	found.takesArgs = found.takesArgs && starts == 1 && found.Folder.has(".")
	return found
}

// follow finds the runner that one simple command starts, by itself or through a script.
func follow(f Folder, c call, depth int) *Command {
	words := c.texts()
	if depth > maxIndirection || slices.Contains([]string{"echo", "printf", "command", "which", "rm", "mkdir"}, words[0]) || slices.Contains(words, "install") {
		return &Command{}
	}
	if script, separator, isScript := npmScript(f, words); isScript {
		inner := inspect(f, script, depth+1)
		inner.takesArgs = inner.takesArgs && inner.call.isEnd && inner.separator == ""
		inner.isDirect, inner.separator = false, separator
		return inner
	}
	for _, r := range runners() {
		if at := r.startsAt(words); at >= 0 {
			return &Command{Runner: r, Folder: f, args: words[at+1:], isDirect: true, takesArgs: true}
		}
	}
	inner := &Command{}
	if dir, targets, isMake := makeTargets(words); isMake {
		inner = inspect(f.In(dir), readMakefile(f.In(dir)).script(targets), depth+1)
	} else if file, isShell := scriptFile(f, words); file != "" {
		if isShell {
			inner = inspect(f, f.Read(file), depth+1)
		}
		inner.Scripts = appendNew(inner.Scripts, path.Join(f.Dir, file))
	}
	inner.isDirect, inner.takesArgs = false, false
	return inner
}

// scriptFile returns the script of the project that a simple command runs, or "". A program in another language than
// the shell's counts only if its path says that it is about tests: otherwise it may be the product itself.
func scriptFile(f Folder, words []string) (file string, isShell bool) {
	program := path.Base(words[0])
	isShell = slices.Contains([]string{"sh", "bash", "dash", "zsh", ".", "source"}, program)
	file = words[0]
	if isShell || strings.HasPrefix(program, "python") || slices.Contains([]string{"node", "perl", "ruby"}, program) {
		at := slices.IndexFunc(words[1:], func(word string) bool { return !strings.HasPrefix(word, "-") })
		file = words[at+1]
	} else if !strings.Contains(file, "/") {
		return "", false
	}
	if path.IsAbs(file) || !filepath.IsLocal(path.Join(f.Dir, file)) || !f.isFile(file) {
		return "", false
	}
	firstLine, _, _ := strings.Cut(f.Read(file), "\n")
	isShell = isShell || strings.HasPrefix(firstLine, "#!") && strings.Contains(firstLine, "sh")
	if !isShell && !strings.Contains(strings.ToLower(file), "test") {
		return "", false
	}
	return path.Clean(file), isShell
}

// programAt returns the index of the first word that names one of some programs, in any folder, or -1.
func programAt(words []string, programs ...string) int {
	return slices.IndexFunc(words, func(word string) bool { return slices.Contains(programs, path.Base(word)) })
}

// testCommandAt returns the index of the word "test" if it follows a program, with at most options between them, or -1.
func testCommandAt(words []string, program string) int {
	start := programAt(words, program)
	for i := start + 1; start >= 0 && i < len(words); i++ {
		if words[i] == "test" {
			return i
		}
		if !strings.HasPrefix(words[i], "-") && !strings.HasPrefix(words[i], "+") {
			break
		}
	}
	return -1
}

// hasFlag reports whether the runner is given one of some flags, with or without a value after an equals sign.
func (c *Command) hasFlag(flags ...string) bool {
	return slices.ContainsFunc(c.args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		return slices.Contains(flags, name)
	})
}

// with returns the command line with more arguments for the runner. They are shell text, so the caller quotes them.
func (c *Command) with(args ...string) string {
	return c.replacing(func(int) bool { return false }, args...)
}

// replacing is like with, and also takes out some of the runner's own arguments, by their index. It can take one out
// only where the command starts the runner directly.
func (c *Command) replacing(drops func(index int) bool, args ...string) string {
	words := c.call.words
	first := len(words) - len(c.args)
	var line strings.Builder
	copied := 0
	for i := range c.args {
		if c.isDirect && drops(i) {
			line.WriteString(c.Line[copied:words[first+i-1].end])
			copied = words[first+i].end
		}
	}
	end := words[len(words)-1].end
	line.WriteString(c.Line[copied:end])
	if len(args) > 0 {
		line.WriteString(c.separator + " " + strings.Join(args, " "))
	}
	return line.String() + c.Line[end:]
}

// CanNarrow reports whether arguments that pick tests would reach the runner.
func (c *Command) CanNarrow() bool { return c.Runner != nil && c.takesArgs }

// Narrowed returns a command line that runs only a selection of tests, or "" if the command's own arguments rule that out.
func (c *Command) Narrowed(s Selection) string { return c.Runner.narrow(c, s) }

// Owns reports whether a file or a folder, given relative to the root, is in the runner's folder and language.
func (c *Command) Owns(name string) bool {
	isInside := c.Folder.Dir == "." || strings.HasPrefix(name+"/", c.Folder.Dir+"/")
	isFolder := c.Runner.testsByFolder && !(Folder{Root: c.Folder.Root}).isFile(name)
	return isInside && (isFolder || slices.Contains(c.Runner.extensions, path.Ext(name)))
}

// CanPick reports whether a place can be part of a selection. A runner that is given a missing path would fail.
func (c *Command) CanPick(place string) bool {
	return c.Runner.reportFiles != "" || c.Folder.has(place) // Maven and Gradle pick by the name of the class alone.
}

// Near reports whether the tests in a place are neighbours of a changed file. Both paths are relative to the root.
func (c *Command) Near(changed, place string) bool {
	if c.Runner.near != nil {
		return c.Runner.near(changed, place)
	}
	return subjectOf(changed) == subjectOf(place)
}

// subjectOf returns what a file is about, going by its name: calc for calc.py, test_calc.py, calc.spec.ts or CalcTest.java.
func subjectOf(file string) string {
	name, _, _ := strings.Cut(path.Base(file), ".")
	if slices.Contains([]string{"index", "__init__", "mod"}, name) {
		name = path.Base(path.Dir(file))
	}
	name = strings.TrimPrefix(strings.ToLower(name), "test")
	name = strings.TrimSuffix(strings.TrimSuffix(name, "tests"), "test")
	return strings.Trim(name, "_-")
}

// PlaceOf returns the place in which a changed file's own tests are, or "" if it holds none. That is the file itself
// if it is a test file of this runner, and for Go its folder.
func (c *Command) PlaceOf(changed string, isTestFile bool) string {
	if !isTestFile {
		return ""
	}
	if c.Runner.testsByFolder {
		return path.Dir(changed)
	}
	return changed
}

// Probe returns a command line that prints why the tests would not judge the code under the root, or "" if the runner
// always takes the code from the folder that it starts in. The probe reads $LAYERS_CHECKOUT, which names the checkout.
func (c *Command) Probe(inWorktree bool) string {
	if c.Runner == nil || c.Runner.probe == nil {
		return ""
	}
	return c.Runner.probe(c, inWorktree)
}

// Finder returns a command that succeeds if the shell can find the first program of a part. It runs nothing of that.
func Finder(part Part) []string {
	program := "true"
	if calls := parseCalls(part.Run); len(calls) > 0 && !strings.ContainsAny(calls[0].words[0].text, "$`~") {
		program = calls[0].words[0].text
	}
	return []string{"/bin/sh", "-c", `cd "./$1" && command -v "$0" >/dev/null || { echo "$0 is not found"; exit 1; }`, program, part.Dir}
}

// reportSigns has, for some kinds of report, what a command usually holds if it asks a runner for one, and an example.
var reportSigns = map[string]struct{ sign, example string }{
	GoReport:    {"json", "go test -json ./..."},
	JUnitReport: {"LAYERS_REPORT", `pytest --junitxml="$LAYERS_REPORT"`},
	JestReport:  {"LAYERS_REPORT", `jest --json --outputFile="$LAYERS_REPORT"`},
	TAPReport:   {"tap", "node --test --test-reporter=tap"},
}

// MissingReport returns an example of a command that asks for a part's report, if the part's own does not seem to. Otherwise it returns "".
func MissingReport(root string, part Part) string {
	wanted := reportSigns[part.Report]
	r := Inspect(Folder{Root: root, Dir: part.Dir}, part.Run).Runner
	if strings.Contains(part.Run, wanted.sign) || r != nil && r.reportFiles != "" {
		return ""
	}
	return wanted.example
}
