package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"layers/examples"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter/setup"
)

func (c *cli) init() *cobra.Command {
	var o setup.Options
	command := &cobra.Command{Use: "init", Short: "Set a folder up as a workspace, or adopt existing records", Args: cobra.NoArgs,
		Long: "Set a folder up as a workspace, or adopt existing records.\n\n" +
			"It finds the test and lint commands and the workers, and writes layers.yaml. It overwrites nothing.\n" +
			"For an assistant it also adds the MCP entry, a skill and a pointer in AGENTS.md.\n" +
			"Each question has a flag. With no terminal it asks none, and sets up no model unless it is told to.",
		RunE: func(cmd *cobra.Command, _ []string) error {
			r, err := setup.Init(cmd.Context(), c.dir, o, c.world(cmd.Context()))
			if err != nil {
				return err
			} else if c.json {
				return c.printJSON(r)
			}
			c.printSetup(r)
			return nil
		}}
	flags := command.Flags()
	flags.SortFlags = false
	flags.StringVar(&o.Example, "example", "", "fill an empty folder with the example `NAME`: "+strings.Join(examples.Names(), ", "))
	flags.StringVar(&o.Home, "home", "", "keep the records in `DIR`, and adopt those that are there")
	flags.StringVar(&o.Test, "test", "", "run the tests with `CMD`")
	flags.StringVar(&o.Report, "report", "", "the `KIND` of report that --test gives: go-json, junit, tap, jest-json, cargo, unittest or none")
	flags.StringVar(&o.Lint, "lint", "", "lint with `CMD`")
	flags.StringVar(&o.Mode, "mode", "", "the `MODE`: hand (the cards are yours), assistant (your editor's does them, over MCP) or pipeline (a model does)")
	flags.StringVar(&o.Worker, "worker", "", "a pipeline with this `KIND` of worker: claude, codex or openai")
	flags.StringVar(&o.Models, "models", "", "`HOW` models are chosen: cascade, high or per-role")
	flags.StringVar(&o.Model, "model", "", "the `MODEL` of the high tier")
	flags.StringVar(&o.LightModel, "light-model", "", "the `MODEL` of the light tier")
	flags.StringVar(&o.BaseURL, "base-url", "", "the `URL` of a server that has OpenAI's API")
	flags.StringVar(&o.KeyEnv, "key-env", "", "the `NAME` of the variable that holds the key")
	flags.StringArrayVar(&o.Roles, "role", nil, "pin a role to a tier, as `NAME=high|light`; may be repeated")
	return command
}

func (c *cli) world(ctx context.Context) setup.World {
	world := setup.World{
		Environ:   os.Environ(),
		Installed: func(program string) bool { _, err := exec.LookPath(program); return err == nil },
		Succeeds: func(dir string, args ...string) bool {
			ctx, stop := context.WithTimeout(ctx, 30*time.Second)
			defer stop()
			cmd := exec.CommandContext(ctx, args[0], args[1:]...)
			cmd.Dir, cmd.Env = dir, workspace.FindKeys(os.Environ()).Environ(workspace.Host())
			return cmd.Run() == nil
		},
	}
	if c.atTerminal() {
		world.Ask = func(question *store.Wait) (string, bool) {
			text, answered := c.ask(ctx, question)
			if !answered {
				note("") // the cursor is still on the prompt's line
			}
			return text, answered
		}
	}
	return world
}

func (c *cli) printSetup(r *setup.Result) {
	if r.Created {
		c.print("Wrote " + r.Path + ":\n\n" + strings.ReplaceAll(indent(r.Text), "\n  \n", "\n\n"))
	} else {
		c.print(r.Path + " is there already, and was not changed.")
	}
	if len(r.Files) > 0 {
		c.print("\nWrote or added to, for the assistant:\n" + indent(strings.Join(r.Files, "\n")))
	}
	var rows [][]string
	for _, t := range r.Tables {
		rows = append(rows, []string{"  " + t.Name, t.Path, fmt.Sprintf("rows: %d", t.Rows)})
	}
	if len(rows) > 0 {
		c.print("\nAdopted these records, and changed none:")
		c.printColumns(rows)
	}
	if len(r.Warnings) > 0 {
		c.note("\n" + r.Warnings.Error())
	}
	for _, text := range r.Notes {
		c.print("\n" + text)
	}
	next := "\nNext:\n"
	if c.dir != "." {
		next = "\nNext, in " + c.dir + ":\n"
	}
	c.print(next + indent(strings.Join(r.Next, "\n")))
}
