package gate

import "github.com/dendronc/dendron/runtime/table"

// World answers what the tables alone cannot.
type World interface {
	// Holds reports whether a branch of node holds. Unmatched says that no when branch before it was taken,
	// which is all that an else asks.
	Holds(node int32, branch *table.Branch, unmatched bool) (bool, error)
	// Spent reports whether a step with a limit has used it up.
	Spent(step int32) bool
	// Enter binds the parameters of a sub-tree.
	Enter(subtree int32) error
}

// Route is what one evaluation of branches gave. It can be used again, and then reuses its memory.
type Route struct {
	Opened []int32
	Labels []string

	seen Bits
}

// Start opens the tree's body.
func (r *Route) Start(t *table.Tree, world World) error {
	r.reset()
	return r.settle(r.open(t, 0, world))
}

// Follow evaluates branches of step, and of each block that they open. If a condition fails, none is taken.
func (r *Route) Follow(t *table.Tree, step int32, branches []table.Branch, world World) error {
	r.reset()
	return r.settle(r.follow(t, step, branches, world))
}

// Has reports whether the route opened a node.
func (r *Route) Has(n int32) bool { return r.seen.Has(n) }

func (r *Route) reset() {
	for _, n := range r.Opened {
		r.seen.Remove(n)
	}
	r.Opened, r.Labels = r.Opened[:0], r.Labels[:0]
}

func (r *Route) settle(err error) error {
	if err != nil {
		r.reset()
	}
	return err
}

func (r *Route) follow(t *table.Tree, node int32, branches []table.Branch, world World) error {
	unmatched := true
	for i := range branches {
		branch := &branches[i]
		if AllSpent(t, branch, world.Spent) {
			continue
		}
		holds, err := world.Holds(node, branch, unmatched)
		if err != nil {
			return err
		}
		if !holds {
			continue
		}
		unmatched = unmatched && branch.When == nil
		if branch.Label != "" {
			r.Labels = append(r.Labels, branch.Label)
		}
		for _, target := range branch.Targets {
			if err := r.open(t, target, world); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *Route) open(t *table.Tree, n int32, world World) error {
	node := &t.Nodes[n]
	if node.Limit > 0 && world.Spent(n) || !r.seen.Add(n) {
		return nil
	}
	r.Opened = append(r.Opened, n)
	if node.Kind == table.Step {
		return nil
	}
	if node.Kind == table.Subtree {
		if err := world.Enter(n); err != nil {
			return err
		}
	}
	return r.follow(t, n, node.Branches, world)
}

// AllSpent reports whether a branch leads only to spent steps, which makes it count as false.
func AllSpent(t *table.Tree, branch *table.Branch, spent func(step int32) bool) bool {
	for _, target := range branch.Targets {
		if t.Nodes[target].Limit == 0 || !spent(target) {
			return false
		}
	}
	return len(branch.Targets) > 0
}
