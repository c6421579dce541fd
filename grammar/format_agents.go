package grammar

func (p *printer) agent(a *Agent) {
	p.name("agent ", a.Name)
	list(p, parens, a.Params, p.field)
	p.typ(" -> ", a.Result)
	list(p, optionalBody, a.Items, p.agentItem)
}

func (p *printer) agentItem(item *AgentItem) {
	commas(p, "model ", item.Model, p.setting)
	p.promptUse("system ", item.System)
	p.promptUse("user ", item.User)
	p.call("use ", item.Use, optionalParens)
	commas(p, "tools ", item.Tools, p.step)
	p.word(item.Ask, "ask")
	if item.Limit != nil {
		p.number(item.Limit.Keyword+" ", &item.Limit.Value)
	}
	p.optionalName("mode ", item.Mode)
	if item.Options != nil {
		p.text("options ", &item.Options.Provider)
		p.value(" ", item.Options.Fields)
	}
	commas(p, "command ", item.Command, p.setting)
	p.pair("env ", item.Env)
	p.texts("tags ", item.Tags)
	p.texts("examples ", item.Examples)
	p.confirm(item.Confirm)
}
