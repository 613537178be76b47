package explain

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// A bound is a sum of products: each number, by the factors that cannot be known at load, or by "".
type bound map[string]float64

func (b bound) with(other bound, combine func(x, y float64) float64) bound {
	all := bound{}
	for _, terms := range []bound{b, other} {
		for factors := range terms {
			all[factors] = combine(b[factors], other[factors])
		}
	}
	return all
}

func (b bound) plus(other bound) bound {
	return b.with(other, func(x, y float64) float64 { return x + y })
}

func (b bound) or(other bound) bound {
	return b.with(other, func(x, y float64) float64 { return max(x, y) })
}

func (b bound) times(n float64, factor string) bound {
	all := bound{}
	for factors, count := range b {
		all[strings.Trim(factor+"\n"+factors, "\n")] = count * n
	}
	return all
}

func (b bound) String() string {
	var terms []string
	for _, factors := range slices.Sorted(maps.Keys(b)) {
		if b[factors] > 0 {
			term := strings.TrimSpace(fmt.Sprintf("%.0f\n%s", b[factors], factors))
			terms = append(terms, strings.ReplaceAll(strings.TrimPrefix(term, "1\n"), "\n", " × "))
		}
	}
	return cmp.Or(strings.Join(terms, " + "), "0")
}

// A counter bounds the cards of a run.
type counter struct {
	origins  origins
	assumes  map[string]bool
	sections map[*syntax.Section]bound
}

// section counts a section once, however many DOs name it.
func (c *counter) section(d *check.Definition, section *syntax.Section) bound {
	if c.sections[section] == nil {
		c.sections[section] = c.block(d, section.Body)
	}
	return c.sections[section]
}

// most bounds a number, or the length of a list, and gives the defaults that this rests on.
func (c *counter) most(d *check.Definition, source string) (n int, assumes []string, known bool) {
	followed := 0
	var most func(*check.Definition, string) (int, bool)
	most = func(d *check.Definition, source string) (int, bool) {
		return expression.Most(source, func(name string) (largest int, known bool) {
			for _, from := range c.origins.named(variable{d, name}) {
				followed++ // without end, for a variable that grows from itself
				if followed > 1000 || from.expr == nil && from.number == "" {
					return 0, false
				}
				source := from.number
				if from.expr != nil {
					source = from.expr.Source()
				} else if from.assumed {
					assumes = append(assumes, from.name+"="+from.number)
				}
				n, known := most(from.in, source)
				if !known {
					return 0, false
				}
				largest = max(largest, n)
			}
			return largest, true
		})
	}
	n, known = most(d, source)
	return n, assumes, known
}

func (c *counter) repeated(b bound, d *check.Definition, s *syntax.Stmt, word, unknown string) bound {
	n, assumes, known := c.most(d, s.Arg(word).Text)
	if len(b) == 0 || !known {
		return b.times(1, fmt.Sprintf(unknown, written(d, s, word)))
	}
	for _, assumed := range assumes {
		c.assumes[assumed] = true
	}
	return b.times(float64(n), "")
}

// block leaves out the flows that the steps hand over to.
func (c *counter) block(d *check.Definition, steps []*syntax.Stmt) bound {
	total := bound{}
	for _, s := range steps {
		b := c.block(d, s.Body)
		switch s.Form {
		case primitives.Delegate:
			b = bound{"": 1}
		case primitives.Do:
			b = c.section(d, s.Section)
		}
		if s.Form == primitives.Repeat {
			b = c.repeated(b, d, s, "AT MOST", "(%s)")
		} else if s.Form == primitives.ForEach || s.Form == primitives.Delegate && s.Arg("IN") != nil {
			b = c.repeated(b, d, s, "IN", "len(%s)")
		}
		for _, part := range s.Then {
			if s.Form == primitives.If {
				b = b.or(c.block(d, part.Body))
			} else {
				b = b.plus(c.block(d, part.Body))
			}
		}
		total = total.plus(b)
	}
	return total
}

// mostCards follows the worst way through the hand-overs. Where those can go round, only their limit ends a run.
func mostCards(flow *check.Definition, all origins) (string, []string) {
	c, worstNext, cyclic := &counter{all, map[string]bool{}, map[*syntax.Section]bound{}}, bound{}, false
	done := map[*check.Definition]bound{}
	var from func(*check.Definition) bound
	from = func(d *check.Definition) bound {
		if b, met := done[d]; met {
			cyclic = cyclic || b == nil
			return b
		}
		done[d] = nil
		after := bound{}
		syntax.Walk(d.File.AllSteps(), func(s *syntax.Stmt) {
			if next := d.Callees[s]; s.Form == primitives.Next {
				after = after.or(from(next))
				worstNext = worstNext.or(c.block(next, next.File.Body))
			}
		})
		done[d] = c.block(d, d.File.Body).plus(after)
		return done[d]
	}
	total := from(flow)
	if cyclic {
		total = c.block(flow, flow.File.Body).plus(worstNext.times(primitives.MaxHandovers, ""))
	}
	return total.String(), append([]string{}, slices.Sorted(maps.Keys(c.assumes))...)
}
