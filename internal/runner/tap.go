package runner

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// A tapReport reads TAP as it arrives. A subtest comes before its parent, and further in, or after it in braces.
type tapReport struct {
	Lines
	tally
	seen             bool
	points           []*tapPoint // those whose parent has not come yet
	braced           [][]string  // the lines of parents whose brace is open
	last             *tapPoint   // if a YAML block may follow
	block            string      // the line that ends the open block
	comments         *Clip       // since the last point
	planned, counted int         // at the top level
	reported         int         // at any level
	failures         int
	hasPlan          bool
	numbered         bool // the last point had a number
}

type tapPoint struct {
	Test
	indent   int
	group    bool  // it is a suite or a file, and no test itself
	notes    *Clip // what was printed around a failure
	why      tapBlock
	subtests []*tapPoint
}

var tapLine = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(not )?ok(?: +(\d+))?(?: +-)?(?: +(.*?))??(?: +# *(?i:(skip|todo))\S*(?: +(.*?))?)?(?: +# time=\S+( \{)?)?$`)
})

var tapEscapes = strings.NewReplacer(`\\`, `\`, `\#`, `#`)

func newTAPReport(root string) *tapReport {
	t := &tapReport{tally: tally{root: root}, comments: NewClip(maxMessage)}
	t.Lines = Lines{Max: maxOutput, Take: func(line []byte) { t.take(strings.TrimRight(strings.TrimPrefix(string(line), "\uFEFF"), " \r\n")) }}
	t.Full = func() bool { return t.reported+len(t.braced)+len(t.broken) > maxTests }
	return t
}

func (t *tapReport) take(line string) {
	text := strings.TrimLeft(line, " ")
	indent := len(line) - len(text)
	switch m := tapLine().FindStringSubmatch(text); {
	case t.block != "" && (text == "" || indent > t.last.indent):
		if line == t.block {
			t.block = ""
		} else if t.last.group = t.last.group || text == "type: 'suite'" && indent == len(t.block)-3; t.last.Status == Fail {
			t.last.why.take(line, indent)
		}
	case text == "---" && t.last != nil && indent > t.last.indent:
		t.block = line[:indent] + "..."
	case line == "ok" && t.numbered: // prove's verdict on a file
	case m != nil && m[6] != "":
		t.braced = append(t.braced, m)
	case text == "}" && len(t.braced) > 0 && indent == 4*(len(t.braced)-1):
		t.point(indent, t.braced[indent/4])
		t.braced = t.braced[:indent/4]
	case m != nil && indent%4 == 0:
		t.point(indent, m)
	case strings.HasPrefix(line, "1.."):
		if n, err := strconv.Atoi(strings.Fields(line[3:] + " x")[0]); err == nil {
			t.seen, t.hasPlan, t.planned = true, true, t.planned+n
		}
	case strings.HasPrefix(strings.ToLower(text), "bail out!"):
		t.seen = true
		t.breaks(wholeRun, text)
	case text == "" || strings.HasPrefix(text, "# Subtest") || strings.HasPrefix(text, "1..") || strings.HasPrefix(text, "TAP version"):
	case strings.HasPrefix(text, "#"):
		t.comments.add(tapEscapes.Replace(strings.TrimPrefix(text[1:], " ")) + "\n")
	default:
		t.comments.add(line + "\n")
	}
}

func (t *tapReport) point(indent int, m []string) {
	p := &tapPoint{Test: Test{Name: cmp.Or(tapEscapes.Replace(m[3]), m[2]), Status: Pass}, indent: indent}
	if m[4] != "" {
		p.Status, p.Message = Skip, m[5]
	}
	if m[1] != "" && !strings.EqualFold(m[4], "todo") { // what was printed since the last point may be why
		if t.explainsAfter() {
			t.explainLast()
		}
		t.failures++
		p.Status, p.notes, p.why, t.comments = Fail, t.comments, tapBlock{fields: map[string]*Clip{}, earlier: t.failures}, NewClip(messageSize(t.failures))
	} else if len(t.comments.head) > 0 {
		t.explainLast()
	}
	first := len(t.points)
	for first > 0 && t.points[first-1].indent > indent {
		first--
	}
	if t.reported++; indent == 0 {
		t.counted++
	}
	p.subtests = slices.Clone(t.points[first:])
	if file, is := t.file(p.Name); is && len(p.subtests) > 0 {
		p.Name, p.group = file, true
	}
	t.seen, t.numbered, t.block, t.last, t.points = true, m[2] != "", "", p, append(t.points[:first], p)
}

// explainsAfter reports whether the last point is a failure that has no block, so that the comments since are about it.
func (t *tapReport) explainsAfter() bool {
	return t.last != nil && t.last.Status == Fail && len(t.last.why.fields) == 0
}

// explainLast gives the comments to a failure that has no block: many runners say why after the point.
func (t *tapReport) explainLast() {
	if t.explainsAfter() {
		t.last.notes.add(t.comments.String())
	}
	t.comments = NewClip(messageSize(t.failures))
}

// gather takes points and their subtests, and reports whether any of those failed.
func (t *tapReport) gather(suite string, points []*tapPoint) (failed bool) {
	for _, p := range points {
		name := strings.TrimPrefix(suite+suiteSeparator+p.Name, suiteSeparator)
		within := t.gather(name, p.subtests)
		if p.Suite, failed = cmp.Or(suite, topSuite), failed || within || p.Status == Fail; p.Status == Fail {
			p.Message = strings.TrimSpace(p.why.String() + "\n" + p.notes.String())
		}
		if !p.group {
			t.add(p.Test)
		} else if p.Status == Fail && !within {
			t.breaks(name, p.Message)
		}
	}
	return failed
}

func (t *tapReport) finish(r *Result, _ string) (string, error) {
	if t.Flush(); !t.seen {
		return r.Stdout, errors.New("it printed no TAP report")
	}
	t.explainLast()
	if t.gather("", t.points); !t.hasPlan {
		t.breaks(wholeRun, "The report ends with no plan, so it may be cut short.")
	} else if t.planned != t.counted {
		t.breaks(wholeRun, fmt.Sprintf("The plan has %d tests, and %d were reported.", t.planned, t.counted))
	}
	return t.fill(r), nil
}
