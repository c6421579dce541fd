package grammar

import (
	"strings"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// The leaves read their own tokens, which is several times cheaper than a tagged struct. Decoding, and the checks that
// can fail, are left to the finisher.

func take(lex *lexer.PeekingLexer, k kind, text *string, span *Span) error {
	if !is(lex.Peek(), k) {
		return participle.NextMatch
	}
	t := lex.Next()
	*text, *span = t.Value, extent(t, t)
	return nil
}

// Parse implements participle.Parseable.
func (n *Name) Parse(lex *lexer.PeekingLexer) error { return take(lex, kindIdent, &n.Text, &n.Span) }

// Parse implements participle.Parseable.
func (t *Tag) Parse(lex *lexer.PeekingLexer) error { return take(lex, kindTag, &t.Text, &t.Span) }

// Parse implements participle.Parseable.
func (n *Number) Parse(lex *lexer.PeekingLexer) error { return take(lex, kindNumber, &n.Text, &n.Span) }

// Parse implements participle.Parseable.
func (s *String) Parse(lex *lexer.PeekingLexer) error { return take(lex, kindString, &s.Text, &s.Span) }

// Parse implements participle.Parseable.
func (k *Key) Parse(lex *lexer.PeekingLexer) error {
	if is(lex.Peek(), kindString) {
		return take(lex, kindString, &k.Text, &k.Span)
	}
	return take(lex, kindIdent, &k.Text, &k.Span)
}

// Parse implements participle.Parseable.
func (r *Ref) Parse(lex *lexer.PeekingLexer) error {
	for {
		var part Name
		if err := part.Parse(lex); err != nil {
			if r.Parts == nil {
				return err
			}
			return &participle.UnexpectedTokenError{Unexpected: *lex.Peek(), Expect: "Name"}
		}
		r.Parts = append(r.Parts, part)
		r.Span = Span{Start: r.Parts[0].Span.Start, End: part.Span.End}
		if lex.Peek().Value != "." {
			return nil
		}
		lex.Next()
	}
}

// Parse implements participle.Parseable. An expression ends at `->`, or at a separator or closing bracket outside its
// own brackets, or where a reason or an option of a flow's node follows it; a line that ends in an operator goes on.
func (e *Expr) Parse(lex *lexer.PeekingLexer) error {
	first := lex.Peek()
	var last *lexer.Token
	depth, unfinished, previous := 0, false, ""
	for t := first; !t.EOF(); t = lex.Peek() {
		if is(t, kindInvalid) || depth > 0 && t.Value == "->" {
			return &participle.UnexpectedTokenError{Unexpected: *t, Expect: "Closer"}
		}
		if depth == 0 {
			if t.Value == "\n" && unfinished && skipToOperand(lex) {
				continue
			}
			if t.Value == "->" || is(t, kindSep) || closes(t.Value) || atReason(lex) {
				break
			}
			if last != nil && !unfinished && previous != "if" && isOptionWord(t.Value) {
				break
			}
		}
		switch {
		case opens(t.Value):
			depth++
		case closes(t.Value):
			depth--
		}
		unfinished = needsOperand(previous, t.Value)
		previous = t.Value
		last = lex.Next()
	}
	if last == nil {
		return participle.NextMatch
	}
	e.Span = extent(first, last)
	return nil
}

// atReason reports whether `else "..."` comes next. The else of an if expression is followed by a brace or an if.
func atReason(lex *lexer.PeekingLexer) bool {
	if lex.Peek().Value != "else" {
		return false
	}
	defer lex.LoadCheckpoint(lex.MakeCheckpoint())
	lex.Next()
	return is(lex.Peek(), kindString)
}

// skipToOperand steps over a line end, unless a branch follows: then the expression is only half written.
func skipToOperand(lex *lexer.PeekingLexer) bool {
	before := lex.MakeCheckpoint()
	lex.Next()
	if next := lex.Peek().Value; next == "->" || next == "when" || next == "else" {
		lex.LoadCheckpoint(before)
		return false
	}
	return true
}

// needsOperand reports whether a token is an operator. After a dot, a word such as `in` is a field.
func needsOperand(previous, text string) bool {
	return len(text) == 1 && strings.ContainsAny(text, "+-*/%^<>=!&|?:.") || isOperatorWord(text) && previous != "."
}

func isOperatorWord(word string) bool {
	switch word {
	case "and", "or", "not", "in", "matches", "contains", "startsWith", "endsWith":
		return true
	}
	return false
}

func isOptionWord(word string) bool {
	switch word {
	case "after", "when", "with", "disabled", "bypass", "retries", "timeout", "on", "limit":
		return true
	}
	return false
}
