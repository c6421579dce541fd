package grammar

import (
	"slices"
	"strings"
)

func (p *printer) typeDecl(d *TypeDecl) {
	p.name("type ", d.Name)
	p.word(len(d.Type.Terms) != 1 || d.Type.Terms[0].Record == nil, " =")
	p.typ(" ", d.Type)
}

func (p *printer) enumMember(m *EnumMember) {
	p.name("", m.Name)
	p.attrs(m.Attrs)
}

func (p *printer) typ(prefix string, t *Type) {
	if t != nil {
		p.write(prefix)
		series(p, "|", t.Terms, spanOf, p.term)
	}
}

func (p *printer) term(t *Term) {
	switch element := t.element(); {
	case element != nil:
		p.word(t.List != nil, "[]")
		p.word(t.List == nil, "map[string]")
		p.word(len(element.Attrs) > 0, "(")
		p.term(element)
		p.word(len(element.Attrs) > 0, ")")
	case t.Record != nil:
		p.reach(t.Record.Span, t.Record.Span.Start)
		list(p, recordBraces, t.Record.Fields, p.field)
	case t.Group != nil:
		p.typ("(", t.Group)
		p.write(")")
	case t.Literal != nil:
		p.value("", t.Literal)
	default:
		p.ref("", t.Name)
	}
	p.attrs(t.Attrs)
	p.reach(t.Span, t.Span.End)
}

func (p *printer) field(f *Field) {
	p.name("", f.Name)
	p.word(f.Optional, "?")
	p.typ(": ", f.Type)
	p.attrs(f.Attrs)
	p.value(" = ", f.Default)
}

func (p *printer) attrs(attrs []*Attr) {
	for _, a := range attrs {
		p.name(" @", a.Name)
		p.value("(", a.Value)
		p.word(a.Value != nil, ")")
		p.reach(a.Span, a.Span.End)
	}
}

func (p *printer) value(prefix string, v *Value) {
	if v == nil {
		return
	}
	p.write(prefix)
	p.reach(v.Span, v.Span.Start)
	switch {
	case v.String != nil:
		p.text("", v.String)
	case v.List != nil:
		list(p, listBrackets, v.List.Items, func(item *Value) { p.value("", item) })
	case v.Object != nil:
		list(p, objectBraces, v.Object.Members, p.member)
	default:
		p.leaf(v.Number+v.Word, v.Span)
	}
}

func (p *printer) member(m *Member) {
	p.key(m.Key)
	p.value(": ", m.Value)
}

func (p *printer) key(k Key) {
	if IsIdentifier(k.Text) && !strings.HasPrefix(k.Span.Text(), `"`) {
		p.name("", Name(k))
	} else {
		p.text("", (*String)(&k))
	}
}

// toolRest prints what a tool and an extension have in common.
func (p *printer) toolRest(attrs []*Attr, result *Type, clauses []*Clause) {
	p.attrs(attrs)
	if result != nil && slices.ContainsFunc(result.last().Attrs, result.last().leavesToTool) {
		result = &Type{Terms: []*Term{{Group: result}}}
	}
	p.typ(" -> ", result)
	list(p, clauseBody, clauses, p.clause)
}

func (p *printer) clause(c *Clause) {
	if c.Via != nil {
		p.ref("via ", &c.Via.Server)
		p.text(" ", c.Via.Route)
		p.word(c.Via.Form, " form")
		p.text(" as ", c.Via.Media)
		p.word(c.Via.Feature != "", " "+c.Via.Feature)
	}
	p.texts("tags ", c.Tags)
	p.texts("examples ", c.Examples)
	p.word(c.Readonly, "readonly")
	p.word(c.Idempotent, "idempotent")
	p.word(c.Destructive, "destructive")
	p.number("timeout ", c.Timeout)
	p.confirm(c.Confirm)
	p.prose("note ", c.Note)
	p.text("title ", c.Title)
	p.value("annotations ", c.Annotations)
	if c.Key != nil {
		p.name("key ", c.Key.Name)
		p.expr(" = ", c.Key.Value)
	}
	p.attrs(c.Attrs)
}

func (p *printer) texts(prefix string, texts []*String) {
	p.word(len(texts) > 0, prefix)
	series(p, ",", texts, func(s *String) Span { return s.Span }, func(s *String) { p.text("", s) })
}

func (p *printer) confirm(c *Confirm) {
	if c != nil {
		p.write("confirm")
		p.word(c.Never, " never")
		p.prose(" ", c.Question)
		p.expr(" when ", c.When)
		if c.After != nil {
			p.write(" after ")
			p.selector(c.After)
		}
	}
}

func (p *printer) server(s *Server) {
	p.word(s.API, "api")
	p.word(!s.API, "server")
	p.name(" ", s.Name)
	list(p, spacedBody, s.Items, func(item *ServerItem) {
		commas(p, "command ", item.Command, p.setting)
		if item.URL != nil {
			p.write("url ")
			p.setting(item.URL)
		}
		p.pair("header ", item.Header)
		p.pair("field ", item.Field)
		p.pair("env ", item.Env)
		if item.Dir != nil {
			p.write("dir ")
			p.setting(item.Dir)
		}
		p.prose("instructions ", item.Instructions)
	})
}

func (p *printer) pair(prefix string, pair *Pair) {
	if pair == nil {
		return
	}
	p.text(prefix, &pair.Name)
	p.word(pair.Optional, "?")
	if pair.Value != nil {
		p.write(": ")
		p.setting(pair.Value)
	}
}

func (p *printer) setting(s *Setting) {
	series(p, "+", s.Parts, spanOf, func(part *SettingPart) {
		p.text("", part.Text)
		p.text("env(", part.Env)
		p.word(part.Env != nil, ")")
	})
}
