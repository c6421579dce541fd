package exprs

import (
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Template checks a string with {{ }} in it. Its value is a JSON string.
func Template(src grammar.String, env *Env, diags *diag.List) *ir.Expr {
	c := newChecker(env, diags)
	var parts []*ir.Term
	for done := 0; ; {
		literal, rest, found := strings.Cut(src.Text[done:], "{{")
		parts = append(parts, constant(strings.ToValidUTF8(literal, "\uFFFD")))
		if !found {
			break
		}
		start := len(src.Text) - len(rest)
		length := placeholderLength(rest)
		if length < 0 {
			c.errorAt(diag.ExprTemplate, src.SpanOf(start-2, start), "this {{ is never closed").Helpf(literalBraces)
			break
		}
		parts = append(parts, c.placeholder(&src, start, start+length))
		done = start + length + len("}}")
	}
	tree := retyped(as(concat(parts...), ir.AsJSON), stringType)
	return c.finish(&ir.Expr{Source: src.Text, Span: src.Span}, tree)
}

const literalBraces = "to print two opening braces, write {{ '{{' }}"

func (c *checker) placeholder(src *grammar.String, start, end int) *ir.Term {
	text := strings.TrimSpace(src.Text[start:end])
	if text == "" {
		c.errorAt(diag.ExprTemplate, src.SpanOf(start-2, end+2), "there is no expression between {{ and }}").Helpf(literalBraces)
		return c.bad()
	}
	start += strings.Index(src.Text[start:end], text)
	root := c.parseAt(text, func(from, to int) grammar.Span { return src.SpanOf(start+from, start+to) })
	if root == nil {
		if d := (*c.diags)[len(*c.diags)-1]; d.Code == diag.ExprSyntax && d.Help == "" {
			d.Helpf("{{ }} holds one expression; " + literalBraces)
		}
		return c.bad()
	}
	return printed(c.side(root).Term)
}

// placeholderLength finds the }} that stands outside strings and the expression's own braces. It is -1 if none does.
func placeholderLength(text string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(text); i++ {
		switch b := text[i]; {
		case quote != 0 && b == '\\' && quote != '`':
			i++
		case quote != 0:
			if b == quote {
				quote = 0
			}
		case b == '"' || b == '\'' || b == '`':
			quote = b
		case b == '{':
			depth++
		case b == '}' && depth > 0:
			depth--
		case strings.HasPrefix(text[i:], "}}"):
			return i
		}
	}
	return strings.Index(text, "}}") // so that the parser names the open quote or brace
}
