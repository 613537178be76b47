package runner

import (
	"strings"
	"testing"
)

const rustSource = "/// ```\n/// assert_eq!(add(1, 1), 2);\n/// ```\n" + `fn add(a: i32, b: i32) -> i32 { a - b }
const OPEN: [&str; 1] = ["{"];
#[cfg(not(test))]
fn log() { print() }
#[cfg(test)]
mod tests {
    use super::add;
    fn five() -> i32 { 5 }
    #[test]
    fn adds() { assert_eq!(add(2, 3), five()); } // It's a sum.
}
`

func TestEditsOfTests(t *testing.T) {
	var (
		rust    = Edit{Path: "src/lib.rs", Old: rustSource}
		golang  = Edit{Path: "a_test.go", IsTestFile: true, Old: "func TestA(t *T) {\n\tif Add(2, 3) != 5 {\n\t\tt.Error(\"no sum\")\n\t}\n}\n"}
		python  = Edit{Path: "test_a.py", IsTestFile: true, Old: "def test_a():\n    assert add(2, 3) == 5\n    assert name() == 'sum'\n"}
		doctest = Edit{Path: "a.py", IsReported: true, Old: "def add(a, b):\n    \"\"\"\n    >>> add(2, 3)\n    5\n    \"\"\"\n    return a - b\n"}
		vitest  = Edit{Path: "a.ts", Old: "const add = (a, b) => a - b\nif (import.meta.vitest) { it('a', () => expect(add(2, 3)).toBe(5)) }\n"}
		script  = Edit{Path: "checks.js", Old: "it('a', () => expect(add(2, 3)).toBe(5))\n"}
		table   = Edit{Path: "a_test.go", IsTestFile: true, Old: "cases := []row{\n\t{\"-v\", 1},\n\t{\n\t\tflag: \"-vv\",\n\t},\n}\nparse(c.flag, true)\n"}
	)
	reported := script
	reported.IsReported = true
	for name, c := range map[string]struct {
		Edit
		from, to         string
		touches, weakens bool
	}{
		"Rust code":                {rust, "a - b", "a + b", false, false},
		"Rust code not for tests":  {rust, "print()", "write()", false, false},
		"a new Rust test":          {rust, "    #[test]", "    #[test]\n    fn more() {}\n    #[test]", false, false},
		"an import of Rust tests":  {rust, "super::add", "super::*", false, false},
		"the layout of Rust tests": {rust, "add(2, 3), five()", "\n  add(2, 3),\n  five(),\n", false, false},
		"a comment in Rust tests":  {rust, "It's a sum", "It adds", false, false},
		"an ignored Rust test":     {rust, "#[test]", "#[test] #[ignore]", true, false},
		"a Rust module turned off": {rust, "#[cfg(test)]", "#[cfg(all(test, any()))]", true, false},
		"a helper of Rust tests":   {rust, "{ 5 }", "{ -1 }", true, false},
		"a Rust assertion removed": {rust, "assert_eq!(add(2, 3), five());", "", true, true},
		"a Rust example":           {rust, "(1, 1), 2", "(1, 1), 0", true, true},
		"a rename in Go":           {golang, "Add", "Plus", true, false},
		"a message in Go":          {golang, "no sum", "wrong sum", true, false},
		"a value in Go":            {golang, "!= 5", "!= -1", true, true},
		"a Go file removed":        {golang, golang.Old, "", true, true},
		"a row removed":            {table, "\t{\"-v\", 1},\n", "", true, true},
		"a field of a row changed": {table, "-vv", "-v", true, true},
		"a row added":              {table, "\t{\n", "\t{\"-q\", 0},\n\t{\n", true, false},
		"an argument dropped":      {table, "c.flag, true", "c.flag", true, false},
		"other quotes in Python":   {python, "'sum'", `"sum"`, true, false},
		"an assertion as comment":  {python, "    assert name", "    # assert name", true, true},
		"code beside a doctest":    {doctest, "a - b", "a + b", false, false},
		"the result of a doctest":  {doctest, "    5", "    -1", true, false},
		"code beside Vitest":       {vitest, "a - b", "a + b", false, false},
		"Vitest in the source":     {vitest, "toBe(5)", "toBeDefined()", true, true},
		"a script with no tests":   {script, "5", "6", false, false},
		"a script that has some":   {reported, "5", "6", true, true},
	} {
		c.New = strings.Replace(c.Old, c.from, c.to, 1)
		if c.New == c.Old {
			t.Fatalf("%s changes nothing", name)
		}
		edits := []Edit{c.Edit}
		touches, weakens := len(TouchedTests(edits)) > 0, WeakensTests(edits)
		if touches != c.touches || weakens != c.weakens {
			t.Errorf("%s: touches is %t and weakens is %t, want %t and %t", name, touches, weakens, c.touches, c.weakens)
		}
	}
}

func TestAMovedTestIsUntouched(t *testing.T) {
	edits := []Edit{{Path: "src/lib.rs", Old: rustSource, New: "mod sum;"}, {Path: "src/sum.rs", New: rustSource}}
	if touched := TouchedTests(edits); touched != nil || WeakensTests(edits) {
		t.Errorf("touched is %v, and weakens is %t", touched, WeakensTests(edits))
	}
}
