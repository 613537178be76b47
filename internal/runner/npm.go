package runner

// This file holds what the runners of Node share: package.json, its scripts, the package managers and their workspaces.

import (
	"encoding/json"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
	"go.yaml.in/yaml/v4"
)

var (
	nodeExtensions = []string{".js", ".jsx", ".ts", ".tsx", ".mjs", ".cjs", ".mts", ".cts"}
	nodeSuffix     = ".{js,jsx,ts,tsx,mjs,cjs,mts,cts}"
)

// nodeFiles returns the files that every runner of Node has, together with one runner's own.
func nodeFiles(tests []string, settings ...string) Files {
	return Files{
		Tests:     append([]string{"**/*.{test,spec}" + nodeSuffix}, tests...),
		Golden:    []string{"**/__snapshots__/**"},
		Settings:  append([]string{"**/{.npmrc,pnpm-workspace.yaml,tsconfig*.json}", "**/{babel,playwright}.config.*"}, settings...),
		Manifests: []string{"**/package.json"},
		LockFiles: map[string][]string{"package.json": {"package-lock.json", "pnpm-lock.yaml", "yarn.lock"}},
	}
}

// A nodePackage is what package.json says.
type nodePackage struct {
	Name                          string
	Scripts                       map[string]string
	Dependencies, DevDependencies map[string]string
	Workspaces                    json.RawMessage // a list of globs, or a record with that list under "packages"
	Main, Exports                 json.RawMessage
}

func readPackage(f Folder) (p nodePackage, err error) {
	err = json.Unmarshal([]byte(f.Read("package.json")), &p)
	if strings.Contains(p.Scripts["test"], "no test specified") { // npm init writes that.
		delete(p.Scripts, "test")
	}
	return p, err
}

func (p nodePackage) uses(name string) bool {
	return p.Dependencies[name]+p.DevDependencies[name] != ""
}

// npmScript returns the text of the script that a simple command runs through a package manager, with the scripts that run
// before it. separator is what must stand between the command and more arguments for the script.
func npmScript(f Folder, words []string) (script, separator string, isScript bool) {
	at := programAt(words, "npm", "pnpm", "yarn")
	if at < 0 {
		return "", "", false
	}
	rest := slices.DeleteFunc(slices.Clone(words[at+1:]), func(word string) bool { return word == "--silent" || word == "-s" })
	saysRun := len(rest) > 1 && (rest[0] == "run" || rest[0] == "run-script")
	if saysRun {
		rest = rest[1:]
	}
	if len(rest) == 0 {
		return "", "", false
	}
	p, _ := readPackage(f) // A file that cannot be read has no scripts.
	name, args := rest[0], rest[1:]
	if p.Scripts[name] == "" {
		return "", "", false
	}
	if path.Base(words[at]) == "pnpm" && !saysRun && len(args) == 0 { // `pnpm test` takes options for its own.
		separator = " --"
	}
	if path.Base(words[at]) == "npm" {
		dashes := slices.Index(args, "--")
		if dashes < 0 && len(args) > 0 { // An option such as --workspaces changes which scripts run.
			return "", "", false
		}
		if dashes < 0 {
			separator = " --"
		}
		args = args[dashes+1:]
	}
	return p.Scripts["pre"+name] + "\n" + strings.Join(append([]string{p.Scripts[name]}, quoteAll(args)...), " "), separator, true
}

// A packageManager is how npm, pnpm or Yarn is called.
type packageManager struct {
	name string
	exec string // runs a program of a dependency
	test string // runs the test script, and hands more arguments on to it
}

func managerOf(f Folder) packageManager {
	switch {
	case f.has("pnpm-lock.yaml", "pnpm-workspace.yaml"):
		return packageManager{"pnpm", "pnpm exec ", "pnpm run test"}
	case f.has("yarn.lock"):
		return packageManager{"yarn", "yarn run ", "yarn test"}
	}
	return packageManager{"npm", "npx ", "npm test"}
}

// workspaceFolders returns the folders of a workspace's packages, sorted.
func workspaceFolders(f Folder, p nodePackage) (dirs []string) {
	var listed struct{ Packages []string }
	if json.Unmarshal(p.Workspaces, &listed.Packages) != nil {
		_ = json.Unmarshal(p.Workspaces, &listed) // With neither form there is no workspace.
	}
	_ = yaml.Unmarshal([]byte(f.Read("pnpm-workspace.yaml")), &listed)
	for _, glob := range listed.Packages {
		glob, excludes := strings.CutPrefix(glob, "!")
		if excludes {
			dirs = slices.DeleteFunc(dirs, func(dir string) bool { return doublestar.MatchUnvalidated(path.Clean(glob), dir) })
			continue
		}
		found, _ := doublestar.Glob(os.DirFS(f.Path(".")), path.Join(glob, "package.json"), doublestar.WithNoFollow())
		for _, manifest := range found {
			if !strings.Contains(manifest, "node_modules/") && manifest != "package.json" {
				dirs = appendNew(dirs, path.Dir(manifest))
			}
		}
	}
	slices.Sort(dirs)
	return dirs
}

// detectNode proposes the checks of a folder with a package.json. In a workspace whose own test script starts no runner,
// each package that has a test script gets a command of its own.
func detectNode(f Folder) *Proposal {
	if !f.has("package.json") {
		return nil
	}
	found := &Proposal{Language: "Node"}
	root, err := readPackage(f)
	if err != nil {
		found.note("%s could not be read, so its commands are a guess: %v", path.Join(f.Dir, "package.json"), err)
	}
	manager := managerOf(f)
	if len(root.Dependencies)+len(root.DevDependencies) > 0 && !f.has("node_modules", ".pnp.cjs") {
		found.note("The packages of %s are not installed. Run `%s install`.", path.Join(f.Dir, "package.json"), manager.name)
	}
	found.covers = workspaceFolders(f, root)
	if Inspect(f, root.Scripts["test"]).Runner == nil {
		for _, dir := range found.covers {
			if member, _ := readPackage(f.In(dir)); member.Scripts["test"] != "" {
				found.Tests = append(found.Tests, nodeTestCommand(f.In(dir), member, manager))
			}
		}
	}
	if found.Tests == nil {
		found.Tests = []Part{nodeTestCommand(f, root, manager)}
		found.isUnsure = root.Scripts["test"] == "" && found.Tests[0].Report == TAPReport
	}
	// A build may be a part of the root's test script, which only counts if the tests go through that.
	usesRootScript := found.Tests[0].Dir == f.Dir && strings.Contains(found.Tests[0].Run, manager.test)
	isBuiltAlready := usesRootScript && strings.Contains(root.Scripts["pretest"]+root.Scripts["test"], "build")
	if build := manager.name + " run build"; !isBuiltAlready && needsBuild(f, root, found.covers) {
		if found.Tests[0].Dir != f.Dir {
			found.Tests = slices.Insert(found.Tests, 0, Part{Dir: f.Dir, Run: build, Report: NoReport})
		} else {
			found.Tests[0].Run = build + " && " + found.Tests[0].Run
		}
	}
	found.Lint, found.Types = nodeLinters(f, root, manager)
	return found
}

// nodeTestCommand believes the test script before the dependencies. It goes through the script where it can, to keep its settings.
func nodeTestCommand(f Folder, p nodePackage, manager packageManager) Part {
	script, own := p.Scripts["test"], manager.test
	command := Inspect(f, own)
	if direct := Inspect(f, script); direct.Runner != nil && direct.Runner.Name == nodeTest().Name && direct.takesArgs && p.Scripts["pretest"] == "" {
		command = direct // Node takes no option after a path, so the script itself is taken.
	}
	r := command.Runner
	if alone := withoutLinters(f, p, manager); r != nil && alone != "" {
		command = Inspect(f, alone)
	}
	if r != nil && !slices.ContainsFunc(command.args, isRival) {
		if part, ok := command.askForReport(f); ok {
			return part
		}
	}
	for _, candidate := range []*Runner{vitest(), jest(), mocha()} {
		if r == nil && p.uses(candidate.Name) {
			r = candidate
		}
	}
	switch {
	case r != nil && r.Name != nodeTest().Name:
		own = manager.exec + r.Name
	case script == "":
		own = "node --test"
	}
	part, _ := Inspect(f, own).askForReport(f)
	return part
}

// withoutLinters returns the runner's own command from a test script that lints or checks types first, and otherwise "".
// A new test often does not pass those before its code is written, and the runner would then never start.
func withoutLinters(f Folder, p nodePackage, manager packageManager) string {
	script := p.Scripts["pretest"] + "\n" + p.Scripts["test"]
	command := Inspect(f, script)
	if !command.isDirect || command.Runner == nil {
		return ""
	}
	before := script[:command.call.start]
	if !containsAny(before, "lint", "--noEmit", "typecheck", "type-check", "prettier", "standard") || strings.Contains(before, "build") {
		return ""
	}
	words := command.call.words
	start, end := words[0].start, words[len(words)-1].end
	if words[0].text == "node" {
		return script[command.call.start:end]
	}
	return script[command.call.start:start] + manager.exec + script[start:end]
}

// isRival reports whether an argument in a script would keep the runner from ending, or its report from where it belongs.
func isRival(word string) bool {
	return strings.HasPrefix(strings.TrimLeft(word, "-"), "watch") || strings.HasPrefix(word, "--outputFile")
}

// needsBuild reports whether one package of a workspace imports another's built files. The tests would then judge an old
// build, unless they start with a new one. Settings that lead imports to the sources make that needless.
func needsBuild(f Folder, root nodePackage, members []string) bool {
	if root.Scripts["build"] == "" {
		return false
	}
	settings, _ := doublestar.FilepathGlob(f.Path("{vitest,vite,jest}.{config,workspace,shared}.*"))
	for _, file := range settings {
		if containsAny(f.Read(path.Base(file)), "alias", "tsconfigPaths", "moduleNameMapper", "conditions") {
			return false
		}
	}
	var packages []nodePackage
	for _, dir := range members {
		member, _ := readPackage(f.In(dir))
		packages = append(packages, member)
	}
	return slices.ContainsFunc(packages, func(built nodePackage) bool {
		entry := string(built.Main) + string(built.Exports)
		isBuilt := containsAny(entry, "dist/", "build/") && !strings.Contains(entry, "src/")
		return isBuilt && slices.ContainsFunc(packages, func(user nodePackage) bool { return user.uses(built.Name) })
	})
}

func nodeLinters(f Folder, p nodePackage, manager packageManager) (lint, types []string) {
	if script := p.Scripts["lint"]; script != "" && !containsAny(script, "--fix", "--write") {
		lint = append(lint, manager.name+" run lint")
	}
	for _, name := range []string{"typecheck", "type-check", "types:check", "check-types", "test:types"} {
		if p.Scripts[name] != "" {
			return lint, []string{manager.name + " run " + name}
		}
	}
	if p.uses("typescript") && f.has("tsconfig.json") && !slices.Contains(strings.Fields(p.Scripts["lint"]), "tsc") {
		types = append(types, manager.exec+"tsc --noEmit")
	}
	return lint, types
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

// suiteIsFile locates the tests of a runner that names each suite after its file.
func suiteIsFile(Folder) func(Test) string {
	return func(t Test) string { return t.Suite }
}

// narrowByPattern adds files and a pattern for names to a command, for a runner whose flag takes a regular expression.
func narrowByPattern(c *Command, s Selection, flags ...string) string {
	if c.hasFlag(flags...) {
		return ""
	}
	args := quoteAll(s.Paths)
	if len(s.Names) > 0 {
		args = append(args, flags[0]+"="+quote(anyOfNames(s.Names)))
	}
	return c.with(args...)
}

// scriptInlineTests returns the tests of a JavaScript file that the usual globs do not take for a test file. With Vitest
// they may stand at the end of a source file. Otherwise the whole file is tests, if the runner reported some in it.
func scriptInlineTests(name, source string, isReported bool) []string {
	if !slices.Contains(nodeExtensions, path.Ext(name)) {
		return nil
	}
	if _, tests, found := strings.Cut(source, "if (import.meta.vitest)"); found {
		return []string{tests}
	}
	if isReported {
		return []string{source}
	}
	return nil
}
