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

// wanted yields the fields of a step that are required or pinned.
func (p *planner) wanted(h hop) iter.Seq[*table.Field] {
	return func(yield func(*table.Field) bool) {
		fields := p.tool(h).Fields()
		for i := range fields {
			if field := &fields[i]; (field.Required() || p.pin(h, field) != nil) && !yield(field) {
				return
			}
		}
	}
}

func (p *planner) pin(h hop, field *table.Field) *table.Expr {
	for _, pin := range p.node(h).Pins {
		if pin.Name == field.Name {
			return pin.Value
		}
	}
	return nil
}

func (p *planner) has(field *table.Field) bool {
	return slices.ContainsFunc(p.Have, func(name string) bool { return sameName(name, field.Name) })
}

func (p *planner) source(way []hop, i int, field *table.Field) Input {
	if pin := p.pin(way[i], field); pin != nil {
		return Input{Name: field.Name, Source: Pinned, From: pin.Source}
	}
	if p.has(field) {
		return Input{Name: field.Name, Source: Given}
	}
	places := p.giving(p.tool(way[i]), field)
	for j, h := range slices.Backward(way[:i]) {
		if k := slices.IndexFunc(places, func(at place) bool { return at.tool == p.node(h).Tool }); k >= 0 && !h.fails {
			return Input{Name: field.Name, Source: FromStep, Step: j + 1, From: places[k].path}
		}
	}
	return Input{Name: field.Name, Source: Missing}
}

// supply returns the way with one more tool that gives a missing input, or nil if there is none to add.
func (p *planner) supply(way []hop) []hop {
	tools := make([]int32, len(way))
	for i, h := range way {
		tools[i] = p.node(h).Tool
	}
	goal := tools[len(tools)-1]
	for i, h := range way {
		depth := p.depths[tools[i]] + 1
		for field := range p.wanted(h) {
			if depth > p.Depth || p.sought[field] || p.source(way, i, field).Source != Missing {
				continue
			}
			p.sought[field] = true
			for _, supplier := range p.suppliers(p.tool(h), field, append(tools[:i+1:i+1], goal)) {
				// One that the way has later on is moved.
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
	for _, at := range p.giving(taker, field) {
		tool := &p.program.Tools[at.tool]
		cost, circular := 0, false
		for _, own := range tool.Fields() {
			if own.Required() && !p.has(&own) {
				cost++
				circular = circular || sameName(own.Name, field.Name) || strings.HasSuffix(at.path, "out."+own.Name)
			}
		}
		if !tool.ReadOnly {
			cost += writes
		}
		harmful := tool.Destructive || taker.Destructive && !tool.ReadOnly // as in making an order just to delete it
		if _, known := costs[at.tool]; !known && !circular && !harmful && !slices.Contains(barred, at.tool) {
			costs[at.tool], tools = cost, append(tools, at.tool)
		}
	}
	slices.SortStableFunc(tools, func(a, b int32) int { return cmp.Compare(costs[a], costs[b]) })
	return tools[:min(len(tools), maxTried)]
}

// giving returns the places in results that have an input's name and type. A name of one word, such as id, could
// be anything's, so the tool that takes it must also be named for the same thing as the place.
func (p *planner) giving(taker *table.Tool, field *table.Field) (places []place) {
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

// index files a place under its own name and under that name after each word for its owner: id, and order id.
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
