package grammar

func (p *printer) item(item *Item) {
	if item.Branch != nil {
		p.branch(item.Branch)
	}
	commas(p, "always ", item.Always, p.step)
	commas(p, "discover ", item.Discover, p.step)
	commas(p, "needs ", item.Needs, p.need)
	p.expr("require ", item.Require)
	p.confirm(item.Confirm)
	p.number("limit ", item.Limit)
	p.promptUse("system ", item.System)
	p.promptUse("user ", item.User)
	if a := item.Assert; a != nil {
		p.write("assert ")
		p.word(a.Never, "never ")
		p.selector(a.Tools)
		p.word(a.BeforeDone, " before done")
		if a.After != nil {
			p.write(" after ")
			p.need(a.After)
		}
	}
	p.ruleClause(item)
	p.optionalName(" per ", item.Per)
	p.reason(item.Reason)
}

func (p *printer) branch(b *Branch) {
	start := len(p.out)
	part := func(present bool, text string) {
		p.word(present && len(p.out) > start, " ")
		p.word(present, text)
	}
	p.optionalName("", b.Label)
	p.word(b.Label != nil, ":")
	part(b.Else, "else")
	part(b.OnError, "on error")
	part(b.When != nil, "when ")
	p.expr("", b.When)
	part(b.Target != nil, "-> ")
	if b.Target != nil {
		p.target(b.Target)
	}
}

func (p *printer) target(t *Target) {
	p.word(t.Done, "done")
	p.word(t.ForGood, " for good")
	p.optionalName("goto ", t.Goto)
	switch {
	case t.Tree != nil:
		p.ref("tree ", &t.Tree.Name)
		p.stepRest(t.Tree.As, t.Tree.Args, t.Tree.Body)
	case t.Block != nil:
		p.reach(t.Span, t.Span.Start)
		p.optionalName("as ", t.Block.As)
		p.word(t.Block.As != nil, " ")
		list(p, body, t.Block.Body, p.item)
	case t.Step != nil:
		start := len(p.out)
		p.step(t.Step)
		p.word(string(p.out[start:]) == "done", "()")
	}
}

func (p *printer) step(s *Step) {
	p.selector(s.Tools)
	p.stepRest(s.As, s.Args, s.Body)
}

func (p *printer) stepRest(as *Name, args []*Arg, items []*Item) {
	p.optionalName(" as ", as)
	list(p, optionalParens, args, p.arg)
	list(p, optionalBody, items, p.item)
}

// String prints the selector on one line, the same however it was laid out.
func (s *Selector) String() string {
	p := &printer{unbroken: true}
	p.selector(s)
	return string(p.out)
}

func (p *printer) selector(s *Selector) {
	series(p, "|", s.Picks, spanOf, p.pick)
	p.word(len(s.Except) > 0, " except ")
	series(p, "|", s.Except, spanOf, p.pick)
}

func (p *printer) pick(pick *Pick) {
	p.ref("", pick.Name)
	p.word(pick.All, "*")
	if tag := pick.Tag; tag != nil {
		if tag.Text != "" && tagEnd(tag.Text, 0) == len(tag.Text) {
			p.write("#", tag.Text)
		} else {
			p.write("#", quote(tag.Text))
		}
	}
	if trait := pick.Trait; trait != nil {
		p.word(trait.Readonly, "@readonly")
		p.word(trait.Destructive, "@destructive")
		p.ref("@via(", trait.Via)
		p.word(trait.Via != nil, ")")
	}
	p.optionalName(".", pick.Label)
	p.reach(pick.Span, pick.Span.End)
}

func (p *printer) need(n *Need) {
	p.word(n.Tried, "tried ")
	p.selector(n.Tools)
	if n.Since != nil {
		p.write(" since ")
		p.selector(n.Since)
	}
}

func (p *printer) promptUse(prefix string, use *PromptUse) {
	if use != nil {
		p.prose(prefix, use.Text)
		p.call(prefix, use.Call, optionalParens)
	}
}

func (p *printer) call(prefix string, c *Call, s style) {
	if c != nil {
		p.ref(prefix, &c.Name)
		list(p, s, c.Args, p.arg)
	}
}

func (p *printer) arg(a *Arg) {
	p.name("", a.Name)
	p.expr(": ", &a.Value)
}

func (p *printer) testItem(item *TestItem) {
	p.invocation("start ", item.Start)
	p.text("at ", item.At)
	switch {
	case item.Call != nil:
		p.invocation("call ", item.Call.Tool)
		p.value(" returns ", item.Call.Returns)
		p.text(" fails ", item.Call.Fails)
		p.word(item.Call.Denied, " denied")
		p.word(item.Call.TimesOut, " times out")
	case item.Given != nil:
		p.invocation("given ", item.Given.Tool)
		p.value(" returns ", item.Given.Returns)
		p.text(" fails ", item.Given.Fails)
	case item.Refuse != nil:
		p.invocation("refuse ", item.Refuse.Tool)
		p.text(" because ", item.Refuse.Because)
	case item.Expect != nil:
		p.expect(item.Expect)
	case item.Learn != nil:
		p.write("learn")
		p.reach(item.Span, item.Span.Start+len("learn"))
		p.ref(" ", item.Learn.At)
		list(p, spacedBody, item.Learn.Body, p.item)
	case item.Search != nil:
		p.text("search ", &item.Search.Query)
		p.ref(" finds ", &item.Search.Finds)
	}
}

func (p *printer) invocation(prefix string, call *Invocation) {
	if call != nil {
		p.ref(prefix, &call.Name)
		list(p, optionalParens, call.Args, p.member)
	}
}

func (p *printer) expect(e *Expect) {
	p.write("expect ")
	if e.Offered != nil {
		p.write("offered")
		commas(p, " ", e.Offered.Tools, p.selector)
	}
	p.ref("suggested ", e.Suggested)
	p.text("system contains ", e.System)
	p.text("user contains ", e.User)
	if e.Result != nil {
		p.write("result ")
		p.word(e.Result.Not, "not ")
		p.text("contains ", &e.Result.Text)
	}
	p.word(e.Done, "done")
	p.word(e.NotDone, "not done")
	p.word(e.Stuck, "stuck")
}
