package table

import (
	"errors"
	"slices"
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
	// Index may hold Args in parts, where many expressions read them.
	Index *ArgIndex
}

// Memory is the part of a scope that outlasts one call.
type Memory interface {
	// Var returns a parameter, or something kept of a step. It is empty if there is none yet.
	Var(name string) jsonv.Value
	Now() time.Time
}

// Calls is a list of calls, as a Memory keeps it.
type Calls struct {
	Count  int
	Latest []jsonv.Value // as many as expressions read
}

// Value returns the calls as one list, or nothing if there are none. A part of the list must never pass for all of it.
func (c Calls) Value() jsonv.Value {
	if c.Count == 0 {
		return ""
	}
	if len(c.Latest) < c.Count {
		panic(errors.New("only the latest calls were kept"))
	}
	return jsonv.List(c.Latest...)
}

// CallMemory is a Memory that can give a list of calls without joining its items.
type CallMemory interface {
	Calls(variable string) Calls
}

func (s *Scope) calls(variable string) Calls {
	if memory, ok := s.Memory.(CallMemory); ok {
		return memory.Calls(variable)
	}
	all := slices.Collect(s.Var(variable).Items())
	return Calls{len(all), all}
}

// CountCalls returns the length of a list of calls.
func (s *Scope) CountCalls(variable string) int64 { return int64(s.calls(variable).Count) }

// FirstCalls returns a list of up to n calls, from the start.
func (s *Scope) FirstCalls(variable string, n int64) jsonv.Value {
	items := s.calls(variable).Latest
	return jsonv.List(items[:min(int(n), len(items))]...)
}

// LastCalls returns a list of up to n calls, from the end.
func (s *Scope) LastCalls(variable string, n int64) jsonv.Value {
	items := s.calls(variable).Latest
	return jsonv.List(items[max(len(items)-int(n), 0):]...)
}
