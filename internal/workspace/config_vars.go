package workspace

import (
	"cmp"
	"strings"

	"layers/internal/diag"
	"layers/internal/types"
	"layers/internal/yml"
)

func (c *Config) readVars(s *yml.Source, n *yml.Node) {
	c.givenVars = map[string]any{}
	c.VarsType = types.Record()
	for _, name := range []string{"tests", "manifests", "golden_files"} {
		c.VarsType.Fields = append(c.VarsType.Fields, types.Field{Name: name, Type: types.Strings})
	}
	c.VarsType.Name = "vars"
	for _, p := range s.Pairs(n) {
		if c.VarsType.Field(p.Name) != nil {
			c.givenVars[p.Name] = types.ListOf(s.Texts(p.Value))
			continue
		}
		t := typeOf(s, p.Value, 0)
		value, err := types.Accept(s.Value(p.Value), t)
		if err != nil {
			s.Report(p.Key, diag.Type, "vars.%s: %v", p.Name, err)
		}
		c.givenVars[p.Name], c.VarsType.Fields = value, append(c.VarsType.Fields, types.Field{Name: p.Name, Type: t})
	}
}

// typeOf infers a variable's type. A number that would not print as it was typed, such as 1.10 or 007, is text.
func typeOf(s *yml.Source, n *yml.Node, depth int) *types.Type {
	switch {
	case depth > 4:
		s.Report(n, diag.Type, "vars nest at most 4 deep")
		return types.Unknown
	case yml.IsList(n):
		elem := types.Nothing
		for _, item := range yml.Items(n) {
			elem = cmp.Or(types.Join(elem, typeOf(s, item, depth+1)), types.String)
		}
		if elem == types.Nothing {
			return types.Strings
		}
		return types.List(elem)
	case yml.IsMap(n):
		record := types.Record()
		for _, p := range s.Pairs(n) {
			record.Fields = append(record.Fields, types.Field{Name: p.Name, Type: typeOf(s, p.Value, depth+1)})
		}
		return record
	}
	if t := map[string]*types.Type{"!!int": types.Int, "!!float": types.Float, "!!bool": types.Bool}[n.ShortTag()]; t != nil {
		if value, err := types.Parse(n.Value, t); err == nil && (t == types.Bool || types.Format(value) == strings.TrimSuffix(n.Value, ".0")) {
			return t
		}
	}
	return types.String
}
