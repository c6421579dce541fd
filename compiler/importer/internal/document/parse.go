package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/go-faster/jx"

	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var errTooDeep = fmt.Errorf("the document nests deeper than the limit of %d levels", MaxDepth)

// Parse reads a document: as JSON if it opens with a bracket, and otherwise as YAML.
func Parse(data []byte) (*Node, error) {
	if len(data) > MaxBytes {
		return nil, fmt.Errorf("the document is larger than the limit of %d MiB", MaxBytes>>20)
	}
	text, err := textfile.Decode(data)
	if err != nil {
		return nil, err
	}
	switch start := strings.TrimSpace(text); {
	case start == "":
		return nil, errors.New("the document is empty")
	case start[0] == '{' || start[0] == '[':
		return parseJSON([]byte(text))
	}
	return parseYAML([]byte(text))
}

func parseJSON(text []byte) (*Node, error) {
	if !jx.Valid(text) {
		return nil, syntaxError(text)
	}
	return readJSON(jx.DecodeBytes(text), 0)
}

// syntaxError asks encoding/json, whose errors say where the mistake is.
func syntaxError(text []byte) error {
	var syntax *json.SyntaxError
	if !errors.As(json.Unmarshal(text, new(json.RawMessage)), &syntax) || strings.Contains(syntax.Error(), "max depth") {
		return errTooDeep
	}
	line := 1 + strings.Count(string(text[:max(syntax.Offset-1, 0)]), "\n")
	return fmt.Errorf("invalid JSON on line %d: %w", line, syntax)
}

func readJSON(d *jx.Decoder, depth int) (*Node, error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	switch d.Next() {
	case jx.String:
		text, err := d.Str()
		return NewText(text), err
	case jx.Array:
		list := &Node{kind: jsonv.ListKind}
		items, err := d.ArrIter()
		for err == nil && items.Next() {
			var item *Node
			item, err = readJSON(d, depth+1)
			list.children = append(list.children, item)
		}
		return list, err
	case jx.Object:
		object := NewObject()
		members, err := d.ObjIter()
		for err == nil && members.Next() {
			key := string(members.Key())
			var value *Node
			value, err = readJSON(d, depth+1)
			object.Set(key, value)
		}
		return object, err
	case jx.Null:
		return &Node{kind: jsonv.NullKind}, d.Null()
	}
	raw, err := d.Raw()
	text := strings.TrimSpace(string(raw))
	return &Node{kind: jsonv.Value(text).Kind(), text: text}, err
}
