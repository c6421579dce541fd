package importer

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

// tabDelimited stands for Swagger's tsv, which OpenAPI 3 dropped.
const tabDelimited = "tabDelimited"

var delimited = map[string]table.Layout{"spaceDelimited": table.Spaces, "pipeDelimited": table.Pipes, tabDelimited: table.Tabs}

// mayBe reports whether a type admits values of any of the kinds.
func mayBe(t *ir.Type, kinds ...ir.Kind) bool {
	return slices.ContainsFunc(t.Alternatives(), func(t *ir.Type) bool { return slices.Contains(kinds, t.Underlying().Kind) })
}

func mayBeObject(t *ir.Type) bool { return mayBe(t, ir.Record, ir.Map, ir.JSON) }

// namedStyle reads the style, explode and allowReserved of a parameter or an encoding. It leaves out what makes no
// difference to the type, so that the source says only what matters.
func namedStyle(node *document.Node, place table.Place, t *ir.Type) (table.Style, error) {
	name, inOneText := node.Get("style").Text(), place == table.InPath || place == table.InHeader
	if name == "" && !inOneText {
		name = "form"
	}
	explode := node.Get("explode").IsTrue() || !node.Get("explode").IsFalse() && (name == "form" || name == "cookie")
	isObject := mayBeObject(t)
	isSeveral := isObject || mayBe(t, ir.List)

	style := table.Style{Raw: name == "cookie" && place == table.InCookie}
	style.Reserved = node.Get("allowReserved").IsTrue() && place != table.InHeader && !style.Raw
	switch {
	case name == "label" && place == table.InPath:
		style.Layout, style.Exploded = table.Label, explode && isSeveral
	case name == "matrix" && place == table.InPath:
		style.Layout, style.Exploded = table.Matrix, explode && isSeveral
	case !isSeveral:
	case name == "deepObject" && !inOneText && place != table.InCookie:
		style.Layout = table.Brackets
	case delimited[name] != table.Usual && (!explode || inOneText):
		style.Layout = delimited[name]
	case !slices.Contains([]string{"", "simple", "form", "cookie"}, name) && delimited[name] == table.Usual:
		return style, fmt.Errorf("has the style %q, which OpenAPI does not define there", name)
	case inOneText:
		style.Exploded = node.Get("explode").IsTrue() && isObject
	case !explode:
		style.Layout = table.Commas
	default:
		style.Exploded = place == table.InBody && isObject
	}
	return style, nil
}

// contentStyle is for a parameter that has a media type in place of a style.
func contentStyle(media string, t *ir.Type) (table.Style, error) {
	kind, isNested := mediatype.KindOf(media), mayBe(t, ir.Record, ir.Map, ir.List)
	switch {
	case kind == mediatype.JSON, isNested && (kind == mediatype.YAML || media == "*/*"):
		return table.Style{Layout: table.AsJSON}, nil
	case isNested:
		return table.Style{}, fmt.Errorf("is in %s, in which only text can be sent", media)
	}
	return table.Style{}, nil
}

// fieldStyle reads the encoding of a form's field. A style, if it has one, takes the place of its contentType.
func fieldStyle(encoding *document.Node, form mediatype.Kind, t *ir.Type) (table.Style, error) {
	if cmp.Or(encoding.Get("style"), encoding.Get("explode"), encoding.Get("allowReserved")) != nil {
		style, err := namedStyle(encoding, table.InBody, t)
		style.Reserved = style.Reserved && form == mediatype.Form
		return style, err
	}
	choices := mediatype.Choices(encoding.Get("contentType").Text())
	media := choices[max(0, slices.IndexFunc(choices, isJSON))]
	holdsObjects := slices.ContainsFunc(t.Alternatives(), func(t *ir.Type) bool {
		return mayBe(t, ir.Record, ir.Map) || t.Underlying().Kind == ir.List && mayBe(t.Underlying().Elem, ir.Record, ir.Map, ir.List)
	})
	switch kind := mediatype.KindOf(media); {
	case !mediatype.IsOne(media), form == mediatype.Form && kind != mediatype.JSON && !holdsObjects:
		return table.Style{}, nil
	case kind == mediatype.Opaque && holdsObjects, kind.HasFields():
		return table.Style{}, fmt.Errorf("is in %s, in which only text can be sent", media)
	}
	return table.Style{Media: media}, nil
}
