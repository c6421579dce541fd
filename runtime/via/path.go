package via

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// fillPath puts the arguments into the path of a route.
func fillPath(template string, args jsonv.Value) (string, error) {
	var path strings.Builder
	for segment := range strings.SplitSeq(template[1:], "/") {
		filled := fill(segment, args, func(text string) string { return (&url.URL{Path: text}).EscapedPath() })
		if strings.Contains(segment, "{") {
			if err := checkSegment(segment, filled, args); err != nil {
				return "", err
			}
		}
		path.WriteString("/" + filled)
	}
	return path.String(), nil
}

func checkSegment(segment, filled string, args jsonv.Value) error {
	// Servers and proxies resolve dots even when they are escaped, and some do so after decoding slashes, or after
	// dropping what follows a semicolon.
	plain, _ := url.PathUnescape(filled)
	steps := strings.FieldsFunc(plain, func(r rune) bool { return r == '/' || r == '\\' })
	isDots := func(step string) bool {
		step, _, _ = strings.Cut(step, ";")
		return step == "." || step == ".."
	}
	if len(steps) == 0 || slices.ContainsFunc(steps, isDots) {
		return fmt.Errorf("%s cannot be %s, which would make the path lead somewhere else", segment, jsonv.Text(plain).Brief())
	}
	// In a segment such as {owner}:{name}, a second colon would leave it to the server where the owner ends.
	texts, parameters := splitTemplate(segment)
	for i := 1; i < len(parameters); i++ {
		for _, name := range parameters[i-1 : i+1] {
			if texts[i] != "" && strings.Contains(simpleStyle(args.Field(name), unescaped), texts[i]) {
				return fmt.Errorf("%s cannot hold %q, which separates %s from %s in the path", name, texts[i], parameters[i-1], parameters[i])
			}
		}
	}
	return nil
}

// fill replaces each {name}. The template's own text may be escaped already, or not.
func fill(template string, args jsonv.Value, escapeFixed func(string) string) string {
	var filled strings.Builder
	texts, parameters := splitTemplate(template)
	for i, text := range texts {
		if !strings.Contains(text, "%") {
			text = escapeFixed(text)
		}
		filled.WriteString(text)
		if i < len(parameters) {
			filled.WriteString(simpleStyle(args.Field(parameters[i]), escape))
		}
	}
	return filled.String()
}

// splitTemplate returns the names in braces, and the texts before, between and after them.
func splitTemplate(template string) (texts, parameters []string) {
	for {
		text, rest, opened := strings.Cut(template, "{")
		texts = append(texts, text)
		if !opened {
			return texts, parameters
		}
		name, after, _ := strings.Cut(rest, "}")
		parameters = append(parameters, name)
		template = after
	}
}
