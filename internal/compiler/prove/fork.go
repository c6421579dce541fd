package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// fork is one list of branches that the gate evaluates together: those of a node, or its on error branches. Their
// conditions read the same values, so not every combination of them can hold. A fork answers which can.
type fork struct {
	node     int32
	branches []table.Branch
	whens    []int      // the indexes of the branches that have a condition, ascending
	conds    []*ir.Expr // their conditions, parallel to whens
	invalid  bool       // a condition has a mistake that is already reported

	lazySolver *cases.Solver // see solver
}

// branchRef says which fork a branch belongs to, and where in it.
type branchRef struct {
	fork  *fork
	index int
}

// wishes is a question to a fork: can its branches turn out like this? It has an entry for each branch, which is True
// if the branch must be taken, False if it must not be, and Either if that does not matter.
type wishes []cases.Truth

// spentFunc says whether a branch leads only to steps that have reached their limits. The gate does not take such a
// branch, whatever its condition. Either means that this is not known, so both are allowed for.
type spentFunc func(*table.Branch) cases.Truth

func (p *Prover) indexForks() {
	p.branchRefs = map[*table.Branch]branchRef{}
	for n := range p.tree.Nodes {
		node := &p.tree.Nodes[n]
		for _, branches := range [][]table.Branch{node.Branches, node.OnError} {
			f := &fork{node: int32(n), branches: branches}
			for i := range branches {
				p.branchRefs[&branches[i]] = branchRef{f, i}
				if when := branches[i].When; when != nil {
					cond := p.tables.Origin(when)
					f.whens, f.conds = append(f.whens, i), append(f.conds, cond)
					f.invalid = f.invalid || cond.Type.Kind == ir.Invalid
				}
			}
		}
	}
}

// forkOf returns the fork of a list of branches, or nil if the list is empty.
func (p *Prover) forkOf(branches []table.Branch) *fork {
	if len(branches) == 0 {
		return nil
	}
	return p.branchRefs[&branches[0]].fork
}

// noWishes returns wishes that leave every branch free.
func (f *fork) noWishes() wishes { return slices.Repeat(wishes{cases.Either}, len(f.branches)) }

// wishNoTarget returns the wishes that no branch with a target is taken, so that the fork leads nowhere.
func (f *fork) wishNoTarget() wishes {
	want := f.noWishes()
	for i, branch := range f.branches {
		if len(branch.Targets) > 0 {
			want[i] = cases.False
		}
	}
	return want
}

// solver returns the solver for the fork's conditions. It is built on first use.
func (f *fork) solver() *cases.Solver {
	if f.lazySolver == nil {
		f.lazySolver = cases.New(f.conds)
	}
	return f.lazySolver
}

// solve looks for values under which the branches turn out as wished. It returns what each condition must then be,
// parallel to whens, and a witness, which is an example of such values.
func (f *fork) solve(want wishes, spent spentFunc) (conds []cases.Truth, witness cases.Witness, ok bool) {
	want, someWhen, ok := f.resolveElse(want, spent)
	if !ok {
		return nil, witness, false
	}
	conds = make([]cases.Truth, len(f.whens))
	for c, i := range f.whens {
		conds[c] = want[i]
		if want[i] == cases.False && spent(&f.branches[i]) != cases.False {
			conds[c] = cases.Either // a spent branch is not taken even if its condition holds
		}
	}
	if len(conds) == 0 {
		return nil, cases.Witness{Exact: true}, !someWhen
	}
	if !someWhen {
		witness, ok = f.solver().Solve(conds)
		return conds, witness, ok
	}
	for c, i := range f.whens {
		if want[i] == cases.Either && spent(&f.branches[i]) != cases.True {
			conds[c] = cases.True
			witness, ok = f.solver().Solve(conds)
			if ok {
				return conds, witness, true
			}
			conds[c] = cases.Either
		}
	}
	return nil, witness, false
}

// resolveElse restates the wishes in terms of the when branches alone, since the solver knows only conditions. An else
// is taken exactly when no when branch is. So a wish against an else can mean that some when branch must be taken,
// without saying which, and someWhen reports that. If ok is false, the wishes contradict each other.
func (f *fork) resolveElse(want wishes, spent spentFunc) (resolved wishes, someWhen, ok bool) {
	resolved = slices.Clone(want)
	anyTaken := slices.ContainsFunc(f.whens, func(i int) bool { return want[i] == cases.True })
	for i := range f.branches {
		branch := &f.branches[i]
		switch {
		case want[i] == cases.True && spent(branch) == cases.True:
			return nil, false, false
		case want[i] == cases.True && branch.Else:
			if anyTaken {
				return nil, false, false
			}
			for _, when := range f.whens {
				resolved[when] = cases.False
			}
		case want[i] == cases.False && branch.When == nil && spent(branch) == cases.False:
			if !branch.Else {
				return nil, false, false
			}
			someWhen = !anyTaken
		}
	}
	return resolved, someWhen, true
}

// allows reports whether the branches can turn out as wished.
func (f *fork) allows(want wishes, spent spentFunc) bool {
	_, _, ok := f.solve(want, spent)
	return ok
}

// complete makes each condition that solve left as Either false, or true where it cannot be false. A replay needs a
// definite answer for every one.
func (f *fork) complete(conds []cases.Truth) ([]cases.Truth, cases.Witness) {
	settled := slices.Clone(conds)
	for c := range settled {
		if settled[c] == cases.Either {
			settled[c] = cases.False
		}
	}
	witness, ok := f.solver().Solve(settled)
	if ok {
		return settled, witness
	}
	copy(settled, conds)
	for c := range settled {
		if settled[c] == cases.Either {
			settled[c] = cases.False
			if _, ok := f.solver().Solve(settled); !ok {
				settled[c] = cases.True
			}
		}
	}
	witness, _ = f.solver().Solve(settled)
	return settled, witness
}

// maybeSpent is the spentFunc for a walk of which nothing is known: a branch may be spent if all its targets have
// limits.
func (p *Prover) maybeSpent(branch *table.Branch) cases.Truth {
	unlimited := func(target int32) bool { return p.tree.Nodes[target].Limit == 0 }
	if len(branch.Targets) == 0 || slices.ContainsFunc(branch.Targets, unlimited) {
		return cases.False
	}
	return cases.Either
}

func truth(b bool) cases.Truth {
	if b {
		return cases.True
	}
	return cases.False
}
