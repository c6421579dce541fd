package importer

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/compiler/importer/internal/typer"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

func isOpenAPI(root *document.Node) bool {
	return root.Get("openapi") != nil || root.Get("swagger") != nil
}

type openAPI struct {
	*catalog
	root    *document.Node
	schemas *typer.Document
	apis    map[string]*table.Backend // by address and credentials
}

// operation is one method of one path, on its way to being a tool.
type operation struct {
	*openAPI
	item, node *document.Node
	tool       *ir.Tool
}

func readOpenAPI(c *catalog, root *document.Node) error {
	if version := cmp.Or(root.Get("openapi"), root.Get("swagger")).Text(); !strings.HasPrefix(version, "3") {
		return fmt.Errorf("this is version %q of OpenAPI (Swagger); convert it to 3.0 or 3.1 first", version)
	}
	c.typer.OpenAPI = true
	api := &openAPI{catalog: c, root: root, schemas: c.typer.Document(root), apis: map[string]*table.Backend{}}
	for path, item := range root.Get("paths").Members() {
		if strings.HasPrefix(path, "x-") {
			c.ignore(path)
			continue
		}
		item, err := api.schemas.Resolve(item)
		if err != nil {
			c.add(path, func() (*ir.Tool, error) { return nil, err })
		}
		for method, node := range item.Members() {
			if slices.Contains([]string{"get", "put", "post", "delete", "options", "head", "patch", "trace"}, method) {
				op := operation{openAPI: api, item: item, node: node}
				name := cmp.Or(node.Get("operationId").Text(), routeName(method, path))
				c.add(name, func() (*ir.Tool, error) { return op.read(name, strings.ToUpper(method), path) })
			} else if method != "parameters" && method != "servers" {
				c.ignore(method + " of a path")
			}
		}
	}
	for name := range root.Get("webhooks").Members() {
		c.note("the webhook %s is not imported, since the API makes that call", name)
	}
	return nil
}

// routeName names an operation that has no id: GET /pets/{id} gives get_pets_by_id.
func routeName(method, path string) string {
	return naming.Snake(method+" "+strings.ReplaceAll(path, "{", " by "), method)
}

func (op *operation) read(name, method, path string) (*ir.Tool, error) {
	if !strings.HasPrefix(path, "/") {
		return nil, fmt.Errorf("its path %q does not start with a slash", path)
	}
	path, _, _ = strings.Cut(path, "#") // a way to give one path several operations
	op.tool = &ir.Tool{
		Outside: name, Doc: op.description(), Tags: distinctTexts(op.node.Get("tags")),
		Params:     &ir.Type{Kind: ir.Record},
		ReadOnly:   method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions,
		Idempotent: method == http.MethodPut || method == http.MethodDelete,
		Via:        &table.Via{Method: method, Path: strings.ReplaceAll(path, " ", "%20")},
	}
	backend := op.backend()
	for _, step := range []func() error{func() error { return op.parameters(backend) }, op.body, op.result} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	op.tool.Via.Backend = op.share(backend)
	for key := range op.node.Members() {
		if key == "callbacks" || key == "externalDocs" || strings.HasPrefix(key, "x-") {
			op.ignore(key)
		}
	}
	return op.tool, nil
}

func (op *operation) description() string {
	summary := strings.TrimSpace(cmp.Or(op.node.Get("summary"), op.item.Get("summary")).Text())
	text := strings.TrimSpace(op.node.Get("description").Text())
	if !strings.Contains(naming.Fold(text), naming.Fold(summary)) {
		text = summary + "\n" + text
	}
	if op.node.Get("deprecated").IsTrue() {
		text = strings.TrimSpace(text) + "\nDeprecated."
	}
	return text
}
