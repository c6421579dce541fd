// Package partial fills in a generated Go value from JSON that arrives in pieces, reading each byte once.
//
// It is a recursive-descent parser that runs as a coroutine, and waits wherever it runs out of text. Records, lists
// and strings grow as they arrive; any other value appears once it is whole. What does not fit the type is skipped,
// since the finished text gets the real check. The readers of rawjson cannot serve here, as they need the whole text.
package partial

import (
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/table"
)

// maxDepth bounds the recursion. Anything deeper appears once it is whole.
const maxDepth = 64

// Parser reads one JSON value.
type Parser struct {
	text    string // what has arrived and is not yet read
	changed bool
	closed  bool
	wait    func(struct{}) bool
	resume  func() (struct{}, bool)
	stop    func()
}

// New returns a parser that fills in what into points to. With wrapped, the value is the field "result" of an object.
func New(t *table.Type, into any, wrapped bool) *Parser {
	p, v := &Parser{}, reflect.ValueOf(into).Elem()
	p.resume, p.stop = iter.Pull(func(yield func(struct{}) bool) {
		p.wait = yield
		if !wrapped {
			p.value(t, v, 0)
		} else if p.peek() == '{' {
			p.members(func(key string) {
				if key == "result" {
					p.value(t, v, 0)
				} else {
					p.raw()
				}
			})
		}
	})
	return p
}

// Write reads the next piece, and reports whether the value changed.
func (p *Parser) Write(text string) bool {
	p.text, p.changed = p.text+text, false
	if _, running := p.resume(); !running {
		p.text = ""
	}
	return p.changed
}

// Close frees the parser.
func (p *Parser) Close() { p.stop() }

// awaitPiece waits for another piece, and reports false if none will come.
func (p *Parser) awaitPiece() bool {
	p.closed = p.closed || !p.wait(struct{}{})
	return !p.closed
}

// peek returns the next byte that means anything here, or 0 at the end. It skips commas and colons as it does spaces.
func (p *Parser) peek() byte {
	for !p.closed {
		p.text = strings.TrimLeft(p.text, " \t\r\n,:")
		if p.text != "" {
			return p.text[0]
		}
		p.awaitPiece()
	}
	return 0
}

func (p *Parser) value(t *table.Type, v reflect.Value, depth int) {
	bare := t.WithoutNull() // the Go type of `T | null` is that of T, or a pointer to it
	switch next := p.peek(); {
	case depth > maxDepth:
		p.whole(t, v)
	case next == '"' && bare.Kind == table.String:
		v = allocate(v)
		var text strings.Builder
		p.quoted(func(piece string) {
			text.WriteString(piece)
			v.SetString(text.String())
			p.changed = true
		})
	case next == '{' && bare.Kind == table.Record:
		v = allocate(v)
		p.members(func(key string) {
			if i := slices.IndexFunc(bare.Fields, func(f table.Field) bool { return f.Name == key || f.Alias != "" && f.Alias == key }); i >= 0 {
				p.value(bare.Fields[i].Type, v.Field(i), depth+1)
			} else {
				p.raw()
			}
		})
	case next == '[' && bare.Kind == table.List:
		v = allocate(v)
		for p.text = p.text[1:]; p.another(); {
			v.Set(reflect.Append(v, reflect.Zero(v.Type().Elem())))
			p.value(bare.Elem, v.Index(v.Len()-1), depth+1)
		}
	default:
		p.whole(t, v)
	}
}

// whole reads a value that is of no use in part, and sets it if it passes the check.
func (p *Parser) whole(t *table.Type, v reflect.Value) {
	if checked, err := check.Result(t, p.raw()); err == nil && !p.closed {
		v.SetZero()
		bind.Decode(t, checked, v.Addr().Interface())
		p.changed = true
	}
}

// another reports whether a list or an object has more in it, and reads its end if not.
func (p *Parser) another() bool {
	next := p.peek()
	if next == '}' || next == ']' {
		p.text = p.text[1:]
		return false
	}
	return !p.closed
}

func (p *Parser) members(read func(key string)) {
	for p.text = p.text[1:]; p.another(); {
		var key string
		if json.Unmarshal(p.raw(), &key) == nil {
			read(key)
		}
	}
}

// quoted passes on the content of a string, piece by piece.
func (p *Parser) quoted(add func(string)) {
	for p.text = p.text[1:]; ; {
		end, closes := wholeCharacters(p.text)
		piece := p.text[:end]
		p.text = p.text[end:]
		if strings.Contains(piece, `\`) {
			_ = json.Unmarshal([]byte(`"`+piece+`"`), &piece) // a bad escape stays as it was written
		}
		if piece != "" {
			add(piece)
		}
		if closes {
			p.text = p.text[1:]
			return
		}
		if !p.awaitPiece() {
			return
		}
	}
}

// wholeCharacters returns how much of a string's text can be read without splitting a character or an escape.
func wholeCharacters(text string) (end int, closes bool) {
	for end < len(text) && text[end] != '"' {
		size := 1
		switch rest := text[end:]; {
		case len(rest) > 3 && rest[0] == '\\' && rest[1] == 'u' && rest[2]|0x20 == 'd' && strings.IndexByte("89abAB", rest[3]) >= 0:
			// The first half of a pair waits for the second, if there is one.
			size = 6
			if len(rest) < 8 && !strings.Contains(rest, `"`) || strings.HasPrefix(rest[min(6, len(rest)):], `\u`) {
				size = 12
			}
		case strings.HasPrefix(rest, `\u`):
			size = 6
		case rest[0] == '\\':
			size = 2
		case !utf8.FullRuneInString(rest):
			return end, false
		}
		if end+size > len(text) {
			return end, false
		}
		end += size
	}
	return end, end < len(text)
}

// raw reads one value of any kind, and returns its text.
func (p *Parser) raw() (text []byte) {
	p.peek()
	depth, quoted, escaped := 0, false, false
	for !p.closed {
		if p.text == "" {
			p.awaitPiece()
			continue
		}
		c := p.text[0]
		if len(text) > 0 && depth == 0 && !quoted && strings.IndexByte(",]} \t\r\n", c) >= 0 {
			break
		}
		text, p.text = append(text, c), p.text[1:]
		ends := false
		switch {
		case escaped:
			escaped = false
		case quoted:
			escaped, quoted, ends = c == '\\', c != '"', c == '"'
		case c == '"':
			quoted = true
		case c == '{' || c == '[':
			depth++
		case c == '}' || c == ']':
			depth, ends = depth-1, true
		}
		if ends && depth <= 0 {
			break
		}
	}
	return text
}

func allocate(v reflect.Value) reflect.Value {
	for v.SetZero(); v.Kind() == reflect.Pointer; v = v.Elem() {
		v.Set(reflect.New(v.Type().Elem()))
	}
	return v
}
