package grammar

import "strings"

// Name is an identifier.
type Name struct {
	Text string
	Span Span
}

// Ref is a name of one or more dotted parts, such as `tool`, `package.tool` or `tool.label`.
type Ref struct {
	Parts []Name
	Span  Span
}

// NewRef builds a reference by hand.
func NewRef(parts ...string) *Ref {
	ref := &Ref{Parts: make([]Name, len(parts))}
	for i, part := range parts {
		ref.Parts[i].Text = part
	}
	return ref
}

// String joins the parts with dots.
func (r Ref) String() string {
	if len(r.Parts) == 1 {
		return r.Parts[0].Text
	}
	texts := make([]string, len(r.Parts))
	for i, part := range r.Parts {
		texts[i] = part.Text
	}
	return strings.Join(texts, ".")
}

// Tag is `#name` or `#"any text"`. Its Text has no `#`.
type Tag struct {
	Text string
	Span Span
}

// Key is the key of a Member, bare or quoted. Its Text is decoded.
type Key struct {
	Text string
	Span Span
}

// Number is a number or a duration as written, such as `3` or `1m30s`. Whoever reads it checks its form.
type Number struct {
	Text string
	Span Span
}

// String is a string in any of its forms. Its Text is decoded, and its Span includes the quotes.
type String struct {
	Text string
	Span Span
}

// Expr is an expr-lang expression, unparsed. Byte i of Text is at Span.Start+i. It may hold line ends and comments.
type Expr struct {
	Text string
	Span Span
}
