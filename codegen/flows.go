package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/goname"
)

// flows prints the functions that run each of the package's own flows, and the table of every flow that it uses.
func (g *generator) flows() *source {
	out := &source{}
	for i, tool := range g.program.Tools {
		if tool.Flow == nil {
			continue
		}
		if tool.Package == g.program.Package {
			g.declareRunners(out, tool, runnerKind{
				path: flowPath, word: "flow", typeName: "Flow",
				event:   func(jen.Code) jen.Code { return jen.Qual(flowPath, "Event") },
				streams: "its events as they happen",
				serves:  "runs in the background",
			})
		}
		g.declareTable(out, g.program.Tables.Tools[i].Flow, g.privateName(goname.Exported(tool.Name)+"Table"))
	}
	return out
}
