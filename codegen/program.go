package codegen

import "github.com/dave/jennifer/jen"

// declareEntryPoints prints what every package has: Handlers, Program, Start and Resume.
func (g *generator) declareEntryPoints() {
	out := &g.funcs
	g.declareHandlers(out)
	out.declare(jen.Var().Id("Program").Op("=").Parens(jen.Op("*").Qual(runtimePath, "Program")).Call(jen.Op("&").Id(g.programVar)),
		"Program is the compiled package. It looks tools up, searches them, and gives their schemas for any provider.")
	g.declareBackends(out)
	out.declare(walkFunc("Start", "Start", []jen.Code{handlersParam()}, jen.Lit(""), jen.Nil()),
		"Start starts a walk that offers every tool.")
	out.declare(walkFunc("Resume", "Resume", []jen.Code{jen.Id("saved").Index().Byte(), handlersParam()}, jen.Id("saved")),
		"Resume continues a walk from what its MarshalJSON method returned.")
}

// declareProgram prints the table that leads to all others.
func (g *generator) declareProgram() {
	out := &g.tables
	declareNumbers(out, g.toolConsts, "The tools of "+g.programVar+", in order.")
	g.declareTable(out, g.program.Tables, g.programVar)
	out.write("\n", docComment(g.sections+" holds the indexes, the search table and the schemas."), "//\n//go:embed ", sectionsFile)
	out.declare(jen.Var().Id(g.sections).Qual(tablePath, "Packed"))
	g.declareAsHandlers(out)
}
