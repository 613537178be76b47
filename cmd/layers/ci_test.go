package main

import (
	"bufio"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/tidwall/gjson"
	"go.yaml.in/yaml/v4"

	"layers/internal/testenv"
)

// workspaceOf makes a workspace of the files.
func workspaceOf(t *testing.T, files testenv.Files) string {
	dir := t.TempDir()
	testenv.Write(t, dir, testenv.Files{"layers.yaml": ""})
	testenv.Write(t, dir, files)
	return dir
}

func presenting(expression string) string { return "```layers\nPRESENT " + expression + "\n```\n" }

// printed runs a command, which must exit with the code, and returns its standard output.
func printed(t *testing.T, code int, command *exec.Cmd) string {
	t.Helper()
	var stderr strings.Builder
	command.Stderr = &stderr
	out, err := command.Output()
	if command.ProcessState.ExitCode() != code {
		t.Fatalf("%v, want exit code %d\n%s%s", err, code, out, &stderr)
	}
	return string(out)
}

// readBy gives texts to a script of testdata/readers, and returns what it makes of each. `make readers` installs what those need.
func readBy[T any](t *testing.T, script string, texts map[string]string) (found map[string]T) {
	dir, _ := filepath.Abs("../../bin/readers")
	testenv.Need(t, filepath.Join(dir, "node"))
	input, _ := json.Marshal(texts)
	node := exec.Command(filepath.Join(dir, "node"), "--input-type=module", "-e", testenv.Read(t, "testdata/readers")[script])
	node.Dir, node.Stdin = dir, strings.NewReader(string(input))
	if err := json.Unmarshal([]byte(printed(t, 0, node)), &found); err != nil {
		t.Fatal(err)
	}
	return found
}

// awkward has an odd path, an odd message, a warning, and a schema that breaks the built-ins.
func awkward(t *testing.T) string {
	return workspaceOf(t, testenv.Files{
		"layers/flows/a,b: 100%.md": presenting(`"한😀" + text("5%0A {0} [x]")`), "layers/flows/words.md": "Prose.\n",
		"layers/flows/sweep.md":  "```layers\nCALL archive-items()\n```\n",
		"layers/schemas/pool.md": "---\ntype: table\nfile: data/pool.md\nkey: {field: id, first: P1}\ncolumns: {id: string}\n---\n",
	})
}

func TestGitHubAnnotationsAreEscaped(t *testing.T) {
	out := printed(t, 1, exec.Command("layers", "-C", awkward(t), "lint", "--format", "github"))
	for _, want := range []string{
		`::error file=layers/flows/a%2Cb%3A 100%25.md,line=2,endLine=2,col=\d+,endColumn=\d+,title=unknown-name::.*5%250A \{0\} \[x\]`,
		`::warning file=layers/flows/words.md,line=1,.*,title=prose-definition::this flow`,
		`::error file=layers.yaml,line=1,.*::built-in:procedures/archive-items.md:\d+:\d+: `,
	} {
		if !regexp.MustCompile("(?m)^" + want).MatchString(out) {
			t.Errorf("no line is %s in:\n%s", want, out)
		}
	}
}

func TestSARIFFitsItsSchema(t *testing.T) {
	log := printed(t, 1, exec.Command("layers", "-C", awkward(t), "lint", "--format", "sarif"))
	for _, result := range gjson.Get(log, "runs.0.results").Array() {
		if !result.Get("locations.0.physicalLocation.artifactLocation.uri").Exists() {
			t.Errorf("GitHub refuses a result with no place: %s", result)
		}
	}
	wantTexts(t, log, `"layers/flows/a,b:%20100%25.md"`, `{{0}}`, `"level":"warning"`, `built-in:`)
	fits := readBy[bool](t, "sarif.mjs", map[string]string{
		"problems": log, "spoilt": strings.Replace(log, `"level":"warning"`, `"level":"grave"`, 1),
		"clean": printed(t, 0, exec.Command("layers", "-C", workspaceOf(t, nil), "lint", "--format", "sarif")),
	})
	wantSame(t, map[string]bool{"problems": true, "clean": true, "spoilt": false}, fits)
}

func diagram(t *testing.T, dir, flow string) string {
	return printed(t, 0, exec.Command("layers", "-C", dir, "explain", flow, "--format", "mermaid"))
}

func TestMermaidFindsEveryBoxAndArrow(t *testing.T) {
	hostile := "```layers\n"
	for _, text := range []string{`"] --> x["`, `|a| ; end`, `<img src=x onerror=alert(1)>`, `%%{init: {}}%%`, `go direction LR now`, `style a:#f00;`, `#quot; &amp;`,
		"\\`**a**\\` $$x$$ fa:fa-car", `1. one`, `- one`, `www.example.com`, `click n1 call f()`, `한글 😀 \u202e\u0000`, `a\nb\\`, `@{ shape: x }`, ``, `:::person`} {
		quoted := `"` + strings.NewReplacer(`"`, `\"`, "\\`", "`").Replace(text) + `"`
		hostile += "IF run.id == " + quoted + ":\n  said = ASK " + quoted + "\n  PRESENT said\n"
	}
	const heading = `a }} "b" --> {{ c`
	hostile += "DO `" + heading + "`\n```\n\n## " + heading + "\n\n" + presenting(`"in a section"`)
	dir := workspaceOf(t, testenv.Files{"layers/flows/end.md": hostile})
	flows, _ := filepath.Glob("../../flows/*.md")
	diagrams, want := map[string]string{}, map[string][2]int{}
	for _, file := range append(flows, "end.md") {
		if name := strings.TrimSuffix(filepath.Base(file), ".md"); !strings.HasSuffix(name, ".test") {
			diagrams[name] = diagram(t, dir, name)
			want[name] = [2]int{len(regexp.MustCompile(` n\d+[(\[{]`).FindAllString(diagrams[name], -1)), strings.Count(diagrams[name], " -->")}
		}
	}
	if diff := cmp.Diff(want, readBy[[2]int](t, "mermaid.mjs", diagrams)); diff != "" || len(want) < 10 {
		t.Errorf("of %d flows (-drawn +found):\n%s", len(want), diff)
	}
}

func TestWatchFollowsEveryKindOfChange(t *testing.T) {
	dir := workspaceOf(t, testenv.Files{"layers.yaml": "home: ["})
	watch := exec.Command("layers", "-C", dir, "lint", "--watch")
	out, _ := watch.StdoutPipe()
	watch.Stderr = watch.Stdout
	if err := watch.Start(); err != nil {
		t.Fatal(err)
	}
	defer func() { _ = watch.Process.Kill() }()
	defer time.AfterFunc(time.Minute, func() { _ = watch.Process.Kill() }).Stop() // only so that a broken test ends
	lines := bufio.NewScanner(out)
	for _, step := range [][2]string{
		{":", "not valid YAML"},
		{": > layers.yaml", "errors: 0"},
		{"mkdir -p layers/flows && bad one > layers/flows/a.md", `"one"`},
		{"bad two > layers/flows/.swap && mv layers/flows/.swap layers/flows/a.md", `"two"`},
		{"mv layers old", "errors: 0"},
		{"echo 'home: old' > layers.yaml", "old/flows/a.md"},
		{"bad three > old/flows/a.md", `"three"`},
		{"rm old/flows/a.md", "errors: 0"},
		{"rm layers.yaml", "no layers.yaml"},
		{"echo 'home: a/b' > layers.yaml", "errors: 0"},
		{"mkdir -p a/b/flows && bad four > a/b/flows/a.md", `"four"`},
	} {
		change := exec.Command("sh", "-c", "bad() { printf '"+presenting("%s")+"' $1; }; "+step[0])
		change.Dir = dir
		printed(t, 0, change)
		for seen := false; !seen; seen = strings.Contains(lines.Text(), step[1]) {
			if !lines.Scan() {
				t.Fatalf("after %s, it never said %s", step[0], step[1])
			}
		}
	}
	if _ = watch.Process.Signal(os.Interrupt); watch.Wait() != nil {
		t.Errorf("Ctrl-C gave %v", watch.ProcessState)
	}
}

// TestTheActionTakesInputsAsData runs the action's last script, with the tests' own binary in place of the one that it builds.
func TestTheActionTakesInputsAsData(t *testing.T) {
	var action struct {
		Runs struct{ Steps []struct{ Run string } }
	}
	text, _ := os.ReadFile("../../action.yml")
	if err := yaml.Unmarshal(text, &action); err != nil {
		t.Fatal(err)
	}
	script := ""
	for _, step := range action.Runs.Steps {
		if script = step.Run; strings.Contains(script, "${{") {
			t.Errorf("a value is pasted into the script %s", script)
		}
	}
	binary, _ := exec.LookPath("layers")
	dir := workspaceOf(t, testenv.Files{"-a $(b) */flows/a.md": presenting("one"), "-a $(b) c/flows/a.md": presenting("two"), "more/flows/a.md": presenting("three")})
	run := func(code int, inputs ...string) string {
		sh := exec.Command("sh", "-ec", script)
		sh.Dir, sh.Env = dir, append(append(os.Environ(), "RUNNER_TEMP="+filepath.Dir(binary), "DIRECTORY=."), inputs...)
		return printed(t, code, sh)
	}
	run(0)
	run(2, "SINCE=nowhere")
	out := run(1, "PATHS=-a $(b) *\nmore\n", "SARIF=out.sarif")
	if results := gjson.Get(testenv.Read(t, dir)["out.sarif"], "runs.0.results.#").Int(); results != 2 || strings.Count(out, "::error ") != 2 {
		t.Errorf("want two problems in each, got %d and:\n%s", results, out)
	}
}
