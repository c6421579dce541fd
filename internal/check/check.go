// Package check holds JSON to a table.Type. It stands between a model's arguments and a tool: it repairs what has
// only one possible meaning, fills in defaults and pins, and refuses the rest in words that a model can act on.
//
// A check has three steps:
//
//  1. Read. Text that is not JSON is refused (syntax.go). The rest is copied without its white space, and gets an
//     outline with one node for each value (outline.go).
//  2. Walk. The type and the outline are walked side by side (value.go, record.go, union.go, pin.go). The walk never
//     changes the text. It notes problems (error.go), and edits such as "drop this null" or "add this default".
//  3. Write. If there was no problem, the text is copied with the edits made (edit.go). For input that needs no edit,
//     that copy is the only allocation.
//
// Keeping edits apart from the text lets a union try a variant, and throw the edits away if it does not fit. Each
// verdict on a list or an object is remembered, so nested unions take time in proportion to the input.
package check

import (
	"strings"
	"sync"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// The limits on input.
const (
	MaxArgsSize   = 16 << 20
	MaxResultSize = 64 << 20
	MaxDepth      = 1000 // of lists and objects
)

// Args checks a call's arguments against the record t, and returns what the tool gets. The error is an *Error.
//
// Each pin is keyed by a field's outside name. It is checked and filled in, and another value for it is refused.
// A pin that is empty, or null where the field cannot be, holds an optional field absent.
func Args(t *table.Type, raw []byte, pins []jsonv.Member) (jsonv.Value, error) {
	checked, _, err := args(t, rawjson.Borrow(raw), pins, nil, false, nil)
	return checked, err
}

// Call is Args for a tool, and also returns what to run it with. That differs for a via tool, whose optional
// fields have the back end's own defaults: those are read, but not sent, since sending one could overwrite something.
//
// The policy is for a model's call. It is nil where a programmer wrote the arguments.
func Call(tool *table.Tool, raw []byte, pins []jsonv.Member, policy PinPolicy) (checked, sent jsonv.Value, err error) {
	return IndexedCall(tool, raw, pins, policy, nil)
}

func args(t *table.Type, raw string, pins []jsonv.Member, policy PinPolicy, hasBackend bool, index *table.ArgIndex) (checked, sent jsonv.Value, err error) {
	if raw == "" && policy == nil {
		if plain, ok := pinsOnly(t, pins); ok {
			return plain, plain, nil
		}
	}
	if raw == "" || raw[0] != '{' { // for a call with no arguments, a model may send nothing, or null
		if trimmed := strings.Trim(raw, " \t\r\n"); trimmed == "" || trimmed == "null" {
			raw = "{}"
		}
	}
	c := newChecker(mode{maxSize: MaxArgsSize, repair: true, normalize: true}, pins)
	c.policy = policy
	defer c.release()
	checked, err = c.check(t, raw)
	if err == nil && index != nil {
		c.fillIndex(index, checked)
	}
	if err != nil || !hasBackend || len(c.edits) == 0 {
		return checked, checked, err
	}
	c.forBackend = true
	return checked, c.edited(0, c.nodes[0].end, c.edits, true), nil
}

// Result checks what a tool returned. Fields that t does not name are kept. The error is an *Error.
func Result(t *table.Type, raw []byte) (jsonv.Value, error) {
	c := newChecker(mode{maxSize: MaxResultSize, normalize: true, unknown: keepUnknown}, nil)
	defer c.release()
	return c.check(t, rawjson.Borrow(raw))
}

// Value checks a value that a programmer wrote, with no repair. The error is an *Error.
func Value(t *table.Type, v jsonv.Value) (jsonv.Value, error) {
	c := newChecker(mode{maxSize: MaxResultSize}, nil)
	defer c.release()
	return c.check(t, v.String())
}

// Variants says which variant each union in a checked value took: one index for each union whose value is not
// null, outer ones first and otherwise in the order of the text. It may panic on text that is not JSON.
func Variants(t *table.Type, checked jsonv.Value) ([]int, error) {
	m := mode{maxSize: len(checked), unknown: keepUnknown, noteVariants: true}
	variants, err := variantsIn(m, t, checked)
	if err != nil {
		m.skipSchemas = true // a schema judged the value before its defaults were filled in
		return variantsIn(m, t, checked)
	}
	return variants, nil
}

func variantsIn(m mode, t *table.Type, checked jsonv.Value) ([]int, error) {
	c := newChecker(m, nil)
	defer c.release()
	if err := c.run(t, string(checked)); err != nil {
		return nil, err
	}
	return c.appendVariants(nil, c.edits), nil
}

// mode is what differs between the checks of arguments, of results and of a programmer's values.
type mode struct {
	maxSize      int
	repair       bool // take a field's alias for its name, and read JSON that was sent as a string
	normalize    bool // drop a null that stands for an absent field, and take 1.0 for an int
	unknown      unknownFields
	noteVariants bool // the value was checked before, and is walked only to learn its variants
	skipSchemas  bool
	forBackend   bool // leave out the defaults of optional fields
}

// unknownFields says what becomes of a field that a closed record does not name.
type unknownFields uint8

const (
	refuseUnknown unknownFields = iota
	keepUnknown
	dropUnknown
)

// checker is the state of one check. Its methods that return a bool report whether the value passed, unless their
// names ask something else. Checkers are pooled, so that their buffers are used again.
type checker struct {
	mode
	pins   []jsonv.Member
	policy PinPolicy

	text    rawjson.Writer // only ever appended to, so that strings may point into it until release
	nodes   []node         // the outline of text
	scratch rawjson.Writer // where edited text is put together

	edits        []edit
	saved        []edit    // the edits that spans refer to
	verdicts     []verdict // of the attempts on lists and objects
	cost         cost      // of the innermost attempt, or else of the whole value
	openAttempts int       // inside an attempt, problems go unreported
	rereadBytes  int       // gone over again for schemas and comparisons; see overBudget

	problems     []Problem
	moreProblems bool // some were left out
}

var checkers = sync.Pool{New: func() any { return new(checker) }}

func newChecker(m mode, pins []jsonv.Member) *checker {
	c := checkers.Get().(*checker)
	c.mode, c.pins = m, pins
	return c
}

func (c *checker) release() {
	c.text, c.nodes, c.edits, c.saved, c.verdicts = c.text[:0], c.nodes[:0], c.edits[:0], c.saved[:0], c.verdicts[:0]
	c.policy = nil
	c.pins, c.problems, c.moreProblems, c.cost, c.openAttempts, c.rereadBytes = nil, nil, false, cost{}, 0, 0
	const maxPooled = 4 << 20 // a busy pool would hold larger buffers for ever
	if cap(c.text) <= maxPooled {
		checkers.Put(c)
	}
}

func (c *checker) check(t *table.Type, raw string) (jsonv.Value, error) {
	if err := c.run(t, raw); err != nil {
		return "", err
	}
	return c.edited(0, c.nodes[0].end, c.edits, true), nil
}

// run reads and walks the input, and leaves its edits in c.edits.
func (c *checker) run(t *table.Type, raw string) error {
	passed := c.read(raw) && c.value(t, 0)
	if c.overBudget() {
		return &Error{Problems: []Problem{{Rule: "size", Message: "too large to check at this depth of nesting"}}}
	}
	if !passed {
		return &Error{Problems: c.problems, More: c.moreProblems}
	}
	return nil
}

// overBudget reports whether the check must give up to keep its time in proportion to the input. A @schema reads its
// whole value, so one at each level of a deep value would read the innermost part once for each level.
func (c *checker) overBudget() bool {
	const maxFreeBytes, maxRereads = 4 << 20, 16
	return c.rereadBytes > maxFreeBytes+maxRereads*len(c.text)
}
