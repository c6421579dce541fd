package codegen

import "github.com/dave/jennifer/jen"

// entryPoints prints what every package has: Handlers, Program, Start, Resume, Sources and the list of tools.
func (g *generator) entryPoints() *source {
	out := &source{}
	variable := g.privateName("program")

	g.declareHandlers(out)
	out.declare(jen.Var().Id("Program").Op("=").Parens(jen.Op("*").Qual(runtimePath, "Program")).Call(jen.Op("&").Id(variable)),
		"Program is the compiled package. It looks tools up, searches them, and gives their schemas for any provider.")
	g.declareBackends(out)
	out.declare(walkFunc("Start", "Start", []jen.Code{handlersParam()}, jen.Lit(""), jen.Nil()),
		"Start starts a walk that offers every tool.")
	out.declare(walkFunc("Resume", "Resume", []jen.Code{jen.Id("saved").Index().Byte(), handlersParam()}, jen.Id("saved")),
		"Resume continues a walk from what its MarshalJSON method returned.")
	declareEmbedded(out, "Sources", "Sources", sourcesFile,
		"Sources holds the source of this package and its imports, for compiling at run time. It is linked only if used.")

	declareNumbers(out, g.toolConsts, "The tools of "+variable+", in order.")
	g.declareTable(out, g.program.Tables, variable)
	declareEmbedded(out, g.sections, "Packed", sectionsFile, g.sections+" holds the indexes, the search table and the schemas.")
	g.declareAsHandlers(out)
	return out
}

func declareEmbedded(out *source, name, tableType, file, doc string) {
	out.use(embedPath)
	out.write("\n", docComment(doc), "//\n//go:embed ", file)
	out.declare(jen.Var().Id(name).Qual(tablePath, tableType))
}
