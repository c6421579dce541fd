package rawjson

import (
	"strings"

	"github.com/go-faster/jx"
)

// Cursor steps through valid JSON, and may panic on any other text. What it returns shares memory with the text.
// A copy of a Cursor can look ahead without moving the original.
type Cursor struct {
	text string
	at   int
}

// NewCursor returns a cursor at the start of a value.
func NewCursor(valid string) Cursor { return Cursor{text: valid} }

// Peek returns the first byte of the next token.
func (c *Cursor) Peek() byte {
	for c.text[c.at] <= ' ' {
		c.at++
	}
	return c.text[c.at]
}

// Offset returns how much of the text lies behind the cursor.
func (c *Cursor) Offset() int { return c.at }

// More moves to the next element, from the start of a list or an object or from the end of an element.
// After the last one it leaves the list or the object, and returns false.
func (c *Cursor) More() bool {
	mark := c.Peek()
	c.at++
	if mark != '[' && mark != '{' {
		return mark == ','
	}
	if next := c.Peek(); next == ']' || next == '}' {
		c.at++
		return false
	}
	return true
}

// Key reads a member's key, and moves to its value.
func (c *Cursor) Key() string {
	key := c.Text()
	c.Peek()
	c.at += len(":")
	return key
}

// Text reads a string, and returns its content.
func (c *Cursor) Text() string {
	const maxScanned = 24 // for a string this short, one plain loop beats the two searches of the general case
	c.Peek()
	rest := c.text[c.at+1:]
	for i := 0; i < min(len(rest), maxScanned) && rest[i] != '\\'; i++ {
		if rest[i] == '"' {
			c.at += i + len(`""`)
			return rest[:i]
		}
	}
	return Unquote(c.Value())
}

// Value reads a value of any kind, and returns its text.
func (c *Cursor) Value() string {
	first := c.Peek()
	start := c.at
	switch first {
	case '"':
		c.at = stringEnd(c.text, start)
	case '[', '{':
		c.at = bracketsEnd(c.text, start)
	default:
		c.at = wordEnd(c.text, start)
	}
	return c.text[start:c.at]
}

// Unquote returns the content of a valid JSON string. It allocates only if there are escapes, and then once.
func Unquote(quoted string) string {
	if strings.IndexByte(quoted, '\\') < 0 {
		return quoted[1 : len(quoted)-1]
	}
	content, err := jx.DecodeBytes(borrowBytes(quoted)).StrAppend(make([]byte, 0, len(quoted)))
	if err != nil {
		panic(err)
	}
	return Borrow(content)
}

// stringEnd returns the offset just past the string that opens at start.
func stringEnd(text string, start int) int {
	for end := start + 1; ; {
		quote := strings.IndexByte(text[end:], '"')
		if quote < 0 {
			return len(text)
		}
		end += quote + 1
		backslashes := 0
		for text[end-2-backslashes] == '\\' {
			backslashes++
		}
		if backslashes%2 == 0 {
			return end
		}
	}
}

// bracketsEnd returns the offset just past the list or the object that opens at start.
func bracketsEnd(text string, start int) int {
	for i, depth := start, 0; ; i++ {
		switch text[i] {
		case '"':
			i = stringEnd(text, i) - 1
		case '[', '{':
			depth++
		case ']', '}':
			depth--
			if depth == 0 {
				return i + 1
			}
		}
	}
}

// wordEnd returns the offset just past the number, true, false or null at start.
func wordEnd(text string, start int) int {
	for i := start; i < len(text); i++ {
		if b := text[i]; b <= ',' && b != '+' || b == ']' || b == '}' {
			return i
		}
	}
	return len(text)
}
