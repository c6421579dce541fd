// Package document reads JSON and YAML into one tree that keeps the order of keys and every digit.
//
// Unlike a jsonv.Value, a node has an identity and finds a key in constant time, which following references needs.
package document

import (
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Limits on a document.
const (
	MaxBytes = 256 << 20
	MaxDepth = 512
)

// Node is a JSON value. A nil Node stands for an absent one, and every method accepts it.
type Node struct {
	kind     jsonv.Kind
	text     string // a string's content, or the spelling of another scalar
	keys     []string
	children []*Node
	index    map[string]int // of an object with many keys
}

const indexedFrom = 16

// NewText returns a string.
func NewText(text string) *Node { return &Node{kind: jsonv.StringKind, text: text} }

// NewList returns a list.
func NewList(items ...*Node) *Node { return &Node{kind: jsonv.ListKind, children: items} }

// NewObject returns an empty object.
func NewObject() *Node { return &Node{kind: jsonv.ObjectKind} }

// reserve makes room in an empty object.
func (n *Node) reserve(keys int) {
	n.keys, n.children = make([]string, 0, keys), make([]*Node, 0, keys)
}

// Set gives an object a key. A key that it has already keeps its place and takes the new value.
func (n *Node) Set(key string, value *Node) {
	if i := n.find(key); i >= 0 {
		n.children[i] = value
		return
	}
	n.keys, n.children = append(n.keys, key), append(n.children, value)
	switch {
	case n.index != nil:
		n.index[key] = len(n.keys) - 1
	case len(n.keys) == indexedFrom:
		n.index = make(map[string]int, 2*indexedFrom)
		for i, key := range n.keys {
			n.index[key] = i
		}
	}
}

func (n *Node) find(key string) int {
	if n.index == nil {
		return slices.Index(n.keys, key)
	}
	if i, ok := n.index[key]; ok {
		return i
	}
	return -1
}

// Is reports whether the node is present and of that kind.
func (n *Node) Is(kind jsonv.Kind) bool { return n != nil && n.kind == kind }

// IsObject reports whether the node is an object.
func (n *Node) IsObject() bool { return n.Is(jsonv.ObjectKind) }

// IsList reports whether the node is a list.
func (n *Node) IsList() bool { return n.Is(jsonv.ListKind) }

// IsTrue reports whether the node is true.
func (n *Node) IsTrue() bool { return n.Is(jsonv.BoolKind) && n.text == "true" }

// IsFalse reports whether the node is false.
func (n *Node) IsFalse() bool { return n.Is(jsonv.BoolKind) && n.text == "false" }

// Given reports whether the node is present and not null.
func (n *Node) Given() bool { return n != nil && n.kind != jsonv.NullKind }

// Get returns an object's value for a key.
func (n *Node) Get(key string) *Node {
	if n == nil {
		return nil
	}
	if i := n.find(key); i >= 0 {
		return n.children[i]
	}
	return nil
}

// Text returns a string's content, the spelling of a number or a boolean, and otherwise "".
func (n *Node) Text() string {
	if n == nil {
		return ""
	}
	return n.text
}

// Len returns the number of a list's items or an object's keys.
func (n *Node) Len() int {
	if n == nil {
		return 0
	}
	return len(n.children)
}

// Items returns a list's items.
func (n *Node) Items() []*Node {
	if !n.IsList() {
		return nil
	}
	return n.children
}

// Members yields an object's keys and values in order.
func (n *Node) Members() iter.Seq2[string, *Node] {
	return func(yield func(string, *Node) bool) {
		if n == nil {
			return
		}
		for i, key := range n.keys {
			if !yield(key, n.children[i]) {
				return
			}
		}
	}
}

// Pointer follows a JSON Pointer such as "/a/0".
func (n *Node) Pointer(pointer string) *Node {
	for _, token := range strings.Split(pointer, "/")[1:] {
		if !n.IsList() {
			n = n.Get(Unescape(token))
		} else if i, err := strconv.Atoi(token); err == nil && i >= 0 && i < n.Len() {
			n = n.children[i]
		} else {
			return nil
		}
	}
	return n
}

// Unescape returns the key that one token of a JSON Pointer stands for.
func Unescape(token string) string {
	return strings.ReplaceAll(strings.ReplaceAll(token, "~1", "/"), "~0", "~")
}

// JSON returns the node as JSON text.
func (n *Node) JSON() jsonv.Value {
	switch {
	case n == nil:
		return ""
	case n.kind == jsonv.NullKind:
		return jsonv.Null
	case n.kind == jsonv.StringKind:
		return jsonv.Text(n.text)
	case n.kind == jsonv.ListKind:
		items := make([]jsonv.Value, len(n.children))
		for i, child := range n.children {
			items[i] = child.JSON()
		}
		return jsonv.List(items...)
	case n.kind == jsonv.ObjectKind:
		members := make([]jsonv.Member, len(n.children))
		for i, child := range n.children {
			members[i] = jsonv.Member{Key: n.keys[i], Value: child.JSON()}
		}
		return jsonv.Object(members...)
	}
	return jsonv.Value(n.text)
}
