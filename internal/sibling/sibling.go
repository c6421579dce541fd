// Package sibling gives Dendron's own packages what they need of package runtime beyond the user's API.
//
// Agents, flows, stores and learning are built on walks, and have to reach further into them than a user should. Go has
// no way to export a name to some packages only. So package runtime leaves an unexported value in package lent, and
// this package calls its methods. That keeps all of them out of the runtime's documentation and its promises.
package sibling

import (
	"context"
	"encoding/json"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Runtime holds the functions that need the runtime's private state.
var Runtime = lent.Runtime.(interface {
	// KeepResults keeps each step's latest result even if no expression reads it, so that a later program can.
	KeepResults() runtime.Option
	// KeepRunning resumes a call that was running when the walk was saved as still running: see Walk.Running.
	// Without it, that call's outcome is unknown.
	KeepRunning() runtime.Option
	// WithoutAnswers records no answers, so a repeated call id runs again. It is for a caller that keeps its own record.
	WithoutAnswers() runtime.Option
	// WithRefresh has refresh called before each call and each search, when it may Upgrade the walk.
	WithRefresh(refresh func(*runtime.Walk)) runtime.Option
	// WithSuppressed has the suggestion pass over some steps, which stay offered. Suppressed must not use the walk.
	WithSuppressed(suppressed func(step string) bool) runtime.Option
	// WithTrace reports each branch as it is evaluated. Trace must not use the walk.
	WithTrace(trace func(branch *table.Branch, holds bool)) runtime.Option
	// Rehearse is ObserveRules for calls that are over, and logs nothing. No approver is needed: asks is told of each
	// confirm that holds, perhaps several times for one call. The clause is empty for a tool's or a step's own. Fetches are
	// made with the walk locked, so neither asks nor the runner may wait or use the walk.
	Rehearse(asks func(clause table.BoundClause, question string)) runtime.Option
	// WrapApprover replaces the approver that earlier options set, if any, with one that wraps it.
	WrapApprover(wrap func(runtime.Approver) runtime.Approver) runtime.Option

	// TakeChanges saves a walk in two parts: its position, which stays small, and an entry for a journal, which holds
	// what has changed in the rest since the walk was resumed or last saved so. The entry is nil if nothing has. With all,
	// or when changes will not do, the entry stands for all earlier ones. Neither part has a line break.
	TakeChanges(w *runtime.Walk, all bool) (position, entry []byte, isAll bool, err error)
	// HasChanges reports whether TakeChanges would give an entry.
	HasChanges(w *runtime.Walk) bool
	// WithJournal resumes a position from TakeChanges. Entries are all of its journal, or those that earlier has not
	// seen. Earlier must have no changes, and cannot be used afterwards.
	WithJournal(earlier *runtime.Walk, entries [][]byte) runtime.Option

	// Upgrade moves a walk, between calls, to a later version of its program. If it fails, the walk is unchanged.
	// Prove shows that the assertions hold from where the walk stands. With nil, the gate checks them at every turn.
	Upgrade(w *runtime.Walk, next *runtime.Program, prove func(*gate.State) error) error

	// NeedsSession reports whether a second walk of a tree could forget a restriction of the first, or leave it stale.
	NeedsSession(tree *runtime.Tree) bool
	// IsOver reports whether no step that would move a walk is open.
	IsOver(w *runtime.Walk) bool
	// StandingOf returns what a walk holds against later calls. It takes time in proportion to the tree.
	StandingOf(w *runtime.Walk) Standing
	// BeginsAnotherTask reports whether a walk may finish, and the tool is offered at its start but not where it stands.
	BeginsAnotherTask(w *runtime.Walk, tool runtime.Tool) bool
	// FirstSteps returns the tools that a new walk offers, less those that are always offered.
	FirstSteps(start *runtime.Walk) []runtime.Tool
	// StartOver takes a walk to the start of its tree with these parameters, unless its standing has changed. The walk keeps
	// all that a session would.
	StartOver(w *runtime.Walk, from Standing, params any) error
	// ResumeAtStart is Resume and then StartOver, for a walk whose place the program no longer has.
	ResumeAtStart(program *runtime.Program, saved []byte, params, handlers any, opts ...runtime.Option) (*runtime.Walk, error)

	// SideBySide has a walk set aside each readonly call that no guard could tell from one that ran alone.
	SideBySide() runtime.Option
	// Detach returns a ticket for a call that is aside, and nil for any other. The walk may then be saved, and the call
	// can end only by Rejoin.
	Detach(p *runtime.Pending) (ticket []byte)
	// RunDetached runs such a call, and returns what ends it with the result.
	RunDetached(ctx context.Context, p *runtime.Pending) (end func(rejoined *runtime.Pending) (runtime.Result, error))
	// Rejoin returns a ticket's call in a later state of its walk, for the caller to end. A ticket is for one use.
	Rejoin(ctx context.Context, w *runtime.Walk, ticket []byte) (*runtime.Pending, error)
	// IsStillRunning reports whether a call was refused because the first with its id is aside, and has not ended.
	IsStillRunning(err error) bool

	// SendAway frees a walk from its running call, which another program runs. The walk lists it under a name, with a note
	// of the caller's, in place of any earlier one of that name. The walk must be WithoutAnswers.
	SendAway(p *runtime.Pending, name, note string)
	// IsAway reports whether a walk lists a call.
	IsAway(w *runtime.Walk, name string) (note string, ok bool)
	// BringBack takes a call off the list, for the caller to end or to leave in doubt. It returns nil if there is none.
	BringBack(ctx context.Context, w *runtime.Walk, name string) (*runtime.Pending, error)
	// WouldOvertake returns the tool of a write that is away and could yet move the walk, unless a call of tool could not.
	// If both ran, the walk could follow only one of them.
	WouldOvertake(w *runtime.Walk, tool runtime.Tool) string
	// StopAwaiting has WouldOvertake pass over the calls that are now away.
	StopAwaiting(w *runtime.Walk)

	// BarredBy returns the entries of Walk.Unsettled for which a call was refused.
	BarredBy(refusal *runtime.CallError) []string
	// BarredWithin returns the entries of Walk.Unsettled for the tools that a flow or an agent may call.
	BarredWithin(w *runtime.Walk, tool runtime.Tool) []string
	// Bar adds entries of another walk's Unsettled to a walk's.
	Bar(w *runtime.Walk, entries []string)
	// WithWitness returns a context that reports each call under rules as it ends, and each fetch, however deep.
	// Within names the agent or flow that made the call, if any. Out is the result before ensure and hide.
	WithWitness(ctx context.Context, tell func(event runtime.Event, within string, args, out jsonv.Value)) context.Context
	// Unsettle bars tools as an unknown outcome of a call within p does. It is for replaying a call from a record.
	Unsettle(p *runtime.Pending, names ...string)
	// Unscreened returns the whole result of a call that has ended, if rules hide fields of it. It is for the record
	// from which the call is replayed, and never for a model.
	Unscreened(p *runtime.Pending) jsonv.Value
	// IsUnsettled reports whether a call was refused because the outcome of an earlier one is unknown.
	IsUnsettled(err error) bool
	// Suspend lets go of what a running call holds in its sessions. It is for a caller that has saved the walk, and
	// will end the call only after resuming it.
	Suspend(p *runtime.Pending)
	// Panicked logs a panic and returns it as an error. Call it from the deferred function that recovered the value.
	Panicked(in string, value any) *runtime.PanicError

	// CheckInput checks the arguments of a run. Input is as params is for Program.Start.
	CheckInput(tool runtime.Tool, input any) (jsonv.Value, error)
	// CheckCall checks a call outside any walk, with pins added. It returns the arguments as the tool gets them, and
	// whether the call needs approval. Memory gives `confirm when` its clock.
	CheckCall(tool runtime.Tool, raw []byte, pins []jsonv.Member, memory table.Memory) (args jsonv.Value, confirm bool, err error)
	// CheckResult checks what a Runner returned for a tool, and gives it as JSON.
	CheckResult(tool runtime.Tool, output any) (json.RawMessage, error)
	// UnderRules reports whether a context belongs to a call of a walk that has rules or a session.
	UnderRules(ctx context.Context) bool
	// StoresVerdicts reports whether a context belongs to a call of a durable run that keeps what its rules have said.
	StoresVerdicts(ctx context.Context) bool
	// SessionOf returns the session that some options give a walk, or nil.
	SessionOf(opts []runtime.Option) *runtime.Session
	// Binds reports whether its program has a rule or a declared key for a flow, or for anything that it may call.
	Binds(flow runtime.Tool) bool
	// WalkOf starts a walk that offers one tool, for one call of a flow. It keeps no history of its own, so it needs a
	// session, or a call under rules to run within.
	WalkOf(tool runtime.Tool, handlers any, opts ...runtime.Option) (*runtime.Walk, error)
	// NewReplica returns an empty copy of a durable run's session, for all the work of one process on that run.
	NewReplica(program *runtime.Program) any
	// InLog gives a walk from WalkOf the session of a durable run.
	InLog(place lent.Place) runtime.Option
	// Direct returns a function that runs checked calls outside any walk, any number at a time, as a walk with these
	// handlers would. It also returns what runs the tools that have no method, which may be nil, as runner may.
	Direct(program *runtime.Program, handlers any, runner runtime.Runner) (Direct, runtime.Runner)

	// Brief checks an agent's arguments, and works out what depends on them. Args is as params is for Program.Start.
	Brief(agent runtime.Tool, args any, opts ...runtime.Option) (Brief, error)
	// Discovers reports whether a tree has tools under discover.
	Discovers(tree *runtime.Tree) bool
	// BuiltinDefinition returns an agent's finish or ask tool as a provider takes it.
	BuiltinDefinition(program *runtime.Program, builtin *table.Builtin, provider runtime.Provider) runtime.Definition
})

// MaxDeclaredTools is the most tools that an agent or the gateway declares at once by default. Beyond it, declaring
// every tool costs more than describing each when it is needed.
const MaxDeclaredTools = 40

// Direct runs a call, and gives its checked result as JSON. The caller sees to approval.
type Direct = func(ctx context.Context, id string, tool runtime.Tool, args jsonv.Value) (jsonv.Value, runtime.Outcome, error)

// Standing is what a walk holds against later calls.
type Standing = lent.Standing

// Brief is what an agent starts from.
type Brief = lent.Brief

// Row returns a tool's table.
func Row(tool runtime.Tool) *table.Tool { return &tool.Program().Tools[tool.ID()] }

// Agent returns a tool's table if it is an agent, and otherwise nil.
func Agent(tool runtime.Tool) *table.Agent { return Row(tool).Agent }

// Flow returns a tool's table if it is a flow, and otherwise nil.
func Flow(tool runtime.Tool) *table.Flow { return Row(tool).Flow }
