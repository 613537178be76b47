package main

// The tests judge the code that we think they judge: in a worktree, and in the sandbox.

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"layers/internal/sandbox"
	"layers/internal/testenv"
	"layers/internal/workspace"
)

// fixInWorktree takes the sample's usual plan to the archive in a worktree. The checkout keeps its bug, so the required test
// passes only if it is the worktree's code that runs.
func (s sample) fixInWorktree(p *project) {
	p.t.Helper()
	place := regexp.MustCompile(`Work in: (.*)`).FindStringSubmatch(p.begin("WI-1", s.plan(s.name), "--worktree"))
	if place == nil {
		p.t.Fatal("no card says where to work")
	}
	tree := *p
	tree.root = place[1]
	tree.put(s.test, s.testsWith(s.newTest))
	p.wants(3, wentRed, "submit")
	tree.fixSign(s.code)
	tree.wants(0, "1 passed, 0 failed", "check", "test", s.name)
	p.finish("WI-1")
	wantSaid(p.t, p.textOf(s.code), "a - b")
	wantSaid(p.t, p.runScript(`git show "layers/WI-1:$1"`, s.code), `a \+ b`)
}

// The package app imports sums through the workspace's link, and sums imports a package that is installed.
func TestRunnersFollowWorkspaceLinksIntoAWorktree(t *testing.T) {
	t.Parallel()
	npmRoot := testenv.Files{"package.json": `{"private": true, "workspaces": ["packages/*"]}`}
	pnpmRoot := testenv.Files{"package.json": `{"private": true}`, "pnpm-workspace.yaml": "packages: ['packages/*']\n"}
	withVitest := func(link string) string {
		return `"scripts": {"test": "vitest"}, "devDependencies": {"vitest": "` + link + nodePackage("vitest") + `"}`
	}
	for name, c := range map[string]struct {
		sample
		manager, version, app string // version names a package of the workspace, and app is part of a manifest
		root                  testenv.Files
	}{
		"npm":                                   {vitestSample, "npm", "*", withVitest("file:"), npmRoot},
		"pnpm":                                  {vitestSample, "pnpm", "workspace:*", withVitest("link:"), pnpmRoot},
		"pnpm with no link out of the checkout": {nodeSample, "pnpm", "workspace:*", `"scripts": {"test": "node --test"}`, pnpmRoot},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.sample
			s.test, s.code = "packages/app/add.test.js", "packages/sums/index.js"
			s.tests = strings.NewReplacer("./add.js", "sums", "../add", "sums").Replace(s.tests)
			s.files = testenv.Files{
				"packages/app/package.json": `{"name": "app", "dependencies": {"sums": "` + c.version + `"}, ` + c.app + "}",
				"packages/sums/package.json": `{"name": "sums", "version": "1.0.0", "main": "index.js", ` +
					`"dependencies": {"zero": "file:../../zero-1.0.0.tgz"}}`,
				s.code: "const zero = require('zero')\nexports.add = (a, b) => zero + a - b\n",
			}
			s.install = func(p *project) {
				installTools(p)
				testenv.Write(t, p.home, testenv.Files{"zero/package.json": `{"name": "zero", "version": "1.0.0"}`, "zero/index.js": "module.exports = 0\n"})
				p.runScript(`npm pack "$HOME/zero" && "$1" install --offline --ignore-scripts`, c.manager)
			}
			s.fixInWorktree(s.with(c.root).start(t))
		})
	}
}

// installEditable makes a virtual environment that has the system's pytest, and the project as `pip install -e .` leaves it.
const installEditable = `python3 -m venv --without-pip --system-site-packages "$1"
for packages in "$1"/lib/*/site-packages; do echo "$PWD/src" > "$packages/__editable__.sums-1.0.pth"; done`

func packagedSample() sample {
	s := pytestSample
	s.code = "src/sums/__init__.py"
	s.tests = strings.Replace(s.tests, "from add", "from sums", 1)
	s.files = testenv.Files{"pyproject.toml": s.files["pyproject.toml"], s.code: pythonAdd}
	return s
}

func TestRunnersFollowAnEditableInstallIntoAWorktree(t *testing.T) {
	t.Parallel()
	t.Run("in .venv", func(t *testing.T) {
		s := packagedSample()
		s.install = func(p *project) { p.runScript(installEditable, ".venv") }
		s.fixInWorktree(s.start(t))
	})
	t.Run("outside the project", func(t *testing.T) {
		s := packagedSample()
		s.install = func(p *project) {
			venv := filepath.Join(p.home, "venv")
			p.runScript(installEditable, venv)
			p.env = append(p.env, "VIRTUAL_ENV="+venv, "PATH="+venv+"/bin:"+os.Getenv("PATH"))
		}
		s.fixInWorktree(s.start(t))
	})
}

func TestRunnersFindASubmoduleInAWorktree(t *testing.T) {
	s := goSample.with(testenv.Files{"add.go": "package sum\n\nimport \"sum/zero\"\n\nfunc Add(a, b int) int { return zero.Zero + a - b }\n"})
	s.install = func(p *project) {
		testenv.Write(t, p.home, testenv.Files{"zero/zero.go": "package zero\n\nconst Zero = 0\n"})
		p.runScript(`(cd "$HOME/zero" && git init -q && git add -A && git commit -qm start)
git -c protocol.file.allow=always submodule add -q "$HOME/zero" zero
rm -rf "$HOME/zero"`)
	}
	s.fixInWorktree(s.start(t))
}

// writesHome has a test that writes in the home directory, which the sandbox does not allow.
var writesHome = pytestSample.with(testenv.Files{
	"tests/test_home.py": "import pathlib\n\ndef test_saves():\n    (pathlib.Path.home() / 'saved').write_text('x')\n",
})

const onlyInSandbox = "test_saves fails only in the sandbox"

func needSandbox(t *testing.T) {
	t.Helper()
	settings, err := sandbox.Resolve(workspace.Sandbox{Kind: workspace.AutoSandbox})
	if err != nil || settings.Kind != workspace.NativeSandbox {
		t.Skip("this system has no sandbox")
	}
}

func TestRunnersAskOnceAboutATestThatFailsOnlyInTheSandbox(t *testing.T) {
	needSandbox(t)
	s := writesHome
	p := s.start(t)
	p.wants(0, "WI-1", "exec", "item-add", "It subtracts")
	wantSaid(t, p.wants(3, "The tests cannot guard this work in full", "exec", "work-run", "WI-1"), onlyInSandbox, "saved")
	p.wants(3, "Card for the planner", "answer", "go")
	p.handIn(s.plan(s.name))
	p.wants(3, "Task 1 of WI-1", "answer", "approve")
	p.put(s.test, s.testsWith(s.newTest))
	p.wants(3, wentRed, "submit")
	p.fixSign(s.code)
	wantSaid(t, p.wants(0, "WI-1 is done", "submit"), "The last check is free of new failures, 2 passing; excused")

	p.begin("WI-2", s.plan("test_more")) // The answer is remembered.
	if _, err := os.Stat(filepath.Join(p.home, "saved")); err == nil {
		t.Error("the test has written outside the sandbox")
	}
}

func TestRunnersAreJudgedByDoctor(t *testing.T) {
	t.Parallel()
	needSandbox(t)
	for name, c := range map[string]struct {
		sample
		code int
		want string
	}{
		"sound":               {goSample, 0, "1 passed, 0 failed"},
		"only in the sandbox": {writesHome, 1, onlyInSandbox},
		"a broken suite":      {pytestSample.with(testenv.Files{"tests/test_old.py": "import missing\n"}), 1, "test_old does not build.*No module named 'missing'"},
		"nothing passes":      {pytestSample.with(testenv.Files{"add.py": "def add(a, b):\n    return 0\n"}), 1, "No test passes"},
	} {
		t.Run(name, func(t *testing.T) {
			wantSaid(t, c.start(t).wants(c.code, "", "doctor", "--checks"), c.want)
		})
	}
}
