// Package prove finds what is wrong with a tree's paths: missing cases, dead branches, steps that nothing reaches,
// steps that clash, and broken assertions.
//
// An assertion is proved by a breadth-first search over the gate's own transition function. Searching every state
// would take exponential time, so the search starts blurred: it tracks only the assertion's facts, and takes every
// branch, need and limit as favourably as it can. That allows more than any walk can do, so if it finds no breach,
// there is none. If it finds one, the path is replayed exactly. A path that replays is a real one, and the
// shortest; one that does not shows what must be tracked, and the search runs again with that in focus.
//
// Conditions of different steps are taken as independent, so a path may need results that real data never gives.
package prove

import (
	"errors"
	"fmt"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// Limits on the proof of one assertion.
const (
	MaxStates   = 3_000_000
	MaxOutcomes = 4096 // of one step's branches
)

// maxSweep bounds a tree's assertions times its nodes, since each proof passes over them all.
const maxSweep = 25_000_000

// ErrTooLarge says that a proof was given up.
var ErrTooLarge = errors.New("the proof is too large")

// Prover checks one tree. It is not safe for several goroutines.
type Prover struct {
	tables *tables.Tables
	source *tables.Tree
	tree   *table.Tree
	arms   map[*table.Branch]arm

	// What is the same for all assertions.
	positions positions
	blurred   [][]outcome         // by step
	entries   map[int32][]outcome // by block
	views     []*view             // by position
	route     gate.Route
}

// New returns a prover for one of the trees of t.
func New(t *tables.Tables, tree *tables.Tree) *Prover {
	p := &Prover{tables: t, source: tree, tree: tree.Table, blurred: make([][]outcome, len(tree.Nodes)), entries: map[int32][]outcome{}}
	p.indexForks()
	return p
}

// Check reports everything that is wrong with the tree's paths.
func (p *Prover) Check(diags *diag.List) {
	dead := p.checkCases(diags)
	p.checkClashes(diags)
	if p.source.Broken {
		return
	}
	p.checkReach(dead, diags)
	if most := maxSweep / len(p.tree.Nodes); len(p.source.Assertions) > most {
		diags.Errorf(diag.ProofTooLarge, p.source.Source.Span, "tree %s has %d assertions, and the limit for its %d nodes is %d",
			p.tree.Name, len(p.source.Assertions), len(p.tree.Nodes), most).
			Helpf("state one rule for many tools, as in `assert #tag after a`")
		return
	}
	broken := map[*ir.Assertion]bool{}
	for i, source := range p.source.Assertions {
		if broken[source] {
			continue
		}
		if inside := p.source.Inside[i]; len(inside) > 0 {
			broken[source] = true
			diags.Errorf(diag.BrokenAssertion, source.Span, "assertion does not hold in tree %s: %s", p.tree.Name, source.Source).
				Notef(p.source.Nodes[inside[0]].Span, "within one call, %s may use the tools on both sides of it", p.nameOf(inside[0])).
				Helpf("take one of those tools from it, or make them steps of this tree")
			continue
		}
		path, err := p.Breach(i, nil)
		broken[source] = path != nil || err != nil
		switch {
		case err != nil:
			diags.Errorf(diag.ProofTooLarge, source.Span, "cannot prove `%s` of tree %s: %v", source.Source, p.tree.Name, err).
				Helpf("state the rule on the step with needs, or split the tree")
		case path != nil:
			p.report(source, path, diags)
		}
	}
}

// HoldsFrom proves every assertion from where a walk stands.
func (p *Prover) HoldsFrom(state *gate.State) error {
	for i, a := range p.tree.Assertions {
		path, err := p.Breach(i, state)
		if err != nil {
			return fmt.Errorf("cannot prove `%s` from where the walk stands: %w", a.Source, err)
		}
		if path != nil {
			return fmt.Errorf("`%s` does not hold from where the walk stands: %s", a.Source, p.describe(path))
		}
	}
	return nil
}

// Breach returns the shortest path that breaks the tree's assertion i, or nil if it holds. The path begins at the
// start of the tree, or at from if that is given.
func (p *Prover) Breach(i int, from *gate.State) (*Path, error) {
	assertion := &p.tree.Assertions[i]
	if len(assertion.Nodes) == 0 {
		return nil, nil
	}
	f := newFocus(p)
	f.trackNeed(&assertion.Need)
	budget := MaxStates
	for {
		s := newSearch(p, f, assertion, &budget)
		found, err := s.run(from)
		if found == nil || err != nil {
			return nil, err
		}
		before := f.changes
		path := s.replay(found, from)
		if path.Exact || f.changes == before {
			return path, nil
		}
	}
}
