package providerrules

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// eachChild visits the schemas directly inside a schema.
func eachChild(schema object, visit func(keyword, step string, child object)) {
	for _, keyword := range slices.Sorted(maps.Keys(schema)) {
		switch {
		case among(keyword, "properties patternProperties dependentSchemas $defs definitions"):
			children := objectAt(schema, keyword)
			for _, name := range slices.Sorted(maps.Keys(children)) {
				visit(keyword, keyword+"/"+name, objectAt(children, name))
			}
		case among(keyword, "anyOf oneOf allOf prefixItems"):
			for i, item := range listAt(schema, keyword) {
				child, _ := item.(object)
				visit(keyword, fmt.Sprint(keyword, "/", i), child)
			}
		case among(keyword, "items additionalProperties not if then else contains propertyNames unevaluatedItems unevaluatedProperties"):
			if child := objectAt(schema, keyword); child != nil {
				visit(keyword, keyword, child)
			}
		}
	}
}

// walk visits a schema and every schema written inside it, once each.
func walk(path string, schema object, visit func(path string, schema object)) {
	visit(path, schema)
	eachChild(schema, func(_, step string, child object) { walk(path+"/"+step, child, visit) })
}

// expansion is what a schema amounts to once its references are followed.
type expansion struct {
	depth, optionals, unions int
	recursive                bool
}

// expander follows the references of one document.
type expander struct {
	root     object
	done     map[string]*expansion // nil for one that is being expanded
	required bool                  // follow no optional property
}

func expand(root object, required bool) expansion {
	e := expander{root: root, done: map[string]*expansion{"#": nil}, required: required}
	return e.schema(root)
}

func (e *expander) schema(schema object) (total expansion) {
	add := func(inner expansion, levels int) {
		total = expansion{
			max(total.depth, inner.depth+levels), total.optionals + inner.optionals, total.unions + inner.unions,
			total.recursive || inner.recursive,
		}
	}
	if ref, ok := schema["$ref"].(string); ok {
		add(e.reference(ref), 0)
	}
	if has(schema, "anyOf") || listAt(schema, "type") != nil {
		total.unions++
	}
	eachChild(schema, func(keyword, step string, child object) {
		switch optional := keyword == "properties" && !isRequired(schema, strings.TrimPrefix(step, "properties/")); {
		case keyword == "$defs" || keyword == "definitions" || optional && e.required:
		case optional:
			total.optionals++
			fallthrough
		case keyword == "properties" || keyword == "items":
			add(e.schema(child), 1)
		default:
			add(e.schema(child), 0)
		}
	})
	return total
}

func (e *expander) reference(ref string) expansion {
	known, met := e.done[ref]
	if known != nil {
		return *known
	} else if met {
		return expansion{recursive: true}
	}
	target := e.root
	for _, step := range strings.Split(ref, "/")[1:] {
		target = objectAt(target, step)
	}
	e.done[ref] = nil
	found := e.schema(target)
	e.done[ref] = &found
	return found
}
