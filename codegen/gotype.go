package codegen

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file says which Go type stands for a Dendron type. Package runtime/internal/bind relies on the same rules.

// goType returns the Go type of t, for use in out. With orAbsent, the type can also be nil.
func (g *generator) goType(out *source, t *ir.Type, orAbsent bool) string {
	if (orAbsent || admitsNull(t)) && !holdsNil(t) {
		return "*" + g.valueType(out, t)
	}
	return g.valueType(out, t)
}

// valueType returns the Go type for the values of t other than null.
func (g *generator) valueType(out *source, t *ir.Type) string {
	t = withoutNull(t)
	if s := g.api.structs[t]; s != nil {
		return g.structName(out, s)
	}
	switch t.Kind {
	case ir.Named:
		return g.exported(out, t.Decl.Package, g.api.types[t.Decl], t.Decl.Span)
	case ir.String, ir.Enum:
		return "string"
	case ir.Int:
		return "int64"
	case ir.Float:
		return "float64"
	case ir.Bool:
		return "bool"
	case ir.Literal:
		return literalType([]*ir.Type{t})
	case ir.Union:
		return literalType(valueVariants(t))
	case ir.List:
		return "[]" + g.goType(out, t.Elem, false)
	case ir.Map:
		return "map[string]" + g.goType(out, t.Elem, false)
	default:
		return g.rawJSON(out)
	}
}

func (g *generator) rawJSON(out *source) string {
	return g.qualified(out, "encoding/json", "RawMessage")
}

// literalType returns the type that holds some literals of one kind.
func literalType(literals []*ir.Type) string {
	notInt := func(t *ir.Type) bool {
		_, err := strconv.ParseInt(string(t.Value), 10, 64)
		return err != nil
	}
	switch kind := literals[0].Value.Kind(); {
	case kind == jsonv.StringKind:
		return "string"
	case kind == jsonv.BoolKind:
		return "bool"
	case slices.ContainsFunc(literals, notInt):
		return "float64"
	default:
		return "int64"
	}
}

func (g *generator) structName(out *source, s *goStruct) string {
	return g.exported(out, s.pkg, s.name, s.span)
}

// exported refers to a name of pkg, and imports the package if it is another.
func (g *generator) exported(out *source, pkg *ir.Package, name string, declared grammar.Span) string {
	if pkg == g.program.Package {
		return name
	}
	return g.qualified(out, g.pathOf(pkg, name, declared), name)
}

func (g *generator) qualified(out *source, importPath, name string) string {
	out.use(importPath)
	return g.imports.name(importPath) + "." + name
}

// pathOf returns the import path of pkg. If Go cannot import it, the mistake is reported once, at the name that needs it.
func (g *generator) pathOf(pkg *ir.Package, name string, declared grammar.Span) string {
	if _, known := g.importPaths[pkg]; !known {
		g.importPaths[pkg] = g.importPackage(pkg, name, declared)
	}
	return g.importPaths[pkg]
}

func (g *generator) importPackage(pkg *ir.Package, name string, declared grammar.Span) string {
	importer := g.program.Package.Name
	path, err := importPath(pkg.Dir)
	if err != nil {
		g.api.mistakes.Errorf(diag.NoGoImportPath, declared, "package %s uses the Go type %s, but package %s has no Go import path", importer, name, pkg.Name).
			Notef(grammar.Span{}, "%v", err).
			Helpf("run `go mod init` in a folder that holds both packages")
		return ""
	}
	home, err := readFolder(pkg)
	if err != nil {
		g.fail(err)
		return ""
	}
	if home.name == "main" {
		g.api.mistakes.Errorf(diag.GoMainImported, declared, "package %s uses the Go type %s, but Go cannot import it from a main package", importer, name).
			Helpf("move what both packages use to a third")
	}
	g.imports.add(path, home.name)
	return path
}

// valueVariants returns the variants of a union but null.
func valueVariants(t *ir.Type) []*ir.Type {
	return slices.DeleteFunc(slices.Clone(t.Variants), func(v *ir.Type) bool { return v.Underlying().Kind == ir.Null })
}

// withoutNull returns T for T | null, and any other type as it is.
func withoutNull(t *ir.Type) *ir.Type {
	if variants := valueVariants(t); len(variants) == 1 {
		return variants[0]
	} else if t.Kind == ir.Union && len(variants) == 0 {
		return t.Variants[0]
	}
	return t
}

// admitsNull reports whether t is a union with null in it, or a name for one.
func admitsNull(t *ir.Type) bool {
	t = t.Underlying()
	return len(valueVariants(t)) < len(t.Variants)
}

// holdsNil reports whether the Go type for the values of t can be nil without a pointer.
func holdsNil(t *ir.Type) bool {
	t = withoutNull(t)
	switch t.Kind {
	case ir.Named:
		return holdsNil(t.Decl.Type)
	case ir.List, ir.Map, ir.JSON, ir.Null:
		return true
	default:
		return false
	}
}

// needsStruct reports whether t is a record, or a union of anything but literals of one kind.
func needsStruct(t *ir.Type) bool {
	variants := valueVariants(t)
	return t.Kind == ir.Record || slices.ContainsFunc(variants, func(v *ir.Type) bool {
		return v.Kind != ir.Literal || v.Limits.Schema != "" || v.Value.Kind() != variants[0].Value.Kind()
	})
}

// needsJSONMethods reports whether tags are too little for encoding/json to read and write the struct of t.
func needsJSONMethods(t *ir.Type) bool {
	return t.Kind == ir.Union || t.Open || slices.ContainsFunc(t.Fields, func(f *ir.Field) bool { return !fitsTag(f.Outside) })
}

// fitsTag reports whether encoding/json accepts name in a tag.
func fitsTag(name string) bool {
	return name != "" && name != "-" && !strings.ContainsFunc(name, func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("!#$%&()*+-./:;<=>?@[]^_{|}~ ", r)
	})
}
