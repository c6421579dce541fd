package recording

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/textfile"
)

// file is a text that holds JSON values one after another: a single document, JSON Lines, or what jq prints.
type file struct {
	path string
	text string

	base    int // where the value that is being read starts
	counted int // lines have been counted up to this offset
	breaks  int
}

// betweenValues has a byte-order mark, since files that were joined keep theirs.
const betweenValues = " \t\n\uFEFF"

func open(path string) (*file, error) {
	text, err := textfile.Read(path)
	return &file{path: path, text: text}, err
}

// eachValue checks the file's values in turn, and gives visit a cursor at each.
func (f *file) eachValue(visit func(*rawjson.Cursor) error) error {
	for rest := f.text; ; {
		rest = strings.TrimLeft(rest, betweenValues)
		if rest == "" {
			return nil
		}
		f.base = len(f.text) - len(rest)
		length, ok := rawjson.ValidPrefix(rest)
		if !ok {
			return f.syntaxError(rest)
		}
		cursor := rawjson.NewCursor(rest[:length])
		if err := visit(&cursor); err != nil {
			return err
		}
		rest = rest[length:]
	}
}

// eachObject is eachValue for a file of objects, which may also stand in a list.
func (f *file) eachObject(visit func(c *rawjson.Cursor, line int) error) error {
	one := func(c *rawjson.Cursor) error {
		line := f.lineOf(c)
		if c.Peek() != '{' {
			return f.errorAt(line, "expected a JSON object")
		}
		return visit(c, line)
	}
	return f.eachValue(func(c *rawjson.Cursor) error {
		if c.Peek() != '[' {
			return one(c)
		}
		for c.More() {
			if err := one(c); err != nil {
				return err
			}
		}
		return nil
	})
}

func (f *file) syntaxError(rest string) error {
	err := rawjson.SyntaxError(rest)
	first, last := f.lineAt(f.base), 0
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		last = f.lineAt(f.base + max(int(syntax.Offset)-1, 0))
	}
	if last > first {
		return f.errorAt(last, "this is not JSON: %w, in the value that begins on line %d", err, first)
	}
	return f.errorAt(first, "this is not JSON: %w", err)
}

func (f *file) errorAt(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", f.path, line, fmt.Errorf(format, args...))
}

// lineOf returns the line of a cursor's next token.
func (f *file) lineOf(c *rawjson.Cursor) int {
	c.Peek()
	return f.lineAt(f.base + c.Offset())
}

// lineAt counts from the offset that it was last asked about, which is seldom far away.
func (f *file) lineAt(offset int) int {
	if offset >= f.counted {
		f.breaks += strings.Count(f.text[f.counted:offset], "\n")
	} else {
		f.breaks -= strings.Count(f.text[offset:f.counted], "\n")
	}
	f.counted = offset
	return f.breaks + 1
}

// plain returns the content of a string, nothing for null, and the JSON text of any other value.
func plain(value string) string {
	switch {
	case value == "" || value == "null":
		return ""
	case value[0] == '"':
		return rawjson.Unquote(value)
	}
	return value
}
