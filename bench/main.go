// Command bench times layers beside its peers and then at two sizes, and prints markdown tables. It is run from its own folder.
//
// A missed target is a result. A command that fails, or does not do its work, is an error and gives no figure.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A job is one row of the table.
type job struct {
	folder, work, peer string
	target             target
	measure            func(*site) (result, error)
}

func jobs() []job {
	const dbos, actionlint, backlog = "DBOS Go 1.9 on SQLite", "actionlint " + actionlintVersion, "Backlog.md " + backlogVersion
	return []job{
		{"suite-runs", "Whole-suite runs for an item, when the suite takes over 10 s", "", target{runs: 2}, wholeRuns(1)},
		{"suite-runs-next", "Whole-suite runs for a second item, straight after the first", "", target{runs: 1}, wholeRuns(2)},
		{"suite-time", "Time in checks for an item of eight tasks", "one bare run of the suite", target{within: 2.5}, needing("pytest", timeInChecks)},
		{"worktree", "A worktree that is ready to test, with 500 MB of dependencies", "`npm ci` with a warm cache", target{faster: 10}, needing("npm", readyWorktree)},
		{"one-step", "A flow of one durable step", dbos, target{}, oneStep},
		{"steps", "10,000 steps that each append a line", dbos, target{faster: 10, peak: 64 * mib}, manySteps},
		{"commit", "A commit that changes one file", "the disk's floor", target{within: 1.5, syncs: 4}, commit},
		{"resume", "Resuming after 10,000 steps", "running them", target{faster: 1}, resume},
		{"lint-all", "Lint of 1,000 definitions", actionlint, target{faster: 2}, lintAll},
		{"lint-one", "Lint of one file", actionlint, target{}, lintOne},
		{"keystroke", "Diagnostics after a keystroke, among 1,000 definitions", "", target{under: 20 * time.Millisecond}, keystroke},
		{"list-100", "List open items, of 100", backlog, target{faster: 25}, listOpen(100)},
		{"change-100", "Change one item, of 100", backlog, target{}, changeOne(100)},
		{"list-10k", "List open items, of 10,000", backlog, target{faster: 50}, listOpen(10_000)},
		{"change-10k", "Change one item, of 10,000", backlog, target{faster: 50}, changeOne(10_000)},
		{"mcp-table-100", "MCP: a page of open items, of 100", "", target{under: 100 * time.Millisecond}, mcpTable(100)},
		{"mcp-table-10k", "MCP: a page of open items, of 10,000", "", target{under: 100 * time.Millisecond}, mcpTable(10_000)},
		{"mcp-run-100", "MCP: all five other tools, in a run on one item of 100", "", target{under: 500 * time.Millisecond}, mcpRun(100)},
		{"mcp-run-10k", "MCP: all five other tools, in a run on one item of 10,000", "", target{under: 500 * time.Millisecond}, mcpRun(10_000)},
		{"board-100", "The page's requests for a board, of 100 items", "", target{under: 25 * time.Millisecond}, pageBoard(100)},
		{"board-10k", "The page's requests for a board, of 10,000 items", "", target{under: 100 * time.Millisecond}, pageBoard(10_000)},
		{"list-100k", "List all of 100,000 items", "", target{peak: 150 * mib}, listAll},
		{"archive", "Archiving 10,000 of 20,000 rows", "1,000 of 2,000", target{within: 12}, archive},
		{"rollback", "Rollback of ten changed files, of 10,000", "", target{under: time.Second}, rollback},
		{"method", "Method text that a model must read for one work item", "the method as prose", target{}, methodText},
	}
}

func main() {
	layers := flag.String("layers", "../bin/layers", "the `binary` to time")
	only := flag.String("only", "", "run only the rows whose work or folder name contains one of these `texts`, separated by commas, in any letter case")
	keep := flag.String("keep", "", "work in this `folder`, outside any repository, and leave there the inputs and a script for each command")
	flag.Parse()
	if err := run(*layers, *only, *keep); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func run(layers, only, root string) (err error) {
	skips := func(work, folder string) bool {
		names := strings.ToLower(work + "\n" + folder)
		return !slices.ContainsFunc(strings.Split(strings.ToLower(only), ","), func(text string) bool { return strings.Contains(names, text) })
	}
	chosen := slices.DeleteFunc(jobs(), func(j job) bool { return skips(j.work, j.folder) })
	played := slices.DeleteFunc(scenes(), func(c scene) bool { return skips(c.work, c.folder) })
	if len(chosen)+len(played) == 0 {
		return fmt.Errorf("no row contains %q; leave -only out to run them all", only)
	}
	tools, err := newTools(layers)
	if err != nil {
		return err
	}
	if root == "" {
		if root, err = os.MkdirTemp("", "layers-bench-"); err != nil {
			return err
		}
		defer func() { err = errors.Join(err, os.RemoveAll(root)) }()
	}
	var rows []row
	for _, j := range chosen {
		fmt.Fprintln(os.Stderr, j.work)
		s, err := newSite(tools, filepath.Join(root, j.folder))
		if err != nil {
			return err
		}
		measured, err := j.measure(s)
		if err != nil {
			return fmt.Errorf("%s: %w", j.work, err)
		}
		rows = append(rows, row{j, measured})
	}
	if rows != nil {
		fmt.Println(report(rows))
	}
	var grown []growth
	for _, c := range played {
		fmt.Fprintln(os.Stderr, c.work)
		measured, err := c.measure(tools, root)
		if err != nil {
			return fmt.Errorf("%s: %w", c.work, err)
		}
		grown = append(grown, measured...)
	}
	if grown != nil {
		fmt.Print(growthReport(grown))
	}
	return nil
}
