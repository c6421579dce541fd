// Package durable is the API of the engines whose runs of flows outlive their process.
//
// An [Engine] stores that a step has started before it runs, and its result before anything reads it. After a crash,
// any process with the same flow replays those results and goes on. A run that needs a person, as for an approval or
// for an interrupted call that is not safe to repeat, is [Paused] and holds no process until [Engine.Decide].
//
// Package dbos opens an Engine on SQLite or PostgreSQL, and package temporal opens one on Temporal.
package durable

import (
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
)

// Engine keeps runs of flows. It is safe for any number of goroutines, and of processes that share its storage.
type Engine interface {
	// Run starts a flow under an id, or resumes the run that has the id, and returns its result. Input is the flow's
	// generated struct, a json.RawMessage or a map[string]any.
	//
	// The error is a *flow.Error if the flow failed, and a *Paused if the run can go no further without a person.
	// Cancelling ctx leaves the run to be resumed.
	Run(ctx context.Context, id, name string, input any) (json.RawMessage, error)

	// Resume is Run for a run that exists.
	Resume(ctx context.Context, id string) (json.RawMessage, error)

	// Work takes on the runs of the program's flows that need a process, until ctx ends.
	Work(ctx context.Context) error

	// List returns every run, oldest first, with only ID, Package, Flow, Began and Status set.
	List(ctx context.Context) ([]Run, error)

	// Inspect returns all that is known of a run.
	Inspect(ctx context.Context, id string) (*Run, error)

	// Decide settles what a run waits for, which is named by its Wait.ID. The first decision stands.
	Decide(ctx context.Context, id, wait string, decision Decision) error

	// Delete removes a run, and stops it if it is running.
	Delete(ctx context.Context, id string) error

	Close() error
}

// Config sets up an Engine. With no Program, it can only list, inspect, decide and delete.
type Config struct {
	Program  *runtime.Program
	Handlers any // as for runtime.Program.Start
	Options  []flow.Option

	// Lease is how long a process may be silent before it is taken for dead. It is DefaultLease if zero.
	Lease time.Duration

	// Warn is told of trouble that no caller would hear of. It may be nil.
	Warn func(message string)
}

// DefaultLease is the Lease of a Config that has none.
const DefaultLease = 10 * time.Second

// The errors of an Engine. Test for them, and for flow.ErrChanged, with errors.Is.
var (
	ErrNotFound   = errors.New("there is no such run")
	ErrMismatch   = errors.New("the id is taken")
	ErrNotWaiting = errors.New("it is not waiting for that; it may have been settled already")
	// ErrUnderRules refuses a run whose context belongs to a call of a walk that has rules or a session. The run may
	// go on in other processes, where that walk could neither judge nor count its calls.
	ErrUnderRules = errors.New("a durable run cannot be part of a call that is under rules or in a session; run the flow in memory there")
)

// Paused is the error of a run that needs a person. It goes on after Decide.
type Paused struct {
	ID      string // of the run
	Waiting []Wait
}

func (p *Paused) Error() string {
	text := "run " + p.ID + " is paused"
	if len(p.Waiting) > 0 {
		text += ": " + p.Waiting[0].String()
	}
	return text
}
