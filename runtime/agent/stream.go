package agent

import (
	"context"
	"encoding/json"
	"iter"
	"reflect"
	"strings"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent/internal/partial"
	"github.com/dendronc/dendron/runtime/internal/toolcall"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/table"
)

// EventKind says which fields of an Event are set.
type EventKind uint8

// The kinds of event.
const (
	Text      EventKind = iota // Text is more of the model's reply
	Thinking                   // Text is more of its reasoning
	Arguments                  // Text is more of the arguments for Call.Name
	Answered                   // Call has its answer
	Partial                    // Value is the result so far
	Restart                    // the text, arguments and partial result of this reply are void
	Done                       // Value is the result, and Usage counts the whole run

	replyBegins
)

// Event is something that has just happened in a run.
type Event[Out any] struct {
	Kind  EventKind
	Agent string // which may be a delegate
	Text  string
	Call  Call
	// Value, for Partial, is unchecked and may yet be refused. It is one value that grows in place, so copy what you keep.
	Value *Out
	Usage model.Usage
}

// Stream is Run that yields events as they happen, ending with Done or an error. Leaving the loop cancels the run.
func (a *Agent[In, Out]) Stream(ctx context.Context, in In) iter.Seq2[Event[Out], error] {
	return func(yield func(Event[Out], error) bool) {
		tool, err := a.tool()
		if err != nil {
			yield(Event[Out]{}, err)
			return
		}
		ctx, cancel := context.WithCancel(ctx)
		defer cancel()
		left := false
		w := newWatcher(tool, func(event Event[Out]) {
			left = left || !yield(event, nil)
			if left {
				cancel()
			}
		})
		defer w.reset()
		switch s, err := (&run{config: a.config, watch: w.pass}).runToEnd(ctx, tool, in); {
		case left:
		case err != nil:
			yield(Event[Out]{}, err)
		default:
			result := toolcall.Decode[Out](tool, jsonv.Value(s.Result))
			yield(Event[Out]{Kind: Done, Agent: tool.Name(), Value: result, Usage: s.Spent.Usage}, nil)
		}
	}
}

// update is an event before it has a type.
type update struct {
	kind   EventKind
	from   *state
	text   string
	call   model.Call
	index  int // of the call in its reply
	failed bool
}

func (l *loop) emit(u update) {
	if l.shared.watch != nil {
		u.from = l.state
		l.shared.watch(u)
	}
}

// relay passes on the deltas of one reply.
type relay struct {
	loop  *loop
	names map[int]string
	begun bool
}

func (r *relay) pass(delta model.Delta) {
	u := update{text: delta.Text, index: delta.Call}
	switch delta.Kind {
	case model.TextDelta:
		u.kind = Text
	case model.ThinkingDelta:
		u.kind = Thinking
	case model.CallDelta:
		if r.names == nil {
			r.names = map[int]string{}
		}
		if delta.Name != "" {
			r.names[delta.Call] = delta.Name
		}
		u.kind, u.call.Name = Arguments, r.names[delta.Call]
	case model.Restart:
		u.kind, r.names = Restart, nil
		if !r.begun {
			return
		}
	}
	r.begun = u.kind != Restart
	r.loop.emit(u)
}

// watcher makes events of updates, and builds the partial result of the outermost agent.
type watcher[Out any] struct {
	agent  *table.Agent
	result *table.Type
	emit   func(Event[Out])

	top    *state // of the outermost agent, which sends the first update
	value  *Out
	text   strings.Builder
	parser *partial.Parser
	index  int // of the call that parser reads
}

func newWatcher[Out any](tool runtime.Tool, emit func(Event[Out])) *watcher[Out] {
	return &watcher[Out]{agent: sibling.Agent(tool), result: toolcall.ResultType(tool), emit: emit}
}

func (w *watcher[Out]) pass(u update) {
	if w.top == nil {
		w.top = u.from
	}
	if u.kind == replyBegins || u.kind == Restart {
		w.reset()
	}
	event := Event[Out]{Kind: u.kind, Agent: u.from.Agent, Text: u.text, Call: Call{Name: u.call.Name}}
	if u.kind == Answered {
		event.Text, event.Call = "", Call{Name: u.call.Name, Args: u.call.Args, Result: u.text, Failed: u.failed}
	}
	if u.kind != replyBegins {
		w.emit(event)
	}
	if u.from == w.top && w.grow(u) {
		w.emit(Event[Out]{Kind: Partial, Agent: u.from.Agent, Value: w.value})
	}
}

// grow reports whether an update added to the partial result.
func (w *watcher[Out]) grow(u update) bool {
	finish := w.agent.Finish
	_, untyped := any(w.value).(*json.RawMessage)
	switch {
	case untyped:
		return false
	case finish == nil && u.kind == Text:
		w.text.WriteString(u.text)
		w.value = new(Out)
		reflect.ValueOf(w.value).Elem().SetString(w.text.String())
		return true
	case finish == nil || u.kind != Arguments || u.call.Name != finish.Name:
		return false
	case w.parser == nil || w.index != u.index:
		w.reset()
		w.value, w.index = new(Out), u.index
		w.parser = partial.New(w.result, w.value, w.agent.Wrapped)
	}
	return w.parser.Write(u.text)
}

func (w *watcher[Out]) reset() {
	if w.parser != nil {
		w.parser.Close()
	}
	w.parser = nil
	w.text.Reset()
}
