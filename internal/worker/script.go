package worker

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"layers/internal/diag"
	"layers/internal/yml"
)

// A script stands in for a model: it plays tool calls from a file through the real tools.
type script struct {
	file string
	read func(path string) (string, error)
}

type entry struct {
	role  string
	texts []string // all of which the card must hold
	calls []call
}

type call struct {
	tool string
	args any
}

func (s *script) parse(text string) ([]entry, error) {
	var problems diag.List
	source := yml.ParseFile(s.file, text, &problems)
	var entries []entry
	for _, n := range yml.Items(source.Root) {
		fields := source.Fields(n, "role", "card", "calls")
		e := entry{role: source.Text(fields["role"]), texts: source.Texts(fields["card"])}
		for _, item := range yml.Items(fields["calls"]) {
			for _, p := range source.Pairs(item) {
				e.calls = append(e.calls, call{p.Name, source.Value(p.Value)})
			}
		}
		if !slices.ContainsFunc(e.calls, func(c call) bool { return c.tool == Finish }) {
			e.calls = append(e.calls, call{tool: Finish})
		}
		entries = append(entries, e)
	}
	return entries, problems.Err()
}

func (e entry) fits(job *Job) bool {
	return (e.role == "" || e.role == job.Role) &&
		!slices.ContainsFunc(e.texts, func(text string) bool { return !strings.Contains(job.Card, text) })
}

// Do plays the first entry that fits the card and has not been played in this run. A refused call does not stop it.
func (s *script) Do(_ context.Context, job *Job) (string, error) {
	text, err := job.Remember(s.file, func() (string, error) {
		text, err := s.read(s.file)
		if err == nil {
			_, err = s.parse(text)
		}
		if err != nil {
			return "", fmt.Errorf("the worker's script cannot be read: %w", err)
		}
		return text, nil
	})
	if err != nil {
		return "", err
	}
	entries, err := s.parse(text)
	if err != nil {
		return "", err
	}
	for i, e := range entries {
		if memo := strconv.Itoa(i + 1); e.fits(job) && !slices.Contains(job.Memos, memo) {
			return memo, s.play(e, job)
		}
	}
	return "", diag.Fail(diag.KindWorker, "the script %s has no unused entry for the %s card %q", s.file, job.Role, diag.Brief(job.Card))
}

func (s *script) play(e entry, job *Job) error {
	var reply Reply
	for _, c := range e.calls {
		var err error
		if reply, err = job.Call(c.tool, c.args); err != nil || c.tool == Finish && !reply.Refused {
			return err
		}
	}
	return diag.Fail(diag.KindWorker, "the script %s ended with no packet accepted: %s", s.file, reply.Text)
}
