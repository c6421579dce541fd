package bind

import (
	"strings"
	"unsafe"

	"github.com/go-faster/jx"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// cursor steps through JSON that is known to be valid and compact, so that its bytes are not checked twice.
type cursor struct{ rest jsonv.Value }

// more moves to the next element, from the start of a list or object or from the end of an element.
// After the last one it leaves the list or object, and returns false.
func (c *cursor) more() bool {
	mark := c.rest[0]
	if mark == '[' && c.rest[1] == ']' || mark == '{' && c.rest[1] == '}' {
		c.rest = c.rest[2:]
		return false
	}
	c.rest = c.rest[1:]
	return mark != ']' && mark != '}'
}

func (c *cursor) key() string {
	key := c.text()
	c.rest = c.rest[len(":"):]
	return key
}

func (c *cursor) text() string {
	quoted := c.rest[:strings.IndexByte(string(c.rest[1:]), '"')+len(`""`)]
	if quoted[len(quoted)-2] == '\\' { // that quote may not be the last
		return unescape(c.raw())
	}
	c.rest = c.rest[len(quoted):]
	if strings.IndexByte(string(quoted), '\\') >= 0 {
		return unescape(quoted)
	}
	return string(quoted[1 : len(quoted)-1])
}

// unescape takes one allocation. Arguments that hold a whole file come this way.
func unescape(quoted jsonv.Value) string {
	content := must(jx.DecodeBytes(lend(quoted)).StrAppend(make([]byte, 0, len(quoted))))
	return unsafe.String(unsafe.SliceData(content), len(content))
}

func lend(v jsonv.Value) []byte { return unsafe.Slice(unsafe.StringData(string(v)), len(v)) } // the tokenizer only reads

func (c *cursor) raw() jsonv.Value {
	size := 0
	if c.rest.Kind() >= jsonv.StringKind {
		size = len(must(jx.DecodeBytes(lend(c.rest)).Raw()))
	} else {
		for size < len(c.rest) && c.rest[size] != ',' && c.rest[size] != ']' && c.rest[size] != '}' {
			size++
		}
	}
	value := c.rest[:size]
	c.rest = c.rest[size:]
	return value
}
