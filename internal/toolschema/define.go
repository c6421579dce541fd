// Package toolschema prints tools as each provider wants them defined. providers.go holds every provider's rules; the
// rest of the package only reads them.
//
// A tool is first printed in the provider's strict dialect. If that cannot say what its type admits, or the request's
// allowance for strict tools is used up, it is printed again in the loose one. A constraint for which a dialect has no
// keyword goes into the description.
//
// A definition holds every type that its tool leads to, so all definitions together can be as large as tools times types
// times providers. A program therefore holds only the tools and types, packed, and prints a definition when asked for it.
package toolschema

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Of returns the JSON Schema 2020-12 of the values that t admits as arguments, under their outside names.
func Of(t *Type) jsonv.Value {
	var w writer
	w.document(&dialect{everything, always, always, always}, t, "", false, nil)
	return jsonv.Value(w.Writer)
}

// Ration is how much of Anthropic's allowance for strict tools one request has used. The zero value has used none.
type Ration struct {
	tools int
	spent usage
}

// Grant sets InRation if a tool can be strict with what is left, and returns the ration after it. So no definition
// depends on a later tool, and any subset of a request's definitions is within the allowance too.
func (r Ration) Grant(tool *Tool) Ration {
	p := providerOf(Anthropic)
	var w writer
	tool.InRation = r.tools < p.strictTools && w.strictDocument(&p, tool.Params, "", r.spent)
	if tool.InRation {
		return Ration{r.tools + 1, r.spent.plus(w.used)}
	}
	return r
}

// Printer prints definitions for one provider. It is not safe for concurrent use.
type Printer struct {
	provider
	api    Provider
	out    rawjson.Writer
	schema writer
}

// NewPrinter returns a printer for a provider.
func NewPrinter(api Provider) *Printer { return &Printer{provider: providerOf(api), api: api} }

// DefineIfShort is Define, but gives "" for a definition of more than maxBytes, and spends little on finding that out.
func (p *Printer) DefineIfShort(tool *Tool, maxBytes int) string {
	if exceeds(maxBytes, tool.Params, tool.Result) {
		return ""
	}
	if definition := p.Define(tool); len(definition) <= maxBytes {
		return definition
	}
	return ""
}

// Define returns a tool's definition.
func (p *Printer) Define(tool *Tool) string {
	description, overflow := split(tool.Description, p.maxDescription)
	strict := p.strict != nil && (p.strictTools == 0 || tool.InRation) && p.schema.strictDocument(&p.provider, tool.Params, overflow, usage{})
	if !strict {
		p.schema.document(&p.loose, tool.Params, overflow, false, nil)
	}

	out := &p.out
	*out = (*out)[:0]
	out.Open('{')
	isOpenAI := p.api == OpenAI || p.api == OpenAIChat
	if isOpenAI {
		out.Member("type", `"function"`)
	}
	if p.api == OpenAIChat {
		out.Key("function")
		out.Open('{')
	}
	out.Key("name")
	out.Text(shown(tool.Name, tool.Alias, p.toolName))
	if description != "" {
		out.Key("description")
		out.Text(description)
	}
	// Gemini documents no schema for a tool that takes nothing, except to leave it out.
	if params := tool.Params.underlying(); p.api != Gemini || len(params.Fields) > 0 || params.Open {
		out.Member(p.schemaKey, rawjson.Borrow(p.schema.Writer))
	}
	if p.api == MCP {
		p.mcpExtras(tool)
	} else if strict || isOpenAI { // left out, Responses turns it on, and the model then invents optional values
		out.Member("strict", strconv.FormatBool(strict))
	}
	if p.api == OpenAIChat {
		out.Close('}')
	}
	out.Close('}')
	return string(*out)
}

// strictDocument prints parameters in strict mode, and reports whether that mode can take them on top of what is spent.
func (w *writer) strictDocument(p *provider, params *Type, doc string, spent usage) bool {
	allowed := func(used usage) bool { return used.within(p.perTool) && spent.plus(used).within(p.perRequest) }
	w.document(p.strict, params, doc, false, allowed)
	return !w.impossible && allowed(w.used)
}

func (p *Printer) mcpExtras(tool *Tool) {
	if p.schema.outputSchema(&p.loose, tool.Result) {
		p.out.Member("outputSchema", rawjson.Borrow(p.schema.Writer))
	}
	// Only what the source declares is stated: a client takes silence as "may be destructive", and asks first.
	hints := rawjson.Object("readOnlyHint", trueOrAbsent(tool.ReadOnly),
		"destructiveHint", trueOrAbsent(tool.Destructive), "idempotentHint", trueOrAbsent(tool.Idempotent))
	for key, value := range tool.Annotations.Members() {
		if jsonv.Value(hints).Field(key) == "" {
			hints = rawjson.Concat(hints, string(jsonv.Object(jsonv.Member{Key: key, Value: value})))
		}
	}
	if tool.Title != "" {
		p.out.Key("title")
		p.out.Text(tool.Title)
	}
	if hints != "{}" {
		p.out.Member("annotations", hints)
	}
}

// trueOrAbsent returns a value for rawjson.Object that leaves a false member out.
func trueOrAbsent(b bool) string {
	if b {
		return "true"
	}
	return ""
}

// split cuts a description that is longer than the limit, counted in UTF-16, at a line, a sentence or a word.
func split(doc string, limit int) (head, rest string) {
	if limit == 0 || len(doc) <= limit {
		return doc, ""
	}
	units := 0
	for i, r := range doc {
		units += utf16.RuneLen(r)
		if units <= limit {
			continue
		}
		for _, boundary := range []string{"\n", ". ", " "} {
			if at := strings.LastIndex(doc[:i], boundary); at > i/2 {
				i = at + 1
				break
			}
		}
		return strings.TrimSpace(doc[:i]), strings.TrimSpace(doc[i:])
	}
	return doc, ""
}
