package openaichat

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/openaisdk"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// completion is a whole reply, or one chunk of a stream.
type completion struct {
	ID, Model string
	Error     *wire.Failure
	Choices   []struct {
		Message, Delta *message
		Finish         string `json:"finish_reason"`
	}
	Usage *struct {
		Input        int64 `json:"prompt_tokens"`
		Output       int64 `json:"completion_tokens"`
		InputDetails struct {
			Read  int64 `json:"cached_tokens"`
			Write int64 `json:"cache_write_tokens"`
		} `json:"prompt_tokens_details"`
		OutputDetails struct {
			Reasoning int64 `json:"reasoning_tokens"`
		} `json:"completion_tokens_details"`
	}
}

type message struct {
	Content content
	Refusal wire.Text
	// Other servers show a model's thinking under one of these names, and want it back.
	Reasoning        wire.Text
	ReasoningContent wire.Text       `json:"reasoning_content"`
	Details          json.RawMessage `json:"reasoning_details"`
	Calls            []call          `json:"tool_calls"`
}

type call struct {
	Index    int
	ID       string
	Function struct {
		Name      string
		Arguments wire.Text
	}
	Extra wire.Text `json:"extra_content"` // where Gemini puts its signature
}

// reader builds a reply from one completion, or from the chunks of a stream.
type reader struct {
	*wire.Reply
	thinking    strings.Builder
	thinkingKey string
	details     reasoningDetails
	hosted      bool        // the model is OpenAI's own, which writes no calls as text
	calls       map[int]int // from a delta's index to the latest call that had it
	extras      map[int]wire.Text
	finished    bool
}

func (a api) newReader(reply *wire.Reply) *reader {
	return &reader{Reply: reply, hosted: openaisdk.IsHosted(a.Name), calls: map[int]int{}, extras: map[int]wire.Text{}}
}

func (a api) Read(body []byte, reply *wire.Reply) error {
	r := a.newReader(reply)
	return r.end(r.read(body))
}

func (a api) ReadStream(stream *http.Response, reply *wire.Reply) error {
	r := a.newReader(reply)
	// The usage follows the reason for finishing, so the stream is read to its end.
	err := openaisdk.Events(stream, func(data []byte) (bool, error) { return false, r.read(data) })
	return r.end(err)
}

func (r *reader) read(data []byte) error {
	var c completion
	if err := json.Unmarshal(data, &c); err != nil {
		return err
	}
	if c.Error != nil {
		return c.Error.Err()
	}
	r.ID, r.Model = cmp.Or(c.ID, r.ID), cmp.Or(c.Model, r.Model)
	if usage := c.Usage; usage != nil {
		r.Usage = model.Usage{
			Input: usage.Input, Output: usage.Output, Reasoning: usage.OutputDetails.Reasoning,
			CacheRead: usage.InputDetails.Read, CacheWrite: usage.InputDetails.Write,
		}
	}
	if len(c.Choices) == 0 {
		return nil
	}
	choice := &c.Choices[0]
	if m := cmp.Or(choice.Delta, choice.Message); m != nil {
		r.message(m, m == choice.Delta)
	}
	switch choice.Finish {
	case "length":
		r.Stop = cmp.Or(r.Stop, model.CutOff)
	case "content_filter":
		r.Stop = model.Refusal
	case "error":
		return wire.ErrUnfinished
	}
	r.finished = r.finished || choice.Finish != "" || choice.Message != nil
	return nil
}

func (r *reader) message(m *message, isDelta bool) {
	if m.ReasoningContent != "" {
		r.thinkingKey = "reasoning_content"
	} else if m.Reasoning != "" {
		r.thinkingKey = "reasoning"
	}
	thinking := string(cmp.Or(m.ReasoningContent, m.Reasoning))
	r.thinking.WriteString(thinking)
	r.AddThinking(thinking)
	r.details.add(m.Details)
	r.AddThinking(m.Content.thinking)
	r.AddText(m.Content.text)
	r.AddRefusal(m.Content.refusal)
	r.AddRefusal(string(m.Refusal))
	for _, c := range m.Calls {
		i, begun := r.calls[c.Index]
		if isDelta && begun && !r.beginsAnother(i, &c) {
			r.AddArgs(i, string(c.Function.Arguments))
		} else {
			i = r.AddCall(c.ID, c.Function.Name, string(c.Function.Arguments))
			r.calls[c.Index] = i
		}
		r.Message.Calls[i].Name = cmp.Or(r.Message.Calls[i].Name, c.Function.Name)
		if strings.HasPrefix(string(c.Extra), "{") && json.Valid([]byte(c.Extra)) {
			r.extras[i] = c.Extra
		}
	}
}

// beginsAnother reports whether a delta starts a new call, though it has the index of call i.
// Some servers give every call the index 0.
func (r *reader) beginsAnother(i int, c *call) bool {
	if c.Function.Name == "" || r.Message.Calls[i].Name == "" {
		return false
	}
	return c.ID != "" && c.ID != r.Message.Calls[i].ID || c.Function.Arguments != "" && json.Valid([]byte(r.Args(i)))
}

func (r *reader) end(err error) error {
	if err != nil {
		return err
	}
	if !r.finished {
		return wire.ErrUnfinished
	}
	if !r.hosted && r.Stop == model.Complete && len(r.Message.Calls) == 0 {
		r.takeCallsFromText()
	}
	if r.thinkingKey == "" && len(r.extras) == 0 && len(r.details) == 0 {
		return nil
	}
	var fields wire.Object
	if r.thinkingKey != "" {
		fields.Set(r.thinkingKey, wire.Quote(r.thinking.String()))
	}
	if len(r.details) > 0 {
		fields.Set("reasoning_details", r.details.String())
	}
	var native wire.List
	native.Add(fields.String())
	for i := range r.Message.Calls {
		var extra wire.Object
		extra.Set("extra_content", string(r.extras[i]))
		native.Add(extra.String())
	}
	r.SetNative(native.String())
	return nil
}
