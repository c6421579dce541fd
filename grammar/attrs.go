package grammar

import (
	"slices"
	"strings"
)

// Attributes may be written in several places. These functions move each to the one node that it speaks of.

func (f *finisher) settleDecl(d *Decl) {
	if d.Leading == nil {
		return
	}
	var start int
	switch {
	case d.Tool != nil:
		d.Tool.Attrs, start = append(d.Leading, d.Tool.Attrs...), d.Tool.Span.Start
	case d.Extend != nil:
		d.Extend.Attrs, start = append(d.Leading, d.Extend.Attrs...), d.Extend.Span.Start
	case d.Type != nil:
		term := d.Type.Type.last()
		term.Attrs, start = append(d.Leading, term.Attrs...), d.Type.Span.Start
	default:
		f.fail(d.Leading[0].Span, "only a tool or a type takes attributes", "")
	}
	d.Leading = nil
	if more := f.docBefore(start); more != "" {
		d.Doc = strings.TrimPrefix(d.Doc+"\n"+more, "\n")
	}
}

func gatherToolAttrs(attrs *[]*Attr, result *Type, clauses *[]*Clause) {
	if result != nil {
		term := result.last()
		moveAttrs(attrs, &term.Attrs, term.leavesToTool)
	}
	*clauses = slices.DeleteFunc(*clauses, func(c *Clause) bool {
		*attrs = append(*attrs, c.Attrs...)
		return c.Attrs != nil
	})
}

// leavesToTool reports whether an attribute after this term, as a tool's result, belongs to the tool.
func (t *Term) leavesToTool(a *Attr) bool {
	return a.Name.Text == "name" || a.Name.Text == "loose" || opensRecord(a.Name.Text) && t.Record == nil
}

func settleField(field *Field) {
	term := field.Type.last()
	term.Attrs, field.Attrs = append(term.Attrs, field.Attrs...), nil
	moveAttrs(&field.Attrs, &term.Attrs, func(a *Attr) bool { return a.Name.Text == "name" || a.Name.Text == "in" || a.Name.Text == "as" })
}

func settleTerm(t *Term) {
	if t.Leading != nil {
		t.Attrs, t.Leading = append(t.Leading, t.Attrs...), nil
	}
	// The grammar gives `[]T @attr` to T, which is parsed last.
	if element := t.element(); element != nil {
		t.Attrs, element.Attrs = append(t.Attrs, element.Attrs...), nil
	}
	if t.Name != nil && len(t.Name.Parts) == 1 {
		if word := t.Name.Parts[0].Text; word == "true" || word == "false" {
			t.Literal, t.Name = &Value{Node: Node{Span: t.Name.Span}, Word: word}, nil
		}
	}
}

func (t *Term) element() *Term {
	if t.List != nil {
		return t.List
	}
	return t.Map
}

func (t *Type) last() *Term { return t.Terms[len(t.Terms)-1] }

func moveAttrs(to, from *[]*Attr, wanted func(*Attr) bool) {
	*from = slices.DeleteFunc(*from, func(a *Attr) bool {
		if wanted(a) {
			*to = append(*to, a)
		}
		return wanted(a)
	})
	if len(*from) == 0 {
		*from = nil
	}
}

func opensRecord(attr string) bool { return attr == "open" || attr == "extensible" }
