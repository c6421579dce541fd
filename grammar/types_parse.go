package grammar

import (
	"errors"

	"github.com/alecthomas/participle/v2"
	"github.com/alecthomas/participle/v2/lexer"
)

// Types and values are nearly all of an imported file. So they read their own tokens, as the leaves do, which is ten times
// cheaper than a tagged struct. There is a method of reader for each of these rules.
const typeRules = `Field = Name "?"? ":" Type ("=" Value Attr*)? .
Type = Term ("|" Term)* .
Term = Attr* (Ref | ("[" "]" Term) | Record | ("map[" "string" "]" Term) | ("(" Type ")") | Value) Attr* .
Record = "{" ("}" | (Field (<sep> Field)* "}")) .
Enum = "enum" Name "{" ("}" | (EnumMember (<sep> EnumMember)* "}")) .
EnumMember = Name Attr* .
Attr = "@" Name ("(" Value ")")? .
Value = String | <number> | <ident> | List | Object .
List = "[" ("]" | (Value (<sep> Value)* "]")) .
Object = "{" ("}" | (Member (<sep> Member)* "}")) .
Member = Key ":" Value .
`

// Parse implements participle.Parseable.
func (f *Field) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, f, (*reader).field) }

// Parse implements participle.Parseable.
func (t *Type) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, t, (*reader).typ) }

// Parse implements participle.Parseable.
func (e *Enum) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, e, (*reader).enum) }

// Parse implements participle.Parseable.
func (a *Attr) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, a, (*reader).attr) }

// Parse implements participle.Parseable.
func (v *Value) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, v, (*reader).value) }

// Parse implements participle.Parseable.
func (m *Member) Parse(lex *lexer.PeekingLexer) error { return parseWith(lex, m, (*reader).member) }

func parseWith[T any](lex *lexer.PeekingLexer, into *T, rule func(*reader) *T) error {
	r := reader{lex: lex}
	switch node := rule(&r); {
	case r.err != nil:
		return r.err
	case node == nil:
		return participle.NextMatch
	default:
		*into = *node
		return nil
	}
}

// reader reads one construct. A rule returns nil, and takes no token, if the next cannot start it.
// After an error no token matches, so every rule comes to its end with the lexer still at the fault.
type reader struct {
	lex *lexer.PeekingLexer
	err error
}

var errTooManyItems = errors.New("too many items")

func (r *reader) at(k kind) bool { return r.err == nil && is(r.lex.Peek(), k) }

func (r *reader) sees(text string) bool { return r.err == nil && r.lex.Peek().Value == text }

func (r *reader) accept(text string) bool {
	found := r.sees(text)
	if found {
		r.lex.Next()
	}
	return found
}

func (r *reader) expect(text string) {
	if !r.accept(text) {
		r.fail(`"` + text + `"`)
	}
}

// fail notes the first error. What is wanted is symbols of the grammar, with a space between them.
func (r *reader) fail(wanted string) {
	if r.err == nil {
		r.err = &participle.UnexpectedTokenError{Unexpected: *r.lex.Peek(), Expect: wanted}
	}
}

func need[T any](r *reader, node *T, wanted string) *T {
	if node == nil {
		r.fail(wanted)
	}
	return node
}

// leaf reads a leaf, and reports whether there was one.
func (r *reader) leaf(parse func(*lexer.PeekingLexer) error) bool {
	if r.err != nil {
		return false
	}
	err := parse(r.lex)
	if err != participle.NextMatch { //nolint:errorlint // participle compares it so too
		r.err = err
	}
	return err == nil
}

func (r *reader) name(into *Name) {
	if !r.leaf(into.Parse) {
		r.fail("Name")
	}
}

// since returns the node that runs from an earlier token to the last one taken.
func (r *reader) since(first *lexer.Token) Node {
	end := r.lex.RawCursor()
	return Node{Span: extent(first, &r.lex.Range(end-1, end)[0])}
}

// itemsUpTo reads separated items and the closing bracket.
func itemsUpTo[T any](r *reader, closer string, rule func(*reader) *T, symbol string) (items []*T) {
	if r.accept(closer) {
		return nil
	}
	first := rule(r)
	if first == nil {
		r.fail(`"` + closer + `" ` + symbol)
	}
	for items = append(items, first); r.at(kindSep); {
		r.lex.Next()
		items = append(items, need(r, rule(r), symbol))
		if len(items) > participle.MaxIterations {
			r.err = errTooManyItems
		}
	}
	r.expect(closer)
	return items
}

func (r *reader) field() *Field {
	if !r.at(kindIdent) {
		return nil
	}
	first, f := r.lex.Peek(), new(Field)
	r.name(&f.Name)
	f.Optional = r.accept("?")
	r.expect(":")
	f.Type = need(r, r.typ(), "Type")
	if r.accept("=") {
		f.Default = need(r, r.value(), "Value")
		f.Attrs = r.attrs()
	}
	f.Node = r.since(first)
	return f
}

func (r *reader) typ() *Type {
	first := r.lex.Peek()
	term := r.term()
	if term == nil {
		return nil
	}
	t := &Type{Terms: []*Term{term}}
	for r.accept("|") {
		t.Terms = append(t.Terms, need(r, r.term(), "Term"))
	}
	t.Node = r.since(first)
	return t
}

func (r *reader) term() *Term {
	first := r.lex.Peek()
	t := &Term{Leading: r.attrs()}
	switch {
	case r.at(kindIdent):
		t.Name = new(Ref)
		r.leaf(t.Name.Parse)
	case r.accept("["):
		r.expect("]")
		t.List = need(r, r.term(), "Term")
	case r.sees("{"):
		t.Record = r.record()
	case r.accept("map["):
		r.expect("string")
		r.expect("]")
		t.Map = need(r, r.term(), "Term")
	case r.accept("("):
		t.Group = need(r, r.typ(), "Type")
		r.expect(")")
	case t.Leading != nil:
		t.Literal = need(r, r.value(), "Term")
	default:
		t.Literal = r.value()
		if t.Literal == nil {
			return nil
		}
	}
	t.Attrs = r.attrs()
	t.Node = r.since(first)
	return t
}

func (r *reader) record() *Record {
	first := r.lex.Next()
	fields := itemsUpTo(r, "}", (*reader).field, "Field")
	return &Record{Node: r.since(first), Fields: fields}
}

func (r *reader) enum() *Enum {
	first := r.lex.Peek()
	if !r.accept("enum") {
		return nil
	}
	e := new(Enum)
	r.name(&e.Name)
	r.expect("{")
	e.Members = itemsUpTo(r, "}", (*reader).enumMember, "EnumMember")
	e.Node = r.since(first)
	return e
}

func (r *reader) enumMember() *EnumMember {
	if !r.at(kindIdent) {
		return nil
	}
	first, m := r.lex.Peek(), new(EnumMember)
	r.name(&m.Name)
	m.Attrs = r.attrs()
	m.Node = r.since(first)
	return m
}

func (r *reader) attrs() (all []*Attr) {
	for r.sees("@") {
		all = append(all, r.attr())
	}
	return all
}

func (r *reader) attr() *Attr {
	first := r.lex.Peek()
	if !r.accept("@") {
		return nil
	}
	a := new(Attr)
	r.name(&a.Name)
	if r.at(kindPunct) && r.accept("(") {
		a.Value = need(r, r.value(), "Value")
		r.expect(")")
	}
	a.Node = r.since(first)
	return a
}

func (r *reader) value() *Value {
	first := r.lex.Peek()
	var v Value
	switch {
	case r.at(kindString):
		v.String = new(String)
		r.leaf(v.String.Parse)
	case r.at(kindNumber):
		v.Number = r.lex.Next().Value
	case r.at(kindIdent):
		v.Word = r.lex.Next().Value
	case r.accept("["):
		items := itemsUpTo(r, "]", (*reader).value, "Value")
		v.List = &List{Node: r.since(first), Items: items}
	case r.accept("{"):
		members := itemsUpTo(r, "}", (*reader).member, "Member")
		v.Object = &Object{Node: r.since(first), Members: members}
	default:
		return nil
	}
	v.Node = r.since(first)
	return new(v)
}

func (r *reader) member() *Member {
	first, m := r.lex.Peek(), new(Member)
	if !r.leaf(m.Key.Parse) {
		return nil
	}
	r.expect(":")
	m.Value = need(r, r.value(), "Value")
	m.Node = r.since(first)
	return m
}
