package expression

import (
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/expr-lang/expr/ast"

	"layers/internal/diag"
	"layers/internal/markdown"
	"layers/internal/store"
	"layers/internal/table"
	"layers/internal/types"
	"layers/internal/workspace"
	"layers/internal/yml"
)

// A Host does what an expression cannot do by itself.
type Host interface {
	Now() (any, error)
	Exists(path string) (any, error)
	Same(a, b string) (any, error)
	Checkpoint() (any, error)
	Diff(since string, globs workspace.Globs) (any, error)
	TestEdits(since string, except workspace.Globs) (any, error)
	LockFiles(paths []string) (any, error)
	ProjectFiles(globs workspace.Globs) (any, error)
	Trace() (any, error)
	State(section string, field *types.Field) (any, error)
	Config() *workspace.Config
}

// traceEntry is the type of one item of trace().
var traceEntry = types.Record(
	types.Field{Name: "ts", Type: types.String}, types.Field{Name: "primitive", Type: types.String},
	types.Field{Name: "target", Type: types.String}, types.Field{Name: "result", Type: types.Choice("pass", "fail")})

var registry struct {
	once sync.Once
	all  map[string]function
}

// functions holds every function by name. Those whose names start with $ are brought in by rewriting.
func functions() map[string]function {
	registry.once.Do(func() {
		registry.all = ownFunctions()
		maps.Copy(registry.all, testFunctions())
		maps.Copy(registry.all, builtins())
		maps.Copy(registry.all, rewritten())
	})
	return registry.all
}

// Functions returns how each function is called, sorted.
func Functions() []string {
	var usages []string
	for _, name := range functionNames() {
		usages = append(usages, name+"("+functions()[name].usage+")")
	}
	return usages
}

func pure(run func(args []any) any) func(...any) (any, error) {
	return func(args ...any) (any, error) { return run(args), nil }
}

// A hostError passes through expr's VM as it is: it may be no failure at all, but a run that has to stop.
type hostError struct{ error }

func hosted(run func(h Host, args []any) (any, error)) func(...any) (any, error) {
	return func(args ...any) (any, error) {
		value, err := run(args[0].(Host), args[1:])
		if err != nil {
			return nil, hostError{err}
		}
		return value, nil
	}
}

func ownFunctions() map[string]function {
	str := types.String
	effect := func(usage string, result *types.Type, run func(h Host, args []any) (any, error)) function {
		return function{usage: usage, check: takes(result, str), run: hosted(run), effect: true}
	}
	return map[string]function{
		"text":  {usage: "heading", check: namedText},
		"table": {usage: "rows, [schema]", check: checkTable, run: bounded(renderTable)},
		"bullets": {usage: "list", check: takes(str, anyList),
			run: bounded(pure(func(args []any) any { return table.Bullets(types.Texts(args[0])) }))},
		"prose": {usage: "text", check: takes(str, str),
			run: pure(func(args []any) any { return markdown.Prose(strings.TrimSpace(args[0].(string))) })},
		"yaml": {usage: "value", check: takes(str, types.Unknown), run: bounded(func(args ...any) (any, error) { return yml.Dump(args[0]) })},
		"slug": {usage: "text", check: takes(str, str), run: pure(func(args []any) any { return Slug(args[0].(string)) })},
		"hash": {usage: "text", check: takes(str, str), run: pure(func(args []any) any { return store.Hash(args[0].(string)) })},
		"glob": {usage: "globs, path", check: checkGlob, run: pure(matchGlob)},

		"guarded": effect("path", types.Bool, func(h Host, args []any) (any, error) { return h.Config().Guards(args[0].(string)), nil }),
		"has_check": effect("name", types.Bool, func(h Host, args []any) (any, error) {
			_, found := h.Config().Checks[args[0].(string)]
			return found, nil
		}),
		"checks": effect("", types.Strings, func(h Host, _ []any) (any, error) {
			checks := h.Config().Checks
			return types.ListOf(slices.DeleteFunc(slices.Sorted(maps.Keys(checks)), func(name string) bool { return checks[name].Effect })), nil
		}),
		"project_files": {usage: "globs", check: takes(types.Strings, types.Strings), effect: true,
			run: hosted(func(h Host, args []any) (any, error) { return h.ProjectFiles(types.Texts(args[0])) })},
		"now":        effect("", str, func(h Host, _ []any) (any, error) { return h.Now() }),
		"exists":     effect("path", types.Bool, func(h Host, args []any) (any, error) { return h.Exists(args[0].(string)) }),
		"same":       effect("a, b", types.Bool, func(h Host, args []any) (any, error) { return h.Same(args[0].(string), args[1].(string)) }),
		"diff":       {usage: "[checkpoint], [globs]", check: takes(str, str, types.Strings), effect: true, run: hosted(diff)},
		"checkpoint": effect("", str, func(h Host, _ []any) (any, error) { return h.Checkpoint() }),
		"trace":      effect("", types.List(traceEntry), func(h Host, _ []any) (any, error) { return h.Trace() }),
	}
}

func diff(h Host, args []any) (any, error) {
	var since string
	var globs workspace.Globs
	if len(args) > 0 {
		since = args[0].(string)
	}
	if len(args) > 1 {
		globs = append(workspace.Globs{}, types.Texts(args[1])...)
	}
	return h.Diff(since, globs)
}

func checkGlob(c *call) *types.Type {
	if globs := c.of(&c.args[0]); !globs.IsText() {
		if _, misfit := types.Fit(globs, types.Strings); misfit != nil {
			c.wrong(c.args[0], "%s", misfit.Message)
		}
	}
	c.want(&c.args[1], types.String)
	return types.Bool
}

func matchGlob(args []any) any {
	globs := types.Texts(args[0])
	if one, ok := args[0].(string); ok {
		globs = []string{one}
	}
	return workspace.Globs(globs).Match(path.Clean(args[1].(string)))
}

// A layout is what table() knows of its rows at load.
type layout struct {
	fields []types.Field
	schema *table.Schema
}

func checkTable(c *call) *types.Type {
	row := c.item(0)
	l := &layout{fields: row.Fields}
	if row.Kind != types.KindRecord && !row.IsVague() {
		c.wrong(c.args[0], "table takes a list of records, not of %s; bullets takes any list", row)
	} else if len(c.args) == 2 {
		if name, ok := c.literal(1, "schema's name"); ok {
			var err error
			if l.schema, err = c.scope.Table(name); err != nil {
				c.fail(c.where(c.args[1]), diag.UnknownName, "%v", err)
			}
		}
	}
	if l.schema != nil {
		if _, misfit := types.Fit(row, l.schema.Row.Partial()); misfit != nil {
			c.blame(c.args[0], misfit, c.where(c.args[0]))
		}
	}
	ast.Patch(c.node, callNode("table", c.args[0], &ast.ConstantNode{Value: l}))
	return types.String
}

func renderTable(args ...any) (any, error) {
	rows, l := args[0], args[1].(*layout)
	if l.schema != nil {
		var err error
		if rows, err = types.Conform(rows, types.List(l.schema.Row.Partial())); err != nil {
			return nil, fmt.Errorf("these are not rows of %s: %w", l.schema.Name, err)
		}
	}
	return table.Render(rows.([]any), l.fields, l.schema), nil
}

// Slug makes a part of a file name from text. It keeps the letters of every script, and is never empty.
func Slug(text string) string {
	const most = 60 // bytes, so that a name made of several parts fits in any file system
	words := strings.FieldsFunc(strings.ToLower(text), func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsNumber(r) && (!unicode.IsMark(r) || unicode.Is(unicode.Variation_Selector, r))
	})
	slug := strings.Join(words, "-")
	if len(slug) > most {
		if end := strings.LastIndexByte(slug[:most+1], '-'); end > most/2 {
			return slug[:end]
		}
		slug = strings.ToValidUTF8(slug[:most], "")
	}
	if slug == "" {
		return "untitled"
	}
	return slug
}
