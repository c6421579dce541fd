package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/internal/mediatype"
	"github.com/dendronc/dendron/runtime/table"
)

func (op *operation) addArgument(field *ir.Field, place table.Place, style table.Style) {
	op.addStyle(field.Outside, "", style)
	op.tool.Params.Fields = append(op.tool.Params.Fields, field)
	op.tool.Via.Places = append(op.tool.Via.Places, place)
}

func (op *operation) addStyle(argument, key string, style table.Style) {
	if style != (table.Style{}) {
		style.Argument, style.Key = argument, key
		op.tool.Via.Styles = append(op.tool.Via.Styles, style)
	}
}

func (op *operation) argument(name string) int {
	return slices.IndexFunc(op.tool.Params.Fields, func(f *ir.Field) bool { return f.Outside == name })
}

func (op *operation) hasHeader(name string) bool {
	for i, field := range op.tool.Params.Fields {
		if op.tool.Via.Places[i] == table.InHeader && headername.Same(field.Outside, name) {
			return true
		}
	}
	return false
}

func (op *operation) parameters(backend *table.Backend) error {
	declared := document.NewObject()
	for _, node := range op.node.Get("parameters").Items() {
		declared.Set(node.Get("in").Text()+" "+node.Get("name").Text(), node)
	}
	if err := op.pathParameters(declared); err != nil {
		return err
	}
	for _, node := range declared.Members() {
		name, in := node.Get("name").Text(), node.Get("in").Text()
		place, known := map[string]table.Place{"query": table.InQuery, "header": table.InHeader, "cookie": table.InCookie}[in]
		var err error
		switch {
		case in == "path":
		case in == "querystring":
			err = op.wholeQuery(node)
		case !known || name == "":
			err = fmt.Errorf("OpenAPI has no such thing as its parameter %q in %q", name, in)
		case place == table.InHeader && (setsHeader(backend, name) || headername.IsProtocol(name)):
			op.note("the header %s is not an argument, since it is not the model's to set", name)
		case place == table.InHeader && op.hasHeader(name): // two spellings of one header
		case op.argument(name) >= 0:
			err = fmt.Errorf("two of its parameters are called %s", name)
		default:
			err = op.parameter(name, node, place)
		}
		if err != nil {
			return err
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
		// Unlike the others, this name is not sent, except in a matrix, so it can give way.
		taken := cmp.Or(declared.Get("query "+name), declared.Get("header "+name), declared.Get("cookie "+name)) != nil
		if taken && node.Get("style").Text() != "matrix" {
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

func parameterDoc(node *document.Node) string {
	text := strings.TrimSpace(node.Get("description").Text())
	if example := node.Get("example"); example != nil {
		text += "\nFor example " + string(example.JSON()) + "."
	}
	if node.Get("deprecated").IsTrue() {
		text += "\nDeprecated."
	}
	return text
}

func (op *operation) parameter(name string, node *document.Node, place table.Place) error {
	schema := node.Get("schema")
	media, content := mediaType(node.Get("content"), isJSON)
	if content == nil {
		media, content = mediaType(node.Get("content"), func(string) bool { return true })
	}
	if content != nil {
		schema = content.Get("schema")
	}
	field, err := op.schemas.Field(name, parameterDoc(node), schema, place == table.InPath || node.Get("required").IsTrue())
	if err != nil {
		return err
	}
	if place == table.InPath {
		field.Optional = false
	}
	var style table.Style
	if schema == nil && !isJSON(media) {
		field.Type = &ir.Type{Kind: ir.String}
	}
	if content != nil {
		style, err = contentStyle(media, field.Type)
	} else {
		style, err = namedStyle(node, place, field.Type)
	}
	if err != nil {
		return fmt.Errorf("its parameter %s %w", name, err)
	}
	op.addArgument(field, place, style)
	return nil
}

// wholeQuery reads a parameter that is all of the query, and is written as a body would be.
func (op *operation) wholeQuery(node *document.Node) error {
	name := cmp.Or(node.Get("name").Text(), "query")
	_, form := mediaType(node.Get("content"), func(media string) bool { return media == mediatype.FormType })
	if form == nil {
		return op.parameter(op.freeName(name), node, table.AsQuery)
	}
	whole, err := op.schemas.Field(op.freeName(name), parameterDoc(node), form.Get("schema"), node.Get("required").IsTrue())
	if err != nil {
		return err
	}
	return op.addForm(whole, form, table.AsQuery, mediatype.Form)
}

// freeName is for an argument whose name is never sent.
func (op *operation) freeName(name string) string {
	for op.argument(name) >= 0 {
		name = "request_" + name
	}
	return name
}
