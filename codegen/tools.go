package codegen

import (
	"fmt"
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
)

// declareTools prints, tool by tool, its Go types, their tables and the function that calls its handler.
func (g *generator) declareTools() {
	out, caller := &g.tables, g.callerFormat()
	for i, tool := range g.program.Tools {
		row, name := &g.program.Tables.Tools[i], goname.Exported(tool.Name)
		if tool.Package == g.program.Package {
			g.declareStructs(g.api.structsOf[tool])
		}
		g.declareTypeTable(row.Params, name+"Args")
		g.declareTypeTable(row.Result, name+"Returns")
		if hasHandler(tool) {
			g.callers[row] = g.privateName("call" + name)
			out.use("context")
			out.use(tablePath)
			out.text = fmt.Appendf(out.text, caller, g.callers[row], g.structName(out, g.api.params[tool]), g.api.funcs[tool])
		}
	}
}

// withHandlers returns the tools that are methods of Handlers.
func withHandlers(tools []*ir.Tool) []*ir.Tool {
	return slices.DeleteFunc(slices.Clone(tools), func(tool *ir.Tool) bool { return !hasHandler(tool) })
}

func hasHandler(tool *ir.Tool) bool { return tool.Via == nil && !tool.Composite() }

// callerFormat returns a tool's table.Handler, with verbs for its name, its input type and its method.
func (g *generator) callerFormat() string {
	return g.format(jen.Func().Id(blank).
		Params(jen.Id("ctx").Qual("context", "Context"), jen.Id("handlers").Any(), jen.Id("args").Qual(tablePath, "Decoder")).
		Params(jen.Any(), jen.Error()).
		Block(
			jen.Var().Id("in").Id(blank),
			jen.Id("args").Dot("Decode").Call(jen.Op("&").Id("in")),
			jen.Return(jen.Id(g.asHandlers).Call(jen.Id("handlers")).Dot(blank).Call(jen.Id("ctx"), jen.Id("in"))),
		))
}

func (g *generator) declareHandlers(out *source) {
	var methods []member
	for _, tool := range withHandlers(g.program.Tools) {
		result := "string"
		if tool.Result != nil {
			result = g.goType(out, tool.Result, false)
		}
		signature := fmt.Sprintf("%s(ctx %s, in %s) (%s, error)",
			g.api.funcs[tool], g.qualified(out, "context", "Context"), g.structName(out, g.api.params[tool]), result)
		methods = append(methods, member{tool.Doc, []string{signature}})
	}
	out.declareMembers("type Handlers interface", "{}", methods,
		"Handlers runs the tools. A method is called only when the walk offers its tool and the arguments have passed\n"+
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
