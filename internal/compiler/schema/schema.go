// Package schema prints tools as each provider wants them defined, and as the short views that stand in for a
// definition. providers.go holds every provider's rules; the rest of the package only reads them.
//
// A tool is first printed in the provider's strict dialect. If that cannot say what its type admits, or the request's
// allowance for strict tools is used up, it is printed again in the loose one. A constraint for which a dialect has no
// keyword goes into the description.
package schema

import (
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Of returns the JSON Schema 2020-12 of the values that t admits as arguments, under their outside names.
func Of(t *ir.Type) jsonv.Value {
	var w writer
	w.document(&dialect{everything, always, always, always}, t, "", false)
	return jsonv.Value(w.Writer)
}

// Definitions returns one text for each tool, for a section from table.OpenAI to table.Summaries.
//
// The tools are one request's worth. Strict mode goes to each that can have it, in order, while the request's
// budget lasts; so no definition depends on a later tool, and any subset of them is within the budget too.
func Definitions(section table.Section, tools []ir.Shown) []string {
	define := signature
	if section == table.Summaries {
		define = summary
	} else if section != table.Signatures {
		define = (&request{section: section, provider: providerOf(section)}).define
	}
	defined := make([]string, len(tools))
	for i, tool := range tools {
		defined[i] = define(tool)
	}
	return defined
}

type request struct {
	provider
	section     table.Section
	strictSoFar int
	spent       usage
	out         rawjson.Writer
	schema      writer
}

func (r *request) define(shownTool ir.Shown) string {
	tool, out := shownTool.Tool, &r.out
	description, overflow := split(texts.Paragraphs(tool.Doc, shownTool.Rules), r.maxDescription)
	strict := r.parameters(shownTool.Params, overflow)

	*out = (*out)[:0]
	out.Open('{')
	isOpenAI := r.section == table.OpenAI || r.section == table.OpenAIChat
	if isOpenAI {
		out.Member("type", `"function"`)
	}
	if r.section == table.OpenAIChat {
		out.Key("function")
		out.Open('{')
	}
	out.Key("name")
	out.Text(shown(tool.Outside, tool.Alias, r.toolName))
	if description != "" {
		out.Key("description")
		out.Text(description)
	}
	// Gemini documents no schema for a tool that takes nothing, except to leave it out.
	if params := shownTool.Params.Underlying(); r.section != table.Gemini || len(params.Fields) > 0 || params.Open {
		out.Member(r.schemaKey, rawjson.Borrow(r.schema.Writer))
	}
	if r.section == table.MCP {
		r.mcpExtras(tool, shownTool.Result)
	} else if strict || isOpenAI { // left out, Responses turns it on, and the model then invents optional values
		out.Member("strict", strconv.FormatBool(strict))
	}
	if r.section == table.OpenAIChat {
		out.Close('}')
	}
	out.Close('}')
	return string(*out)
}

// parameters leaves a tool's schema in r.schema, and reports whether it is strict.
func (r *request) parameters(params *ir.Type, doc string) bool {
	if w := &r.schema; r.strict != nil && (r.strictTools == 0 || r.strictSoFar < r.strictTools) {
		w.document(r.strict, params, doc, false)
		if total := r.spent.plus(w.used); !w.impossible && w.used.within(r.perTool) && total.within(r.perRequest) {
			r.spent = total
			r.strictSoFar++
			return true
		}
	}
	r.schema.document(&r.loose, params, doc, false)
	return false
}

func (r *request) mcpExtras(tool *ir.Tool, result *ir.Type) {
	// Older clients drop the whole list over an output schema whose root is not an object.
	if result != nil && (result.Underlying().Kind == ir.Record || result.Underlying().Kind == ir.Map) {
		r.schema.document(&r.loose, result, "", true)
		r.out.Member("outputSchema", rawjson.Borrow(r.schema.Writer))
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
		r.out.Key("title")
		r.out.Text(tool.Title)
	}
	if hints != "{}" {
		r.out.Member("annotations", hints)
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
