package workspace

import (
	"strings"
	"testing"
)

func TestConfigMistakes(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "",
		"# nothing\n---\n":                     "",
		"\uFEFFchecks:\r\n  test: go test\r\n": "",
		"budget: {tokens: 5000000, usd: 20}":   "",
		"chekcs: {}":                           `1:1: unknown key "chekcs"; did you mean "checks"?`,
		"home: a\nhome: b":                     "2:1: \"home\" is given twice",
		"home: ../a":                           "must be a folder under the root",
		"checks: {test: {report: go-json}}":    "needs a command",
		"checks: {test: {run: a, report: gojson}}": `did you mean "go-json"?`,
		"checks: {test: {run: a, timeout: 10}}":    "write it as 90s or 10m",
		"checks:\n\ttest: a":                       "indent with spaces",
		"workers: {high: {kind: script}}":          "needs its script",
		"workers: {high: {file: a}}":               "needs a kind",
		"roles: {scout: quick}":                    `workers has no entry "quick"`,
		"answers: [terminal, scrip]":               `did you mean "script"?`,
		"home: a\n---\nchecks: {}":                 "a second YAML document",
		"vars: &a {b: *a}":                         "vars",
	} {
		got := ""
		if _, err := ReadConfig(text); err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) || want == "" && got != "" {
			t.Errorf("%q: got %q, want %q", text, got, want)
		}
	}
}

func TestWorkerFor(t *testing.T) {
	for text, want := range map[string]string{
		"":                              "host",
		"workers: {high: {kind: host}}": "high",
		"workers: {high: {kind: host}, light: {kind: host}}":                     "light",
		"workers: {light: {kind: host}, own: {kind: host}}\nroles: {scout: own}": "own",
	} {
		config, err := ReadConfig(text)
		if got, _ := config.WorkerFor("scout", "light"); err != nil || got != want {
			t.Errorf("%q: got %s, %v; want %s", text, got, err, want)
		}
	}
}
