package openaichat

import (
	"encoding/json"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// content is what a message says. OpenAI sends a string, and Mistral, Databricks and others a list of parts.
type content struct{ text, thinking, refusal string }

// UnmarshalJSON implements json.Unmarshaler.
func (c *content) UnmarshalJSON(data []byte) error {
	if data[0] != '[' {
		return (*wire.Text)(&c.text).UnmarshalJSON(data)
	}
	parts, err := jsonv.Parse(data)
	if err != nil {
		return err
	}
	for raw := range parts.Items() {
		switch part := wire.ObjectOf(raw); part.Text("type") {
		case "thinking", "reasoning":
			c.thinking += textIn(part.Get("thinking")) + textIn(part.Get("summary")) + textIn(raw)
		case "refusal":
			c.refusal += part.Text("refusal")
		default:
			c.text += textIn(raw)
		}
	}
	return nil
}

// textIn returns the text of a string, of a part, or of a list of those.
func textIn(value jsonv.Value) (text string) {
	switch value.Kind() {
	case jsonv.StringKind:
		return value.Text()
	case jsonv.ListKind:
		for item := range value.Items() {
			text += textIn(item)
		}
		return text
	}
	return wire.ObjectOf(value).Text("text")
}

// reasoningDetails are the signed blocks that OpenRouter passes on from the model behind it, and must be sent back.
type reasoningDetails []*reasoningBlock

type reasoningBlock struct {
	fields  wire.Object
	textKey string // of the field that a stream sends in pieces; "" if the block comes whole
	text    []byte
}

var streamedFields = map[string]string{"reasoning.text": "text", "reasoning.summary": "summary"}

// add takes the blocks of a message or a delta. It joins the pieces of a block, since a signature covers the whole.
func (d *reasoningDetails) add(raw json.RawMessage) {
	if len(raw) == 0 {
		return
	}
	pieces, err := jsonv.Parse(raw)
	if err != nil || pieces.Kind() != jsonv.ListKind {
		return
	}
	for item := range pieces.Items() {
		piece := wire.ObjectOf(item)
		if len(*d) == 0 || !(*d)[len(*d)-1].goesOnWith(piece) {
			*d = append(*d, &reasoningBlock{textKey: streamedFields[piece.Text("type")]})
		}
		block := (*d)[len(*d)-1]
		block.text = append(block.text, piece.Text(block.textKey)...)
		for _, field := range piece {
			if !field.Value.IsNull() && field.Value != `""` || block.fields.Get(field.Key) == "" {
				block.fields.Set(field.Key, string(field.Value))
			}
		}
	}
}

func (b *reasoningBlock) goesOnWith(piece wire.Object) bool {
	return b.textKey != "" && b.fields.Text("signature") == "" &&
		b.fields.Get("type") == piece.Get("type") && b.fields.Get("index") == piece.Get("index")
}

func (d reasoningDetails) String() string {
	var list wire.List
	for _, block := range d {
		if len(block.text) > 0 {
			block.fields.Set(block.textKey, wire.Quote(string(block.text)))
		}
		list.Add(block.fields.String())
	}
	return list.String()
}
