package worker

import (
	"strings"

	"github.com/tidwall/gjson"

	"layers/internal/runner"
	"layers/internal/sandbox"
	"layers/internal/store"
	"layers/internal/workspace"
)

// command is any program, started through the shell. It has no sessions, so each card is a new conversation.
type command struct{}

func (command) start(s *shift, box *sandbox.Box, prompt string) (sandbox.Process, error) {
	return sandbox.Process{
		Args: []string{"/bin/sh", "-c", s.config.Run}, Dir: box.Root, Stdin: strings.NewReader(paragraphs(s.job.standing(), prompt) + "\n"),
		Env: []string{"LAYERS_ROLE=" + s.job.Role, "LAYERS_MODEL=" + s.config.Model, "LAYERS_EFFORT=" + s.effort()},
	}, nil
}

func (command) hear(s *shift, line []byte) {
	if usage := gjson.GetBytes(line, "usage"); usage.IsObject() {
		s.report(readUsage(usage))
	} else if text := strings.TrimSpace(string(line)); text != "" {
		s.said = text
	}
}

func readUsage(u gjson.Result) store.Usage {
	return store.Usage{Input: int(u.Get("input_tokens").Int()), Cached: int(u.Get("cached_input_tokens").Int()), Output: int(u.Get("output_tokens").Int())}
}

func (command) probe(config workspace.Worker, _ *sandbox.Box) ([]string, string) {
	return runner.Finder(runner.Part{Run: config.Run}), "Install it, or mend `run`."
}
