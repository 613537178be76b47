package runner

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"layers/internal/testenv"
)

type files = testenv.Files

// folderWith returns a project with some files, on a machine with some programs and with no Python module.
func folderWith(t *testing.T, content files, programs ...string) Folder {
	root := t.TempDir()
	testenv.Write(t, root, content)
	return Folder{
		Root: root, Dir: ".",
		Installed: func(program string) bool { return slices.Contains(programs, program) },
		Succeeds:  func(string, ...string) bool { return false },
	}
}

func testScript(script string) string { return fmt.Sprintf(`{"scripts": {"test": %q}}`, script) }

func TestInspect(t *testing.T) {
	for name, c := range map[string]struct {
		files      files
		line, want string // the runner, its folder, the scripts on the way, and whether tests can be picked
	}{
		"directly":           {nil, "CI=1 go test ./...", "go test in . [] narrows"},
		"in a folder":        {files{"api/x": ""}, "cd api && python3 -m pytest", "pytest in api [] narrows"},
		"no runner":          {nil, "true", "none []"},
		"only a mention":     {nil, "echo pytest; pip install pytest", "none []"},
		"not shell":          {nil, "pytest (", "none []"},
		"two runners":        {nil, "go test ./... && pytest", "none []"},
		"one runner twice":   {nil, "pytest a && pytest b", "pytest in . []"},
		"a toolchain":        {nil, "cargo +nightly test", "cargo in . [] narrows"},
		"Django":             {files{"manage.py": ""}, "python manage.py test", "unittest in . [] narrows"},
		"a wrapper":          {files{"gradlew": "#!/bin/sh\n"}, "./gradlew test", "gradle in . [] narrows"},
		"make":               {files{"Makefile": "GO ?= go\ntest:\n\t@$(GO) test \\\n\t  ./...\n"}, "make test", "go test in . []"},
		"a prerequisite":     {files{"Makefile": "test: unit\nunit:\n\tpytest\n"}, "make -j2 test", "pytest in . []"},
		"make in a folder":   {files{"Makefile": "test:\n\t$(MAKE) -C api test\n", "api/Makefile": "test: ; cargo test\n"}, "make test", "cargo in api []"},
		"make and a script":  {files{"Makefile": "test:\n\t./ci/run\n", "ci/run": "#!/bin/bash\n. ci/env.sh\nmvn test\n", "ci/env.sh": "A=1\n"}, "make test", "maven in . [ci/env.sh ci/run]"},
		"make in a circle":   {files{"Makefile": "A = $(A)\ntest: test\n\tmake test $(A)\n\tmake test\n"}, "make test", "none []"},
		"no such target":     {files{"Makefile": "all:\n\tpytest\n"}, "make test", "none []"},
		"npm":                {files{"package.json": testScript("vitest run")}, "npm test", "vitest in . [] narrows"},
		"npm and then lint":  {files{"package.json": testScript("jest && eslint .")}, "npm test", "jest in . []"},
		"a second script":    {files{"package.json": `{"scripts": {"test": "pnpm run unit", "unit": "mocha"}}`}, "pnpm run test", "mocha in . [] narrows"},
		"npm within npm":     {files{"package.json": `{"scripts": {"test": "npm run unit", "unit": "mocha"}}`}, "npm test", "mocha in . []"},
		"npm in a circle":    {files{"package.json": testScript("npm test")}, "npm test", "none []"},
		"npm and a script":   {files{"package.json": testScript("sh t.sh"), "t.sh": "node --test\n"}, "yarn test", "node --test in . [t.sh]"},
		"a script in Python": {files{"runtests.py": ""}, "python3 runtests.py", "none [runtests.py]"},
		"the product itself": {files{"main.py": ""}, "python3 main.py", "none []"},
		"a script outside":   {nil, "sh ../t.sh; sh /t.sh; sh", "none []"},
	} {
		t.Run(name, func(t *testing.T) {
			command := Inspect(folderWith(t, c.files), c.line)
			got := fmt.Sprintf("none %v", command.Scripts)
			if command.Runner != nil {
				got = fmt.Sprintf("%s in %s %v", command.Runner.Name, command.Folder.Dir, command.Scripts)
			}
			if command.CanNarrow() {
				got += " narrows"
			}
			if got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestNarrowed(t *testing.T) {
	f := folderWith(t, files{"package.json": testScript("jest"), "tests/x": ""})
	for _, c := range []struct{ line, path, name, want string }{
		{"go test -json ./...", "a", "TestA", `go test -json -run='^(TestA)$' './a'`},
		{"go test -run X ./...", "a", "TestA", ""},
		{"pytest -q tests", "tests/test_a.py", "test_a", `pytest -q 'tests/test_a.py' -k 'test_a'`},
		{"python3 -m unittest discover", "", "test_a", `python3 -m unittest discover -k 'test_a'`},
		{"npm test", "a.test.js", "it's (%i)", `npm test -- 'a.test.js' --testNamePattern='it'\''s \(.*\)'`},
		{"npx mocha && true", "", "a", `npx mocha --grep='a' && true`},
		{"node --test test/", "test/a.js", "a", `node --test --test-name-pattern='a' 'test/a.js'`},
		{"cargo test", "", "a", `cargo test -- 'a'`},
		{"cargo test -- --nocapture", "", "a", `cargo test -- --nocapture 'a'`},
		{"mvn test", "ATest.java", "a", `mvn test -Dtest='ATest#a,ATest$*#a' -Dsurefire.failIfNoSpecifiedTests=false`},
		{"gradle test", "ATest.java", "", `gradle test --tests 'ATest'`},
		{"gradle test", "ATest.java", "a", `gradle test --tests 'ATest.a' --tests 'ATest$*.a'`},
		{"gradle test", "ATest.java", "a display name", `gradle test --tests 'ATest'`},
		{"gradle test jar", "ATest.java", "", ""},
	} {
		selection := Selection{Paths: strings.Fields(c.path)}
		if c.name != "" {
			selection.Names = []string{c.name}
		}
		if got := Inspect(f, c.line).Narrowed(selection); got != c.want {
			t.Errorf("%s\n got %s\nwant %s", c.line, got, c.want)
		}
	}
}

func TestDetect(t *testing.T) {
	const (
		goTest     = "go-json: go test -json ./..."
		jestArgs   = ` --json --outputFile="$LAYERS_REPORT" --passWithNoTests`
		vitestArgs = ` --run --reporter=junit --outputFile="$LAYERS_REPORT" --passWithNoTests`
		mavenArgs  = " test --batch-mode --no-transfer-progress -Dmaven.test.failure.ignore=true"
		gradleArgs = " cleanTest --no-build-cache --no-daemon --continue --console=plain test"
	)
	for name, c := range map[string]struct {
		files    files
		programs string
		want     []string // each part's folder, report and command
	}{
		"an npm workspace": {
			files{
				"package.json":            `{"workspaces": ["packages/*"], "scripts": {"test": "npm test --workspaces"}}`,
				"packages/a/package.json": testScript("jest"), "packages/b/package.json": testScript("vitest"), "packages/c/package.json": "{}",
			},
			"", []string{"packages/a jest-json: npm test --" + jestArgs, "packages/b junit: npm test --" + vitestArgs},
		},
		"a pnpm workspace": {
			files{
				"package.json": testScript("pnpm -r test"), "pnpm-workspace.yaml": "packages: ['libs/**', '!libs/old/**']",
				"libs/x/a/package.json": testScript("vitest"), "libs/old/b/package.json": testScript("jest"),
				"libs/x/a/node_modules/c/package.json": testScript("jest"),
			},
			"", []string{"libs/x/a junit: pnpm run test" + vitestArgs},
		},
		"a workspace with one runner": {
			files{"package.json": `{"workspaces": {"packages": ["a"]}, "scripts": {"test": "vitest"}}`, "a/package.json": testScript("vitest")},
			"", []string{". junit: npm test --" + vitestArgs},
		},
		"a workspace that imports its builds": {
			files{
				"package.json":   `{"workspaces": ["a", "b"], "scripts": {"build": "tsc -b"}}`,
				"a/package.json": `{"name": "a", "main": "dist/index.js"}`,
				"b/package.json": `{"dependencies": {"a": "*"}, "scripts": {"test": "jest"}}`,
			},
			"", []string{". none: npm run build", "b jest-json: npm test --" + jestArgs},
		},
		"several languages": {
			files{"go.mod": "", "web/package.json": testScript("jest"), "crates/core/Cargo.toml": "", "examples/Cargo.toml": "", "docs/package.json": testScript("jest")},
			"", []string{". " + goTest, "crates/core cargo: cargo test --no-fail-fast", "web jest-json: npm test --" + jestArgs},
		},
		"a language that only serves a tool": {files{"go.mod": "", "package.json": "{}", "requirements.txt": ""}, "", []string{". " + goTest}},
		"two modules of Go":                  {files{"go.mod": "", "a/go.mod": "", "a/a_test.go": "", "b/go.mod": ""}, "", []string{". " + goTest, "a " + goTest}},
		"a Cargo workspace":                  {files{"Cargo.toml": "[workspace]", "a/Cargo.toml": ""}, "", []string{". cargo: cargo test --workspace --no-fail-fast"}},
		"Maven with modules":                 {files{"pom.xml": "", "a/pom.xml": ""}, "mvn", []string{". junit: mvn" + mavenArgs}},
		"Maven's wrapper":                    {files{"pom.xml": "", "mvnw": ""}, "", []string{". junit: ./mvnw" + mavenArgs}},
		"a wrapper that does not start":      {files{"pom.xml": "", "mvnw": ""}, "mvn", []string{". junit: mvn" + mavenArgs}},
		"Gradle":                             {files{"settings.gradle.kts": "", "a/build.gradle.kts": ""}, "gradle", []string{". junit: gradle" + gradleArgs}},
		"Gradle's wrapper":                   {files{"build.gradle": "", "gradlew": ""}, "", []string{". junit: ./gradlew" + gradleArgs}},
		"Django":                             {files{"manage.py": "", "shop/tests.py": ""}, "python3", []string{". unittest: python3 manage.py test --noinput --verbosity=2"}},
		"Django with pytest": {
			files{
				"manage.py": "", "pytest.ini": "DJANGO_SETTINGS_MODULE = a", "shop/tests.py": "", ".venv/bin/python": "",
				".venv/lib/python3/site-packages/pytest/a": "", ".venv/lib/python3/site-packages/pytest_django/a": "",
			},
			"", []string{`. junit: .venv/bin/python -m pytest -o python_files="test*.py *_test.py" --junitxml="$LAYERS_REPORT"`},
		},
		"unittest": {files{"tests/test_a.py": "class A(TestCase): pass"}, "python3", []string{". unittest: python3 -m unittest discover -s tests -v"}},
		"unittest in a package": {
			files{"tests/__init__.py": "", "tests/test_a.py": "class A(TestCase): pass", "src/a/__init__.py": ""},
			"python3", []string{`. unittest: PYTHONPATH="src:$PYTHONPATH" python3 -m unittest discover -v`},
		},
		"the flags in a makefile": {
			files{"go.mod": "", "Makefile": "test: lint gen\n\tgo test -v -race -coverprofile c.out\ngen:\n\tgo generate\nlint:\n\tgo vet\n"},
			"go", []string{". go-json: make gen && go test -json -race ./..."},
		},
		"a script behind make": {
			files{"test_a.py": "", "Makefile": "test:\n\tsh t.sh\n", "t.sh": "pytest\n"},
			"make pytest", []string{`. junit: PYTEST_ADDOPTS="$PYTEST_ADDOPTS --junitxml=$LAYERS_REPORT" make test`},
		},
	} {
		t.Run(name, func(t *testing.T) {
			var got []string
			for _, part := range Detect(folderWith(t, c.files, strings.Fields(c.programs)...)).Tests {
				got = append(got, part.Dir+" "+part.Report+": "+part.Run)
			}
			if diff := cmp.Diff(c.want, got); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
		})
	}
}
