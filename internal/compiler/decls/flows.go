package decls

import (
	"iter"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

type flow struct {
	*tool
	syntax *grammar.Flow
}

// declareFlow enters a flow as a tool, so that its signature gets a tool's checks and an extend can add to it.
func (s *Scope) declareFlow(decl *grammar.Decl) {
	syntax, asTool := decl.Flow, *decl
	asTool.Tool = &grammar.Tool{Node: syntax.Node, Name: syntax.Name, Params: syntax.Params, Result: syntax.Result}
	t := s.declareTool("flow", &asTool)
	t.Flow = &ir.Flow{}
	if !decl.Broken {
		s.flows = append(s.flows, flow{t, syntax})
	}
}

// Flows yields the package's flows that have no syntax error, for the checker of their bodies.
func (s *Scope) Flows() iter.Seq2[*ir.Tool, *grammar.Flow] {
	return func(yield func(*ir.Tool, *grammar.Flow) bool) {
		for _, f := range s.flows {
			if !yield(&f.Tool, f.syntax) {
				return
			}
		}
	}
}
