package expression

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"layers/internal/diag"
	"layers/internal/types"
)

// A function is one that expressions may call.
type function struct {
	usage string // its arguments; [optional] ones are in brackets, and ... takes any number
	// check types a call that has the right number of arguments.
	check func(c *call) *types.Type
	// run evaluates it. It is nil where expr's own built-in does.
	run func(args ...any) (any, error)
	// after names a function that the result of expr's built-in goes through.
	after string
	// effect marks one that is given the Host as its first argument.
	effect bool
}

func (f function) takes(n int) bool {
	most := 0
	if f.usage != "" {
		most = strings.Count(f.usage, ",") + 1
	}
	if strings.HasSuffix(f.usage, "...") {
		return n >= most-1
	}
	return most-strings.Count(f.usage, "[") <= n && n <= most
}

// A call is one use of a function, while it is being typed.
type call struct {
	*typer
	node *ast.Node
	args []ast.Node
}

func (t *typer) call(node *ast.Node) *types.Type {
	name, args := called(*node)
	f, known := functions()[name]
	c := &call{t, node, args}
	switch {
	case name == "":
		return t.wrong(*node, "values have no methods; call a function, as in len(x)")
	case !known || f.check == nil:
		t.fail(t.where(*node), diag.UnknownName, "unknown function %q%s", name, diag.Hint(name, functionNames()))
	case !f.takes(len(args)):
		t.wrong(*node, "%s is called as %s(%s)", name, name, f.usage)
	default:
		word := *node
		if n, ok := word.(*ast.CallNode); ok {
			word = n.Callee
		}
		result := f.check(c)
		if name[0] != '$' && t.observer != nil {
			t.sight(word, Sighting{Type: result, Usage: name + "(" + f.usage + ")"})
		}
		if f.effect {
			t.scope.Calls(name)
			ast.Patch(node, callNode(name, append([]ast.Node{&ast.IdentifierNode{Value: hostVariable}}, args...)...))
		}
		return result
	}
	for i := range args {
		t.with(&args[i], binding{"#", types.Unknown}, binding{"#index", types.Int}, binding{"#acc", types.Unknown})
	}
	return types.Unknown
}

// takes is the check of a function whose arguments each have one type.
func takes(result *types.Type, params ...*types.Type) func(*call) *types.Type {
	return func(c *call) *types.Type {
		for i := range c.args {
			c.want(&c.args[i], params[min(i, len(params)-1)])
		}
		return result
	}
}

// item returns the element type of an argument that must be a list.
func (c *call) item(i int) *types.Type {
	list := c.of(&c.args[i])
	if list.Kind == types.KindList {
		return list.Elem
	}
	if !list.IsVague() {
		c.wrong(c.args[i], "expected a list, but this is %s", list)
	}
	return types.Unknown
}

// each returns the element type of the first argument, and what the predicate in the second makes of an element.
func (c *call) each() (item, result *types.Type) {
	item = c.item(0)
	if len(c.args) == 1 {
		return item, item
	}
	if name, _ := called(*c.node); name == "map" {
		return item, c.with(&c.args[1], binding{"#", item}, binding{"#index", types.Int})
	}
	return item, c.with(&c.args[1], binding{"#", item})
}

// require reports that got is not of the wanted sort, unless ok. It points at the second argument, if there is one.
func (c *call) require(got *types.Type, sort string, ok bool) {
	if !ok && !got.IsVague() {
		last := c.args[min(1, len(c.args)-1)]
		if predicate, wrapped := last.(*ast.PredicateNode); wrapped {
			last = predicate.Node
		}
		c.wrong(last, "expected %s, but this gives %s", sort, got)
	}
}

// selects is the check of a function that takes a list and a condition.
func selects(result func(item *types.Type) *types.Type) func(*call) *types.Type {
	return func(c *call) *types.Type {
		item, condition := c.each()
		c.require(condition, "bool", condition.Kind == types.KindBool)
		return result(item)
	}
}

func (c *call) literal(i int, what string) (string, bool) {
	if text, ok := c.args[i].(*ast.StringNode); ok {
		return text.Value, true
	}
	c.of(&c.args[i])
	c.wrong(c.args[i], "the %s must be written out in quotes, so that it can be checked at load", what)
	return "", false
}

// maxTexts bounds the named texts that one expression fills in, counting those within others.
const maxTexts = 100

// namedText puts the pieces and the holes of a section in the place of text("Heading").
func namedText(c *call) *types.Type {
	heading, ok := c.literal(0, "heading")
	if !ok {
		return types.String
	}
	at, err := c.scope.Text(heading)
	c.expanded++
	if err == nil && (slices.Contains(c.texts, heading) || c.expanded > maxTexts) {
		err = fmt.Errorf("the text %q holds itself, or more than %d others", heading, maxTexts)
	}
	if err != nil {
		c.fail(c.where(c.args[0]), diag.UnknownName, "%v", err)
		return types.String
	}
	c.sight(c.args[0], Sighting{Text: &at})
	outer := c.Expr
	c.texts = append(c.texts, heading)
	var parts []ast.Node
	pieces, hasOptional := map[ast.Node]string{}, false
	for s := (scanner{text: c.File.Text[:at.End], at: at.Start}); s.at < at.End; {
		piece, _, found := strings.Cut(s.text[s.at:], "{{")
		s.at += len(piece) + len("{{")
		piece = strings.ReplaceAll(piece, "\r\n", "\n")
		if escaped, ok := strings.CutSuffix(piece, `\`); ok && found {
			piece, found = escaped+"{{", false
		}
		written := &ast.StringNode{Value: piece}
		parts = append(parts, written)
		pieces[written] = piece
		if !found {
			continue
		}
		opening := diag.Span{Start: s.at - len("{{"), End: s.at}
		isOptional := strings.HasPrefix(s.text[s.at:], optionalMark)
		if isOptional {
			hasOptional = true
			s.at += len(optionalMark)
		}
		start := s.at
		if !s.code(true) {
			c.fail(opening, diag.Syntax, "%s", openHole)
			break
		}
		c.Expr = Parse(c.File, diag.Span{Start: start, End: s.at}, c.problems)
		if c.tree != nil {
			c.of(&c.tree)
			hole := c.tree
			if isOptional {
				hole = callNode(optionalFunction, hole)
			}
			parts = append(parts, hole)
		}
		s.at += len("}}")
	}
	c.Expr, c.texts = outer, c.texts[:len(c.texts)-1]
	if hasOptional {
		ast.Patch(c.node, byParagraph(parts, pieces))
	} else {
		ast.Patch(c.node, callNode(textFunction, parts...))
	}
	return types.String
}

func functionNames() []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(functions())), func(name string) bool { return name[0] == '$' })
}
