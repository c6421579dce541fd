package importer_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// generator makes schemas, and values that mostly fit one.
type generator struct {
	*rand.Rand
	root jsonv.Value
}

func pick[T any](g generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g generator) anyValue() jsonv.Value {
	return pick[jsonv.Value](g, `null`, `true`, `0`, `1`, `2`, `-1`, `2.5`, `101`, `""`, `"a"`, `"b"`, `"abc"`,
		`[]`, `[1]`, `["a","a"]`, `{}`, `{"a":1}`, `{"b":"a"}`, `{"a":"a","b":2}`, `{"z":null}`)
}

func (g generator) value(schema jsonv.Value, depth int) jsonv.Value {
	if schema.Kind() != jsonv.ObjectKind || depth > 6 || depth > 0 && g.IntN(12) == 0 {
		return g.anyValue()
	}
	if ref := schema.Field("$ref"); ref != "" {
		return g.value(g.root.Field("$defs").Field(strings.TrimPrefix(ref.Text(), "#/$defs/")), depth+1)
	}
	if value := schema.Field("const"); value != "" {
		return value
	}
	if values := slices.Collect(schema.Field("enum").Items()); values != nil {
		return pick(g, values...)
	}
	for _, keyword := range []string{"anyOf", "oneOf", "allOf"} {
		if arms := slices.Collect(schema.Field(keyword).Items()); arms != nil && schema.Field("properties") == "" {
			return g.value(pick(g, arms...), depth+1)
		}
	}
	kind := schema.Field("type")
	if kind.Kind() == jsonv.ListKind {
		kind = pick(g, slices.Collect(kind.Items())...)
	}
	switch {
	case kind == `"object"` || schema.Field("properties") != "":
		return g.object(schema, depth)
	case kind == `"array"`:
		items := make([]jsonv.Value, g.IntN(3))
		for i := range items {
			items[i] = g.value(schema.Field("items"), depth+1)
		}
		return jsonv.List(items...)
	case schema.Field("format") == `"uuid"`:
		return `"123e4567-e89b-12d3-a456-426614174000"`
	case kind == `"string"`:
		return jsonv.Text(pick(g, "", "a", "abc", "app=web", strings.Repeat("é", 300)))
	case kind == `"integer"` || kind == `"number"`:
		return pick[jsonv.Value](g, "0", "1", "1", "2", "2.0", "10", "100", "101", "1.5")
	case kind == `"boolean"`:
		return "false"
	}
	return g.anyValue()
}

func (g generator) object(schema jsonv.Value, depth int) jsonv.Value {
	var members []jsonv.Member
	required := slices.Collect(schema.Field("required").Items())
	for name, property := range schema.Field("properties").Members() {
		if g.IntN(3) == 0 || slices.Contains(required, jsonv.Text(name)) && g.IntN(15) > 0 {
			members = append(members, jsonv.Member{Key: name, Value: g.value(property, depth+1)})
		}
	}
	if g.IntN(6) == 0 {
		members = append(members, jsonv.Member{Key: "zz", Value: g.value(schema.Field("additionalProperties"), depth+1)})
	}
	return jsonv.Object(members...)
}

// schema mixes keywords at random, so that they meet in ways that nobody would think to write down.
func (g generator) schema(depth int) string {
	if depth > 2 || g.IntN(8) == 0 {
		return pick(g, `true`, `false`, `{"type":"string"}`, `{"type":"integer"}`, `{"const":"a"}`, `{"const":"b"}`, `{"required":["a"]}`)
	}
	keywords := []string{
		`"type":` + pick(g, `"object"`, `"object"`, `"array"`, `"string"`, `"integer"`, `"number"`, `["string","null"]`, `["object","integer"]`),
		`"properties":{"a":@,"b":@}`, `"properties":{"a":@}`, `"required":["a"]`, `"required":["b"]`,
		`"additionalProperties":false`, `"additionalProperties":@`, `"patternProperties":{"^[bz]":@}`, `"maxProperties":1`,
		`"unevaluatedProperties":false`, `"propertyNames":{"maxLength":1}`, `"dependentRequired":{"a":["b"]}`,
		`"items":@`, `"prefixItems":[@]`, `"minItems":1`, `"uniqueItems":true`, `"contains":@`,
		`"anyOf":[@,@]`, `"oneOf":[@,@]`, `"oneOf":[@,@,@]`, `"allOf":[@,@]`, `"not":@`, `"if":@,"then":@`,
		`"enum":["a","b",1,null]`, `"enum":[{"a":1},2]`, `"minimum":0.5`, `"exclusiveMaximum":2`, `"multipleOf":2`,
		`"minLength":1`, `"maxLength":1`, `"pattern":"^a"`,
	}
	if depth == 0 {
		keywords = append(keywords, `"$ref":"#/$defs/d"`)
	}
	chosen, used := []string{}, map[string]bool{}
	for i := range 2 + g.IntN(3) {
		keyword := pick(g, keywords...)
		if i == 0 && g.IntN(3) > 0 {
			keyword = keywords[0]
		}
		if name, _, _ := strings.Cut(keyword, ":"); !used[name] {
			for strings.Contains(keyword, "@") {
				keyword = strings.Replace(keyword, "@", g.schema(depth+1), 1)
			}
			chosen, used[name] = append(chosen, keyword), true
		}
	}
	return fmt.Sprintf("{%s}", strings.Join(chosen, ","))
}
