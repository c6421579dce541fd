// Package goname holds the one rule by which Dendron names become Go names.
//
// Two types, two handler-backed tools, two fields of a record or two members of an enum collide when Exported gives
// them the same name. Nothing else does: the generator moves the names that it derives out of the way.
package goname

import (
	"go/token"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/words"
)

// Exported returns the exported Go name: order_id and orderId give OrderID. A name that cannot start with a
// capital, such as 注文 or _2fa, gets an X in front.
func Exported(name string) string {
	joined := Join(name)
	if !token.IsExported(joined) {
		return "X" + joined
	}
	return joined
}

// Join capitalises each word of name and drops what separates them, for use after a prefix.
// An underscore stays between digits, so that v1_2 and v12 differ.
func Join(name string) string {
	var b strings.Builder
	b.Grow(len(name))
	allCapitals := !strings.ContainsFunc(name, unicode.IsLower)
	for word := range words.Cut(name, endsWord) {
		word = dropMarks(word)
		if word == "" {
			continue
		}
		first, size := utf8.DecodeRuneInString(word)
		if last, _ := utf8.DecodeLastRuneInString(b.String()); unicode.IsDigit(last) && unicode.IsDigit(first) {
			b.WriteByte('_')
		}
		if initialism := asInitialism(word); initialism != "" {
			b.WriteString(initialism)
			continue
		}
		b.WriteRune(unicode.ToUpper(first))
		if allCapitals {
			b.WriteString(strings.ToLower(word[size:]))
		} else {
			b.WriteString(word[size:])
		}
	}
	return b.String()
}

// Unexported lowers the first word of a Go name: URLList gives urlList.
func Unexported(name string) string {
	runes := []rune(name)
	for i, r := range runes {
		startsNextWord := i > 0 && i+1 < len(runes) && unicode.IsLower(runes[i+1])
		if !unicode.IsUpper(r) || startsNextWord {
			break
		}
		runes[i] = unicode.ToLower(r)
	}
	if lowered := string(runes); !token.IsExported(lowered) {
		return lowered
	}
	return "x" + name
}

// Package returns a name that Go accepts in a package clause and in an import.
func Package(name string) string {
	name = strings.Map(func(r rune) rune {
		if r == '_' || unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return -1
	}, name)
	// The go command skips the files of a package called documentation.
	if !token.IsIdentifier(name) || name == "_" || name == "init" || name == "documentation" {
		return "pkg" + name
	}
	return name
}

// Set hands out names that are distinct from each other.
type Set map[string]int // each name in use, and the last number tried after it

// Reserve keeps names from being handed out.
func (s Set) Reserve(names ...string) {
	for _, name := range names {
		s[name] = max(s[name], 1)
	}
}

// Claim takes name if it is free, and otherwise the first free of name2, name3 and so on.
func (s Set) Claim(name string) string {
	claimed := name
	for s[claimed] != 0 {
		s[name]++
		claimed = name + strconv.Itoa(s[name])
	}
	s[claimed] = 1
	return claimed
}

// endsWord reports whether a capital after r starts a new word, as in orderId and utf8Text.
func endsWord(r rune) bool { return unicode.IsLower(r) || unicode.IsDigit(r) }

// dropMarks removes combining marks, such as Devanagari's vowel signs, which Go forbids in names.
func dropMarks(word string) string {
	return strings.Map(func(r rune) rune {
		if r >= utf8.RuneSelf && unicode.IsMark(r) {
			return -1
		}
		return r
	}, word)
}

func asInitialism(word string) string {
	if len(word) > len("ascii") {
		return ""
	}
	switch upper := strings.ToUpper(word); upper {
	case "ACL", "AI", "API", "ASCII", "CPU", "CSS", "CSV", "DB", "DNS", "EOF", "ETA", "GID", "GUID", "HTML", "HTTP", "HTTPS",
		"ID", "IP", "JSON", "LLM", "MCP", "OK", "PDF", "QPS", "RAM", "RPC", "SHA", "SKU", "SLA", "SMS", "SMTP", "SQL", "SSH",
		"TCP", "TLS", "TTL", "UDP", "UI", "UID", "URI", "URL", "UTF8", "UUID", "VM", "XML":
		return upper
	case "APIS", "IDS", "SKUS", "URIS", "URLS", "UUIDS":
		return upper[:len(upper)-1] + "s"
	}
	return ""
}
