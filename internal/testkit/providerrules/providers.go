package providerrules

import (
	"encoding/json"
	"fmt"
	"strings"
)

const (
	plainName     = `^[A-Za-z0-9_-]{1,64}$`
	lookaround    = `\(\?<?[=!]`
	strictFormats = "date-time time date duration email hostname ipv4 ipv6 uuid"
)

func (r *request) responses(tool object) {
	if kind, _ := tool["type"].(string); kind != "function" && kind != "" {
		return
	}
	r.envelope(tool, plainName, "type parameters strict defer_loading")
	if _, ok := tool["strict"].(bool); !ok || !has(tool, "type") {
		r.failf("", `"type" and "strict" must both be sent`)
	}
	r.openAI(tool)
}

func (r *request) chat(tool object) {
	function := objectAt(tool, "function")
	r.envelope(function, plainName, "parameters strict")
	r.only("", tool, "type function")
	if tool["type"] != "function" {
		r.failf("", `"type" must be "function"`)
	}
	r.openAI(function)
}

func (r *request) openAI(function object) {
	r.atMost("", "characters of description", characters(function["description"]), 1024)
	root := r.root(function, "parameters")
	r.forbid("#", root, "oneOf anyOf allOf enum not")
	if objectAt(root, "properties") == nil {
		r.failf("#", `the root lacks "properties"`)
	}
	walk("#", root, func(path string, schema object) {
		if isType(schema, "array") && objectAt(schema, "items") == nil {
			r.failf(path, `the array lacks "items"`)
		}
	})
	if function["strict"] == true {
		r.openAIStrict(root)
	}
}

func (r *request) openAIStrict(root object) {
	var properties, values, text int
	walk("#", root, func(path string, schema object) {
		r.only(path, schema, "type title description properties required additionalProperties items anyOf enum const $ref $defs "+
			"format pattern minimum maximum exclusiveMinimum exclusiveMaximum multipleOf minItems maxItems")
		r.strictBasics(path, schema, strictFormats, lookaround)
		for name := range objectAt(schema, "properties") {
			properties, text = properties+1, text+characters(name)
			if !isRequired(schema, name) {
				r.failf(path, "%q must be required", name)
			}
		}
		for name := range objectAt(schema, "$defs") {
			text += characters(name)
		}
		enum, enumText := listAt(schema, "enum"), 0
		for _, value := range enum {
			enumText += characters(value)
		}
		if len(enum) > 250 {
			r.atMost(path, "characters in a long enum", enumText, 15_000)
		}
		values, text = values+len(enum), text+enumText+characters(schema["const"])
	})
	r.atMost("#", "properties", properties, 5000)
	r.atMost("#", "enum values", values, 1000)
	r.atMost("#", "characters of names and values", text, 120_000)
	r.atMost("#", "levels", expand(root, false).depth, 10)
}

// strictBasics holds the rules that both strict modes have.
func (r *request) strictBasics(path string, schema object, formats, badPattern string) {
	if has(schema, "$ref") {
		r.only(path, schema, "$ref")
	} else if !has(schema, "type") && !has(schema, "anyOf") && !has(schema, "allOf") {
		r.failf(path, `the schema lacks "type"`)
	}
	if isType(schema, "object") && (schema["additionalProperties"] != false || !has(schema, "properties")) {
		r.failf(path, `an object needs "properties" and "additionalProperties": false`)
	}
	if format, ok := schema["format"].(string); ok && !among(format, formats) {
		r.failf(path, "the format %q is not supported", format)
	}
	if pattern, ok := schema["pattern"].(string); ok && r.matches(badPattern, strings.ReplaceAll(pattern, `\\`, "")) {
		r.failf(path, "the pattern %s is not supported", pattern)
	}
}

func (r *request) anthropic(tool object) {
	if kind, _ := tool["type"].(string); kind != "custom" && kind != "" {
		return
	}
	r.envelope(tool, plainName, "type input_schema strict defer_loading cache_control input_examples")
	if tool["defer_loading"] == true && has(tool, "cache_control") {
		r.failf("", `a deferred tool cannot carry "cache_control"`)
	}
	root := r.root(tool, "input_schema")
	r.forbid("#", root, "oneOf anyOf allOf")
	walk("#", root, func(path string, schema object) { r.propertyNames(path, schema, `^[A-Za-z0-9_.-]{1,64}$`) })
	if tool["strict"] != true {
		return
	}
	walk("#", root, r.anthropicStrict)
	whole := expand(root, false)
	if whole.recursive {
		r.failf("#", "a strict schema cannot be recursive")
	}
	r.strictTools, r.optionals, r.unions = r.strictTools+1, r.optionals+whole.optionals, r.unions+whole.unions
}

func (r *request) anthropicStrict(path string, schema object) {
	r.only(path, schema, "type title description properties required additionalProperties items anyOf allOf enum const "+
		"$ref $defs format pattern default minItems")
	r.strictBasics(path, schema, strictFormats+" uri", lookaround+`|\\[1-9kbB]|\{\d*,\d{3,}\}`)
	if has(schema, "anyOf") {
		r.forbid(path, schema, "type properties")
	}
	if least := schema["minItems"]; least != nil && !among(fmt.Sprint(least), "0 1") {
		r.failf(path, `"minItems" must be 0 or 1`)
	}
	if isType(schema, "array") && !has(schema, "items") {
		r.failf(path, `the array lacks "items"`)
	}
	for _, value := range append(listAt(schema, "enum"), schema["const"]) {
		switch value.(type) {
		case object, []any:
			r.failf(path, "enum and const take only scalars")
		}
	}
}

// gemini takes one function declaration, or a tool that holds a list of them.
func (r *request) gemini(tool object) {
	if has(tool, "functionDeclarations") {
		for _, item := range listAt(tool, "functionDeclarations") {
			declaration, _ := item.(object)
			r.gemini(declaration)
		}
		return
	}
	r.envelope(tool, `^[A-Za-z_][A-Za-z0-9_.:-]{0,127}$`, "parameters parametersJsonSchema response responseJsonSchema behavior")
	if has(tool, "parameters") {
		r.forbid("", tool, "parametersJsonSchema")
		walk("#", objectAt(tool, "parameters"), r.geminiOpenAPI)
	} else if has(tool, "parametersJsonSchema") {
		root := r.root(tool, "parametersJsonSchema")
		walk("#", root, r.geminiJSONSchema)
		for name, def := range objectAt(root, "$defs") {
			if expand(object{"$defs": root["$defs"], "items": def}, true).recursive {
				r.failf("#/$defs/"+name, "recursion must pass through a property that is not required")
			}
		}
	}
}

const geminiProperty = `^[A-Za-z_][A-Za-z0-9_]{0,63}$`

func (r *request) geminiJSONSchema(path string, schema object) {
	r.only(path, schema, "$id $defs $ref $anchor type format title description enum items prefixItems minItems maxItems "+
		"minimum maximum anyOf oneOf properties additionalProperties required propertyOrdering")
	if has(schema, "$ref") {
		r.only(path, schema, "$id $defs $ref $anchor")
	}
	r.propertyNames(path, schema, geminiProperty)
	for _, value := range listAt(schema, "enum") {
		switch value.(type) {
		case string, json.Number:
		default:
			r.failf(path, "an enum takes only strings and numbers")
		}
	}
}

func (r *request) geminiOpenAPI(path string, schema object) {
	r.only(path, schema, "type format title description nullable enum items minItems maxItems minimum maximum anyOf properties "+
		"required propertyOrdering minLength maxLength minProperties maxProperties pattern default example")
	r.propertyNames(path, schema, geminiProperty)
	kind, _ := schema["type"].(string)
	if strings.EqualFold(kind, "object") && len(objectAt(schema, "properties")) == 0 {
		r.failf(path, "an object needs properties")
	}
	if strings.EqualFold(kind, "array") && !has(schema, "items") {
		r.failf(path, `the array lacks "items"`)
	}
	for _, value := range listAt(schema, "enum") {
		if characters(value) == 0 {
			r.failf(path, "an enum takes only strings that are not empty")
		}
	}
}

func (r *request) mcp(tool object) {
	r.envelope(tool, `^[A-Za-z0-9_.-]{1,128}$`, "title inputSchema outputSchema annotations icons _meta")
	r.root(tool, "inputSchema")
	if has(tool, "outputSchema") {
		r.root(tool, "outputSchema")
	}
	r.only("annotations", objectAt(tool, "annotations"), "title readOnlyHint destructiveHint idempotentHint openWorldHint")
}
