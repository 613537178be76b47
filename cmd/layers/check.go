package main

import (
	"cmp"
	"context"

	"github.com/spf13/cobra"

	"layers/interpreter"
	"layers/primitives"
)

func (c *cli) check() *cobra.Command {
	command := &cobra.Command{Use: "check NAME [TEST...]", Short: "Run a check as a gate would, or only some of its tests", Args: cobra.MinimumNArgs(1),
		Long: "Run a check as a gate would, or only some of its tests.\n\nName a test as a plan does. In a run's worktree, the check runs there. No run records the result."}
	return c.withEngine(command, func(ctx context.Context, e *interpreter.Engine, args []string) error {
		result, err := e.TryCheck(ctx, c.dir, args[0], args[1:])
		if err != nil {
			return err
		}
		if c.json {
			err = c.printJSON(primitives.CheckValue(result))
		} else {
			c.print(cmp.Or(result.Detail, "The check passed.") + "\n\ncheck " + args[0] + ": " + result.Summary())
		}
		if err == nil && !result.Pass() {
			return exitFailed
		}
		return err
	})
}
