package stats

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// large is the length from which a list of steps is added up once, and not again for each step that leads to it.
const large = 32

// offers adds up what a tree can offer after a step if every branch holds. Tools under discover do not count.
type offers struct {
	tree   *table.Tree
	costs  map[int32]Cost
	shared map[string]*offer // by the large lists that make it up
	totals map[string]Cost
}

// source is a node's branches, or its standing steps.
type source struct {
	node     int32
	standing bool
}

type offer struct {
	*offers
	tools    map[int32]bool
	seen     map[source]bool
	deferred []source
	whole    bool // nothing is deferred
}

func (o *offers) newOffer(whole bool) *offer {
	return &offer{offers: o, tools: map[int32]bool{}, seen: map[source]bool{}, whole: whole}
}

func (o *offers) after(step int32) Cost {
	own := o.newOffer(false)
	own.add(source{node: step})
	if len(o.tree.Nodes[step].Always) > 0 {
		own.enclose(step)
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

func (o *offer) add(from source) {
	if o.seen[from] {
		return
	}
	o.seen[from] = true
	node := &o.tree.Nodes[from.node]
	isLarge := len(node.Always) >= large
	if !from.standing {
		isLarge = len(node.Branches) >= large || slices.ContainsFunc(node.Branches, func(b table.Branch) bool { return len(b.Targets) >= large })
	}
	switch {
	case isLarge && !o.whole:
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
	o.enclose(gate.ScopeOf(o.tree, n))
	if node := &o.tree.Nodes[n]; node.Kind == table.Step {
		o.tools[node.Tool] = true
	} else {
		o.add(source{node: n})
	}
}

func (o *offer) enclose(scope int32) {
	for ; scope != table.NoScope && !o.seen[source{scope, true}]; scope = o.tree.Nodes[scope].Scope {
		o.add(source{scope, true})
	}
}
