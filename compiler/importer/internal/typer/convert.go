package typer

import (
	"cmp"
	"slices"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxInline is the number of nodes past which a type gets a name. It also keeps shared types from being printed
// an exponential number of times.
const maxInline = 12

// neverSchema marks the type that has no values, which the language has no word for.
const neverSchema jsonv.Value = `{"not":{}}`

func never() *ir.Type { return &ir.Type{Kind: ir.JSON, Limits: ir.Limits{Schema: neverSchema}} }

func isNever(t *ir.Type) bool { return t.Limits.Schema == neverSchema }

func isAny(t *ir.Type) bool { return t.Kind == ir.JSON && t.Limits.Schema == "" }

type conversion struct {
	result    *ir.Type // nil while under way
	recursive *ir.Type // the name that was handed out meanwhile
}

// convert returns the type of the values that meet all the parts. Records and enums come back declared.
func (d *Document) convert(parts []part, hint string) *ir.Type {
	d.depth++
	defer func() { d.depth-- }()
	all := d.flatten(parts)
	if d.err != nil || len(all.parts) == 0 {
		return &ir.Type{Kind: ir.JSON}
	}
	origin := naming.Origin{Hint: hint}
	if name := cmp.Or(all.whole.name, all.whole.node.Get("title").Text()); name != "" {
		origin = naming.Origin{Hint: name, Given: true}
	}
	key := d.key(all.parts)
	c := d.converted[key]
	if c == nil {
		c = new(conversion)
		d.converted[key] = c
		body := d.body(all.parts, origin.Hint)
		c.result = d.complete(body, c.recursive, origin, all.whole.node)
	} else if c.result == nil && c.recursive == nil {
		c.recursive = d.declare(nil, origin)
		if origin.Given {
			c.recursive.Decl.Doc = ownDoc(all.whole.node)
		}
	}
	t := cmp.Or(c.result, c.recursive)
	if all.nullable {
		return d.union([]*ir.Type{t, {Kind: ir.Null}}, hint)
	}
	return t
}

// complete declares a body if it needs or deserves a name.
func (d *Document) complete(body, recursive *ir.Type, origin naming.Origin, definition *document.Node) *ir.Type {
	var t *ir.Type
	switch {
	case recursive != nil:
		if leadsTo(body, recursive.Decl, map[*ir.TypeDecl]bool{}) {
			d.Note("%s is one of its own alternatives; any value is accepted in its place", origin.Hint)
			body = &ir.Type{Kind: ir.JSON}
		}
		t = recursive
		t.Decl.Type = body
		d.Origins[t.Decl] = origin
	case isNever(body) || body.Kind == ir.Named:
		return body
	case body.Kind == ir.Union && len(body.Variants) == 2 && body.Variants[1].Kind == ir.Null && body.Limits.Schema == "":
		if inner := body.Variants[0].Decl; inner != nil && origin.Given && d.Origins[inner] == (naming.Origin{Hint: origin.Hint}) {
			d.Origins[inner] = origin // "Pet | null" reads better than a name for the pair
		}
		if size(body) <= maxInline {
			return body
		}
		t = d.declare(body, origin)
	case body.Kind == ir.Record || size(body) > maxInline || countNamed(body.Variants) > 1,
		origin.Given && (size(body) > 1 || body.Limits != ir.Limits{}), body.Kind == ir.Enum:
		t = d.declare(body, origin)
	default:
		return body
	}
	if origin.Given {
		t.Decl.Doc = ownDoc(definition)
	}
	return t
}

func (d *Document) declare(body *ir.Type, origin naming.Origin) *ir.Type {
	decl := &ir.TypeDecl{Type: body}
	d.Origins[decl] = origin
	return &ir.Type{Kind: ir.Named, Decl: decl}
}

// leadsTo reports whether t is decl, or has it as a variant, with no list or record in between.
func leadsTo(t *ir.Type, decl *ir.TypeDecl, seen map[*ir.TypeDecl]bool) bool {
	if t.Kind != ir.Named {
		return slices.ContainsFunc(t.Variants, func(v *ir.Type) bool { return leadsTo(v, decl, seen) })
	}
	if t.Decl == decl {
		return true
	}
	if seen[t.Decl] || t.Decl.Type == nil {
		return false
	}
	seen[t.Decl] = true
	return leadsTo(t.Decl.Type, decl, seen)
}

func size(t *ir.Type) int {
	n := 1
	if t.Elem != nil {
		n += size(t.Elem)
	}
	for _, variant := range t.Variants {
		n += size(variant)
	}
	return n
}

func countNamed(types []*ir.Type) (n int) {
	for _, t := range types {
		if t.Kind == ir.Named {
			n++
		}
	}
	return n
}

func (d *Document) body(parts []part, hint string) *ir.Type {
	if kindsOf(parts) == 0 {
		return never()
	}
	if i, keyword := nextChoice(parts); keyword != "" {
		return d.choice(parts, i, keyword, hint)
	}
	var t *ir.Type
	if values, ok := allowedValues(parts); ok {
		t = d.enum(parts, values, hint)
	} else {
		t = d.ofKinds(parts, hint)
	}
	return d.withResidue(t, logicResidue(parts))
}

// ofKinds gives a variant for each kind of value that the parts allow.
func (d *Document) ofKinds(parts []part, hint string) *ir.Type {
	allowed, bound := kindsOf(parts), kinds(0)
	for _, p := range parts {
		for keyword := range p.node.Members() {
			bound |= kindsBoundBy(keyword)
		}
	}
	switch {
	case allowed == anything && bound == 0:
		return &ir.Type{Kind: ir.JSON}
	case allowed == anything && d.OpenAPI:
		allowed = bound
	}
	var variants []*ir.Type
	if allowed&objects != 0 {
		variants = append(variants, d.object(parts, hint))
	}
	if allowed&lists != 0 {
		variants = append(variants, d.list(parts, hint))
	}
	if allowed&texts != 0 {
		variants = append(variants, d.text(parts))
	}
	if allowed&numbers != 0 {
		variants = append(variants, d.number(parts, allowed&fractions == 0))
	}
	if allowed&booleans != 0 {
		variants = append(variants, &ir.Type{Kind: ir.Bool})
	}
	if allowed&nulls != 0 {
		variants = append(variants, &ir.Type{Kind: ir.Null})
	}
	return d.union(variants, hint)
}

func (d *Document) list(parts []part, hint string) *ir.Type {
	var items []part
	var rest residue
	t := &ir.Type{Kind: ir.List}
	for _, p := range parts {
		if p.get("prefixItems") != nil || p.get("items").IsList() {
			rest.take(p, "prefixItems", "items", "additionalItems")
		} else if schema := p.get("items"); schema != nil {
			items = append(items, part{node: schema})
		}
		if p.get("uniqueItems").IsTrue() {
			rest.take(p, "uniqueItems")
		}
		if p.get("contains") != nil {
			rest.take(p, "contains", "minContains", "maxContains")
		}
	}
	t.Elem = d.convert(items, naming.Singular(hint))
	if isNever(t.Elem) {
		d.noteImpossible("an item of "+hint, items)
		t.Elem, t.Limits.HasMaxLen = &ir.Type{Kind: ir.JSON}, true
	}
	if !d.lengths(&t.Limits, parts, "minItems", "maxItems") {
		return never()
	}
	return d.withResidue(t, rest)
}
