package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/document"
	"github.com/dendronc/dendron/compiler/importer/naming"
	"github.com/dendronc/dendron/compiler/importer/typer"
	"github.com/dendronc/dendron/compiler/ir"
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
		Outside: name, Doc: op.description(), Tags: texts(op.node.Get("tags")),
		Params:     &ir.Type{Kind: ir.Record},
		ReadOnly:   method == "GET" || method == "HEAD" || method == "OPTIONS",
		Idempotent: method == "PUT" || method == "DELETE",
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

func (op *operation) addArgument(field *ir.Field, place table.Place) {
	op.tool.Params.Fields = append(op.tool.Params.Fields, field)
	op.tool.Via.Places = append(op.tool.Via.Places, place)
}

func (op *operation) argument(name string) int {
	return slices.IndexFunc(op.tool.Params.Fields, func(f *ir.Field) bool { return f.Outside == name })
}

// declaredParameters returns the path's parameters and the operation's, which override them.
func (op *operation) declaredParameters() (*document.Node, error) {
	all := document.NewObject()
	for _, node := range slices.Concat(op.item.Get("parameters").Items(), op.node.Get("parameters").Items()) {
		node, err := op.schemas.Resolve(node)
		if err != nil {
			return nil, err
		}
		all.Set(node.Get("in").Text()+" "+node.Get("name").Text(), node)
	}
	return all, nil
}

func (op *operation) parameters(backend *table.Backend) error {
	declared, err := op.declaredParameters()
	if err != nil {
		return err
	}
	if err := op.pathParameters(declared); err != nil {
		return err
	}
	for _, node := range declared.Members() {
		name, in := node.Get("name").Text(), node.Get("in").Text()
		place, known := map[string]table.Place{"query": table.InQuery, "header": table.InHeader, "cookie": table.InCookie}[in]
		switch {
		case in == "path":
		case !known || name == "":
			op.note("the parameter %q in %q is left out, since OpenAPI 3 has no such thing", name, in)
		case place == table.InHeader && setsHeader(backend, name):
			op.note("the header %s is not an argument, since it is not the model's to set", name)
		case op.argument(name) >= 0 && node.Get("required").IsTrue():
			return fmt.Errorf("two of its parameters are called %s", name)
		case op.argument(name) >= 0:
			op.note("the %s parameter %s is left out, since another has its name", in, name)
		default:
			if err := op.parameter(name, node, place); err != nil {
				return err
			}
		}
	}
	return nil
}

// pathParameters adds an argument for each name in the route, declared or not.
func (op *operation) pathParameters(declared *document.Node) error {
	via := op.tool.Via
	for _, piece := range strings.Split(via.Path, "{")[1:] {
		name, _, closed := strings.Cut(piece, "}")
		if !closed || name == "" {
			return errors.New("the braces in its path do not hold a name")
		}
		node := declared.Get("path " + strings.ReplaceAll(name, "%20", " "))
		// Unlike the others, this name is never sent, so it can give way.
		if cmp.Or(declared.Get("query "+name), declared.Get("header "+name), declared.Get("cookie "+name)) != nil {
			via.Path = strings.ReplaceAll(via.Path, "{"+name+"}", "{"+name+"_path}")
			name += "_path"
		}
		if op.argument(name) < 0 {
			if err := op.parameter(name, node, table.InPath); err != nil {
				return err
			}
		}
	}
	return nil
}

func (op *operation) parameter(name string, node *document.Node, place table.Place) error {
	schema := node.Get("schema")
	if _, content := mediaType(node.Get("content"), isJSON); content != nil {
		schema = content.Get("schema")
		op.note("the parameter %s should be sent as JSON text, and is sent in the default style", name)
	}
	text := strings.TrimSpace(node.Get("description").Text())
	if example := node.Get("example"); example != nil {
		text += "\nFor example " + string(example.JSON()) + "."
	}
	if node.Get("deprecated").IsTrue() {
		text += "\nDeprecated."
	}
	field, err := op.schemas.Field(name, text, schema, place == table.InPath || node.Get("required").IsTrue())
	if err != nil {
		return err
	}
	if place == table.InPath {
		field.Optional = false
	}
	if schema == nil {
		field.Type = &ir.Type{Kind: ir.String}
	}
	style, kind := node.Get("style").Text(), field.Type.Underlying().Kind
	composite := kind == ir.List || kind == ir.Map || kind == ir.Record
	if style == "label" || style == "matrix" ||
		composite && place == table.InQuery && (style != "" && style != "form" || node.Get("explode").IsFalse()) {
		op.note("the parameter %s is sent in the default style, not as its style and explode say", name)
	}
	op.addArgument(field, place)
	return nil
}
