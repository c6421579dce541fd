package diff

import (
	"cmp"
	"fmt"
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// A change that gives a value new possibilities widens the gate if that value can reach a tool that is not readonly.
//
// The new version becomes one graph of values. Each call has four: its arguments, its result, whether it runs, and
// whether it succeeds. A value's sources are whatever it is computed from or decided by. One search goes back from
// the arguments of the tools that act, and leaves on each value the way by which it gets there.
//
// The search tells apart the fields of arguments and of results, but not what lies within a field. It does not go
// through a model, which may send whatever the gate admits, no matter what it has read.

// whole stands in place of a field's name for all of a value.
const whole = ""

// maxHops bounds the parts of a way that a report spells out.
const maxHops = 4

// value is something that a program computes or decides.
type value struct {
	sources []source
	uses
}

// source is one value that another depends on.
type source struct {
	of     *value
	field  string // the part of it that is read
	into   string // the part of the other that it gives
	copied bool   // each field gives the field of the same name
	via    string // how a report words this hop; empty if it goes without saying
}

func (v *value) dependsOn(other *value, via string) {
	v.sources = append(v.sources, source{of: other, via: via})
}

func (v *value) copies(other *value) {
	v.sources = append(v.sources, source{of: other, copied: true})
}

// uses says which parts of a value reach a tool that acts. Its zero value says that none does.
type uses struct {
	first  *way            // of any part
	fields map[string]*way // by outside name, or whole
	inside bool            // the value lies within a field, so all its parts go the first way
}

// at returns the uses of a part, which is named as in a report: ".name" for a field and "[]" for an item.
func (u uses) at(path string) uses {
	if path == "" || u.inside {
		return u
	}
	if name, isField := strings.CutPrefix(path, "."); isField {
		return uses{first: cmp.Or(u.fields[name], u.fields[whole]), inside: true}
	}
	return uses{first: u.first, inside: true}
}

// key is equal for two values of which the same parts are used.
func (u uses) key() string {
	switch {
	case u.first == nil:
		return "none"
	case u.inside || u.fields[whole] != nil:
		return "all"
	}
	return fmt.Sprintf("%q", slices.Sorted(maps.Keys(u.fields)))
}

// way leads from a value to a tool that acts. The last has no hop.
type way struct {
	tool *ir.Tool
	hop  string
	next *way
}

func (w *way) String() string {
	if w.next == nil {
		return "this reaches " + w.tool.Outside + " directly"
	}
	var hops []string
	for rest := w; rest.next != nil; rest = rest.next {
		if len(hops) == maxHops {
			hops = append(hops, "others")
			break
		}
		hops = append(hops, rest.hop)
	}
	return "this reaches " + w.tool.Outside + " through " + strings.Join(hops, ", then ")
}

// work holds the values of a step, of a flow's node or block, or of all the calls of one tool.
type work struct {
	args, out      value
	runs, succeeds value
}

// uses returns the uses of the work as a whole.
func (w *work) uses() uses {
	return uses{first: cmp.Or(w.args.first, w.out.first, w.runs.first), inside: true}
}

// reach is the graph of one program.
type reach struct {
	types  *types
	works  map[any]*work       // of tools, and of flows' nodes and blocks
	params map[*ir.Type]*value // what the declared parameters of a tool or a tree admit
}

func newReach(program *compiler.Program, t *types) *reach {
	r := &reach{types: t, works: map[any]*work{}, params: map[*ir.Type]*value{}}
	trees := map[*ir.Tree]*treeValues{}
	for _, tree := range program.Layout.Trees {
		trees[tree.Source] = r.addTree(tree)
	}
	for _, tool := range program.Tools {
		w := r.workOf(tool)
		w.args.copies(r.declared(tool.Params))
		switch {
		case tool.Agent != nil:
			r.addAgent(tool, trees[tool.Agent.Tree])
		case tool.Flow != nil:
			r.addFlow(tool)
		}
		if tool.Composite() {
			w.addConfirm(tool.Confirm, site{name: tool.Outside, find: func(ir.Place) *value { return &w.args }})
		}
	}
	r.search(program.Tools)
	return r
}

func (r *reach) workOf(key any) *work {
	if r.works[key] == nil {
		r.works[key] = &work{}
	}
	return r.works[key]
}

func (r *reach) declared(params *ir.Type) *value {
	if r.params[params] == nil {
		r.params[params] = &value{}
	}
	return r.params[params]
}

// acts reports whether a tool may change something by itself. An agent or a flow does so through its calls, unless
// it is an outside program or is marked as destructive.
func acts(tool *ir.Tool) bool {
	return !tool.ReadOnly && (!tool.Composite() || tool.Destructive || tool.Agent != nil && tool.Agent.Command != nil)
}

// search goes breadth first, so that reports give short ways.
func (r *reach) search(tools []*ir.Tool) {
	type part struct {
		*value
		field string
	}
	var queue []part
	use := func(v *value, field string, w *way, hop string) {
		if v.fields[field] != nil || v.fields[whole] != nil {
			return
		}
		if hop != "" {
			w = &way{w.tool, hop, w}
		}
		if v.first == nil {
			v.first, v.fields = w, map[string]*way{}
		}
		v.fields[field], queue = w, append(queue, part{v, field})
	}
	for _, tool := range tools {
		if acts(tool) {
			use(&r.workOf(tool).args, whole, &way{tool: tool}, "")
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		used := queue[0]
		for _, s := range used.sources {
			if s.copied {
				s.field = used.field
			}
			if s.into == whole || used.field == whole || s.into == used.field {
				use(s.of, s.field, used.fields[used.field], s.via)
			}
		}
	}
}

// site is where an expression stands.
type site struct {
	name string // such as "tree orders"
	find func(ir.Place) *value
}

// reads yields each value that an expression reads, with the field of it that is read.
func (s site) reads(e *ir.Expr) iter.Seq2[*value, string] {
	return func(yield func(*value, string) bool) {
		fields, more := map[*ir.Term]string{}, true
		e.Tree.Walk(func(t *ir.Term) {
			if of, name, ok := t.Field(); ok {
				fields[of] = name
			}
			if t.Op != ir.OpRead || !more {
				return
			}
			field, isParam := paramName(t.Place)
			if !isParam {
				field = fields[t]
			}
			delete(fields, t)
			more = yield(s.find(t.Place), field)
		})
	}
}

func paramName(place ir.Place) (string, bool) {
	return strings.CutPrefix(place.Var, table.ParamVar(""))
}

// computedBy adds what an expression reads to the sources of one part of v. Role is how a report words the
// expression, with %s for its source. An expression may be nil.
func (v *value) computedBy(e *ir.Expr, into, role string, at site) {
	if e == nil || len(e.Reads) == 0 {
		return
	}
	via := strings.Replace(role, "%s", quote(e.Source), 1) + " in " + at.name
	for of, field := range at.reads(e) {
		v.sources = append(v.sources, source{of: of, field: field, into: into, via: via})
	}
}

func (v *value) decidedBy(condition *ir.Expr, at site) {
	v.computedBy(condition, whole, "the condition %s", at)
}

func (w *work) addConfirm(confirm ir.Confirm, at site) {
	w.runs.computedBy(confirm.When, whole, "confirm when %s", at)
}

// addArguments adds the arguments of a call or of a sub-tree. Those that no pin gives are the caller's own choice.
func (r *reach) addArguments(w *work, callee string, params *ir.Type, pins []ir.Pin, at site) {
	w.args.copies(r.declared(params))
	w.args.dependsOn(&w.runs, "")
	for _, pin := range pins {
		if len(pin.Value.Reads) == 0 {
			continue
		}
		role := "%s as " + pin.Field.Outside + " of " + callee
		w.args.computedBy(pin.Value, pin.Field.Outside, role, at)
		// Nobody can pick another value for a pin, so its parameter's type is a condition on going on.
		w.runs.sources = append(w.runs.sources, r.check(callee, params, pin, at))
		if r.types.mayRefuse(pin) {
			w.runs.computedBy(pin.Value, whole, role, at)
		}
	}
}

// check is the test of a pin's value against its parameter's type.
func (r *reach) check(callee string, params *ir.Type, pin ir.Pin, at site) source {
	via := "the check of " + quote(pin.Value.Source) + " by " + callee + " in " + at.name
	return source{of: r.declared(params), field: pin.Field.Outside, via: via}
}

func (t *types) mayRefuse(pin ir.Pin) bool {
	return pin.Value.CanFail || len(pin.Value.Reads) > 0 && !t.fits(pin.Value.Type, pin.Field.Type, input)
}

// addCall joins one call to what all the calls of its tool share.
func (r *reach) addCall(w *work, tool *ir.Tool, pins []ir.Pin, confirm ir.Confirm, at site) {
	r.addArguments(w, tool.Outside, tool.Params, pins, at)
	w.addConfirm(confirm, site{name: at.name, find: func(place ir.Place) *value {
		if place.Kind == ir.InArgs {
			return &w.args
		}
		return at.find(place)
	}})
	shared := r.workOf(tool)
	shared.args.copies(&w.args)
	w.out.copies(&shared.out)
	if tool.Flow == nil {
		// Other arguments look up other records. Only of a flow is it known which of them its result depends on.
		w.out.dependsOn(&w.args, "the result of "+tool.Outside)
	}
	if tool.Composite() {
		shared.runs.dependsOn(&w.runs, "")
		w.succeeds.dependsOn(&shared.succeeds, "the success of "+tool.Outside)
	}
}

// link says that a result takes a success, and that a success takes a run.
func (w *work) link() {
	w.out.dependsOn(&w.succeeds, "")
	w.succeeds.dependsOn(&w.runs, "")
}
