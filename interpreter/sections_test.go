package interpreter_test

// These tests run what lets a flow be written in named parts: sections, procedures that run checks, optional
// paragraphs, reused results, checkpoints and inner flows.

import (
	"context"
	"slices"
	"strings"
	"testing"

	"layers/internal/testenv"
	"layers/interpreter"
)

// section makes a heading with steps under it, to be added to a definition.
func section(title, body string) string {
	return "\n## " + title + "\n\n```layers\n" + strings.TrimSpace(body) + "\n```\n"
}

func TestASectionTakesAndGivesValues(t *testing.T) {
	flow := steps("params: {unit: string}\nreturns: int", `
total = DO "Add" WITH {a: 1, b: 2}
again = DO "Add" WITH {a: total}
unit = "pears"
DO "Tell" WITH {numbers: [total, again]}
RETURN total`) + section("Add", `
TAKES {a: int, b: {type: int, default: 10}}
GIVES int
total = "{{a}} + {{b}} {{unit}}"
PRESENT total
RETURN a + b`) + section("Tell", `
TAKES {numbers: [int]}
FOR EACH n IN numbers:
  PRESENT "{{n}} {{unit}}"
  IF n > 10:
    RETURN
FAIL "the RETURN did not end the section"`)
	o := newSite(t, files{"layers/flows/f.md": flow}).exec("apples")
	wantTold(t, o, "1 + 2 apples\n3 + 10 apples\n3 pears\n13 pears")
	wantSame[any](t, 3, o.Result)
}

func TestValuesThatCrossASectionGetItsTypes(t *testing.T) {
	flow := steps("", `
id = DO "Next" WITH {id: "009", share: 1}
PRESENT "{{id == "WI-10"}}"`) + section("Next", `
TAKES {id: pool.key, share: float}
GIVES pool.key
PRESENT "{{id == "WI-9"}} {{share / 2}}"
RETURN "wi-010"`)
	wantTold(t, newSite(t, files{"layers/flows/f.md": flow}).exec(), "true 0.5\ntrue")
}

func TestOnlyADoRunsASection(t *testing.T) {
	flow := steps("", `PRESENT "first"`) +
		section("Named", `PRESENT "in the section"`) +
		section("Not named", "PRESENT \"second\"\nDO \"Named\"\nPRESENT \"last\"")
	wantTold(t, newSite(t, files{"layers/flows/f.md": flow}).exec(), "first\nsecond\nin the section\nlast")
}

func TestASectionAsksAcrossResumes(t *testing.T) {
	s := newSite(t, files{"log": "", "layers/flows/f.md": steps("", `
answer = "the flow's own"
FOR EACH name IN ["Ann", "Bo"]:
  said = DO "Ask twice" WITH {name: name}
  PRESENT said
PRESENT answer`) + section("Ask twice", `
TAKES {name: string}
GIVES string
UPDATE "log" APPEND "{{name}} "
answer = DO "Ask" WITH {question: "{{name}}?"}
more = DO "Ask" WITH {question: "And after {{answer}}?"}
RETURN "{{name}}: {{answer}}, {{more}}"`) + section("Ask", `
TAKES {question: string}
GIVES string
answer = ASK question
RETURN answer`)})
	wantTold(t, s.exec(), "ask: Ann?")
	wantTold(t, s.answer("a"), "ask: And after a?")
	wantTold(t, s.answer("b"), "Ann: a, b\nask: Bo?")
	wantTold(t, s.must(s.engine().Resume(t.Context(), "")), "ask: Bo?")
	wantTold(t, s.answer("c"), "ask: And after c?")
	wantTold(t, s.answer("d"), "Bo: c, d\nthe flow's own")
	wantSame(t, "Ann Bo ", s.read()["log"])
}

func TestAFailureIsTracedThroughEachDo(t *testing.T) {
	s := newSite(t, files{
		"layers/procedures/refuse.md": steps("", `FAIL "refused"`),
		"layers/flows/f.md": steps("", `
TRY:
  DO "Outer"
CATCH failure:
  PRESENT "caught: {{failure.message}}"
DO "Outer"`) + section("Outer", `DO "Inner"`) + section("Inner", `CALL refuse()`),
	})
	o := s.exec()
	wantTold(t, o, "caught: refused\nfail: refused")
	wantSame(t, []string{"layers/procedures/refuse.md:6", "layers/flows/f.md:22", "layers/flows/f.md:16", "layers/flows/f.md:10"}, o.Error.Trace)
}

func TestLeavingASectionRunsEachFinally(t *testing.T) {
	all := files{"log": "", "layers/flows/g.md": steps("", `UPDATE "log" APPEND "next"`), "layers/flows/f.md": steps("", `
TRY:
  DO "Ask"
  UPDATE "log" APPEND "came back "
FINALLY:
  UPDATE "log" APPEND "flow "`) + section("Ask", `
TRY:
  answer = ASK "Hand over?" OPTIONS ["yes", "no"]
  IF answer == "yes":
    NEXT g()
FINALLY:
  UPDATE "log" APPEND "section "`)}
	for answer, want := range map[string]string{"yes": "section flow next", "no": "section came back flow ", "": "section flow "} {
		s := newSite(t, all)
		s.exec()
		if answer == "" {
			wantTold(t, s.must(s.engine().Cancel(t.Context(), "")), "cancelled: …")
		} else {
			wantTold(t, s.answer(answer), "")
		}
		wantSame(t, want, s.read()["log"])
	}
}

// gateSite has a procedure that runs a check twice, writes a file, a row and state, and then fails. The flow writes before the CALL.
func gateSite(t *testing.T, afterwards string) *site {
	return newSite(t, files{
		"layers.yaml": "checks: {count: 'echo >> runs'}", "notes": "old", "layers/data/work-pool.md": pool,
		"layers/procedures/gate.md": steps("", `
FOR EACH _turn IN 1..2:
  VERIFY CHECK "count"
UPDATE "notes" APPEND " and the gate's"
WRITE "made" TEXT ""
UPDATE TABLE pool KEY "WI-9" TO {title: "the gate's"}
SET session.changed[+] "the gate's"
FAIL "refused"`),
		"layers/flows/f.md": steps("", `
UPDATE "notes" APPEND " and the flow's"
SET session.changed[+] "the flow's"
TRY:
  CALL gate()
CATCH failure:
  notes = READ "notes"
  PRESENT "{{failure.message}}; {{notes}}; {{session.changed}}; {{exists("made")}}"
`+afterwards),
	})
}

const gateRefused = "refused; old and the flow's; the flow's; false"

// wantNothingOfTheGate checks that the check of gateSite ran twice, and that no write of the procedure is left.
func wantNothingOfTheGate(t *testing.T, s *site) {
	t.Helper()
	now := s.read()
	wantSame(t, "\n\n", now["runs"])
	wantSame(t, "old and the flow's", now["notes"])
	wantSame(t, pool, now["layers/data/work-pool.md"])
	if _, isMade := now["made"]; isMade {
		t.Error("the procedure's new file is there")
	}
	for name, text := range now {
		if !strings.HasPrefix(name, "layers/procedures/") && strings.Contains(text, "the gate's") {
			t.Errorf("%s holds a write of the procedure:\n%s", name, text)
		}
	}
}

func TestAProcedureThatFailsAfterItsCheckLeavesNothing(t *testing.T) {
	s := gateSite(t, "answer = ASK \"Go on?\"\nPRESENT \"{{answer}}; {{session.changed}}\"")
	wantTold(t, s.exec(), gateRefused+"\nask: Go on?")
	wantNothingOfTheGate(t, s)
	wantTold(t, s.answer("yes"), "yes; the flow's")
	wantNothingOfTheGate(t, s)
}

func TestAFailureThatNothingCatchesLeavesNothingOfTheProcedure(t *testing.T) {
	s := gateSite(t, "")
	s.write(files{"layers/flows/f.md": steps("", "UPDATE \"notes\" APPEND \" and the flow's\"\nCALL gate()")})
	wantTold(t, s.exec(), "fail: refused")
	wantNothingOfTheGate(t, s)
}

// TestAProcedureIsWholeAcrossAResume stops the run after each of the checks, so that the procedure starts in a replay.
func TestAProcedureIsWholeAcrossAResume(t *testing.T) {
	for _, checks := range []int{1, 2} {
		s := gateSite(t, "")
		ctx, interrupt := context.WithCancel(t.Context())
		e := s.engine()
		e.Progress = func(string) {
			if len(s.read()["runs"]) == checks {
				interrupt()
			}
		}
		wantTold(t, s.must(e.Exec(ctx, "f", nil)), "stopped: interrupted")
		interrupt()
		wantSame(t, "old and the flow's", s.read()["notes"])
		wantTold(t, s.must(s.engine().Resume(t.Context(), "")), gateRefused)
		wantNothingOfTheGate(t, s)
	}
}

func TestAProcedureRepeatsACheckAndThenWrites(t *testing.T) {
	s := newSite(t, files{
		"layers.yaml": "checks: {flaky: 'test -e tried -a ! -e passed; failed=$?; : > tried; exit $failed'}",
		"layers/procedures/gate.md": steps("", `
REPEAT AT MOST 3 AS turn:
  result = VERIFY CHECK "flaky"
  IF result.pass:
    WRITE "passed" TEXT "on turn {{turn}}"
    RETURN`),
		"layers/flows/f.md": steps("", "CALL gate()"),
	})
	wantTold(t, s.exec(), "")
	wantSame(t, "on turn 2", s.read()["passed"])
	wantTold(t, s.exec(), "limit: this loop ran out after 3 turns with no BREAK")
}

func TestAProcedureCannotRunAnEffectByAComputedName(t *testing.T) {
	s := newSite(t, files{
		"layers.yaml":               "checks: {publish: {run: 'echo >> runs', effect: true}}",
		"layers/procedures/gate.md": steps("params: {name: string}", "VERIFY CHECK name"),
		"layers/flows/f.md":         steps("", `CALL gate(name: "publish")`),
	})
	wantTold(t, s.exec(), "verify: the check publish acts on the world, so only a flow can run it")
	wantSame(t, "", s.read()["runs"])
}

func TestOptionalParagraphs(t *testing.T) {
	for _, c := range []struct{ name, text, want string }{
		{"a value stays", "A\n\nNotes: {{? \"n\"}}\n\nB", "A\n\nNotes: n\n\nB"},
		{"an empty text", "A\n\nNotes:\n{{? \"\"}}\nand more\n\nB", "A\n\nB"},
		{"white space", "A\n\nNotes: {{? \" \\n\"}}\n\nB", "A\n\nB"},
		{"an empty list", "A\n\nNotes:\n{{? bullets(nothing)}}\n\nFiles: {{? nothing}}\n\nB", "A\n\nB"},
		{"zero is a value", "Tries: {{? 0}}", "Tries: 0"},
		{"a condition", "{{? 1 < 2}}Shown.\n\n{{? 1 > 2}}Hidden.", "Shown."},
		{"the first and the last", "{{? \"\"}}\n\nA\n\n{{? \"\"}}", "A"},
		{"all of the text", "Notes: {{? \"\"}}", ""},
		{"one of two holes", "A\n\n{{? \"n\"}} and {{? \"\"}}", "A"},
		{"a plain hole drops nothing", "A: {{\"\"}}.\n\n{{? \"\"}}", "A: ."},
		{"a blank line in a value", "A\n\n{{\"one\\n\\ntwo\"}} {{? \"\"}}\n\nB", "A\n\nB"},
		{"a blank line with spaces", "A\n  \nNotes: {{? \"\"}}\n\t\nB", "A\n\nB"},
		{"two blank lines", "A\n\n\nNotes: {{? \"\"}}\n\n\nB", "A\n\n\nB"},
		{"a value that looks like a hole", "{{? `{{? x}}`}} \\{{? y}}", "{{? x}} {{? y}}"},
		{"another text", "A\n\nMore:\n{{? text(\"Other\")}}\n\n## Other\n\nNotes: {{? nothing}}", "A"},
	} {
		for _, lineEnd := range []string{"\n", "\r\n"} {
			t.Run(c.name, func(t *testing.T) {
				flow := steps("", "nothing: [string] = []\nPRESENT \"<\" + text(\"Card\") + \">\"") + "\n## Card\n\n" + c.text + "\n"
				s := newSite(t, files{"layers/flows/f.md": strings.ReplaceAll(flow, "\n", lineEnd)})
				wantTold(t, s.exec(), "<"+c.want+">")
			})
		}
	}
}

// codeSite is a repository with a check, show, that prints the file code and counts its runs outside the project.
func codeSite(t *testing.T, flow string) (s *site, runs func() int) {
	counter := &site{t: t, root: t.TempDir()}
	s = newSite(t, files{
		"layers.yaml": "sandbox: none\nchecks:\n" +
			"  show: 'echo >> " + counter.root + "/runs; cat code; printf %s \"$LAYERS_MORE\"'\n" +
			"  publish: {run: 'true', effect: true}\n",
		"code": "one", "layers/flows/f.md": steps("", flow),
	})
	sh(t, s.root, "git init -q && git add -A && git commit -q -m start")
	return s, func() int { return len(counter.read()["runs"]) }
}

func TestAResultIsReusedOnlyOnTheSameFiles(t *testing.T) {
	const reuse, tell = "r = VERIFY CHECK \"show\" REUSE true\n", `PRESENT "{{r.stdout}} reused={{r.reused}}"`
	for _, c := range []struct {
		name, steps, want string
		runs              int
	}{
		{"nothing has changed", reuse, "one reused=true", 1},
		{"a file has changed", "WRITE \"code\" TEXT \"two\"\n" + reuse, "two reused=false", 2},
		{"a file is new", "WRITE \"new\" TEXT \"\"\n" + reuse, "one reused=false", 2},
		{"the run's own state has changed", "SET session.phase \"next\"\n" + reuse, "one reused=true", 1},
		{"other variables", "r = VERIFY CHECK \"show\" WITH {more: \"!\"} REUSE true\n", "one! reused=false", 2},
		{"the condition is false", "r = VERIFY CHECK \"show\" REUSE false\n", "one reused=false", 2},
		{"no REUSE", "r = VERIFY CHECK \"show\"\n", "one reused=false", 2},
	} {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			s, runs := codeSite(t, "VERIFY CHECK \"show\" REUSE false\n"+c.steps+tell)
			wantTold(t, s.exec(), c.want)
			wantSame(t, c.runs, runs())
		})
	}
}

func TestAnEditDuringAQuestionEndsReuse(t *testing.T) {
	s, runs := codeSite(t, `
FOR EACH _turn IN 1..3:
  r = VERIFY CHECK "show" REUSE true
  answer = ASK "{{r.stdout}} reused={{r.reused}}"
  VERIFY answer == "go"`)
	wantTold(t, s.exec(), "ask: one reused=false")
	wantTold(t, s.answer("go"), "ask: one reused=true")
	s.write(files{"code": "two"})
	wantTold(t, s.answer("go"), "ask: two reused=false")
	wantTold(t, s.answer("go"), "")
	wantSame(t, 2, runs())
}

func TestACheckRunsOnACheckpoint(t *testing.T) {
	s, _ := codeSite(t, `
first = checkpoint()
WRITE "code" TEXT "two"
second = checkpoint()
answer = ASK "Go on?"
WRITE "code" TEXT answer
FOR EACH id IN [first, second, ""]:
  r = VERIFY CHECK "show" CHECKPOINT id
  PRESENT r.stdout`)
	wantTold(t, s.exec(), "ask: Go on?")
	wantTold(t, s.answer("three"), "one\ntwo\nthree")
	wantSame(t, " M code\n", sh(t, s.root, "git status --porcelain"))
	for name := range testenv.Read(t, s.state) {
		if strings.Contains(name, ".past-") {
			t.Errorf("%s is left of a checkpoint's files", name)
		}
	}
}

func TestDiffSinceACheckpoint(t *testing.T) {
	s, _ := codeSite(t, `
WRITE "early.txt" TEXT "early\n"
start = checkpoint()
answer = ASK "Go on?"
WRITE "docs/late.txt" TEXT answer
WRITE "code" TEXT "two"
FOR EACH changes IN [diff(), diff(start), diff(start, ["docs/**"]), diff("", ["*.txt"]), diff(start, []), diff(checkpoint())]:
  PRESENT "changed: {{filter(["code", "docs/late.txt", "early.txt"], changes contains "b/" + #)}}"`)
	s.exec()
	wantSame(t, []string{
		"changed: code, docs/late.txt, early.txt", "changed: code, docs/late.txt", "changed: docs/late.txt", "changed: early.txt", "changed: ", "changed: ",
	}, s.answer("late").Presented)
}

func TestMisusedClausesSayWhatToDo(t *testing.T) {
	for flow, want := range map[string]string{
		`PRESENT diff("HEAD")`:                  `expr: …"HEAD" is no checkpoint of this run; take one with checkpoint()`,
		`VERIFY CHECK "show" CHECKPOINT "HEAD"`: `expr: "HEAD" is no checkpoint of this run; take one with checkpoint()`,
		`VERIFY CHECK "publish" REUSE true`:     "verify: the check publish acts on the world, so it takes no clause but WITH",
	} {
		s, runs := codeSite(t, flow)
		wantTold(t, s.exec(), want)
		wantSame(t, 0, runs())
	}
}

func TestAnInnerFlowIsNotOffered(t *testing.T) {
	s := newSite(t, files{
		"layers/flows/f.md":      steps("", "NEXT second()"),
		"layers/flows/second.md": steps("inner: true", `PRESENT "handed over"`),
	})
	var offered []string
	entries := interpreter.List(s.engine().Program())
	for _, entry := range entries {
		if entry.Offered() && !entry.Builtin {
			offered = append(offered, entry.Name)
		}
	}
	wantSame(t, []string{"f"}, offered)
	if !slices.ContainsFunc(entries, func(entry interpreter.Entry) bool { return entry.Name == "second" && entry.Inner }) {
		t.Error("the full list lacks the inner flow")
	}
	wantTold(t, s.exec(), "handed over")
}
