package main

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter"
	"layers/interpreter/check"
	"layers/library"
	"layers/primitives"
)

func (c *cli) status() *cobra.Command {
	return c.withEngine(&cobra.Command{Use: "status", Short: "Show which runs wait, and why", Args: cobra.NoArgs},
		func(ctx context.Context, e *interpreter.Engine, _ []string) error {
			runs, err := e.Status(ctx)
			if c.json && err == nil {
				return c.printJSON(runs)
			}
			if len(runs) == 0 && err == nil {
				c.print("No run is unfinished.")
			}
			for i := 0; !c.json && i < len(runs); i++ {
				c.print(brief(runs[i]))
			}
			return err
		})
}

func brief(s interpreter.Summary) string {
	name := title(s.Outcome)
	switch w := s.Waiting; {
	case s.Status == store.Done:
		return name + " is done."
	case s.Status == store.Failed:
		return name + " failed: " + s.Error.Message
	case !s.Here:
		return name + " is on the branch " + s.Branch + "."
	case w == nil:
		return name + " is running."
	case w.Kind == store.WaitAsk:
		question := *w
		question.Show = ""
		return name + " waits for an answer:\n" + indent(describeQuestion(&question)+"\nSee it whole: layers resume "+s.Run+"\nAnswer it: layers answer "+s.Run+" VALUE")
	case w.Kind == store.WaitCard:
		return name + " waits for the " + w.Role + "'s card:\n" + indent(diag.Brief(w.Card)+"\nSee it whole: layers resume "+s.Run+"\nHand it in: layers submit "+s.Run)
	}
	return describeWait(s.Outcome)
}

func (c *cli) show() *cobra.Command {
	return c.withEngine(&cobra.Command{Use: "show [RUN]", Short: "Show every step and decision of a run", Args: cobra.MaximumNArgs(1)},
		func(ctx context.Context, e *interpreter.Engine, args []string) error {
			h, err := e.Show(ctx, runOf(args))
			if err != nil {
				return err
			}
			if c.json {
				return c.printJSON(h)
			}
			c.print(title(h.Outcome) + ", started " + h.Started.Format(time.DateTime) + ": " + string(h.Status))
			var rows [][]string
			for _, step := range h.Steps {
				if step.Failure != nil || step.Verb == primitives.Delegate.Verb || step.Verb == primitives.Next.Verb || step.Verb == primitives.Attempt.Verb || primitives.IsVerb(step.Verb) {
					rows = append(rows, []string{strconv.Itoa(len(rows) + 1), time.UnixMilli(step.Time).Format(time.TimeOnly), step.Verb, step.Target, remark(step)})
				}
			}
			c.printColumns(rows)
			if c.printLedger(h.Ledger); h.Digest.Eventful() {
				c.print("\nIn short:\n" + describeDigest(h))
			}
			if h.Status == store.Failed {
				c.print("Failed: " + h.Error.Message)
			} else if h.Status != store.Done {
				c.print(brief(h.Summary))
			}
			return nil
		})
}

func remark(step *store.Step) string {
	text := diag.Brief(step.Note)
	if step.Failure != nil {
		text = diag.Brief(step.Failure.Message)
	}
	if step.Undone {
		text = "taken back"
	} else if step.Failed {
		text = "fail: " + cmp.Or(text, step.At)
	}
	switch {
	case step.Channel != "":
		text = "answered " + strconv.Quote(step.Note) + " by " + step.By + " through " + step.Channel
	case step.By != "" && text != "":
		text += "; by " + step.By
	case step.By != "":
		text = "by " + step.By
	}
	return text
}

func (c *cli) list() *cobra.Command {
	var all bool
	command := &cobra.Command{Use: "list", Short: "List the flows", Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			program, err := c.program()
			if err != nil {
				return err
			}
			entries := interpreter.List(program)
			if c.json {
				return c.printJSON(entries)
			}
			if screen := c.screen(); screen != nil {
				screen.Page(cmd.Context(), screen.Prose(describeEntries(entries, all), 0))
			} else {
				c.print(describeEntries(entries, all))
			}
			return nil
		}}
	command.Flags().BoolVar(&all, "all", false, "also list the inner flows, the procedures and the sequences")
	return command
}

func describeEntries(entries []interpreter.Entry, all bool) (text string) {
	heading := ""
	for _, entry := range entries {
		if !all && !entry.Offered() {
			continue
		}
		if entry.Type != heading {
			heading = entry.Type
			text += "\n" + heading + "s\n"
		}
		if !entry.Builtin {
			entry.Signature += "  [" + entry.Path + "]"
		}
		text += indent(entry.Signature+"\n"+indent(indent(entry.Description))) + "\n"
	}
	if !all {
		text += "\n`layers list --all` adds the inner flows, procedures and sequences that these use."
	}
	return strings.TrimPrefix(text, "\n")
}

// program returns the workspace's definitions, or outside one the built-ins.
func (c *cli) program() (*check.Program, error) {
	e, err := c.engine()
	if errors.Is(err, workspace.ErrNone) {
		config, _ := workspace.ReadConfig("") // an empty one is valid
		return check.New(library.Stack{library.Builtin{}}, config), nil
	} else if err != nil {
		return nil, err
	}
	return e.Program(), nil
}

func (c *cli) eject() *cobra.Command {
	return c.withEngine(&cobra.Command{Use: "eject NAME", Short: "Copy a built-in into the home, to change it there", Args: cobra.ExactArgs(1),
		Long: "Copy a built-in into the home, to change it there.\n\nNAME is a flow, a procedure, a sequence, a role or a schema. A flow comes with its scenarios."},
		func(_ context.Context, e *interpreter.Engine, args []string) error {
			made, err := e.Eject(args[0])
			if c.json && err == nil {
				return c.printJSON(made)
			}
			for i := 0; !c.json && i < len(made); i++ {
				c.print(made[i])
			}
			return err
		})
}
