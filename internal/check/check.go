// Package check holds JSON to a table.Type: it repairs what has only one possible meaning, fills in defaults, and
// refuses the rest in words that a model can act on.
//
// The tokenizer reads the input once, into compact text and an outline of its values (parse.go). One walk of the
// outline, driven by the table, then notes problems and edits (value.go). Input that needs no edit is returned as
// it was read, in one allocation. A union can go over a value again without reading it again, and remembers its
// verdicts, so the time stays linear in the input (union.go).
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
	checked, _, err := args(t, rawjson.Borrow(raw), pins, nil, false)
	return checked, err
}

// Call is Args for a tool, and also returns what to run it with. That differs for a via tool, whose optional
// fields have the back end's own defaults: those are read, but not sent, since sending one could overwrite something.
//
// The policy is for a model's call. It is nil where a programmer wrote the arguments.
func Call(tool *table.Tool, raw []byte, pins []jsonv.Member, policy PinPolicy) (checked, sent jsonv.Value, err error) {
	return args(tool.Params, rawjson.Borrow(raw), pins, policy, tool.Via != nil)
}

func args(t *table.Type, raw string, pins []jsonv.Member, policy PinPolicy, remote bool) (checked, sent jsonv.Value, err error) {
	if raw == "" && policy == nil {
		if plain, ok := plainPins(t, pins); ok {
			return plain, plain, nil
		}
	}
	if raw == "" || raw[0] != '{' {
		if trimmed := strings.Trim(raw, " \t\r\n"); trimmed == "" || trimmed == "null" {
			raw = "{}"
		}
	}
	c := newChecker(mode{maxSize: MaxArgsSize, repair: true, tidy: true}, pins)
	c.policy = policy
	defer c.release()
	checked, err = c.check(t, raw)
	if err != nil || !remote || len(c.edits) == 0 {
		return checked, checked, err
	}
	c.forBackend = true
	return checked, c.edited(0, c.nodes[0].end, c.edits, true), nil
}

// Result checks what a tool returned. Fields that t does not name are kept. The error is an *Error.
func Result(t *table.Type, raw []byte) (jsonv.Value, error) {
	c := newChecker(mode{maxSize: MaxResultSize, tidy: true, unknown: keepUnknown}, nil)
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
// null, outer ones first and otherwise in the order of the text.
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

type mode struct {
	maxSize      int
	repair       bool // reverse aliases, and read JSON that was sent as a string
	tidy         bool // drop null for an absent field, and take 1.0 for an int
	unknown      unknownFields
	noteVariants bool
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

type checker struct {
	mode
	pins   []jsonv.Member
	policy PinPolicy

	text    rawjson.Writer // only ever appended to, so that strings may point into it until release
	nodes   []node
	scratch rawjson.Writer

	edits    []edit
	saved    []edit // the edits that spans refer to
	verdicts []verdict
	cost     cost
	trying   int // how many attempts are under way; inside one, problems go unreported
	effort   int // bytes rendered for rules and comparisons

	problems []Problem
	more     bool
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
	c.pins, c.problems, c.more, c.cost, c.trying, c.effort = nil, nil, false, cost{}, 0, 0
	if cap(c.text) <= 4<<20 { // a busy pool would hold larger buffers for ever
		checkers.Put(c)
	}
}

func (c *checker) check(t *table.Type, raw string) (jsonv.Value, error) {
	if err := c.run(t, raw); err != nil {
		return "", err
	}
	return c.edited(0, c.nodes[0].end, c.edits, true), nil
}

func (c *checker) run(t *table.Type, raw string) error {
	if !c.read(raw) || !c.value(t, 0) || c.exhausted() {
		if c.exhausted() {
			return &Error{Problems: []Problem{{Rule: "size", Message: "too large to check at this depth of nesting"}}}
		}
		return &Error{Problems: c.problems, More: c.more}
	}
	return nil
}
