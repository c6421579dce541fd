package table

import (
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Expr is a condition, a pinned argument or a template: lowered Go, or a call into expr's VM.
// A function that cannot give an answer panics with an error, which keeps lowered code free of error plumbing.
type Expr struct {
	Source string
	Holds  func(*Scope) bool        // a condition
	Value  func(*Scope) jsonv.Value // anything else; a template gives a JSON string

	// Latest names the steps whose latest result it reads. Other expressions read the call of such a step that opened
	// their offer, which may be an earlier one.
	Latest []string
	// ReadsHidden says that it reads a value with a field that a rule hides, so its failures do not give their causes.
	ReadsHidden bool
}

// Scope is what an expression can read.
type Scope struct {
	Out  jsonv.Value // the result of the call just made; a text result is a JSON string
	Args jsonv.Value
	Err  jsonv.Value // the failure's message, as a JSON string
	Memory

	Running *Expr // set as an expression starts, for a Memory that needs to know which one asks
}

// Memory is the part of a scope that outlasts one call.
type Memory interface {
	// Var returns a parameter, or something kept of a step. It is empty if there is none yet.
	Var(name string) jsonv.Value
	Now() time.Time
}
