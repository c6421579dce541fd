package check

import (
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
	"unicode/utf8"
	"unsafe"

	"github.com/go-faster/jx"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// node is one value in the outline. Its items or members follow it directly.
type node struct {
	key        int32 // where a member's quoted key starts in the text
	start, end int32
	parent     int32 // none for the root; the string node for JSON that was sent as a string
	next       int32 // the first node that is not part of this one
	verdicts   int32 // one more than the index of the latest verdict on it
	unquoted   int32 // of a string: the JSON that it holds, none if it holds none, 0 if that is not known yet
	kind       jsonv.Kind
	escapedKey bool
}

const none = -1

// fault is why text could not be parsed.
type fault uint8

const (
	noFault fault = iota
	badSyntax
	badUnicode
	tooDeep
	repeatedKey // of the last node
)

func (c *checker) slice(from, to int32) string {
	part := c.text[from:to]
	return unsafe.String(unsafe.SliceData(part), len(part))
}

func (c *checker) json(n int32) jsonv.Value {
	return jsonv.Value(c.slice(c.nodes[n].start, c.nodes[n].end))
}

// spelledKey returns a member's key without its quotes. Equal keys are spelled alike.
func (c *checker) spelledKey(n int32) string { return c.slice(c.nodes[n].key+1, c.nodes[n].start-2) }

func (c *checker) key(n int32) string {
	if at := &c.nodes[n]; at.escapedKey {
		return jsonv.Value(c.slice(at.key, at.start-1)).Text()
	}
	return c.spelledKey(n)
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
func (c *checker) read(raw []byte) bool {
	if len(raw) > c.maxSize {
		return c.add(Problem{Rule: "size", Message: "must be at most " + strconv.Itoa(c.maxSize>>20) +
			" MiB, but is " + strconv.Itoa(len(raw)) + " bytes"})
	}
	f := c.parse(raw, node{parent: none}, 0)
	return f == noFault || c.reportFault(f, raw, "")
}

// parse appends one JSON text to the outline.
func (c *checker) parse(raw []byte, root node, depth int) fault {
	if !utf8.Valid(raw) || c.repair && bytes.Contains(raw, []byte(`\u`)) && hasLoneSurrogate(raw) {
		return badUnicode
	}
	d := &c.decoder
	d.ResetBytes(raw)
	c.text = slices.Grow(c.text, len(raw))
	c.push(root)
	if f := c.parseValue(depth); f != noFault {
		return f
	}
	if d.Next() != jx.Invalid || d.Skip() != io.EOF { //nolint:errorlint // a wrapped one would mean a broken token
		return badSyntax
	}
	return noFault
}

// push triples the outline when it is full; append alone would copy a large one many times over.
func (c *checker) push(n node) {
	if len(c.nodes) == cap(c.nodes) {
		c.nodes = slices.Grow(c.nodes, 2*len(c.nodes))
	}
	c.nodes = append(c.nodes, n)
}

// parseValue reads a value into the last node.
func (c *checker) parseValue(depth int) fault {
	n, start := int32(len(c.nodes)-1), int32(len(c.text))
	c.nodes[n].start = start
	switch token := c.decoder.Next(); {
	case token != jx.Array && token != jx.Object:
		raw, err := c.decoder.Raw()
		if err != nil {
			return badSyntax
		}
		for raw[0] <= ' ' {
			raw = raw[1:]
		}
		c.text = append(c.text, raw...)
		c.nodes[n].kind = jsonv.Value(unsafe.String(&raw[0], 1)).Kind()
	case depth >= MaxDepth && !c.noteVariants:
		return tooDeep
	case token == jx.Array:
		if f := c.parseList(n, depth+1); f != noFault {
			return f
		}
	default:
		if f := c.parseObject(n, depth+1); f != noFault {
			return f
		}
	}
	at := &c.nodes[n]
	at.end, at.next = int32(len(c.text)), int32(len(c.nodes))
	return noFault
}

func (c *checker) parseList(n int32, depth int) fault {
	c.nodes[n].kind = jsonv.ListKind
	c.text = append(c.text, '[')
	items, err := c.decoder.ArrIter()
	for first := true; err == nil && items.Next(); first = false {
		if !first {
			c.text = append(c.text, ',')
		}
		c.push(node{parent: n})
		if f := c.parseValue(depth); f != noFault {
			return f
		}
	}
	if err != nil || items.Err() != nil {
		return badSyntax
	}
	c.text = append(c.text, ']')
	return noFault
}

func (c *checker) parseObject(n int32, depth int) fault {
	c.nodes[n].kind = jsonv.ObjectKind
	c.text = append(c.text, '{')
	var keys keySet
	members, err := c.decoder.ObjIter()
	for first := true; err == nil && members.Next(); first = false {
		if !first {
			c.text = append(c.text, ',')
		}
		c.push(c.member(n, members.Key()))
		if !keys.add(c, n, members.Key()) {
			return repeatedKey
		}
		if f := c.parseValue(depth); f != noFault {
			return f
		}
	}
	if err != nil || members.Err() != nil {
		return badSyntax
	}
	c.text = append(c.text, '}')
	return noFault
}

// member appends a key to the text, and returns the node for its value.
func (c *checker) member(parent int32, key []byte) node {
	at := len(c.text)
	c.text = appendKey(c.text, unsafe.String(unsafe.SliceData(key), len(key)))
	return node{parent: parent, key: int32(at), start: int32(len(c.text)), escapedKey: len(c.text)-at != len(key)+3}
}

func appendKey(out []byte, key string) []byte {
	for i := range len(key) {
		if c := key[i]; c <= '\\' && (c < ' ' || c == '"' || c == '\\') {
			return append(append(out, jsonv.Text(key)...), ':')
		}
	}
	return append(append(append(out, '"'), key...), '"', ':')
}

// keySet finds repeated keys: in a small object by comparing those that look alike, and in a large one with a map.
type keySet struct {
	count int
	looks uint64
	many  map[string]struct{}
}

// add reports whether key, which belongs to the last node, is new to its object.
func (s *keySet) add(c *checker, object int32, key []byte) bool {
	const few = 32
	s.count++
	if s.count < few && len(key) > 0 {
		look := uint64(1) << ((uint(len(key)) + 3*uint(key[0]) + 7*uint(key[len(key)-1])) % 64)
		if s.looks&look == 0 {
			s.looks |= look
			return true
		}
	}
	last := int32(len(c.nodes) - 1)
	spelled := c.spelledKey(last)
	if s.count > few {
		s.many[spelled] = struct{}{}
		return len(s.many) == s.count
	}
	if s.count == few {
		s.many = map[string]struct{}{spelled: {}}
	}
	for m := object + 1; m < last; m = c.nodes[m].next {
		if c.spelledKey(m) == spelled {
			return false
		}
		if s.many != nil {
			s.many[c.spelledKey(m)] = struct{}{}
		}
	}
	return true
}

// hasLoneSurrogate looks for an escape such as \ud83d without its other half, which would reach a Go handler as U+FFFD.
func hasLoneSurrogate(raw []byte) bool {
	for {
		i := bytes.IndexByte(raw, '\\')
		if i < 0 || i+2 > len(raw) {
			return false
		}
		first, used := escapedRune(raw[i:]), 2
		if utf16.IsSurrogate(first) && i+12 <= len(raw) {
			used = 12
			if utf16.DecodeRune(first, escapedRune(raw[i+6:])) == utf8.RuneError {
				return true
			}
		} else if utf16.IsSurrogate(first) {
			return bytes.IndexByte(raw[i:], '"') >= 0 // or else the text was cut off between the halves
		}
		raw = raw[i+used:]
	}
}

// escapedRune reads a leading \uXXXX that may be a surrogate. It gives 0 for anything else.
func escapedRune(raw []byte) rune {
	if len(raw) < 6 || raw[0] != '\\' || raw[1] != 'u' || raw[2]|0x20 != 'd' {
		return 0
	}
	n, _ := strconv.ParseUint(string(raw[2:6]), 16, 16) // the tokenizer refuses bad digits
	return rune(n)
}

func (c *checker) reportFault(f fault, raw []byte, path string) bool {
	switch f {
	case badUnicode:
		return c.add(Problem{Path: path, Rule: "syntax", Message: "must be valid UTF-8, with no half of a surrogate pair"})
	case tooDeep:
		return c.add(Problem{Path: path, Rule: "depth", Message: "must be nested at most " + strconv.Itoa(MaxDepth) + " deep"})
	case repeatedKey:
		return c.add(Problem{Path: c.path(int32(len(c.nodes) - 1)), Rule: "duplicate", Message: "duplicate key; send it once"})
	}
	// The standard library words syntax errors better than the tokenizer does.
	message := "not valid JSON"
	raw = bytes.TrimRight(raw, "\r\n") // or a string that is cut off would be blamed on the line end after it
	switch bad, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(raw, new(json.RawMessage))); {
	case len(bytes.TrimSpace(raw)) == 0:
		message += ": it is empty"
	case ok && strings.HasPrefix(bad.Error(), "unexpected end"):
		message += ": it is cut off after " + ending(raw)
	case ok:
		message += ": " + bad.Error() + ", at the end of " + ending(raw[:bad.Offset])
	}
	return c.add(Problem{Path: path, Rule: "syntax", Message: message})
}

// ending quotes the last few bytes of text.
func ending(text []byte) string {
	const most = 40
	end := strings.Join(strings.Fields(strings.ToValidUTF8(string(text[max(0, len(text)-most):]), "")), " ")
	if len(text) > most {
		end = "…" + end
	}
	if !strconv.CanBackquote(end) {
		return strconv.Quote(end)
	}
	return "`" + end + "`"
}
