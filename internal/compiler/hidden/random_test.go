package hidden_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
)

// This file makes random result types, ways to hide their fields, values and expressions.

// marker is in every hidden place, followed by a number that is different for each.
const marker = "SECRET"

// shape is a type, as the test knows it.
type shape struct {
	kind     string // string, json, list, map, record or union
	name     string // of a declared record
	elem     *shape
	fields   []field
	variants []*shape // records with a tag
	tag      string
}

type field struct {
	name, outside string
	optional      bool
	shape         *shape
}

// route is a way from a shape to a hidden field. Through a union it takes one variant.
type route struct {
	key     string // in JSON, if this step has a name
	variant *shape
	next    *route // nil at the hidden field
}

type generator struct {
	*rand.Rand
	declared []*shape
	count    int
}

func pick[T any](g *generator, choices ...T) T { return choices[g.IntN(len(choices))] }

func (g *generator) fresh(prefix string) string {
	g.count++
	return prefix + strconv.Itoa(g.count)
}

func (g *generator) shape(depth int) *shape {
	if depth == 0 {
		return &shape{kind: pick(g, "string", "string", "json")}
	}
	switch kind := pick(g, "json", "list", "map", "record", "record", "union"); kind {
	case "json":
		return &shape{kind: kind}
	case "list", "map":
		return &shape{kind: kind, elem: g.shape(depth - 1)}
	case "union":
		a, b := g.record(depth), g.record(depth)
		a.tag, b.tag = "a", "b"
		return &shape{kind: kind, variants: []*shape{a, b}}
	}
	return g.record(depth)
}

func (g *generator) record(depth int) *shape {
	s := &shape{kind: "record", name: g.fresh("T")}
	g.declared = append(g.declared, s)
	for range 1 + g.IntN(2) {
		name := g.fresh("f")
		s.fields = append(s.fields, field{name, pick(g, name, name, "X-"+name), g.IntN(3) == 0, g.shape(depth - 1)})
	}
	if g.IntN(4) == 0 {
		s.fields = append(s.fields, field{"kids", "kids", true, &shape{kind: "list", elem: s}})
	}
	return s
}

func (s *shape) String() string {
	switch s.kind {
	case "list":
		return "[](" + s.elem.String() + ")"
	case "map":
		return "map[string](" + s.elem.String() + ")"
	case "union":
		return s.variants[0].name + " | " + s.variants[1].name
	}
	return cmp.Or(s.name, s.kind)
}

func (g *generator) declarations() string {
	var b strings.Builder
	for _, s := range g.declared {
		fmt.Fprintf(&b, "type %s {\n", s.name)
		if s.tag != "" {
			fmt.Fprintf(&b, "  tag: %q\n", s.tag)
		}
		for _, f := range s.fields {
			fmt.Fprintf(&b, "  %s%s: %s @name(%q)\n", f.name, map[bool]string{true: "?"}[f.optional], f.shape, f.outside)
		}
		b.WriteString("}\n")
	}
	return b.String()
}

// route returns a way to some field within s, and its names as a hide writes them. It is nil if s has no field.
func (g *generator) route(s *shape) (r *route, names string) {
	switch s.kind {
	case "string":
		return nil, ""
	case "list", "map":
		r, names = g.route(s.elem)
		if r == nil {
			return nil, ""
		}
		return &route{next: r}, names
	case "union":
		variant := pick(g, s.variants...)
		r, names = g.route(variant)
		return &route{variant: variant, next: r}, names
	}
	f := field{name: "pin", outside: "pin", shape: s}
	if s.kind == "record" {
		f = pick(g, s.fields...)
	}
	r = &route{key: f.outside}
	if g.IntN(4) > 0 && (s.kind == "record" || g.IntN(2) == 0) {
		r.next, names = g.route(f.shape)
	}
	return r, "." + f.name + names
}

// writer writes a value with a marker in each place that its routes lead to.
type writer struct {
	*generator
	faulty bool // it may also write what does not fit the type, or cannot be rebuilt
}

func (w writer) value(s *shape, routes []*route, isHidden bool, depth int) string {
	if w.faulty && (isHidden || len(routes) > 0) && w.IntN(8) == 0 {
		text := writer{generator: w.generator}.value(s, routes, isHidden, depth)
		if isHidden || depth == 0 {
			return pick(w.generator, strconv.Quote(text), "["+text+"]")
		}
		return strconv.Quote(text)
	}
	var parts []string
	switch s.kind {
	case "list", "map":
		count := 1 + w.IntN(2)
		if depth > 4 && len(routes) == 0 {
			count = 0
		}
		for i := range count {
			key := map[string]string{"map": fmt.Sprintf(`"k%d":`, i)}[s.kind]
			parts = append(parts, key+w.value(s.elem, onward(routes, func(*route) bool { return true }), isHidden, depth+1))
		}
		if s.kind == "list" {
			return "[" + strings.Join(parts, ",") + "]"
		}
	case "union":
		variant := pick(w.generator, s.variants...)
		return w.value(variant, onward(routes, func(r *route) bool { return r.variant == variant }), isHidden, depth)
	case "record":
		if s.tag != "" {
			parts = append(parts, `"tag":`+strconv.Quote(s.tag))
		}
		for _, f := range s.fields {
			parts = append(parts, w.members(f, routes, isHidden, depth)...)
		}
	case "json":
		if len(routes) > 0 && w.IntN(4) == 0 {
			return "[[" + w.value(s, routes, isHidden, depth+1) + "]]"
		}
		if len(routes) > 0 {
			parts = append(w.members(field{outside: "pin", shape: s}, routes, isHidden, depth), `"other":1`)
			break
		}
		fallthrough
	default:
		return strconv.Quote(w.fresh(map[bool]string{true: marker, false: "plain"}[isHidden]))
	}
	return "{" + strings.Join(parts, ",") + "}"
}

// members writes a field. A key on a route may be escaped, or come again in another case or, as a fault, in the same.
func (w writer) members(f field, routes []*route, isHidden bool, depth int) (members []string) {
	takes := func(r *route) bool { return r.key == f.outside }
	isHidden = isHidden || slices.ContainsFunc(routes, func(r *route) bool { return takes(r) && r.next == nil })
	keys := []string{f.outside}
	if slices.ContainsFunc(routes, takes) {
		escaped := fmt.Sprintf(`\u%04x%s`, f.outside[0], f.outside[1:])
		keys = pick(w.generator, keys, keys, []string{escaped}, []string{f.outside, strings.ToUpper(f.outside)})
		if w.faulty && w.IntN(4) == 0 {
			keys = append(keys, f.outside)
		}
	}
	for _, key := range keys {
		members = append(members, `"`+key+`":`+w.value(f.shape, onward(routes, takes), isHidden, depth+1))
	}
	return members
}

func onward(routes []*route, takes func(*route) bool) (next []*route) {
	for _, r := range routes {
		if r.next != nil && takes(r) {
			next = append(next, r.next)
		}
	}
	return next
}

// template returns one that prints some part of a value, reached in a roundabout way. It may not compile.
func (g *generator) template(e string, s *shape) string {
	for range 1 + g.IntN(6) {
		if g.IntN(3) == 0 {
			e = fmt.Sprintf(pick(g, "({a: %s, b: 1}).a", "[1, %s][1]", "[%s][-1]", "(let v = %s; [v, v])[1]", "(now().Year() > 0 ? %s : %[1]s)", "map([1], [%s])[0][0]"), e)
		}
		switch s.kind {
		case "record":
			f := pick(g, s.fields...)
			e, s = e+"?."+f.name, f.shape
		case "map":
			e, s = fmt.Sprintf(pick(g, "values(%s ?? {})[0]", "%s?.k0", "get(%s ?? {}, 'k' + string(0))"), e), s.elem
		case "json":
			e = fmt.Sprintf(pick(g, "%s?.pin", "%s?.PIN", "%s?.other", "values(%s)", "%s[0]", "flatten(%s)[0]"), e)
		case "list":
			e = fmt.Sprintf(pick(g, "%s", "reverse(%s)", "filter(%s, true)", "concat(%s, %[1]s)", "uniq(%s)", "take(%s, 1)", "sortBy(%s, 1)",
				"map(zip(%s, %[1]s), #[1])", "values(groupBy(%s, 1))[0]", "flatten([%s])"), "("+e+" ?? [])")
			e, s = fmt.Sprintf(pick(g, "%s[0]", "first(%s)", "find(%s, true)", "get(%s, -1)"), e), s.elem
		}
	}
	return fmt.Sprintf(pick(g, "{{ toJSON(%s) }}", "{{ %s ?? 0 }}", "{{ [%s] }}", "{{ int(toJSON(%s)) }}", "{{ int(toJSON(%s)) > 0 }}"), e)
}
