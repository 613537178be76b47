package main

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

const (
	poolFile    = "layers/data/work-pool.md"
	archiveFile = "layers/archive/work-pool-archive.md"
)

// A status is one stage of work, as each tool names it.
type status struct{ layers, backlog string }

func planned() status { return status{"planned", "To Do"} }
func started() status { return status{"in-progress", "In Progress"} }
func done() status    { return status{"done", "Done"} }

// An item is a piece of work, which layers keeps as a row and Backlog.md as a file.
type item struct {
	number       int
	title, label string
	status       status
}

// newItems gives the same n items every time, numbered from 1. The odd ones are planned, and the even ones done.
func newItems(n int) []item {
	words := newWords()
	items := make([]item, n)
	for i := range items {
		items[i] = item{i + 1, words.title(), words.noun(), []status{planned(), done()}[i%2]}
	}
	return items
}

func having(s status, items []item) []item {
	return slices.DeleteFunc(slices.Clone(items), func(it item) bool { return it.status != s })
}

// pool gives the items as a table of the built-in schema.
func pool(items []item) string {
	var text strings.Builder
	text.WriteString("# Work pool\n\n## Entries\n\n" +
		"| workId | type | title | status | packages | findings | target-version | target-date | created | updated |\n" +
		"|---|---|---|---|---|---|---|---|---|---|\n")
	for _, it := range items {
		fmt.Fprintf(&text, "| WI-%d | spec | %s | %s | %s | — | 0.%d.0 | — | 260105-093000 | 260112-141500 |\n",
			it.number, it.title, it.status.layers, it.label, it.number%9)
	}
	return text.String()
}

// tasks gives the items in the form that `backlog task create` writes.
func tasks(items ...item) files {
	all := files{}
	for _, it := range items {
		all[it.taskFile()] = fmt.Sprintf("---\nid: TASK-%d\ntitle: %s\nstatus: %s\nassignee: []\ncreated_date: '2026-01-05 09:30'\n"+
			"labels:\n  - %s\ndependencies: []\nordinal: %d\n---\n\n\n", it.number, it.title, it.status.backlog, it.label, it.number*1000)
	}
	return all
}

func (it item) taskFile() string {
	return fmt.Sprintf("backlog/tasks/task-%d - %s.md", it.number, strings.ReplaceAll(it.title, " ", "-"))
}

// names gives a check that a text has the keys of exactly these items, in order.
func names(items []item) func(string) error {
	key := regexp.MustCompile(`(?:WI|TASK)-(\d+)`)
	return func(text string) error {
		found := key.FindAllStringSubmatch(text, -1)
		if !slices.EqualFunc(found, items, func(match []string, it item) bool { return match[1] == strconv.Itoa(it.number) }) {
			return fmt.Errorf("it names %d items, which are not the %d that are expected", len(found), len(items))
		}
		return nil
	}
}
