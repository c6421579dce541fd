package importer

import (
	"cmp"
	"errors"
	"net/http"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/typer"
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
	result, err := op.schemas.Type(schema, "output")
	switch {
	case errors.Is(err, typer.ErrLimit): // these are counted, so that a document full of them is soon refused
		return err
	case err != nil:
		op.note("its result is left as text: %v", err)
	default:
		op.tool.Result, op.tool.Loose = result, true
	}
	return nil
}
