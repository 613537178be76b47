package scenario_test

var tddMutations = []mutation{
	{"tdd 2: no analysis", "flows/tdd", `FAIL "The {{what}} was not approved, and no code was written"`, `RETURN true`},
	{"tdd 2: the analysis is on disk", "flows/tdd", `WRITE "{{home}}/tdd/{{slug(request)}}/{{what}}.md" TEXT shown + "\n"`, ``},
	{"tdd 2: the analyst", "flows/tdd", `3. DO "Have the analysis approved"`, "3. DELEGATE coder CARD request WRITES [\"**\"]\n   DO \"Have the analysis approved\""},

	{"tdd 3: nothing is built", "flows/tdd-build", `VERIFY len(approved.plan.tasks) > 0`, `VERIFY true`},
	{"tdd 3: nothing is built", "flows/tdd-finish", `len(plan.tasks) > 0 && `, ``},
	{"tdd 3: the person sees", "flows/tdd", `DO "Ask for approval" WITH {what: "plan", question: text("Approve"), shown: last_draft}`, `true`},
	{"tdd 3: the person sees", "flows/tdd", `guarded(#)`, `false`},

	{"tdd 4: the planner", "flows/tdd", "{{approved.analysis}}\n", "{{request}}\n"},
	{"tdd 4: the planner", "flows/tdd", `text("Plan") READS ["**", "!{{home}}/tdd/**", "!{{home}}/state/**"]`, `text("Plan")`},
	{"tdd 4: the coder", "procedures/write-set", `with_tests || !has_globs`, `true`},
	{"tdd 4: the coder", "flows/tdd-build", `concat(task.test_files, approved.extra_test_files)`, `["**"]`},
	{"tdd 4: the coder", "flows/tdd-build", `coder CARD card READS reads`, `coder CARD card`},

	{"tdd 5: it is taken back", "flows/tdd-build", `IF red.pass:`, `IF true:`},
	{"tdd 5: it is taken back", "flows/tdd-build", `VERIFY waiver == "accept" BECAUSE red.detail`, `PRESENT waiver`},
	{"tdd 5: it is taken back", "flows/tdd-build", `IF try == 4 ||`, `IF try == 3 ||`},
	{"tdd 5: an older test", "flows/tdd-build", `red.waivable, last: true`, `red.waivable, last: false`},
	{"tdd 5: a test that the plan retires", "flows/tdd-build", `written: diff(), retired: approved.plan.retires`, `written: diff()`},
	{"tdd 5: the light tier", "flows/tdd-build", `CHECKS baseline.linters RETURNS`, `CHECKS baseline.linters TIER "high" RETURNS`},
	{"tdd 5: the light tier", "flows/tdd-build", `IF lint.pass:`, `IF true:`},
	{"tdd 5: the light tier", "procedures/choose-linters", `["lint", "types"]`, `["lint"]`},
	{"tdd 5: the light tier", "flows/tdd-build", `VERIFY lint.pass BECAUSE lint.detail`, ``},
	{"tdd 5: a regression", "procedures/run-tests", `len(suspects) == 0 && `, ``},
	{"tdd 5: a refactor", "flows/tdd-build", "ATTEMPT:\n  start = checkpoint()", "TRY:\n  start = checkpoint()"},
	{"tdd 5: a refactor", "flows/tdd-build", `VERIFY green.pass BECAUSE green.detail`, ``},

	{"tdd 6: it is all in a worktree", "flows/tdd", `worktree: true`, `worktree: false`},
	{"tdd 6: three failed repairs", "flows/tdd-build", `VERIFY try < 4 && (`, `VERIFY try < 3 && (`},
	{"tdd 6: three failed repairs", "flows/tdd-build", "IF green.pass:\n    CALL show-changes", "IF true:\n    CALL show-changes"},
	{"tdd 6: so does the budget", "flows/tdd-build", "ATTEMPT:\n    DO \"Red\"", "TRY:\n    DO \"Red\""},
	{"tdd 6: so does a worker", "flows/tdd-build", "CALL restore-baseline(to: kept)\n    trouble", `trouble`},
	{"tdd 6: three mends", "flows/tdd-build", `VERIFY try < 4 BECAUSE lint.detail`, ``},

	{"tdd 7: it ends with", "flows/tdd-finish", `patch: approved.patch`, `patch: ""`},
	{"tdd 7: but not", "flows/tdd-finish", `IF green.pass:`, `IF true:`},
	{"tdd 7: only the person", "flows/tdd-finish", `VERIFY waiver == "accept" BECAUSE green.detail`, `PRESENT waiver`},

	{"Baseline: tdd asks", "flows/tdd", `IF start.doubts != "":`, `IF false:`},
	{"Baseline: tdd asks", "flows/tdd", `VERIFY answer == "go"`, `VERIFY answer in ["go", "stop"]`},
	{"Baseline: tdd remembers", "flows/tdd", `CALL accept-doubts(result: start.result)`, ``},

	{"Lint: tdd does not end", "flows/tdd-finish", `green = CALL lint-gate(tests: green, last: true)`, ``},
	{"Lint: tdd does not end", "flows/tdd-build", `verdict = CALL lint-gate(tests: verdict, last: true)`, ``},
	{"Lint: a linter that fails already is no part of tdd's", "procedures/choose-linters", `filter(results, .pass)`, `results`},

	{"Appeal: tdd asks", "procedures/describe-appeal", `any(concerns, .kind == "plan-is-wrong")`, `false`},
	{"Appeal: tdd asks", "flows/tdd-build", `VERIFY answer != "undo" BECAUSE appeal`, ``},
	{"Appeal: the person can allow tdd's tester", "flows/tdd-build", `answer == "allow" && role == "tester"`, `false`},
	{"Appeal: the person can allow tdd's coder", "flows/tdd-build", `SET approved.extra_files concat(approved.extra_files, report.needs_files)`, `PRESENT "Allowed."`},
	{"Appeal: the person can allow tdd's coder", "flows/tdd-build", `IF answer != "allow":`, `IF true:`},
	{"Appeal: the person can allow the mender", "flows/tdd-build", ` || answer == "allow" BECAUSE`, ` BECAUSE`},

	{"Changed tests: tdd shows", "flows/tdd-build", `IF edits == "":`, `IF true:`},
	{"Changed tests: tdd shows", "flows/tdd-build", `answer == "keep" ?`, `answer in ["keep", "no"] ?`},
	{"Changed tests: a refactor", "flows/tdd-build", `VERIFY edits == "" BECAUSE "It changes tests."`, ``},
	{"Unwritten files: tdd", "flows/tdd-build", `IF len(unwritten) == 0:`, `IF true:`},

	{"Same card: a tester who", "flows/tdd-build", ` || try > 1 && len(changed) == 0`, ``},
	{"Same card: a coder who changes nothing is not asked again", "flows/tdd-build", ` && (trouble == "" || len(changed) > 0)`, ``},
	{"Same card: a mender", "flows/tdd-build", `VERIFY len(mended.changed) > 0`, `VERIFY true`},
	{"Same card: a repair", "flows/tdd-build", `IF diff(start) == "":`, `IF false:`},

	{"Decisions: they are in tdd's", "flows/tdd", `SET approved.wishes[+] wish`, `PRESENT wish`},
	{"Decisions: they are in tdd's", "flows/tdd-build", "{{?bullets(approved.wishes)}}\n\nThe last try", "\nThe last try"},
	{"Decisions: they are in tdd's", "flows/tdd-build", "{{?bullets(approved.wishes)}}\n\n## Tidy", "\n## Tidy"},
	{"Decisions: they are in tdd's", "flows/tdd-build", "{{?bullets(approved.wishes)}}\n\n## Stopped", "\n## Stopped"},

	{"Regression: it goes back to the task that caused it", "flows/tdd-build", `IF culprit.task == "":`, `IF true:`},
	{"Regression: it goes back to the task that caused it", "flows/tdd-build", `[int(culprit.task) - 1]`, `[approved.finished - 1]`},
	{"Regression: a new plan", "procedures/forget-plan", `IF patch == "":`, `IF true:`},
}
