package importer

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/typer"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/headername"
	"github.com/dendronc/dendron/runtime/table"
)

func (op *operation) addArgument(field *ir.Field, place table.Place) {
	op.tool.Params.Fields = append(op.tool.Params.Fields, field)
	op.tool.Via.Places = append(op.tool.Via.Places, place)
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
		case place == table.InHeader && op.hasHeader(name):
			op.note("the header %s is left out, since another parameter sets it", name)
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
	_, content := mediaType(node.Get("content"), isJSON)
	if content != nil {
		schema = content.Get("schema")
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
	if content != nil {
		op.asText(field, "JSON text")
	} else if place == table.InQuery && op.queryStyle(field, node) {
		return nil
	}
	if style := node.Get("style").Text(); style == "label" || style == "matrix" {
		op.note("the parameter %s is sent in the default style, not as %s", name, style)
	}
	op.addArgument(field, place)
	return nil
}

// queryStyle rewrites a parameter so that the default style sends what its own style would.
// It reports whether other arguments have taken its place.
func (op *operation) queryStyle(field *ir.Field, node *document.Node) (replaced bool) {
	t, style := field.Type.Underlying(), cmp.Or(node.Get("style").Text(), "form")
	if t.Kind == ir.Union && len(t.Variants) == 2 && t.Variants[1].Kind == ir.Null {
		t = t.Variants[0].Underlying()
	}
	joined := node.Get("explode").IsFalse() || style != "form" && !node.Get("explode").IsTrue()
	separator := map[string]string{"form": "commas", "spaceDelimited": "spaces", "pipeDelimited": `"|"`}[style]
	switch {
	case t.Kind == ir.List && joined && separator != "":
		op.asText(field, "values separated by "+separator)
		if members := t.Elem.Underlying().Members; len(members) > 0 {
			values := make([]string, len(members))
			for i, member := range members {
				values[i] = member.Outside
			}
			field.Doc += " Each is one of: " + strings.Join(values, ", ") + "."
		}
	case t.Kind == ir.Record && style == "deepObject" && len(t.Fields) > 0:
		for _, inner := range t.Fields {
			key := *inner
			key.Outside = field.Outside + "[" + inner.Outside + "]"
			key.Doc = strings.TrimSpace(field.Doc + "\n" + inner.Doc)
			key.Optional = key.Optional || field.Optional
			op.addArgument(&key, table.InQuery)
		}
		return true
	case style == "deepObject" || joined && (t.Kind == ir.Record || t.Kind == ir.Map):
		op.note("the parameter %s is sent in the default style, not as its style and explode say", field.Outside)
	}
	return false
}

// asText leaves it to the model to write a parameter as the API wants it.
func (op *operation) asText(field *ir.Field, form string) {
	op.note("the parameter %s is a string, written as %s", field.Outside, form)
	typer.DescribeDefault(field)
	field.Type, field.Doc = &ir.Type{Kind: ir.String}, strings.TrimSpace(field.Doc+"\nWrite it as "+form+".")
}
