package stats

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// minShared is the length from which a list of steps is added up once, and not again for each step that leads to it.
const minShared = 32

// offers adds up what a tree can offer after a step if every branch holds. Tools under discover do not count.
type offers struct {
	tree   *table.Tree
	costs  map[int32]Cost
	shared map[string]*offer // by the long lists that make it up
	totals map[string]Cost
}

// stepSource is a node's branches, or its standing steps.
type stepSource struct {
	node     int32
	standing bool
}

// offer is a set of tools that is being gathered. Long lists are put off in deferred, so that their sum can be shared.
type offer struct {
	*offers
	tools    map[int32]bool
	seen     map[stepSource]bool
	deferred []stepSource
	complete bool // nothing is deferred
}

func (o *offers) newOffer(complete bool) *offer {
	return &offer{offers: o, tools: map[int32]bool{}, seen: map[stepSource]bool{}, complete: complete}
}

func (o *offers) after(step int32) Cost {
	own := o.newOffer(false)
	own.add(stepSource{node: step})
	if len(o.tree.Nodes[step].Always) > 0 {
		own.addScopes(step)
	}
	key := fmt.Sprint(own.deferred)
	if o.shared[key] == nil {
		base := o.newOffer(true)
		for _, from := range own.deferred {
			base.add(from)
		}
		o.shared[key], o.totals[key] = base, base.cost(nil)
	}
	total := o.totals[key]
	total.add(own.cost(o.shared[key].tools))
	return total
}

func (o *offer) cost(except map[int32]bool) (total Cost) {
	for tool := range o.tools {
		if !except[tool] {
			total.add(o.costs[tool])
		}
	}
	return total
}

func (o *offer) add(from stepSource) {
	if o.seen[from] {
		return
	}
	o.seen[from] = true
	node := &o.tree.Nodes[from.node]
	isLarge := len(node.Always) >= minShared
	if !from.standing {
		isLarge = len(node.Branches) >= minShared || slices.ContainsFunc(node.Branches, func(b table.Branch) bool { return len(b.Targets) >= minShared })
	}
	switch {
	case isLarge && !o.complete:
		o.deferred = append(o.deferred, from)
	case from.standing:
		for _, step := range node.Always {
			if !o.tree.Nodes[step].Hidden {
				o.tools[o.tree.Nodes[step].Tool] = true
			}
		}
	default:
		for _, branch := range node.Branches {
			for _, target := range branch.Targets {
				o.open(target)
			}
		}
	}
}

func (o *offer) open(n int32) {
	o.addScopes(gate.ScopeOf(o.tree, n))
	if node := &o.tree.Nodes[n]; node.Kind == table.Step {
		o.tools[node.Tool] = true
	} else {
		o.add(stepSource{node: n})
	}
}

func (o *offer) addScopes(scope int32) {
	for ; scope != table.NoScope && !o.seen[stepSource{scope, true}]; scope = o.tree.Nodes[scope].Scope {
		o.add(stepSource{scope, true})
	}
}
