package document

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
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
		return parseJSON(text)
	}
	return parseYAML(text)
}

func parseJSON(text string) (*Node, error) {
	if !rawjson.Valid(text) {
		return nil, syntaxError(text)
	}
	cursor := rawjson.NewCursor(text)
	return readJSON(&cursor, 0)
}

func syntaxError(text string) error {
	var syntax *json.SyntaxError
	if !errors.As(rawjson.SyntaxError(text), &syntax) || strings.Contains(syntax.Error(), "max depth") {
		return errTooDeep
	}
	line := 1 + strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
	return fmt.Errorf("invalid JSON on line %d: %w", line, syntax)
}

// usualKeys is as many as most objects have.
const usualKeys = 4

func readJSON(c *rawjson.Cursor, depth int) (node *Node, err error) {
	if depth > MaxDepth {
		return nil, errTooDeep
	}
	switch c.Peek() {
	case '"':
		return NewText(c.Text()), nil
	case '[':
		list := &Node{kind: jsonv.ListKind}
		for err == nil && c.More() {
			node, err = readJSON(c, depth+1)
			list.children = append(list.children, node)
		}
		return list, err
	case '{':
		object := NewObject()
		object.reserve(usualKeys)
		for err == nil && c.More() {
			key := c.Key()
			node, err = readJSON(c, depth+1)
			object.Set(key, node)
		}
		return object, err
	}
	text := c.Value()
	if text == "null" {
		return &Node{kind: jsonv.NullKind}, nil
	}
	return &Node{kind: jsonv.Value(text).Kind(), text: text}, nil
}
