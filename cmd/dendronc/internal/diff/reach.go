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
// the arguments of the tools that act, and leaves on each value the path by which it gets there.
//
// The search tells apart the fields of arguments and of results, but not what lies within a field. It does not go
// through a model, which may send whatever the gate admits, no matter what it has read.

// wholeValue stands in place of a field's name for all of a value.
const wholeValue = ""

// maxHops bounds the hops of a path that a report spells out.
const maxHops = 4

// value is something that a program computes or decides. The search fills in its influence.
type value struct {
	sources []source
	influence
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

// influence says which parts of a value reach a tool that acts. Its zero value says that none does.
type influence struct {
	first  *pathToTool            // of any part
	fields map[string]*pathToTool // by outside name, or wholeValue
	inside bool                   // the value lies within a field, so first serves for all its parts
}

// at returns the influence of a part, which is named as in a report: ".name" for a field and "[]" for an item.
func (u influence) at(path string) influence {
	if path == "" || u.inside {
		return u
	}
	if name, isField := strings.CutPrefix(path, "."); isField {
		return influence{first: cmp.Or(u.fields[name], u.fields[wholeValue]), inside: true}
	}
	return influence{first: u.first, inside: true}
}

// key is equal for two values of which the same parts reach a tool that acts.
func (u influence) key() string {
	switch {
	case u.first == nil:
		return "none"
	case u.inside || u.fields[wholeValue] != nil:
		return "all"
	}
	return fmt.Sprintf("%q", slices.Sorted(maps.Keys(u.fields)))
}

// pathToTool is a linked list of the hops from a value to a tool that acts. Its last element has no hop.
type pathToTool struct {
	tool *ir.Tool
	hop  string
	next *pathToTool
}

func (path *pathToTool) String() string {
	if path.next == nil {
		return "this reaches " + path.tool.Outside + " directly"
	}
	var hops []string
	for rest := path; rest.next != nil; rest = rest.next {
		if len(hops) == maxHops {
			hops = append(hops, "others")
			break
		}
		hops = append(hops, rest.hop)
	}
	return "this reaches " + path.tool.Outside + " through " + strings.Join(hops, ", then ")
}

// callValues holds the values of a step, of a flow's node or block, or of all the calls of one tool.
type callValues struct {
	args, out      value
	runs, succeeds value
}

// influence returns the influence of the call as a whole.
func (call *callValues) influence() influence {
	return influence{first: cmp.Or(call.args.first, call.out.first, call.runs.first), inside: true}
}

// valueGraph holds the values of one program.
type valueGraph struct {
	types    *types
	byOwner  map[any]*callValues // of tools, and of flows' nodes and blocks
	params   map[*ir.Type]*value // what the declared parameters of a tool or a tree admit
	rules    map[*ir.Tool]*ruleValues
	recorded map[string][]*ir.Tool // by the names under which rules read their calls
}

func newValueGraph(program *compiler.Program, t *types) *valueGraph {
	g := &valueGraph{
		types: t, byOwner: map[any]*callValues{}, params: map[*ir.Type]*value{},
		rules: map[*ir.Tool]*ruleValues{}, recorded: map[string][]*ir.Tool{},
	}
	for _, tool := range program.Tools {
		g.recorded[tool.Outside] = append(g.recorded[tool.Outside], tool)
	}
	g.addRules(program.Layout.Rules, nil, 0)
	trees := map[*ir.Tree]*treeValues{}
	for _, tree := range program.Layout.Trees {
		trees[tree.Source] = g.addTree(tree)
	}
	for _, tool := range program.Tools {
		call := g.valuesOf(tool)
		call.args.copies(g.declared(tool.Params))
		if ruled := g.rules[tool]; ruled != nil {
			call.args.dependsOn(&ruled.verdict, "")
			ruled.success.dependsOn(&ruled.verdict, "")
		}
		switch {
		case tool.Agent != nil:
			g.addAgent(tool, trees[tool.Agent.Tree])
		case tool.Flow != nil:
			g.addFlow(tool)
		}
		if tool.Composite() {
			call.addConfirm(tool.Confirm, site{name: tool.Outside, find: func(ir.Place) *value { return &call.args }})
		}
	}
	g.search(program.Tools)
	return g
}

func (g *valueGraph) valuesOf(key any) *callValues { return entry(g.byOwner, key) }

func (g *valueGraph) declared(params *ir.Type) *value { return entry(g.params, params) }

// entry returns what a map has under a key, after adding an empty one if it has none.
func entry[K comparable, V any](m map[K]*V, key K) *V {
	if m[key] == nil {
		m[key] = new(V)
	}
	return m[key]
}

// acts reports whether a tool may change something by itself. An agent or a flow does so through its calls, unless
// it is an outside program or is marked as destructive.
func acts(tool *ir.Tool) bool {
	return !tool.ReadOnly && (!tool.Composite() || tool.Destructive || tool.Agent != nil && tool.Agent.Command != nil)
}

// search goes breadth first, so that reports give short paths.
func (g *valueGraph) search(tools []*ir.Tool) {
	type part struct {
		*value
		field string
	}
	var queue []part
	use := func(v *value, field string, path *pathToTool, hop string) {
		if v.fields[field] != nil || v.fields[wholeValue] != nil {
			return
		}
		if hop != "" {
			path = &pathToTool{path.tool, hop, path}
		}
		if v.first == nil {
			v.first, v.fields = path, map[string]*pathToTool{}
		}
		v.fields[field] = path
		queue = append(queue, part{v, field})
	}
	for _, tool := range tools {
		if acts(tool) {
			use(&g.valuesOf(tool).args, wholeValue, &pathToTool{tool: tool}, "")
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		used := queue[0]
		for _, s := range used.sources {
			if s.copied {
				s.field = used.field
			}
			if s.into == wholeValue || used.field == wholeValue || s.into == used.field {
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
			field, isParam := table.ParamOf(t.Place.Var)
			if !isParam {
				field = fields[t]
			}
			delete(fields, t)
			more = yield(s.find(t.Place), field)
		})
	}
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
	v.computedBy(condition, wholeValue, "the condition %s", at)
}

func (call *callValues) addConfirm(confirm ir.Confirm, at site) {
	call.runs.computedBy(confirm.When, wholeValue, "confirm when %s", at)
}

// addArguments adds the arguments of a call or of a sub-tree. Those that no pin gives are the caller's own choice.
func (g *valueGraph) addArguments(call *callValues, callee string, params *ir.Type, pins []ir.Pin, at site) {
	call.args.copies(g.declared(params))
	call.args.dependsOn(&call.runs, "")
	for _, pin := range pins {
		if len(pin.Value.Reads) == 0 {
			continue
		}
		role := "%s as " + pin.Field.Outside + " of " + callee
		call.args.computedBy(pin.Value, pin.Field.Outside, role, at)
		// Nobody can pick another value for a pin, so its parameter's type is a condition on going on.
		call.runs.sources = append(call.runs.sources, g.check(callee, params, pin, at))
		if g.types.mayRefuse(pin) {
			call.runs.computedBy(pin.Value, wholeValue, role, at)
		}
	}
}

// check is the test of a pin's value against its parameter's type.
func (g *valueGraph) check(callee string, params *ir.Type, pin ir.Pin, at site) source {
	via := "the check of " + quote(pin.Value.Source) + " by " + callee + " in " + at.name
	return source{of: g.declared(params), field: pin.Field.Outside, via: via}
}

func (t *types) mayRefuse(pin ir.Pin) bool {
	return pin.Value.CanFail || len(pin.Value.Reads) > 0 && !t.fits(pin.Value.Type, pin.Field.Type, input)
}

// addCall joins one call to what all the calls of its tool share.
func (g *valueGraph) addCall(call *callValues, tool *ir.Tool, pins []ir.Pin, confirm ir.Confirm, at site) {
	g.addArguments(call, tool.Outside, tool.Params, pins, at)
	call.addConfirm(confirm, site{name: at.name, find: func(place ir.Place) *value {
		if place.Kind == ir.InArgs {
			return &call.args
		}
		return at.find(place)
	}})
	call.runs.dependsOn(&g.ruled(tool).verdict, "")
	g.ruled(tool).success.dependsOn(&call.succeeds, "")
	shared := g.valuesOf(tool)
	shared.args.copies(&call.args)
	call.out.copies(&shared.out)
	if tool.Flow == nil {
		// Other arguments look up other records. Only of a flow is it known which of them its result depends on.
		call.out.dependsOn(&call.args, "the result of "+tool.Outside)
	}
	if tool.Composite() {
		shared.runs.dependsOn(&call.runs, "")
		call.succeeds.dependsOn(&shared.succeeds, "the success of "+tool.Outside)
	}
}

// link records that there is a result only after a success, and a success only after a run.
func (call *callValues) link() {
	call.out.dependsOn(&call.succeeds, "")
	call.succeeds.dependsOn(&call.runs, "")
}
