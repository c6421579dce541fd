// Package grammar parses and prints .dendron source.
//
// Each construct is a struct whose tags are its participle grammar; types and values have methods instead. Where a
// struct lists alternatives, exactly one is set. A tree may also be built by hand, with no Node or Span, and printed by Format.
package grammar

import "github.com/alecthomas/participle/v2/lexer"

// Node is the part that all constructs share.
type Node struct {
	// Span leaves out the construct's /// comment.
	Span Span
	// Tokens is how participle hands over the extent. It is nil once Parse returns.
	Tokens []lexer.Token
}

// File is one source file.
type File struct {
	Source *Source
	// Decls includes the package line and the imports.
	Decls []*Decl
	// Comments holds, in order, those that are neither a Doc nor inside an Expr.
	Comments []Span
}

// Decl is one top-level declaration.
type Decl struct {
	Node
	Doc string
	// Broken means that it had a syntax error. Its kind and name are there, but any other part may be missing.
	Broken bool

	// Leading is nil once Parse returns: these attributes move to the tool or type.
	Leading    []*Attr     `parser:"(@@ Sep?)*"`
	Tool       *Tool       `parser:"( @@"`
	Type       *TypeDecl   `parser:"| @@"`
	Enum       *Enum       `parser:"| @@"`
	ExtendTree *ExtendTree `parser:"| @@"`
	Extend     *Extend     `parser:"| @@"`
	Server     *Server     `parser:"| @@"`
	Prompt     *Prompt     `parser:"| @@"`
	Tree       *Tree       `parser:"| @@"`
	Test       *Test       `parser:"| @@"`
	Agent      *Agent      `parser:"| @@"`
	Flow       *Flow       `parser:"| @@"`
	Rule       *Rule       `parser:"| @@"`
	Fn         *Fn         `parser:"| @@"`
	Package    *Package    `parser:"| @@"`
	Import     *Import     `parser:"| @@ )"`
}

// Package is `package name`.
type Package struct {
	Node
	Name Name `parser:"'package' @@"`
}

// Import is `import [alias] "path"`.
type Import struct {
	Node
	Alias *Name  `parser:"'import' @@?"`
	Path  String `parser:"@@"`
}

// Prompt is a named template.
type Prompt struct {
	Node
	Name   Name     `parser:"'prompt' @@"`
	Params []*Field `parser:"('(' (')' | @@ (Sep @@)* ')'))?"`
	Text   String   `parser:"'='? Sep? @@"`
}

// Error is a syntax error.
type Error struct {
	Span    Span
	Message string
	// Help is the remedy, if one is known.
	Help string
	// Keywords could have stood in place of the word at Span, which may be a slip for one of them.
	Keywords []string
	// Limit means that the file is too large or too deeply nested, rather than malformed.
	Limit bool
}

func (e Error) Error() string { return e.Span.String() + ": " + e.Message }
