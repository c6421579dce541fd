// Package lent is where package runtime leaves the functions that package sibling hands on. It lies below both, so
// it cannot name their types.
package lent

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
)

// Runtime is set by package runtime as a program starts.
var Runtime any

// ErrNoAnswer is for a Runner that cannot know what a fetch would have given. It is no failure of the tool, so
// `on error` does not catch it.
var ErrNoAnswer = errors.New("its answer is not known")

// WatchAgents is set by package agent, for package flow. It makes the agent.Option with which a Runner reports the
// events of its agents.
var WatchAgents any

// NewFlowExecutor and ReplayFlow are set by package flow, for the durable engines.
var (
	NewFlowExecutor any
	ReplayFlow      any
)

// HoldRecord and PeekRecord are set by package store, for conversations and the durable engines.
var (
	HoldRecord any
	PeekRecord any
)

// HeldRecord is a record in a store that one caller has to itself.
type HeldRecord interface {
	// Body returns what was last saved. It is empty for a new record.
	Body() []byte
	// Save stores body, even if ctx has ended. It fails if another has taken the record.
	Save(ctx context.Context, body []byte) error
}

// Brief is what an agent starts from.
type Brief struct {
	Args       json.RawMessage // checked, with defaults filled in
	Shown      json.RawMessage // Args, less those that feed pins, which a model is not told
	System     string
	User       string
	TreeParams json.RawMessage // for Program.Start
}

// Standing is what a walk holds against later calls.
type Standing struct {
	// Task and Writes tell one moment from another, so that a person's answer is not applied to a later one.
	Task, Writes int
	// Restrictions are what starting over would forget, in words for a person.
	Restrictions []string
	// Remembers is false if even deleting the walk would let no call through that is now refused or answered from its record.
	Remembers bool
}

// Equal reports whether two standings are of one moment, as far as a person's answer goes.
func (s Standing) Equal(other Standing) bool {
	return s.Task == other.Task && s.Writes == other.Writes && slices.Equal(s.Restrictions, other.Restrictions)
}
