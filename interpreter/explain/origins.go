package explain

import (
	"slices"
	"strconv"

	"layers/interpreter/check"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

type variable struct {
	in   *check.Definition
	name string
}

// An origin is where a value comes from: an expression, a default, or else a variable of which nothing is known at load.
type origin struct {
	variable
	expr    *expression.Expr
	number  string // the default of a parameter that counts
	assumed bool   // the person may give another
}

// origins has all that is assigned or passed to each variable that a flow can reach, whatever the order of the steps.
type origins map[variable][]origin

func originsOf(flow *check.Definition) origins {
	all := origins{}
	give := func(d *check.Definition, name string, from origin) {
		all[variable{d, name}] = append(all[variable{d, name}], from)
	}
	pass := func(caller, callee *check.Definition, args []syntax.Named) {
		for _, param := range callee.Params.Fields {
			from := origin{variable: variable{callee, param.Name}, assumed: caller == nil}
			if i := slices.IndexFunc(args, func(arg syntax.Named) bool { return arg.Text == param.Name }); i >= 0 {
				from = origin{variable: variable{in: caller}, expr: args[i].Expr}
			} else if n, counts := param.Default.(int); counts {
				from.number = strconv.Itoa(n)
			}
			give(callee, param.Name, from)
		}
	}
	pass(nil, flow, nil)
	for _, d := range flow.Reachable() {
		syntax.Walk(d.File.AllSteps(), func(s *syntax.Stmt) {
			if s.Form == primitives.Assign {
				give(d, s.Var.Text, origin{variable: variable{in: d}, expr: s.Args[0].Expr})
			} else if s.Var.Text != "" {
				give(d, s.Var.Text, origin{variable: variable{d, s.Var.Text}})
			}
			if s.Form == primitives.Do {
				for _, field := range s.Site.Takes.Fields {
					give(d, field.Name, origin{variable: variable{d, field.Name}})
				}
			}
			for _, arg := range s.Args {
				if kind := s.Form.Slots[arg.Slot].Kind; kind == primitives.Variable {
					give(d, arg.Text, origin{variable: variable{d, arg.Text}})
				} else if kind == primitives.Invocation {
					pass(d, d.Callees[s], arg.Named)
				}
			}
		})
	}
	return all
}

// named follows a variable back through those that it is a plain copy of.
func (all origins) named(v variable) (found []origin) {
	for open, i := []variable{v}, 0; i < len(open); i++ {
		if all[open[i]] == nil { // as home, or a section of state
			found = append(found, origin{variable: open[i]})
		}
		for _, from := range all[open[i]] {
			if from.expr == nil || from.expr.Name() == "" {
				found = append(found, from)
			} else if copied := (variable{from.in, from.expr.Name()}); !slices.Contains(open, copied) {
				open = append(open, copied)
			}
		}
	}
	return found
}

func (all origins) of(d *check.Definition, expr *expression.Expr) []origin {
	if name := expr.Name(); name != "" {
		return all.named(variable{d, name})
	}
	return []origin{{variable: variable{in: d}, expr: expr}}
}

func (o origin) isText() bool { return o.expr != nil && o.expr.IsText() }

func (o origin) source() string {
	if o.expr == nil {
		return o.name
	}
	return oneLine(o.expr.Source())
}
