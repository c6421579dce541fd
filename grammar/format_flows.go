package grammar

func (p *printer) flow(f *Flow) {
	p.name("flow ", f.Name)
	list(p, parens, f.Params, p.field)
	p.typ(" -> ", f.Result)
	p.flowBlock(f.Body)
}

func (p *printer) flowBlock(b *FlowBlock) {
	p.reach(b.Span, b.Span.Start)
	list(p, spacedBody, b.Items, p.flowItem)
}

func (p *printer) flowItem(item *FlowItem) {
	p.optionalName("", item.Name)
	p.word(item.Name != nil, " = ")
	p.word(item.Return, "return ")
	p.word(item.Yield, "yield ")
	p.work(item.Work)
	for _, option := range item.Options {
		p.word(len(option.After) > 0, " after ")
		series(p, ",", option.After, func(n *Name) Span { return n.Span }, func(n *Name) { p.name("", *n) })
		if option.OnError != nil {
			p.write(" on error")
			p.outcome(option.OnError)
		}
	}
}

func (p *printer) work(w *Work) {
	p.call("", w.Call, parens)
	p.expr("", w.Expr)
	switch {
	case w.Route != nil:
		p.write("route")
		p.reach(w.Span, w.Span.Start+len("route"))
		list(p, spacedBody, w.Route.Arms, func(arm *Arm) {
			p.expr("when ", arm.When)
			p.word(arm.Else, "else")
			p.outcome(arm.Then)
		})
	case w.Each != nil:
		p.name("each ", w.Each.Name)
		p.expr(" in ", &w.Each.In)
		p.outcome(w.Each.Then)
	}
}

func (p *printer) outcome(o *Outcome) {
	p.write(" ->")
	if o.Block != nil {
		p.flowBlock(o.Block)
		return
	}
	p.write(" ")
	p.work(o.Work)
}
