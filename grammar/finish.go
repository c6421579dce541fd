package grammar

import (
	"encoding/json"
	"fmt"
	"reflect"
	"slices"
	"sort"
	"strings"
)

// finisher completes what participle has built: spans, docs and decoded strings on the way down, and on the way up the
// rules that the grammar is too lenient to state.
type finisher struct {
	*scanner
	end  int // of the declaration; a supplied bracket would reach past it
	errs []Error
}

func (f *finisher) finish(decl *Decl) { walk(reflect.ValueOf(decl), f.enter, f.leave) }

func (f *finisher) fail(span Span, message, help string) {
	f.errs = append(f.errs, Error{Span: span, Message: message, Help: help})
}

func (f *finisher) place(span *Span) {
	span.Source, span.End = f.source, min(span.End, f.end)
}

func (f *finisher) enter(node any) bool {
	switch leaf := node.(type) {
	case *Name:
		f.place(&leaf.Span)
	case *Number:
		f.place(&leaf.Span)
	case *Ref:
		f.place(&leaf.Span)
		return true
	case *String:
		f.decode(&leaf.Text, &leaf.Span)
	case *Key:
		f.decode(&leaf.Text, &leaf.Span)
	case *Tag:
		leaf.Text = leaf.Text[1:]
		f.decode(&leaf.Text, &leaf.Span)
	case *Expr:
		f.place(&leaf.Span)
		leaf.Text = leaf.Span.Text()
		for i := f.commentAt(leaf.Span.Start); i < len(f.comments) && f.comments[i].start < leaf.Span.End; i++ {
			f.comments[i].taken = true
		}
	case construct:
		n := leaf.node()
		if len(n.Tokens) > 0 {
			n.Span, n.Tokens = extent(&n.Tokens[0], &n.Tokens[len(n.Tokens)-1]), nil
		}
		f.place(&n.Span)
		if clause, ok := node.(*Clause); ok && clause.Attrs != nil {
			// The clause is about to dissolve, so its /// stays a comment.
			return true
		}
		if item, ok := node.(documented); ok {
			*item.doc() = f.docBefore(n.Span.Start)
		}
		return true
	}
	return false
}

// decode replaces a string token with its text, and leaves a bare word as it is.
func (f *finisher) decode(text *string, span *Span) {
	f.place(span)
	raw := *text
	if raw == "" || raw[0] != '"' && raw[0] != '`' {
		return
	}
	var bad int
	*text, bad = unquote(raw)
	if bad >= 0 {
		start := span.End - len(raw) + bad
		escape := fmt.Sprintf("%.2s", raw[bad:])
		f.fail(Span{Source: f.source, Start: start, End: start + len(escape)},
			fmt.Sprintf("`%s` does not begin a valid escape", escape),
			`write \\ for a backslash, or put the string in backquotes, where nothing is escaped`)
	}
}

func (s *scanner) commentAt(offset int) int {
	return sort.Search(len(s.comments), func(i int) bool { return s.comments[i].start >= offset })
}

// docBefore takes the /// comments that lead up to the token at an offset.
func (f *finisher) docBefore(offset int) string {
	to := f.commentAt(offset)
	from := to
	for from > 0 && f.comments[from-1].next == offset {
		from--
	}
	lines := make([]string, 0, 4)
	for i := from; i < to; i++ {
		if c := &f.comments[i]; c.doc && !c.trailing && !c.taken {
			c.taken = true
			lines = append(lines, docLine(f.source.Text[c.start:c.end]))
		}
	}
	return strings.Join(lines, "\n")
}

func (f *finisher) leave(node any) {
	switch n := node.(type) {
	case *Decl:
		f.settleDecl(n)
	case *Tool:
		n.Attrs, n.Leading = append(n.Leading, n.Attrs...), nil
		gatherToolAttrs(&n.Attrs, n.Result, &n.Clauses)
	case *Extend:
		gatherToolAttrs(&n.Attrs, n.Result, &n.Clauses)
		if n.Tools != nil && n.Tools.Single() != nil {
			n.Name, n.Tools = n.Tools.Single(), nil
		}
	case *Confirm:
		if n.Never && (n.Question != nil || n.When != nil || n.After != nil) {
			f.fail(n.Span, "`confirm never` takes nothing more", "to ask only sometimes, write `confirm when CONDITION`")
		}
	case *Term:
		settleTerm(n)
	case *Field:
		settleField(n)
	case *Value:
		if n.Number != "" && !json.Valid([]byte(n.Number)) {
			f.fail(n.Span, fmt.Sprintf("`%.40s` is not a number", n.Number), "write numbers as in JSON: 12, -0.5, 1e6")
		}
	case *ServerItem:
		if n.Header != nil && n.Header.Value == nil {
			f.fail(n.Header.Span, "this header has no value", `write header "Name": "value"`)
		}
	case *FlowItem:
		if n.Name == nil && !n.Return && !n.Yield && n.Work.Expr != nil {
			help := "write `name = ...`, `return ...` or `yield ...`"
			if strings.HasPrefix(n.Span.Text(), "rule ") {
				help = "a rule stands at the top of a file, where it binds the calls of flows too"
			}
			f.fail(n.Span, "this value is never used", help)
		}
	case *Branch:
		f.checkBranch(n)
	}
}

func (f *finisher) checkBranch(b *Branch) {
	switch {
	case b.Else && b.When != nil:
		f.fail(b.When.Span, "`else` takes no condition", "write a `when` branch of its own")
	case b.Target == nil && b.When != nil && f.goesAstray(b.When.Span):
	case b.Target == nil && (b.Label == nil || b.When == nil && !b.Else && !b.OnError):
		f.fail(b.Span, "this branch has no target", "add `-> tool` or `-> done` on the same line; only `label: when ...` may go without")
	}
}

// goesAstray reports whether a branch lacks its target only through a mistake that has its own error: a condition
// that took in `=>` and what follows, or one that goes on in the next line.
func (f *finisher) goesAstray(when Span) bool {
	text := f.source.Text
	next := len(text) - len(strings.TrimLeftFunc(text[when.End:], isSpace))
	return strings.Contains(text[when.Start:when.End], " => ") && !strings.ContainsAny(text[when.Start:when.End], "\"'`") ||
		slices.ContainsFunc(f.errs, func(e Error) bool { return e.Span.Start == next })
}

// documented is an item that a /// comment can describe.
type documented interface{ doc() *string }

func (n *Decl) doc() *string       { return &n.Doc }
func (n *EnumMember) doc() *string { return &n.Doc }
func (n *Field) doc() *string      { return &n.Doc }
func (n *Clause) doc() *string     { return &n.Doc }
func (n *ServerItem) doc() *string { return &n.Doc }
func (n *Item) doc() *string       { return &n.Doc }
func (n *TestItem) doc() *string   { return &n.Doc }
func (n *AgentItem) doc() *string  { return &n.Doc }
func (n *FlowItem) doc() *string   { return &n.Doc }
func (n *Arm) doc() *string        { return &n.Doc }
