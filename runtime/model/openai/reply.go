package openai

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/openaisdk"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

type response struct {
	ID, Model, Status string
	Error             *wire.Failure
	Incomplete        struct{ Reason string } `json:"incomplete_details"`
	Output            []json.RawMessage
	Usage             struct {
		Input        int64 `json:"input_tokens"`
		Output       int64 `json:"output_tokens"`
		InputDetails struct {
			Read  int64 `json:"cached_tokens"`
			Write int64 `json:"cache_write_tokens"`
		} `json:"input_tokens_details"`
		OutputDetails struct {
			Reasoning int64 `json:"reasoning_tokens"`
		} `json:"output_tokens_details"`
	}
}

type item struct {
	Type, Name string
	CallID     string `json:"call_id"`
	Arguments  wire.Text
	Encrypted  string `json:"encrypted_content"`
	Content    []struct{ Text, Refusal string }
	Summary    []struct{ Text string }
}

type event struct {
	Type     string
	Index    int `json:"output_index"`
	Delta    wire.Text
	Item     json.RawMessage
	Response *response
	Error    *wire.Failure
	Code     wire.Text
	Message  string
}

// reader follows the items of one response, by their index in its output.
type reader struct {
	*wire.Reply
	calls     map[int]int  // the index in the reply of an item that is a call
	streamed  map[int]bool // the item's text came as deltas
	done      map[int]bool
	native    wire.List
	echoable  int // the length of native up to its last item that is not reasoning
	completed bool
}

func newReader(reply *wire.Reply) *reader {
	return &reader{Reply: reply, calls: map[int]int{}, streamed: map[int]bool{}, done: map[int]bool{}}
}

func (api) Read(body []byte, reply *wire.Reply) error {
	var whole response
	if err := json.Unmarshal(body, &whole); err != nil {
		return err
	}
	return newReader(reply).end(&whole)
}

func (api) ReadStream(stream *http.Response, reply *wire.Reply) error {
	r := newReader(reply)
	err := openaisdk.Events(stream, func(data []byte) (bool, error) {
		var e event
		err := json.Unmarshal(data, &e)
		if err == nil {
			err = r.event(&e)
		}
		return r.completed, err
	})
	if err == nil && !r.completed {
		return wire.ErrUnfinished
	}
	return err
}

func (r *reader) event(e *event) error {
	if e.Error != nil || e.Type == "error" {
		return cmp.Or(e.Error, &wire.Failure{Code: e.Code, Message: e.Message}).Err()
	}
	switch strings.TrimPrefix(e.Type, "response.") {
	case "output_text.delta":
		r.streamed[e.Index] = true
		r.AddText(string(e.Delta))
	case "refusal.delta":
		r.streamed[e.Index] = true
		r.AddRefusal(string(e.Delta))
	case "reasoning_summary_text.delta", "reasoning_text.delta":
		r.streamed[e.Index] = true
		r.AddThinking(string(e.Delta))
	case "function_call_arguments.delta":
		if call, ok := r.calls[e.Index]; ok {
			r.AddArgs(call, string(e.Delta))
		}
	case "output_item.added":
		var it item
		if err := json.Unmarshal(e.Item, &it); err != nil {
			return err
		}
		if it.Type == "function_call" {
			r.calls[e.Index] = r.AddCall(it.CallID, it.Name, "")
		}
	case "output_item.done":
		return r.item(e.Index, e.Item)
	case "completed", "incomplete", "failed":
		return r.end(cmp.Or(e.Response, &response{}))
	}
	return nil
}

// item takes a finished item, and adds whatever the deltas left out.
func (r *reader) item(index int, raw json.RawMessage) error {
	if r.done[index] {
		return nil
	}
	r.done[index] = true
	var it item
	if err := json.Unmarshal(raw, &it); err != nil {
		return err
	}
	if !r.streamed[index] {
		r.addContent(&it)
	}
	switch it.Type {
	case "function_call":
		call, begun := r.calls[index]
		if !begun {
			call = r.AddCall(it.CallID, it.Name, "")
		}
		if rest, ok := strings.CutPrefix(string(it.Arguments), r.Args(call)); ok {
			r.AddArgs(call, rest)
		}
	case "reasoning":
		// The API would look up an item with no content by its id, and fail, since it was asked to store nothing.
		if it.Encrypted != "" || len(it.Content) > 0 {
			r.native.Add(string(raw))
		}
		return nil
	}
	r.native.Add(string(raw))
	r.echoable = len(r.native)
	return nil
}

func (r *reader) addContent(it *item) {
	for _, part := range it.Summary {
		r.AddThinking(part.Text)
	}
	for _, part := range it.Content {
		if it.Type == "message" {
			r.AddText(part.Text)
			r.AddRefusal(part.Refusal)
		} else {
			r.AddThinking(part.Text)
		}
	}
}

func (r *reader) end(whole *response) error {
	if whole.Error != nil {
		return whole.Error.Err()
	}
	finished := whole.Status == "completed" || whole.Status == "incomplete" || whole.Status == "" && whole.Output != nil
	if !finished {
		return wire.ErrUnfinished
	}
	for i, raw := range whole.Output {
		if err := r.item(i, raw); err != nil {
			return err
		}
	}
	switch {
	case whole.Incomplete.Reason == "content_filter":
		r.Stop = model.Refusal
	case whole.Status == "incomplete":
		r.Stop = cmp.Or(r.Stop, model.CutOff)
	}
	usage := &whole.Usage
	r.ID, r.Model, r.completed = whole.ID, whole.Model, true
	r.Usage = model.Usage{
		Input: usage.Input, Output: usage.Output, Reasoning: usage.OutputDetails.Reasoning,
		CacheRead: usage.InputDetails.Read, CacheWrite: usage.InputDetails.Write,
	}
	// The API refuses reasoning that comes back without the item that it led to.
	r.SetNative(r.native[:r.echoable].String())
	return nil
}
