package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/runtime/table"
)

// declareTrees prints the function that starts each tree, and its table.
func (g *generator) declareTrees() {
	if len(g.program.Tables.Trees) == 0 {
		return
	}
	for _, tool := range g.program.Tools {
		g.toolConsts = append(g.toolConsts, g.privateName("tool"+goname.Join(tool.Name)))
	}
	for i, address := range g.program.Tables.Trees {
		if !address.Inner {
			tree := g.program.Package.Trees[i]
			name := g.api.funcs[tree]
			param, argument := g.paramsOf(tree)
			g.declareStructs(g.api.structsOf[tree])
			g.funcs.declare(walkFunc(name, "Start", []jen.Code{handlersParam(), param}, jen.Lit(tree.Name), argument),
				name+" starts a walk of the tree "+tree.Name+".", tree.Doc)
		}
		goName := goname.Exported(address.Name)
		variable := g.privateName(goName + "Tree")
		g.nodeConsts = g.nameNodes(goName, address.Nodes)
		declareNumbers(&g.tables, g.nodeConsts, "The nodes of "+variable+", in order.")
		g.declareTable(&g.tables, address, variable)
	}
	g.nodeConsts = nil
}

// nameNodes returns the constant for each node, so that a new step does not renumber the lines of all later ones.
func (g *generator) nameNodes(tree string, nodes []table.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		name := goname.Join(node.Name)
		switch {
		case i == 0:
			name = "Body"
		case node.Kind == table.Done:
			name = "Done"
		case name == "":
			name = "Block"
		}
		names[i] = g.privateName(tree + "At" + name)
	}
	return names
}

// declareNumbers prints constants that count from zero.
func declareNumbers(out *source, names []string, doc string) {
	if len(names) == 0 {
		return
	}
	out.write("\n", docComment(doc), "const (\n\t", names[0], " = iota\n")
	for _, name := range names[1:] {
		out.write("\t", name, "\n")
	}
	out.write(")\n")
}

func handlersParam() jen.Code { return jen.Id("handlers").Id("Handlers") }

// walkFunc returns a function that gets a walk from a method of Program. The handlers and options follow arguments.
func walkFunc(name, method string, params []jen.Code, arguments ...jen.Code) jen.Code {
	return jen.Func().Id(name).
		Params(append(params, jen.Id("opts").Op("...").Qual(runtimePath, "Option"))...).
		Params(jen.Op("*").Qual(runtimePath, "Walk"), jen.Error()).
		Block(jen.Return(jen.Id("Program").Dot(method).Call(append(arguments, jen.Id("handlers"), jen.Id("opts").Op("..."))...)))
}
