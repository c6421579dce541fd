package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// workflow writes a Mantis workflow as a flow, node for node. Each gathers its wires and parameters in a `with`,
// and gives a record of its output ports.
type workflow struct {
	*catalog
	nodes   []*workflowNode
	tools   map[string]*ir.Tool // of the folder, by outside name and by name in source
	listed  []*ir.Tool
	used    map[*ir.Tool]bool
	locals  naming.Set
	inputs  []*ir.Field
	routers int

	agent    string
	hasAgent bool
}

// reserved are the words that would not read as a node's name in an expression.
const reserved = "args err all in and or not matches contains startsWith endsWith let if else nil null true false " +
	"when each route return yield after with disabled bypass retries timeout on limit env"

func readWorkflow(c *catalog, root *document.Node) error {
	nodes, err := c.readGraph(root)
	if err != nil {
		return err
	}
	w := &workflow{catalog: c, nodes: nodes, tools: map[string]*ir.Tool{}, used: map[*ir.Tool]bool{}, locals: naming.Set{}}
	scope, err := c.checkInFolder(c.Folder.place(c), "", new(diag.List))
	if err != nil {
		return err
	}
	for _, tool := range scope.Package.Tools {
		if tool.Params.Kind != ir.Invalid {
			w.tools[tool.Name], w.tools[tool.Outside], w.listed = tool, tool, append(w.listed, tool)
		}
	}
	for word := range strings.FieldsSeq(reserved) {
		w.locals.Reserve(word)
	}
	for _, n := range nodes {
		n.name = w.locals.Claim(naming.Snake(n.id, "node"))
	}
	c.more = func(names naming.Set) []*grammar.Decl {
		c.flow = names.Claim(c.Name)
		w.agent = names.Claim(c.flow + "_agent")
		return w.declarations(root)
	}
	return nil
}

func (w *workflow) declarations(root *document.Node) []*grammar.Decl {
	body := &grammar.FlowBlock{}
	var ends []*workflowNode
	for _, n := range w.nodes {
		body.Items = append(body.Items, w.item(n))
		if n.function == "endnode" {
			ends = append(ends, n)
		}
	}
	body.Items = append(body.Items, &grammar.FlowItem{Return: true, Work: valueWork(resultOfEnds(ends))})
	flow := &grammar.Flow{Name: name(w.flow), Params: ir.FieldsSyntax(w.inputs), Result: (&ir.Type{Kind: ir.JSON}).Syntax(), Body: body}
	items := []*grammar.Decl{
		{Doc: ir.DocText(cmp.Or(root.Get("description").Text(), root.Get("workflow_name").Text())), Flow: flow},
		{Extend: &grammar.Extend{Name: grammar.NewRef(w.flow), Attrs: []*grammar.Attr{{Name: name("open")}}}},
	}
	if w.hasAgent {
		items = append(items, &grammar.Decl{Doc: "Answers for the agent nodes of " + w.flow + ".", Agent: w.agentSyntax()})
	}
	return items
}

func resultOfEnds(ends []*workflowNode) string {
	results := make([]string, len(ends))
	for i, n := range ends {
		results[i] = cmp.Or(n.read("result"), n.name)
		if n.optional {
			results[i] += " ?? {}"
		}
		if len(ends) == 1 {
			return results[i]
		}
		results[i] = strconv.Quote(n.id) + ": " + results[i]
	}
	return "{" + strings.Join(results, ", ") + "}"
}

// agentSyntax gives the agent the folder's tools, as Mantis gives its agents all that are registered.
func (w *workflow) agentSyntax() *grammar.Agent {
	text := &ir.Type{Kind: ir.String}
	agent := &grammar.Agent{
		Name:   name(w.agent),
		Params: ir.FieldsSyntax([]*ir.Field{{Name: "message", Outside: "message", Type: text}, {Name: "role", Outside: "role", Type: text}}),
		Items: []*grammar.AgentItem{
			{Model: []*grammar.Setting{{Parts: []*grammar.SettingPart{{Env: str("MODEL")}}}}},
			{System: &grammar.PromptUse{Text: str("{{ role }}")}},
			{User: &grammar.PromptUse{Text: str("{{ message }}")}},
		},
	}
	var steps []*grammar.Step
	var names []string
	for _, tool := range w.listed {
		if !w.used[tool] && !tool.Composite() {
			names = append(names, tool.Name)
			steps = append(steps, stepOn(tool))
		}
	}
	w.note("agent nodes use the model that MODEL names, and may call: %s", cmp.Or(strings.Join(names, ", "), "no tools, since the folder has none for them"))
	if steps != nil {
		agent.Items = append(agent.Items, &grammar.AgentItem{Tools: steps},
			&grammar.AgentItem{Limit: &grammar.AgentLimit{Keyword: "max_steps", Value: grammar.Number{Text: "50"}}})
	}
	return agent
}

func (w *workflow) item(n *workflowNode) *grammar.FlowItem {
	item := &grammar.FlowItem{Name: new(name(n.name)), Attrs: append(ir.NameAttribute(n.name, n.id), ir.Attribute("kind", jsonv.Text(n.function)))}
	if title := ir.DocText(n.data.Get("nodeName").Text()); title != n.id {
		item.Doc = title
	}
	condition := n.condition()
	n.optional = condition != ""
	inputs, unread := w.wire(n)
	keys := make([]string, len(inputs))
	for i, input := range inputs {
		keys[i] = input.Key.Text
	}
	var bypass *grammar.Expr
	if truthy(n.data.Get("bypass")) {
		item.Work, bypass, n.read = valueWork("args"), &grammar.Expr{Text: passedOn(n, keys)}, n.ports(nil)
	} else {
		item.Work = w.work(n, keys)
	}
	if n.function == "router" {
		w.route(n, item, bypass == nil)
	}
	option := func(wanted bool, option grammar.FlowOption) {
		if wanted {
			item.Options = append(item.Options, &option)
		}
	}
	// A start node reads the flow's own args, which a with would hide.
	option(n.function != "startnode" || bypass != nil, grammar.FlowOption{With: &grammar.With{Inputs: inputs}})
	option(len(unread) > 0, grammar.FlowOption{After: unread})
	option(n.optional, grammar.FlowOption{When: &grammar.Expr{Text: condition}})
	option(bypass != nil, grammar.FlowOption{Bypass: bypass})
	return item
}

// wire gives each input port what its edges bring, or else the parameter of its name. It also returns the nodes
// that bring nothing, and only come first.
func (w *workflow) wire(n *workflowNode) (inputs []*grammar.Input, unread []*grammar.Name) {
	var keys, others []string
	wires, brings := map[string][]string{}, map[string]bool{}
	for _, e := range n.in {
		others = append(others, e.from.name)
		if value := e.from.read(e.fromPort); value != "" {
			keys, wires[e.toPort], brings[e.from.name] = append(keys, e.toPort), append(wires[e.toPort], value), true
		} else if e.from.function != "router" {
			w.note("node %s never gives a value on its port %s, so the edge to %s only orders them", e.from.id, e.fromPort, n.id)
		}
	}
	for key := range n.params.Members() {
		keys = append(keys, key)
	}
	for _, key := range distinct.Values(keys) {
		choices := wires[key]
		if len(choices) > 1 {
			choices = []string{"(let all = filter([" + strings.Join(choices, ", ") + "], # != nil); len(all) > 1 ? all : first(all))"}
		}
		if n.params.Get(key) != nil {
			choices = append(choices, w.parameter(n, key))
		}
		inputs = append(inputs, &grammar.Input{Key: grammar.Key{Text: key}, Value: grammar.Expr{Text: strings.Join(choices, " ?? ")}})
	}
	for _, other := range distinct.Values(others) {
		if !brings[other] || n.function == "startnode" {
			unread = append(unread, new(name(other)))
		}
	}
	return inputs, unread
}

func (w *workflow) findInput(outside string) int {
	return slices.IndexFunc(w.inputs, func(f *ir.Field) bool { return f.Outside == outside })
}

// takeInput declares a field that is read from a start node, and returns its name in source.
func (w *workflow) takeInput(key string) string {
	if i := w.findInput(key); i >= 0 {
		return w.inputs[i].Name
	}
	field := &ir.Field{Name: w.locals.Claim(naming.Snake(key, "input")), Outside: key, Type: &ir.Type{Kind: ir.JSON}, Optional: true}
	w.inputs = append(w.inputs, field)
	return field.Name
}

// parameter writes a parameter's value, unless that is a secret. The flow's caller gives those.
func (w *workflow) parameter(n *workflowNode, key string) string {
	value := n.params.Get(key)
	if !holdsSecret(key, value) {
		return literal(value)
	}
	outside := n.name + "_" + naming.Snake(key, "secret")
	if i := w.findInput(outside); i >= 0 {
		return w.inputs[i].Name
	}
	field := &ir.Field{Name: w.locals.Claim(outside), Outside: outside, Type: &ir.Type{Kind: ir.JSON}}
	w.inputs = append(w.inputs, field)
	w.note("the parameter %s of node %s looks like a secret, so it is not written down: give it as the flow's argument %s", key, n.id, outside)
	return field.Name
}

// holdsSecret is stricter about names than the test for a command's words, since most parameters are prose.
func holdsSecret(key string, value *document.Node) bool {
	for inner, member := range value.Members() {
		if holdsSecret(inner, member) {
			return true
		}
	}
	if !value.Is(jsonv.StringKind) || value.Text() == "" {
		return slices.ContainsFunc(value.Items(), func(item *document.Node) bool { return holdsSecret(key, item) })
	}
	squeezed := strings.ReplaceAll(naming.Snake(key, ""), "_", "")
	endings := []string{"apikey", "accesskey", "secretkey", "privatekey", "token", "secret", "password", "pwd", "authorization", "credentials", "dsn"}
	return slices.ContainsFunc(endings, func(ending string) bool { return strings.HasSuffix(squeezed, ending) }) ||
		!strings.ContainsAny(value.Text(), " \n{") && mayBeSecret(value.Text())
}

// literal writes a JSON value as an expression.
func literal(value *document.Node) string {
	var parts []string
	switch {
	case value.Is(jsonv.StringKind):
		return strconv.Quote(value.Text())
	case value.IsList():
		for _, item := range value.Items() {
			parts = append(parts, literal(item))
		}
		return "[" + strings.Join(parts, ", ") + "]"
	case value.IsObject():
		for key, member := range value.Members() {
			parts = append(parts, strconv.Quote(key)+": "+literal(member))
		}
		return "{" + strings.Join(parts, ", ") + "}"
	}
	return value.JSON().String()
}
