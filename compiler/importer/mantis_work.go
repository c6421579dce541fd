package importer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// This file says in expressions what each of Mantis's runners does.

func valueWork(expr string) *grammar.Work { return &grammar.Work{Expr: &grammar.Expr{Text: expr}} }

// member reads a key of a value.
func member(of, key string) string {
	if grammar.IsIdentifier(key) && !slices.Contains(strings.Fields(reserved), key) {
		return of + "." + key
	}
	if strings.HasSuffix(of, "?") {
		of += "."
	}
	return of + "[" + strconv.Quote(key) + "]"
}

// ports returns how to read a node whose record has these keys. With nil, it may have any.
func (n *workflowNode) ports(keys []string) func(string) string {
	return func(port string) string {
		switch {
		case keys != nil && !slices.Contains(keys, port):
			return ""
		case n.optional:
			return member(n.name+"?", port)
		}
		return member(n.name, port)
	}
}

func arguments(keys []string) []string {
	reads := make([]string, len(keys))
	for i, key := range keys {
		reads[i] = member("args", key)
	}
	return reads
}

// runnerOf names the runner that mantis-engine has for a node; "" is its default.
func runnerOf(n *workflowNode) string {
	runners := []string{"agents", "xgen", "router", "startnode", "endnode", "model", "mcp"}
	category := n.data.Get("categoryId").Text()
	switch {
	case slices.Contains(runners, n.function):
		return n.function
	case category == "startnode" || category == "endnode":
		return "router" // away from its own function, each of these only gives its inputs
	case slices.Contains(runners, category):
		return category
	}
	return ""
}

func (w *workflow) work(n *workflowNode, keys []string) *grammar.Work {
	runner := runnerOf(n)
	if tool := w.toolFor(n); tool != nil && !slices.Contains([]string{"startnode", "endnode", "router"}, runner) {
		return w.call(n, tool, keys)
	}
	n.read = n.ports([]string{"result"})
	switch runner {
	case "startnode":
		n.read = func(port string) string { return n.ports(nil)(w.takeInput(port)) }
		return valueWork("args")
	case "router":
		n.read = n.ports(append([]string{}, keys...))
		return valueWork("args")
	case "endnode":
		return valueWork("{result: " + joined(arguments(keys)) + "}")
	case "model", "mcp":
		return w.configuration(n)
	case "agents", "xgen":
		w.hasAgent, n.read = true, n.onlyResult
		message := append(among(keys, "text", "input"), arguments(keys[:min(len(keys), 1)])...)
		return &grammar.Work{Call: &grammar.Call{Name: *grammar.NewRef(w.agent), Args: []*grammar.Arg{
			{Name: name("message"), Value: grammar.Expr{Text: textOf(message)}},
			{Name: name("role"), Value: grammar.Expr{Text: textOf(among(keys, "system_prompt"))}},
		}}}
	}
	w.note("nodes of %s pass their inputs on, as in mantis-engine with no runner for them; to do more, declare a tool %s in the folder and import again",
		n.function, naming.Snake(cmp.Or(n.data.Get("id").Text(), n.function), "tool"))
	return valueWork("{result: args}")
}

// onlyResult reads a node whose value is not a record, and which Mantis would have wrapped in one.
func (n *workflowNode) onlyResult(port string) string {
	if port != "result" {
		return ""
	}
	return n.name
}

// among reads those of the wanted keys that a node has.
func among(keys []string, wanted ...string) []string {
	return arguments(slices.DeleteFunc(wanted, func(key string) bool { return !slices.Contains(keys, key) }))
}

func textOf(choices []string) string {
	if len(choices) == 0 {
		return `""`
	}
	return "string(" + strings.Join(distinct.Values(choices), " ?? ") + ` ?? "")`
}

func joined(values []string) string {
	if len(values) <= 1 {
		return textOf(values)
	}
	return "[" + strings.Join(values, ", ") + `] | filter(# != nil) | map(string(#)) | join("\n")`
}

// configuration gives a provider's parameters, whatever is wired to it.
func (w *workflow) configuration(n *workflowNode) *grammar.Work {
	keys, fields := []string{}, []string{}
	for key := range n.params.Members() {
		keys, fields = append(keys, key), append(fields, strconv.Quote(key)+": "+w.parameter(n, key))
	}
	n.read = n.ports(keys)
	if len(n.in) == 0 {
		return valueWork("args")
	}
	return valueWork("{" + strings.Join(fields, ", ") + "}")
}

// passedOn is what a bypassed node gives.
func passedOn(n *workflowNode, keys []string) string {
	choices, all := among(keys, "text", "input"), arguments(keys)
	if len(all) > 1 {
		choices = append(choices, "find(["+strings.Join(all, ", ")+`], type(#) == "string")`)
	}
	var kind string
	if outputs := n.data.Get("outputs").Items(); len(outputs) > 0 {
		kind = strings.ToUpper(outputs[0].Get("type").Text())
	}
	nothing := cmp.Or(map[string]string{"INT": "0", "FLOAT": "0.0", "BOOL": "false", "LIST": "[]", "DICT": "{}"}[kind], `""`)
	return "{result: " + strings.Join(distinct.Values(slices.Concat(choices, all, []string{nothing})), " ?? ") + "}"
}

// toolFor finds the folder's tool for a node, by the key of its implementation or else by its function.
func (w *workflow) toolFor(n *workflowNode) *ir.Tool {
	key := n.data.Get("id").Text()
	return cmp.Or(w.tools[key], w.tools[naming.Snake(key, "")], w.tools[n.function], w.tools[naming.Snake(n.function, "")])
}

func (w *workflow) call(n *workflowNode, tool *ir.Tool, keys []string) *grammar.Work {
	w.used[tool] = true
	call := &grammar.Call{Name: *grammar.NewRef(tool.Name)}
	for _, key := range keys {
		fields := tool.Params.Underlying().Fields
		if i := slices.IndexFunc(fields, func(f *ir.Field) bool { return f.Outside == key || f.Name == key }); i >= 0 {
			call.Args = append(call.Args, &grammar.Arg{Name: name(fields[i].Name), Value: grammar.Expr{Text: member("args", key) + orDefault(fields[i])}})
		} else {
			w.note("the tool %s has no parameter %s, so node %s does not pass that on", tool.Name, key, n.id)
		}
	}
	n.read = n.onlyResult
	if tool.Result == nil {
		return &grammar.Work{Call: call}
	}
	switch result := tool.Result.Underlying(); result.Kind {
	case ir.Record:
		n.read = func(port string) string {
			if i := slices.IndexFunc(result.Fields, func(f *ir.Field) bool { return f.Outside == port }); i >= 0 {
				return n.ports(nil)(result.Fields[i].Name)
			}
			return ""
		}
	case ir.Map:
		n.read = n.ports(nil)
	case ir.JSON:
		n.read = func(port string) string {
			return "(type(" + n.name + `) == "map" ? ` + n.ports(nil)(port) + " : " + cmp.Or(n.onlyResult(port), "nil") + ")"
		}
	default:
	}
	return &grammar.Work{Call: call}
}

// orDefault is for a parameter that takes null, which would otherwise get that when no wire brings a value.
func orDefault(field *ir.Field) string {
	if field.Default == "" || field.Type.Underlying().Kind != ir.JSON && !exprs.Nullable(field.Type) {
		return ""
	}
	wrapped, err := document.Parse([]byte(jsonv.List(field.Default)))
	if err != nil {
		return ""
	}
	return " ?? " + literal(wrapped.Items()[0])
}

// spellings returns the keys that choose a port.
func spellings(port string) []string {
	key := strings.ToLower(strings.TrimSpace(port))
	for _, family := range [][]string{{"true", "yes", "1"}, {"false", "no", "0"}} {
		if slices.Contains(family, key) {
			return family
		}
	}
	return []string{key}
}

// route works out when each of a router's ports is chosen and, if it runs, gives it an arm for each.
func (w *workflow) route(n *workflowNode, item *grammar.FlowItem, runs bool) {
	if len(n.outputs) == 0 {
		return
	}
	n.ordinal, n.chosen = w.routers, map[string]string{}
	w.routers++
	keyOf := func(of string) string {
		return "lower(trim(" + textOf([]string{member(of, n.params.Get("routing_criteria").Text()), member(of, "result")}) + "))"
	}
	fallback := n.outputs[max(0, slices.IndexFunc(n.outputs, func(port string) bool { return strings.EqualFold(port, "default") }))]
	route, taken, elsewhere := &grammar.Route{}, map[string]bool{}, []string{}
	for _, port := range distinct.Values(slices.Clone(n.outputs)) {
		keys := spellings(port)
		switch repeated := taken[keys[0]]; {
		case port == fallback:
		case repeated:
			n.chosen[port] = "false"
		default:
			n.chosen[port], elsewhere = keyOf(n.name)+" in "+list(keys), append(elsewhere, keys...)
			when := &grammar.Expr{Text: keyOf("args") + " in " + list(keys)}
			route.Arms = append(route.Arms, &grammar.Arm{Label: &grammar.Key{Text: port}, When: when, Then: &grammar.Outcome{Work: valueWork("args")}})
		}
		taken[keys[0]] = true
	}
	if len(elsewhere) > 0 {
		n.chosen[fallback] = keyOf(n.name) + " not in " + list(elsewhere)
	}
	if runs {
		route.Arms = append(route.Arms, &grammar.Arm{Label: &grammar.Key{Text: fallback}, Else: true, Then: &grammar.Outcome{Work: valueWork("args")}})
		item.Work = &grammar.Work{Route: route}
	}
}

func list(texts []string) string {
	quoted := make([]string, len(texts))
	for i, text := range texts {
		quoted[i] = strconv.Quote(text)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}
