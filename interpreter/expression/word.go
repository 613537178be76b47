package expression

import (
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"
)

// A Word says which parts of a value are a worker's word, and whose. A nil Word is nobody's. A list has the
// Word of its items. Words are never changed once made.
type Word struct {
	Roles  []string // of the whole value, sorted
	Fields map[string]*Word
}

// Whose returns the roles that have a say in any part of the value, sorted.
func (w *Word) Whose() []string { return w.Flat().roles() }

func (w *Word) roles() []string {
	if w == nil {
		return nil
	}
	return w.Roles
}

// own leaves out what belongs only to fields.
func (w *Word) own() *Word {
	if len(w.roles()) == 0 {
		return nil
	}
	return &Word{Roles: w.Roles}
}

// Field returns the Word of one field of a record.
func (w *Word) Field(name string) *Word {
	if w == nil {
		return nil
	}
	return w.own().And(w.Fields[name])
}

// Flat spreads the Word of each field over the whole value, as for something that is computed from all of it.
func (w *Word) Flat() *Word {
	all := w.own()
	if w != nil {
		for _, field := range w.Fields {
			all = all.And(field.Flat())
		}
	}
	return all
}

// And returns the Word of a value that may be either. It is w itself if other adds nothing.
func (w *Word) And(other *Word) *Word {
	if w == nil {
		return other
	}
	if other == nil {
		return w
	}
	both := &Word{Roles: slices.Compact(slices.Sorted(slices.Values(slices.Concat(w.Roles, other.Roles)))), Fields: map[string]*Word{}}
	maps.Copy(both.Fields, w.Fields)
	grown := len(both.Roles) > len(w.Roles)
	for name, field := range other.Fields {
		both.Fields[name] = w.Fields[name].And(field)
		grown = grown || both.Fields[name] != w.Fields[name]
	}
	if !grown {
		return w
	}
	return both
}

// Word returns the Word of a checked expression's value, given those of the variables.
func (e *Expr) Word(variable func(name string) *Word) *Word { return word(e.tree, variable) }

func binds(outer func(string) *Word, name string, w *Word) func(string) *Word {
	return func(asked string) *Word {
		if asked == name {
			return w
		}
		return outer(asked)
	}
}

func word(node ast.Node, variable func(string) *Word) *Word {
	of := func(nodes ...ast.Node) (w *Word) {
		for _, n := range nodes {
			w = w.And(word(n, variable))
		}
		return w
	}
	switch n := node.(type) {
	case *ast.IdentifierNode:
		return variable(n.Value)
	case *ast.PointerNode:
		return variable("#")
	case *ast.PredicateNode:
		return of(n.Node)
	case *ast.VariableDeclaratorNode:
		return word(n.Expr, binds(variable, n.Name, of(n.Value)))
	case *ast.MemberNode:
		owner := of(n.Node)
		if name, ok := n.Property.(*ast.StringNode); ok && owner != nil {
			return owner.Field(name.Value)
		}
		return owner.And(of(n.Property).Flat())
	case *ast.SliceNode:
		return of(n.Node).And(of(n.From, n.To).Flat())
	case *ast.ArrayNode:
		return of(n.Nodes...)
	case *ast.ConditionalNode:
		return of(n.Exp1, n.Exp2).And(of(n.Cond).Flat())
	case *ast.UnaryNode:
		return of(n.Node).Flat()
	case *ast.BinaryNode:
		if n.Operator == "??" {
			return of(n.Left, n.Right)
		}
		return of(n.Left, n.Right).Flat()
	case *ast.MapNode:
		var record *Word
		for _, p := range n.Pairs {
			pair := p.(*ast.PairNode)
			if name, ok := pair.Key.(*ast.StringNode); !ok {
				record = record.And(of(pair.Key, pair.Value).Flat())
			} else if field := of(pair.Value); field != nil {
				record = record.And(&Word{Fields: map[string]*Word{name.Value: field}})
			}
		}
		return record
	}
	return callWord(node, variable)
}

func callWord(node ast.Node, variable func(string) *Word) *Word {
	name, args := called(node)
	if len(args) == 0 {
		return nil
	}
	first := word(args[0], variable)
	var rest *Word
	for _, arg := range args[1:] {
		if _, predicate := arg.(*ast.PredicateNode); predicate {
			rest = rest.And(word(arg, binds(variable, "#", first)))
		} else {
			rest = rest.And(word(arg, variable))
		}
	}
	switch name {
	case "concat":
		return first.And(rest)
	case "filter", "find", "findLast", "first", "last", "take", "reverse", "uniq", "flatten", "sortBy":
		return first.And(rest.Flat())
	case "map":
		return first.own().And(rest)
	case "len", "all", "any", "none", "one", "count", "sum", "findIndex", "findLastIndex":
		return first.own().And(rest.Flat())
	}
	return first.And(rest).Flat()
}
