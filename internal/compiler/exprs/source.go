package exprs

import (
	"errors"
	"regexp"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/conf"
	"github.com/expr-lang/expr/file"
	"github.com/expr-lang/expr/parser"
	"github.com/expr-lang/expr/parser/lexer"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

// The limits on one expression.
const (
	maxBytes = 64 << 10
	maxNodes = 10_000
	maxDepth = 1000
)

// source is the expression being checked.
type source struct {
	text   string
	locate func(start, end int) grammar.Span // from bytes of text to the file
	tokens []lexer.Token                     // filled at the first mistake
}

func (c *checker) parse(text string, span grammar.Span) ast.Node {
	return c.parseAt(text, func(start, end int) grammar.Span {
		return grammar.Span{Source: span.Source, Start: min(span.Start+start, span.End), End: min(span.Start+end, span.End)}
	})
}

// parseAt returns nil after a mistake.
func (c *checker) parseAt(text string, locate func(start, end int) grammar.Span) ast.Node {
	c.source, c.nodes = source{text: text, locate: locate}, 0
	if len(text) > maxBytes {
		c.tooLarge()
		return nil
	}
	tree, err := parser.ParseWithConfig(text, &conf.Config{MaxNodes: maxNodes})
	located, isLocated := errors.AsType[*file.Error](err)
	switch {
	case err == nil:
		return tree.Node
	case !isLocated || strings.Contains(located.Message, "exceeds maximum"):
		c.tooLarge()
	default:
		c.syntaxError(located)
	}
	return nil
}

func (c *checker) tooLarge() {
	c.errorAt(diag.ExprTooLarge, c.locate(0, len(c.text)), "the expression is too large").
		Notef(grammar.Span{}, "the limits are %d KB, %d operations and %d levels", maxBytes>>10, maxNodes, maxDepth)
}

var tokenInMessage = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`token [A-Z]\w+\((".*")\)`) })

var selectorInCalls = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\bcalls\(\s*([#@*][^()]*(?:\([^()]*\))?|\w+\s*\|[^|()][^()]*)\)`)
})

func (c *checker) syntaxError(err *file.Error) {
	span := c.runeSpan(err.From, err.To)
	message := tokenInMessage().ReplaceAllString(err.Message, "$1")
	if strings.HasSuffix(message, "token EOF") || message == "unexpected end of expression" {
		message, span = "the expression ends too soon", c.locate(len(c.text), len(c.text))
	}
	if strings.Contains(message, "value out of range") {
		message = "the number does not fit in 64 bits"
		span = c.tokenBefore(err.From)
	}
	if message != "" {
		message = strings.ToLower(message[:1]) + message[1:]
	}
	if selector := selectorInCalls().FindStringSubmatchIndex(c.text); selector != nil {
		c.errorAt(diag.ExprArguments, c.locate(selector[2], selector[3]), "calls takes one name, since each tool's calls have types of their own").
			Helpf("to ask whether any was called, write `needs %[1]s`, or in a rule `until %[1]s`; to read them, name each: calls(a), calls(b)", c.text[selector[2]:selector[3]])
		return
	}
	d := c.errorAt(diag.ExprSyntax, span, "%s", message)
	switch message {
	case `unexpected "="`:
		d.Helpf("to compare, write ==")
		if strings.HasPrefix(string([]rune(c.text)[err.From:]), "=>") {
			d.Helpf("a branch's arrow is ->")
		}
	case `unrecognized character: U+201C '“'`:
		d.Helpf(`write strings in straight double quotes: "text"`)
	case `unexpected "per"`:
		d.Helpf("per goes only with needs, until, limit and assert")
	case `unexpected "else"`:
		d.Helpf(`a reason is a string, as in: else "Only pending orders can be cancelled."`)
	case `unexpected "&"`:
		d.Helpf("write && for \"and\"")
	case `unexpected "#"`, `unexpected "."`:
		d.Helpf("# and a leading dot stand for the item only inside a predicate, as in any(list, .ok)")
	}
}

func (c *checker) lex() []lexer.Token {
	if c.tokens == nil {
		c.tokens, _ = lexer.Lex(file.NewSource(c.text)) // without tokens, a span is only less exact
	}
	return c.tokens
}

func (c *checker) tokenBefore(position int) grammar.Span {
	at := file.Location{From: position, To: position}
	for _, token := range c.lex() {
		if token.Kind == lexer.Number && token.From <= position {
			at = token.Location
		}
	}
	return c.runeSpan(at.From, at.To)
}

// runeSpan converts expr's positions, which count characters.
func (c *checker) runeSpan(from, to int) grammar.Span {
	start, end, i := len(c.text), len(c.text), 0
	for offset := range c.text {
		if i == from {
			start = offset
		}
		if i == to {
			end = offset
			break
		}
		i++
	}
	return c.locate(min(start, end), end)
}

// token returns the span of a node's own token: its operator, or its name.
func (c *checker) token(n ast.Node) grammar.Span {
	return c.runeSpan(n.Location().From, n.Location().To)
}

type extent struct {
	from, to, visits int
}

func (e *extent) Visit(node *ast.Node) {
	e.visits++
	if e.visits > 10*maxNodes {
		panic(e) // a chain such as a < b < c shares nodes, so a walk can be far longer than the text
	}
	if _, misplaced := (*node).(*ast.ConditionalNode); !misplaced {
		at := (*node).Location()
		e.from, e.to = min(e.from, at.From), max(e.to, at.To)
	}
}

func (c *checker) extentOf(n ast.Node) (e extent) {
	defer func() {
		if r := recover(); r != nil && r != any(&e) {
			panic(r)
		}
	}()
	e.from = len(c.text)
	ast.Walk(&n, &e)
	return e
}

// span returns all of a node's text. expr records one token for each node, so brackets are matched here.
func (c *checker) span(n ast.Node) grammar.Span {
	e, tokens := c.extentOf(n), c.lex()
	first, last, open, unopened := -1, -1, 0, 0
	for i, token := range tokens {
		emptyCall := i > 0 && i-1 == last && token.Is(lexer.Bracket, "(") && tokens[last].Kind == lexer.Identifier
		if token.From < e.from || token.Kind == lexer.EOF || token.From >= e.to && open == 0 && !emptyCall {
			continue
		}
		last = i
		if first < 0 {
			first = i
		}
		open += bracket(token)
		if open < 0 {
			open, unopened = 0, unopened+1
		}
	}
	if first < 0 {
		return c.locate(0, len(c.text))
	}
	for unopened > 0 && first > 0 {
		first--
		unopened -= bracket(tokens[first])
	}
	return c.runeSpan(tokens[first].From, tokens[last].To)
}

func bracket(token lexer.Token) int {
	switch {
	case token.Kind != lexer.Bracket:
		return 0
	case token.Is(lexer.Bracket, "(", "[", "{"):
		return 1
	}
	return -1
}

// quote returns a node's text, short enough for a message.
func (c *checker) quote(n ast.Node) string {
	span := c.span(n)
	if span.Source == nil || span.End-span.Start > 60 || strings.Contains(span.Source.Text[span.Start:span.End], "\n") {
		return "the value"
	}
	return span.Source.Text[span.Start:span.End]
}
