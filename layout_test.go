// Package layers holds the tests of the project as a whole.
package layers

import (
	"go/parser"
	"go/token"
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"layers/primitives"
)

func read(t *testing.T, name string) string {
	t.Helper()
	data, err := os.ReadFile(name)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

// sources returns the product's Go files.
func sources(t *testing.T) (names []string) {
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{".git", "bench", "examples", "testdata", "testenv"}, entry.Name()) {
			return fs.SkipDir
		}
		if strings.HasSuffix(name, ".go") && !strings.HasSuffix(name, "_test.go") {
			names = append(names, name)
		}
		return err
	})
	if err != nil || len(names) == 0 {
		t.Fatalf("found %d files: %v", len(names), err)
	}
	return names
}

// TestImportsPointDown takes the order from the architecture page, so that the two cannot part.
func TestImportsPointDown(t *testing.T) {
	var order []string
	for _, m := range regexp.MustCompile(`(?m)^([a-z/]+)/  `).FindAllStringSubmatch(read(t, "docs/architecture.md"), -1) {
		order = append(order, m[1])
	}
	for _, name := range sources(t) {
		from := slices.Index(order, path.Dir(name))
		file, err := parser.ParseFile(token.NewFileSet(), name, nil, parser.ImportsOnly)
		if err != nil || from < 0 {
			t.Fatalf("%s is in no package of the layout: %v", name, err)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if own, ours := strings.CutPrefix(imported, "layers/"); ours && slices.Index(order, own) <= from {
				t.Errorf("%s imports %s, which is not below it", name, imported)
			}
		}
	}
}

func TestThereAreNineVerbs(t *testing.T) {
	var verbs []string
	for _, forms := range primitives.Verbs() {
		verb := forms[0].Verb
		verbs = append(verbs, verb)
		for _, form := range forms {
			if form.Verb != verb || form.Do == nil {
				t.Errorf("%s is no primitive of %s", form, verb)
			}
		}
		if !strings.Contains(read(t, "primitives/"+strings.ToLower(verb)+".go"), `Verb: "`+verb+`"`) {
			t.Errorf("%s is not in its own file", verb)
		}
	}
	if diff := cmp.Diff([]string{"READ", "WRITE", "UPDATE", "DELETE", "SET", "RESET", "ASK", "PRESENT", "VERIFY"}, verbs); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestNoGoCodeKnowsTheMethod(t *testing.T) {
	method := regexp.MustCompile(`"(plan-\w+|session-\w+|archive-items|pool|issues|workId|in-progress|coder|tester|planner)"`)
	for _, name := range sources(t) {
		if found := method.FindString(read(t, name)); found != "" {
			t.Errorf("%s names %s", name, found)
		}
	}
}
