// Package model is the provider-neutral interface to a language model. It imports no SDK: each provider is a
// package below it, so a program links only the ones that it imports.
//
// A Model takes a Request, which is the whole conversation so far, and gives a Reply. Get one from a provider's New,
// or by name from Open. Messages have one form for all providers, so a conversation can move between them.
package model

import (
	"context"

	"github.com/dendronc/dendron/runtime"
)

// Model is one model of one provider. It is safe for any number of goroutines.
type Model interface {
	Info() Info
	// Generate asks for the next message. It changes nothing in the request but its Memo.
	//
	// If stream is not nil, it is given each part of the reply as it arrives, on the caller's goroutine.
	// Generate retries what is worth retrying, so an error is final for this model. No error holds a key.
	Generate(ctx context.Context, request *Request, stream func(Delta)) (*Reply, error)
}

// Info says what a model is and what it can do.
type Info struct {
	Name     string           // as the provider knows it, with no prefix
	Provider runtime.Provider // whose definitions it takes
	// AddsTools means that it takes deferred tools, and Message.Added.
	AddsTools bool
	// RemovesTools means that Message.Removed hides a tool again. Without it, an added tool stays in view.
	RemovesTools bool
	// AllowList means that it takes Request.Allowed.
	AllowList bool
	// ForcedChoice means that it takes Request.Force, which some models answer with an error.
	ForcedChoice bool
}

// Request is everything that a model is shown. In one conversation each request extends the one before it:
// System and the earlier Messages never change, nor do Tools unless the agent's mode is swap. A provider should
// therefore turn prompt caching on.
type Request struct {
	System   string
	Tools    []Tool
	Messages []Message
	// Allowed names the only tools that may be called now; nil means all. It never comes with deferred tools.
	Allowed []string
	// Force names a tool that the reply must call.
	Force       string
	Temperature *float64 // nil leaves it to the provider
	MaxTokens   int      // of the reply; 0 leaves it to the provider
	// Fields is a JSON object of the provider's own fields, or "". They are merged as those of WithField are, and after them.
	Fields string
	// Memo is the model's own. Later requests of the conversation to the same model carry what it left here, so
	// that it need not encode a message twice. It may be nil at any time.
	Memo any
}

// Tool is a tool as one provider takes it.
type Tool struct {
	Name       string             // as the model calls it
	Definition runtime.Definition // to be sent byte for byte
	// Deferred hides the tool until a message adds it. At least one tool of a request is not deferred.
	Deferred bool
}

// Reply is a model's answer.
type Reply struct {
	Message Message `json:"message"`
	Stop    Stop    `json:"stop,omitempty"`
	Usage   Usage   `json:"usage,omitzero"`
	ID      string  `json:"id,omitempty"`    // the provider's id for the response
	Model   string  `json:"model,omitempty"` // the model that answered, as the provider reports it
}

// Stop is why a reply ended.
type Stop string

// The reasons for a reply to end.
const (
	Complete Stop = ""        // with or without calls
	CutOff   Stop = "cut_off" // at a token limit; its calls may be incomplete, so none is run
	Refusal  Stop = "refusal" // by the model or a filter; the message's text may say why
)

// Usage counts tokens. Input includes CacheRead and CacheWrite, and Output includes Reasoning.
type Usage struct {
	Input      int64 `json:"input,omitempty"`
	Output     int64 `json:"output,omitempty"`
	CacheRead  int64 `json:"cache_read,omitempty"`
	CacheWrite int64 `json:"cache_write,omitempty"`
	Reasoning  int64 `json:"reasoning,omitempty"`
}

// Total returns the tokens read and written.
func (u Usage) Total() int64 { return u.Input + u.Output }

// Add adds other to u.
func (u *Usage) Add(other Usage) {
	u.Input += other.Input
	u.Output += other.Output
	u.CacheRead += other.CacheRead
	u.CacheWrite += other.CacheWrite
	u.Reasoning += other.Reasoning
}

// Delta is the next part of a reply.
type Delta struct {
	Kind DeltaKind
	Text string // more of the text, of the thinking, or of a call's arguments
	Call int    // the call's index in the reply's Calls
	Name string // the call's tool; given with the call's first delta at least
}

// DeltaKind says what a delta extends.
type DeltaKind uint8

// The kinds of delta.
const (
	TextDelta DeltaKind = iota
	ThinkingDelta
	CallDelta
	// Restart voids the deltas so far: the stream broke, and the reply begins again.
	Restart
)
