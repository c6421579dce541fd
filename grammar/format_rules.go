package grammar

import "strings"

func (p *printer) rule(r *Rule) {
	p.write("rule ")
	p.selector(r.Tools)
	list(p, spacedBody, r.Body, p.item)
}

// ruleClause prints the items that stand only in rules.
func (p *printer) ruleClause(item *Item) {
	p.expr("ensure ", item.Ensure)
	p.word(len(item.Hide) > 0, "hide ")
	series(p, ",", item.Hide, func(r *Ref) Span { return r.Span }, func(r *Ref) { p.ref("", r) })
	switch {
	case item.Rule != nil:
		p.rule(item.Rule)
	case item.Until != nil:
		p.write("until ")
		p.word(item.Until.Succeeded, "succeeded ")
		p.selector(item.Until.Tools)
	case item.Let != nil:
		p.name("let ", item.Let.Name)
		p.expr(" = ", &item.Let.Value)
	case item.Fetch != nil:
		p.name("fetch ", item.Fetch.Name)
		p.write(" = ")
		p.work(item.Fetch.Work)
		p.flowOptions(item.Fetch.Options)
	}
}

// reason prints a clause's `else "..."`, on a line of its own if the author put it there.
func (p *printer) reason(reason *String) {
	if reason == nil {
		return
	}
	keyword := reason.Span
	if p.parsed(keyword) {
		keyword.Start = strings.LastIndex(p.source.Text[:keyword.Start], "else")
	}
	if !p.startsLine(keyword) {
		p.prose(" else ", reason)
		return
	}
	p.indent++
	p.flush(keyword.Start, true, true)
	p.newline(false)
	p.prose("else ", reason)
	p.indent--
}

func (p *printer) fn(f *Fn) {
	p.name("fn ", f.Name)
	list(p, parens, f.Params, p.field)
	p.typ(" -> ", f.Result)
	if !p.startsLine(f.Body.Span) {
		p.expr(" = ", &f.Body)
		return
	}
	p.write(" =")
	p.indent++
	p.flush(f.Body.Span.Start, true, true)
	p.newline(false)
	p.expr("", &f.Body)
	p.indent--
}
