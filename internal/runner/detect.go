package runner

// This file chooses a project's checks, for init. Each runner's own file says what it would propose for one folder.

import (
	"fmt"
	"os"
	"path"
	"slices"
	"strings"
)

// A Part is one command of a check. A check has several where a repository has several languages or packages.
type Part struct {
	Dir    string // relative to the root
	Run    string
	Report string
}

// A Proposal is the checks for one language in one folder, or for a whole project.
type Proposal struct {
	Language    string   // for one folder
	Languages   []string // for a whole project
	Tests       []Part
	Lint, Types []string // commands that must all succeed
	Writes      []string // guarded files that the commands may change
	Notes       []string

	isUnsure    bool     // the signs of the language are also found where it only serves a tool, and it has no tests
	needsRoot   bool     // the signs are so weak that they count only in the root
	coversBelow bool     // the commands also test the projects of this language in the folders below
	covers      []string // or in these folders
}

func (p *Proposal) note(format string, args ...any) {
	p.Notes = append(p.Notes, fmt.Sprintf(format, args...))
}

// notProjects are the folders in which a manifest belongs to a sample, a tool or a dependency.
var notProjects = []string{
	"node_modules", "vendor", "third_party", "target", "build", "dist", "venv", "env", "testdata", "test", "tests", "fixtures", "e2e",
	"example", "examples", "samples", "demo", "demos", "templates", "doc", "docs", "website", "bench", "benches", "benchmarks", "fuzz", "tools", "scripts",
}

// maxProjectDepth is how far below the root a project of its own is looked for.
const maxProjectDepth = 2

// Detect proposes the checks of a project, with every language and package that has tests.
func Detect(root Folder) *Proposal {
	found := detectIn(root, nil, 0)
	if len(found) > 0 && found[0].folder.Dir == root.Dir {
		found[0].throughMake()
	}
	whole := &Proposal{}
	// With no sure proposal, the likeliest of the others is taken: the first that has a manifest.
	likeliest := -1
	if !slices.ContainsFunc(found, func(p placedProposal) bool { return !p.isUnsure }) {
		likeliest = max(slices.IndexFunc(found, func(p placedProposal) bool { return !p.needsRoot }), 0)
	}
	for i, p := range found {
		whole.Languages = appendNew(whole.Languages, p.Language)
		if !p.isUnsure || i == likeliest {
			whole.add(p)
		}
	}
	rules := readMakefile(root).rules
	hasReport := slices.ContainsFunc(whole.Tests, func(part Part) bool { return part.Report != NoReport })
	if !hasReport && rules["test"] != nil {
		part, _ := Inspect(root, "make test").askForReport(root)
		whole.Tests = []Part{part}
	}
	if rules["lint"] != nil && !containsAny(readMakefile(root).script([]string{"lint"}), "--fix", "--write", " install", "pre-commit") {
		whole.Lint = []string{"make lint"}
	}
	return whole
}

type placedProposal struct {
	*Proposal
	folder Folder
}

// detectIn returns the proposals for a folder and those below it. above holds the proposals for the folders above it.
func detectIn(f Folder, above []placedProposal, depth int) (found []placedProposal) {
	for _, r := range runners() {
		if r.detect == nil {
			continue
		}
		p := r.detect(f)
		if p == nil || depth > 0 && (p.needsRoot || p.isUnsure) {
			continue
		}
		if !slices.ContainsFunc(above, func(outer placedProposal) bool { return outer.includes(p.Language, f.Dir) }) {
			found = append(found, placedProposal{p, f})
		}
	}
	above = slices.Concat(above, found)
	entries, _ := os.ReadDir(f.Path(".")) // A folder that cannot be read has no projects.
	for _, entry := range entries {
		name := entry.Name()
		isRepository := f.has(path.Join(name, ".git"))
		if depth < maxProjectDepth && entry.IsDir() && !isRepository && !strings.ContainsAny(name[:1], "._") && !slices.Contains(notProjects, name) {
			found = append(found, detectIn(f.In(name), above, depth+1)...)
		}
	}
	return found
}

// includes reports whether the proposal's commands already test a project of a language in a folder below its own.
func (p placedProposal) includes(language, dir string) bool {
	isMember := slices.ContainsFunc(p.covers, func(member string) bool { return p.folder.In(member).Dir == dir })
	return p.Language == language && !p.isUnsure && (p.coversBelow || isMember)
}

// add takes in the proposal for one folder.
func (p *Proposal) add(other placedProposal) {
	inFolder := func(commands []string) []string {
		if other.folder.Dir == "." || len(commands) == 0 {
			return commands
		}
		return []string{"(cd " + quote(other.folder.Dir) + " && " + strings.Join(commands, " && ") + ")"}
	}
	p.Tests = append(p.Tests, other.Tests...)
	p.Lint = append(p.Lint, inFolder(other.Lint)...)
	p.Types = append(p.Types, inFolder(other.Types)...)
	p.Writes = append(p.Writes, other.Writes...)
	p.Notes = append(p.Notes, other.Notes...)
}

// throughMake takes the way in which `make test` starts the proposal's runner, to keep its flags and what it builds first.
// The language's usual command stays where the makefile is not understood, or starts a program that is not here.
func (p placedProposal) throughMake() {
	f := p.folder
	if len(p.Tests) != 1 || readMakefile(f).rules["test"] == nil {
		return
	}
	command := Inspect(f, readMakefile(f).plainCommand(f, "test"))
	if command.Runner == nil {
		command = Inspect(f, "make test")
	}
	usual := Inspect(f, p.Tests[0].Run)
	if command.Runner == nil || usual.Runner == nil || command.Runner.Name != usual.Runner.Name {
		return
	}
	program := command.call.words[0].text
	isUsable := f.Installed(program) || f.isFile(program)
	usesOwnEnvironment := usual.call.words[0].text != program && strings.Contains(usual.call.words[0].text, "/")
	if !isUsable || usesOwnEnvironment || !command.takesArgs && len(command.Scripts) == 0 {
		return
	}
	if command.Runner.forGates != nil && command.isDirect && command.takesArgs {
		command = Inspect(f, command.Runner.forGates(command))
	}
	if part, ok := command.askForReport(f); ok {
		p.Tests[0] = part
	}
}

// askForReport returns the command as a part of a check, changed so that its runner writes a report. If that cannot be
// done, the part is the command as it is, with no report.
func (c *Command) askForReport(f Folder) (part Part, ok bool) {
	part = Part{Dir: f.Dir, Run: c.Line, Report: NoReport}
	r := c.Runner
	if r == nil {
		return part, false
	}
	missing := slices.DeleteFunc(slices.Clone(r.reportArgs), func(arg string) bool { return slices.Contains(c.args, arg) })
	if r.Name == unittest().Name && programAt(c.call.texts(), "manage.py") >= 0 {
		missing = []string{"--verbosity=2"}
	}
	switch {
	case len(missing) == 0:
	case c.takesArgs && !r.argsFirst:
		part.Run = c.with(missing...)
	case c.takesArgs && c.isDirect:
		end := c.call.words[len(c.call.words)-len(c.args)-1].end
		part.Run = c.Line[:end] + " " + strings.Join(missing, " ") + c.Line[end:]
	case r.reportEnv == "-":
	case r.reportEnv != "":
		part.Run = c.Line[:c.call.start] + r.reportEnv + " " + c.Line[c.call.start:]
	default:
		return part, false
	}
	part.Report = r.report
	return part, true
}
