package codegen

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// declareTypes prints each type that the source declares.
func (g *generator) declareTypes() {
	for _, decl := range g.program.Package.Types {
		g.declareType(decl)
	}
}

func (g *generator) declareType(decl *ir.TypeDecl) {
	out := &g.types
	name, t := g.api.types[decl], withoutNull(decl.Type)
	structs := g.api.structsOf[decl]
	switch {
	case t.Kind == ir.Enum:
		out.declareType(name+" string", decl.Doc)
		g.declareConstants(name, t.Members)
	case needsStruct(t):
		g.declareStruct(structs[0], &ir.Type{Kind: ir.Named, Decl: decl}, decl.Doc)
		structs = structs[1:]
	case t.Kind == ir.List || t.Kind == ir.Map:
		// An alias could not mention itself.
		out.declareType(name+" "+g.valueType(out, t), decl.Doc)
	default:
		out.declareType(name+" = "+g.valueType(out, t), decl.Doc)
	}
	g.declareStructs(structs)
}

func (s *source) declareType(spec, doc string) { s.write("\n", docComment(doc), "type ", spec, "\n") }

func (g *generator) declareConstants(enum string, values []*ir.Member) {
	members := make([]member, len(values))
	for i, value := range values {
		members[i] = member{value.Doc, []string{g.api.members[value], enum, "= " + strconv.Quote(value.Outside)}}
	}
	g.types.declareMembers("const", "()", members, "The values of "+enum+".")
}

func (g *generator) declareStructs(structs []*goStruct) {
	for _, s := range structs {
		g.declareStruct(s, s.of, s.name+" "+s.role+".")
	}
}

// declareStruct prints s, which stands for t.
func (g *generator) declareStruct(s *goStruct, t *ir.Type, doc string) {
	out := &g.types
	var rule string
	if s.of.Kind == ir.Union {
		rule = "At most one field is set."
	}
	members := make([]member, 0, len(s.fields))
	add := func(doc string, cells ...string) { members = append(members, member{doc, cells}) }
	for i, field := range s.of.Fields {
		orAbsent := field.Optional && field.Default == "" || s.byCaller && field.Default != ""
		add(fieldDoc(field, s.byCaller), s.fields[i], g.goType(out, field.Type, orAbsent), jsonTag(field.Outside, orAbsent))
	}
	for i, variant := range valueVariants(s.of) {
		add("", s.fields[i], g.goType(out, variant, true))
	}
	if s.extra != "" {
		add(s.extra+" holds the fields that are not declared.", s.extra, "map[string]"+g.rawJSON(out), skipTag)
	}
	if s.incomparable {
		add("", "_", "[0]func()")
	}
	out.declareMembers("type "+s.name+" struct", "{}", members, doc, rule)
	if needsJSONMethods(s.of) {
		g.declareJSONMethods(out, s.name, t)
	}
}

const skipTag = "`json:\"-\"`"

func jsonTag(name string, orAbsent bool) string {
	switch {
	case !fitsTag(name):
		return skipTag
	case orAbsent:
		name += ",omitzero"
	}
	return "`json:\"" + name + "\"`"
}

// fieldDoc adds to a field's own comment what its Go type cannot show.
func fieldDoc(field *ir.Field, byCaller bool) string {
	doc := field.Doc
	var values []string
	if t := withoutNull(field.Type); t.Kind == ir.Literal {
		values = append(values, t.Value.Brief())
	} else if !needsStruct(t) {
		for _, variant := range valueVariants(t) {
			values = append(values, variant.Value.Brief())
		}
	}
	switch {
	case len(values) == 1:
		doc += "\nAlways " + values[0] + "."
	case len(values) > 1:
		doc += "\nOne of " + strings.Join(values, ", ") + "."
	}
	switch {
	case field.Default == "" || field.Default == jsonv.Null:
	case byCaller:
		doc += "\nNil means " + field.Default.Brief() + "."
	default:
		doc += "\nThe default is " + field.Default.Brief() + "."
	}
	return doc
}

func (g *generator) declareJSONMethods(out *source, name string, t *ir.Type) {
	if g.jsonMethods == "" {
		g.jsonMethods = g.jsonMethodsFormat()
	}
	table := g.typeVariable(g.program.Shape(t), name+"Type")
	out.use(gojsonPath)
	out.text = fmt.Appendf(out.text, g.jsonMethods, name, table, name, table)
}

// jsonMethodsFormat returns two methods, each with verbs for the name of its type and of that type's table.
func (g *generator) jsonMethodsFormat() string {
	table := jen.Op("&").Id(blank)
	marshal := g.format(
		jen.Func().Params(jen.Id("v").Id(blank)).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).Block(
			jen.Return(jen.Qual(gojsonPath, "Marshal").Call(table, jen.Id("v"))),
		),
		"MarshalJSON writes v as a model sees it.")
	return marshal + g.format(
		jen.Func().Params(jen.Id("v").Op("*").Id(blank)).Id("UnmarshalJSON").Params(jen.Id("data").Index().Byte()).Error().Block(
			jen.Return(jen.Qual(gojsonPath, "Unmarshal").Call(table, jen.Id("data"), jen.Id("v"))),
		),
		"UnmarshalJSON checks data against the type, and reads it into v.")
}
