package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
)

// agentNames are the functions that an agent or a flow gets.
type agentNames struct{ run, stream, handle string }

func (n *namer) nameAgents() {
	for _, tool := range n.pkg.Tools {
		if !tool.Composite() {
			continue
		}
		name, kind := goname.Exported(tool.Name), "Agent"
		if tool.Flow != nil {
			kind = "Flow"
		}
		n.agents[tool] = agentNames{n.taken.Claim("Run" + name), n.taken.Claim("Stream" + name), n.taken.Claim(name + kind)}
		n.params[tool] = n.addStruct(owner{tool, tool.Span, true}, tool.Params, n.taken.Claim(name+"Input"), "holds the arguments of "+tool.Name)
		if tool.Result != nil {
			n.nameInline(owner{decl: tool, span: tool.Span}, tool.Result, name+"Result", "the result of "+tool.Name)
		}
	}
}

// declareAgentsAndFlows prints the functions that run each of the package's own agents and flows, and the table of
// every flow that it uses. An agent's table is shared, and is printed on first use.
func (g *generator) declareAgentsAndFlows() {
	for i, tool := range g.program.Tools {
		isOwn := tool.Package == g.program.Package
		switch {
		case isOwn && tool.Agent != nil:
			g.declareRunners(tool, runnerKind{
				path: agentPath, word: "agent", typeName: "Agent",
				event:   func(result jen.Code) jen.Code { return jen.Qual(agentPath, "Event").Types(result) },
				streams: "text, calls and the partial result as they come",
				serves:  "conversations",
			})
		case isOwn && tool.Flow != nil:
			g.declareRunners(tool, runnerKind{
				path: flowPath, word: "flow", typeName: "Flow",
				event:   func(jen.Code) jen.Code { return jen.Qual(flowPath, "Event") },
				streams: "its events as they happen",
				serves:  "runs in the background",
			})
		}
		if tool.Flow != nil {
			g.declareTable(&g.tables, g.program.Tables.Tools[i].Flow, g.privateName(goname.Exported(tool.Name)+"Table"))
		}
	}
}

// runnerKind is what differs between the functions of an agent and those of a flow.
type runnerKind struct {
	path, word, typeName string
	event                func(result jen.Code) jen.Code
	streams, serves      string // words for the doc comments
}

func (g *generator) declareRunners(tool *ir.Tool, kind runnerKind) {
	// These imports are named only now, so that their names stay free in a package that does not need them.
	g.imports.name(kind.path)
	g.imports.name("iter")

	out := &g.funcs
	names, input, result := g.api.agents[tool], jen.Id(g.structName(out, g.api.params[tool])), jen.String()
	if tool.Result != nil {
		result = jen.Id(g.goType(out, tool.Result, false))
	}
	options := jen.Id("opts").Op("...").Qual(kind.path, "Option")
	function := func(name, method string, results ...jen.Code) jen.Code {
		return jen.Func().Id(name).Params(jen.Id("ctx").Qual("context", "Context"), handlersParam(), jen.Id("in").Add(input), options).Params(results...).Block(
			jen.Return(jen.Id(names.handle).Call(jen.Id("handlers"), jen.Id("opts").Op("...")).Dot(method).Call(jen.Id("ctx"), jen.Id("in"))),
		)
	}
	out.declare(function(names.run, "Run", result, jen.Error()), names.run+" runs the "+kind.word+" "+tool.Name+" to its result.", tool.Doc)
	out.declare(function(names.stream, "Stream", jen.Qual("iter", "Seq2").Types(kind.event(result), jen.Error())),
		names.stream+" is "+names.run+" that yields "+kind.streams+".")
	out.declare(
		jen.Func().Id(names.handle).Params(handlersParam(), options).Op("*").Qual(kind.path, kind.typeName).Types(input, result).Block(
			jen.Return(jen.Qual(kind.path, "New").Types(input, result).Call(jen.Id("Program"), jen.Lit(tool.Outside), jen.Id("handlers"), jen.Id("opts").Op("..."))),
		),
		names.handle+" returns the "+kind.word+" "+tool.Name+", for "+kind.serves+" and for runs that share their options.")
}
