package runner

import (
	"bytes"
	"cmp"
	"encoding/json"
	"maps"
	"slices"
	"strings"
)

// A goReport reads the events of `go test -json` as they arrive, so that no amount of output hides a result.
type goReport struct {
	seen   bool
	line   []byte
	other  *clip // compiler errors, and lines that are no events
	suites map[string]*goSuite
}

type goSuite struct {
	status  Status // "" until it ends
	unbuilt bool
	crashed bool
	output  *clip
	order   []*goTest
	tests   map[string]*goTest
}

type goTest struct {
	Test
	running bool
	output  *clip
}

type goEvent struct{ Action, Package, Test, Output, FailedBuild string }

func newGoReport() *goReport {
	return &goReport{other: newClip(maxDetail), suites: map[string]*goSuite{}}
}

func (g *goReport) Write(p []byte) (int, error) {
	for piece := range bytes.Lines(p) {
		if len(g.line) < maxOutput {
			g.line = append(g.line, piece...)
		}
		if piece[len(piece)-1] == '\n' {
			g.endLine()
		}
	}
	return len(p), nil
}

func (g *goReport) endLine() {
	var e goEvent
	switch {
	case json.Unmarshal(g.line, &e) != nil || e.Action == "":
		g.other.add(string(g.line))
	case e.Package == "":
		g.other.add(e.Output)
	default:
		if g.seen = true; g.suites[e.Package] == nil {
			g.suites[e.Package] = &goSuite{output: newClip(maxMessage), tests: map[string]*goTest{}}
		}
		g.suites[e.Package].take(e)
	}
	g.line = g.line[:0]
}

func (s *goSuite) take(e goEvent) {
	status := Status(e.Action)
	ends := status == Pass || status == Fail || status == Skip
	s.crashed = s.crashed || strings.HasPrefix(e.Output, "panic: ")
	if e.Test == "" {
		s.output.add(e.Output)
		s.unbuilt = s.unbuilt || e.FailedBuild != "" || strings.HasSuffix(e.Output, " [build failed]\n") || strings.HasSuffix(e.Output, " [setup failed]\n")
		if ends {
			s.status = status
		}
		return
	}
	t := s.tests[e.Test]
	if t == nil {
		t = &goTest{Test: Test{Suite: e.Package, Name: e.Test}, output: newClip(maxMessage)}
		s.tests[e.Test], s.order = t, append(s.order, t)
	}
	switch text := strings.TrimSpace(e.Output); {
	case e.Action == "run":
		t.running = true
	case ends:
		if t.running = false; t.Status != Fail { // with -count, one failure is a failure
			t.Status = status
		}
	case !strings.HasPrefix(text, "=== ") && !strings.HasPrefix(text, "--- "):
		t.output.add(e.Output)
	}
}

// finish fills in the result's tests, and returns what is worth reading of the failures.
func (g *goReport) finish(r *Result) string {
	g.endLine()
	detail := []string{strings.TrimSpace(g.other.String())}
	for _, name := range slices.Sorted(maps.Keys(g.suites)) {
		s := g.suites[name]
		failed, cut := false, s.status == "" || s.crashed
		for _, t := range s.order {
			if t.running && s.status == Pass { // a benchmark has no event for its end
				t.Status = Pass
			} else if t.running { // the process crashed or exited under it
				t.Status, cut = Fail, true
			}
			if t.Status = cmp.Or(t.Status, Skip); t.Status != Pass {
				t.Message = strings.TrimSpace(t.output.String())
			}
			if r.Tests = append(r.Tests, t.Test); t.Status == Fail {
				failed, detail = true, append(detail, strings.TrimSpace("FAIL "+t.Name+" ("+name+")\n    "+t.Message))
			}
		}
		if s.status != Pass && s.status != Skip && (cut || !failed) {
			r.Broken, detail = append(r.Broken, name), append(detail, strings.TrimSpace(s.output.String()))
			r.Built = r.Built && !s.unbuilt && len(s.order) > 0
		}
	}
	return strings.TrimSpace(strings.Join(detail, "\n"))
}
