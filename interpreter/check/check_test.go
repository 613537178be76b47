package check_test

import (
	"fmt"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"github.com/rogpeppe/go-internal/txtar"

	"layers/internal/diag"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/library"
	"layers/primitives"
)

// A pass is load or lint.
type pass func(t *testing.T, texts map[string]string) diag.List

func load(t *testing.T, texts map[string]string) diag.List {
	t.Helper()
	program, refs := home(t, texts)
	return program.Load(refs...)
}

func lint(t *testing.T, texts map[string]string) diag.List {
	t.Helper()
	program, refs := home(t, texts)
	return program.Lint(refs, true)
}

func home(t *testing.T, texts map[string]string) (*check.Program, []check.Ref) {
	t.Helper()
	config, err := workspace.ReadConfig("vars: {team: billing}\nchecks: {test: go test, publish: {run: make publish, effect: true}}")
	if err != nil {
		t.Fatal(err)
	}
	files := library.FromTexts(texts)
	refs, err := check.Everything(files)
	if err != nil {
		t.Fatal(err)
	}
	return check.New(library.Stack{files, library.Builtin{}}, config), refs
}

// marker ends a line that must give an error: <<rule|the text that it points at|part of its message>>.
var marker = regexp.MustCompile(` *<<([a-z-]+)\|([^|]*)\|(.*?)>>`)

// expect checks files with markers in them. An extra error fails as a missing one does.
func expect(t *testing.T, run pass, marked map[string]string) {
	t.Helper()
	for _, style := range []struct{ bom, eol string }{{"", "\n"}, {diag.BOM, "\r\n"}} {
		texts, parts := map[string]string{}, map[string]string{}
		var want, got []string
		for name, text := range marked {
			for i, line := range strings.Split(text, "\n") {
				for _, m := range marker.FindAllStringSubmatch(line, -1) {
					before, _, _ := strings.Cut(line, m[2])
					key := fmt.Sprintf("%s:%d:%d %s", name, i+1, utf8.RuneCountInString(before)+1, m[1])
					want, parts[key] = append(want, key), m[3]
				}
			}
			texts[name] = style.bom + strings.ReplaceAll(marker.ReplaceAllString(text, ""), "\n", style.eol)
		}
		problems := run(t, texts)
		for _, d := range problems {
			line, column := d.File.Position(d.At.Start)
			key := fmt.Sprintf("%s:%d:%d %s", d.File.Path, line, column, d.Rule)
			if got = append(got, key); !strings.Contains(d.Message, parts[key]) {
				t.Errorf("%s: the message lacks %q: %s", key, parts[key], d.Message)
			}
		}
		if diff := cmp.Diff(slices.Sorted(slices.Values(want)), slices.Sorted(slices.Values(got))); diff != "" {
			t.Fatalf("line ends %q (-want +got):\n%s\n%v", style.eol, diff, problems)
		}
	}
}

func TestRules(t *testing.T) { expectFiles(t, load, "testdata/*.txtar") }

// TestLint has the cases for what only lint says.
func TestLint(t *testing.T) { expectFiles(t, lint, "testdata/lint/*.txtar") }

func expectFiles(t *testing.T, run pass, glob string) {
	names, _ := filepath.Glob(glob)
	if len(names) == 0 {
		t.Fatal("no cases")
	}
	for _, name := range names {
		t.Run(filepath.Base(name), func(t *testing.T) {
			archive, err := txtar.ParseFile(name)
			if err != nil {
				t.Fatal(err)
			}
			files := map[string]string{}
			for _, f := range archive.Files {
				files[f.Name] = string(f.Data)
			}
			expect(t, run, files)
		})
	}
}

func definition(steps string) string { return "# 제목 🙂\n\n```layers\n" + steps + "\n```\n" }

// TestLayerContract tries every row of the contract in every layer. @ stands where the error does.
func TestLayerContract(t *testing.T) {
	const s, p, f = primitives.Sequence, primitives.Procedure, primitives.Flow
	for _, row := range []struct {
		steps, at string
		allowed   primitives.Layer
		rule      diag.Rule
	}{
		{`x = READ "a"@`, "READ", s | p | f, ""},
		{`WRITE "a" TEXT "b"@`, "WRITE", s | p | f, ""},
		{`UPDATE "a" APPEND "b"@`, "UPDATE", s | p | f, ""},
		{`VERIFY 1 < 2@`, "VERIFY", s | p | f, ""},
		{`1. DELETE "a"@`, "DELETE", 0, diag.DeleteOutsideMove},
		{`10. SET session.phase "a"@`, "SET", p | f, diag.LayerContract},
		{`x = "한글🙂" + session.phase@`, "session", p | f, diag.LayerContract},
		{`x = "a {{session.phase}}"@`, "session", p | f, diag.LayerContract},
		{`RESET session@`, "RESET", p, diag.LayerContract},
		{`RESET all@`, "RESET", p, diag.LayerContract},
		{`PRESENT "a"@`, "PRESENT", p | f, diag.LayerContract},
		{"PRESENT \"a\"@\nWRITE \"a\" TEXT \"b\"", "PRESENT", f, diag.LayerContract},
		{"답 = ASK \"a\"@\nVERIFY 답 == \"b\"", "ASK", f, diag.AskOutsideFlow},
		{"IF 1 < 2:@\n  x = 1\nELSE:\n  x = 2", "IF", p | f, diag.LayerContract},
		{"FOR EACH n IN [1]:@\n  x = n", "FOR", p | f, diag.LayerContract},
		{"TRY:@\n  x = 1\nCATCH e:\n  x = 2\nFINALLY:\n  x = 3", "TRY", p | f, diag.LayerContract},
		{`x = 1 < 2 ? "a" : "b"@`, "?", p | f, diag.LayerContract},
		{`x = if 1 < 2 { "a" } else { "b" }@`, "if", p | f, diag.LayerContract},
		{"REPEAT AT MOST 2:@\n  BREAK", "REPEAT", p | f, diag.LayerContract},
		{"ATTEMPT:@\n  x = 1", "ATTEMPT", f, diag.LayerContract},
		{`x = DELEGATE coder CARD "a"@`, "DELEGATE", f, diag.LayerContract},
		{`VERIFY CHECK "test"@`, "VERIFY", p | f, diag.LayerContract},
		{`NEXT a-flow()@`, "NEXT", f, diag.LayerContract},
		{`CALL a-sequence()@`, "CALL", p | f, diag.CallDirection},
		{`CALL a-procedure()@`, "CALL", f, diag.CallDirection},
		{`CALL a-flow()@`, "CALL", 0, diag.CallDirection},
	} {
		for _, layer := range primitives.Layers() {
			t.Run(layer.String()+" "+row.steps, func(t *testing.T) {
				mark := ""
				if row.allowed&layer == 0 {
					mark = fmt.Sprintf("<<%s|%s|>>", row.rule, row.at)
				}
				files := map[string]string{layer.Folder() + "/tried.md": definition(strings.Replace(row.steps, "@", mark, 1))}
				for _, other := range primitives.Layers() {
					files[other.Folder()+"/a-"+other.String()+".md"] = definition("x = 1")
				}
				expect(t, load, files)
			})
		}
	}
}

func TestBuiltinsAreClean(t *testing.T) {
	config, _ := workspace.ReadConfig("")
	refs, err := check.Everything(library.Builtin{})
	if problems := check.New(library.Stack{library.Builtin{}}, config).Lint(refs, true); err != nil || len(refs) < 20 || len(problems) > 0 {
		t.Errorf("%d built-ins: %v %v", len(refs), err, problems)
	}
}

func TestLoadsOnlyWhatIsReached(t *testing.T) {
	config, _ := workspace.ReadConfig("")
	files := library.FromTexts(map[string]string{
		"flows/a.md": definition(`CALL move(source: "a", dest: "b")`), "flows/broken.md": definition("ASK"),
	})
	program := check.New(library.Stack{files, library.Builtin{}}, config)
	if problems := program.Load(check.Ref{Folder: "flows", Name: "a"}); len(problems) > 0 || len(program.Loaded()) != 2 {
		t.Errorf("loaded %v, with the problems %v", program.Loaded(), problems)
	}
}

func TestLimitsAreRefused(t *testing.T) {
	var deep strings.Builder
	for i := range 200 {
		deep.WriteString(strings.Repeat(" ", i) + "IF true:\n")
	}
	for want, text := range map[string]string{
		"nested more than": definition(deep.String() + strings.Repeat(" ", 200) + "x = 1"),
		"nested too":       definition("x = " + strings.Repeat(`"{{`, 50) + "1" + strings.Repeat(`}}"`, 50)),
		"maximum":          definition("x = 1" + strings.Repeat("+1", 20_000)),
		"2 MiB":            definition(strings.Repeat("x = 1\n", 400_000)),
		"UTF-8":            "\xff\xfe#\x00 \x00",
	} {
		if problems := lint(t, map[string]string{"flows/a.md": text}); len(problems) != 1 || !strings.Contains(problems[0].Message, want) {
			t.Errorf("want one problem with %q, got %.300v", want, problems.Error())
		}
	}
}

// FuzzLint holds that no definition makes the loader panic, and that every position is within its file.
func FuzzLint(f *testing.F) {
	refs, _ := check.Everything(library.Builtin{})
	for _, ref := range refs {
		file, _ := library.Builtin{}.Open(ref.Folder, ref.Name)
		f.Add(file.Text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range lint(t, map[string]string{"flows/f.md": text, "procedures/p.md": text, "schemas/s.md": text, "roles/r.md": text}) {
			if d.At.Start < 0 || d.At.Start > len(d.File.Text) || d.Error() == "" {
				t.Errorf("%v is outside its file", d.At)
			}
		}
	})
}
