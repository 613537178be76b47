package store

import (
	"math"
	"reflect"
	"sync"

	"github.com/fxamacker/cbor/v2"

	"layers/internal/diag"
)

// A Header opens a journal with all that is needed to evaluate the run again.
type Header struct {
	ID          string            `cbor:"1,keyasint"`
	Flow        string            `cbor:"2,keyasint"`
	Args        Value             `cbor:"3,keyasint"`
	Branch      string            `cbor:"4,keyasint,omitempty"`
	Started     int64             `cbor:"5,keyasint"` // Unix milliseconds, as all times here are
	Config      string            `cbor:"6,keyasint,omitempty"`
	Definitions map[string]string `cbor:"7,keyasint"` // the text of each file that the flow can reach, by its path
	Standing    Standing          `cbor:"8,keyasint"`
	Zone        int               `cbor:"9,keyasint,omitempty"` // of the clock, in seconds east of UTC
	Worktree    *Worktree         `cbor:"10,keyasint,omitempty"`
	Patterns    *Patterns         `cbor:"11,keyasint,omitempty"` // nil in a run of the first release
}

// Patterns are the default globs that a run started with. Its steps depend on them, so it keeps them when the defaults change.
type Patterns struct {
	Tests     []string `cbor:"1,keyasint"`
	Manifests []string `cbor:"2,keyasint"`
	Guarded   []string `cbor:"3,keyasint"`
}

// A Status is where a run is in its life.
type Status string

// A run that is Running but held by no process was interrupted.
const (
	Running Status = "running"
	Waiting Status = "waiting"
	Done    Status = "done"
	Failed  Status = "failed"
)

// A Standing is where a run stood at a commit.
type Standing struct {
	Status  Status        `cbor:"1,keyasint"`
	Flow    string        `cbor:"2,keyasint"` // after any hand-overs
	Subject string        `cbor:"3,keyasint,omitempty"`
	Keyed   bool          `cbor:"4,keyasint,omitempty"` // the subject is a key
	Writes  bool          `cbor:"5,keyasint,omitempty"` // its workers write project files
	Wait    *Wait         `cbor:"6,keyasint,omitempty"`
	Result  Value         `cbor:"7,keyasint,omitempty"`
	Failure *diag.Failure `cbor:"8,keyasint,omitempty"`
	Millis  int64         `cbor:"9,keyasint,omitempty"`  // for which processes have worked on it
	Worker  string        `cbor:"10,keyasint,omitempty"` // who does all its cards, if the person has said
	Apart   bool          `cbor:"11,keyasint,omitempty"` // its project files are not the checkout's
}

// Ended reports whether the run is over.
func (s Standing) Ended() bool { return s.Status == Done || s.Status == Failed }

// A WaitKind says what a run needs from a person.
type WaitKind string

// A run waits for an answer, for a card to be handed in, or to be resumed.
const (
	WaitAsk    WaitKind = "ask"
	WaitCard   WaitKind = "card"
	WaitResume WaitKind = "resume"
)

// A Wait is what a run waits for. As an error, it unwinds the evaluator.
type Wait struct {
	Kind WaitKind `json:"kind"`
	Step int      `json:"step"` // tells this asking from every other
	At   string   `json:"at,omitempty"`

	Question string   `json:"question,omitempty"`
	Options  []string `json:"options,omitempty"`
	Many     bool     `json:"many,omitempty"`
	Show     string   `json:"show,omitempty"`

	Role        string   `json:"role,omitempty"`
	Instruction string   `json:"instruction,omitempty"`
	Card        string   `json:"card,omitempty"`
	Reads       []string `json:"reads,omitempty"`
	Writes      []string `json:"writes,omitempty"`
	Checks      []string `json:"checks,omitempty"`
	Packet      string   `json:"packet,omitempty"` // an outline of the packet
	NeedsPacket bool     `json:"needs_packet,omitempty"`
}

func (w *Wait) Error() string { return "the run is waiting" }

// A Step is one effect and its result.
type Step struct {
	Verb    string            `cbor:"1,keyasint" json:"verb"` // upper case for a statement, lower case for the interpreter's own
	Target  string            `cbor:"2,keyasint,omitempty" json:"target,omitempty"`
	At      string            `cbor:"3,keyasint,omitempty" json:"at,omitempty"`
	Time    int64             `cbor:"4,keyasint" json:"time"`
	Failure *diag.Failure     `cbor:"5,keyasint,omitempty" json:"failure,omitempty"`
	Failed  bool              `cbor:"6,keyasint,omitempty" json:"failed,omitempty"` // it failed, or did not pass
	By      string            `cbor:"7,keyasint,omitempty" json:"by,omitempty"`     // the worker or the person
	Channel string            `cbor:"8,keyasint,omitempty" json:"channel,omitempty"`
	Shown   string            `cbor:"9,keyasint,omitempty" json:"shown,omitempty"`
	Note    string            `cbor:"10,keyasint,omitempty" json:"note,omitempty"` // the result in short
	Thread  *Thread           `cbor:"11,keyasint,omitempty" json:"-"`
	Data    Value             `cbor:"12,keyasint,omitempty" json:"-"`
	Blob    string            `cbor:"13,keyasint,omitempty" json:"-"`                // in place of large Data, its hash
	Undone  bool              `cbor:"14,keyasint,omitempty" json:"undone,omitempty"` // the CALL that it was in failed
	Lane    int               `cbor:"15,keyasint,omitempty" json:"lane,omitempty"`   // which card of its DELEGATE it is part of, from 1
	Usage   *Usage            `cbor:"16,keyasint,omitempty" json:"usage,omitempty"`
	Saw     map[string]string `cbor:"17,keyasint,omitempty" json:"-"` // the hash of each file that it showed a worker

	Result any `cbor:"-" json:"-"` // until the step is committed
}

// A Thread is a worker's conversation, as one card leaves it.
type Thread struct {
	Worker    string   `cbor:"1,keyasint"`           // its identity
	After     int      `cbor:"2,keyasint,omitempty"` // the card that it takes over from, counting the run's cards from 1
	Continues bool     `cbor:"3,keyasint,omitempty"` // in that card's conversation, and not from a hand-off
	Memo      string   `cbor:"4,keyasint,omitempty"` // what the worker needs to carry it on
	Tokens    int      `cbor:"5,keyasint,omitempty"` // its length
	Notes     string   `cbor:"6,keyasint,omitempty"` // the worker's own part of a hand-off
	Begun     []string `cbor:"9,keyasint,omitempty"` // the files of the write set that had changed when the worker took over
	Card      string   `cbor:"8,keyasint,omitempty"` // a hash of what the worker was given
	Stale     []string `cbor:"7,keyasint,omitempty"` // the files that had changed since that card saw them
}

// A Record is one transaction.
type Record struct {
	Blobs    map[string]Value             `cbor:"1,keyasint,omitempty"`
	Steps    Value                        `cbor:"2,keyasint,omitempty"`
	Changes  []Change                     `cbor:"3,keyasint,omitempty"`
	Folders  []string                     `cbor:"4,keyasint,omitempty"`
	Shown    []string                     `cbor:"5,keyasint,omitempty"`
	Seen     map[string]map[string]string `cbor:"6,keyasint,omitempty"` // by path, the hashes of the parts that the run saw
	Standing Standing                     `cbor:"7,keyasint"`
	Reload   *Header                      `cbor:"8,keyasint,omitempty"` // takes the place of the run's own
}

// A Value is a flow's value, encoded. CBOR keeps what JSON would lose: 1 apart from 1.0, and bytes that are not UTF-8.
type Value []byte

var (
	encoding = sync.OnceValues(cbor.EncOptions{Sort: cbor.SortBytewiseLexical}.EncMode)
	decoding = sync.OnceValues(cbor.DecOptions{
		UTF8: cbor.UTF8DecodeInvalid, IntDec: cbor.IntDecConvertSignedOrFail, DefaultMapType: reflect.TypeFor[map[string]any](),
		MaxNestedLevels: 1024, MaxArrayElements: math.MaxInt32, MaxMapPairs: math.MaxInt32,
	}.DecMode)
)

// Encode encodes a value, or one of the journal's own structures.
func Encode(value any) (Value, error) {
	mode, err := encoding()
	if err != nil || value == nil {
		return nil, err
	}
	return mode.Marshal(value)
}

// Decode decodes what Encode has written of a structure.
func Decode[T any](data []byte) (out T, err error) {
	mode, err := decoding()
	if err == nil && len(data) > 0 {
		err = mode.Unmarshal(data, &out)
	}
	return out, err
}

// Decode returns the value.
func (v Value) Decode() (any, error) {
	value, err := Decode[any](v)
	return withInts(value), err
}

func withInts(value any) any {
	switch v := value.(type) {
	case int64:
		return int(v)
	case []any:
		for i := range v {
			v[i] = withInts(v[i])
		}
	case map[string]any:
		for k := range v {
			v[k] = withInts(v[k])
		}
	}
	return value
}
