package decls

// This file checks how a request is written: the `as` of a via line, and each parameter's @as.

import (
	"cmp"
	"maps"
	"mime"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// site is a place in a request, told apart as far as the styles need.
type site string

const (
	inPath       site = "a path"
	inQuery      site = "a query"
	inHeader     site = "a header"
	inCookie     site = "a cookie"
	inForm       site = "a field of a form"
	inPart       site = "a part of a multipart body"
	inDocument   site = "a field of a JSON body"
	asForm       site = "a whole form"
	asQuery      site = "a whole query"
	asSingleBody site = "a payload"
)

// styleWord is a word of @as.
type styleWord struct {
	name    string
	layout  table.Layout // Usual for a word that goes beside a layout
	sites   []site
	openAPI string // what OpenAPI calls it
}

var (
	anyField   = []site{inPath, inQuery, inHeader, inCookie, inForm, inPart}
	styleWords = [...]styleWord{
		{"commas", table.Commas, anyField, "csv"},
		{"spaces", table.Spaces, anyField, "spaceDelimited"},
		{"pipes", table.Pipes, anyField, "pipeDelimited"},
		{"tabs", table.Tabs, anyField, "tsv"},
		{"brackets", table.Brackets, []site{inQuery, inForm, inPart, asForm, asQuery}, "deepObject"},
		{"label", table.Label, []site{inPath}, ""},
		{"matrix", table.Matrix, []site{inPath}, ""},
		{"json", table.AsJSON, append([]site{asQuery}, anyField...), ""},
		{"file", table.AsFile, []site{inPart, asSingleBody}, "binary"},
		{"exploded", table.Usual, anyField, "explode"},
		{"reserved", table.Usual, []site{inPath, inQuery, inCookie, inForm}, "allowReserved"},
		{"raw", table.Usual, []site{inCookie}, "cookie"},
	}
)

func styleFlags(style *table.Style) map[string]*bool {
	return map[string]*bool{"exploded": &style.Exploded, "reserved": &style.Reserved, "raw": &style.Raw}
}

// StyleText returns a style as @as says it.
func StyleText(style table.Style) string {
	var words []string
	flags := styleFlags(&style)
	for _, word := range styleWords {
		if flag := flags[word.name]; flag != nil && *flag || flag == nil && word.layout == style.Layout {
			words = append(words, word.name)
		}
	}
	return strings.TrimSpace(strings.Join(words, " ") + " " + style.Media)
}

func (s *Scope) checkStyles(t *tool) {
	body := mediatype.JSON
	syntax := t.via.Via
	if syntax.Media != nil {
		t.Via.Media = syntax.Media.Text
		body = mediatype.KindOf(t.Via.Media)
	} else if syntax.Form {
		body = mediatype.Form
	}
	t.Via.Form = body == mediatype.Form

	before := len(*s.diags)
	for i, field := range t.Params.Fields {
		at := siteOf(t.Via.Places[i], body)
		if at == inPart && !mediatype.FitsPart(field.Outside) {
			s.diags.Errorf(diag.BadRoute, field.Span, "%q cannot be the name of a part", field.Outside)
		}
		switch as, ok := t.styles[field]; {
		case !ok:
		case as.value.Kind() == jsonv.ObjectKind:
			s.checkFieldStyles(t, field, as, at, body)
		default:
			s.addStyle(t, table.Style{Argument: field.Outside}, as.value.Text(), as.Value.Span, at, []*ir.Type{field.Type})
		}
	}
	if syntax.Media != nil && len(*s.diags) == before {
		s.checkBody(t, syntax.Media, body)
	}
}

func siteOf(place table.Place, body mediatype.Kind) site {
	switch {
	case place == table.InBody && body == mediatype.Form:
		return inForm
	case place == table.InBody && body == mediatype.Multipart:
		return inPart
	case place == table.AsBody && body.HasFields():
		return asForm
	}
	return [...]site{
		table.InBody: inDocument, table.InPath: inPath, table.InQuery: inQuery, table.InHeader: inHeader,
		table.InCookie: inCookie, table.AsBody: asSingleBody, table.AsQuery: asQuery,
	}[place]
}

// checkFieldStyles checks @as({"key": "style"}).
func (s *Scope) checkFieldStyles(t *tool, whole *ir.Field, as attribute, at site, body mediatype.Kind) {
	switch at {
	case asForm:
		at = siteOf(table.InBody, body)
	case asQuery:
		at = inForm
	default:
		s.diags.Errorf(diag.BadAttribute, as.Value.Span, "only a whole form has a style for each field, and %s is %s", whole.Name, at).
			Helpf(`write it like @as("commas")`)
		return
	}
	declared := map[string][]*ir.Type{}
	var others []*ir.Type // of the keys that no field declares
	for _, variant := range variantsOf(whole.Type) {
		for _, field := range variant.Fields {
			declared[field.Outside] = append(declared[field.Outside], field.Type)
		}
		switch variant.Kind {
		case ir.Map:
			others = append(others, variant.Elem)
		case ir.JSON, ir.Invalid:
			others = append(others, variant)
		}
	}
	for key, text := range as.value.Members() {
		switch types := slices.Concat(declared[key], others); {
		case key == "" || types == nil:
			s.diags.Errorf(diag.BadAttribute, as.Value.Span, "%s has no field %q", whole.Name, key).Suggest(key, slices.Values(slices.Sorted(maps.Keys(declared))))
		case text.Kind() != jsonv.StringKind:
			s.diags.Errorf(diag.BadAttribute, as.Value.Span, "the style of %q must be a string", key)
		default:
			s.addStyle(t, table.Style{Argument: whole.Outside, Key: key}, text.Text(), as.Value.Span, at, types)
		}
	}
}

// addStyle reads the words of a style, and the media type that may follow them, for a value of the given types.
func (s *Scope) addStyle(t *tool, style table.Style, text string, span grammar.Span, at site, types []*ir.Type) {
	if strings.TrimSpace(text) == "" {
		s.diags.Errorf(diag.BadAttribute, span, "@as needs a style").Helpf("%s", stylesAt(at))
		return
	}
	for text = strings.TrimSpace(text); text != "" && style.Media == ""; {
		word, rest, _ := strings.Cut(text, " ")
		if strings.Contains(word, "/") {
			style.Media = text
		} else if !s.applyWord(&style, word, span, at) {
			return
		}
		text = strings.TrimSpace(rest)
	}
	name := cmp.Or(style.Key, style.Argument)
	switch layout := style.Layout; {
	case style.Exploded && layout != table.Usual && layout != table.Label && layout != table.Matrix:
		s.diags.Errorf(diag.BadAttribute, span, `"exploded" goes alone, or with "label" or "matrix"`)
	case style.Raw && style.Reserved:
		s.diags.Errorf(diag.BadAttribute, span, `a "raw" cookie is not escaped at all, so "reserved" says nothing`)
	case style.Media != "" && (at != inForm && at != inPart || layout != table.Usual && layout != table.AsFile || style.Exploded):
		s.diags.Errorf(diag.BadAttribute, span, `a media type goes on a field of a form, alone or after "file"`).
			Helpf(`that of a body follows the route, as in: as %q. A parameter in JSON is @as("json")`, style.Media)
	case style.Media != "" && !s.checkMedia(style.Media, span, layout == table.AsFile):
	case layout == table.AsFile:
		s.checkFile(name, span, at, types)
	case style.Media != "" && mediatype.KindOf(style.Media) != mediatype.JSON:
		s.checkWritable(name, span, style.Media, itemsOf(types))
	}
	t.Via.Styles = append(t.Via.Styles, style)
}

func (s *Scope) applyWord(style *table.Style, text string, span grammar.Span, at site) bool {
	i := slices.IndexFunc(styleWords[:], func(word styleWord) bool { return word.name == text })
	switch {
	case i < 0:
		s.unknownStyle(text, span, at)
	case !slices.Contains(styleWords[i].sites, at):
		s.diags.Errorf(diag.BadAttribute, span, "the style %q does not apply to %s", text, at).Helpf("%s", stylesAt(at))
	case styleWords[i].layout == table.Usual:
		*styleFlags(style)[text] = true
		return true
	case style.Layout != table.Usual:
		s.diags.Errorf(diag.BadAttribute, span, "a value cannot be written both as %q and as %q", StyleText(table.Style{Layout: style.Layout}), text)
	default:
		style.Layout = styleWords[i].layout
		return true
	}
	return false
}

func (s *Scope) unknownStyle(text string, span grammar.Span, at site) {
	d := s.diags.Errorf(diag.BadAttribute, span, "unknown style %q", text)
	var names []string
	for _, word := range styleWords {
		if word.openAPI == text {
			d.Helpf("here that is called %q", word.name)
			return
		}
		names = append(names, word.name)
	}
	d.Helpf("%s", stylesAt(at)).Suggest(text, slices.Values(names))
}

func stylesAt(at site) string {
	var names []string
	for _, word := range styleWords {
		if slices.Contains(word.sites, at) {
			names = append(names, word.name)
		}
	}
	if names == nil {
		return `styles are for the fields of a form: put form or as "multipart/form-data" after the route. A file can also be @in("payload")`
	}
	return "the styles of " + string(at) + " are " + strings.Join(names, ", ")
}

// checkMedia checks the spelling of a media type. Only a file, which can name its own, may be given a choice.
func (s *Scope) checkMedia(media string, span grammar.Span, ofFile bool) bool {
	_, parameters, _ := mime.ParseMediaType(media)
	switch charset := strings.ToLower(parameters["charset"]); {
	case slices.ContainsFunc(mediatype.Choices(media), func(choice string) bool { return !mediatype.Valid(choice) }):
		s.diags.Errorf(diag.BadRoute, span, "%q is not a media type", media).Helpf(`write it like "application/merge-patch+json"`)
	case !ofFile && !mediatype.IsOne(media):
		s.diags.Errorf(diag.BadRoute, span, "%q is not one media type", media).Helpf(`only @as("file") leaves a choice of type to the call`)
	case !ofFile && !slices.Contains([]string{"", "utf-8", "utf8"}, charset):
		s.diags.Errorf(diag.BadRoute, span, "text is sent in UTF-8, not in %s", charset).Helpf(`@as("file") can send any bytes`)
	case parameters["boundary"] != "":
		s.diags.Errorf(diag.BadRoute, span, "each request makes its own boundary").Helpf("leave it out")
	default:
		return true
	}
	return false
}

// checkBody checks that the arguments can be written in the media type of the via line.
func (s *Scope) checkBody(t *tool, media *grammar.String, kind mediatype.Kind) {
	var payload *ir.Field
	for i, field := range t.Params.Fields {
		if place := t.Via.Places[i]; place == table.AsBody {
			payload = field
		} else if place == table.InHeader && headername.Same(field.Outside, "Content-Type") {
			s.diags.Errorf(diag.BadRoute, field.Span, "%s cannot set Content-Type, which the via line gives", field.Name).Notef(media.Span, "it is given here")
		}
	}
	sendsFile := payload != nil && t.Via.StyleOf(payload.Outside, "").Layout == table.AsFile
	isObject := func(t *ir.Type) bool { return t.Kind == ir.Record || t.Kind == ir.Map || t.Kind <= ir.JSON }
	switch {
	case !s.checkMedia(media.Text, media.Span, sendsFile) || sendsFile:
	case payload == nil && !t.Params.Open && !slices.Contains(t.Via.Places, table.InBody):
		s.diags.Errorf(diag.BadRoute, media.Span, "no parameter of %s goes in the body", t.Name).Helpf(`give one @in("body") or @in("payload")`)
	case payload == nil && kind == mediatype.Opaque:
		s.diags.Errorf(diag.BadRoute, media.Span, "fields cannot be written as %s", media.Text).
			Helpf(`make the body one parameter with @in("payload"): a string, or a record with @as("file")`)
	case payload == nil:
	case kind.HasFields() && !slices.ContainsFunc(variantsOf(payload.Type), isObject):
		s.diags.Errorf(diag.BadRoute, payload.Span, "%s is sent as %s, so it must be a record or a map", payload.Name, media.Text)
	default:
		s.checkWritable(payload.Name, payload.Span, media.Text, variantsOf(payload.Type))
	}
}

// checkWritable refuses a list or an object in a media type that only text can be given for, such as XML.
func (s *Scope) checkWritable(name string, span grammar.Span, media string, variants []*ir.Type) {
	isNested := func(t *ir.Type) bool { return t.Kind == ir.Record || t.Kind == ir.Map || t.Kind == ir.List }
	if mediatype.KindOf(media) == mediatype.Opaque && slices.ContainsFunc(variants, isNested) {
		s.diags.Errorf(diag.BadRoute, span, "%s is not text, so it cannot be written as %s", name, media).
			Helpf(`make it a string, or a record with @as("file")`)
	}
}

// checkFile checks that a value is a file. A part may also be a list of them, or text in place of one.
func (s *Scope) checkFile(name string, span grammar.Span, at site, types []*ir.Type) {
	variants := lists.FlatMap(types, variantsOf)
	if at == inPart {
		variants = itemsOf(types)
	}
	misfits := func(t *ir.Type) bool {
		return !isFile(t) && t.Kind != ir.Null && t.Kind != ir.Invalid && (t.Kind != ir.String || at != inPart)
	}
	isKnown := !slices.ContainsFunc(variants, func(t *ir.Type) bool { return t.Kind == ir.Invalid })
	if slices.ContainsFunc(variants, misfits) || isKnown && !slices.ContainsFunc(variants, isFile) {
		s.diags.Errorf(diag.BadAttribute, span, "%s does not have the type of a file", name).
			Helpf("a file is { content: string, base64?: bool, name?: string, type?: string }, of which only content is needed")
	}
}

func isFile(t *ir.Type) bool {
	hasContent := false
	for _, field := range t.Fields {
		wanted := jsonv.StringKind
		switch field.Outside {
		case table.FileContent:
			hasContent = !field.Optional
		case table.FileBase64:
			wanted = jsonv.BoolKind
		case table.FileName, table.FileType:
		default:
			return false
		}
		if slices.ContainsFunc(variantsOf(field.Type), func(t *ir.Type) bool { return !isOfKind(t, wanted) }) {
			return false
		}
	}
	return hasContent
}

func isOfKind(t *ir.Type, kind jsonv.Kind) bool {
	values := t.Values()
	return t.Kind == ir.Invalid || t.Kind == ir.String && kind == jsonv.StringKind || len(values) > 0 && values[0].Kind() == kind
}

// itemsOf returns the variants of the types, with those of a list's items in place of the list.
func itemsOf(types []*ir.Type) (items []*ir.Type) {
	for _, t := range lists.FlatMap(types, variantsOf) {
		if t.Kind == ir.List {
			t = t.Elem
		}
		items = append(items, variantsOf(t)...)
	}
	return items
}
