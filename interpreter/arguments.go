package interpreter

import (
	"cmp"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/interpreter/check"
)

// bind reads `ARG... name=value...`. What stands before an = and is no parameter's name is part of a value.
func bind(flow *check.Definition, typed []string) (map[string]any, error) {
	args, names := map[string]any{}, flow.Params.FieldNames()
	give := func(param *types.Field, text string) (err error) {
		if args[param.Name] != nil {
			return refuse("%s is given twice", param.Name)
		}
		if args[param.Name], err = types.ParseTyped(text, param.Type); err != nil {
			return refuse("%s: %v", param.Name, err)
		}
		return nil
	}
	var positional []string
	for _, text := range typed {
		name, value, named := strings.Cut(text, "=")
		if param := flow.Params.Field(name); named && param != nil {
			if err := give(param, value); err != nil {
				return nil, err
			}
		} else if near := diag.Slip(name, names); named && near != "" && len(name) > 2 {
			return nil, refuse("%s has no parameter %q; did you mean %q?", flow.Name, name, near)
		} else {
			positional = append(positional, text)
		}
	}
	for i := range flow.Params.Fields {
		switch param := &flow.Params.Fields[i]; {
		case args[param.Name] != nil:
		case len(positional) > 0:
			if err := give(param, positional[0]); err != nil {
				return nil, err
			}
			positional = positional[1:]
		case param.Default == nil:
			return nil, refuse("the argument %s is missing; the flow is %s", param.Name, flow.Signature())
		default:
			args[param.Name] = param.Default
		}
	}
	if len(positional) > 0 {
		return nil, refuse("%q is one argument too many; the flow is %s", positional[0], flow.Signature())
	}
	return args, nil
}

// respell spells each key among the arguments as its row does, so that 12 and wi-12 start the same run as WI-12.
// A table that cannot be read is left for the flow to report.
func (m *machine) respell(flow *check.Definition, args map[string]any) {
	for _, param := range flow.Params.Fields {
		if param.Type.Kind == types.KindKey {
			key := args[param.Name].(string)
			spelt, archive := m.spelling(param.Type.Name, key)
			if spelt == "" {
				spelt, _ = m.spelling(archive, key)
			}
			args[param.Name] = cmp.Or(spelt, key)
		}
	}
}

// spelling returns a key as a table spells it, or "", and that table's archive.
func (m *machine) spelling(name, key string) (spelt, archive string) {
	if name == "" || key == "" {
		return "", ""
	}
	schema, _ := m.today.Table(name)
	if schema == nil || schema.File == "" {
		return "", ""
	}
	if t, err := m.env.Table(schema, nil); err == nil {
		spelt = t.Spelling(key)
	}
	return spelt, schema.Archive
}
