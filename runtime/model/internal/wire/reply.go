package wire

import (
	"encoding/json"
	"strings"

	"github.com/dendronc/dendron/runtime/model"
)

// Reply gathers a reply from its parts, and passes each on to the caller's stream.
type Reply struct {
	model.Reply
	Request  *Request // which it answers
	info     model.Info
	stream   func(model.Delta)
	streamed bool // a delta has been passed on, so a retry must begin with model.Restart
	text     strings.Builder
	args     [][]byte // of each call
}

// AddText extends the text.
func (r *Reply) AddText(text string) {
	if text != "" {
		r.text.WriteString(text)
		r.emit(model.Delta{Kind: model.TextDelta, Text: text})
	}
}

// Text returns the text so far.
func (r *Reply) Text() string { return r.text.String() }

// DropText takes back the text, and with it all that has been streamed.
func (r *Reply) DropText() {
	r.text.Reset()
	r.emit(model.Delta{Kind: model.Restart})
}

// AddRefusal extends the text with the reason for a refusal, if there is one.
func (r *Reply) AddRefusal(text string) {
	if text != "" {
		r.Stop = model.Refusal
		r.AddText(text)
	}
}

// AddThinking streams thinking, which is kept only in the native message.
func (r *Reply) AddThinking(text string) {
	if text != "" {
		r.emit(model.Delta{Kind: model.ThinkingDelta, Text: text})
	}
}

// AddCall begins a call, and returns its index.
func (r *Reply) AddCall(id, name, args string) int {
	call := len(r.args)
	r.Message.Calls = append(r.Message.Calls, model.Call{ID: id, Name: name})
	r.args = append(r.args, []byte(args))
	r.emit(model.Delta{Kind: model.CallDelta, Call: call, Name: name, Text: args})
	return call
}

// AddArgs extends a call's arguments.
func (r *Reply) AddArgs(call int, args string) {
	if args != "" {
		r.args[call] = append(r.args[call], args...)
		r.emit(model.Delta{Kind: model.CallDelta, Call: call, Name: r.Message.Calls[call].Name, Text: args})
	}
}

// Args returns a call's arguments so far.
func (r *Reply) Args(call int) string { return string(r.args[call]) }

// SetNative keeps the parts of the reply that later requests must send back as they came.
func (r *Reply) SetNative(data string) {
	r.Message.Native = &model.Native{Provider: r.info.Provider.String(), Model: r.info.Name, Data: json.RawMessage(data), Form: uint8(r.Request.form)}
}

func (r *Reply) emit(delta model.Delta) {
	if r.stream != nil {
		r.streamed = true
		r.stream(delta)
	}
}

func (r *Reply) finish() *model.Reply {
	for i := range r.args {
		if len(r.args[i]) == 0 && r.Stop == model.Complete {
			r.AddArgs(i, "{}")
		}
		r.Message.Calls[i].Args = r.Args(i)
	}
	reply := r.Reply
	reply.Message.Role, reply.Message.Text = model.Assistant, r.text.String()
	return &reply
}

// Text is the content of a JSON string, or the JSON of any other value but null. Servers that imitate an API differ
// on such things as whether arguments come quoted.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || data[0] == 'n' {
		return json.Unmarshal(data, (*string)(t))
	}
	*t = Text(data)
	return nil
}
