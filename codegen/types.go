package codegen

import (
	"strconv"
	"strings"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// declaredTypes prints each declared type with its table, and then the shared tables that have no other place.
func (g *generator) declaredTypes() *source {
	decls := g.program.Package.Types
	printed := make([]source, len(decls))
	for i, decl := range decls {
		g.declareType(&printed[i], decl)
	}

	tables := make(map[any]*source, len(g.shared))
	for _, shared := range g.shared {
		tables[shared.address] = shared.source
	}
	out := &source{}
	place := func(address any) {
		if table := tables[address]; table != nil {
			out.append(table)
			delete(tables, address)
		}
	}
	for i, decl := range decls {
		out.append(&printed[i])
		place(g.program.Shape(&ir.Type{Kind: ir.Named, Decl: decl}))
	}
	for _, shared := range g.shared {
		place(shared.address)
	}
	return out
}

func (g *generator) declareType(out *source, decl *ir.TypeDecl) {
	name, t := g.api.types[decl], withoutNull(decl.Type)
	structs := g.api.structsOf[decl]
	switch {
	case t.Kind == ir.Enum:
		out.declareType(name+" string", decl.Doc)
		g.declareConstants(out, name, t.Members)
	case needsStruct(t):
		g.declareStruct(out, structs[0], &ir.Type{Kind: ir.Named, Decl: decl}, decl.Doc)
		structs = structs[1:]
	case t.Kind == ir.List || t.Kind == ir.Map:
		// An alias could not mention itself.
		out.declareType(name+" "+g.valueType(out, t), decl.Doc)
	default:
		out.declareType(name+" = "+g.valueType(out, t), decl.Doc)
	}
	g.declareStructs(out, structs)
}

func (s *source) declareType(spec, doc string) { s.write("\n", docComment(doc), "type ", spec, "\n") }

func (g *generator) declareConstants(out *source, enum string, values []*ir.Member) {
	members := make([]member, len(values))
	for i, value := range values {
		members[i] = member{value.Doc, []string{g.api.members[value], enum, "= " + strconv.Quote(value.Outside)}}
	}
	out.declareMembers("const", "()", members, "The values of "+enum+".")
}

func (g *generator) declareStructs(out *source, structs []*goStruct) {
	for _, s := range structs {
		g.declareStruct(out, s, s.of, s.name+" "+s.role+".")
	}
}

// declareStruct prints s, which stands for t.
func (g *generator) declareStruct(out *source, s *goStruct, t *ir.Type, doc string) {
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
	address := g.program.Shape(t)
	table := jen.Op("&").Id(g.typeVariable(out, address, name+"Type"))
	out.declare(
		jen.Func().Params(jen.Id("v").Id(name)).Id("MarshalJSON").Params().Params(jen.Index().Byte(), jen.Error()).Block(
			jen.Return(jen.Qual(gojsonPath, "Marshal").Call(table, jen.Id("v"))),
		),
		"MarshalJSON writes v as a model sees it.")
	out.declare(
		jen.Func().Params(jen.Id("v").Op("*").Id(name)).Id("UnmarshalJSON").Params(jen.Id("data").Index().Byte()).Error().Block(
			jen.Return(jen.Qual(gojsonPath, "Unmarshal").Call(table, jen.Id("data"), jen.Id("v"))),
		),
		"UnmarshalJSON checks data against the type, and reads it into v.")
}
