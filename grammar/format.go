package grammar

import (
	"bytes"
	"strings"
)

// Format prints a file in the standard layout. The file must have no Broken declaration.
//
// Where nodes have spans, it keeps the comments, the empty lines between items, and whether a list is on one line or
// several. Where they have none, it breaks what is too long, and adds the quotes and parentheses that are needed.
func Format(file *File) []byte {
	p := &printer{source: file.Source, comments: file.Comments}
	first := lines(p, file.Decls, p.decl, true)
	if file.Source != nil {
		p.flush(len(file.Source.Text), first, false)
	}
	p.newline(false)
	return p.out
}

func (p *printer) decl(d *Decl) {
	if !p.parsed(d.Span) {
		p.at = 0
	}
	switch {
	case d.Package != nil:
		p.name("package ", d.Package.Name)
	case d.Import != nil:
		p.write("import")
		p.optionalName(" ", d.Import.Alias)
		p.text(" ", &d.Import.Path)
	case d.Type != nil:
		p.typeDecl(d.Type)
	case d.Enum != nil:
		p.name("enum ", d.Enum.Name)
		p.write(" ")
		list(p, recordBraces, d.Enum.Members, p.enumMember)
	case d.Tool != nil:
		p.name("tool ", d.Tool.Name)
		list(p, parens, d.Tool.Params, p.field)
		p.toolRest(d.Tool.Attrs, d.Tool.Result, d.Tool.Clauses)
	case d.Extend != nil:
		p.ref("extend ", d.Extend.Name)
		p.text("extend ", d.Extend.Outside)
		if d.Extend.Tools != nil {
			p.write("extend ")
			p.selector(d.Extend.Tools)
		}
		p.toolRest(d.Extend.Attrs, d.Extend.Result, d.Extend.Clauses)
	case d.Server != nil:
		p.server(d.Server)
	case d.Prompt != nil:
		p.name("prompt ", d.Prompt.Name)
		list(p, optionalParens, d.Prompt.Params, p.field)
		p.prose(" ", &d.Prompt.Text)
	case d.Tree != nil:
		p.name("tree ", d.Tree.Name)
		list(p, optionalParens, d.Tree.Params, p.field)
		list(p, spacedBody, d.Tree.Body, p.item)
	case d.ExtendTree != nil:
		p.ref("extend tree ", &d.ExtendTree.Name)
		p.ref(" at ", d.ExtendTree.At)
		list(p, spacedBody, d.ExtendTree.Body, p.item)
	case d.Test != nil:
		p.text("test ", &d.Test.Name)
		list(p, spacedBody, d.Test.Items, p.testItem)
	case d.Agent != nil:
		p.agent(d.Agent)
	case d.Flow != nil:
		p.flow(d.Flow)
	case d.Rule != nil:
		p.rule(d.Rule)
	case d.Fn != nil:
		p.fn(d.Fn)
	}
}

// The functions that take a prefix print nothing at all for a part that is absent.

func (p *printer) word(present bool, text string) {
	if present {
		p.write(text)
	}
}

func (p *printer) name(prefix string, n Name) {
	p.write(prefix)
	p.leaf(n.Text, n.Span)
}

func (p *printer) optionalName(prefix string, n *Name) {
	if n != nil {
		p.name(prefix, *n)
	}
}

func (p *printer) ref(prefix string, r *Ref) {
	if r != nil {
		p.name(prefix, Name{Text: r.String(), Span: r.Span})
	}
}

func (p *printer) number(prefix string, n *Number) {
	if n != nil {
		p.name(prefix, Name(*n))
	}
}

// text prints a string as its author wrote it, or else on one line.
func (p *printer) text(prefix string, s *String) {
	if s == nil {
		return
	}
	p.write(prefix)
	raw := s.Span.Text()
	if !spells(raw, s.Text) {
		raw = quote(s.Text)
	} else if strings.HasPrefix(raw, blockQuote) && strings.Contains(raw, "\n") {
		if block, ok := p.block(s.Text); ok {
			raw = block
		}
	}
	p.leaf(raw, s.Span)
}

// prose is text, except that several lines built by hand become a """ string if no editor would damage it.
func (p *printer) prose(prefix string, s *String) {
	if s != nil && s.Span.Source == nil && strings.Contains(s.Text, "\n") {
		fragile := hasHidden(s.Text) || strings.Contains(s.Text+"\n", " \n") || strings.Contains(s.Text+"\n", "\t\n")
		if block, ok := p.block(strings.ToValidUTF8(s.Text, "\ufffd")); ok && !fragile {
			p.write(prefix, block)
			p.overflow = p.trying
			return
		}
	}
	p.text(prefix, s)
}

// block writes text as a """ string at the current indentation, and reports whether it would read back the same.
func (p *printer) block(text string) (string, bool) {
	indent := strings.Repeat(indentUnit, p.indent+1)
	var block strings.Builder
	block.WriteString(blockQuote + "\n")
	for line := range strings.SplitSeq(text, "\n") {
		if line != "" {
			block.WriteString(indent + line)
		}
		block.WriteByte('\n')
	}
	block.WriteString(indent + blockQuote)
	return block.String(), spells(block.String(), text)
}

// spells reports whether raw is one string token with this text.
func spells(raw, text string) bool {
	if raw == "" {
		return false
	}
	if k, end := tokenAt(raw, 0); k != kindString || end != len(raw) {
		return false
	}
	decoded, bad := unquote(raw)
	return bad < 0 && decoded == text
}

// expr prints an expression as written, moving its later lines along with its first.
func (p *printer) expr(prefix string, e *Expr) {
	if e == nil {
		return
	}
	p.write(prefix)
	text := e.Text
	if p.parsed(e.Span) && strings.Contains(text, "\n") && !strings.Contains(text, "`") && !strings.Contains(text, blockQuote) {
		old := indentOf(p.source.Line(e.Span.Position().Line).Text())
		indent := indentOf(string(p.out[bytes.LastIndexByte(p.out, '\n')+1:]))
		parts := strings.Split(text, "\n")
		for i, part := range parts[1:] {
			parts[i+1] = ""
			if !isBlank(part) {
				parts[i+1] = indent + strings.TrimPrefix(part, old)
			}
		}
		text = strings.Join(parts, "\n")
	}
	p.leaf(text, e.Span)
	if endsInOperator(text) {
		p.unfinished = len(p.out)
	}
}

func endsInOperator(expr string) bool {
	var previous, last string
	tokens := scan(&Source{Text: expr}).tokens
	for _, t := range tokens[max(len(tokens)-2, 0):] {
		previous, last = last, t.text(expr)
	}
	return needsOperand(previous, last)
}
