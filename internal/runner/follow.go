package runner

import (
	"slices"
	"strings"
)

// What can have become of a test that a check does not report.
const (
	Gone   Status = "gone"   // the check would have reported it
	Hidden Status = "hidden" // its suite is broken
	Unseen Status = "unseen" // the check ran only a selection, which did not have it
)

// A Fate is what a check shows of a test that an earlier check reported.
type Fate struct {
	Was  string // its id then
	Test        // as it is now
}

// Follow finds earlier tests, given by their ids, in a result.
//
// A test keeps its identity when its id changes. A row that is inserted into a table renumbers the rows below it, and a
// test may move to another file. So a test that is missing is paired with a test of the same family that is new, which
// means that its id is neither among ids nor among others. Only a run of the whole suite can tell that a test is missing.
func Follow(ids, others []string, r *Result) []Fate {
	byID := make(map[string]Test, len(r.Tests))
	suites := map[string]bool{}
	for _, t := range r.Tests {
		byID[t.ID()] = t
		suites[t.Suite] = true
	}
	var successors *successors
	fates := make([]Fate, len(ids))
	for i, id := range ids {
		if t, found := byID[id]; found {
			fates[i] = Fate{id, t}
			continue
		}
		missing := splitID(id, suites)
		isBroken := slices.ContainsFunc(r.Broken, func(broken string) bool { return holdsSuite(broken, missing.Suite) })
		switch {
		case isBroken:
			missing.Status = Hidden
		case r.Partial:
			missing.Status = Unseen
		default:
			if successors == nil {
				successors = findSuccessors(r.Tests, ids, others)
			}
			missing = successors.take(missing)
		}
		// Some runners name a broken file in a way that its tests' ids do not show.
		if missing.Status == Gone && len(r.Broken) > 0 && (!suites[missing.Suite] || missing.Suite == topSuite) {
			missing.Status = Hidden
		}
		fates[i] = Fate{id, missing}
	}
	return fates
}

// holdsSuite reports whether a broken suite is another suite, or holds it as a module holds a class.
func holdsSuite(broken, suite string) bool {
	if dir, isWhole := strings.CutSuffix(broken, wholeRun); isWhole {
		return strings.HasPrefix(suite, dir)
	}
	return suite == broken || strings.HasPrefix(suite, broken+".")
}

// splitID parts an id into its suite and its name. A suite may have spaces in it, so those of the result are tried first.
func splitID(id string, suites map[string]bool) Test {
	for at := strings.LastIndex(id, " "); at > 0; at = strings.LastIndex(id[:at], " ") {
		if suites[id[:at]] {
			return Test{Suite: id[:at], Name: id[at+1:]}
		}
	}
	suite, name, _ := strings.Cut(id, " ")
	return Test{Suite: suite, Name: name}
}

// successors holds the tests that are new in a result and that ran, by family, with those that pass first.
type successors struct{ byFamily map[string][]Test }

func findSuccessors(tests []Test, ids, others []string) *successors {
	isOld := map[string]bool{}
	for _, id := range slices.Concat(ids, others) {
		isOld[id] = true
	}
	s := &successors{map[string][]Test{}}
	for _, status := range []Status{Pass, Fail} {
		for _, t := range tests {
			if t.Status == status && !isOld[t.ID()] {
				key := family(t.Name)
				s.byFamily[key] = append(s.byFamily[key], t)
			}
		}
	}
	return s
}

// take returns the new test that a missing one has become, or the missing one as gone. Each new test stands for one old one.
func (s *successors) take(missing Test) Test {
	key := family(missing.Name)
	candidates := s.byFamily[key]
	if len(candidates) == 0 {
		missing.Status = Gone
		return missing
	}
	at := max(slices.IndexFunc(candidates, func(t Test) bool { return t.Suite == missing.Suite }), 0)
	successor := candidates[at]
	candidates[at] = candidates[0]
	s.byFamily[key] = candidates[1:]
	return successor
}
