package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// MetaTool is one of the tools through which a model finds and calls the others.
type MetaTool uint8

// The meta tools.
const (
	FindTools MetaTool = iota
	DescribeTool
	CallTool
)

const (
	metaPrefix = "dendron_"

	findDescription = `"description":"Finds tools by what you want to do. For one that is not offered yet, it says how to get there."`
	findSchema      = `{"type":"object","properties":{"query":{"type":"string","description":"The task in plain words. Empty lists the nearest tools."},` +
		`"tags":{"type":"array","items":{"type":"string"}},` +
		`"inputs":{"type":"array","items":{"type":"string"},"description":"Only tools that need no parameters but these."},` +
		`"limit":{"type":"integer"}},"required":["query"]}`
	describeDescription = `"description":"Gives a tool's full description and parameters, and says whether it is offered now."`
	describeSchema      = `{"type":"object","properties":{"name":{"type":"string"},` +
		`"path":{"type":"string","description":"A folded field to open, such as a.b"},"page":{"type":"integer"}},"required":["name"]}`
	callDescription = `"description":"Calls a tool that is offered now."`
	callSchema      = `{"type":"object","properties":{"name":{"type":"string"},"arguments":{"type":"object","additionalProperties":true}},"required":["name"]}`
)

var metaTools = [...]struct{ name, description, schema string }{
	{"find_tools", findDescription, findSchema},
	{"describe_tool", describeDescription, describeSchema},
	{"call_tool", callDescription, callSchema},
}

// The parameters of the meta tools. They are repaired and checked like any others.
var (
	textList   = table.Type{Kind: table.List, Elem: &table.StringType}
	findParams = table.Type{Kind: table.Record, Fields: []table.Field{
		{Name: "query", Type: &table.StringType, Default: `""`},
		{Name: "tags", Type: &textList, Optional: true},
		{Name: "inputs", Type: &textList, Optional: true},
		{Name: "limit", Type: &table.IntType, Default: "0"},
	}}
	describeParams = table.Type{Kind: table.Record, Fields: []table.Field{
		{Name: "name", Type: &table.StringType},
		{Name: "path", Type: &table.StringType, Default: `""`},
		{Name: "page", Type: &table.IntType, Default: "1"},
	}}
	callParams = table.Type{Kind: table.Record, Fields: []table.Field{
		{Name: "name", Type: &table.StringType},
		{Name: "arguments", Type: &table.JSONType, Optional: true},
	}}
)

// MetaName returns the name of a meta tool. If the program has a tool of its own by the usual name, that tool
// keeps it, and the meta tool is dendron_find_tools, for example.
func (p *Program) MetaName(meta MetaTool) string {
	name := metaTools[meta].name
	for _, taken := p.Tool(name); taken; _, taken = p.Tool(name) {
		name = metaPrefix + name
	}
	return name
}

// Meta reports which meta tool, if any, has a name in this program.
func (p *Program) Meta(name string) (MetaTool, bool) {
	for meta := range CallTool + 1 {
		if strings.HasSuffix(name, metaTools[meta].name) && name == p.MetaName(meta) {
			return meta, true
		}
	}
	return 0, false
}

// MetaDefinition returns a meta tool as a provider takes it. None is strict, so none uses up a request's budget.
func (p *Program) MetaDefinition(meta MetaTool, provider Provider) Definition {
	name, tool := p.MetaName(meta), &metaTools[meta]
	start, key, end := `{`, "inputSchema", `}`
	switch {
	case provider == OpenAI:
		start, key, end = `{"type":"function",`, "parameters", `,"strict":false}`
	case provider == OpenAIChat:
		start, key, end = `{"type":"function","function":{`, "parameters", `,"strict":false}}`
	case provider == Anthropic:
		key = "input_schema"
	case provider == Gemini:
		key = "parametersJsonSchema"
	case meta != CallTool:
		end = `,"annotations":{"readOnlyHint":true}}`
	}
	return Definition(start + `"name":"` + name + `",` + tool.description + `,"` + key + `":` + tool.schema + end)
}

// Unwrap returns the call inside a request for call_tool, and any other request as it is. It runs nothing.
// The error is a *CallError.
func (p *Program) Unwrap(request Request) (Request, error) {
	if meta, ok := p.Meta(request.Name); !ok || meta != CallTool {
		return request, nil
	}
	args, err := check.Args(&callParams, request.Args, nil)
	if err != nil {
		return request, metaRefusal(request.Name, fmt.Errorf(`%w; it takes {"name": TOOL, "arguments": {...}}`, err))
	}
	inner := Request{ID: request.ID, Name: args.Field("name").Text()}
	if inner.Name == request.Name {
		return request, metaRefusal(request.Name, errors.New("it cannot call itself"))
	}
	if arguments := args.Field("arguments"); !arguments.IsNull() {
		inner.Args = []byte(arguments.Plain()) // models often send the object as a string
	}
	return inner, nil
}

func metaRefusal(name string, cause error) error {
	return &CallError{Name: name, Outcome: Refused, Cause: cause, silent: true}
}

func textsOf(list jsonv.Value) (all []string) {
	if !list.IsNull() {
		for item := range list.Items() {
			all = append(all, item.Text())
		}
	}
	return all
}

// Mode is a way to show a tree's tools to a model. The gate is the same in all of them.
type Mode uint8

// The modes.
const (
	Fixed  Mode = iota // every tool of the tree is declared once, and a line names those that are offered
	Proxy              // only the meta tools are declared, and schemas come as text when they are needed
	Native             // as Fixed, but the provider's own means say what is offered
	Swap               // the offered tools are declared anew at every turn
)

var modeNames = [...]string{"fixed", "proxy", "native", "swap"}

// ParseMode reads a mode's name, as String gives it.
func ParseMode(name string) (Mode, error) {
	i := slices.Index(modeNames[:], name)
	if i < 0 {
		return 0, fmt.Errorf("unknown mode %q; the modes are %s", name, strings.Join(modeNames[:], ", "))
	}
	return Mode(i), nil
}

func (m Mode) String() string { return modeNames[m] }

// Definitions returns what to declare for the whole of a conversation in a mode; for Swap, that is all that may
// ever be declared. Outside Proxy, find_tools comes last, and only if the tree has tools under discover.
func (t *Tree) Definitions(mode Mode, provider Provider) []Definition {
	p := t.program
	if mode == Proxy {
		return []Definition{p.MetaDefinition(FindTools, provider), p.MetaDefinition(DescribeTool, provider), p.MetaDefinition(CallTool, provider)}
	}
	return t.withFind(p.definitions(provider, t.firstDefinition, len(t.table.Tools)), provider)
}

func (t *Tree) withFind(definitions []Definition, provider Provider) []Definition {
	if t.outline.Discovers {
		return append(definitions, t.program.MetaDefinition(FindTools, provider))
	}
	return definitions
}

// reasonOf is what a model is told of a require.
func reasonOf(require table.Require) string {
	return cmp.Or(require.Reason, "it requires "+require.When.Source)
}
