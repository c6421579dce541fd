package setting

import (
	"cmp"
	"encoding/json"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxJSONInStrings is how many levels of JSON inside JSON's strings are decoded. Deeper ones are masked as plain text.
const maxJSONInStrings = 4

// masker replaces secrets with their masks. Text that is JSON stays JSON, and every other byte stays as it was.
type masker struct {
	secrets  []secret // in each form that a server might write, longest first
	replacer *strings.Replacer
}

func newMasker(found []secret, keep func(secret) bool) masker {
	var m masker
	var pairs []string
	for _, s := range found {
		if !keep(s) {
			continue
		}
		pairs = append(pairs, s.mask, s.mask) // so that text can be masked twice, even if a secret is part of a mask
		for _, text := range escapedForms(s.text) {
			if !slices.ContainsFunc(m.secrets, func(other secret) bool { return other.text == text }) {
				m.secrets = append(m.secrets, secret{text, s.mask, s.credential})
			}
		}
	}
	slices.SortStableFunc(m.secrets, func(a, b secret) int { return cmp.Compare(len(b.text), len(a.text)) })
	for _, s := range m.secrets {
		pairs = append(pairs, s.text, s.mask)
	}
	m.replacer = strings.NewReplacer(pairs...)
	return m
}

var escapeForHTML = strings.NewReplacer("&", `\u0026`, "<", `\u003c`, ">", `\u003e`)

func escapedForms(text string) []string {
	quoted := string(jsonv.Text(text))
	quoted = quoted[1 : len(quoted)-1]
	inQuery := url.QueryEscape(text)
	return []string{
		text, quoted, escapeForHTML.Replace(quoted), strings.ReplaceAll(quoted, "/", `\/`),
		inQuery, strings.ReplaceAll(inQuery, "+", "%20"), url.PathEscape(text),
	}
}

func (m masker) hide(text string) string { return m.hideText(text, maxJSONInStrings) }

func (m masker) hideText(text string, depth int) string {
	appears := slices.ContainsFunc(m.secrets, func(s secret) bool { return strings.Contains(text, s.text) })
	mayBeEscaped := len(m.secrets) > 0 && strings.Contains(text, `\`)
	switch {
	case (appears || mayBeEscaped) && depth > 0 && isJSON(text):
		return m.hideJSON(text, depth)
	case appears:
		return m.replacer.Replace(text)
	}
	return text
}

// isJSON leaves out bare numbers, which are as likely to be text.
func isJSON(text string) bool {
	start := strings.TrimLeft(text, " \t\r\n")
	return start != "" && strings.ContainsAny(start[:1], `{["`) && json.Valid([]byte(text))
}

// hideJSON rewrites only the strings and numbers that hold a secret. It reads each string as its receiver would, so
// no escape can hide one.
func (m masker) hideJSON(text string, depth int) string {
	var out strings.Builder
	copied := 0
	for start := 0; start < len(text); {
		end := start + tokenLength(text[start:])
		if token, hidden := text[start:end], m.hideToken(text[start:end], depth); hidden != token {
			out.WriteString(text[copied:start])
			out.WriteString(hidden)
			copied = end
		}
		start = end
	}
	if copied == 0 {
		return text
	}
	return out.String() + text[copied:]
}

func (m masker) hideToken(token string, depth int) string {
	if token[0] == '"' {
		plain := jsonv.Value(token).Text()
		if hidden := m.hideText(plain, depth-1); hidden != plain {
			return string(jsonv.Text(hidden))
		}
		return token
	}
	// A number that only has the digits of a secret among its own is another number.
	if i := slices.IndexFunc(m.secrets, func(s secret) bool { return s.text == token }); i >= 0 {
		return string(jsonv.Text(m.secrets[i].mask))
	}
	return token
}

// tokenLength measures the string or number at the start of valid JSON. Anything else is taken a byte at a time.
func tokenLength(text string) int {
	if text[0] != '"' {
		return max(1, len(text)-len(strings.TrimLeft(text, "0123456789+-.eE")))
	}
	end := 1
	for ; text[end] != '"'; end++ {
		if text[end] == '\\' {
			end++
		}
	}
	return end + 1
}
