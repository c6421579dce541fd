package schema

import (
	"cmp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

// view gives the sizes of a short form of a tool, in bytes. A token is about four and a half bytes.
type view struct {
	size       int // of the whole line, unless that would leave the description less than minDoc
	parameters int
	minDoc     int
}

// Signature is one line of about 15 tokens: `search_help(query, limit?): Searches the help pages.`
func Signature(tool ir.Shown) string {
	return view{size: 72, parameters: 20, minDoc: 32}.line(tool, func(f *ir.Field) (string, bool) {
		return fieldName(f), false
	})
}

// Summary is one line of about 50 tokens, with types, that never leaves out a required parameter.
func Summary(tool ir.Shown) string {
	return view{size: 220, parameters: 130, minDoc: 80}.line(tool, func(f *ir.Field) (string, bool) {
		text := fieldName(f) + ": " + briefType(f.Type, 2)
		if f.Default != "" && !f.Default.IsNull() && len(f.Default) <= 16 {
			text += " = " + string(f.Default)
		}
		return text, f.Required()
	})
}

func (v view) line(tool ir.Shown, parameter func(*ir.Field) (text string, needed bool)) string {
	line := append(make([]byte, 0, 256), cmp.Or(tool.Tool.Alias, tool.Tool.Outside)...)
	line = append(line, '(')
	start, omitted := len(line), 0
	add := func(text string) {
		if len(line) > start {
			line = append(line, ", "...)
		}
		line = append(line, text...)
	}
	for _, optional := range [...]bool{false, true} {
		for _, f := range tool.Params.Underlying().Fields {
			if f.Required() == optional {
				continue
			}
			if text, needed := parameter(f); needed || len(line) == start || omitted == 0 && len(line)-start+len(text) <= v.parameters {
				add(text)
			} else {
				omitted++
			}
		}
	}
	if omitted > 0 {
		add("+" + strconv.Itoa(omitted))
	}
	line = append(line, ')')
	if doc := opening(tool.Tool.Doc, max(v.size-len(line), v.minDoc)); doc != "" {
		line = append(append(line, ": "...), doc...)
	}
	return string(line)
}

func fieldName(f *ir.Field) string {
	name := cmp.Or(f.Alias, f.Outside)
	if !f.Required() {
		return name + "?"
	}
	return name
}

// briefType names a type, and looks so many levels into it.
func briefType(t *ir.Type, levels int) string {
	t = t.Underlying()
	switch {
	case t.Kind == ir.Literal:
		return t.Value.Brief()
	case t.Kind == ir.Enum:
		return briefList(len(t.Members), "|", func(i int) string { return strconv.Quote(t.Members[i].Outside) })
	case t.Kind == ir.Union && levels > 0:
		return briefList(len(t.Variants), "|", func(i int) string { return briefType(t.Variants[i], levels-1) })
	case t.Kind == ir.List && levels > 0:
		return "[" + briefType(t.Elem, levels-1) + "]"
	case t.Kind == ir.Record && levels > 0 && len(t.Fields) > 0:
		return "{" + briefList(len(t.Fields), ", ", func(i int) string { return fieldName(t.Fields[i]) }) + "}"
	case t.Kind == ir.Record || t.Kind == ir.Map:
		return "object"
	case t.Kind == ir.Union:
		return "json"
	default:
		return t.Kind.String()
	}
}

func briefList(count int, separator string, item func(int) string) string {
	const maxSize = 40
	text := ""
	for i := range count {
		switch next := item(i); {
		case i == 0:
			text = next
		case len(text)+len(next) > maxSize:
			return text + separator + "…"
		case next != text:
			text += separator + next
		}
	}
	return text
}

// opening returns a description's first paragraph on one line: the whole sentences that fit, or else the words that do.
func opening(doc string, room int) string {
	doc, _, _ = strings.Cut(strings.TrimSpace(doc), "\n\n")
	var text []byte
	sentences := 0
	for word := range strings.FieldsSeq(doc) {
		if len(text)+len(word) > room {
			if sentences > 0 {
				return string(text[:sentences])
			}
			if len(text) < room/2 { // a script without spaces, or a long address
				cut := room - len(text)
				for cut > 0 && !utf8.RuneStart(word[cut]) {
					cut--
				}
				text = append(text, word[:cut]...)
			}
			return strings.TrimRight(string(text), " ,;:") + "…"
		}
		text = append(text, word...)
		if last := word[len(word)-1]; (last == '.' || last == '!' || last == '?') && strings.Count(word, ".") <= 1 {
			sentences = len(text)
		}
		text = append(text, ' ')
	}
	return strings.TrimSuffix(string(text), " ")
}
