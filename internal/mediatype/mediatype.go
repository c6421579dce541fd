// Package mediatype lets the importer, the compiler and the runtime agree on what a media type says about a request.
package mediatype

import (
	"encoding/hex"
	"mime"
	"strings"
)

// The usual media types of a body.
const (
	JSONType      = "application/json"
	FormType      = "application/x-www-form-urlencoded"
	MultipartType = "multipart/form-data"
	BytesType     = "application/octet-stream"
)

// Kind says how a value is written in a media type.
type Kind uint8

// The kinds of media type.
const (
	Opaque Kind = iota // only as text or bytes that the caller gives
	JSON
	YAML  // as JSON, which YAML includes
	Lines // a line of JSON for each item
	Form
	Multipart
)

// KindOf returns the kind of a media type, which may have parameters.
func KindOf(media string) Kind {
	base := Base(media)
	switch syntax := base[strings.LastIndexAny(base, "/+")+1:]; {
	case base == FormType:
		return Form
	case strings.HasPrefix(base, "multipart/"):
		return Multipart
	case syntax == "json" || syntax == "x-json" || strings.HasPrefix(syntax, "x-amz-json"):
		return JSON
	case syntax == "yaml" || syntax == "x-yaml":
		return YAML
	case syntax == "jsonl" || syntax == "ndjson" || syntax == "x-ndjson":
		return Lines
	}
	return Opaque
}

// HasFields reports whether a body of this kind is a series of names and values.
func (k Kind) HasFields() bool { return k == Form || k == Multipart }

// Base returns a media type in small letters, without its parameters.
func Base(media string) string {
	base, _, _ := strings.Cut(media, ";")
	return strings.ToLower(strings.TrimSpace(base))
}

// Valid reports whether text is one media type, or one range such as image/*.
func Valid(text string) bool {
	base, _, err := mime.ParseMediaType(text)
	return err == nil && strings.Contains(base, "/") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r > '~' })
}

// Choices splits a list such as "image/png, text/*".
func Choices(list string) []string {
	if Valid(list) { // any comma is inside a parameter
		return []string{list}
	}
	choices := strings.Split(list, ",")
	for i, choice := range choices {
		choices[i] = strings.TrimSpace(choice)
	}
	return choices
}

// IsRange reports whether a media type stands for many, as image/* does.
func IsRange(media string) bool { return strings.Contains(Base(media), "*") }

// IsOne reports whether a list of media types leaves no choice.
func IsOne(list string) bool { return Valid(list) && !IsRange(list) }

// Covers reports whether a media type is the given one, or lies in the given range.
func Covers(choice, media string) bool {
	choice, media = Base(choice), Base(media)
	prefix, suffix, isRange := strings.Cut(choice, "*")
	return choice == media || choice == "*/*" || isRange && strings.HasPrefix(media, prefix) && strings.HasSuffix(media, suffix)
}

// Default returns the type of a file that names none, or "" if the list has none to give it.
func Default(list string) string {
	for _, choice := range Choices(list) {
		switch {
		case choice == "" || IsRange(choice) && Covers(choice, BytesType):
			return BytesType
		case !IsRange(choice):
			return choice
		}
	}
	return ""
}

// FitsPart reports whether every server reads a part's name, or its file's, as it was written. They disagree on how a
// quote is escaped, and some look for the next name after a semicolon even inside quotes, or decode "=?" or "%41".
func FitsPart(name string) bool {
	for _, rest := range strings.Split(name, "%")[1:] {
		if _, err := hex.DecodeString(rest[:min(2, len(rest))]); err == nil && rest != "" {
			return false
		}
	}
	return name != "" && !strings.Contains(name, "=?") &&
		!strings.ContainsFunc(name, func(r rune) bool { return r < ' ' || r == 0x7f || r == '"' || r == '\\' || r == ';' })
}
