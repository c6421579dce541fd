package importer

import (
	"cmp"
	"net/http"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
)

// result types the successful responses if they are all JSON. Otherwise the tool returns text.
func (op *operation) result() error {
	responses := op.node.Get("responses")
	var schemas []*document.Node
	for _, response := range responses.Members() {
		if media, content := mediaType(response.Get("content"), isJSON); content != nil && (media != "*/*" || content.Get("schema").Get("type").Text() != "string") {
			schemas = append(schemas, cmp.Or(content.Get("schema"), document.NewObject()))
		}
	}
	if len(schemas) == 0 || op.tool.Via.Method == http.MethodHead {
		return nil
	}
	if len(schemas) < responses.Len() {
		op.note("its result is left as text, since only some of its successful responses are JSON")
		return nil
	}
	schema := schemas[0]
	if len(schemas) > 1 {
		schema = document.ObjectOf("anyOf", document.NewList(schemas...))
	}
	var err error
	op.tool.Result, err = op.schemas.Type(schema, "output")
	op.tool.Loose = true
	return err
}
