package scenario_test

import (
	"slices"
	"strings"
	"testing"

	"layers/internal/diag"
	"layers/internal/testenv"
	"layers/internal/workspace"
	"layers/interpreter/check"
	"layers/interpreter/scenario"
	"layers/library"
)

func TestMain(m *testing.M) {
	defer testenv.Clear()()
	m.Run()
}

func builtinSuite(t *testing.T) *scenario.Suite {
	t.Helper()
	suite := &scenario.Suite{Library: library.Stack{library.Builtin{}}, Builtin: true, Whole: true}
	if err := suite.Load(library.Scenarios("")...); err != nil {
		t.Fatal(err)
	}
	return suite
}

func TestBuiltinsPassAndReachEveryBranch(t *testing.T) {
	report, err := builtinSuite(t).Run(t.Context(), true)
	if err != nil {
		t.Fatal(err)
	}
	for _, r := range report.Results {
		if r.Failure != "" {
			t.Errorf("%s\n%s", r.Name, r.Failure)
		}
	}
	for _, m := range report.Cover.Missed {
		t.Errorf("%s:%d: %s", m.Path, m.Line, m.What)
	}
}

// A mutation takes a rule, or one clause of it, out of a built-in.
type mutation struct {
	// label picks the scenarios, one of which must then fail: those with a title that starts with it and a colon.
	// It may go on after the colon, as in "Green: zero tests", which says what holds a clause and spares playing the rest.
	label      string
	definition string // as in flows/review
	old, new   string // old is in it exactly once
}

func (m mutation) picks(s *scenario.Scenario) bool {
	start := m.label
	if !strings.Contains(start, ":") {
		start += ":"
	}
	return strings.Contains(" / "+s.Name, " / "+start)
}

// apply returns the built-ins with the change made, having proved that they still load.
func (m mutation) apply(t *testing.T) library.Stack {
	t.Helper()
	folder, name, _ := strings.Cut(m.definition, "/")
	file, err := library.Builtin{}.Open(folder, name)
	if file == nil {
		t.Fatalf("there is no built-in %s: %v", m.definition, err)
	}
	if n := strings.Count(file.Text, m.old); n != 1 {
		t.Fatalf("%s has %q %d times, want once", m.definition, m.old, n)
	}
	changed := &diag.File{Path: file.Path, Text: strings.Replace(file.Text, m.old, m.new, 1)}
	source := library.Stack{library.Files{m.definition: changed}, library.Builtin{}}
	config, err := workspace.ReadConfig("")
	if err != nil {
		t.Fatal(err)
	}
	refs, err := check.Everything(source)
	if err == nil {
		err = check.New(source, config).Load(refs...).Err()
	}
	if err != nil {
		t.Fatalf("with %q the definitions do not load:\n%v", m.new, err)
	}
	return source
}

func TestEachRuleIsHeldByAScenario(t *testing.T) {
	all := builtinSuite(t).Scenarios
	for _, m := range slices.Concat(gateMutations, proofMutations, trailsideMutations, tddMutations, harnessMutations, haloMutations) {
		t.Run(m.label, func(t *testing.T) {
			t.Parallel()
			source, played := m.apply(t), 0
			for _, s := range all {
				if !m.picks(s) {
					continue
				}
				played++
				suite := scenario.Suite{Library: source, Scenarios: []*scenario.Scenario{s}}
				report, err := suite.Run(t.Context(), false)
				if err != nil {
					t.Fatal(err)
				}
				if report.Failed > 0 {
					t.Logf("%s\n%s", s.Name, report.Results[0].Failure)
					return
				}
			}
			t.Errorf("none of the %d scenarios with this label fails when %s has %q for %q", played, m.definition, m.new, m.old)
		})
	}
}

// gateMutations take out the rules of the red gate and the green gate.
var gateMutations = []mutation{
	{"Red: there is no work", "procedures/run-baseline", `VERIFY result.ran BECAUSE result.detail`, ``},
	{"Red: a missing runner", "procedures/red-gate", `{pass: false, detail: "The tests did not run`, `{pass: true, detail: "The tests did not run`},
	{"Red: another test's failure", "procedures/red-gate", `any(meant, .status == "fail")`, `any(result.tests, .status == "fail")`},
	{"Red: a skipped test", "procedures/red-gate", `any(meant, .status == "fail")`, `any(meant, .status != "pass")`},
	{"Red: no older test", "procedures/red-gate", `.status in ["skip", "gone"]`, `false`},
	{"Red: it goes back", "procedures/red-gate", `test.coverage ? [] : [test.name]`, `[]`},
	{"Red: unless the person", "procedures/red-gate", `concat(early, silenced)`, `silenced`},
	{"Red: one that closes a gap", "procedures/red-gate", `test.coverage ? [] : [test.name]`, `[test.name]`},
	{"Red: it is red for now", "procedures/red-gate", `{pass: true, provisional: true,`, `{pass: false, provisional: true,`},
	{"Red: if the repair fails", "procedures/red-gate", `provisional: true`, `provisional: false`},
	{"Red: a failure by name", "procedures/finish-task", `verdict.provisional ? names : []`, `names`},
	{"Red: exit code 0", "procedures/red-gate", `result.code == 0 && len(must_fail) > 0`, `false`},
	{"Red: an old namesake", "procedures/red-gate", `len(new) == 0 || .id not in is_old_failure`, `true`},
	{"Red: a suite that was broken all along", "procedures/red-gate", `in_edits && len(result.broken) > 0`, `len(result.broken) > 0`},
	{"Red: a new test need not compile", "procedures/red-gate", `in_edits && len(result.broken) > 0`, `false`},
	{"Red: a test that times out", "procedures/red-gate", `IF test.name in result.hung:`, `IF false:`},
	{"Red: another test that times out", "procedures/red-gate", `IF test.name in result.hung:`, `IF len(result.hung) > 0:`},
	{"Red: a required test may lose a row", "procedures/red-gate", `.status == "gone" && .suite in suites`, `false`},

	{"Green: the runner must run", "procedures/green-gate", `{pass: false, detail: "The tests did not run`, `{pass: true, detail: "The tests did not run`},
	{"Green: a required test must not fail", "procedures/green-gate", `IF any(meant, .status == "fail"):`, `IF all(meant, .status == "fail"):`},
	{"Green: nor be skipped", "procedures/green-gate", `all(meant, .status == "skip") || any(meant, .status == "skip" && .id in is_owed)`, `false`},
	{"Green: nor be missing", "procedures/green-gate", `must_wait ? [] : [test.name]`, `[]`},
	{"Green: no suite may break", "procedures/green-gate", `map(broken, `, `map(take(broken, 0), `},
	{"Red: a test that times out", "procedures/green-gate", `map(result.hung, `, `map(take(result.hung, 0), `},
	{"Green: a test that passed before", "procedures/green-gate", `.status not in ["pass", "unseen"]`, `.status not in ["pass", "unseen", "fail"]`},
	{"Green: nor may it be skipped", "procedures/green-gate", `.status not in ["pass", "unseen"]`, `.status not in ["pass", "unseen", "skip"]`},
	{"Green: nor be gone", "procedures/green-gate", `.status not in ["pass", "unseen"]`, `.status not in ["pass", "unseen", "gone"]`},
	{"Green: nor be gone", "flows/plan-execute", `!was_accepted && `, ``},
	{"Green: zero tests", "procedures/green-gate", `passed == 0 && !result.partial`, `false`},
	{"Green: it is run once more", "procedures/run-tests", `len(suspects) == 0 && result.report != "none"`, `true`},
	{"Green: what failed before", "procedures/raise-baseline", `SET baseline.failing failing`, ``},
	{"Green: what failed before", "procedures/green-gate", `IF len(excuses) > 0:`, `IF false:`},
	{"Green: to stop and start again", "procedures/session-continue", `RESET snapshot`, `RESET baseline`},
	{"Green: tests and guarded files", "procedures/write-set", `with_tests || !has_globs`, `true`},
	{"Green: a test that changed", "flows/plan-execute", `IF len(edited) > 0:`, `IF false:`},
	{"Green: the last check", "procedures/next-task", `concat(map(tests, string(.id)), flatten(map(tasks, .tests)))`, `flatten(map(tasks, .tests))`},
	{"Green: another exit code", "procedures/green-gate", `IF result.code != 0:`, `IF false:`},
	{"Green: a suite may wait", "procedures/green-gate", `must_wait = len(awaited) > 0`, `must_wait = false`},
	{"Green: a test that has waited", "procedures/green-gate", `last ? concat(owed, strays) : []`, `[]`},
	{"Green: a suite that has waited", "procedures/green-gate", `(last || # not in before.owed_suites)`, `# not in before.owed_suites`},
}

// proofMutations take out the rules that keep "done" true, and those that let ordinary work pass.
var proofMutations = []mutation{
	{"Baseline: the person sees why", "flows/plan-execute", `IF start.doubts != "":`, `IF false:`},
	{"Baseline: the person sees why", "flows/plan-execute", `VERIFY answer == "go"`, `VERIFY answer in ["go", "stop"]`},
	{"Baseline: the planner is not paid", "flows/plan-create", `IF start.doubts != "":`, `IF false:`},
	{"Baseline: an answer before the plan", "flows/plan-create", `CALL accept-doubts(result: start.result)`, ``},
	{"Baseline: the answer is remembered", "flows/plan-execute", `CALL accept-doubts(result: start.result)`, ``},
	{"Baseline: a new doubt", "procedures/run-baseline", `IF len(new) == 0 || !result.reused`, "new = page == \"\" ? new : []\n     IF len(new) == 0 || !result.reused"},
	{"Baseline: a remembered result", "procedures/run-baseline", `!result.reused`, `true`},
	{"Baseline: a doubt that has gone", "procedures/accept-doubts", `old != "" || `, ``},
	{"Baseline: the broken suite is excused", "procedures/green-gate", `take(old_broken, 5)`, `take(old_broken, 0)`},

	{"Unproved: the gates go by", "procedures/green-gate", `"unproved: exit code 0`, `"green: exit code 0`},
	{"Unproved: the gates go by", "procedures/archive-items", `proof startsWith "green"`, `true`},
	{"Unproved: the gates go by", "flows/plan-execute", `SET session.proof doubt + verdict.detail`, ``},
	{"Unproved: a check that fails already", "procedures/green-gate", `IF before.nothing_passed:`, `IF false:`},
	{"Unproved: a check that fails already", "procedures/red-gate", `IF before.nothing_passed:`, `IF false:`},

	{"Lint: it is part of green", "procedures/lint-gate", `RETURN {pass: false, lint_failed`, `RETURN {pass: true, lint_failed`},
	{"Lint: it is part of green", "procedures/choose-linters", `["lint", "types"]`, `["lint"]`},
	{"Lint: a check that failed before", "procedures/choose-linters", `map(filter(results, .pass), .name)`, `map(results, .name)`},
	{"Lint: a check that failed before", "procedures/choose-linters", `SET baseline.failing_linters failing`, ``},
	{"Lint: an error in an earlier", "flows/plan-execute", `verdict = CALL lint-gate(tests: verdict, last: true)`, ``},
	{"Lint: an error in an earlier", "procedures/find-culprit", `any(.changed, # in verdict.files)`, `true`},
	{"Lint: the person can give it up", "procedures/green-gate", `take(before.waived, 5)`, `take(before.waived, 0)`},
	{"Lint: a remembered failure", "procedures/lint-gate", `!result.pass && result.reused`, `false`},
	{"Lint: it waits", "procedures/lint-gate", ` || tests.owing`, ``},

	{"Appeal: a worker that needs a file", "flows/plan-execute", ` || len(session.needs_files) > 0:`, `:`},
	{"Appeal: a worker that needs a file", "procedures/allow-files", `uniq(concat(task.files, allowed))`, `task.files`},
	{"Appeal: it is heard when", "procedures/scope-concerns", `map(session.needs_files, `, `map(take(session.needs_files, 0), `},
	{"Appeal: one who finds the plan wrong", "flows/plan-execute", `IF len(session.concerns) > 0 || `, `IF `},
	{"Appeal: a file that no card", "procedures/allow-files", `# not in barred`, `true`},
	{"Appeal: the same card", "flows/plan-execute", ` || was_refused && len(changed) == 0`, ``},

	{"Retired: a test task may rename", "procedures/retired-tests", `map(listed, `, `map(take(listed, 0), `},
	{"Retired: or one that the task names", "procedures/retired-tests", `words == "" ? [] : baseline.passing`, `take(baseline.passing, 0)`},
	{"Retired: but no other", "procedures/red-gate", `tests_named(silent, retired)`, `silent`},
	{"Retired: a refactor", "procedures/green-gate", `.status in ["gone", "skip"]`, `false`},
	{"Retired: the plan lists", "procedures/render-plan", `map(draft.retires, `, `map(take(draft.retires, 0), `},

	{"Refactor: code and tests", "flows/plan-execute", `with_tests: task.kind == "test" || is_refactor`, `with_tests: task.kind == "test"`},
	{"Refactor: code and tests", "procedures/changed-tests", `refactoring && !edits.weakens`, `false`},
	{"Refactor: a test that asserts less", "procedures/changed-tests", `refactoring && !edits.weakens`, `refactoring`},

	{"Golden: its test may fail", "procedures/green-gate", `golden_later ? troubled`, `false ? troubled`},
	{"Golden: its test may fail", "flows/plan-execute", ` || len(terms.required) == 0 || any`, ` || any`},
	{"Golden: the test that its task names", "procedures/terms-of", `.coverage || regenerates`, `.coverage`},
	{"Golden: a coder whose task", "procedures/changed-tests", `filter(files, glob(vars.golden_files, #))`, `[]`},
	{"Golden: a plan may", "flows/plan-create", ` || all(.files, glob(vars.golden_files, #))`, ``},

	{"Changed tests: the person sees", "procedures/scope-concerns", `session.test_edits != ""`, `false`},
	{"Changed tests: the person sees", "flows/plan-execute", `{{?session.test_edits}}`, ``},
	{"Changed tests: the person sees", "procedures/mark-task-start", `session.task == task.id && session.run == run.id`, `false`},
	{"Changed tests: nor does a stop", "procedures/scope-concerns", `session.earlier_test_edits != ""`, `false`},
	{"Changed tests: nor does a card that fails", "flows/plan-execute", `IF !is_red && session.task`, `IF len(changed) > 0 && !is_red && session.task`},
	{"Unwritten", "procedures/scope-concerns", `len(unwritten) > 0`, `false`},

	{"Approval: only a plan", "flows/plan-execute", `VERIFY is_approved`, `VERIFY is_approved || true`},
	{"Approval: only a plan", "procedures/is-approved", `RETURN slug(status) in`, `RETURN status != "draft" || slug(status) in`},
	{"Approval: a plan whose status", "flows/work-run", `IF is_approved:`, `IF true:`},
	{"Approval: the question names the files", "flows/plan-create", `{{warning}}`, ``},
	{"Approval: the question names a proposed", "flows/plan-upgrade", `{{warning}}`, ``},
	{"Approval: it covers", "procedures/scope-concerns", ` && # not in files`, ``},
	{"Approval: it covers", "procedures/write-set", `lock_files(named), `, ``},

	{"By hand: an item is done only", "flows/item-status", `VERIFY answer == "confirm"`, `VERIFY answer in ["confirm", "cancel"]`},
	{"By hand: the records", "flows/item-status", ` No gate was passed.`, ``},
	{"By hand: the records", "procedures/archive-items", `"marked done by hand; no gate was passed"`, `"green"`},

	{"Evidence: an item's body", "procedures/add-item", `IF trim(body) != "":`, `IF false:`},
	{"Evidence: a finding's body", "flows/issue-add", `evidence: body`, `evidence: ""`},
	{"Evidence: what the reviewer saw", "flows/review", `evidence: .evidence`, `evidence: ""`},
	{"Evidence: the bodies", "flows/plan-create", `{{evidence}}`, ``},
	{"Evidence: a decision", "flows/plan-create", `decisions: decisions`, `decisions: []`},
	{"Evidence: a decision", "flows/plan-execute", `{{?decisions}}`, ``},
	{"Rule 3: a revision", "procedures/render-plan", `{{old_decisions}}`, ``},

	{"Last check: the whole suite runs", "flows/plan-execute", `whole: true`, `whole: false`},
	{"Last check: files that a gate", "procedures/run-tests", `REUSE !afresh`, `REUSE false`},
	{"Last check: a flaky failure", "procedures/run-tests", `result.partial || !again.partial`, `true`},
	{"Last check: the task that caused it", "procedures/find-culprit", `{task: suspect,`, `{task: last_coder,`},
	{"Last check: the task that caused it", "procedures/terms-of", `broke = is_repair`, `broke = false`},
	{"Last check: after as many repairs", "flows/plan-execute", `session.repairs < tries`, `true`},
	{"Last check: the person can give up", "flows/plan-execute", `waivable: session.repair.tests`, `waivable: []`},
	{"Last check: a new test that fails", "procedures/green-gate", `concat(owed, strays)`, `owed`},
}

// trailsideMutations take out the numbered rules of the main method.
var trailsideMutations = []mutation{
	{"Rule 1: and not", "flows/issue-add", `FAIL "Nothing was added"`, `PRESENT "Nothing was added"`},
	{"Rule 1: or none", "flows/review", `IF verdict == "cancel":`, `IF false:`},

	{"Rule 2: by band", "procedures/propose-buckets", `[["P0", "P1"], ["P2"], `, `[["P0", "P1", "P2"], `},
	{"Rule 2", "procedures/propose-buckets", `.aspect not in risky && .aspect != "feature"`, `.aspect not in risky`},
	{"Rule 2", "flows/group-issues", `merged = verdict == "merge"`, `merged = true`},

	{"Rule 3: the planner gets", "flows/plan-create", `load-context(packages: item.packages)`, `load-context(packages: [])`},
	{"Rule 3: the planner gets", "flows/plan-create", `IN draft.choices:`, `IN take(draft.choices, 1):`},
	{"Rule 3: the whole plan", "flows/plan-create", `SHOW shown`, `SHOW draft.objective`},
	{"Rule 3: the whole plan", "flows/plan-create", `content: shown`, `content: shown + "More."`},
	{"Rule 3: the whole plan", "procedures/save-plan", `IF item.status == "draft":`, `IF false:`},
	{"Rule 3: changes", "flows/plan-create", `verdict = ASK`, "WRITE \"{{home}}/plans/draft.md\" TEXT shown\nverdict = ASK"},
	{"Rule 3: a bucket's plan", "procedures/save-plan", `status: "in-bucket"`, `status: "open"`},
	{"Rule 3: a new package", "procedures/save-plan", `IN new_packages:`, `IN take(new_packages, 0):`},
	{"Rule 3: a revision", "flows/plan-create", `path = briefing.old != "" ? briefing.old : `, `path = `},
	{"Rule 3: a revision", "procedures/render-plan", `WHERE .status == "done"`, `WHERE false`},

	{"Rule 4: an unfinished task", "procedures/next-task", `concat(filter(tasks, .status == "in-progress"), filter(tasks, .status == "not-started"))`, `filter(tasks, .status != "done")`},
	{"Rule 4: a test task", "flows/plan-execute", `IF task.kind == "test" && !terms.is_repair:`, `IF false:`},
	{"Rule 4: a test task", "flows/plan-execute", `ASK "Task {{task.id}} is yours: {{task.task}}" OPTIONS ["done", "revise", "stop"]`, `"done"`},

	{"Rule 5: after three tries", "procedures/terms-of", `max(tries, 1)`, `max(tries, 4)`},
	{"Rule 5: after three tries", "flows/plan-execute", `{pass: false, detail: "to be tried again"}`, `{pass: true, detail: "to be tried again"}`},
	{"Rule 5: or revise", "flows/plan-execute", `IF answer == "revise":`, `IF false:`},
	{"Rule 5: or stop", "flows/plan-execute", `IF answer == "stop":`, `IF false:`},
	{"Rule 5: verbose", "flows/plan-execute", `IF verbose:`, `IF false:`},

	{"Rule 6: work across layers", "procedures/scope-concerns", `len(layers) > 1`, `false`},
	{"Rule 6: the person is asked about a new dependency", "procedures/scope-concerns", `len(manifests) > 0`, `false`},
	{"Rule 6: so does whatever", "procedures/scope-concerns", `concat(session.concerns,`, `concat(`},

	{"Rule 7: the log has", "procedures/session-close", `CALL write-log(log: log)`, ``},
	{"Rule 7: the log has", "sequences/write-log", `yaml(trace())`, `yaml(filter(trace(), .result == "pass"))`},

	{"Rule 8: a cancelled run", "flows/plan-execute", "FINALLY:                                       // However the work ends, a later run can carry on.\n     CALL", "CATCH e:\n     FAIL e.message\n   CALL"},
	{"Rule 8: which writes the snapshot", "procedures/session-close", `SET snapshot.known_issues session.known_issues`, ``},
	{"Rule 8: a fresh clone", "flows/plan-execute", `CALL session-continue()`, ``},
	{"Rule 8: with no work left", "procedures/session-close", `UPDATE plan FIELD "status" TO "done"`, ``},
	{"Rule 8: so are its findings", "procedures/session-close", `CALL update-issue-status(id: finding.id, status: "done", bucket: id)`, ``},

	{"Rule 9: the item, its plan", "flows/plan-execute", `CALL archive-items()`, ``},
	{"Rule 9: what is finished", "procedures/archive-items", `resolved_by: resolved_by, `, ``},
	{"Rule 9: what is finished", "procedures/archive-items", `entries contains "\nclosed: "`, `true`},
	{"Rule 9: what is finished", "procedures/archive-items", `.bucket_ref in cancelled`, `false`},
	{"Rule 9: cancelling", "procedures/set-item-status", `IF status not in ["done", "cancelled"]:`, `IF status != "done":`},

	{"Rule 10: an item with a plan", "flows/work-run", `plan != "" && item.status != "draft" && !revise`, `false`},
	{"Rule 10: one with none", "flows/work-run", `execute: true`, `execute: false`},
	{"Rule 10: one with none", "flows/work-run", `IF id == "":`, `IF false:`},
	{"Rule 10: with execute", "flows/plan-create", `IF execute:`, `IF false:`},
	{"Rule 10: a revised plan", "flows/plan-execute", `execute: true`, `execute: false`},
}
