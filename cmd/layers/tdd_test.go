package main

import (
	"encoding/json"
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"layers/examples"
	"layers/internal/testenv"
	"layers/internal/testenv/mockmodel"
)

const (
	sizeRequest = "Read binary units safely"
	sizeBranch  = "layers/read-binary-units-safely-1881c32a" // as the example's README has it
)

// gitSays returns what a git command prints.
func (p *project) gitSays(args ...string) string {
	p.t.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Env = p.root, p.env
	return printed(p.t, 0, cmd)
}

// A sizeProject is the example byte-size, with edits that its owner has not committed.
type sizeProject struct {
	*project
	committed, own testenv.Files
	staged         string
}

// newSizeProject gives a run of tdd that waits for the approval of its plan.
func newSizeProject(t *testing.T, change func(testenv.Files)) *sizeProject {
	files := examples.Files("byte-size")
	change(files)
	p := &sizeProject{project: newProject(t, files), committed: projectFiles(files)}
	p.git("init -q -b main", "add -A", "commit -qm start")
	testenv.Write(t, p.root, testenv.Files{"size.go": files["size.go"] + "\nfunc unfinished(", "staged.txt": "mine", "notes.txt": "mine"})
	p.git("add staged.txt")
	p.own, p.staged = projectFiles(testenv.Read(t, p.root)), p.gitSays("ls-files", "--stage")
	p.step(3, "Is this analysis right?", "exec", "tdd", sizeRequest)
	p.step(3, "Approve this plan?", "answer", "approve")
	return p
}

func projectFiles(all testenv.Files) testenv.Files {
	files := maps.Clone(all)
	maps.DeleteFunc(files, func(name, _ string) bool {
		return strings.HasPrefix(name, "layers/") || strings.HasPrefix(name, ".layers/") || name == ".git"
	})
	return files
}

// step is wants, after which the owner's files, index and branch must be as they were.
func (p *sizeProject) step(code int, text string, args ...string) string {
	p.t.Helper()
	out := p.wants(code, text, args...)
	wantSame(p.t, p.own, projectFiles(testenv.Read(p.t, p.root)))
	wantSame(p.t, p.staged, p.gitSays("ls-files", "--stage"))
	wantSame(p.t, "start\n", p.gitSays("log", "--format=%s"))
	return out
}

func (p *sizeProject) worktree() testenv.Files {
	p.t.Helper()
	var run struct{ Worktree struct{ Path string } }
	if err := json.Unmarshal([]byte(p.step(3, "", "resume", "--json")), &run); err != nil {
		p.t.Fatal(err)
	}
	return projectFiles(testenv.Read(p.t, run.Worktree.Path))
}

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest, found := text, false
	for _, part := range parts {
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("%q is missing, or out of order:\n%s", part, text)
		}
	}
}

func TestTDDLeavesABranchAndAPullRequest(t *testing.T) {
	t.Parallel()
	p := newSizeProject(t, func(testenv.Files) {})
	wantInOrder(t, p.step(0, "the work is on the branch "+sizeBranch, "answer", "approve"),
		"TestBinaryUnits passes before the fix", "(red, failing: TestBinaryUnits)", "(green, 3 passing",
		"The changes to size.go have been taken back", "The required test TestOverflow fails", "(green, 4 passing")
	wantInOrder(t, strings.Join(strings.Fields(p.wants(0, "", "show")), " "),
		"VERIFY lint fail: exit code 1", "DELEGATE mender changed size.go; by light", "VERIFY lint exit code 0")

	// Of the two refactors, only the second is there.
	wantSame(t, strings.NewReplacer(
		"\t\"strconv\"", "\t\"math\"\n\t\"strconv\"",
		"1e12,\n", "1e12,\n\t\"KiB\": 1 << 10, \"MiB\": 1 << 20, \"GiB\": 1 << 30, \"TiB\": 1 << 40,\n",
		"\treturn count", "\tif count > math.MaxUint64/unit {\n\t\treturn 0, fmt.Errorf(\"size %q: too large\", text)\n\t}\n\treturn count",
	).Replace(p.committed["size.go"]), p.gitSays("show", sizeBranch+":size.go"))

	text := testenv.Read(t, p.root)["layers/tdd/read-binary-units-safely/pull-request.md"]
	wantSame(t, "# "+p.gitSays("log", "--format=format:%B", "main.."+sizeBranch), text)
	var rows []string
	for line := range strings.Lines(p.gitSays("diff", "--numstat", "main", sizeBranch)) {
		cells := strings.Fields(line)
		rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", cells[2], cells[0], cells[1]))
	}
	wantInOrder(t, text, "|---|\n"+strings.Join(rows, "")+"\n", "green, 4 passing")
	wantSame(t, 1, strings.Count(p.gitSays("worktree", "list"), "\n"))
}

func TestTDDTakesATaskBackAfterThreeRepairs(t *testing.T) {
	t.Parallel()
	var script string
	p := newSizeProject(t, func(files testenv.Files) {
		script = files["layers/high.yaml"]
		files["layers/high.yaml"] = strings.Replace(script, "count > ^uint64(0)/unit", "count*unit < unit", 1) +
			"- {role: coder, calls: [{edit: {path: size.go, old: count*unit < unit, new: count*unit == 0}}]}\n" +
			"- {role: coder, calls: [{edit: {path: size.go, old: count*unit == 0, new: count*unit < count}}]}\n"
	})
	out := p.step(3, "This task has been taken back. What now? Reject a size", "answer", "approve")
	wantSame(t, 4, strings.Count(out, "The code is refused"))

	// The first task stays, without its refactor.
	left, want := p.worktree(), maps.Clone(p.committed)
	want["binary_test.go"] = left["binary_test.go"]
	want["size.go"] = strings.Replace(want["size.go"], "1e12,\n", "1e12,\n\t\"KiB\": 1 << 10, \"MiB\": 1 << 20, \"GiB\": 1 << 30, \"TiB\": 1 << 40,\n", 1)
	wantSame(t, want, left)
	p.step(1, "Stopped after 1 of 2 tasks", "answer", "stop")

	testenv.Write(t, p.root, testenv.Files{"layers/high.yaml": script})
	p.step(3, "An earlier run stopped", "exec", "tdd", sizeRequest)
	p.step(0, "| binary_test.go | 11 | 0 |\n| overflow_test.go | 14 | 0 |\n| size.go | 5 | 0 |", "answer", "carry on")
}

func TestTDDTakesATaskBackWhenTheBudgetIsSpent(t *testing.T) {
	t.Parallel()
	server := mockmodel.New(t, func(r *mockmodel.Request) mockmodel.Reply { // a coder that never ends
		return mockmodel.Calls("edit", fmt.Sprintf(`{"path": "size.go", "old": "var units", "new": "// Try %d.\nvar units"}`, len(r.Messages)))
	})
	p := newSizeProject(t, func(files testenv.Files) {
		files["layers.yaml"] += "  model: {kind: openai, model: gpt-5-mock, base_url: " + server.URL + "}\nroles: {coder: model}\nbudget: {tokens: 5000}\n"
	})
	wantInOrder(t, p.step(3, "", "answer", "approve"),
		"The changes to binary_test.go, size.go have been taken back", "spent its budget of 5000 tokens", "This task has been taken back")
	wantSame(t, p.committed, p.worktree())
	patches, _ := filepath.Glob(filepath.Join(p.root, ".layers/discarded/*.patch"))
	wantSame(t, 1, len(patches))

	// No model is called again in this run, but a person can take the task over.
	calls := len(server.Requests())
	p.step(3, "Work in: ", "answer", "retry", "--worker", "host")
	wantSame(t, calls, len(server.Requests()))
}

func TestTwoItemsAtOnceLoseNoUpdate(t *testing.T) {
	t.Parallel()
	// Each run is held at its coder's first call and at its last, until the other is there too.
	meetings := [2]chan bool{make(chan bool), make(chan bool)}
	server := mockmodel.New(t, func(r *mockmodel.Request) mockmodel.Reply {
		_, replies := r.Card("You may change")
		meeting := meetings[min(len(replies), 1)]
		select {
		case meeting <- true:
		case <-meeting:
		case <-r.Context().Done():
		}
		if len(replies) == 0 {
			return mockmodel.Calls("edit", `{"path": "add.go", "old": "a - b", "new": "a + b"}`)
		}
		return mockmodel.Calls("finish", `{}`)
	})
	files := testenv.Read(t, "testdata/sum")
	test, _ := json.Marshal(files["layers/edits/red.txt"])
	files["layers/script.yaml"] = "- {role: tester, calls: [{create: {path: add_test.go, content: " + string(test) + "}}]}\n"
	files["layers.yaml"] += "workers:\n  high: {kind: script, file: layers/script.yaml}\n" +
		"  model: {kind: openai, model: gpt-5-mock, base_url: " + server.URL + "}\nroles: {coder: model}\nbudget: {minutes: 5}\n"
	files["layers/plans/WI-2.md"] = strings.Replace(files["layers/plans/WI-1.md"], "WI-1", "WI-2", 1)
	files["layers/data/work-pool.md"] += "| WI-2 | spec | Add sums again | planned |\n| WI-3 | spec | Later | draft |\n"
	p := newProject(t, files)
	p.git("init -q -b main", "add -A", "commit -qm start")

	ids := []string{"WI-1", "WI-2"}
	var runs sync.WaitGroup
	for _, id := range ids {
		runs.Go(func() {
			if out, err := p.command("exec", "plan-execute", id, "--worktree").CombinedOutput(); err != nil {
				t.Errorf("%s: %v\n%s", id, err, out)
			}
		})
	}
	runs.Wait()

	for table, want := range map[string]map[string]string{"pool": {"WI-3": "draft"}, "pool_archive": {"WI-1": "done", "WI-2": "done"}} {
		var rows []struct{ WorkID, Status string }
		if err := json.Unmarshal([]byte(p.wants(0, "", "table", table, "--json")), &rows); err != nil {
			t.Fatal(err)
		}
		got := map[string]string{}
		for _, row := range rows {
			got[row.WorkID] += row.Status
		}
		wantSame(t, want, got)
	}
	for _, id := range ids {
		wantSame(t, "add.go\nadd_test.go\n", p.gitSays("diff", "--name-only", "main", "layers/"+id))
	}
	wantSame(t, []int{2, 2}, []int{len(testenv.Read(t, p.root+"/layers/archive/plans")), len(testenv.Read(t, p.root+"/layers/archive/logs"))})
	wantSame(t, projectFiles(files), projectFiles(testenv.Read(t, p.root)))
}
