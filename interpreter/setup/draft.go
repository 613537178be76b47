package setup

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"layers/internal/diag"
	"layers/internal/runner"
	"layers/internal/workspace"
	"layers/internal/yml"
)

// A draft is what layers.yaml is to say.
type draft struct {
	home              string
	test, lint, types workspace.Check   // one with no command is left out
	high, light       *workspace.Worker // light may be nil
	offered           bool              // the workers are written as a comment
	assisted          bool              // an assistant has a shell here
	roles             map[string]string
}

// config writes the draft out and reads it back, so that no file is written that would not load.
func (d *draft) config() (*workspace.Config, error) {
	config, err := workspace.ReadConfig(d.text())
	if problems, ok := errors.AsType[diag.List](err); ok {
		return nil, refuse("%s", problems[0].Message) // its line is in a file that nobody will see
	}
	return config, err
}

func (d *draft) text() string {
	text := "# The folder of the records, and of your own flows.\nhome: " + scalar(d.home) + "\n\n" +
		"# The only commands that flows and workers can run. With a report, each test is seen by its name.\nchecks:\n"
	if d.test.Run == "" {
		text += "  # test: {run: ./run-tests, report: none}\n"
	}
	text += checkText("test", d.test) + checkText("lint", d.lint) + checkText("types", d.types)

	workers := "workers:\n" + workerText(d.high) + workerText(d.light)
	if d.offered {
		workers = "# " + strings.ReplaceAll(workers, "\n ", "\n#  ")
	}
	text += "\n# Who does the cards of each tier: claude, codex or openai. With no workers, you do.\n" + workers
	if len(d.roles) > 0 {
		text += "\n# The worker of each role, whatever tier it asks for.\nroles:\n"
	}
	for _, role := range slices.Sorted(maps.Keys(d.roles)) {
		text += fmt.Sprintf("  %s: %s\n", scalar(role), d.roles[role])
	}
	if d.assisted {
		text += "\n# Where you can answer a question. With script here too, the assistant's shell could.\n" + answersEntry + "\n"
	}
	return text
}

func checkText(name string, check workspace.Check) string {
	if check.Run == "" {
		return ""
	}
	text := "  " + name + ":\n"
	if len(check.Parts) == 1 {
		text += partText(check.Parts[0])
	} else {
		text += "    parts:\n"
		for _, part := range check.Parts {
			text += "      - " + strings.TrimSpace(strings.ReplaceAll(partText(part), "\n", "\n    ")) + "\n"
		}
	}
	if len(check.Writes) > 0 {
		list, _ := yml.DumpLine(check.Writes) // any list of texts can be written
		text += "    writes: " + list + "\n"
	}
	return text
}

// partText leaves out what is the default.
func partText(part runner.Part) string {
	if part.Dir == "." {
		part.Dir = ""
	}
	if part.Report == runner.NoReport {
		part.Report = ""
	}
	return fields("dir", part.Dir, "run", part.Run, "report", part.Report)
}

func workerText(w *workspace.Worker) string {
	if w == nil {
		return ""
	}
	return "  " + w.Name + ":\n" + fields("kind", w.Kind, "model", w.Model, "effort", w.Effort, "base_url", w.BaseURL, "api", w.API, "key_env", w.KeyEnv)
}

// fields takes keys and values in turn, and writes those that have a value.
func fields(pairs ...string) (text string) {
	for pair := range slices.Chunk(pairs, 2) {
		if pair[1] != "" {
			text += "    " + pair[0] + ": " + scalar(pair[1]) + "\n"
		}
	}
	return text
}

// scalar writes a text on one line, in quotes if it needs them. Go's escapes are all YAML's too.
func scalar(text string) string {
	if line, err := yml.DumpLine(text); err == nil && !strings.Contains(line, "\n") {
		return line
	}
	return strconv.Quote(text)
}
