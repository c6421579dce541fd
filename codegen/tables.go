package codegen

import (
	"reflect"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/runtime/table"
)

// This file decides which tables get a variable. The rest are printed where they are used.

// declareTable prints the table at address as a variable, by which later tables will refer to it.
func (g *generator) declareTable(out *source, address any, name string) {
	g.variables[address] = name
	out.write("\nvar ", name, " = ")
	(&printer{generator: g, out: out}).composite(reflect.ValueOf(address).Elem(), true)
	out.write("\n")
}

// declareTypeTable gives a type's table a variable, unless it has one or is among those of package table.
func (g *generator) declareTypeTable(t *table.Type, name string) {
	if t != nil && plainType(t) == "" {
		g.typeVariable(t, name)
	}
}

// typeVariable returns the variable of a type's table, and declares it if need be.
func (g *generator) typeVariable(t *table.Type, name string) string {
	if g.variable(t) == "" {
		g.declareTable(&g.tables, t, g.privateName(name))
	}
	return g.variables[t]
}

// variable returns the variable that holds the table at address, or "" if it has none.
// A table with a name of its own is given one on first use, and a record or a union without one on the second.
func (g *generator) variable(address any) string {
	if name := g.variables[address]; name != "" {
		return name
	}
	var name, kind string
	switch t := address.(type) {
	case *table.Type:
		name, kind = t.Name, "Type"
		if name == "" && len(t.Fields)+len(t.Variants) > 0 {
			// Printing such a table at every use could double the output at each level.
			if g.printedOnce[t] {
				name = "shared"
			}
			g.printedOnce[t] = true
		}
	case *table.Backend:
		name, kind = t.Name, "Backend"
	case *table.Agent:
		name, kind = t.Name, "Table"
	case *table.Prompt:
		name, kind = t.Name, "Prompt"
	}
	if name == "" {
		return ""
	}
	// Printing this table may declare other shared ones, so it is added only when it is whole.
	var out source
	g.declareTable(&out, address, g.privateName(goname.Exported(name)+kind))
	g.shared.append(&out)
	return g.variables[address]
}

// referent returns the type whose method leads back to the recursive table t.
func (g *generator) referent(t *table.Type) string {
	if g.referents[t] == "" {
		name := g.privateName(goname.Exported(t.Name) + "Ref")
		g.referents[t] = name
		variable := g.variable(t)
		g.shared.declare(jen.Type().Id(name).Struct(), name+" lets "+variable+" mention itself.")
		g.shared.declare(jen.Func().Params(jen.Id(name)).Id("DendronType").Params().Op("*").Qual(tablePath, "Type").Block(
			jen.Return(jen.Op("&").Id(variable)),
		))
	}
	return g.referents[t]
}

// plainType returns the name that package table has for t, or "".
func plainType(t *table.Type) string {
	switch t {
	case &table.JSONType:
		return "JSONType"
	case &table.StringType:
		return "StringType"
	case &table.IntType:
		return "IntType"
	case &table.FloatType:
		return "FloatType"
	case &table.BoolType:
		return "BoolType"
	case &table.NullType:
		return "NullType"
	}
	return ""
}
