package diag

import "fmt"

// A Kind says what sort of thing failed. CATCH sees it as e.kind.
type Kind string

// The kinds that a flow can catch, and Cancelled, which it cannot.
const (
	KindVerify    Kind = "verify"
	KindFail      Kind = "fail"
	KindExpr      Kind = "expr"
	KindLimit     Kind = "limit"
	KindFile      Kind = "file"
	KindTable     Kind = "table"
	KindWorker    Kind = "worker"
	KindBudget    Kind = "budget"
	KindCancelled Kind = "cancelled"
)

// Catchable lists the values of e.kind.
func Catchable() []string {
	return []string{string(KindVerify), string(KindFail), string(KindExpr), string(KindLimit),
		string(KindFile), string(KindTable), string(KindWorker), string(KindBudget)}
}

// A Failure is a step that went wrong in a way that belongs to the run: it is recorded, and a flow can catch it.
// Any other error stops the run where it stands, to be resumed.
type Failure struct {
	Kind    Kind     `json:"kind"`
	Message string   `json:"message"`
	Trace   []string `json:"trace,omitempty"` // path:line of the step, then of each call that led there
}

// Fail returns a failure.
func Fail(kind Kind, format string, args ...any) error {
	return &Failure{Kind: kind, Message: fmt.Sprintf(format, args...)}
}

func (f *Failure) Error() string { return f.Message }
