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
	p.attrs(item.Attrs)
	p.word(item.Name != nil, " = ")
	p.word(item.Return, "return ")
	p.word(item.Yield, "yield ")
	p.work(item.Work)
	p.flowOptions(item.Options)
}

func (p *printer) flowOptions(options []*FlowOption) {
	for _, option := range options {
		p.word(len(option.After) > 0, " after ")
		series(p, ",", option.After, func(n *Name) Span { return n.Span }, func(n *Name) { p.name("", *n) })
		p.expr(" when ", option.When)
		if option.With != nil {
			p.write(" with")
			p.reach(option.Span, option.Span.Start+len("with"))
			list(p, parens, option.With.Inputs, func(input *Input) {
				p.key(input.Key)
				p.expr(": ", &input.Value)
			})
		}
		p.word(option.Disabled, " disabled")
		p.expr(" bypass ", option.Bypass)
		if option.Recovery != nil {
			p.recovery(option.Recovery)
		}
	}
}

func (p *printer) recovery(r *Recovery) {
	p.number(" retries ", r.Retries)
	p.number(" backoff ", r.Backoff)
	p.number(" timeout ", r.Timeout)
	if r.OnError != nil {
		p.write(" on error")
		p.outcome(r.OnError)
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
			if arm.Label != nil {
				p.key(*arm.Label)
				p.write(": ")
			}
			p.expr("when ", arm.When)
			p.word(arm.Else, "else")
			p.outcome(arm.Then)
		})
	case w.Each != nil:
		p.name("each ", w.Each.Name)
		p.expr(" in ", &w.Each.In)
		p.number(" limit ", w.Each.Limit)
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
	for _, r := range o.Recovery {
		p.recovery(r)
	}
}
