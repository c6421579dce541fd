// Package lent is where package runtime leaves the functions that package sibling hands on. It lies below both, so
// it cannot name their types.
package lent

import "encoding/json"

// Runtime is set by package runtime as a program starts.
var Runtime any

// WatchAgents is set by package agent, for package flow. It makes the agent.Option with which a Runner reports the
// events of its agents.
var WatchAgents any

// NewFlowExecutor and ReplayFlow are set by package flow, for the durable engines.
var NewFlowExecutor, ReplayFlow any

// Brief is what an agent starts from.
type Brief struct {
	Args       json.RawMessage // checked, with defaults filled in
	Shown      json.RawMessage // Args, less those that feed pins, which a model is not told
	System     string
	User       string
	TreeParams json.RawMessage // for Program.Start
}
