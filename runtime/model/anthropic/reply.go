package anthropic

import (
	"bytes"
	"cmp"
	"encoding/json"
	"net/http"

	"github.com/anthropics/anthropic-sdk-go/v2/packages/ssestream"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

type message struct {
	ID, Model string
	Error     *wire.Failure
	Content   []jsonv.Value
	Usage     usage
	stop
}

type stop struct {
	Reason  string                       `json:"stop_reason"`
	Details struct{ Explanation string } `json:"stop_details"`
}

type usage struct {
	Input         int64 `json:"input_tokens"`
	Output        int64 `json:"output_tokens"`
	CacheRead     int64 `json:"cache_read_input_tokens"`
	CacheWrite    int64 `json:"cache_creation_input_tokens"`
	OutputDetails struct {
		Thinking int64 `json:"thinking_tokens"`
	} `json:"output_tokens_details"`
}

// event is any event of a stream.
type event struct {
	Type    string
	Index   int
	Error   *wire.Failure
	Message *message
	Usage   *usage
	Block   jsonv.Value `json:"content_block"`
	Delta   struct {
		Text, Thinking, Signature string
		JSON                      string `json:"partial_json"`
		stop
	}
}

// block is a content block. It keeps every field that it began with, known or not.
type block struct {
	fields                    wire.Object
	call                      int // -1 unless it is a call
	text, thinking, signature []byte
}

func (api) Read(body []byte, reply *wire.Reply) error {
	var m message
	if err := json.Unmarshal(body, &m); err != nil {
		return err
	}
	if m.Error != nil {
		return m.Error.Err()
	}
	if m.Content == nil && m.Reason == "" {
		return wire.ErrUnfinished
	}
	blocks := lists.Map(m.Content, func(content jsonv.Value) *block { return beginBlock(content, reply) })
	endMessage(&m, blocks, reply)
	return nil
}

func (api) ReadStream(stream *http.Response, reply *wire.Reply) error {
	var m message
	var blocks []*block
	byIndex := map[int]*block{}
	decoder := ssestream.NewDecoder(stream)
	for decoder.Next() {
		data := decoder.Event().Data
		if len(bytes.TrimSpace(data)) == 0 {
			continue
		}
		// Later figures are running totals, so they are decoded over the earlier ones.
		e := event{Message: &m, Usage: &m.Usage}
		if err := json.Unmarshal(data, &e); err != nil {
			return err
		}
		switch e.Type {
		case "error":
			return cmp.Or(e.Error, &wire.Failure{Message: string(data)}).Err()
		case "content_block_start":
			byIndex[e.Index] = beginBlock(e.Block, reply)
			blocks = append(blocks, byIndex[e.Index])
		case "content_block_delta":
			if b := byIndex[e.Index]; b != nil {
				b.extend(&e, reply)
			}
		case "message_delta":
			m.stop = e.Delta.stop
		case "message_stop":
			endMessage(&m, blocks, reply)
			return nil
		}
	}
	return cmp.Or(decoder.Err(), wire.ErrUnfinished)
}

func beginBlock(content jsonv.Value, reply *wire.Reply) *block {
	b := &block{fields: wire.ObjectOf(content), call: -1}
	switch b.fields.Text("type") {
	case "text":
		reply.AddText(b.fields.Text("text"))
	case "thinking":
		reply.AddThinking(b.fields.Text("thinking"))
	case "tool_use":
		input := string(b.fields.Get("input"))
		if input == "{}" { // in a stream, the deltas replace it
			input = ""
		}
		b.call = reply.AddCall(b.fields.Text("id"), b.fields.Text("name"), input)
		b.fields.Set("input", "{}") // the call holds it
	}
	return b
}

func (b *block) extend(e *event, reply *wire.Reply) {
	b.text = append(b.text, e.Delta.Text...)
	b.thinking = append(b.thinking, e.Delta.Thinking...)
	b.signature = append(b.signature, e.Delta.Signature...)
	reply.AddText(e.Delta.Text)
	reply.AddThinking(e.Delta.Thinking)
	if b.call >= 0 {
		reply.AddArgs(b.call, e.Delta.JSON)
	}
}

func (b *block) join(key string, more []byte) {
	if len(more) > 0 {
		b.fields.Set(key, wire.Quote(b.fields.Text(key)+string(more)))
	}
}

func endMessage(m *message, blocks []*block, reply *wire.Reply) {
	var native wire.List
	for _, b := range blocks {
		b.join("text", b.text)
		b.join("thinking", b.thinking)
		b.join("signature", b.signature)
		native.Add(b.fields.String())
	}
	reply.SetNative(native.String())
	reply.ID, reply.Model = m.ID, m.Model
	reply.Usage = model.Usage{
		Input: m.Usage.Input + m.Usage.CacheRead + m.Usage.CacheWrite, Output: m.Usage.Output,
		CacheRead: m.Usage.CacheRead, CacheWrite: m.Usage.CacheWrite, Reasoning: m.Usage.OutputDetails.Thinking,
	}
	switch m.Reason {
	case "max_tokens", "model_context_window_exceeded":
		reply.Stop = model.CutOff
	case "refusal":
		reply.Stop = model.Refusal
		reply.AddText(m.Details.Explanation)
	}
}
