package prove

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/runtime/table"
)

// checkCases reports dead branches and missing cases, and returns the dead branches. It looks at each fork alone. The
// nodes of a sub-tree are skipped, since that tree is checked in its own right.
func (p *Prover) checkCases(diags *diag.List) (dead map[*table.Branch]bool) {
	dead = map[*table.Branch]bool{}
	for n := range p.tree.Nodes {
		node := &p.tree.Nodes[n]
		if node.Frame != 0 || p.source.Nodes[n].Broken {
			continue
		}
		for _, f := range []*fork{p.forkOf(node.Branches), p.forkOf(node.OnError)} {
			if f != nil && !f.invalid {
				p.findDead(f, dead, diags)
			}
		}
		// A standing step that takes no branch leaves the walk where it was, and an always is somewhere to go.
		if f := p.forkOf(node.Branches); f != nil && !f.invalid && !node.Standing && len(node.Always) == 0 {
			p.findMissing(f, diags)
		}
	}
	return dead
}

// findDead reports each branch of a fork that no values can make the gate take.
func (p *Prover) findDead(f *fork, dead map[*table.Branch]bool, diags *diag.List) {
	want := f.noWishes()
	for i := range f.branches {
		branch := &f.branches[i]
		if branch.When == nil && !branch.Else {
			continue
		}
		want[i] = cases.True
		dead[branch] = !f.allows(want, p.maybeSpent)
		want[i] = cases.Either
		switch source := p.source.Branches[branch]; {
		case !dead[branch]:
		case branch.Else:
			diags.Errorf(diag.DeadBranch, source.Span, "this else can never hold: the when branches cover every case").Helpf("remove it")
		default:
			diags.Errorf(diag.DeadBranch, source.When.Span, "this condition can never hold")
		}
	}
}

// findMissing reports values for which a fork takes no branch with a target, and so leaves the walk nowhere to go.
func (p *Prover) findMissing(f *fork, diags *diag.List) {
	if len(f.whens) == 0 {
		return
	}
	neverSpent := func(*table.Branch) cases.Truth { return cases.False }
	_, witness, ok := f.solve(f.wishNoTarget(), neverSpent)
	if !ok || !f.solver().Finite() {
		return
	}
	d := diags.Errorf(diag.MissingCase, p.source.Nodes[f.node].Span, "%s has nowhere to go when %s", p.nameOf(f.node), witness)
	if slices.ContainsFunc(f.branches, func(b table.Branch) bool { return b.Else }) {
		d.Helpf("add a branch for that case; else does not hold when a label's condition does")
	} else {
		d.Helpf("add a branch for that case, or `else -> done`")
	}
	d.Fix = p.branchAfter(f, "when "+witness.String()+" -> done")
}

// branchAfter is the edit that adds a branch after the last one of a fork.
func (p *Prover) branchAfter(f *fork, text string) *diag.Fix {
	span := p.source.Branches[&f.branches[len(f.branches)-1]].Span
	if span.Source == nil {
		return nil
	}
	before := span.Source.Text[:span.Start]
	indent := before[len(strings.TrimRight(before, " \t")):]
	separator := "; "
	if strings.HasSuffix(before, "\n"+indent) {
		separator = "\n" + indent
	}
	span.Start = span.End
	return &diag.Fix{Span: span, Text: separator + text}
}
