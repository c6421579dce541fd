package typer

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/internal/words"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/schemacheck"
)

// residue is what no type can express: small schemas that a value must all meet. The keywords of each depend on
// one another, as "if" and "then" do.
type residue []*document.Node

// take adds those of the keywords that the part has.
func (r *residue) take(p part, keywords ...string) {
	var group *document.Node
	for _, keyword := range keywords {
		if value := p.get(keyword); value != nil {
			if group == nil {
				group = document.NewObject()
				*r = append(*r, group)
			}
			group.Set(keyword, value)
		}
	}
}

func (r *residue) add(keyword string, value *document.Node) {
	*r = append(*r, document.ObjectOf(keyword, value))
}

// logicResidue returns the keywords that bear on the value as a whole.
func logicResidue(parts []part) (rest residue) {
	for _, p := range parts {
		if p.get("unevaluatedItems") != nil || p.get("unevaluatedProperties") != nil && appliesInPlace(p) {
			rest = append(rest, p.node) // these depend on every keyword beside them
			continue
		}
		rest.take(p, "not")
		if p.get("if") != nil && (p.get("then") != nil || p.get("else") != nil) {
			rest.take(p, "if", "then", "else")
		}
		for _, keyword := range [...]string{"anyOf", "oneOf"} {
			if aboutPresence(p.get(keyword).Items()) {
				rest.take(p, keyword)
			}
		}
	}
	return rest
}

// withResidue returns t with the residue added to its @schema.
func (d *Document) withResidue(t *ir.Type, rest residue) *ir.Type {
	if len(rest) == 0 || isNever(t) {
		return t
	}
	b := bundler{Document: d, names: map[*document.Node]string{}, taken: map[string]bool{}}
	var groups []jsonv.Value
	if t.Limits.Schema != "" {
		groups = append(groups, b.adopt(t.Limits.Schema))
	}
	for _, group := range rest {
		if schema := b.schema(group); !slices.Contains(groups, schema) {
			groups = append(groups, schema)
		}
	}
	schema := b.finish(groups)
	if d.err != nil {
		return t
	}
	if err := schemacheck.Valid(string(schema)); err != nil {
		d.Note("%s is not checked: %s", schema.Brief(), strings.Join(strings.Fields(err.Error()), " "))
		return t
	}
	narrowed := *t
	narrowed.Limits.Schema = schema
	return &narrowed
}

// bundler rewrites schemas as one self-contained schema of draft 2020-12, without annotations.
type bundler struct {
	*Document
	names map[*document.Node]string
	taken map[string]bool
	queue []*document.Node
	defs  []jsonv.Member
}

// adopt takes over a bundle that was made before.
func (b *bundler) adopt(bundle jsonv.Value) jsonv.Value {
	var members []jsonv.Member
	for key, value := range bundle.Members() {
		if key != "$defs" {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	for name, def := range bundle.Field("$defs").Members() {
		b.taken[name], b.defs = true, append(b.defs, jsonv.Member{Key: name, Value: def})
	}
	return jsonv.Object(members...)
}

// finish writes the groups side by side where they cannot affect each other, and otherwise under allOf.
func (b *bundler) finish(groups []jsonv.Value) jsonv.Value {
	var members []jsonv.Member
	owner, clash := map[string]int{}, false
	for i, group := range groups {
		for key, value := range group.Members() {
			other, taken := owner[family(key)]
			clash = clash || taken && other != i || strings.HasPrefix(key, "unevaluated")
			owner[family(key)] = i
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	if clash && len(groups) > 1 {
		members = []jsonv.Member{{Key: "allOf", Value: jsonv.List(groups...)}}
	}
	for len(b.queue) > 0 {
		next := b.queue[0]
		b.queue = b.queue[1:]
		b.defs = append(b.defs, jsonv.Member{Key: b.names[next], Value: b.schema(next)})
	}
	if len(b.defs) > 0 {
		members = append(members, jsonv.Member{Key: "$defs", Value: jsonv.Object(b.defs...)})
	}
	return jsonv.Object(members...)
}

// family is the same for keywords that read each other.
func family(keyword string) string {
	switch keyword {
	case "patternProperties", "additionalProperties":
		return "properties"
	case "prefixItems":
		return "items"
	case "then", "else":
		return "if"
	case "minContains", "maxContains":
		return "contains"
	}
	return keyword
}

func (b *bundler) schema(node *document.Node) jsonv.Value {
	if node.IsFalse() {
		return "false"
	}
	p := part{node: node}
	members := []jsonv.Member{{Key: "$ref", Value: b.reference(node)}}
	if b.spend(1) && !b.refsIgnoreSiblings(node) {
		for keyword := range node.Members() {
			if roleOf(keyword) >= assertion && p.get(keyword) != nil {
				members = append(members, b.keyword(p, keyword)...)
			}
		}
	}
	schema := jsonv.Object(members...)
	if p.nullable() {
		return rawjson.Object("anyOf", jsonv.List(schema, `{"type":"null"}`))
	}
	return schema
}

func (b *bundler) reference(node *document.Node) jsonv.Value {
	if reference(node) == nil {
		return ""
	}
	to, err := b.refs.resolve(node)
	if err != nil {
		b.lost(err)
		return ""
	}
	name, ok := b.names[to.node]
	if !ok {
		name = cmp.Or(strings.Join(words.Runs(to.name), "_"), "schema")
		for b.taken[name] {
			name += strconv.Itoa(len(b.taken))
		}
		b.names[to.node], b.taken[name], b.queue = name, true, append(b.queue, to.node)
	}
	return jsonv.Text("#/$defs/" + name)
}

// keyword returns a keyword as draft 2020-12 spells it. A member with no value is left out.
func (b *bundler) keyword(p part, keyword string) []jsonv.Member {
	value := p.get(keyword)
	var text jsonv.Value
	switch {
	case keyword == "type":
		text = standardTypes(p)
	case keyword == "dependencies":
		return b.dependencies(value)
	case keyword == "items" && value.IsList():
		return []jsonv.Member{{Key: "prefixItems", Value: b.schemas(value)}}
	case keyword == "additionalItems":
		if p.get("items").IsList() {
			keyword, text = "items", b.schema(value)
		}
	case keyword == "minimum" && p.get("exclusiveMinimum").IsTrue():
		keyword, text = "exclusiveMinimum", value.JSON()
	case keyword == "maximum" && p.get("exclusiveMaximum").IsTrue():
		keyword, text = "exclusiveMaximum", value.JSON()
	case (strings.HasPrefix(keyword, "exclusive") || keyword == "required") && value.Is(jsonv.BoolKind):
	case roleOf(keyword) == assertion:
		text = value.JSON()
	case roleOf(keyword) == schemaMap:
		var members []jsonv.Member
		for name, schema := range value.Members() {
			members = append(members, jsonv.Member{Key: name, Value: b.schema(schema)})
		}
		text = jsonv.Object(members...)
	case value.IsList():
		text = b.schemas(value)
	default:
		text = b.schema(value)
	}
	return []jsonv.Member{{Key: keyword, Value: text}}
}

func (b *bundler) schemas(list *document.Node) jsonv.Value {
	if list.Len() == 0 {
		return ""
	}
	schemas := make([]jsonv.Value, list.Len())
	for i, item := range list.Items() {
		schemas[i] = b.schema(item)
	}
	return jsonv.List(schemas...)
}

func (b *bundler) dependencies(value *document.Node) (members []jsonv.Member) {
	var keys, schemas []jsonv.Member
	for name, dependency := range value.Members() {
		if dependency.IsList() {
			keys = append(keys, jsonv.Member{Key: name, Value: dependency.JSON()})
		} else {
			schemas = append(schemas, jsonv.Member{Key: name, Value: b.schema(dependency)})
		}
	}
	if keys != nil {
		members = append(members, jsonv.Member{Key: "dependentRequired", Value: jsonv.Object(keys...)})
	}
	if schemas != nil {
		members = append(members, jsonv.Member{Key: "dependentSchemas", Value: jsonv.Object(schemas...)})
	}
	return members
}

func standardTypes(p part) jsonv.Value {
	var names []jsonv.Value
	for _, name := range p.types() {
		_, standard := kindsNamed(typeName(name))
		if standard == "" {
			return ""
		}
		names = append(names, jsonv.Text(standard))
	}
	switch len(names) {
	case 0:
		return ""
	case 1:
		return names[0]
	}
	return jsonv.List(names...)
}
