package cases

import (
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxLength is the longest list or string that a witness is padded to.
const maxLength = 10_000

// Witness is one case.
type Witness struct {
	Values map[ir.Place]jsonv.Value // a whole value for each place that the conditions read; empty if it is absent
	Exact  bool                     // Values are well typed and give the outcome; nothing was guessed

	reasons []reason
}

// reason is a variable that the outcome rests on, with its value.
type reason struct {
	*variable
	cell cell
}

// String gives the case as a condition, such as `out.status == "cancelled"`. It is empty if any values will do.
func (w Witness) String() string {
	var parts []string
	for _, r := range w.reasons {
		if r.text != nil {
			parts = append(parts, r.String())
		}
	}
	return strings.Join(parts, " && ")
}

func (r reason) String() string {
	name, value := r.text(), r.cell.value
	constants := slices.DeleteFunc(slices.Clone(r.constants), jsonv.Value.IsNull)
	switch {
	case value.IsNull():
		return name + " == nil"
	case len(constants) == 0:
		return name + " != nil"
	case r.cell.other && len(constants) == 1:
		return name + " != " + string(constants[0])
	case r.cell.other:
		return name + " not in " + jsonv.List(constants...).Brief()
	case value.Kind() != jsonv.BoolKind || len(r.byValue[jsonv.Null]) > 0:
		return name + " == " + string(value)
	}
	holds := value.Bool()
	switch {
	case holds:
		return name
	case strings.ContainsAny(name, " <>="):
		return "!(" + name + ")"
	}
	return "!" + name
}

// picker turns domains into one cell for each variable.
type picker struct {
	*Solver
	Witness
	picks []int
	used  []bool
	steps int
}

func (s *Solver) witness(d domains, goals []goal, want []Truth) Witness {
	p := picker{Solver: s, picks: make([]int, len(s.variables)), used: make([]bool, len(s.variables)), steps: maxSteps}
	for _, v := range s.variables {
		for i := range d.of(v).all() {
			if v.parent == nil || v.cells[i].parent == p.picks[v.parent.index] {
				p.picks[v.index] = i
				break
			}
		}
	}
	for _, g := range goals {
		p.follow(g)
	}
	p.Exact = p.steps > 0 && !slices.ContainsFunc(p.reasons, func(r reason) bool { return r.opaque })
	p.fillValues()
	if p.Exact && slices.ContainsFunc(s.variables, func(v *variable) bool { return v.doubtful }) {
		p.Exact = s.gives(p.Values, want)
	}
	return p.Witness
}

// follow evaluates a goal as the program would, and notes the variables that it comes to.
func (p *picker) follow(g goal) bool {
	p.steps--
	if p.steps < 0 {
		return false
	}
	v := g.variable
	if v == nil {
		return g.holds != slices.ContainsFunc(g.parts, func(part goal) bool { return !p.follow(part) })
	}
	if !p.used[v.index] {
		p.used[v.index], p.reasons = true, append(p.reasons, reason{v, v.cells[p.picks[v.index]]})
	}
	return g.cells.has(p.picks[v.index]) == g.holds
}

func (p *picker) fillValues() {
	p.Values = make(map[ir.Place]jsonv.Value, len(p.reads))
	for place, t := range p.reads {
		value := p.sample(t)
		if root := p.roots[place]; root != nil {
			value = p.value(root)
		}
		p.Exact = p.Exact && p.fits(value, t)
		if value.IsNull() && place.Kind == ir.InVar {
			value = ""
		}
		p.Values[place] = value
	}
}

func (p *picker) value(v *variable) jsonv.Value {
	c := v.cells[p.picks[v.index]]
	if !c.other || len(v.children) == 0 {
		return c.value
	}
	var members []jsonv.Member
	if c.value.Kind() == jsonv.ObjectKind {
		for key, value := range c.value.Members() {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	length := -1
	for _, child := range v.children {
		value := p.value(child)
		if child.isLength {
			length = int(min(max(approximate(value), 0), maxLength))
			continue
		}
		members = slices.DeleteFunc(members, func(m jsonv.Member) bool { return m.Key == child.field })
		if value != "" {
			members = append(members, jsonv.Member{Key: child.field, Value: value})
		}
	}
	return p.assemble(c, members, length)
}

// assemble gives a cell's value the members, and the length if that is not negative.
func (p *picker) assemble(c cell, members []jsonv.Member, length int) jsonv.Value {
	switch t := c.of.Underlying(); {
	case t.Kind == ir.Map || t.Kind == ir.Record:
		for t.Kind == ir.Map && len(members) < length {
			members = append(members, jsonv.Member{Key: "entry" + strconv.Itoa(len(members)), Value: p.sample(t.Elem)})
		}
		return jsonv.Object(members...)
	case t.Kind == ir.List && length >= 0:
		return jsonv.List(slices.Repeat([]jsonv.Value{p.sample(t.Elem)}, length)...)
	case t.Kind == ir.String && length >= 0:
		return jsonv.Text(strings.Repeat("z", length))
	}
	return c.value
}

// memory serves a witness's values to an expression.
type memory map[ir.Place]jsonv.Value

func (m memory) Var(name string) jsonv.Value { return m[ir.Place{Var: name}] }
func (memory) Now() time.Time                { return time.Time{} }

// gives runs the conditions.
func (s *Solver) gives(values memory, want []Truth) (ok bool) {
	defer func() { ok = recover() == nil && ok }() // a condition that fails has no outcome
	scope := &table.Scope{
		Out: values[ir.Place{Kind: ir.InOut}], Args: values[ir.Place{Kind: ir.InArgs}], Err: values[ir.Place{Kind: ir.InErr}], Memory: values,
	}
	for i, truth := range want {
		if truth == Either {
			continue
		}
		if s.tables[i] == nil {
			s.tables[i] = exprs.Table(s.conds[i])
		}
		if s.tables[i].Holds(scope) != (truth == True) {
			return false
		}
	}
	return true
}
