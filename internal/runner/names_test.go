package runner

import (
	"slices"
	"strings"
	"testing"
)

func TestNamed(t *testing.T) {
	tests := []Test{
		0:  {Suite: "sum/a", Name: "TestAdd"},
		1:  {Suite: "sum/a", Name: "TestAdd/two_terms"},
		2:  {Suite: "sum/b", Name: "TestAddAll"},
		3:  {Suite: "tests.test_a.TestK", Name: "test_x[1]"},
		4:  {Suite: "tests.test_a.TestK", Name: "test_x[2]"},
		5:  {Suite: "tests.test_b", Name: "test_x"},
		6:  {Suite: "a.test.js", Name: "sums > adds 1 and 2"},
		7:  {Suite: "a.test.js", Name: "sums > adds 3 and 4"},
		8:  {Suite: "a.test.js", Name: "sums > is empty"},
		9:  {Suite: "test/b.js", Name: "outer inner > works"},
		10: {Suite: "sum", Name: "parse::tests::reads"},
		11: {Suite: "org.sum.SumTest", Name: "carries[1]"},
		12: {Suite: "org.sum.SumTest$Big", Name: "overflows"},
	}
	for wanted, want := range map[string][]int{
		"TestAdd": {0}, " TestAdd ": {0}, "sum/a TestAdd": {0}, "TestAdd/two terms": {1}, "Add": nil,
		"test_x": {3, 4, 5}, "test_x[2]": {4}, "TestK::test_x": {3, 4}, "TestK.test_x": {3, 4}, "TestK": {3, 4},
		"tests/test_b.py::test_x": {5}, "tests/test_b.py": {5}, "tests/test_c.py::test_x": nil,
		"sums": {6, 7, 8}, "sums > is empty": {8}, "sums is empty": {8}, "empty": nil, "a.test.js": {6, 7, 8},
		"adds %i and %i": {6, 7}, "sums > adds $a and $b": {6, 7}, "adds %i and 4": {7}, "%s": nil,
		"outer > inner > works": {9}, "works": {9}, "inner": {9},
		"reads": {10}, "tests::reads": {10}, "parse::tests": {10},
		"SumTest#carries": {11}, "org.sum.SumTest.carries()": {11}, "SumTest": {11, 12}, "SumTest$Big#overflows": {12},
		"": nil, "\xff%s": nil,
	} {
		if got := Named(tests, wanted); !slices.Equal(got, want) {
			t.Errorf("%q means %v, want %v", wanted, got, want)
		}
	}
}

func TestSourceName(t *testing.T) {
	for wanted, want := range map[string]string{
		"TestAdd/two_terms": "TestAdd", "a.py::TestK::test_x[a::b]": "test_x", "sums > adds %i": "adds %i",
		"parse::tests::reads": "reads", "org.sum.SumTest#carries()": "carries", "reads a.txt": "reads a.txt",
	} {
		if got := SourceName(wanted); got != want {
			t.Errorf("%q stands in the source as %q, want %q", wanted, got, want)
		}
	}
}

func TestFollow(t *testing.T) {
	passes := func(suite, name string) Test { return Test{Suite: suite, Name: name, Status: Pass} }
	fails := func(suite, name string) Test { return Test{Suite: suite, Name: name, Status: Fail} }
	for name, c := range map[string]struct {
		ids, others []string
		now         Result
		want        string
	}{
		"the same id": {[]string{"m a"}, nil, Result{Tests: []Test{fails("m", "a")}}, "m a: fail"},
		"renamed":     {[]string{"m test_a1"}, nil, Result{Tests: []Test{passes("m", "test_a2")}}, "m test_a1: gone"},
		"moved":       {[]string{"m a"}, nil, Result{Tests: []Test{passes("n", "a")}}, "n a: pass"},
		"a row above": {[]string{"m t[d1-2]"}, nil, Result{Tests: []Test{fails("m", "t[d1-5]"), passes("m", "t[d2-2]")}}, "m t[d2-2]: pass"},
		"a line above": {
			[]string{"doc lib.rs - add (line 3)"}, nil, Result{Tests: []Test{passes("doc", "lib.rs - add (line 9)")}}, "doc lib.rs - add (line 9): pass",
		},
		"two rows for one": {[]string{"m TestA/x", "m TestA/y"}, nil, Result{Tests: []Test{passes("m", "TestA/z")}}, "m TestA/z: pass, m TestA/y: gone"},
		"an old namesake":  {[]string{"m a"}, []string{"n a"}, Result{Tests: []Test{passes("n", "a")}}, "m a: gone"},
		"a skipped row":    {[]string{"m t[1]"}, nil, Result{Tests: []Test{{Suite: "m", Name: "t[2]", Status: Skip}}}, "m t[1]: gone"},
		"a selection":      {[]string{"m a"}, nil, Result{Partial: true, Tests: []Test{passes("n", "a")}}, "m a: unseen"},
		"a broken module":  {[]string{"m.K a", "n a"}, nil, Result{Broken: []string{"m"}, Tests: []Test{passes("n", "b")}}, "m.K a: hidden, n a: gone"},
		"a broken part":    {[]string{"web/m a", "m a"}, nil, Result{Partial: true, Broken: []string{"web/" + wholeRun}}, "web/m a: hidden, m a: unseen"},
	} {
		var got []string
		for i, fate := range Follow(c.ids, c.others, &c.now) {
			got = append(got, fate.ID()+": "+string(fate.Status))
			if fate.Was != c.ids[i] {
				t.Errorf("%s: %q was %q", name, c.ids[i], fate.Was)
			}
		}
		if got := strings.Join(got, ", "); got != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}
