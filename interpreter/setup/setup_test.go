package setup

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"layers/examples"
	"layers/internal/runner"
	"layers/internal/testenv"
	"layers/internal/workspace"
)

type files = testenv.Files

// initIn sets up a folder with some files, on a machine with some programs. Its python3, if any, has pytest.
func initIn(t *testing.T, files files, programs string, options Options) (*Result, *workspace.Config) {
	t.Helper()
	dir := t.TempDir()
	testenv.Write(t, dir, files)
	r, err := Init(t.Context(), dir, options, World{
		Installed: func(program string) bool { return slices.Contains(strings.Fields(programs), program) },
		Succeeds:  func(string, ...string) bool { return true },
	})
	if err != nil {
		t.Fatal(err)
	}
	after := testenv.Read(t, dir)
	config, err := workspace.ReadConfig(after[workspace.ConfigFile])
	if delete(after, workspace.ConfigFile); err != nil || !cmp.Equal(files, after) {
		t.Fatalf("the error is %v, and the other files are %v", err, after)
	}
	return r, config
}

func npm(script string, dependencies ...string) files {
	var list []string
	for _, name := range dependencies {
		list = append(list, `"`+name+`": "1"`)
	}
	return files{"package.json": `{"scripts": {"test": "` + script + `"}, "devDependencies": {` + strings.Join(list, ", ") + `}}`}
}

func TestChecksAreFound(t *testing.T) {
	const (
		goTest, nodeTest = "go-json: go test -json ./...", "tap: node --test --test-reporter=tap"
		junit            = ` --junitxml="$LAYERS_REPORT"`
		vitest           = ` --run --reporter=junit --outputFile="$LAYERS_REPORT" --passWithNoTests`
		jest             = `jest-json: npm test -- --json --outputFile="$LAYERS_REPORT"`
		mocha            = ` --reporter=xunit --reporter-option=output="$LAYERS_REPORT"`
		barePytest       = `junit: PYTHONPATH=".:$PYTHONPATH" pytest` + junit
	)
	for _, c := range []struct {
		name                       string
		files                      files
		programs, test, lint, note string
	}{
		{"nothing", files{}, "", "", "", "No test command was found"},
		{"go", files{"go.mod": ""}, "golangci-lint", goTest, "go vet ./...", ""},
		{"golangci", files{"go.mod": "", ".golangci.yml": ""}, "golangci-lint", goTest, "golangci-lint run ./...", ""},
		{"golangci not installed", files{"go.mod": "", ".golangci.yml": ""}, "", goTest, "go vet ./...", ""},
		{"go and make", files{"go.mod": "", "Makefile": "test:\nvet lint: tools\n"}, "", goTest, "make lint", ""},
		{"several", files{"go.mod": "", "package.json": "{}", "setup.py": ""}, "", goTest, "go vet ./...", ""},
		{"rust", files{"Cargo.toml": ""}, "", "cargo: cargo test --no-fail-fast", "cargo clippy -- -D warnings", ""},
		{"make", files{"Makefile": "test: all\r\n", "tool.py": ""}, "", "none: make test", "", "has no report"},
		{"no such targets", files{"Makefile": ".PHONY: test\ntest := 1\nunit-test:\n\techo test:\n# lint:\nlint-all:"}, "", "", "", ""},

		{"node", files{"package.json": "{}"}, "", nodeTest, "", ""},
		{"npm init", npm(`echo \"Error: no test specified\" && exit 1`), "", nodeTest, "", ""},
		{"broken package.json", files{"package.json": "{"}, "", nodeTest, "", "could not be read"},
		{"node with paths", npm("node --test spec/", "mocha"), "", nodeTest + " spec/", "", ""},
		{"vitest", npm("vitest", "vitest"), "", "junit: npm test --" + vitest, "", "Run `npm install`"},
		{"vitest that watches", npm("vitest --watch"), "", "junit: npx vitest" + vitest, "", ""},
		{"vitest with no script", npm("", "vitest"), "", "junit: npx vitest" + vitest, "", ""},
		{"jest", npm("jest --passWithNoTests", "jest-junit"), "", jest, "", ""},
		{"jest alone", npm("jest", "jest"), "", jest + " --passWithNoTests", "", ""},
		{"mocha first", npm("mocha && eslint ."), "", "junit: npx mocha" + mocha, "", ""},
		{"another runner", npm("ava"), "", "none: npm test", "", "has no report"},
		{"yarn", files{"yarn.lock": "", "test/a.js": "", "package.json": `{"scripts": {"test": "mocha"}}`}, "", "junit: yarn test" + mocha, "", ""},
		{"pnpm", files{"pnpm-lock.yaml": "", "tsconfig.json": "", "package.json": `{"scripts": {"lint": "eslint"}, "dependencies": {"typescript": "5"}}`},
			"", nodeTest, "pnpm run lint; types: pnpm exec tsc --noEmit", ""},
		{"node with a python tool", files{"package.json": "{}", "requirements.txt": ""}, "", nodeTest, "", ""},

		{"python", files{"app.py": ""}, "python3", "junit: python3 -m pytest" + junit, "", ""},
		{"no pytest", files{"pyproject.toml": ""}, "", "junit: python3 -m pytest" + junit, "", "pytest was not found"},
		{"pytest with no python3", files{"pyproject.toml": ""}, "pytest", barePytest, "", ""},
		{"venv", files{"pyproject.toml": "[tool.ruff.lint]\n[tool.mypy]", ".venv/bin/python": ""}, "python3",
			"junit: .venv/bin/python -m pytest" + junit, ".venv/bin/ruff check --no-fix .; types: .venv/bin/mypy .", ""},
		{"uv", files{"pyproject.toml": "", "uv.lock": "", ".flake8": ""}, "uv", "junit: uv run python -m pytest" + junit, "uv run flake8", ""},
		{"poetry", files{"pyproject.toml": "", "poetry.lock": ""}, "poetry", "junit: poetry run python -m pytest" + junit, "", ""},
	} {
		t.Run(c.name, func(t *testing.T) {
			r, config := initIn(t, c.files, c.programs, Options{})
			test := strings.TrimPrefix(config.Checks["test"].Report+": "+config.Checks["test"].Run, ": ")
			lint := config.Checks["lint"].Run
			if types := config.Checks["types"].Run; types != "" {
				lint += "; types: " + types
			}
			if diff := cmp.Diff([]string{c.test, c.lint}, []string{test, lint}); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if notes := strings.Join(r.Notes, "\n"); !strings.Contains(notes, c.note) {
				t.Errorf("the notes lack %q:\n%s", c.note, notes)
			}
		})
	}
}

func TestEachPartOfACheckIsWritten(t *testing.T) {
	r, config := initIn(t, files{"go.mod": "", "core/Cargo.toml": ""}, "", Options{})
	want := []runner.Part{
		{Dir: ".", Run: "go test -json ./...", Report: "go-json"},
		{Dir: "core", Run: "cargo test --no-fail-fast", Report: "cargo"},
	}
	if diff := cmp.Diff(want, config.Checks["test"].Parts); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
	if !slices.Equal(r.Languages, []string{"Go", "Rust"}) {
		t.Errorf("the languages are %v", r.Languages)
	}
	if lint := config.Checks["lint"].Run; lint != "go vet ./... && (cd 'core' && cargo clippy -- -D warnings)" {
		t.Errorf("lint is %q", lint)
	}
}

func TestWorkersAreWritten(t *testing.T) {
	for _, c := range []struct {
		options Options
		want    string // the high worker, and the one that does light cards
	}{
		{Options{}, "host, host"},
		{Options{Mode: "pipeline"}, "claude opus, claude haiku"},
		{Options{Worker: "claude", Models: "high", Model: "sonnet"}, "claude sonnet, claude sonnet"},
		{Options{Worker: "codex"}, "codex, codex low"},
		{Options{Worker: "openai", KeyEnv: "K"}, "openai gpt-5.4 responses K, openai gpt-5.4-mini responses K"},
		{Options{Mode: "pipeline", BaseURL: "http://h/v1", Model: "q"}, "openai q http://h/v1 chat, openai q http://h/v1 chat"},
	} {
		_, config := initIn(t, files{}, "claude codex", c.options)
		var got []string
		for _, tier := range []string{high, light} {
			w := config.WorkerFor("", tier)
			got = append(got, strings.Join(strings.Fields(w.Identity()+" "+w.Effort+" "+w.KeyEnv), " "))
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%+v gives %q, want %q", c.options, got, c.want)
		}
	}
}

func TestValuesSurviveYAML(t *testing.T) {
	for _, text := range []string{"null", "~", "1.10", "yes", "a: b # c", `it's "$X" \n`, "a\nhome: /\r\n", " x ", "*a", "{a}", "- a", "한글 🙂\x1b\u2028", "---", "<<", strings.Repeat("word ", 99)} {
		_, config := initIn(t, files{}, "", Options{Test: text, Worker: "codex", Model: text})
		if run, model := config.Checks["test"].Run, config.Workers[high].Model; run != text || model != text {
			t.Errorf("%q came back as %q and %q", text, run, model)
		}
	}
}

func TestTheServerIsAddedAndNothingElseChanges(t *testing.T) {
	const servers = "\n  \"mcpServers\": {\n    " + serverEntry + "\n  }"
	for old, want := range map[string]string{
		"":                                 "{" + servers + "\n}\n",
		" \n{\"a\": 1}\n":                  " \n{" + servers + ",\"a\": 1}\n",
		" {\"mcpServers\": {\r\n}}":        " {\"mcpServers\": {\r\n    " + serverEntry + "\r\n}}",
		`{"mcpServers": {"layers": "my"}}`: `{"mcpServers": {"layers": "my"}}`,
		`{"mcpServers": []}`:               "",
		`[]`:                               "",
		`{"a": 1,}`:                        "",
	} {
		if got, err := withServer(old); got != want || (err != nil) != (want == "") {
			t.Errorf("%q gives %q and %v, want %q", old, got, err, want)
		}
	}
}

func TestEveryExampleIsLaidDown(t *testing.T) {
	for _, name := range examples.Names() {
		dir := t.TempDir()
		r, err := Init(t.Context(), dir, Options{Example: name}, World{})
		if err != nil || !strings.HasPrefix(r.Next[0], "layers exec ") || !cmp.Equal(examples.Files(name), testenv.Read(t, dir)) {
			t.Errorf("%s: %+v, %v", name, r, err)
		}
	}
}

func TestMain(m *testing.M) {
	defer testenv.Clear()()
	m.Run()
}
