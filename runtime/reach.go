package runtime

import (
	"math"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// Reach is a step that lies ahead, with the last part of a shortest way to it. It says what the tree allows for:
// whether a condition will hold, or a need be met, is known only when the walk gets there.
type Reach struct {
	Step    Step
	Hops    int    // the calls that it takes, its own included
	From    int    // the index of the call before it, or -1
	When    string // the condition on that call, or "" if there is none
	Label   string // of the branch
	OnError bool   // that call must fail
}

// Reaches are the steps that lie ahead of one place, nearest first.
type Reaches []Reach

// Path returns the calls that lead to step i, in order, ending with its own.
func (r Reaches) Path(i int) Reaches {
	path := make(Reaches, r[i].Hops)
	for hop := len(path) - 1; hop >= 0; hop-- {
		path[hop], i = r[i], r[i].From
		path[hop].From = hop - 1
	}
	return path
}

// AppendReachable appends the steps within so many calls of the tree's start. Zero hops means any number.
func (t *Tree) AppendReachable(found Reaches, hops int) Reaches {
	x := t.explore(found, nil)
	x.open(0, &Reach{Hops: 1, From: -1})
	return x.spread(len(found), hops)
}

// AppendReachable appends the steps within so many calls after this one. Zero hops means any number.
func (s Step) AppendReachable(found Reaches, hops int) Reaches {
	x := s.tree.explore(found, nil)
	x.leave(s.id, &Reach{Hops: 1, From: -1})
	return x.spread(len(found), hops)
}

// AppendReachable appends the steps within so many calls of where the walk stands. Zero hops means any number.
// It leaves out the steps that the walk may never call again, and those that only they lead to.
func (w *Walk) AppendReachable(found Reaches, hops int) Reaches {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.appendReachable(found, hops)
}

func (w *Walk) appendReachable(found Reaches, hops int) Reaches {
	x := w.view().explore(found, w)
	for step := range w.visibleSteps {
		x.add(step, &Reach{Hops: 1, From: -1})
	}
	return x.spread(len(found), hops)
}

// explorer goes through a tree as the gate would if every branch held.
type explorer struct {
	tree         *Tree
	walk         *Walk // nil if the question is not about a walk
	found        Reaches
	seen, scopes gate.Bits
}

func (t *Tree) explore(found Reaches, walk *Walk) explorer {
	words := len(t.table.Nodes)/64 + 1
	bits := make(gate.Bits, 2*words)
	return explorer{t, walk, found, bits[:words:words], bits[words:]}
}

func (x *explorer) spread(from, hops int) Reaches {
	if hops <= 0 {
		hops = math.MaxInt
	}
	for i := from; i < len(x.found) && x.found[i].Hops < hops; i++ {
		x.leave(x.found[i].Step.id, &Reach{Hops: x.found[i].Hops + 1, From: i})
	}
	return x.found
}

// leave adds what a call of step can open.
func (x *explorer) leave(step int32, way *Reach) {
	x.follow(step, way)
	if len(x.tree.table.Nodes[step].Always) > 0 {
		x.enclose(step, way)
	}
}

func (x *explorer) follow(n int32, way *Reach) {
	edges := x.tree.outline.Edges[n]
	for i := range edges {
		edge := &edges[i]
		if !edge.ToStep {
			next := *way
			next.take(edge)
			x.open(edge.To, &next)
			continue
		}
		if x.add(edge.To, way) {
			x.found[len(x.found)-1].take(edge)
		}
		if edge.Scope >= 0 && !x.scopes.Has(edge.Scope) {
			next := *way
			next.take(edge)
			x.enclose(edge.Scope, &next)
		}
	}
}

// take adds one branch to the way. Blocks put several between one call and the next.
func (r *Reach) take(edge *table.Edge) {
	if r.When == "" {
		r.When = edge.When
	} else if edge.When != "" {
		r.When = "(" + r.When + ") && (" + edge.When + ")"
	}
	if edge.Label != "" && r.Label == "" {
		r.Label = edge.Label
	}
	r.OnError = r.OnError || edge.OnError
}

// open goes into a node that is no step.
func (x *explorer) open(n int32, way *Reach) {
	if x.seen.Add(n) {
		x.follow(n, way)
		x.enclose(gate.ScopeOf(x.tree.table, n), way)
	}
}

// enclose adds the standing steps of a scope and of those around it.
func (x *explorer) enclose(scope int32, way *Reach) {
	for ; scope >= 0 && x.scopes.Add(scope); scope = x.tree.table.Nodes[scope].Scope {
		for _, step := range x.tree.table.Nodes[scope].Always {
			x.add(step, way)
		}
	}
}

func (x *explorer) add(step int32, way *Reach) bool {
	if !x.seen.Add(step) || x.walk != nil && x.walk.closed(step) {
		return false
	}
	x.found = append(x.found, *way)
	x.found[len(x.found)-1].Step = Step{x.tree, step}
	return true
}

// closed reports whether no call can make a step callable again.
func (w *Walk) closed(step int32) bool {
	tool := w.toolOf(step)
	return w.spent(step) || w.unsettled.has(tool.Name()) || w.withheld.Has(tool.id)
}
