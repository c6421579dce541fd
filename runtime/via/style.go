package via

// This file writes a value as one text. What is nested deeper than a style goes is written as JSON.

import (
	"fmt"
	"net/url"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// parts returns the items of a list, the keys and values of an object, or the one text of any other value.
func (a argument) parts() (parts []string) {
	switch kind := a.value.Kind(); {
	case kind == jsonv.NullKind:
	case a.style.Layout == table.AsJSON && a.place == table.InHeader:
		parts = append(parts, asciiJSON(a.value))
	case a.style.Layout == table.AsJSON:
		parts = append(parts, string(a.value))
	case kind == jsonv.ListKind:
		for item := range a.value.Items() {
			parts = append(parts, item.Plain())
		}
	case kind == jsonv.ObjectKind:
		for key, member := range a.value.Members() {
			parts = append(parts, key, member.Plain())
		}
	default:
		parts = append(parts, a.value.Plain())
	}
	return parts
}

func (a argument) hasSeveralParts() bool {
	return a.style.Layout != table.AsJSON && (a.value.Kind() == jsonv.ListKind || a.value.Kind() == jsonv.ObjectKind)
}

// separator returns what stands between the parts, and what an error calls it.
func (a argument) separator() (text, name string) {
	switch layout := a.style.Layout; {
	case layout == table.Spaces:
		return " ", "a space"
	case layout == table.Pipes:
		return "|", `a "|"`
	case layout == table.Tabs:
		return "\t", "a tab"
	case layout == table.Label && a.style.Exploded:
		return ".", "a dot"
	}
	return ",", "a comma"
}

// isKey reports whether the part at an index is followed by "=" in place of the separator.
func (a argument) isKey(i int) bool {
	return a.style.Exploded && a.value.Kind() == jsonv.ObjectKind && i%2 == 0
}

// joined escapes the parts, and puts the separator between them.
func (a argument) joined(escape func(string) string) string {
	separator, _ := a.separator()
	if separator != "," { // an address cannot hold the others
		separator = escape(separator)
	}
	var text strings.Builder
	for i, part := range a.parts() {
		switch {
		case i == 0:
		case a.isKey(i - 1):
			text.WriteString("=")
		default:
			text.WriteString(separator)
		}
		text.WriteString(escape(part))
	}
	return text.String()
}

// checkParts refuses a part that would be read as two.
func (a argument) checkParts(escaped bool) error {
	separator, name := a.separator()
	// Only a comma differs from its escape. Many servers unescape before they split, so an object does not rely on
	// that, lest a value set another key; but the usual style of a path always has.
	reliesOnEscape := escaped && separator == "," && (a.value.Kind() == jsonv.ListKind || a.style == table.Style{})
	if !a.hasSeveralParts() || reliesOnEscape {
		return nil
	}
	for i, part := range a.parts() {
		switch {
		case strings.Contains(part, separator):
			return fmt.Errorf("%s is sent with %s between its parts, so no part can hold %[2]s", a.name, name)
		case a.isKey(i) && strings.Contains(part, "="):
			return fmt.Errorf(`%s is sent with "=" after each key, so no key can hold one`, a.name)
		}
	}
	return nil
}

// escape keeps the reserved characters if the style says to, but for those that would end the value or change it.
func (a argument) escape(text string) string {
	text = escape(text)
	if !a.style.Reserved {
		return text
	}
	kept := ":@!$'()*"
	if a.place != table.InPath {
		kept += "/?"
	}
	if !a.hasSeveralParts() && a.place != table.InCookie {
		kept += ","
	}
	for _, r := range kept {
		text = strings.ReplaceAll(text, escape(string(r)), string(r))
	}
	return text
}

// escape leaves only the characters that have no meaning in any part of a request.
func escape(text string) string { return strings.ReplaceAll(url.QueryEscape(text), "+", "%20") }

func unescaped(text string) string { return text }

// asciiJSON spells a value so that it reads the same in whichever character set a server takes a header to be.
func asciiJSON(value jsonv.Value) string {
	var text []byte
	for _, r := range string(value) {
		if r < unicode.MaxASCII {
			text = append(text, byte(r))
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			text = fmt.Appendf(text, `\u%04x`, unit)
		}
	}
	return string(text)
}
