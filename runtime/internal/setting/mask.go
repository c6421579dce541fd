package setting

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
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
	return start != "" && strings.ContainsAny(start[:1], `{["`) && rawjson.Valid(text)
}

// hideJSON rewrites only the strings and numbers that hold a secret. It reads each string as its receiver would, so
// no escape can hide one.
func (m masker) hideJSON(text string, depth int) string {
	return rawjson.ReplaceLiterals(text, func(token string) string { return m.hideToken(token, depth) })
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
