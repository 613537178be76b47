package interpreter

import (
	"maps"

	"layers/interpreter/syntax"
)

// doSection runs the section that a DO names, and returns the value that it gives back. The section gets variables
// of its own: the flow's parameters as they now are, and the values under WITH.
func (m *machine) doSection(s *syntax.Stmt) (any, error) {
	with, err := m.value(s, "WITH")
	if err != nil {
		return nil, err
	}
	flow := m.frame.def
	values := map[string]any{}
	for _, param := range flow.Params.Fields {
		values[param.Name] = m.frame.variables[param.Name]
	}
	for _, field := range s.Site.Takes.Fields {
		values[field.Name] = field.Default
	}
	given, _ := with.(map[string]any)
	maps.Copy(values, given)

	at := m.at
	result, err := m.runSteps(flow, s.Section.Heading.Start, s.Section.Body, values)
	if failure := asFailure(err); failure != nil {
		failure.Trace = append(failure.Trace, at)
	}
	m.at = at
	return result, err
}
