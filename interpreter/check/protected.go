package check

import (
	"path"
	"strings"

	"layers/internal/diag"
	"layers/internal/workspace"
	"layers/interpreter/expression"
	"layers/interpreter/syntax"
	"layers/primitives"
)

// checkPaths is the rule protected-path. It asks the guard that the run will ask, about as much of each path as
// can be seen at load.
func (c *checker) checkPaths(s *syntax.Stmt) {
	for _, slot := range s.Form.Slots {
		if slot.Act <= workspace.Read {
			continue
		}
		if arg := s.Arg(slot.Word); arg != nil {
			c.checkPath(arg.At, arg.Expr.Shape(c.config.Home), slot.Act)
		} else {
			c.checkPath(s.Arg("TABLE").At, path.Join(c.config.Home, s.Site.Table.File), slot.Act)
		}
	}
}

func (c *checker) checkPath(at diag.Span, shape string, act workspace.Act) {
	_, after, computed := strings.Cut(shape, expression.Unseen)
	if strings.HasPrefix(shape, expression.Unseen) || computed && strings.Contains(after, "..") {
		return
	}
	c.mu.Lock()
	place, err := c.guard.Locate(shape)
	c.mu.Unlock()
	if err == nil {
		err = place.Allow(act)
	}
	if err == nil && act != workspace.Take {
		err = primitives.Owned(place, c.def.Owns, c.Program)
	}
	if err != nil {
		c.report(at, diag.ProtectedPath, "%s", strings.ReplaceAll(err.Error(), expression.Unseen, "…"))
	}
}
