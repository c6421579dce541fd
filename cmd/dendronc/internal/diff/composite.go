package diff

import (
	"fmt"
	"reflect"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func (r reporter) compareCalls(a, b *ir.Tool) {
	pairByKey(a.Calls, b.Calls, outsideName,
		func(gone *ir.Tool) { r.report(Safe, "it can no longer call %s", gone.Outside) },
		r.compareTool,
		func(added *ir.Tool) { r.report(Widening, "it can now call %s", added.Outside) })
}

func (r reporter) compareAgent(a, b *ir.Agent) {
	if b.Command != nil && !sameBackend(a.Command, b.Command) {
		r.reportNewValues(Breaking, "it runs on another command")
	} else if !reflect.DeepEqual(a.Models, b.Models) {
		r.report(Breaking, "it runs on another model")
	}
	if !r.samePrompts(a.Prompts, b.Prompts) {
		r.report(Wording, "its prompts changed")
	}
	if b.Asks && !a.Asks {
		r.report(Widening, "whether it may ask the user changed to true")
	} else if a.Asks && !b.Asks {
		r.report(Wording, "whether it may ask the user changed to false")
	}
	if !samePins(a.TreeArgs, b.TreeArgs) {
		r.report(Widening, "it starts its tree with other arguments")
	}
	was, is := a.Limits, b.Limits
	compareBudget(r, "steps", max(was.MaxSteps, 1), max(is.MaxSteps, 1))
	compareBudget(r, "tries", was.Retries+1, is.Retries+1)
	compareBudget(r, "tokens in a reply", was.MaxTokens, is.MaxTokens)
	compareBudget(r, "tokens", was.TokenBudget, is.TokenBudget)
	compareBudget(r, "depth", was.MaxDepth, is.MaxDepth)
	compareBudget(r, "delegations", was.MaxDelegations, is.MaxDelegations)
	compareBudget(r, "time", was.Timeout, is.Timeout)
	if was.Temperature != is.Temperature || was.HasTemperature != is.HasTemperature || was.Mode != is.Mode {
		r.report(Wording, "its temperature or mode changed")
	}
	// An option can do whatever the provider's API can, such as route to another model.
	if !jsonv.Equal(jsonv.Value(was.Options), jsonv.Value(is.Options)) {
		r.report(Breaking, "its model has other options")
	}
	r.compareTree(treeOf(r.before, a.Tree), treeOf(r.after, b.Tree))
}

// compareBudget compares one of an agent's limits. Zero stands for a limit that the source does not give.
func compareBudget[T int | time.Duration](r reporter, what string, a, b T) {
	if a == b {
		return
	}
	class := Widening
	if b != 0 && b < a {
		class = Breaking // a run that fitted may be cut short
	}
	r.report(class, "its limit on %s changed from %v to %v", what, orDefault(a), orDefault(b))
}

func treeOf(p *compiler.Program, source *ir.Tree) *tables.Tree {
	return lists.Find(p.Layout.Trees, func(t *tables.Tree) bool { return t.Source == source })
}

// compareFlow compares two blocks node by node. It does not reason about them, so any change to when or how a
// node runs counts as new values. The reporter follows the flow as a whole.
func (r reporter) compareFlow(a, b *ir.FlowBlock) {
	names := map[*ir.FlowNode]string{}
	for _, block := range [...]*ir.FlowBlock{a, b} {
		for _, node := range block.Nodes {
			names[node] = node.Name
			if node.Name == "" {
				names[node] = "the result"
			}
		}
	}
	if a.Binds != b.Binds || names[a.Result] != names[b.Result] {
		r.withInfluence(r.values.valuesOf(b).out.influence).reportNewValues(Breaking, "a block has another result, or another name for its item")
	}
	pairByKey(a.Nodes, b.Nodes, func(node *ir.FlowNode) string { return names[node] },
		func(gone *ir.FlowNode) {
			r.at(gone.Span).inPlaceOf(gone, r.values.valuesOf(b).succeeds.influence).reportNewValues(Breaking, "%s was removed or renamed, so a recorded run cannot resume", names[gone])
		},
		func(x, y *ir.FlowNode) { r.at(y.Span).compareFlowNode(names[y], x, y) },
		func(added *ir.FlowNode) {
			r.at(added.Span).withInfluence(r.values.valuesOf(added).influence()).reportNewValues(Safe, "%s is a new node", names[added])
		})
}

// inPlaceOf returns a reporter for a change to an old node, where u is the influence of what replaces it.
// A node that could refuse a value ended the whole flow by that, so it also guarded nodes that do not wait for it.
// Such a change keeps the influence of the whole flow, unless the replacement has its own.
func (r reporter) inPlaceOf(old *ir.FlowNode, u influence) reporter {
	refuses := false
	(&ir.FlowBlock{Nodes: []*ir.FlowNode{old}}).Walk(func(node *ir.FlowNode) {
		refuses = refuses || slices.ContainsFunc(node.Args, r.types.mayRefuse) || node.Value != nil && node.Value.CanFail
	})
	if refuses && u.first == nil {
		return r
	}
	return r.withInfluence(u)
}

func (r reporter) compareFlowNode(name string, a, b *ir.FlowNode) {
	if a.ID != b.ID || a.Title != b.Title || a.Function != b.Function {
		r.report(Breaking, "%s has another name in events", name)
	}
	sameArm := func(x, y ir.FlowArm) bool { return x.Label == y.Label && keyOf(x.When) == keyOf(y.When) }
	report := func(format string) {
		r.inPlaceOf(a, r.values.valuesOf(b).influence()).reportNewValues(Safe, format, name)
	}
	switch {
	case a.Kind != b.Kind || (a.Tool == nil) != (b.Tool == nil) || a.Tool != nil && a.Tool.Outside != b.Tool.Outside:
		report("%s does other work")
	case keyOf(a.When) != keyOf(b.When) || !slices.EqualFunc(a.Arms, b.Arms, sameArm) || !slices.Equal(awaitedNames(a), awaitedNames(b)):
		report("%s runs under other conditions, or after other nodes")
	case keyOf(a.Value) != keyOf(b.Value) || !samePins(a.Args, b.Args) || !samePins(a.With, b.With) || a.Gathers != b.Gathers:
		report("%s gets other values")
	case errorPolicy(a) != errorPolicy(b) || len(a.Blocks()) != len(b.Blocks()):
		report("%s has other limits, retries or handling of errors")
	default:
		for i, block := range a.Blocks() {
			r.compareFlow(block, b.Blocks()[i])
		}
	}
}

func keyOf(e *ir.Expr) string {
	if e == nil {
		return ""
	}
	return e.Tree.Key()
}

func awaitedNames(node *ir.FlowNode) (names []string) {
	names = lists.Map(node.Needs, func(need *ir.FlowNode) string { return need.Name })
	slices.Sort(names)
	return names
}

func errorPolicy(node *ir.FlowNode) string {
	return fmt.Sprint(node.Limit, node.Retries, node.Backoff, node.Timeout)
}
