package plan

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/words"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const (
	maxFieldDepth = 3
	maxTried      = 5 // of the tools that could give one input
)

// place is a part of a tool's result.
type place struct {
	tool  int32
	path  string
	typ   *table.Type
	owner []string // the words for what it is a field of
}

// inputsOf yields the fields of a step that are required or pinned.
func (p *planner) inputsOf(h hop) iter.Seq[*table.Field] {
	return func(yield func(*table.Field) bool) {
		fields := p.tool(h).Fields()
		for i := range fields {
			if field := &fields[i]; (field.Required() || p.node(h).Pin(field.Name) != nil) && !yield(field) {
				return
			}
		}
	}
}

func (p *planner) callerHas(field *table.Field) bool {
	return slices.ContainsFunc(p.Have, func(name string) bool { return sameName(name, field.Name) })
}

// source says where a field of way[i] comes from: a pin, the caller, or else the latest earlier call that gives it.
func (p *planner) source(way []hop, i int, field *table.Field) Input {
	if pin := p.node(way[i]).Pin(field.Name); pin != nil {
		return Input{Name: field.Name, Source: Pinned, From: pin.Value.Source}
	}
	if p.callerHas(field) {
		return Input{Name: field.Name, Source: Given}
	}
	places := p.placesFor(p.tool(way[i]), field)
	for j, h := range slices.Backward(way[:i]) {
		if k := slices.IndexFunc(places, func(at place) bool { return at.tool == p.node(h).Tool }); k >= 0 && !h.fails {
			return Input{Name: field.Name, Source: FromStep, Step: j + 1, From: places[k].path}
		}
	}
	return Input{Name: field.Name, Source: Missing}
}

// addSupplier returns the way with one more tool that gives a missing input, or nil if there is none to add.
func (p *planner) addSupplier(way []hop) []hop {
	tools := p.toolsOf(way)
	goal := tools[len(tools)-1]
	for i, h := range way {
		depth := p.depths[tools[i]] + 1
		for field := range p.inputsOf(h) {
			if depth > p.Depth || p.traced[field] || p.source(way, i, field).Source != Missing {
				continue
			}
			p.traced[field] = true
			for _, supplier := range p.suppliers(p.tool(h), field, append(tools[:i+1:i+1], goal)) {
				// If the way calls the supplier later on, that call is moved forward.
				others := slices.DeleteFunc(slices.Clone(tools), func(tool int32) bool { return tool == supplier })
				for at := i; at >= 0; at-- {
					if longer := p.route(slices.Insert(slices.Clone(others), at, supplier)); longer != nil {
						p.depths[supplier] = depth
						return longer
					}
				}
			}
		}
	}
	return nil
}

// suppliers returns the tools worth calling for an input: readonly ones first, and then those that lack the least.
func (p *planner) suppliers(taker *table.Tool, field *table.Field, barred []int32) (tools []int32) {
	const writes = 1 << 20
	costs := map[int32]int{}
	for _, at := range p.placesFor(taker, field) {
		tool := &p.program.Tools[at.tool]
		cost, circular := 0, false
		for _, own := range tool.Fields() {
			if own.Required() && !p.callerHas(&own) {
				cost++
				circular = circular || sameName(own.Name, field.Name) || strings.HasSuffix(at.path, "out."+own.Name)
			}
		}
		if !tool.ReadOnly {
			cost += writes
		}
		harmful := tool.Destructive || taker.Destructive && !tool.ReadOnly // as in making an order just to delete it
		if _, known := costs[at.tool]; !known && !circular && !harmful && !tool.OnlyFetched && !slices.Contains(barred, at.tool) {
			costs[at.tool] = cost
			tools = append(tools, at.tool)
		}
	}
	slices.SortStableFunc(tools, func(a, b int32) int { return cmp.Compare(costs[a], costs[b]) })
	return tools[:min(len(tools), maxTried)]
}

// placesFor returns the places in results that have an input's name and type. A name of one word, such as id, could
// be anything's, so the tool that takes it must also be named for the same thing as the place.
func (p *planner) placesFor(taker *table.Tool, field *table.Field) (places []place) {
	if p.results == nil {
		p.results = map[string][]place{}
		for _, id := range p.start.Tree.Tools {
			tool := &p.program.Tools[id]
			p.index(place{id, "out", cmp.Or(tool.Result, &table.StringType), subject(tool)}, nil, 0)
		}
	}
	name, about := wordsOf(field.Name), subject(taker)
	for _, at := range p.results[key(name)] {
		related := len(name) > 1 || slices.ContainsFunc(at.owner, func(word string) bool { return slices.Contains(about, word) })
		if related && fits(at.typ, field.Type, 0) {
			places = append(places, at)
		}
	}
	return places
}

// index adds a place and all its parts to p.results. A field is found by its own name, and by that name after each
// word for its owner: the id of an order answers to both id and order_id.
func (p *planner) index(at place, name []string, depth int) {
	file := func(name ...string) { p.results[key(name)] = append(p.results[key(name)], at) }
	if name == nil {
		file(at.owner...) // get_user_id gives a user id
	} else {
		file(name...)
		for _, word := range at.owner {
			file(append([]string{word}, name...)...)
		}
		if len(at.owner) > 1 {
			file(slices.Concat(at.owner, name)...)
		}
	}
	switch t := at.typ.WithoutNull(); {
	case depth > maxFieldDepth:
	case t.Kind == table.List:
		p.index(place{at.tool, at.path + "[]", t.Elem, at.owner}, name, depth+1)
	case t.Kind == table.Record:
		owner := at.owner
		if name != nil {
			owner = name
		}
		if t.Name != "" {
			owner = wordsOf(t.Name)
		}
		for _, field := range t.Fields {
			p.index(place{at.tool, at.path + "." + field.Name, field.Type, owner}, wordsOf(field.Name), depth+1)
		}
	}
}

// fits reports whether values of one type can serve for another, constraints aside.
func fits(from, to *table.Type, depth int) bool {
	from, to = from.WithoutNull(), to.WithoutNull()
	switch {
	case from == to || to.Kind == table.JSON || from.Kind == table.Int && to.Kind == table.Float:
		return true
	case depth > maxFieldDepth:
		return false
	case to.Kind == table.Union:
		return slices.ContainsFunc(to.Variants, func(v *table.Type) bool { return fits(from, v, depth+1) })
	case from.Kind == table.Enum:
		return !slices.ContainsFunc(from.Values, func(v jsonv.Value) bool {
			return !slices.Contains(to.Values, v) && (to.Kind != table.String || v.Kind() != jsonv.StringKind)
		})
	case from.Kind != to.Kind || from.Kind == table.Union:
		return false
	case from.Elem != nil:
		return fits(from.Elem, to.Elem, depth+1)
	}
	return !slices.ContainsFunc(to.Fields, func(want table.Field) bool {
		return want.Required() && !slices.ContainsFunc(from.Fields, func(have table.Field) bool {
			return have.Name == want.Name && fits(have.Type, want.Type, depth+1)
		})
	})
}

// subject returns what a tool is about: its name without the verb, up to a word such as "by".
func subject(tool *table.Tool) []string {
	name := wordsOf(tool.Name)
	if i := slices.IndexFunc(name, func(word string) bool { return word == "by" || word == "for" || word == "from" }); i > 0 {
		name = name[:i]
	}
	if len(name) > 1 {
		return name[1:]
	}
	return name
}

// wordsOf splits a name in any convention, and drops a final s so that orders and order agree.
func wordsOf(name string) []string {
	all := words.Lower(name)
	for i, word := range all {
		all[i] = cmp.Or(strings.TrimSuffix(word, "s"), word)
	}
	return all
}

// key joins the words of a name, so that user_name and username agree.
func key(name []string) string { return strings.Join(name, "") }

func sameName(a, b string) bool { return key(wordsOf(a)) == key(wordsOf(b)) }
