// Package modelfields knows the fields of the providers' requests that a user may add to.
package modelfields

import (
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// IsReserved reports whether a field is written anew for each request, so that no setting may replace it.
func IsReserved(name string) bool {
	switch name {
	case "tools", "messages", "input", "contents", "stream":
		return true
	}
	return false
}

// IsDeclared reports whether a field would replace what an agent declares, or give its model tools that pass no gate.
func IsDeclared(name string) bool {
	switch name {
	case "model", "system", "instructions", "systemInstruction", "system_instruction", "functions", "mcp_servers":
		return true
	}
	return false
}

// Fields are the known members of an object. They are the ones in common use, so an API has others.
type Fields map[string]*Field

// Field says what a member takes.
type Field struct {
	Kind   jsonv.Kind
	Words  []string // of a string that is one of a few
	Fields Fields   // of an object
}

func (f *Field) String() string {
	if f.Words != nil {
		return `one of "` + strings.Join(f.Words, `", "`) + `"`
	}
	return map[jsonv.Kind]string{
		jsonv.BoolKind: "true or false", jsonv.NumberKind: "a number", jsonv.StringKind: "a string", jsonv.ListKind: "a list", jsonv.ObjectKind: "an object",
	}[f.Kind]
}

// Providers returns the known fields of each provider's requests, as its SDK has them.
func Providers() map[string]Fields {
	flag, number, text, list := &Field{Kind: jsonv.BoolKind}, &Field{Kind: jsonv.NumberKind}, &Field{Kind: jsonv.StringKind}, &Field{Kind: jsonv.ListKind}
	oneOf := func(words string) *Field { return &Field{Kind: jsonv.StringKind, Words: strings.Fields(words)} }
	object := func(fields Fields) *Field { return &Field{Kind: jsonv.ObjectKind, Fields: fields} }
	effort, verbosity := oneOf("none minimal low medium high xhigh max"), oneOf("low medium high")
	return map[string]Fields{
		"openai": {
			"reasoning": object(Fields{"effort": effort, "summary": oneOf("auto concise detailed")}),
			"text":      object(Fields{"verbosity": verbosity}),
			"top_p":     number, "temperature": number, "parallel_tool_calls": flag, "store": flag,
			"service_tier": text, "prompt_cache_key": text, "metadata": object(nil),
		},
		"openai-chat": {
			"reasoning_effort": effort, "verbosity": verbosity,
			"top_p": number, "temperature": number, "parallel_tool_calls": flag, "store": flag,
			"service_tier": text, "prompt_cache_key": text, "metadata": object(nil),
			"seed": number, "frequency_penalty": number, "presence_penalty": number,
			"top_k": number, "top_a": number, "min_p": number, "chat_template_kwargs": object(nil), // of other servers
		},
		"anthropic": {
			"thinking":      object(Fields{"type": oneOf("adaptive between_tools enabled disabled"), "budget_tokens": number, "display": text}),
			"output_config": object(Fields{"effort": oneOf("low medium high xhigh max")}),
			"cache_control": object(Fields{"type": text, "ttl": oneOf("5m 1h")}),
			"service_tier":  text, "stop_sequences": list, "metadata": object(nil),
		},
		"gemini": {
			"generationConfig": object(Fields{
				"thinkingConfig": object(Fields{"thinkingLevel": text, "thinkingBudget": number, "includeThoughts": flag}),
				"topP":           number, "topK": number, "seed": number, "stopSequences": list,
			}),
			"safetySettings": list,
		},
	}
}
