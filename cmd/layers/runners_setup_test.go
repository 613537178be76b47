package main

// The tests in the files runners_*_test.go drive the real command with real test runners. Each starts from `layers init`,
// and plays the parts of the workers and of the person. Those that need more than Go, pytest and Node are skipped unless
// `make test-runners` has installed their tools.

import (
	_ "embed" // for the Maven project
	"flag"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"layers/internal/testenv"
)

var runnersDir = flag.String("runners", "", "the `folder` into which `make test-runners` installs test runners")

//go:embed testdata/runners/pom.xml
var mavenProject string

// A sample is a project in which add subtracts, with one test that passes all the same.
type sample struct {
	runner  string
	program string         // what must be on PATH, or ""
	install func(*project) // gives the project the tools of `make test-runners`, or is nil
	files   testenv.Files

	test, code string // the file with the tests, and the file with add. For Rust they are the same.
	tests      string // the text of the test file, with NEW in the place of the new test
	newTest    string
	name       string // of the new test
}

var goSample = sample{
	runner: "Go", test: "add_test.go", code: "add.go", name: "TestAdds",
	files: testenv.Files{
		"go.mod": "module sum\n\ngo 1.22\n",
		"add.go": "package sum\n\nfunc Add(a, b int) int { return a - b }\n",
	},
	tests:   "package sum\n\nimport \"testing\"\n\nfunc TestZero(t *testing.T) {\n\tif Add(2, 0) != 2 {\n\t\tt.Fail()\n\t}\n}\nNEW",
	newTest: "func TestAdds(t *testing.T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Fail()\n\t}\n}\n",
}

const pythonAdd = "def add(a, b):\n    return a - b\n"

var pytestSample = sample{
	runner: "pytest", program: "pytest", test: "tests/test_add.py", code: "add.py", name: "test_adds",
	files:   testenv.Files{"pyproject.toml": "[project]\nname = \"sums\"\n", "add.py": pythonAdd},
	tests:   "import pytest\nfrom add import add\n\ndef test_zero():\n    assert add(2, 0) == 2\n\nNEW",
	newTest: "def test_adds():\n    assert add(2, 3) == 5\n",
}

var unittestSample = sample{
	runner: "unittest", program: "python3", test: "tests/test_add.py", code: "add.py", name: "test_adds",
	install: func(p *project) { p.runScript("python3 -m venv --without-pip .venv") }, // So pytest is not there.
	files:   testenv.Files{"add.py": pythonAdd},
	tests: "import unittest\nfrom add import add\n\nclass AddTest(unittest.TestCase):\n" +
		"    def test_zero(self):\n        self.assertEqual(add(2, 0), 2)\n\nNEW",
	newTest: "    def test_adds(self):\n        self.assertEqual(add(2, 3), 5)\n",
}

const (
	commonAdd = "exports.add = (a, b) => a - b\n"
	moduleAdd = "export const add = (a, b) => a - b\n"
)

// nodeManifest returns a package.json with a test script and one dependency.
func nodeManifest(script, dependency string) string {
	return fmt.Sprintf(`{"name": "sums", "scripts": {"test": %q}, "devDependencies": {%q: "*"}}`, script, dependency)
}

var vitestSample = sample{
	runner: "Vitest", install: installNode, test: "add.test.js", code: "add.js", name: "adds up",
	files: testenv.Files{"package.json": nodeManifest("vitest", "vitest"), "add.js": moduleAdd},
	tests: "import {describe, expect, it} from 'vitest'\nimport {add} from './add.js'\n" +
		"describe('add', () => {\n  it('keeps zero', () => { expect(add(2, 0)).toBe(2) })\nNEW})\n",
	newTest: "  it('adds up', () => { expect(add(2, 3)).toBe(5) })\n",
}

var jestSample = sample{
	runner: "Jest", install: installNode, test: "add.test.js", code: "add.js", name: "adds up",
	files:   testenv.Files{"package.json": nodeManifest("jest", "jest"), "add.js": commonAdd},
	tests:   "const {add} = require('./add')\ndescribe('add', () => {\n  it('keeps zero', () => { expect(add(2, 0)).toBe(2) })\nNEW})\n",
	newTest: vitestSample.newTest,
}

var mochaSample = sample{
	runner: "Mocha", install: installNode, test: "test/add.js", code: "add.js", name: "adds up",
	files: testenv.Files{"package.json": nodeManifest("mocha", "mocha"), "add.js": commonAdd},
	tests: "const assert = require('node:assert')\nconst {add} = require('../add')\n" +
		"describe('add', () => {\n  it('keeps zero', () => { assert.equal(add(2, 0), 2) })\nNEW})\n",
	newTest: "  it('adds up', () => { assert.equal(add(2, 3), 5) })\n",
}

var nodeSample = sample{
	runner: "node", program: "node", test: "test/add.js", code: "add.js", name: "adds up",
	files:   testenv.Files{"package.json": `{"scripts": {"test": "node --test"}}`, "add.js": commonAdd},
	tests:   "const {describe, it} = require('node:test')\n" + mochaSample.tests,
	newTest: mochaSample.newTest,
}

var cargoSample = sample{
	runner: "Cargo", test: "src/lib.rs", code: "src/lib.rs", name: "adds",
	install: func(p *project) {
		installTools(p)
		p.runScript("cargo generate-lockfile --offline")
	},
	files: testenv.Files{"Cargo.toml": "[package]\nname = \"sum\"\nversion = \"0.1.0\"\nedition = \"2021\"\n"},
	tests: "pub fn add(a: i32, b: i32) -> i32 {\n    a - b\n}\n\n#[cfg(test)]\nmod tests {\n    use super::*;\n\n" +
		"    #[test]\n    fn zero() {\n        assert_eq!(add(2, 0), 2);\n    }\nNEW}\n",
	newTest: "\n    #[test]\n    fn adds() {\n        assert_eq!(add(2, 3), 5);\n    }\n",
}

const (
	javaCode = "src/main/java/sum/Sum.java"
	javaTest = "src/test/java/sum/SumTest.java"
	javaAdd  = "package sum;\n\nclass Sum {\n  static int add(int a, int b) { return a - b; }\n}\n"
)

var mavenSample = sample{
	runner: "Maven", install: installMaven, test: javaTest, code: javaCode, name: "SumTest#adds",
	files: testenv.Files{"pom.xml": mavenProject, javaCode: javaAdd},
	tests: "package sum;\n\nimport static org.junit.jupiter.api.Assertions.assertEquals;\nimport org.junit.jupiter.api.Test;\n\n" +
		"class SumTest {\n  @Test void zero() { assertEquals(2, Sum.add(2, 0)); }\nNEW}\n",
	newTest: "  @Test void adds() { assertEquals(5, Sum.add(2, 3)); }\n",
}

var gradleSample = sample{
	runner: "Gradle", install: installGradle, test: javaTest, code: javaCode, name: "SumTest.adds",
	files: testenv.Files{javaCode: javaAdd, "settings.gradle": "rootProject.name = 'sum'\n", "build.gradle": `plugins { id 'java' }
repositories { maven { url = uri(junitRepository) } }
dependencies {
  testImplementation 'org.junit.jupiter:junit-jupiter:5.11.4'
  testRuntimeOnly 'org.junit.platform:junit-platform-launcher:1.11.4'
}
test { useJUnitPlatform() }
`},
	tests: mavenSample.tests,
	// Gradle is slow to start, so its one sample has the harder case: it does not name the method of a row by itself.
	newTest: "  @org.junit.jupiter.params.ParameterizedTest\n  @org.junit.jupiter.params.provider.ValueSource(ints = {3})\n" +
		"  void adds(int b) { assertEquals(5, Sum.add(2, b)); }\n",
}

// with returns the sample with more files, or with other texts in some.
func (s sample) with(files testenv.Files) sample {
	s.files = maps.Clone(s.files)
	maps.Copy(s.files, files)
	return s
}

// testsWith returns the text of the test file with one more test in it.
func (s sample) testsWith(test string) string { return strings.Replace(s.tests, "NEW", test, 1) }

// plan returns the usual plan: one task writes the test of a name, and the next makes it pass.
func (s sample) plan(name string) string {
	return fmt.Sprintf(`
tasks:
  - {task: Test the sum, kind: test, files: [%[1]s], tests: [%[3]q]}
  - {task: Fix the sign, kind: implement, files: [%[2]s], tests: [%[3]q]}
tests: [{description: It adds, test: %[3]q}]
`, s.test, s.code, name)
}

// start commits the sample in a new repository, and has `layers init` set it up. The test then runs in parallel.
func (s sample) start(t *testing.T) *project {
	t.Helper()
	if s.program != "" {
		testenv.Need(t, s.program)
	}
	t.Parallel()
	p := newProject(t, testenv.Files{
		".gitignore": "node_modules\n.venv/\ntarget/\nbuild/\n.gradle/\nscratch/\n",
		s.test:       s.testsWith(""),
	})
	testenv.Write(t, p.root, s.files)
	p.git("init -q -b main")
	if s.install != nil {
		s.install(p)
	}
	p.wants(0, "", "init")
	p.git("add -A", "commit -qm start")
	return p
}

// needRunners skips a test that only `make test-runners` runs.
func needRunners(t *testing.T) {
	t.Helper()
	if *runnersDir == "" {
		t.Skip("`make test-runners` runs this test")
	}
}

// installTools puts the tools of `make test-runners` on the project's PATH, with the system's programs that they call.
func installTools(p *project) {
	needRunners(p.t)
	p.env = append(p.env, "PATH="+os.Getenv("PATH")+":"+filepath.Join(*runnersDir, "bin")+":/usr/bin:/bin",
		"npm_config_offline=true", "npm_config_update_notifier=false", "CARGO_NET_OFFLINE=true")
}

// nodePackage returns the folder of an npm package that `make test-runners` has installed.
func nodePackage(name string) string { return filepath.Join(*runnersDir, "node", "node_modules", name) }

// installNode gives the project a node_modules of its own, in which tools can keep their caches, with links to the runners.
func installNode(p *project) {
	installTools(p)
	p.runScript(`mkdir node_modules && ln -s "$1"/* "$1/.bin" node_modules`, nodePackage(""))
}

// installMaven has Maven take all that it needs from the repository that `make test-runners` has filled.
func installMaven(p *project) {
	installTools(p)
	repository := filepath.Join(*runnersDir, "maven", "repository")
	settings := "<settings><offline>true</offline><localRepository>" + repository + "</localRepository></settings>"
	testenv.Write(p.t, p.home, testenv.Files{".m2/settings.xml": settings})
	p.env = append(p.env, "MAVEN_OPTS=-XX:TieredStopAtLevel=1 -Duser.home="+p.home) // Java does not read HOME.
}

// installGradle has Gradle take JUnit from Maven's repository.
func installGradle(p *project) {
	installTools(p)
	settings := "junitRepository=" + filepath.Join(*runnersDir, "maven", "repository") + "\n"
	testenv.Write(p.t, p.home, testenv.Files{".gradle/gradle.properties": settings})
	p.env = append(p.env, "JAVA_TOOL_OPTIONS=-XX:TieredStopAtLevel=1 -Duser.home="+p.home)
}

// runScript runs a script in the project as its user would, with arguments from $1 on, and returns what it printed.
func (p *project) runScript(script string, args ...string) string {
	p.t.Helper()
	cmd := exec.Command("sh", append([]string{"-ec", script, "sh"}, args...)...)
	cmd.Dir, cmd.Env = p.root, p.env
	out, err := cmd.CombinedOutput()
	if err != nil {
		p.t.Fatalf("%s: %v\n%s", script, err, out)
	}
	return string(out)
}

func (p *project) put(file, text string) {
	p.t.Helper()
	testenv.Write(p.t, p.root, testenv.Files{file: text})
}

func (p *project) textOf(file string) string {
	p.t.Helper()
	data, err := os.ReadFile(filepath.Join(p.root, file))
	if err != nil {
		p.t.Fatal(err)
	}
	return string(data)
}

// change replaces a text in a file, which must have it.
func (p *project) change(file, old, replacement string) {
	p.t.Helper()
	text := p.textOf(file)
	if !strings.Contains(text, old) {
		p.t.Fatalf("%s does not have %q:\n%s", file, old, text)
	}
	p.put(file, strings.ReplaceAll(text, old, replacement))
}

func (p *project) fixSign(file string) {
	p.t.Helper()
	p.change(file, "a - b", "a + b")
}

// handIn hands in the planner's card with a plan, which lacks only its objective.
func (p *project) handIn(plan string) {
	p.t.Helper()
	testenv.Write(p.t, p.home, testenv.Files{"plan.yaml": "objective: It adds.\n" + plan})
	p.wants(3, "Approve this plan", "submit", "--packet", filepath.Join(p.home, "plan.yaml"))
}

// begin adds an item and has its plan approved, so that the card of its first task is out. It returns what the start of the run printed.
func (p *project) begin(id, plan string, flags ...string) string {
	p.t.Helper()
	p.wants(0, id, "exec", "item-add", "Change "+id)
	out := p.wants(3, "Card for the planner", append([]string{"exec", "work-run", id}, flags...)...)
	p.handIn(plan)
	return out + p.wants(3, "Task 1 of "+id, "answer", "approve")
}

// finish hands in the last card of an item, which must reach the archive as green with no question.
func (p *project) finish(id string) string {
	p.t.Helper()
	out := p.wants(0, id+" is done", "submit")
	wantSaid(p.t, out, "The last check is green")
	return out
}

// wantSaid holds that an output matches each of some regular expressions, in which a dot also matches the end of a line.
func wantSaid(t *testing.T, out string, patterns ...string) {
	t.Helper()
	for _, pattern := range patterns {
		if !regexp.MustCompile("(?s)" + pattern).MatchString(out) {
			t.Errorf("the output does not match %q:\n%s", pattern, out)
		}
	}
}
