package via

// This file writes arguments as names and values, for a query, cookies, a form, a multipart body or a matrix in a path.

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxPairBytes bounds the names in one place of a request. A name is repeated for each item under it, so small
// arguments could otherwise make a huge request.
const maxPairBytes = 32 << 20

// pair is a name and a value, escaped for their place. Only a part of a multipart body sends more of its content.
type pair struct {
	name string
	content
}

func joinPairs(pairs []pair, separator string) string {
	var text strings.Builder
	for i, p := range pairs {
		if i > 0 {
			text.WriteString(separator)
		}
		text.WriteString(p.name + "=" + p.text)
	}
	return text.String()
}

// pairWriter collects the pairs of one place.
type pairWriter struct {
	*draft
	pairs     []pair
	nameBytes int
}

func (d *draft) pairsOf(args []argument) ([]pair, error) {
	w := pairWriter{draft: d}
	for _, arg := range args {
		if err := w.write(arg); err != nil {
			return nil, err
		}
	}
	return w.pairs, nil
}

// givesWayToKeys reports whether an object is sent under the names of its keys, and not under its own.
func givesWayToKeys(place table.Place, style table.Style) bool {
	if place == table.InQuery || place == table.InCookie {
		return style.Layout == table.Usual
	}
	return style.Exploded && (style.Layout == table.Matrix || place != table.InPath && place != table.InHeader)
}

func (w *pairWriter) write(arg argument) error {
	if arg.value.Kind() != jsonv.ObjectKind || !givesWayToKeys(arg.place, arg.style) {
		before := len(w.pairs)
		err := w.underOwnName(arg)
		if len(w.pairs) > before {
			w.names.send(arg)
		}
		return err
	}
	for key, member := range arg.value.Members() {
		before := len(w.pairs)
		if err := w.repeat(arg, key, member); err != nil {
			return err
		}
		if len(w.pairs) > before {
			w.names.sendKey(arg, key, member)
		}
	}
	return nil
}

func (w *pairWriter) underOwnName(arg argument) error {
	switch layout := arg.style.Layout; {
	case layout == table.Brackets:
		return w.brackets(arg, arg.name, arg.value, arg.shapes())
	case layout == table.Usual || layout == table.AsFile || arg.style.Exploded:
		return w.repeat(arg, arg.name, arg.value)
	case arg.parts() == nil:
		return nil
	}
	if err := arg.checkParts(w.escapes(arg)); err != nil {
		return err
	}
	joined := content{text: arg.joined(func(text string) string { return w.escapeValue(arg, text) })}
	if arg.style.Layout == table.AsJSON {
		joined.media = mediatype.JSONType
	}
	return w.add(arg, arg.name, joined)
}

// repeat writes a name once for each item of a list, and not at all for null.
func (w *pairWriter) repeat(arg argument, name string, value jsonv.Value) error {
	switch value.Kind() {
	case jsonv.NullKind:
		return nil
	case jsonv.ListKind:
		for item := range value.Items() {
			if err := w.one(arg, name, item); err != nil {
				return err
			}
		}
		return nil
	}
	return w.one(arg, name, value)
}

func (w *pairWriter) one(arg argument, name string, value jsonv.Value) error {
	c := content{text: value.Plain(), media: arg.style.Media}
	switch kind := value.Kind(); {
	case arg.style.Layout == table.AsFile && kind == jsonv.ObjectKind:
		file, err := readFile(name, value, arg.style.Media)
		if err != nil {
			return err
		}
		return w.add(arg, name, file)
	case arg.style.Layout == table.AsFile && kind == jsonv.NullKind:
		return nil
	case arg.style.Layout == table.AsFile: // such as an address, where an API takes that in place of a file
		c.media = ""
	case c.media != "" && mediatype.KindOf(c.media) == mediatype.JSON:
		c.text = string(value)
	case c.media == "" && (kind == jsonv.ObjectKind || kind == jsonv.ListKind):
		c.media = mediatype.JSONType
	}
	c.text = w.escapeValue(arg, c.text)
	return w.add(arg, name, c)
}

func (w *pairWriter) add(arg argument, name string, c content) error {
	w.nameBytes += len(name)
	switch {
	case w.nameBytes > maxPairBytes:
		return fmt.Errorf("%s is too large: its names pass the limit of %d MiB", arg.name, maxPairBytes>>20)
	case w.escapes(arg):
		name = escape(name)
	case arg.style.Raw:
		if err := checkRawCookie(arg, name, c.text); err != nil {
			return err
		}
	case !mediatype.FitsPart(name):
		return fmt.Errorf("%s cannot be the name of a part, which has %s", jsonv.Text(name).Brief(), partNameRule)
	}
	w.pairs = append(w.pairs, pair{name, c})
	return nil
}

func (w *pairWriter) escapes(arg argument) bool {
	inBody := arg.place == table.InBody || arg.place == table.AsBody
	return !arg.style.Raw && (!inBody || w.kind != mediatype.Multipart)
}

func (w *pairWriter) escapeValue(arg argument, text string) string {
	if w.escapes(arg) {
		return arg.escape(text)
	}
	return text
}

// checkRawCookie refuses what some server takes for the end of a cookie, or for the start of the next.
func checkRawCookie(arg argument, name, text string) error {
	unfit := func(r rune) bool { return r <= ' ' || r > '~' || strings.ContainsRune(`";\`, r) }
	_, afterComma, _ := strings.Cut(text, ",")
	switch {
	case name == "" || strings.ContainsFunc(name, unfit) || strings.ContainsAny(name, "=,%"):
		return fmt.Errorf("the key %s of %s cannot be the name of a cookie; leave that key out", jsonv.Text(name).Brief(), arg.name)
	case strings.ContainsFunc(text, unfit) || strings.Contains(afterComma, "="):
		return fmt.Errorf(`%s goes in a cookie unescaped, so it can hold only ASCII, with no space, quote, backslash or semicolon, and no "=" after a comma`, arg.name)
	}
	return nil
}
