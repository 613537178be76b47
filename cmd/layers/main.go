// Command layers runs and lints workflows that are written in markdown.
package main

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime/debug"
	"slices"
	"syscall"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"layers/cmd/layers/tty"
	"layers/internal/diag"
	"layers/internal/store"
	"layers/internal/workspace"
	"layers/interpreter"
	"layers/primitives"
)

// An exitCode, as an error, ends a command that has said all that it has to say.
type exitCode int

const (
	exitFailed  exitCode = 1
	exitMisuse  exitCode = 2
	exitWaiting exitCode = 3
)

func (c exitCode) Error() string { return fmt.Sprintf("exit code %d", int(c)) }

// A cli holds what every command shares.
type cli struct {
	dir     string
	json    bool
	out     *bufio.Writer
	live    *tty.Status // nil unless a run is advancing at a terminal
	started bool        // the command line was understood
	late    error       // from a help function, which cannot return one
}

func main() { os.Exit(run()) }

func run() int {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(200) // most commands end within milliseconds, and would only lose time to collecting
	}
	if os.Getenv("GOMEMLIMIT") == "" {
		debug.SetMemoryLimit(352 << 20) // from here on it collects harder, so that garbage never takes it past 512 MiB
	}
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	context.AfterFunc(ctx, stop) // a second Ctrl-C ends the process at once

	c := &cli{out: bufio.NewWriterSize(os.Stdout, 32<<10)}
	root := &cobra.Command{
		Use:   "layers",
		Short: "Run and lint workflows for coding agents that are written in markdown",
		Long: "Run and lint workflows for coding agents that are written in markdown.\n\n" +
			"Exit codes: 0 done or clean, 1 the flow failed or lint found errors,\n" +
			"2 bad usage or definitions that do not load, 3 waiting for a person.",
		Version:       version(),
		SilenceErrors: true, SilenceUsage: true,
		PersistentPreRun: func(*cobra.Command, []string) { c.started = true },
	}
	root.PersistentFlags().StringVarP(&c.dir, "directory", "C", ".", "start in `DIR`, not in the current folder")
	root.PersistentFlags().BoolVar(&c.json, "json", false, "print one JSON value")
	cobra.EnableCommandSorting = false
	root.AddCommand(c.init(), c.doctor(), c.list(), c.exec(), aboutRun(c.answer()), aboutRun(c.submit()), aboutRun(c.resume()), aboutRun(c.cancel()),
		c.check(), c.status(), aboutRun(c.show()), c.table(), c.lint(), c.test(), c.explain(), c.eject(), c.serve(), c.lsp(), c.mcp())

	root.SetFlagErrorFunc(plainFlagError)
	c.complete(root)
	command, err := root.ExecuteContextC(ctx)
	if err != nil && command == root {
		err = cmp.Or(c.flowAsCommand(), err)
	}
	code := c.report(command, cmp.Or(err, c.late))
	if err := c.out.Flush(); err != nil && code == 0 {
		code = c.report(command, err)
	}
	return int(code)
}

// flowAsCommand explains a command line that names a flow and no command.
func (c *cli) flowAsCommand() error {
	program, _ := c.program()
	for _, word := range os.Args[1:] {
		if program != nil && slices.Contains(program.Names(primitives.Flow.Folder()), word) {
			return fmt.Errorf("%s is a flow; run it with: layers exec %[1]s", word)
		}
	}
	return nil
}

// plainFlagError words a bad value without the name of the Go function that refused it.
func plainFlagError(_ *cobra.Command, err error) error {
	if bad, ok := errors.AsType[*pflag.InvalidValueError](err); ok {
		want := map[string]string{"bool": "true or false", "uint16": "a number up to 65535"}[bad.GetFlag().Value.Type()]
		return fmt.Errorf("--%s takes %s, not %q", bad.GetFlag().Name, want, bad.GetValue())
	}
	return err
}

// report says what went wrong, and returns the exit code.
func (c *cli) report(command *cobra.Command, err error) exitCode {
	if code, said := errors.AsType[exitCode](err); said || err == nil {
		return code
	}
	code, kind := exitFailed, "error"
	if !c.started || interpreter.IsMisuse(err) {
		code, kind = exitMisuse, "usage"
	}
	if c.json {
		_ = c.printJSON(map[string]any{"status": store.Failed, "error": diag.Failure{Kind: diag.Kind(kind), Message: err.Error()}})
	}
	if problems, ok := errors.AsType[diag.List](err); ok {
		note(formatProblems(problems))
		return code
	}
	if note("layers: " + err.Error()); !c.started {
		note("See `" + command.CommandPath() + " --help`.")
	}
	return code
}

// engine opens the workspace.
func (c *cli) engine() (*interpreter.Engine, error) {
	ws, err := workspace.Find(store.OS{}, c.dir)
	if store.IsAbsent(err) {
		return nil, &interpreter.Refusal{Reason: "there is no folder " + c.dir}
	} else if err != nil {
		return nil, err
	}
	stateDir, err := workspace.StateDir(os.Getenv)
	if err != nil {
		return nil, &interpreter.Refusal{Reason: err.Error()}
	}
	e := interpreter.New(ws, stateDir)
	e.Environ = os.Environ()
	e.Progress = func(text string) { c.note("· " + text) }
	if !c.json {
		e.Present = c.present
	}
	return e, nil
}

// withEngine makes a command that works in a workspace.
func (c *cli) withEngine(command *cobra.Command, do func(ctx context.Context, e *interpreter.Engine, args []string) error) *cobra.Command {
	command.RunE = func(cmd *cobra.Command, args []string) error {
		e, err := c.engine()
		if err != nil {
			return err
		}
		return do(cmd.Context(), e, args)
	}
	return command
}
