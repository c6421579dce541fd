// Package recording reads the tool calls of past conversations, and the data that answers their fetches.
//
// It takes OpenAI's chat messages and Responses items, Anthropic's messages, and the gateway's audit log. A file is
// checked once as JSON and then walked with a cursor, so what people and models said is skipped and never decoded.
package recording

import (
	"fmt"
	"time"

	"github.com/dendronc/dendron/runtime"
)

// Conversation is the calls of one session, in order.
type Conversation struct {
	File   string
	ID     string // if the file gives one
	Params string // of the tree, as JSON, if they stand beside the messages
	Calls  []Call
}

// Call is one call of a tool, and what came of it.
type Call struct {
	Role Role
	Line int
	Time time.Time // zero if the file does not say
	Name string
	Args string

	// Outcome is Unknown for a call with no result. It is Succeeded unless the format itself marks a failure.
	Outcome runtime.Outcome
	Result  string // or the text of the error
}

// Role tells the model's own calls from the other things that an audit log records among them.
type Role uint8

// The roles.
const (
	ByModel Role = iota
	Inner        // a call by an agent or a flow that the model called
	Fetch        // a call by the gate
	Start        // no call, but the start of a walk. Args are its tree's parameters
	Settle       // no call, but a person's leave to try the named tool again
)

// Read hands each conversation of a file to visit, and stops at the first error.
func Read(path string, visit func(*Conversation) error) error {
	f, err := open(path)
	if err != nil {
		return err
	}
	if f.isAuditLog() {
		return f.readAuditLog(visit)
	}
	return f.readMessages(visit)
}

// ParseTime reads a time as an expression's date() does, so one with no offset is in UTC.
func ParseTime(text string) (time.Time, error) {
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04:05", time.DateTime, time.DateOnly} {
		if t, err := time.Parse(layout, text); err == nil {
			return t.UTC(), nil
		}
	}
	return time.Time{}, fmt.Errorf("%q is not a time such as 2027-01-02T15:04:05Z", text)
}
