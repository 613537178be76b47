package checks

// This file picks the tests that a gate runs when the whole suite is slow. A selection only saves time. If it misses a
// test that is wanted, the whole suite runs after all, so no work is refused because of a selection.

import (
	"context"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"layers/internal/runner"
)

const (
	// A suite is slow if its tests take slowInTests seconds, or the whole command slowInAll. The second is higher, since a
	// first build or a busy machine can stretch the command of any suite.
	slowInTests = 3
	slowInAll   = 8
	// neighbourShare is the part of the suite's time that a gate may spend on tests that it does not require.
	neighbourShare = 1.0 / 50
	// maxNames bounds the names on one command line.
	maxNames = 200
)

// A Focus says which tests matter now.
type Focus struct {
	Tests  []string // names as people write them, or ids
	Files  []string // the files that have changed, oldest first. The tests next to them matter too.
	Always bool     // the selection holds even if the suite is quick
}

// focused runs what the request's focus needs.
func (r *run) focused(ctx context.Context) (*runner.Result, error) {
	limit := r.request.Check.Timeout
	if r.request.Focus == nil {
		return r.whole(ctx, limit)
	}
	patience := r.patience()
	result, err := r.selectedOrWhole(ctx, patience)
	if err != nil || !result.TimedOut {
		return result, err
	}
	hung, err := r.findHung(ctx, result, patience)
	switch {
	case hung != nil || err != nil:
		return hung, err
	case patience < limit: // It may just be slow this time, as when a new dependency is compiled.
		return r.selectedOrWhole(ctx, limit)
	}
	return result, nil
}

func (r *run) selectedOrWhole(ctx context.Context, limit time.Duration) (*runner.Result, error) {
	focus, suite := r.request.Focus, r.request.Suite
	isSlow := suite != nil && (suite.Seconds >= slowInAll || secondsIn(suite.Tests) >= slowInTests)
	if !isSlow && !focus.Always {
		return r.whole(ctx, limit)
	}
	var lines []line
	for _, p := range r.parts {
		if l, matters := r.lineFor(p); matters {
			lines = append(lines, l)
		}
	}
	result, err := r.runLines(ctx, lines, limit)
	if err != nil || !result.Partial || result.TimedOut || len(result.Broken) > 0 {
		return result, err
	}
	isMissing := func(wanted string) bool { return runner.Named(result.Tests, wanted) == nil }
	if !result.Ran || slices.ContainsFunc(focus.Tests, isMissing) {
		return r.whole(ctx, limit)
	}
	return result, nil
}

// secondsIn returns the time that some tests took together.
func secondsIn(tests []runner.Test) (seconds float64) {
	for _, test := range tests {
		seconds += test.Seconds
	}
	return seconds
}

// lineFor returns the command line with which a part runs what matters, and whether anything in it does.
func (r *run) lineFor(p part) (l line, matters bool) {
	whole := line{part: p, text: p.job.Command.Line}
	if !p.job.Command.CanNarrow() || p.job.Report == runner.NoReport {
		return whole, true
	}
	s := r.newSelector(p)
	names, places := s.locate(r.request.Focus.Tests)
	budget := 0.0
	if suite := r.request.Suite; suite != nil && !r.request.Focus.Always {
		budget = suite.Seconds * neighbourShare
	}
	selection := s.choose(names, places, budget)
	if len(selection.Names) == 0 && len(selection.Paths) == 0 {
		isCode := func(file string) bool { return runner.MayHoldTests(path.Ext(file)) }
		return whole, len(r.request.Focus.Tests) == 0 && slices.ContainsFunc(s.changed, isCode)
	}
	text := p.job.Command.Narrowed(selection)
	if text == "" || len(selection.Names) > maxNames {
		return whole, true
	}
	return line{p, text, len(selection.Names) > 0}, true
}

// dropUnwanted takes out of a result the tests that a runner calls skipped only because they were not picked.
func (r *run) dropUnwanted(result *runner.Result) {
	isWanted := map[string]bool{}
	for _, wanted := range r.request.Focus.Tests {
		for _, i := range runner.Named(result.Tests, wanted) {
			isWanted[result.Tests[i].ID()] = true
		}
	}
	result.Tests = slices.DeleteFunc(result.Tests, func(t runner.Test) bool { return t.Status == runner.Skip && !isWanted[t.ID()] })
}

// A selector picks tests for one part. A place is a test file, or for Go a folder, relative to the root.
type selector struct {
	command *runner.Command
	isTest  func(file string) bool
	known   []runner.Test // the part's tests, as the last whole run reported them
	changed []string      // the changed files that belong to the part, newest first
}

func (r *run) newSelector(p part) *selector {
	s := &selector{command: p.job.Command, isTest: r.request.Tests.Match}
	if r.request.Suite != nil {
		for _, test := range r.request.Suite.Tests {
			if strings.HasPrefix(test.Suite, p.prefix) && (test.Place == "" || s.command.Owns(test.Place)) && !r.inOtherPart(p, test.Suite) {
				s.known = append(s.known, test)
			}
		}
	}
	for _, file := range slices.Backward(r.request.Focus.Files) {
		if s.command.Owns(file) && path.Ext(file) != "" && !r.inOtherPart(p, file) {
			s.changed = append(s.changed, file)
		}
	}
	return s
}

// inOtherPart reports whether a path lies in the folder of a part that is below this one's, and has the same runner.
func (r *run) inOtherPart(p part, name string) bool {
	return slices.ContainsFunc(r.parts, func(other part) bool {
		isBelow := len(other.prefix) > len(p.prefix) && strings.HasPrefix(name, other.prefix)
		return isBelow && other.job.Command.Runner == p.job.Command.Runner
	})
}

// locate returns the source names of those wanted tests that this part has, and the places that hold them. A test is either
// known from the last whole run, or new and in a changed file.
func (s *selector) locate(wanted []string) (names, places []string) {
	sources := map[string]string{}
	for _, file := range s.changed {
		sources[file] = runner.Folder{Root: s.command.Folder.Root}.Read(file)
	}
	for _, each := range wanted {
		name, isHere := runner.SourceName(each), false
		for _, i := range runner.Named(s.known, each) {
			if s.known[i].ID() == each {
				name = runner.SourceName(s.known[i].Name)
			}
			isHere = true
			places = append(places, s.known[i].Place)
		}
		for _, file := range s.changed {
			if runner.Mentions(sources[file], name) {
				isHere = true
				places = append(places, s.command.PlaceOf(file, s.isTest(file)))
			}
		}
		if isHere {
			names = append(names, name)
		}
	}
	return distinct(names), distinct(places)
}

// choose returns the selection for some wanted tests. It adds the other tests of their places, and then the neighbours of the
// changed files, as long as the time that these took before stays within a budget of seconds.
func (s *selector) choose(names, places []string, budget float64) runner.Selection {
	seconds := map[string]float64{}
	for _, test := range s.known {
		seconds[test.Place] += test.Seconds
	}
	spent := 0.0
	for _, place := range places {
		spent += seconds[place]
	}
	grain := s.command.Runner.Grain
	_, isUntimed := seconds[""]
	if len(names) > 0 && grain&runner.ByName != 0 && (spent >= budget || isUntimed) {
		return s.selection(names, places)
	}
	for _, place := range s.neighbours() {
		isOnlyOne := len(places) == 0 && budget > 0 // A gate that ran no test would pass any code.
		if !slices.Contains(places, place) && (spent+seconds[place] < budget || isOnlyOne) {
			spent += seconds[place]
			places = append(places, place)
		}
	}
	if grain&runner.ByPath != 0 {
		return s.selection(nil, places)
	}
	for _, test := range s.known {
		if len(names) < maxNames && slices.Contains(places, test.Place) {
			names = append(names, runner.SourceName(test.Name))
		}
	}
	return s.selection(distinct(names), nil)
}

// neighbours returns the places of the tests that stand next to the changed files.
func (s *selector) neighbours() (places []string) {
	var all []string
	for _, test := range s.known {
		all = append(all, test.Place)
	}
	all = distinct(all)
	for _, file := range s.changed {
		for _, place := range all {
			if place == file || s.command.Near(file, place) {
				places = append(places, place)
			}
		}
	}
	return distinct(places)
}

// selection returns names and places as the runner takes them. It leaves out a place that the work has removed.
func (s *selector) selection(names, places []string) runner.Selection {
	selection := runner.Selection{Names: names}
	for _, place := range places {
		inside, err := filepath.Rel(s.command.Folder.Dir, place)
		if err == nil && s.command.Runner.Grain&runner.ByPath != 0 && s.command.CanPick(inside) {
			selection.Paths = append(selection.Paths, filepath.ToSlash(inside))
		}
	}
	return selection
}

// distinct returns the texts in their order, each once, and without the empty one.
func distinct(texts []string) (unique []string) {
	seen := map[string]bool{"": true}
	for _, text := range texts {
		if !seen[text] {
			seen[text] = true
			unique = append(unique, text)
		}
	}
	return unique
}
