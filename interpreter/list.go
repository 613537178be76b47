package interpreter

import (
	"layers/interpreter/check"
	"layers/primitives"
)

// An Entry describes one definition.
type Entry struct {
	Name        string `json:"name"`
	Type        string `json:"type"`
	Signature   string `json:"signature"`
	Description string `json:"description"`
	Path        string `json:"path"`
	Builtin     bool   `json:"builtin"`
}

// List describes every flow, then every procedure, then every sequence.
func List(program *check.Program) []Entry {
	entries := []Entry{}
	for _, layer := range []primitives.Layer{primitives.Flow, primitives.Procedure, primitives.Sequence} {
		for _, name := range program.Names(layer.Folder()) {
			if d := program.Definition(layer, name); d != nil {
				entries = append(entries, Entry{name, layer.String(), d.Signature(), d.File.Summary, d.File.File.Path, d.Builtin()})
			}
		}
	}
	return entries
}
