package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// pinnedKeys finds the steps whose pins settle their keys. It knows two cases: a key that is copied from the
// arguments of an earlier call, and one that is worked out from the tree's parameters, and so is the same all through
// a walk. Any other key is free.
type pinnedKeys struct {
	*ledger
	origins map[int32]*keyOrigin // by step
	fixed   map[fixedKey]condition
	keepers []int32 // the standing steps whose offers can outlast the call that they read
}

// keyOrigin is a step's key, in terms of what its pins read.
type keyOrigin struct {
	term string // with the arguments of the earlier call in the place of args

	frame    int32
	variable string // that holds those arguments, or "" if the key is fixed
	passed   bool   // through a parameter of a sub-tree
	unknown  bool
}

type fixedKey struct {
	term   string
	keying Keying
}

func newPinnedKeys(l *ledger) *pinnedKeys {
	k := &pinnedKeys{ledger: l, origins: map[int32]*keyOrigin{}, fixed: map[fixedKey]condition{}}
	for n, node := range l.source.Nodes {
		if node.Kind != table.Step {
			continue
		}
		if key := node.Tool.KeyNamed(l.key); key != nil && key.Value.Tree != nil && len(node.Pins) > 0 {
			origin := &keyOrigin{}
			origin.term = k.withPins(key.Value.Tree, int32(n), origin).Key()
			if !origin.unknown {
				k.origins[int32(n)] = origin
			}
		}
		if node.Standing && l.tree.Nodes[n].Parent != 0 {
			k.keepers = append(k.keepers, int32(n))
		}
	}
	return k
}

// withPins replaces each argument in a step's key by its pin.
func (k *pinnedKeys) withPins(key *ir.Term, step int32, origin *keyOrigin) *ir.Term {
	return key.Rewrite(func(term *ir.Term) *ir.Term {
		if of, argument, ok := term.Field(); ok && of.Op == ir.OpRead {
			return k.pinOf(step, argument, origin)
		}
		origin.unknown = origin.unknown || term.Op == ir.OpRead
		return nil
	})
}

// pinOf returns the value that a step or a sub-tree is given, with the parameters of sub-trees replaced by their own.
func (k *pinnedKeys) pinOf(n int32, name string, origin *keyOrigin) *ir.Term {
	pins := k.source.Nodes[n].Pins
	i := slices.IndexFunc(pins, func(pin ir.Pin) bool { return pin.Field.Outside == name })
	if i < 0 || pins[i].Value.Tree == nil || !passesUnchanged(pins[i].Field.Type) || !passesUnchanged(pins[i].Value.Type) {
		origin.unknown = true
		return &ir.Term{}
	}
	frame := k.tree.Nodes[n].Frame
	if frame == n { // a sub-tree's arguments are written outside it
		frame = k.tree.Nodes[k.tree.Nodes[n].Parent].Frame
	}
	return pins[i].Value.Tree.Rewrite(func(term *ir.Term) *ir.Term {
		if term.Op != ir.OpRead {
			origin.unknown = origin.unknown || term.Name == "Scope.Now"
			return nil
		}
		param, isParam := table.ParamOf(term.Place.Var)
		_, part := table.SplitVar(term.Place.Var)
		switch {
		case isParam && frame == 0:
			return term
		case isParam:
			origin.passed = true
			return k.pinOf(frame, param, origin)
		case part != table.KeepArgs, origin.variable != "" && (origin.variable != term.Place.Var || origin.frame != frame):
			origin.unknown = true
		}
		origin.variable, origin.frame = term.Place.Var, frame
		return &ir.Term{Op: ir.OpRead, Name: term.Name, Place: ir.Place{Kind: ir.InArgs}}
	})
}

// passesUnchanged reports whether the check of a call leaves a value of this type as it is. A record gains defaults,
// and a float may be rounded.
func passesUnchanged(t *ir.Type) bool {
	return slices.Contains([]ir.Kind{ir.String, ir.Int, ir.Bool, ir.Enum, ir.Literal}, t.Underlying().Kind)
}

// conditionsOn returns what must have come before, for a step's pins to give it the followed key or another.
func (k *pinnedKeys) conditionsOn(step int32, keying Keying) []condition {
	origin := k.origins[step]
	if origin == nil {
		return nil
	}
	if origin.variable == "" {
		return []condition{k.neverOtherwise(fixedKey{origin.term, keying})}
	}
	sources := k.sourcesOf(origin)
	if sources == nil {
		return nil
	}
	gives := func(c *call) bool { return c.tool != nil && !c.inner && slices.Contains(sources, c.step) }
	copied := ruleFact{setBy: func(c *call) bool { return gives(c) && c.keying == keying }, setAt: succeeded, clearedBy: noCall}
	if !origin.passed && k.readsLatest(step, sources) {
		copied.clearedBy, copied.clearedAt = gives, succeeded
	}
	return []condition{k.need(copied)}
}

// neverOtherwise returns the condition that no step with a fixed key has been called with the opposite keying.
func (k *pinnedKeys) neverOtherwise(key fixedKey) condition {
	c, ok := k.fixed[key]
	if !ok {
		contradicts := func(c *call) bool {
			origin := k.origins[c.step]
			return c.tool != nil && !c.inner && origin != nil && origin.term == key.term && c.keying != key.keying
		}
		c = k.need(ruleFact{setBy: contradicts, setAt: attempted, clearedBy: noCall})
		c.never = true
		k.fixed[key] = c
	}
	return c
}

// sourcesOf returns the steps whose arguments a key is copied from, or nil unless each has that very key itself.
func (k *pinnedKeys) sourcesOf(origin *keyOrigin) (steps []int32) {
	name, _ := table.SplitVar(origin.variable)
	for n := range k.tree.Nodes {
		node := &k.tree.Nodes[n]
		if node.Kind != table.Step || node.Frame != origin.frame || node.Name != name && node.Group != name {
			continue
		}
		key := k.source.Nodes[n].Tool.KeyNamed(k.key)
		if key == nil || key.Value.Tree == nil || key.Value.Tree.Key() != origin.term {
			return nil
		}
		steps = append(steps, int32(n))
	}
	return steps
}

// readsLatest reports whether a step surely reads the latest success of its sources. An offer that outlasts such a
// call keeps the one before, and passes it on. Open steps outlast only a standing source; standing steps may any.
func (k *pinnedKeys) readsLatest(step int32, sources []int32) bool {
	isStanding := func(n int32) bool { return k.tree.Nodes[n].Standing }
	passesOn := func(n int32) bool {
		node := &k.tree.Nodes[n]
		return n == step || len(node.OnError) > 0 || slices.ContainsFunc(node.Branches, func(b table.Branch) bool { return len(b.Targets) > 0 })
	}
	return !slices.ContainsFunc(sources, isStanding) && !slices.ContainsFunc(k.keepers, passesOn)
}
