package runner

import (
	"cmp"
	_ "embed" // for the probe
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"
)

// pytest also runs the tests of unittest, and with pytest-django those of Django.
func pytest() *Runner {
	return &Runner{
		Name: "pytest",
		Files: Files{
			Tests:     []string{"**/{test_*,*_test,tests,conftest}.py"},
			Settings:  []string{"**/{pytest.ini,.pytest.ini,pytest.toml,tox.ini,noxfile.py,conftest.py,manage.py}"},
			Manifests: []string{"**/{pyproject.toml,setup.py,setup.cfg,requirements*.txt,Pipfile}"},
			LockFiles: map[string][]string{"pyproject.toml": {"uv.lock", "poetry.lock", "pdm.lock"}, "Pipfile": {"Pipfile.lock"}},
		},
		startsAt:    func(words []string) int { return programAt(words, "pytest", "py.test", "pytest-3") },
		detect:      detectPython,
		report:      JUnitReport,
		reportArgs:  []string{`--junitxml="$LAYERS_REPORT"`},
		reportEnv:   `PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=$LAYERS_REPORT"`,
		junitEnv:    pytestSettings,
		readCase:    readPytestCase,
		unreported:  pytestSilence,
		locate:      locateModule,
		extensions:  []string{".py"},
		Grain:       ByPath | ByName,
		narrow:      narrowPytest,
		probe:       probePython,
		inlineTests: pythonInlineTests,
	}
}

// pytestSettings keeps one broken module or one failure from hiding every test after it.
func pytestSettings(_ string, getenv func(string) string) []string {
	return []string{strings.TrimSpace("PYTEST_ADDOPTS=--continue-on-collection-errors --maxfail=0 " + getenv("PYTEST_ADDOPTS"))}
}

func readPytestCase(c *junitCase, suite string, t *tally) bool {
	notes := c.problems()
	switch {
	case len(notes) > 0 && notes[0].Message == "collection failure": // pytest could not import the module.
		t.unbuilt = true
		t.breaks(cmp.Or(strings.TrimPrefix(c.Class+"."+c.Name, "."), wholeRun), notes[0].Text)
	case c.Class == "pytest" && c.Name == "internal":
		t.breaks(wholeRun, c.test(suite).Message)
	default:
		return false
	}
	return true
}

func pytestSilence(output string) silence {
	if strings.Contains(output, "ImportError while loading conftest") {
		return didNotBuild
	}
	return didNotRun
}

// locateModule finds the file of a suite such as tests.test_a.TestK: the longest start of it that is a module.
func locateModule(f Folder) func(Test) string {
	return func(t Test) string {
		for parts := strings.Split(t.Suite, "."); len(parts) > 0; parts = parts[:len(parts)-1] {
			if file := path.Join(parts...) + ".py"; f.isFile(file) {
				return file
			}
		}
		return ""
	}
}

// pytestSwitches are the usual flags that take no value. After any other flag, a path may be that flag's value.
var pytestSwitches = []string{"-q", "-qq", "-v", "-vv", "-x", "-s", "-ra", "--quiet", "--verbose", "--strict-markers", "--doctest-modules"}

func narrowPytest(c *Command, s Selection) string {
	if !c.isDirect || len(s.Paths) == 0 {
		return ""
	}
	args := quoteAll(s.Paths)
	if len(s.Names) > 0 && !c.hasFlag("-k") && !slices.ContainsFunc(s.Names, isNoIdentifier) {
		args = append(args, "-k", quote(strings.Join(s.Names, " or ")))
	}
	isPath := func(i int) bool {
		isValue := i > 0 && strings.HasPrefix(c.args[i-1], "-") && !strings.Contains(c.args[i-1], "=") && !slices.Contains(pytestSwitches, c.args[i-1])
		return !isValue && c.Folder.has(c.args[i])
	}
	return c.replacing(isPath, args...)
}

// importsModule leaves the current folder off the path, so that none of the project's code runs.
const importsModule = "import sys; sys.path = [p for p in sys.path if p]; import "

// A pythonEnvironment is how a project's Python and its tools are started.
type pythonEnvironment struct {
	prefix string // stands before a tool's name
	python string
	has    func(module string) bool
}

func findPython(f Folder) pythonEnvironment {
	for _, venv := range []string{".venv", "venv", "env"} {
		if f.has(venv + "/bin/python") {
			python := venv + "/bin/python"
			has := func(module string) bool {
				return f.matches(venv+"/lib/*/site-packages/"+module) || f.Succeeds(f.Path("."), f.Path(python), "-B", "-c", importsModule+module)
			}
			return pythonEnvironment{venv + "/bin/", python, has}
		}
	}
	for _, manager := range []string{"uv", "poetry"} {
		if f.has(manager+".lock") && f.Installed(manager) {
			has := func(module string) bool {
				return strings.Contains(f.Read(manager+".lock"), `name = "`+strings.ReplaceAll(module, "_", "-")+`"`)
			}
			return pythonEnvironment{manager + " run ", manager + " run python", has}
		}
	}
	has := func(module string) bool {
		return f.Installed("python3") && f.Succeeds(f.Path("."), "python3", "-B", "-c", importsModule+module)
	}
	return pythonEnvironment{"", "python3", has}
}

func detectPython(f Folder) *Proposal {
	hasTests := f.matches("test*.py", "*_test.py", "test*/*.py", "test*/*/*.py", "*/test*.py", "*/test*/*.py", "src/*/test*/*.py")
	hasManifest := f.has("pyproject.toml", "setup.py", "setup.cfg", "pytest.ini", "tox.ini", "Pipfile", "manage.py")
	hasOwnTests := f.matches("test_*.py", "test*/*.py")
	if !hasManifest && !hasOwnTests && (readMakefile(f).rules["test"] != nil || !f.matches("*.py", "requirements*.txt")) {
		return nil
	}
	found := &Proposal{Language: "Python", isUnsure: !hasTests, needsRoot: !hasManifest}
	env := findPython(f)
	settings := "\n" + f.Read("pyproject.toml") + "\n" + f.Read("setup.cfg") + "\n" + f.Read("tox.ini") + "\n" + f.Read("pytest.ini")
	part, _ := Inspect(f, pythonTestCommand(f, env, settings, found)).askForReport(f)
	found.Tests = []Part{part}

	isConfigured := func(tool, file string) bool {
		return f.has(file, "."+file) || containsAny(settings, "\n[tool."+tool, "\n["+tool+"]")
	}
	if isConfigured("ruff", "ruff.toml") {
		found.Lint = append(found.Lint, env.prefix+"ruff check --no-fix .")
	}
	if isConfigured("flake8", "flake8") {
		found.Lint = append(found.Lint, env.prefix+"flake8"+excludeVenv(env))
	}
	if isConfigured("mypy", "mypy.ini") {
		scope := " ."
		if strings.Contains(settings+f.Read("mypy.ini"), "\nfiles =") { // The settings say what to check.
			scope = ""
		}
		found.Types = append(found.Types, env.prefix+"mypy"+scope)
	}
	return found
}

func excludeVenv(env pythonEnvironment) string {
	if venv, isVenv := strings.CutSuffix(env.prefix, "/bin/"); isVenv {
		return " --extend-exclude=" + venv
	}
	return ""
}

// pythonTestCommand chooses between pytest, unittest and Django's own runner, by what is installed and configured.
func pythonTestCommand(f Folder, env pythonEnvironment, settings string, found *Proposal) string {
	start := ""
	if f.matches("src/*/__init__.py") && env.prefix == "" { // With no environment of its own, the project may not be installed.
		start = `PYTHONPATH="src:$PYTHONPATH" `
	}
	if f.has("manage.py") && (!strings.Contains(settings, "DJANGO_SETTINGS_MODULE") || !env.has("pytest_django")) {
		return start + env.python + " manage.py test --noinput"
	}
	args := ""
	if !strings.Contains(settings, "python_files") && f.matches("tests.py", "*/tests.py", "*/*/tests.py") {
		args = ` -o python_files="test*.py *_test.py"` // unittest finds a tests.py, and pytest does not unless it is told to.
	}
	switch {
	case env.has("pytest"): // Unlike pytest itself, python -m puts the root on the path.
		return start + env.python + " -m pytest" + args
	case env.prefix == "" && f.Installed("pytest"):
		return cmp.Or(strings.Replace(start, "src:", "src:.:", 1), `PYTHONPATH=".:$PYTHONPATH" `) + "pytest" + args
	case !strings.Contains(settings, "pytest") && usesUnittest(f):
		return start + env.python + " -m unittest discover" + unittestStart(f)
	}
	found.note("pytest was not found. Install it for `%s`; it runs unittest's tests too.", env.python)
	return start + env.python + " -m pytest" + args
}

//go:embed python_probe.py
var pythonProbe string

// probePython asks the command's own Python from where it would import the project's code.
func probePython(c *Command, inWorktree bool) string {
	if !inWorktree && !c.Folder.has("src") {
		return ""
	}
	start, modes := "python3", ""
	if c.isDirect {
		words := c.call.words
		at := len(words) - len(c.args) - 1
		program := slices.IndexFunc(words[:at+1], func(w word) bool { return strings.HasPrefix(path.Base(w.text), "python") })
		if program >= 0 {
			start, modes = c.Line[c.call.start:words[program].end], " module"
		} else { // The Python of a bare pytest stands beside it.
			start = c.Line[c.call.start:words[at].start] + `"$(dirname "$(command -v ` + quote(words[at].text) + `)")/python3"`
		}
	}
	settings := c.Folder.Read("pyproject.toml") + c.Folder.Read("pytest.ini") + c.Folder.Read("setup.cfg") + c.Folder.Read("tox.ini") +
		c.Folder.Read("conftest.py") + c.Folder.Read("tests/conftest.py")
	if c.isDirect && !containsAny(settings, "pythonpath", "sys.path") { // Otherwise the tests set a path that the probe does not see.
		modes += " exact"
	}
	return "root=$PWD; cd " + quote(c.Folder.Path(".")) + " && " + start + " -B -c " + quote(pythonProbe) + ` "$root"` + modes
}

var pythonTest = sync.OnceValue(func() *regexp.Regexp {
	const function = `(?:[ \t]*@.*\n)*[ \t]*(?:async )?def test.*\n(?:[ \t].*\n|\n)*?(?:\n|\z)`
	const example = `[ \t]*>>>.*\n(?:[ \t]*[^\s"'>].*\n)*`
	return regexp.MustCompile(`(?m)^(?:` + function + `|` + example + `)`)
})

// pythonInlineTests returns the tests of a module that the usual globs do not take for a test file, if the runner reported
// some in it. A module with a test function is all tests. In any other, the tests are its doctest examples.
func pythonInlineTests(name, source string, isReported bool) []string {
	if path.Ext(name) != ".py" || !isReported {
		return nil
	}
	if containsAny(source, "def test", "def check_") && !strings.Contains(source, ">>>") {
		return []string{source}
	}
	return pythonTest().FindAllString(source+"\n", -1)
}
