package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/codegen/goname"
	"github.com/dendronc/dendron/compiler/ir"
)

// tools prints, tool by tool, its Go types, their tables and the function that calls its handler.
func (g *generator) tools() *source {
	out := &source{}
	for i, tool := range g.program.Tools {
		row, name := &g.program.Tables.Tools[i], goname.Exported(tool.Name)
		if tool.Package == g.program.Package {
			g.declareStructs(out, g.api.structsOf[tool])
		}
		g.declareTypeTable(out, row.Params, name+"Args")
		g.declareTypeTable(out, row.Result, name+"Returns")
		if tool.Via == nil {
			g.callers[row] = g.privateName("call" + name)
			out.declare(g.caller(tool, g.callers[row]))
		}
	}
	return out
}

// withHandlers returns the tools that are methods of Handlers.
func withHandlers(tools []*ir.Tool) []*ir.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool *ir.Tool) bool { return tool.Via != nil })
}

// caller returns the tool's table.Handler.
func (g *generator) caller(tool *ir.Tool, name string) jen.Code {
	return jen.Func().Id(name).
		Params(contextParam(), jen.Id("handlers").Any(), jen.Id("args").Qual(tablePath, "Decoder")).
		Params(jen.Any(), jen.Error()).
		Block(
			jen.Var().Id("in").Add(g.structName(g.api.params[tool])),
			jen.Id("args").Dot("Decode").Call(jen.Op("&").Id("in")),
			jen.Return(jen.Id(g.asHandlers).Call(jen.Id("handlers")).Dot(g.api.funcs[tool]).Call(jen.Id("ctx"), jen.Id("in"))),
		)
}

func contextParam() jen.Code { return jen.Id("ctx").Qual("context", "Context") }

func (g *generator) declareHandlers(out *source) {
	out.declare(jen.Type().Id("Handlers").InterfaceFunc(func(group *jen.Group) {
		for _, tool := range withHandlers(g.program.Tools) {
			result := jen.String()
			if tool.Result != nil {
				result = g.goType(tool.Result, false)
			}
			addComment(group, tool.Doc)
			group.Id(g.api.funcs[tool]).
				Params(contextParam(), jen.Id("in").Add(g.structName(g.api.params[tool]))).
				Params(result, jen.Error())
		}
	}), "Handlers runs the tools. A method is called only when the walk offers its tool and the arguments have passed\n"+
		"their checks. Walks that share a Handlers may call it at the same time.")
}

func (g *generator) declareAsHandlers(out *source) {
	if len(g.callers) == 0 {
		return
	}
	out.write("\n// ", g.asHandlers, " is one function because a type assertion for each tool would slow the build.\n//\n//go:noinline")
	out.declare(jen.Func().Id(g.asHandlers).Params(jen.Id("handlers").Any()).Id("Handlers").Block(
		jen.Return(jen.Id("handlers").Assert(jen.Id("Handlers"))),
	))
}
