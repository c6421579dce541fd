// Package audit writes and reads the log of a gateway's calls and decisions: one JSON object on each line.
//
// Unless it is asked to, the log holds no arguments, results or error texts. It never holds a walk's handle.
package audit

import (
	"bufio"
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Version is that of the records which this package writes, and the latest that it reads.
const Version = 1

// Kind is what a record is about.
type Kind string

// The kinds of record. A reader skips those that it does not know.
const (
	Start    Kind = "start"    // a walk began
	Request  Kind = "request"  // a call is about to meet the gate; if no Call or Approval follows, the process died
	Call     Kind = "call"     // a call ended, or was refused
	Search   Kind = "search"   // find_tools, describe_tool or read_result was called
	Approval Kind = "approval" // a person was asked, or answered
	Fetch    Kind = "fetch"    // the gate called a tool itself, to judge the call that is logged next
	Inner    Kind = "inner"    // under rules, a call by an agent or a flow ended, or was refused

	StartOver Kind = "start_over" // a session's walk went back to its start, and kept what package rules go by
	Settle    Kind = "settle"     // a person let a tool be tried again after an unknown outcome
	Reload    Kind = "reload"     // the sources were edited, and the outcome is "applied" or "rejected"
)

// Record is one line of the log.
type Record struct {
	Version int       `json:"v"`
	Time    time.Time `json:"time"`
	Kind    Kind      `json:"kind"`
	Walk    string    `json:"walk,omitempty"`    // from WalkName; empty for a call that had no walk and started none
	Session string    `json:"session,omitempty"` // from WalkName too; empty if the request was in none
	Caller  string    `json:"caller,omitempty"`  // who the request was from, if the gateway tells callers apart
	Package string    `json:"package,omitempty"`
	Tree    string    `json:"tree,omitempty"`
	Files   []string  `json:"files,omitempty"` // of a Reload: those that differ from the sources that were in force

	Tool string `json:"tool,omitempty"` // the outside name; empty if the program has no such tool
	// Outcome is a runtime.Outcome's name or, for Approval, "asked", "granted" or "denied".
	Outcome string `json:"outcome,omitempty"`
	// Reason is a fixed phrase for why a call was refused, such as "not offered". It quotes nothing.
	Reason   string   `json:"reason,omitempty"`
	Labels   []string `json:"labels,omitempty"`
	Repeated bool     `json:"repeated,omitempty"` // the call got a recorded answer, and nothing ran
	Micros   int64    `json:"micros,omitempty"`   // how long it took

	// What rules had to do with it.
	For     string   `json:"for,omitempty"`     // of a Fetch: the tool whose call was being judged
	Within  string   `json:"within,omitempty"`  // the agent or flow that made the call
	Refused *Clause  `json:"refused,omitempty"` // what refused the call, or withheld its result
	Waived  []Clause `json:"waived,omitempty"`  // what would have, had rules been enforced

	// Where the walk stood afterwards.
	At        string   `json:"at,omitempty"`      // the step that last moved it
	Offered   []string `json:"offered,omitempty"` // the first few, if there are many
	MayFinish bool     `json:"may_finish,omitempty"`

	// These are written only by a Log with Texts.
	Args   jsonv.Value `json:"args,omitempty"` // as the model sent them; for Start, the tree's parameters
	Result string      `json:"result,omitempty"`
	Error  string      `json:"error,omitempty"`
	// Whole is the tool's result, where ensure or hide kept some of it from the model.
	Whole    jsonv.Value `json:"whole,omitempty"`
	Question string      `json:"question,omitempty"` // of an Approval: what rules asked
}

// Clause names a line of a rule. It quotes only the source.
type Clause struct {
	Rule   string `json:"rule"`
	Clause string `json:"clause"`
}

// WalkName returns what the log calls a walk. The handle cannot be worked out from it.
func WalkName(handle string) string {
	if handle == "" {
		return ""
	}
	sum := sha256.Sum256([]byte(handle))
	return hex.EncodeToString(sum[:8])
}

// Log writes records. It is safe for concurrent use.
type Log struct {
	// To takes each record in a single Write, so processes may share a file that they opened to append.
	To io.Writer
	// Texts has arguments, results and error texts logged too. They may hold secrets.
	Texts bool

	mu sync.Mutex
}

// Write fills in a record's version, and its time if that is zero, and logs it.
func (l *Log) Write(r Record) error {
	r.Version = Version
	if r.Time.IsZero() {
		r.Time = time.Now().UTC()
	}
	if !l.Texts {
		r.Args, r.Result, r.Error, r.Whole, r.Question = "", "", "", "", ""
	}
	line, err := json.Marshal(r)
	if err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err = l.To.Write(append(line, '\n'))
	return err
}

// Read yields the records of a log, and stops after the first error. It passes over empty lines, and over
// a last line that a crash cut short.
func Read(log io.Reader) iter.Seq2[Record, error] {
	return func(yield func(Record, error) bool) {
		lines := bufio.NewReader(log)
		for number := 1; ; number++ {
			line, readErr := lines.ReadBytes('\n')
			last := errors.Is(readErr, io.EOF)
			if readErr != nil && !last {
				yield(Record{}, readErr)
				return
			}
			line = bytes.TrimSpace(line)
			if len(line) > 0 && (!last || line[0] != '{' || json.Valid(line)) {
				record, err := Parse(line)
				if err != nil {
					err = fmt.Errorf("line %d of the audit log: %w", number, err)
				}
				if !yield(record, err) || err != nil {
					return
				}
			}
			if last {
				return
			}
		}
	}
}

// Parse reads one record.
func Parse(line []byte) (r Record, err error) {
	err = json.Unmarshal(line, &r)
	switch {
	case r.Version > Version:
		return Record{}, fmt.Errorf("it is in version %d, and this program reads up to %d", r.Version, Version)
	case err != nil:
		return Record{}, err
	case r.Version < 1:
		return Record{}, errors.New(`it has no version "v", so it is not an audit record`)
	}
	return r, nil
}
