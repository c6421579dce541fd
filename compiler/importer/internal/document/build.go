package document

import (
	"strconv"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// NewBool returns true or false.
func NewBool(value bool) *Node { return &Node{kind: jsonv.BoolKind, text: strconv.FormatBool(value)} }

// With returns a copy of an object in which a key has this value. A nil value leaves the key out.
// The copy shares its other values with the original, and a nil object counts as an empty one.
func (n *Node) With(key string, value *Node) *Node {
	copied := NewObject()
	for name, member := range n.Members() {
		if name != key || value != nil {
			copied.Set(name, member)
		}
	}
	if value != nil {
		copied.Set(key, value)
	}
	return copied
}

// ObjectOf returns an object with one key.
func ObjectOf(key string, value *Node) *Node { return NewObject().With(key, value) }
