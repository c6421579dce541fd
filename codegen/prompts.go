package codegen

import (
	"github.com/dave/jennifer/jen"

	"github.com/dendronc/dendron/internal/goname"
)

// declarePrompts prints the function and the table of each prompt.
func (g *generator) declarePrompts() {
	for _, prompt := range g.program.Package.Prompts {
		address := g.program.PromptTable(prompt)
		variable := g.privateName(goname.Exported(prompt.Name) + "Prompt")
		name := g.api.funcs[prompt]
		param, argument := g.paramsOf(prompt)
		g.declareStructs(g.api.structsOf[prompt])
		g.funcs.declare(
			jen.Func().Id(name).Params(param).Params(jen.String(), jen.Error()).Block(
				jen.Return(jen.Qual(runtimePath, "Render").Call(jen.Op("&").Id(variable), argument)),
			),
			name+" returns the text of the prompt "+prompt.Name+".", prompt.Doc)
		g.declareTable(&g.tables, address, variable)
	}
}

// paramsOf returns the parameter by which a function takes the Params struct of a tree or a prompt, and the argument
// that passes it on. They are nothing and nil if there is no struct.
func (g *generator) paramsOf(owner any) (param, argument jen.Code) {
	s := g.api.params[owner]
	if s == nil {
		return jen.Null(), jen.Nil()
	}
	return jen.Id("params").Id(s.name), jen.Id("params")
}
