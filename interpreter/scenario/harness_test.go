package scenario_test

var harnessMutations = []mutation{
	{"harness 1", "flows/harness-change", `PRESENT text("Done")`, "IF judged.suggestion != \"\":\n       NEXT harness(request: judged.suggestion)\n     PRESENT text(\"Done\")"},

	{"harness 2: at most three", "flows/harness", `<= 3`, `<= 4`},
	{"harness 2: at most three", "flows/harness", `> 0) > 1:`, `> 0) > 3:`},
	{"harness 2: at most three", "roles/scout-heavy", `effort: xhigh`, `effort: high`},
	{"harness 2: one scout's evidence", "flows/harness", `count(reports, len(.facts) > 0) > 1`, `len(reports) > 1`},
	{"harness 2: a trivial change", "flows/harness", `IF trivial:`, `IF false:`},

	{"harness 3", "flows/harness", "{{question}}\n", "{{questions}}\n"},
	{"harness 3", "procedures/card-footing", `Forbidden: any work that this card does not ask for. `, ``},
	{"harness 3", "flows/harness-change", `concat([plan.check], baseline.linters)`, `concat(["test"], baseline.linters)`},

	{"harness 4: FAIL goes back", "flows/harness-change", `IF judged.verdict == "FAIL":`, `IF false:`},
	{"harness 4: FAIL goes back", "flows/harness-change", `{{?trim(diff())}}`, `{{?trim(diff())}} {{concerns}}`},
	{"harness 4: FAIL goes back", "flows/harness-change", `"!{{home}}/"]`, `"**"]`},
	{"harness 4: FAIL goes back", "flows/harness-change", `with_tests: role == "tester"`, `with_tests: true`},
	{"harness 4: the run does not end", "flows/harness-change", `ELSE IF !green.pass:`, `ELSE IF false:`},
	{"harness 4: the run does not end", "procedures/owe-failures", `.status == "fail" && .id not in old`, `false`},
	{"harness 4: a test that a later plan", "procedures/owe-failures", `.status != "gone"`, `true`},
	{"harness 4: the plan's own check", "flows/harness-change", `IF !narrow.pass:`, `IF !narrow.ran:`},
	{"harness 4: a blocker", "flows/harness-change", `blocker: judged.blocker, `, ``},
	{"harness 4: to start again", "flows/harness", `1. DO "Try the test suite"`, "1. CALL forget-work()\n   DO \"Try the test suite\""},
	{"harness 4: to start again", "flows/harness-change", `earlier = harness_work.paths`, `earlier = take(harness_work.paths, 0)`},

	{"harness 5: a bug goes test-first", "flows/harness-change", `packet.kind != "bug"`, `true`},
	{"harness 5: a bug goes test-first", "flows/harness-change", `all(packet.test_files, exists(#))`, `true`},
	{"harness 5: a bug goes test-first", "flows/harness-change", `IF red.pass:`, `IF true:`},
	{"harness 5: a change in behaviour", "flows/harness-change", `unproven && judged.evidence == ""`, `false`},

	{"harness 6", "procedures/card-footing", `" Start from {{first(routers)}}."`, `""`},
	{"harness 6", "procedures/card-footing", `RETURN text("Footing")`, "guide = READ \"AGENTS.md\"\n   RETURN guide + text(\"Footing\")"},

	{"harness 7", "roles/scout", `context: reuse`, `context: fresh`},
	{"harness 7", "roles/coder", `context: reuse`, `context: fresh`},
	{"harness 7", "roles/scout", `tier: light`, `tier: high`},
	{"harness 7", "roles/evaluator", `effort: high`, `effort: medium`},

	{"harness 8: each failure", "procedures/note-miss", `{mode: mode,`, `{mode: "other",`},
	{"harness 8: a failure that was seen once", "flows/improve", `len(#) >= 2`, `len(#) >= 1`},
	{"harness 8: dismiss", "flows/improve", `ELSE IF verdict == "approve":`, `ELSE:`},
	{"harness 8: nor is one", "procedures/edit-definition", `len(split(before, old)) == 2`, `true`},
	{"harness 8: any other change", "flows/improve", `IF !applied:`, `IF false:`},

	{"Green: a guarded file needs", "flows/harness-change", `filter(paths, guarded(#))`, `take(paths, 0)`},
	{"Red: a misnamed test", "flows/harness-change", ` && # not in harness_work.provisional`, ``},

	{"Baseline: harness asks", "flows/harness", `IF start.doubts != "":`, `IF false:`},
	{"Baseline: harness asks", "flows/harness", `CALL accept-doubts(result: start.result)`, ``},
	{"Lint: it is part of green in harness", "flows/harness-change", `green = CALL lint-gate(tests: green, last: true)`, ``},
	{"Appeal: harness asks", "flows/harness-change", `IF appeal != "":`, `IF false:`},
	{"Appeal: the person can allow harness's", "flows/harness-change", `files = concat(files, report.needs_files)`, ``},
	{"Changed tests: harness shows", "flows/harness-change", `IF edits != "":`, `IF false:`},
	{"Changed tests: harness shows", "flows/harness-change", `VERIFY answer == "keep"`, `VERIFY answer in ["keep", "stop"]`},
	{"Changed tests: a run of harness", "flows/harness-change", `earlier = harness_work.paths`, "earlier = harness_work.paths\n   SET harness_work.test_edits \"\""},
	{"Unwritten files: harness", "flows/harness-change", `IF len(unwritten) > 0:`, `IF false:`},
	{"Same card: a tester of harness", "flows/harness-change", ` || try > 1 && diff() == before`, ``},
	{"Same card: a round", "flows/harness-change", `VERIFY has_news`, `VERIFY true`},
	{"Decisions: what the person says reaches every card of harness", "procedures/card-footing", `{{?bullets(harness_work.rulings)}}`, ``},
}
