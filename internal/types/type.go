// Package types holds the language's types, and the values that they describe.
//
// A value is a string, an int, a float64, a bool, a []any or a map[string]any. Choices and keys are strings.
// Values are never changed once made, so they are shared freely.
package types

import (
	"slices"
	"strings"
)

// A Kind is the outermost shape of a type.
type Kind uint8

// The kinds of type.
const (
	KindUnknown Kind = iota // the type of a mistake; it fits everywhere, so that one mistake gives one message
	KindNothing             // the element of an empty list
	KindString
	KindLiteral // a string known at load to be one of Choices
	KindChoice
	KindKey
	KindInt
	KindFloat
	KindBool
	KindList
	KindMap
	KindRecord
)

// A Type describes values.
type Type struct {
	Kind    Kind
	Name    string   // of a named type, or of a key's table
	Choices []string // of a choice or a literal
	Elem    *Type    // of a list or a map
	Fields  []Field  // of a record, in order
	Keys    *Type    // of a map whose names are a table's keys

	wide bool // Widen made it
}

// A Field is a part of a record, a parameter or a column.
type Field struct {
	Name     string
	Type     *Type
	Optional bool // it may be missing
	Default  any  // what it holds when it is left out, or nil
	Doc      string
}

// The types that have no parts.
var (
	Unknown = &Type{Kind: KindUnknown}
	Nothing = &Type{Kind: KindNothing}
	String  = &Type{Kind: KindString}
	Int     = &Type{Kind: KindInt}
	Float   = &Type{Kind: KindFloat}
	Bool    = &Type{Kind: KindBool}
	Strings = List(String)
)

// List returns the type of lists of elem.
func List(elem *Type) *Type { return &Type{Kind: KindList, Elem: elem} }

// Map returns the type of maps from strings to elem.
func Map(elem *Type) *Type { return &Type{Kind: KindMap, Elem: elem} }

// Choice returns the type of one of the given words.
func Choice(words ...string) *Type { return &Type{Kind: KindChoice, Choices: words} }

// Literal returns the type of a string whose text is known at load.
func Literal(text string) *Type { return &Type{Kind: KindLiteral, Choices: []string{text}} }

// Key returns the type of a table's keys. With no table it fits the keys of any, as an archive's keys do.
func Key(table string) *Type { return &Type{Kind: KindKey, Name: table} }

// Record returns a record type.
func Record(fields ...Field) *Type { return &Type{Kind: KindRecord, Fields: fields} }

// IsText reports whether the type's values are strings.
func (t *Type) IsText() bool { return t.Kind >= KindString && t.Kind <= KindKey }

// IsNumber reports whether the type's values are numbers.
func (t *Type) IsNumber() bool { return t.Kind == KindInt || t.Kind == KindFloat }

// IsVague reports whether nothing is known of the type's values, so that nothing about them is a mistake.
func (t *Type) IsVague() bool { return t.Kind <= KindNothing }

// Field returns a record's field, or nil.
func (t *Type) Field(name string) *Field {
	for i := range t.Fields {
		if t.Fields[i].Name == name {
			return &t.Fields[i]
		}
	}
	return nil
}

// FieldNames returns the names of a record's fields, in order.
func (t *Type) FieldNames() []string {
	names := make([]string, len(t.Fields))
	for i, f := range t.Fields {
		names[i] = f.Name
	}
	return names
}

// Partial returns a record type in which every field may be left out, and stays out.
func (t *Type) Partial() *Type {
	fields := slices.Clone(t.Fields)
	for i := range fields {
		fields[i].Optional, fields[i].Default = true, nil
	}
	return &Type{Kind: KindRecord, Name: t.Name, Fields: fields}
}

// Widen returns the type of a variable that starts with a value of type t: literals become strings.
func (t *Type) Widen() *Type {
	switch t.Kind {
	case KindLiteral:
		return String
	case KindList, KindMap:
		if elem := t.Elem.Widen(); elem != t.Elem {
			return &Type{Kind: t.Kind, Elem: elem, Keys: t.Keys}
		}
	case KindRecord:
		if t.Name == "" && !t.wide {
			fields := slices.Clone(t.Fields)
			for i := range fields {
				fields[i].Type = fields[i].Type.Widen()
			}
			return &Type{Kind: KindRecord, Fields: fields, wide: true}
		}
	}
	return t
}

// String writes the type as a definition would.
func (t *Type) String() string {
	switch {
	case t.Kind == KindKey:
		return strings.TrimPrefix(t.Name+".key", ".")
	case t.Kind == KindChoice:
		return strings.Join(slices.DeleteFunc(slices.Clone(t.Choices), func(c string) bool { return c == "" }), " | ")
	case t.Name != "":
		return t.Name
	case t.Kind == KindList && t.Elem.Kind == KindUnknown:
		return "a list"
	case t.Kind == KindMap && t.Elem.Kind == KindUnknown:
		return "a record"
	case t.Kind == KindList && t.Elem.Kind == KindNothing:
		return "an empty list"
	case t.Kind == KindList:
		return "[" + t.Elem.String() + "]"
	case t.Kind == KindMap:
		return "{string: " + t.Elem.String() + "}"
	case t.Kind == KindRecord:
		return "{" + strings.Join(t.FieldNames(), ", ") + "}"
	}
	return [...]string{KindUnknown: "unknown", KindNothing: "nothing, as in the empty list that this began with", KindString: "string", KindLiteral: "string",
		KindInt: "int", KindFloat: "float", KindBool: "bool"}[t.Kind]
}
