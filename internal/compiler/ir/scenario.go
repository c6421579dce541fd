package ir

import (
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Scenario is a test block.
type Scenario struct {
	Name    string
	Span    grammar.Span
	Actions []*Action
}

// Action is one line of a test, with its names and values resolved. Syntax says which kind it is.
type Action struct {
	Syntax  *grammar.TestItem
	Tree    *Tree
	Tools   []*Tool // the one that it calls, finds or expects as the suggestion, or all that it expects on offer
	Args    jsonv.Value
	Returns jsonv.Value // empty if it is left out
	Time    time.Time
}
