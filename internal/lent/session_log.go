package lent

import "encoding/json"

// SessionLog is the session of a durable run: one list of changes, which every process that works on the run reads and
// adds to. After an error the work that uses it is stopped.
type SessionLog interface {
	// Read returns the changes from a position on.
	Read(from int) ([]Change, error)
	// Append returns once a change is stored, or has been dropped for coming too late.
	Append(change Change) error
	// Await is for a call whose turn is taken. It returns nil when it is worth looking again.
	Await(turn string, replayable bool) error
}

// ChangeKind is what a Change tells of a call.
type ChangeKind string

// The kinds of change. The first two are verdicts, and a call has one at most.
const (
	Admitted ChangeKind = "admitted"
	Refused  ChangeKind = "refused"
	Ended    ChangeKind = "ended"
)

// Change is one thing that has happened at the gate of a durable run. Its JSON is stored.
type Change struct {
	Kind ChangeKind `json:"kind"`
	Call string     `json:"call"` // unique in the run, and the same in a replay

	// Of a verdict.
	Within string          `json:"within,omitempty"` // the call that it runs within
	Tool   string          `json:"tool,omitempty"`
	Args   json.RawMessage `json:"args,omitempty"`
	Turn   string          `json:"turn,omitempty"` // that the call holds until it ends
	Once   bool            `json:"once,omitempty"` // no replay makes the call again
	Bars   bool            `json:"bars,omitempty"` // an unknown outcome bars its tool
	Waived []Waiver        `json:"waived,omitempty"`
	// Seen is how many changes an admitted call was judged by. If the log has more, the verdict is void.
	Seen int `json:"seen,omitempty"`

	// Of a refusal or an end.
	Outcome uint8           `json:"outcome,omitempty"` // a runtime.Outcome
	Out     json.RawMessage `json:"out,omitempty"`     // the whole result, if a rule reads it
	Error   string          `json:"error,omitempty"`
	Reveals []string        `json:"reveals,omitempty"` // the fetched tools from whose results the error prints
}

// Waiver is a refusal that did not stop a call, because rules are only observed.
type Waiver struct {
	Rule   string `json:"rule"`
	Clause string `json:"clause"`
	Reason string `json:"reason"`
}

// Place is where a flow's call stands in a durable run.
type Place struct {
	Log     SessionLog
	Replica any    // from sibling.Runtime.NewReplica
	Call    string // as in Change
	Within  string
}

// AgentCall returns the Change.Call of a call that an agent makes.
func AgentCall(id, tool string) string { return id + " " + tool }
