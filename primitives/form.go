// Package primitives is layer 1: the nine verbs, a file each. A verb's file gives its forms, their types, the
// layers that may use them, and their effect. The parser, the checker, the evaluator and the docs all read
// them from here, and the forms of the control statements too.
package primitives

import (
	"slices"
	"strings"

	"layers/internal/diag"
	"layers/internal/table"
	"layers/internal/types"
	"layers/internal/workspace"
)

// A Layer is a set of the three layers that are written in markdown.
type Layer uint8

// The layers, lowest first.
const (
	Sequence Layer = 1 << iota
	Procedure
	Flow

	anyLayer = Sequence | Procedure | Flow
)

// Layers returns each single layer, lowest first.
func Layers() []Layer { return []Layer{Sequence, Procedure, Flow} }

// String names a single layer.
func (l Layer) String() string {
	return [...]string{Sequence: "sequence", Procedure: "procedure", Flow: "flow"}[l]
}

// Folder names the folder that holds a single layer's definitions.
func (l Layer) Folder() string { return l.String() + "s" }

// Verbs returns the nine primitives, each as the list of its forms.
func Verbs() [][]*Form {
	return [][]*Form{read, write, update, {Delete}, {Set}, {Reset}, {Ask}, {Present}, verify}
}

// Forms returns every form of every statement that starts with a keyword.
func Forms() []*Form { return append(slices.Concat(Verbs()...), control...) }

// IsVerb reports whether a word is one of the nine.
func IsVerb(word string) bool {
	return slices.ContainsFunc(Verbs(), func(forms []*Form) bool { return forms[0].Verb == word })
}

// A Form is one way to write a statement.
type Form struct {
	Verb   string
	Slots  []Slot
	Layers Layer
	Rule   diag.Rule // what using it in another layer breaks, if not the layer contract in general
	Block  bool      // it ends in a colon, and steps stand under it
	After  []string  // it carries on a statement whose last part has one of these verbs
	Waits  bool      // the transaction ends before it
	Gate   bool      // its result must be read
	Target string    // the keyword of the slot that says what it acts on

	// Gives returns the type of its result. It is nil if there is none.
	Gives func(*Site) *types.Type
	// Do is its effect. It is nil for a control statement.
	Do func(*Env, *Args) (any, error)
}

// A SlotKind says what is written in a slot.
type SlotKind uint8

// The kinds of slot.
const (
	Expression SlotKind = iota
	Predicate           // an expression about a row, whose fields are written .name
	TableName
	RoleName
	Variable
	Invocation // a name, and named arguments
	StatePath
	TypeText
	Flag // nothing: the keyword says it all
)

// A Slot is a keyword and its argument.
type Slot struct {
	Word     string // "" for the argument straight after the verb
	Label    string
	Kind     SlotKind
	Optional bool
	With     string // a keyword that it cannot stand without
	Repeats  bool
	Lazy     bool          // it is evaluated only if the effect asks for it
	Act      workspace.Act // for a path, the least that is done to it

	// Want returns the type that the argument must have. It is nil if any will do.
	Want func(*Site) *types.Type
}

// A Site is what the checker has found out about one statement.
type Site struct {
	Table, Archive *table.Schema
	Section        string       // of state; "" for all of it
	Field          *types.Field // of that section
	Append         bool
	Options        *types.Type // of an ASK
	Many           bool
	Packet         *types.Type // of a DELEGATE, without the observed fields
	Takes          *types.Type // of a DO: the values that its section takes
}

// Slot returns the index of the slot that a keyword opens, or -1.
func (f *Form) Slot(word string) int {
	for i := range f.Slots {
		if f.Slots[i].Word == word {
			return i
		}
	}
	return -1
}

// Name returns the words that tell the form from those of its verb that other layers may use.
func (f *Form) Name() string {
	if f == VerifyCheck {
		return f.Verb + " " + f.Slots[0].Word
	}
	return f.Verb
}

// String writes the form as the manual does.
func (f *Form) String() string {
	text := f.Verb
	for _, s := range f.Slots {
		part := strings.TrimSpace(s.Word + " " + s.Label)
		switch {
		case s.With != "" && f.Slot(s.With) < f.Slot(s.Word):
			if f.Slots[f.Slot(s.With)].With != s.Word {
				part = "[" + part + "]"
			}
			text = strings.TrimSuffix(text, "]") + " " + part + "]"
		case s.Optional:
			text += " [" + part + "]"
		default:
			text += " " + part
		}
	}
	if f.Block {
		text += ":"
	}
	return text
}

func is(t *types.Type) func(*Site) *types.Type { return func(*Site) *types.Type { return t } }

func text(word, label string) Slot { return Slot{Word: word, Label: label, Want: is(types.String)} }

func file(act workspace.Act) Slot { return Slot{Label: "path", Want: is(types.String), Act: act} }

func optional(s Slot) Slot {
	s.Optional = true
	return s
}

// Args holds the values of a statement's slots. A slot that is left out is nil, a flag is true, a lazy slot
// is a func() (any, error) and a predicate a func(row any) (bool, error).
type Args struct {
	Form   *Form
	Site   *Site
	Values []any
}

// With returns the arguments for a form's first slots, for a primitive that no statement stands for.
func (f *Form) With(values ...any) *Args {
	return &Args{Form: f, Values: append(values, make([]any, len(f.Slots)-len(values))...)}
}

func (a *Args) value(word string) any { return a.Values[a.Form.Slot(word)] }

func (a *Args) text(word string) string { return types.Format(a.value(word)) }

func (a *Args) record(word string) map[string]any {
	fields, _ := a.value(word).(map[string]any)
	return fields
}

// Target says what the primitive acts on, for the journal and trace(). It is "" where only content could say.
func (a *Args) Target() string {
	if a.Form.Slot("TABLE") >= 0 {
		target := a.Site.Table.Name
		if a.Form.Slot("KEY") >= 0 {
			target += " " + a.text("KEY")
		}
		if a.Form.Slot("IN") >= 0 && a.value("IN") != nil {
			target += " in " + a.text("IN")
		}
		return target
	}
	if at := a.Form.Slot(a.Form.Target); at >= 0 {
		return a.text(a.Form.Target)
	}
	return ""
}
