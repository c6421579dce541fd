package prove

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// fork is one list of branches, evaluated together.
type fork struct {
	node     int32
	branches []table.Branch
	whens    []int // the branches that have a condition, in the solver's order
	invalid  bool  // one of them has a mistake

	conds  []*ir.Expr
	solver *cases.Solver
}

// arm is one branch of a fork.
type arm struct {
	fork  *fork
	index int
}

// wishes says of each branch of a fork that it is taken, that it is not, or that either will do.
type wishes []cases.Truth

// spentness says whether a branch counts as false because it leads only to spent steps.
type spentness func(*table.Branch) cases.Truth

func (p *Prover) indexForks() {
	p.arms = map[*table.Branch]arm{}
	for n := range p.tree.Nodes {
		node := &p.tree.Nodes[n]
		for _, branches := range [][]table.Branch{node.Branches, node.OnError} {
			f := &fork{node: int32(n), branches: branches}
			for i := range branches {
				p.arms[&branches[i]] = arm{f, i}
				if when := branches[i].When; when != nil {
					cond := p.tables.Origin(when)
					f.whens, f.conds = append(f.whens, i), append(f.conds, cond)
					f.invalid = f.invalid || cond.Type.Kind == ir.Invalid
				}
			}
		}
	}
}

// forkOf returns nil for no branches.
func (p *Prover) forkOf(branches []table.Branch) *fork {
	if len(branches) == 0 {
		return nil
	}
	return p.arms[&branches[0]].fork
}

func (f *fork) open() wishes { return slices.Repeat(wishes{cases.Either}, len(f.branches)) }

// leadNowhere wishes that no branch with a target is taken.
func (f *fork) leadNowhere() wishes {
	want := f.open()
	for i, branch := range f.branches {
		if len(branch.Targets) > 0 {
			want[i] = cases.False
		}
	}
	return want
}

func (f *fork) cases() *cases.Solver {
	if f.solver == nil {
		f.solver = cases.New(f.conds)
	}
	return f.solver
}

// grant looks for values of the conditions that give the wishes.
func (f *fork) grant(want wishes, spent spentness) (conds []cases.Truth, witness cases.Witness, ok bool) {
	want, someWhen, ok := f.resolveElse(want, spent)
	if !ok {
		return nil, witness, false
	}
	conds = make([]cases.Truth, len(f.whens))
	for c, i := range f.whens {
		conds[c] = want[i]
		if want[i] == cases.False && spent(&f.branches[i]) != cases.False {
			conds[c] = cases.Either
		}
	}
	if len(conds) == 0 {
		return nil, cases.Witness{Exact: true}, !someWhen
	}
	if !someWhen {
		witness, ok = f.cases().Solve(conds)
		return conds, witness, ok
	}
	for c, i := range f.whens {
		if want[i] == cases.Either && spent(&f.branches[i]) != cases.True {
			conds[c] = cases.True
			witness, ok = f.cases().Solve(conds)
			if ok {
				return conds, witness, true
			}
			conds[c] = cases.Either
		}
	}
	return nil, witness, false
}

// resolveElse restates the wishes for the when branches alone. SomeWhen means that one more of them must be taken.
func (f *fork) resolveElse(want wishes, spent spentness) (resolved wishes, someWhen, ok bool) {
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

func (f *fork) allows(want wishes, spent spentness) bool {
	_, _, ok := f.grant(want, spent)
	return ok
}

// complete settles the conditions that are still open, as false where it can.
func (f *fork) complete(conds []cases.Truth) ([]cases.Truth, cases.Witness) {
	settled := slices.Clone(conds)
	for c := range settled {
		if settled[c] == cases.Either {
			settled[c] = cases.False
		}
	}
	witness, ok := f.cases().Solve(settled)
	if ok {
		return settled, witness
	}
	copy(settled, conds)
	for c := range settled {
		if settled[c] == cases.Either {
			settled[c] = cases.False
			if _, ok := f.cases().Solve(settled); !ok {
				settled[c] = cases.True
			}
		}
	}
	witness, _ = f.cases().Solve(settled)
	return settled, witness
}

// maybeSpent is the spentness of a walk of which nothing is known.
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
