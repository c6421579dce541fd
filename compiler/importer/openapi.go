package importer

import (
	"cmp"
	"fmt"
	"net/http"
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
	swagger *swagger // nil for OpenAPI 3
	schemas *typer.Document
	apis    map[string]*table.Backend // by address and credentials
	schemes []string                  // the names of the security schemes
	keys    map[string]string         // the one that puts a key in each keyPlace
	secured bool                      // the document says somewhere what credentials a call needs, if only that it needs none
}

// operation is one method of one path, on its way to being a tool.
type operation struct {
	*openAPI
	item, node *document.Node
	tool       *ir.Tool
}

func readOpenAPI(c *catalog, root *document.Node) error {
	c.typer.OpenAPI = true
	api := &openAPI{catalog: c, root: root, schemas: c.typer.Document(root), apis: map[string]*table.Backend{}}
	if c.files != nil {
		api.schemas.ReadFrom(c.files)
	}
	version := cmp.Or(root.Get("openapi"), root.Get("swagger")).Text()
	switch major, _, _ := strings.Cut(version, "."); major {
	case "2":
		definitions, err := api.schemas.Resolve(root.Get("securityDefinitions"))
		if err != nil {
			return err
		}
		api.swagger = &swagger{root: root, base: c.webAddress()}
		api.root = api.swagger.upgradeRoot(definitions)
	case "3":
	default:
		return fmt.Errorf("this is version %q of OpenAPI; versions 2 (Swagger) and 3 can be imported", version)
	}
	api.readSchemes()
	api.secured = root.Get("security") != nil
	paths, err := api.schemas.Expand(root.Get("paths"))
	if err != nil {
		return err
	}
	for path, item := range paths.Members() {
		if strings.HasPrefix(path, "x-") {
			c.ignore(path)
		} else {
			api.readPath(path, item)
		}
	}
	if !api.secured {
		api.offerCredentials()
	}
	for name := range root.Get("webhooks").Members() {
		c.note("the webhook %s is not imported, since the API makes that call", name)
	}
	return nil
}

func (api *openAPI) readPath(path string, item *document.Node) {
	item, err := api.schemas.Expand(item)
	if err != nil && api.picker.wants(path) {
		api.add(path, func() (*ir.Tool, error) { return nil, err })
	}
	for key, node := range item.Members() {
		switch method := strings.ToUpper(key); method {
		case "GET", "PUT", "POST", "DELETE", "OPTIONS", "HEAD", "PATCH", "TRACE", "QUERY":
			api.readOperation(method, path, item, node)
		case "ADDITIONALOPERATIONS":
			for method, node := range node.Members() {
				api.readOperation(method, path, item, node)
			}
		case "PARAMETERS", "SERVERS":
		default:
			api.ignore(key + " of a path")
		}
	}
}

func (api *openAPI) readOperation(method, path string, item, written *document.Node) {
	node, err := api.schemas.Expand(written)
	name := cmp.Or(node.Get("operationId").Text(), routeName(strings.ToLower(method), path))
	api.secured = api.secured || node.Get("security") != nil
	if !api.picker.wants(name, append(distinctTexts(node.Get("tags")), path)...) {
		return
	}
	api.add(name, func() (*ir.Tool, error) {
		if err != nil {
			return nil, err
		}
		if !node.IsObject() {
			return nil, fmt.Errorf("it is %s, not an operation", node.JSON().Brief())
		}
		resolved, err := api.resolveOperation(item, node)
		if err != nil {
			return nil, err
		}
		op := operation{openAPI: api, item: item.With("parameters", nil), node: resolved}
		return op.read(name, method, path)
	})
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
	path = op.mendPath(path)
	op.tool = &ir.Tool{
		Outside: name, Doc: op.description(), Tags: distinctTexts(op.node.Get("tags")),
		Params:      &ir.Type{Kind: ir.Record},
		ReadOnly:    method == http.MethodGet || method == http.MethodHead || method == http.MethodOptions || method == "QUERY",
		Idempotent:  method == http.MethodPut || method == http.MethodDelete,
		Destructive: method == http.MethodDelete,
		Via:         &table.Via{Method: method, Path: strings.ReplaceAll(path, " ", "%20")},
	}
	backend := op.backend()
	op.takeCredentials(backend)
	for _, step := range []func() error{func() error { return op.parameters(backend) }, op.body, op.result} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	if via := op.tool.Via; backend.Fields != nil && via.Media == "" {
		via.Form = true // even if the credential is its only field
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
