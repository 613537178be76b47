// Package expression parses, types and evaluates expressions.
//
// expr-lang parses them and its VM evaluates them. The typing pass is our own, because expr's loses types through
// records and lists, has no choices, and stops at one error. Where expr would let a missing value pass as nil, the
// tree is rewritten to fail. Nothing is compiled until it is first evaluated, so lint never pays for that.
package expression

import (
	"errors"
	"strings"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/vm"

	"layers/internal/diag"
	"layers/internal/types"
)

// The names that rewriting brings in. No variable can have one, since a variable's name has no $.
const (
	textFunction = "$text"
	hostVariable = "$host"
	rowVariable  = "$row"
)

// An Expr is one expression.
type Expr struct {
	File *diag.File
	At   diag.Span

	tree    ast.Node // nil if it does not parse
	code    string   // what expr's parser was given
	edits   []edit
	convert *types.Type // what its value must be made to conform to, if the types alone do not settle that
	program *vm.Program
	meter   *meter // of the evaluator that is running it
}

// Parse parses a span of a file. An expression with a mistake in it has an unknown type, and is never evaluated.
func Parse(source *diag.File, at diag.Span, problems *diag.List) *Expr {
	return parse(source, at, "", "", problems)
}

// IsReserved reports whether expr has a meaning of its own for a word.
func IsReserved(word string) bool {
	switch word {
	case "true", "false", "nil", "in", "or", "and", "not", "let", "if", "else", "matches", "contains", "startsWith", "endsWith":
		return true
	}
	return false
}

// ParsePredicate parses a condition on a row, whose fields are written .name.
func ParsePredicate(source *diag.File, at diag.Span, problems *diag.List) *Expr {
	return parse(source, at, "all("+rowVariable+",(", "\n))", problems)
}

func parse(source *diag.File, at diag.Span, before, after string, problems *diag.List) *Expr {
	e := &Expr{File: source, At: at}
	s := scanner{text: source.Text[:at.End], at: at.Start, rewrite: true}
	if before != "" {
		s.replace(0, before)
	}
	if s.code(false); s.problem != "" {
		problems.Add(source, diag.Span{Start: s.problemAt, End: at.End}, diag.Syntax, "%s", s.problem)
		return e
	}
	if after != "" {
		s.replace(0, after)
	}
	e.code, e.edits = s.apply(at.Start), s.edits
	tree, err := parser.Parse(e.code)
	if err == nil {
		e.tree = tree.Node
		return e
	}
	where, message := at, err.Error()
	if located, ok := errors.AsType[*file.Error](err); ok {
		where, message = e.span(located.Location), located.Message
	}
	if strings.HasPrefix(message, "unexpected") {
		switch token := source.Slice(where); {
		case token == "" || strings.Contains(message, "EOF"):
			message = "the expression stops short"
		case token == "=":
			message = "unexpected `=`; compare with =="
		default:
			message = "unexpected `" + diag.Brief(token) + "`"
		}
	}
	problems.Add(source, where, diag.Syntax, "%s", message)
	return e
}

// Source returns the expression as it is written.
func (e *Expr) Source() string { return e.File.Slice(e.At) }

// Name returns the variable that is all of the expression, or "".
func (e *Expr) Name() string {
	if name, ok := e.tree.(*ast.IdentifierNode); ok {
		return name.Value
	}
	return ""
}

// IsText reports whether all of the expression is one string, which may have holes.
func (e *Expr) IsText() bool {
	source := e.Source()
	name, _ := called(e.tree)
	_, plain := e.tree.(*ast.StringNode)
	return (plain || name == textFunction) && len(source) > 1 && IsQuote(source[0])
}

// Literal returns the text of an expression that is one string with no holes.
func (e *Expr) Literal() (text string, isLiteral bool) {
	node, isLiteral := e.tree.(*ast.StringNode)
	if !isLiteral {
		return "", false
	}
	return node.Value, true
}

// Quote makes an expression that is a bare name mean that word.
func (e *Expr) Quote() { ast.Patch(&e.tree, &ast.StringNode{Value: e.Name()}) }

// CallOf returns the variables that are the arguments of a call to the named function, if that is all of the expression.
func (e *Expr) CallOf(function string) (variables []string) {
	if name, args := called(e.tree); name == function {
		for _, arg := range args {
			if variable, ok := arg.(*ast.IdentifierNode); !ok {
				return nil
			} else if variable.Value != hostVariable {
				variables = append(variables, variable.Value)
			}
		}
	}
	return variables
}

// Unseen stands in Shape for text that is not known at load.
const Unseen = "\uFFFC"

// Shape returns what can be seen at load of the text that the expression gives, with the home filled in.
func (e *Expr) Shape(home string) string { return shape(e.tree, home) }

func shape(node ast.Node, home string) string {
	switch n := node.(type) {
	case *ast.StringNode:
		return n.Value
	case *ast.IdentifierNode:
		if n.Value == "home" {
			return home
		}
	}
	name, parts := called(node)
	if name != textFunction {
		return Unseen
	}
	var text strings.Builder
	for _, part := range parts {
		text.WriteString(shape(part, home))
	}
	return text.String()
}

// called returns the function and the arguments of a call, whether or not expr takes it for one of its own.
func called(node ast.Node) (string, []ast.Node) {
	switch n := node.(type) {
	case *ast.BuiltinNode:
		return n.Name, n.Arguments
	case *ast.CallNode:
		if name, ok := n.Callee.(*ast.IdentifierNode); ok {
			return name.Value, n.Arguments
		}
	}
	return "", nil
}

func callNode(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

type visitor func(node *ast.Node)

func (v visitor) Visit(node *ast.Node) { v(node) }
