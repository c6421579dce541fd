package check

import (
	"slices"
	"strconv"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file reads the input into c.text, which is the input without its white space, and into c.nodes, which is an
// outline of that text. The rest of the package names a value by the index of its node, which it calls n.

// node is one value in the outline. The nodes of its items or members follow it directly.
type node struct {
	key        int32 // where a member's quoted key starts in the text
	start, end int32 // of the value in the text
	parent     int32 // none for the root; the string's node for JSON that was sent as a string
	next       int32 // the first node that is not part of this one
	verdicts   int32 // one more than the index of the latest verdict on it, so that 0 means none
	unquoted   int32 // of a string: the node of the JSON that it holds, none if it holds none, 0 if that is not known yet
	kind       jsonv.Kind
	escapedKey bool
}

// none stands in the place of a node that does not exist.
const none = -1

// slice returns a part of the text, which is good until the checker is released.
func (c *checker) slice(from, to int32) string { return rawjson.Borrow(c.text[from:to]) }

func (c *checker) json(n int32) jsonv.Value {
	return jsonv.Value(c.slice(c.nodes[n].start, c.nodes[n].end))
}

// rawKey returns a member's key with its escapes, but without its quotes. Equal keys are spelled alike in c.text.
func (c *checker) rawKey(n int32) string { return c.slice(c.nodes[n].key+1, c.nodes[n].start-2) }

func (c *checker) key(n int32) string {
	if at := &c.nodes[n]; at.escapedKey {
		return rawjson.Unquote(c.slice(at.key, at.start-1))
	}
	return c.rawKey(n)
}

// children yields the items or members of n.
func (c *checker) children(n int32) func(func(int32) bool) {
	return func(yield func(int32) bool) {
		for child, end := n+1, c.nodes[n].next; child < end; child = c.nodes[child].next {
			if !yield(child) {
				return
			}
		}
	}
}

// read parses the whole input, as node 0.
func (c *checker) read(raw string) bool {
	if len(raw) > c.maxSize {
		return c.report(Problem{Rule: "size", Message: "must be at most " + strconv.Itoa(c.maxSize>>20) +
			" MiB, but is " + strconv.Itoa(len(raw)) + " bytes"})
	}
	f := c.parse(raw, node{parent: none}, 0)
	return f == noFault || c.reportFault(f, raw, "")
}

// parse appends one JSON text to the outline. Depth is the number of lists and objects that will be around it.
func (c *checker) parse(raw string, root node, depth int) fault {
	if f := c.validate(raw); f != noFault {
		return f
	}
	c.text = slices.Grow(c.text, len(raw))
	c.push(root)
	in := rawjson.NewCursor(raw)
	return c.parseValue(&in, depth)
}

// push adds a node. It triples the outline when that is full, since append alone would copy a large one many times over.
func (c *checker) push(n node) {
	if len(c.nodes) == cap(c.nodes) {
		c.nodes = slices.Grow(c.nodes, 2*len(c.nodes))
	}
	c.nodes = append(c.nodes, n)
}

// parseValue reads a value into the last node.
func (c *checker) parseValue(in *rawjson.Cursor, depth int) fault {
	n, first := int32(len(c.nodes)-1), in.Peek()
	c.text.Separate()
	start := int32(len(c.text))
	c.nodes[n].start = start
	f := noFault
	switch {
	case first != '[' && first != '{':
		c.text = append(c.text, in.Value()...)
	case depth >= MaxDepth && !c.noteVariants: // defaults may have made a checked value deeper
		return tooDeep
	case first == '[':
		f = c.parseList(in, n, depth+1)
	default:
		f = c.parseObject(in, n, depth+1)
	}
	at := &c.nodes[n]
	at.kind, at.end, at.next = jsonv.Value(c.slice(start, start+1)).Kind(), int32(len(c.text)), int32(len(c.nodes))
	return f
}

func (c *checker) parseList(in *rawjson.Cursor, n int32, depth int) fault {
	c.text.Open('[')
	for in.More() {
		c.push(node{parent: n})
		if f := c.parseValue(in, depth); f != noFault {
			return f
		}
	}
	c.text.Close(']')
	return noFault
}

func (c *checker) parseObject(in *rawjson.Cursor, n int32, depth int) fault {
	c.text.Open('{')
	var keys keySet
	for in.More() {
		key := in.Key()
		c.push(c.appendKey(n, key))
		if !keys.add(c, n, key) {
			return repeatedKey
		}
		if f := c.parseValue(in, depth); f != noFault {
			return f
		}
	}
	c.text.Close('}')
	return noFault
}

// appendKey appends a key to the text, and returns the node for its value.
func (c *checker) appendKey(parent int32, key string) node {
	c.text.Separate()
	at := len(c.text)
	c.text.Key(key)
	return node{parent: parent, key: int32(at), start: int32(len(c.text)), escapedKey: len(c.text)-at != len(key)+len(`"":`)}
}

// keySet finds repeated keys without allocating for a small object. There, each key sets one bit of a filter, and
// is compared with the earlier keys only if its bit was set already. A large object gets a map.
type keySet struct {
	count  int
	filter uint64
	many   map[string]struct{}
}

// add reports whether key, which belongs to the last node, is new to its object.
func (s *keySet) add(c *checker, object int32, key string) bool {
	const minMapped = 32
	s.count++
	if s.count < minMapped && len(key) > 0 {
		bit := uint64(1) << ((uint(len(key)) + 3*uint(key[0]) + 7*uint(key[len(key)-1])) % 64)
		if s.filter&bit == 0 {
			s.filter |= bit
			return true
		}
	}
	last := int32(len(c.nodes) - 1)
	spelled := c.rawKey(last)
	if s.count > minMapped {
		s.many[spelled] = struct{}{}
		return len(s.many) == s.count
	}
	if s.count == minMapped {
		s.many = map[string]struct{}{spelled: {}}
	}
	for m := object + 1; m < last; m = c.nodes[m].next {
		if c.rawKey(m) == spelled {
			return false
		}
		if s.many != nil {
			s.many[c.rawKey(m)] = struct{}{}
		}
	}
	return true
}
