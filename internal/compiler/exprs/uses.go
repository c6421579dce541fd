package exprs

import (
	"iter"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Functions yields the names of the built-in functions.
func Functions() iter.Seq[string] { return strings.FieldsSeq(functionNames) }

// noteUse records that src spells a name, with or without quotes.
func (c *checker) noteUse(src ast.Node, name string, decl grammar.Span, t *ir.Type) {
	if c.env.Uses == nil || src == nil {
		return
	}
	span := c.token(src)
	if i := strings.Index(span.Text(), name); i >= 0 && len(span.Text()) <= len(name)+len(`""`) {
		span.Start, span.End = span.Start+i, span.Start+i+len(name)
		c.env.Uses.Add(span, decl, t)
	}
}

// enumMember returns an enum's member as JSON spells it.
func (c *checker) enumMember(src ast.Node, t *ir.Type, text string) *ir.Term {
	if c.env.Uses != nil {
		for _, variant := range t.Alternatives() {
			for _, m := range variant.Underlying().Members {
				if m.Name == text {
					c.noteUse(src, text, m.Span, variant)
				}
			}
		}
	}
	return constant(outsideName(t, text))
}
