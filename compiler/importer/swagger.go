package importer

import (
	"cmp"
	"net/url"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/mediatype"
)

// Swagger 2.0 is rewritten as OpenAPI 3 as it is read, so nothing else knows of it. Schemas are shared, not copied,
// and their references still lead into the original. The converters that libraries offer go through Go maps and
// float64, which would lose the order of arguments and the digits of bounds.

// swagger is the root of a Swagger 2.0 document.
type swagger struct {
	root *document.Node
	base *url.URL // where it was fetched from, if it was
}

// upgradeRoot gives the document its servers and its security schemes.
func (s swagger) upgradeRoot(definitions *document.Node) *document.Node {
	schemes := document.NewObject()
	for name, scheme := range definitions.Members() {
		if scheme.Get("type").Text() == "basic" {
			scheme = scheme.With("type", document.NewText("http")).With("scheme", document.NewText("basic"))
		}
		schemes.Set(name, scheme)
	}
	return s.root.With("servers", s.servers(s.root.Get("schemes"))).With("components", document.ObjectOf("securitySchemes", schemes))
}

// servers prefers HTTPS, wherever the list of schemes has it.
func (s swagger) servers(schemes *document.Node) *document.Node {
	host, scheme := s.root.Get("host").Text(), "https"
	if s.base != nil {
		host, scheme = cmp.Or(host, s.base.Host), s.base.Scheme
	}
	if listed := distinctTexts(schemes); slices.Contains(listed, "https") {
		scheme = "https"
	} else if slices.Contains(listed, "http") {
		scheme = "http"
	}
	if host != "" && !strings.Contains(host, "://") {
		host = scheme + "://" + host
	}
	address := strings.TrimSuffix(host, "/") + "/" + strings.TrimPrefix(s.root.Get("basePath").Text(), "/")
	return document.NewList(document.ObjectOf("url", document.NewText(address)))
}

// upgradeOperation takes an operation whose parameters and responses are resolved.
func (s swagger) upgradeOperation(op *document.Node) *document.Node {
	consumes := s.mediaTypes(op, "consumes")
	var parameters, fields []*document.Node
	var body *document.Node
	for _, parameter := range op.Get("parameters").Items() {
		switch parameter.Get("in").Text() {
		case "body":
			body = parameter.With("content", contentOf(consumes, parameter.Get("schema")))
		case "formData":
			fields = append(fields, parameter)
		default:
			parameters = append(parameters, upgradeParameter(parameter))
		}
	}
	if len(fields) > 0 {
		body = formBody(fields, consumes)
	}
	responses := document.NewObject()
	for status, response := range op.Get("responses").Members() {
		if schema := response.Get("schema"); schema.Given() && schema.Get("type").Text() != "file" {
			response = response.With("content", contentOf(s.mediaTypes(op, "produces"), schema))
		}
		responses.Set(status, response)
	}
	op = op.With("parameters", document.NewList(parameters...)).With("requestBody", body).With("responses", responses)
	if schemes := op.Get("schemes"); schemes.Len() > 0 {
		op.Set("servers", s.servers(schemes))
	}
	return op
}

// mediaTypes returns what an operation consumes or produces. Its own list, even an empty one, replaces the document's.
func (s swagger) mediaTypes(op *document.Node, key string) []string {
	list := cmp.Or(op.Get(key), s.root.Get(key))
	if !list.IsList() {
		list = document.NewList(list)
	}
	if listed := distinctTexts(list); len(listed) > 0 {
		return listed
	}
	return []string{"application/json"}
}

func contentOf(mediaTypes []string, schema *document.Node) *document.Node {
	content := document.NewObject()
	for _, media := range mediaTypes {
		content.Set(media, document.ObjectOf("schema", schema))
	}
	return content
}

// formBody gathers formData parameters into one body, which is multipart if it has a file or may be nothing else.
func formBody(fields []*document.Node, consumes []string) *document.Node {
	accepts := func(media string) bool {
		return slices.ContainsFunc(consumes, func(listed string) bool { return strings.HasPrefix(strings.ToLower(listed), media) })
	}
	media := mediatype.FormType
	if accepts(mediatype.MultipartType) && !accepts(mediatype.FormType) || slices.ContainsFunc(fields, holdsFile) {
		media = mediatype.MultipartType
	}
	properties, encoding := document.NewObject(), document.NewObject()
	var required []*document.Node
	for _, field := range fields {
		name := field.Get("name").Text()
		upgraded := upgradeParameter(field)
		schema := upgraded.Get("schema")
		if text := upgraded.Get("description"); text != nil && schema.Get("$ref") == nil {
			schema = schema.With("description", text)
		}
		properties.Set(name, schema)
		if style := upgraded.Get("style"); style != nil {
			encoding.Set(name, document.ObjectOf("style", style).With("explode", upgraded.Get("explode")))
		}
		if field.Get("required").IsTrue() {
			required = append(required, document.NewText(name))
		}
	}
	schema := document.ObjectOf("type", document.NewText("object")).With("properties", properties).With("required", document.NewList(required...))
	entry := document.ObjectOf("schema", schema)
	if encoding.Len() > 0 {
		entry.Set("encoding", encoding)
	}
	return document.ObjectOf("content", document.ObjectOf(media, entry)).With("required", document.NewBool(len(required) > 0))
}

func holdsFile(parameter *document.Node) bool {
	return parameter != nil && (parameter.Get("type").Text() == "file" || holdsFile(parameter.Get("items")))
}

// upgradeParameter moves a parameter's type into a schema, and turns its collectionFormat into a style.
func upgradeParameter(parameter *document.Node) *document.Node {
	schema := cmp.Or(parameter.Get("schema"), parameterSchema(parameter))
	upgraded := parameter.With("schema", schema)
	if example := parameter.Get("x-example"); example != nil {
		upgraded.Set("example", example)
	}
	if schema.Get("type").Text() != "array" || holdsFile(parameter) {
		return upgraded
	}
	format := collectionFormat(parameter)
	style := map[string]string{"csv": "form", "ssv": "spaceDelimited", "tsv": tabDelimited, "pipes": "pipeDelimited"}[format]
	switch flat := parameter.Get("items").Get("type").Text() != "array"; {
	case format == "multi" && !flat:
		upgraded.Set("schema", schema.With("items", joinedText(parameter.Get("items"))))
	case format == "multi":
		// OpenAPI 3 does the same unless it is told otherwise.
	case flat && style != "":
		upgraded.Set("style", document.NewText(style))
		upgraded.Set("explode", document.NewBool(false))
	default:
		text := joinedText(parameter)
		upgraded.Set("schema", text.With("description", nil))
		upgraded.Set("description", text.Get("description"))
	}
	return upgraded
}

func collectionFormat(list *document.Node) string {
	return cmp.Or(list.Get("collectionFormat").Text(), "csv")
}

// parameterSchema picks the keywords of a schema out of a parameter or its items.
func parameterSchema(parameter *document.Node) *document.Node {
	if parameter.Get("type").Text() == "file" {
		return document.ObjectOf("type", document.NewText("string")).With("format", document.NewText("binary"))
	}
	schema := document.NewObject()
	for key, value := range parameter.Members() {
		switch key {
		case "items":
			if value.Get("$ref") == nil && value.Get("type").Text() != "object" {
				value = parameterSchema(value)
			}
			schema.Set(key, value)
		case "type", "format", "default", "enum", "maximum", "exclusiveMaximum", "minimum", "exclusiveMinimum",
			"multipleOf", "maxLength", "minLength", "pattern", "maxItems", "minItems", "uniqueItems":
			schema.Set(key, value)
		}
	}
	if schema.Len() == 0 {
		schema.Set("type", document.NewText("string"))
	}
	return schema
}

// joinedText is the schema for a list that no style of OpenAPI 3 can write: a string, which says how to write it.
func joinedText(list *document.Node) *document.Node {
	separators := map[string]string{"ssv": "spaces", "tsv": "tabs", "pipes": `"|"`}
	var levels []string
	items := list
	for ; items.Get("type").Text() == "array"; items = items.Get("items") {
		levels = append(levels, "separated by "+cmp.Or(separators[collectionFormat(items)], "commas"))
	}
	text := list.Get("description").Text() + "\nWrite it as values " + strings.Join(levels, ", each of them values ") + "."
	if values := distinctTexts(items.Get("enum")); len(values) > 0 {
		text += " Each is one of: " + strings.Join(values, ", ") + "."
	}
	return document.ObjectOf("type", document.NewText("string")).With("description", document.NewText(strings.TrimSpace(text)))
}
