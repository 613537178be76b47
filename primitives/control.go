package primitives

import "layers/internal/types"

// Branching is where a definition may choose: by IF, FOR EACH or TRY, or by ?: or if in an expression.
const Branching = Procedure | Flow

// Stateful is where state may be read.
const Stateful = Procedure | Flow

// Move is the one sequence that may DELETE.
const Move = "move"

// MayCall reports whether a definition of one layer may CALL one of another: only ever downward.
func MayCall(from, to Layer) bool { return to < from }

// MaxHandovers bounds the NEXTs of one run, which may go round.
const MaxHandovers = 100

// LegalIn reports whether a definition can have the statement at all.
func (f *Form) LegalIn(layer Layer, name string) bool {
	switch {
	case f == Delete:
		return layer == Sequence && name == Move
	case f == Call:
		return layer != Sequence
	case f.After != nil || f == Break || f == Continue: // they belong to a block
		return layer&Branching != 0
	}
	return f.Layers&layer != 0
}

var condition = Slot{Label: "condition", Want: is(types.Bool)}

// The control statements. They have no effect of their own: the evaluator gives them their meaning.
var (
	// Assign is `name = expression`, the one statement with no keyword.
	Assign = &Form{Slots: []Slot{{Label: "value"}}, Layers: anyLayer}

	If     = &Form{Verb: "IF", Slots: []Slot{condition}, Layers: Branching, Block: true}
	ElseIf = &Form{Verb: "ELSE IF", Slots: []Slot{condition}, Layers: anyLayer, Block: true, After: []string{"IF", "ELSE IF"}}
	Else   = &Form{Verb: "ELSE", Layers: anyLayer, Block: true, After: []string{"IF", "ELSE IF", "REPEAT"}}

	ForEach = &Form{Verb: "FOR EACH", Layers: Branching, Block: true, Slots: []Slot{
		{Label: "name", Kind: Variable}, {Word: "IN", Label: "list"},
	}}
	Repeat = &Form{Verb: "REPEAT", Layers: Branching, Block: true, Slots: []Slot{
		{Word: "AT MOST", Label: "n", Want: is(types.Int)}, {Word: "AS", Label: "name", Kind: Variable, Optional: true},
	}}
	Break    = &Form{Verb: "BREAK", Layers: anyLayer, Slots: []Slot{{Label: "name", Kind: Variable, Optional: true}}}
	Continue = &Form{Verb: "CONTINUE", Layers: anyLayer, Slots: Break.Slots}

	Try     = &Form{Verb: "TRY", Layers: Branching, Block: true}
	Attempt = &Form{Verb: "ATTEMPT", Layers: Flow, Waits: true, Block: true}
	Catch   = &Form{Verb: "CATCH", Layers: anyLayer, Block: true, After: []string{"TRY", "ATTEMPT"}, Slots: Break.Slots}
	Finally = &Form{Verb: "FINALLY", Layers: anyLayer, Block: true, After: []string{"TRY", "ATTEMPT", "CATCH"}}

	Call   = &Form{Verb: "CALL", Layers: anyLayer, Slots: []Slot{{Label: "name(param: value, ...)", Kind: Invocation}}}
	Next   = &Form{Verb: "NEXT", Layers: Flow, Slots: []Slot{{Label: "flow(param: value, ...)", Kind: Invocation}}}
	Return = &Form{Verb: "RETURN", Layers: anyLayer, Slots: []Slot{{Label: "value", Optional: true}}}
	Fail   = &Form{Verb: "FAIL", Layers: anyLayer, Slots: []Slot{text("", "message")}}

	// Do runs a section of the same flow. It is not a call, so it has no part in the layer contract.
	Do = &Form{Verb: "DO", Layers: Flow, Waits: true, Slots: []Slot{
		text("", "heading"), {Word: "WITH", Label: "record", Optional: true},
	}}
	// Takes and Gives open a section's steps, and declare the values that go in and the value that comes back.
	Takes = &Form{Verb: "TAKES", Layers: Flow, Slots: []Slot{{Label: "{name: type, ...}", Kind: TypeText}}}
	Gives = &Form{Verb: "GIVES", Layers: Flow, Slots: []Slot{{Label: "type", Kind: TypeText}}}

	Delegate = &Form{Verb: "DELEGATE", Layers: Flow, Waits: true, Slots: []Slot{
		{Label: "role", Kind: RoleName},
		{Word: "FOR EACH", Label: "name", Kind: Variable, Optional: true, With: "IN"},
		{Word: "IN", Label: "list", Optional: true, With: "FOR EACH"},
		text("CARD", "text"),
		{Word: "READS", Label: "globs", Optional: true, Want: is(types.Strings)},
		{Word: "WRITES", Label: "globs", Optional: true, Want: is(types.Strings)},
		{Word: "CHECKS", Label: "names", Optional: true, Want: is(types.Strings)},
		{Word: "RETURNS", Label: "type", Kind: TypeText, Optional: true},
		{Word: "TIER", Label: "tier", Optional: true, Want: is(Tier)},
		{Word: "ENSURE", Label: "condition", Optional: true, Repeats: true, With: "BECAUSE", Want: is(types.Bool)},
		{Word: "BECAUSE", Label: "text", Optional: true, Repeats: true, With: "ENSURE", Want: is(types.String)},
	}}

	control = []*Form{If, ElseIf, Else, ForEach, Repeat, Break, Continue, Try, Attempt, Catch, Finally, Call, Next, Return, Fail, Do, Takes, Gives, Delegate}
)

// Tier is the type of a role's tier.
var Tier = types.Choice("high", "light")

// Observed returns the fields that the interpreter adds to a packet. They are not the worker's word.
func Observed() []types.Field {
	return []types.Field{{Name: "changed", Type: types.Strings}, {Name: "diff", Type: types.String}}
}
