package codegen

import (
	"slices"

	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
)

const (
	viaPath     = runtimePath + "/via"
	serversPath = viaPath + "/servers"
)

func hasVia(tool *ir.Tool) bool { return tool.Via != nil }

// declareBackends prints the runner of via tools. It names the MCP client only if a server needs it.
func (g *generator) declareBackends(out *source) {
	if !slices.ContainsFunc(g.program.Tools, hasVia) {
		return
	}
	g.imports.name(viaPath)
	var fields []jen.Code
	if slices.ContainsFunc(g.program.Tools, func(tool *ir.Tool) bool { return hasVia(tool) && !tool.Via.Backend.API }) {
		g.imports.name(serversPath)
		fields = append(fields, jen.Id("Servers").Op(":").Qual(serversPath, "Open"))
	}
	out.declare(jen.Var().Id("Backends").Op("=").Qual(viaPath, "Runner").Values(fields...),
		"Backends runs the tools that have a via, for every walk that is given no runner. Close it when the program ends.")
}
