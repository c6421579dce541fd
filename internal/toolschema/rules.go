package toolschema

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// rules prints the @schema attributes at a site, whose type is t.
func (w *writer) rules(t *Type, s *site) {
	var kept []jsonv.Value
	for _, rule := range s.rules {
		aliased := w.withAliases(t, rule)
		if w.has(anyRules) || w.has(plainRules) && !s.root && aliased == rule && w.isPlain(rule) {
			kept = append(kept, w.hoisted(rule))
			continue
		}
		for keyword, value := range aliased.Members() {
			w.keyword(s, false, keyword, value)
		}
	}
	if len(kept) == 0 {
		return
	}
	rule := kept[0]
	if len(kept) > 1 || !mixesWith(t, rule) {
		rule = rawjson.Object("allOf", jsonv.List(kept...))
	}
	if s.root && t.Kind == Record && hasKeyword(rule, "allOf", "anyOf", "oneOf", "not", "enum") {
		// MCP clients hand schemas on to providers that refuse these at the root. This says the same.
		if len(kept) == 1 {
			rule = kept[0]
		}
		rule = rawjson.Object("if", rule, "else", "false")
	}
	for keyword, value := range rule.Members() {
		w.keyword(s, true, keyword, value)
	}
}

func hasKeyword(rule jsonv.Value, keywords ...string) bool {
	for keyword := range rule.Members() {
		if slices.Contains(keywords, keyword) {
			return true
		}
	}
	return false
}

// mixesWith reports whether a rule's keywords can stand beside those of t, with no clash and no change of meaning.
func mixesWith(t *Type, rule jsonv.Value) bool {
	if t.Kind == JSON {
		return !hasKeyword(rule, "description", "default", "$ref")
	}
	for keyword := range rule.Members() {
		switch keyword {
		case "allOf", "oneOf", "not", "if", "then", "else", "multipleOf", "uniqueItems", "contains", "minContains",
			"maxContains", "dependentRequired", "dependentSchemas", "propertyNames":
		case "pattern", "minProperties", "maxProperties":
			if t.Limits != (Limits{Schema: t.Limits.Schema}) {
				return false
			}
		default:
			return false
		}
	}
	return true
}

// isPlain reports whether nothing in a rule is known to draw an error from a provider outside strict mode.
func (w *writer) isPlain(v jsonv.Value) bool {
	if v.Kind() == jsonv.ListKind {
		for item := range v.Items() {
			if !w.isPlain(item) {
				return false
			}
		}
	}
	if v.Kind() != jsonv.ObjectKind {
		return true
	}
	for key, value := range v.Members() {
		switch {
		case !w.propertyName(key) || key == "patternProperties" || !w.isPlain(value),
			key == "pattern" && !w.pattern(value.Plain()),
			key == "items" && value.Kind() != jsonv.ObjectKind,
			key == "type" && strings.Contains(string(value), `"array"`) && v.Field("items") == "":
			return false
		}
	}
	return true
}

// hoisted moves a rule that has references into $defs, where they can be made to point at the same things.
func (w *writer) hoisted(rule jsonv.Value) jsonv.Value {
	mentions := func(keywords ...string) bool {
		return slices.ContainsFunc(keywords, func(k string) bool { return strings.Contains(string(rule), `"`+k+`":`) })
	}
	ownScope := mentions("$id", "$anchor", "$dynamicAnchor", "$dynamicRef", "$schema")
	if !ownScope && !mentions("$ref", "$defs") {
		return rule
	}
	i := slices.IndexFunc(w.defs, func(def *definition) bool { return def.rule == rule })
	if i < 0 {
		def := &definition{rule: rule}
		i = len(w.defs)
		w.addDef(def, "rule")
		switch {
		case !ownScope:
			def.text = []byte(rebase(rule, "#/$defs/"+def.name))
		case rule.Field("$id") == "":
			owner := w.ruled[slices.IndexFunc(w.ruled, func(t *Type) bool { return t.Limits.Schema == rule })]
			id := jsonv.Text("dendron:///" + owner.RuleDigest + "/")
			def.text = []byte(rawjson.Concat(rawjson.Object("$id", id), rule))
		default:
			def.text = []byte(rule)
		}
	}
	return rawjson.Object("$ref", jsonv.Text("#/$defs/"+w.defs[i].name))
}

// rebase points the local references of a schema, or of a list of schemas, at its new place.
func rebase(v jsonv.Value, base string) jsonv.Value {
	if v.Kind() == jsonv.ListKind {
		items := slices.Collect(v.Items())
		for i := range items {
			items[i] = rebase(items[i], base)
		}
		return jsonv.List(items...)
	}
	return mapMembers(v, func(keyword string, value jsonv.Value) jsonv.Value {
		switch keyword {
		case "$ref":
			if pointer, local := strings.CutPrefix(value.Plain(), "#"); local {
				return jsonv.Text(base + pointer)
			}
			return value
		case "const", "enum", "default", "examples":
			return value
		case "properties", "patternProperties", "dependentSchemas", "$defs", "definitions":
			return mapMembers(value, func(_ string, schema jsonv.Value) jsonv.Value { return rebase(schema, base) })
		default:
			return rebase(value, base)
		}
	})
}

func mapMembers(v jsonv.Value, change func(string, jsonv.Value) jsonv.Value) jsonv.Value {
	if v.Kind() != jsonv.ObjectKind {
		return v
	}
	var members []jsonv.Member
	for key, value := range v.Members() {
		members = append(members, jsonv.Member{Key: key, Value: change(key, value)})
	}
	return jsonv.Object(members...)
}
