package check

import (
	"fmt"
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/syntax"
)

// invoke types a CALL or a NEXT, and returns the type of its result, or nil if it has none.
func (c *checker) invoke(s *syntax.Stmt) *types.Type {
	call := &s.Args[0]
	callee := c.callee(s)
	if callee != nil && !callee.File.HasSteps {
		c.report(call.At, diag.UnknownName, "%s is prose: it has no ```layers block to run", callee.File.File.Path)
		callee = nil
	}
	if callee != nil {
		c.checkNoWaitInFinally(s, callee)
		c.def.Callees[s] = callee
		c.def.reaches = append(c.def.reaches, callee)
		if c.indexing() {
			c.useFile(call.At, callee.ref(), callee.Layer.String()+" "+callee.Signature())
		}
	}
	if callee == nil || callee.File.Front.Broken {
		for _, arg := range call.Named {
			c.expr(arg.Expr, nil)
		}
		return types.Unknown
	}
	var given []string
	misnamed := false
	for _, arg := range call.Named {
		var want *types.Type
		if param := callee.Params.Field(arg.Text); param == nil {
			c.report(arg.At, diag.UnknownName, "%s has no parameter %q%s", callee.Name, arg.Text, diag.Hint(arg.Text, callee.Params.FieldNames()))
			misnamed = true
		} else {
			want = param.Type
		}
		if want != nil && slices.Contains(given, arg.Text) {
			c.report(arg.At, diag.Syntax, "%s is given twice", arg.Text)
		}
		given = append(given, arg.Text)
		c.expr(arg.Expr, want)
	}
	var missing []string
	for _, param := range callee.Params.Fields {
		if param.Default == nil && !slices.Contains(given, param.Name) {
			missing = append(missing, fmt.Sprintf("the argument %s (%s)", param.Name, param.Type))
		}
	}
	if len(missing) > 0 && !misnamed {
		c.report(call.At, diag.Type, "%s needs %s", callee.Name, strings.Join(missing, " and "))
	}
	return callee.Returns
}
