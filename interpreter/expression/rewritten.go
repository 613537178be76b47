package expression

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"layers/internal/types"
)

// rewritten holds the functions that nobody writes: the typing pass and lowering put them into the tree.
func rewritten() map[string]function {
	return map[string]function{
		textFunction:       {usage: "...", check: checkHoles, run: bounded(fill)},
		optionalFunction:   {run: bounded(pure(optional))},
		paragraphFunction:  {run: bounded(paragraph)},
		paragraphsFunction: {run: bounded(joinParagraphs)},
		"$state": {run: hosted(func(h Host, args []any) (any, error) {
			return h.State(args[0].(string), args[1].(*types.Field))
		})},
		"$turn":     charges((*meter).turn),
		"$scan":     charges((*meter).scan),
		"$made":     charges((*meter).make),
		"$spelt":    {run: bounded(pure(func(args []any) any { return args[0] }))},
		"$get":      {run: get},
		"$maybe":    {run: pure(func(args []any) any { return lookup(args[0], args[1]) })},
		"$some":     {run: some},
		"$int":      {run: arithmetic},
		"$finite":   {run: finite},
		"$conform":  {run: func(args ...any) (any, error) { return types.Conform(args[0], args[1].(*types.Type)) }},
		"$list":     {run: pure(list)},
		"$groups":   {run: pure(groups)},
		"$key":      {run: pure(func(args []any) any { return rowKey(args[0].(string)) })},
		"$keyOrder": {run: pure(func(args []any) any { return keyOrder(types.Format(args[0])) })},
		"$sameKey":  {run: pure(func(args []any) any { return sameKey(args[0], args[1]) })},
		"$hasKey":   {run: pure(hasKey)},
	}
}

// checkHoles types the holes of a string. The pieces between them need no type.
func checkHoles(c *call) *types.Type {
	for i, part := range c.args {
		if _, piece := part.(*ast.StringNode); !piece {
			c.of(&c.args[i])
		}
	}
	return types.String
}

func fill(parts ...any) (any, error) {
	return strings.Join(types.Texts(parts), ""), nil
}

// A rowKey is an index that finds a map's entry under any spelling of the key.
type rowKey string

// lookup returns a field, an entry or an item, or nil. A negative index counts from the end.
func lookup(within, index any) any {
	switch v := within.(type) {
	case map[string]any:
		if name, ok := index.(string); ok {
			return v[name]
		}
		key := string(index.(rowKey))
		if value, ok := v[key]; ok {
			return value
		}
		found := ""
		for name := range v {
			if types.SameKey(name, key) && (found == "" || name < found) {
				found = name
			}
		}
		if found != "" {
			return v[found]
		}
	case []any:
		if i := index.(int); -len(v) <= i && i < len(v) {
			return v[(i+len(v))%len(v)]
		}
	}
	return nil
}

func get(args ...any) (any, error) {
	if value := lookup(args[0], args[1]); value != nil {
		return value, nil
	}
	if items, ok := args[0].([]any); ok {
		return nil, fmt.Errorf("a list of %d has no item %d", len(items), args[1])
	}
	return nil, fmt.Errorf("there is no %q here; give a fallback with ??", args[1])
}

func some(args ...any) (any, error) {
	if args[0] == nil {
		return nil, fmt.Errorf("%s has nothing to give; give a fallback with ??", args[1])
	}
	return args[0], nil
}

var errTooLarge = errors.New("the number is too large")

func arithmetic(args ...any) (any, error) {
	a, b := args[0].(int), args[1].(int)
	exact, near := a*b, float64(a)*float64(b)
	switch args[2] {
	case "+":
		exact, near = a+b, float64(a)+float64(b)
	case "-":
		exact, near = a-b, float64(a)-float64(b)
	case "%":
		if b == 0 {
			return nil, errors.New("a division by zero")
		}
		return a % b, nil
	}
	if math.Abs(near-float64(exact)) > 1<<32 { // far more than rounding explains
		return nil, errTooLarge
	}
	return exact, nil
}

func finite(args ...any) (any, error) {
	if f := toFloat(args[0]); math.IsInf(f, 0) || math.IsNaN(f) {
		return nil, errors.New("a division by zero, or a number too large")
	}
	return args[0], nil
}

func list(args []any) any { return types.ListOf(args[0].([]int)) }

func groups(args []any) any {
	byText := map[string][]any{}
	for value, items := range args[0].(map[any][]any) {
		byText[types.Format(value)] = items
	}
	out, spelt := map[string]any{}, spellings{}
	for _, name := range slices.Sorted(maps.Keys(byText)) {
		items := byText[name]
		if args[1] == true {
			name = spelt.first(name)
		}
		before, _ := out[name].([]any)
		out[name] = append(before, items...)
	}
	return out
}
