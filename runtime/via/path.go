package via

import (
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// writePathArguments settles what takes the place of each {name} in the route.
func (d *draft) writePathArguments() error {
	d.pathTexts = make(map[string]string, len(d.placed[table.InPath]))
	for _, arg := range d.placed[table.InPath] {
		text, err := d.pathText(arg)
		if err != nil {
			return err
		}
		d.pathTexts[arg.name] = text
	}
	return nil
}

func (d *draft) pathText(arg argument) (string, error) {
	switch arg.style.Layout {
	case table.Label:
		return "." + arg.joined(arg.escape), arg.checkParts(true)
	case table.Matrix:
		pairs, err := d.pairsOf([]argument{arg})
		var text strings.Builder
		for _, p := range pairs {
			text.WriteString(";" + texts.Join("=", p.name, p.text))
		}
		return text.String(), err
	}
	return arg.joined(arg.escape), arg.checkParts(true)
}

func (d *draft) inPath(name string) argument {
	for _, arg := range d.placed[table.InPath] {
		if arg.name == name {
			return arg
		}
	}
	return argument{}
}

// fillPath puts the arguments into the path of a route.
func (d *draft) fillPath(template string) (string, error) {
	var path strings.Builder
	for segment := range strings.SplitSeq(template[1:], "/") {
		filled := d.fill(segment, func(text string) string { return (&url.URL{Path: text}).EscapedPath() })
		if strings.Contains(segment, "{") {
			if err := d.checkSegment(segment, filled); err != nil {
				return "", err
			}
		}
		path.WriteString("/" + filled)
	}
	return path.String(), nil
}

func (d *draft) checkSegment(segment, filled string) error {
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
	fixed, parameters := splitTemplate(segment)
	for i := 1; i < len(parameters); i++ {
		between, sides := fixed[i], parameters[i-1:i+1]
		if between == "" && d.inPath(parameters[i]).style.Layout == table.Label {
			between, sides = ".", sides[:1]
		}
		for _, name := range sides {
			if between != "" && strings.Contains(d.inPath(name).joined(unescaped), between) {
				return fmt.Errorf("%s cannot hold %q, which separates %s from %s in the path", name, between, parameters[i-1], parameters[i])
			}
		}
	}
	return nil
}

// fill replaces each {name}. The template's own text may be escaped already, or not.
func (d *draft) fill(template string, escapeFixed func(string) string) string {
	var filled strings.Builder
	fixed, parameters := splitTemplate(template)
	for i, text := range fixed {
		if !strings.Contains(text, "%") {
			text = escapeFixed(text)
		}
		filled.WriteString(text)
		if i < len(parameters) {
			filled.WriteString(d.pathTexts[parameters[i]])
		}
	}
	return filled.String()
}

// splitTemplate returns the names in braces, and the texts before, between and after them.
func splitTemplate(template string) (fixed, parameters []string) {
	for {
		text, rest, opened := strings.Cut(template, "{")
		fixed = append(fixed, text)
		if !opened {
			return fixed, parameters
		}
		name, after, _ := strings.Cut(rest, "}")
		parameters = append(parameters, name)
		template = after
	}
}
