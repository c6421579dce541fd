package importer

import (
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

func isJSON(media string) bool {
	return strings.HasSuffix(media, "/json") || strings.HasSuffix(media, "+json") || media == "*/*"
}

func isForm(media string) bool { return media == "application/x-www-form-urlencoded" }

// mediaType returns the first entry of a content object that is wanted.
func mediaType(content *document.Node, wanted func(media string) bool) (string, *document.Node) {
	for media, entry := range content.Members() {
		media, _, _ = strings.Cut(media, ";")
		media = strings.ToLower(strings.TrimSpace(media))
		if wanted(media) {
			return media, entry
		}
	}
	return "", nil
}

func (op *operation) body() error {
	body, err := op.schemas.Resolve(op.node.Get("requestBody"))
	if err != nil || body.Get("content").Len() == 0 {
		return err
	}
	required := body.Get("required").IsTrue()
	media, content := mediaType(body.Get("content"), isJSON)
	if content == nil {
		media, content = mediaType(body.Get("content"), isForm)
	}
	switch other, _ := mediaType(body.Get("content"), func(string) bool { return true }); {
	case content == nil && required:
		return fmt.Errorf("its body is %s; only JSON and forms can be sent", other)
	case content == nil:
		op.note("its optional body is left out: it is %s, and only JSON and forms can be sent", other)
		return nil
	case op.tool.Via.Method == http.MethodGet || op.tool.Via.Method == http.MethodHead:
		op.note("its body is left out, since a %s request has none", op.tool.Via.Method)
		return nil
	case !isForm(media) && media != "*/*" && body.Get("content").Get("application/json") == nil && media != "application/json":
		op.note("its body is sent as application/json, not %s", media)
	}
	op.tool.Via.Form = isForm(media)
	if content.Get("encoding") != nil {
		op.note("its body is sent in the default style, not as its encoding says")
	}

	name := "body"
	for op.argument(name) >= 0 {
		name = "request_" + name
	}
	whole, err := op.schemas.Field(name, body.Get("description").Text(), content.Get("schema"), required)
	if err != nil {
		return err
	}
	if !op.spread(whole, content.Get("schema")) {
		op.addArgument(whole, table.AsBody)
	}
	return nil
}

// spread makes each field of a body an argument, which is easier on a model, unless something would be lost.
func (op *operation) spread(whole *ir.Field, schema *document.Node) bool {
	record := whole.Type.Underlying()
	if record.Kind != ir.Record || record.Limits.Schema != "" || whole.Type.Limits.Schema != "" || len(record.Fields) == 0 ||
		record.Open && op.schemas.Keyword(schema, "additionalProperties") != nil ||
		slices.ContainsFunc(record.Fields, func(f *ir.Field) bool { return op.argument(f.Outside) >= 0 }) {
		return false
	}
	for _, field := range record.Fields {
		if !op.typer.ReadOnly[field] {
			op.addArgument(new(*field), table.InBody)
		}
	}
	return true
}
