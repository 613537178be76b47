package interpreter

import (
	"layers/internal/yml"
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
	Inner       bool   `json:"inner"` // a flow that only other flows are meant to hand over to
}

// A FlowHelp tells how to start a flow.
type FlowHelp struct {
	Entry
	Params []Param `json:"params"`
}

// A Param is one argument of a flow.
type Param struct {
	Name    string `json:"name"`
	Type    string `json:"type"`
	Default string `json:"default,omitempty"` // as YAML
	Doc     string `json:"doc,omitempty"`
}

// Offered reports whether the definition is one that a person would start.
func (e Entry) Offered() bool { return e.Type == primitives.Flow.String() && !e.Inner }

func describe(d *check.Definition) Entry {
	return Entry{d.Name, d.Layer.String(), d.Signature(), d.File.Summary, d.File.File.Path, d.Builtin(), d.Inner}
}

// Help describes a flow that loads.
func Help(program *check.Program, name string) (*FlowHelp, error) {
	flow, err := LoadFlow(program, name)
	if err != nil {
		return nil, err
	}
	h := &FlowHelp{describe(flow), []Param{}}
	for _, f := range flow.Params.Fields {
		param := Param{Name: f.Name, Type: f.Type.String(), Doc: f.Doc}
		if f.Default != nil {
			param.Default, _ = yml.DumpLine(f.Default) // it was read from YAML
		}
		h.Params = append(h.Params, param)
	}
	return h, nil
}

// List describes every flow, then every procedure, then every sequence.
func List(program *check.Program) []Entry {
	entries := []Entry{}
	for _, layer := range []primitives.Layer{primitives.Flow, primitives.Procedure, primitives.Sequence} {
		for _, name := range program.Names(layer.Folder()) {
			if d := program.Definition(layer, name); d != nil {
				entries = append(entries, describe(d))
			}
		}
	}
	return entries
}
