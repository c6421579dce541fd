// Package prove finds what is wrong with a tree's paths. It makes four checks:
//
//   - cases.go finds branches that can never hold, and results that no branch covers;
//   - clash.go finds two steps on one tool that can be offered together;
//   - reach.go finds steps that no walk can call;
//   - the other files prove the tree's assertions, or find the shortest path that breaks one.
//
// # How an assertion is proved
//
// A walk's state is its position in the tree and its history: the facts that its calls have established, and how often
// it has tried each step that has a limit. An assertion holds if no state that a walk can reach offers a node that the
// assertion forbids there. A way to such a state is a breach. The prover looks for one breadth first, and moves from
// state to state with package gate, the same code that moves a real walk.
//
// A tree has exponentially many states, and few of their differences matter to one assertion. So a search tracks
// exactly only what is in its focus, and blurs the rest: it assumes whatever lets the walk do more. A need outside the
// focus counts as met, a limit as not reached, a branch as taken, and a step's on error targets as open. The first
// focus holds only the facts that the assertion names. Then three steps repeat:
//
//   - Search (search.go). A blurred search allows all that a real walk can do, and more. If it finds no breach there is
//     none, and the assertion is proved.
//   - Replay (replay.go). A breach that it finds may be owed to blurring, so the path is put through the gate with
//     nothing blurred. If the gate allows it, the path is real, and no shorter one exists.
//   - Refine (focus.go). If the gate refuses the path, the need, limit or branch that stopped it joins the focus, and
//     the next search cannot make the same mistake.
//
// The focus only grows, so this ends. If a replay fails and adds nothing to the focus, the path is reported as one that
// may break the assertion. A proof that grows too large is reported too, so an assertion never passes unproved.
//
// # Rules and keys
//
// An assertion that has a key, or that the tree does not keep alone, is proved with a ledger (ledger.go). That turns the
// clauses which count calls into more facts and conditions, blurred and refined like the others. It also follows the
// calls within agents and flows, in any order, and knows when pins make two keys equal (pinned.go).
//
// # Conditions
//
// The prover has no results of tools to evaluate conditions on. It treats each list of branches as a fork (fork.go),
// states which of the branches it wishes to be taken, and asks the solver of package cases whether some values would do
// that. Conditions of different forks are taken as independent, so a path may need results that real data never gives.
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
	maxStates   = 3_000_000 // over all of its searches
	maxOutcomes = 4096      // of one step's branches
)

// maxAssertionsTimesNodes bounds the work for a whole tree, since each proof passes over all of its nodes.
const maxAssertionsTimesNodes = 25_000_000

// errTooLarge says that a proof was given up.
var errTooLarge = errors.New("the proof is too large")

// Prover checks one tree. It is not safe for several goroutines.
type Prover struct {
	tables     *tables.Tables
	source     *tables.Tree // the way back from the nodes of tree to their source
	tree       *table.Tree
	branchRefs map[*table.Branch]branchRef

	// These do not depend on the focus, so the searches of all assertions share them.
	positions     positions
	stepOutcomes  [][]outcome         // by step: how its success turns out with every branch blurred
	blockOutcomes map[int32][]outcome // by block: the same, for all the steps that lead only to that block
	views         []*view             // by position: what it offers with failures and hiding blurred
	route         gate.Route          // memory that each evaluation of branches uses again
}

// New returns a prover for one of the trees of t.
func New(t *tables.Tables, tree *tables.Tree) *Prover {
	p := &Prover{tables: t, source: tree, tree: tree.Table, stepOutcomes: make([][]outcome, len(tree.Nodes)), blockOutcomes: map[int32][]outcome{}}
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
	maxAssertions := maxAssertionsTimesNodes / len(p.tree.Nodes)
	if len(p.source.Assertions) > maxAssertions {
		diags.Errorf(diag.ProofTooLarge, p.source.Source.Span, "tree %s has %d assertions, and the limit for its %d nodes is %d",
			p.tree.Name, len(p.source.Assertions), len(p.tree.Nodes), maxAssertions).
			Helpf("state one rule for many tools, as in `assert #tag after a`")
		return
	}
	// One assertion in the source can be several in the tables. It is reported once.
	broken := map[*ir.Assertion]bool{}
	for i, source := range p.source.Assertions {
		if broken[source] {
			continue
		}
		if inside := p.source.Inside[i]; len(inside) > 0 && p.tables.Program.Rules == nil {
			broken[source] = true
			diags.Errorf(diag.BrokenAssertion, source.Span, "assertion does not hold in tree %s: %s", p.tree.Name, source.Source).
				Notef(p.source.Nodes[inside[0]].Span, "within one call, %s may use the tools on both sides of it", p.nameOf(inside[0])).
				Helpf("take one of those tools from it, or make them steps of this tree")
			continue
		}
		path, err := p.prove(i)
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

// prove is Breach from the start. It tries the tree's shape alone first, since the gate need not check what that keeps.
func (p *Prover) prove(i int) (*Path, error) {
	if a := p.source.Assertions[i]; a.Key == "" && len(p.source.Inside[i]) == 0 && !p.tables.MayReveal(a) {
		path, err := p.Breach(i, nil)
		if path == nil && err == nil || p.tables.Program.Rules == nil {
			return path, err
		}
	}
	p.tables.Enforce(p.source, i)
	return p.Breach(i, nil)
}

// HoldsFrom proves the assertions from the state of a walk that is under way. The error names the first that fails.
// It leaves out those that the gate checks in every walk.
func (p *Prover) HoldsFrom(state *gate.State) error {
	for i, a := range p.tree.Assertions {
		if a.Rules != nil {
			continue
		}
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
// start of the tree, or at from if that is given, which it may be only for an assertion that has no Rules.
func (p *Prover) Breach(i int, from *gate.State) (*Path, error) {
	assertion := &p.tree.Assertions[i]
	if len(assertion.Nodes) == 0 {
		return nil, nil
	}
	f := newFocus(p)
	if assertion.Rules == nil {
		f.trackNeed(&assertion.Need)
	} else {
		f.trackLedger(newLedger(p, i))
	}
	budget := maxStates
	for {
		s := newSearch(p, f, assertion, &budget)
		found, err := s.run(from)
		if found == nil || err != nil {
			return nil, err
		}
		before := f.changes
		path := s.replay(found, from)
		// With an unchanged focus, another search would only find the same path.
		if path.Exact || f.changes == before {
			return path, nil
		}
	}
}
