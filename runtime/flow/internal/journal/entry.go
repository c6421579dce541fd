// Package journal is all that the durable engines share.
//
// A run is stored as a list of entries that only grows. A Record is what the entries add up to, and needs no program.
// A Scheduler joins a record to an engine.Machine, and says in each Turn what to store and what then to start. A Worker
// carries out what was started. An engine adds only storage, and a way to get tasks to workers and reports back.
//
// One rule gives all the guarantees: a turn is stored before any of its tasks starts or its events are told.
package journal

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
	"github.com/dendronc/dendron/runtime/internal/exactjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// The versions of the stored form of a run. One under rules has its own, so that no program that would pass over
// them takes it on.
const (
	Format      = 1
	RuledFormat = 2
)

// ErrDamaged means that what is stored is not a run.
var ErrDamaged = errors.New("the stored run is damaged")

// Header is what a run begins from.
type Header struct {
	Format      int             `json:"format"`
	ID          string          `json:"id"`
	Package     string          `json:"package"`
	Flow        string          `json:"flow"`
	Fingerprint string          `json:"fingerprint"`
	At          time.Time       `json:"at"`
	Input       json.RawMessage `json:"input,omitempty"`
}

// Kind is what an entry tells.
type Kind string

// The kinds of entry.
const (
	Started Kind = "started"
	Ended   Kind = "ended"
	Dropped Kind = "dropped" // the step was cancelled
	Asked   Kind = "asked"
	Decided Kind = "decided" // its Key is the id of a wait
	Parked  Kind = "parked"  // nothing more happens without a person
	Closed  Kind = "closed"
	Noted   Kind = "noted"   // its Change is the next in the log
	Blocked Kind = "blocked" // the step has stopped until its Turn is free
)

// Entry is one thing that has happened in a run.
type Entry struct {
	Kind     Kind              `json:"kind"`
	Key      string            `json:"key,omitempty"`
	Within   string            `json:"within,omitempty"` // the key of the agent's step, if this is work of an agent
	Node     string            `json:"node,omitempty"`   // that closed the run by failing
	Tool     string            `json:"tool,omitempty"`
	Writes   bool              `json:"writes,omitempty"` // the call that has started can change something
	Outcome  runtime.Outcome   `json:"outcome,omitempty"`
	Value    json.RawMessage   `json:"value,omitempty"`
	Error    string            `json:"error,omitempty"`
	Effects  []flow.Effect     `json:"effects,omitempty"` // of a run that has failed
	More     int               `json:"more,omitempty"`    // effects
	Wait     *durable.Wait     `json:"wait,omitempty"`
	Decision *durable.Decision `json:"decision,omitempty"`
	Change   *lent.Change      `json:"change,omitempty"` // with a Wait, what to note if the call is denied
	Turn     string            `json:"turn,omitempty"`
	At       time.Time         `json:"at"`
}

// endedEntry makes a result what it will be once it is read back, so that a replay sees what the first run saw.
func endedEntry(key string, result flow.Result) Entry {
	return Entry{
		Kind: Ended, Key: key, Outcome: result.Outcome, At: result.At.Round(0),
		Value: json.RawMessage(validText(string(result.Value))), Error: validText(result.Error),
	}
}

func failure(outcome runtime.Outcome, err error, at time.Time) flow.Result {
	return flow.Result{Outcome: outcome, Error: err.Error(), At: at}
}

func (e *Entry) asEnded() engine.Ended {
	return engine.Ended{Key: e.Key, Outcome: e.Outcome, Value: jsonv.Value(e.Value), Error: e.Error, At: e.At}
}

func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// Encode returns the JSON of this package's types, with each value in them byte for byte. Engines hand their SDKs
// only this, since those would take numbers through float64.
func Encode(value any) []byte {
	data, err := exactjson.Marshal(value)
	if err != nil {
		panic(err) // values are checked before they come here
	}
	return data
}

// Decode undoes Encode.
func Decode[T any](data []byte) (value T, err error) {
	if err := json.Unmarshal(data, &value); err != nil {
		return value, fmt.Errorf("%w: %w", ErrDamaged, err)
	}
	return value, nil
}

// DecodeHeader is Decode that also checks the format.
func DecodeHeader(data []byte) (Header, error) {
	header, err := Decode[Header](data)
	switch {
	case header.Format > RuledFormat:
		return header, fmt.Errorf("the run is stored in format %d, and this program reads up to %d", header.Format, RuledFormat)
	case err == nil && header.Format < 1:
		return header, ErrDamaged
	}
	return header, err
}

// Summary returns a run as a list shows it.
func (h *Header) Summary(status durable.Status) durable.Run {
	return durable.Run{ID: h.ID, Package: h.Package, Flow: h.Flow, Began: h.At, Status: status}
}

// same returns an error unless two headers ask for the same run.
func (h *Header) same(other *Header) error {
	switch {
	case h.Package != other.Package || h.Flow != other.Flow:
		return fmt.Errorf("%w by a run of %s.%s", durable.ErrMismatch, h.Package, h.Flow)
	case !jsonv.Equal(jsonv.Value(h.Input), jsonv.Value(other.Input)):
		return fmt.Errorf("%w by a run with another input", durable.ErrMismatch)
	}
	return nil
}
