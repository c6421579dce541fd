package trees

import (
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// reads is what a tree's expressions read of earlier calls, which is what a walk has to keep.
//
// An expression reads a call in one of two ways. Out, args and err are the call that led to it, and so is a step's
// name where every way to the expression takes one of that step's branches. Anywhere else, the name is the step's
// latest result.
type reads struct {
	all     map[string]bool // variables
	parts   exprs.Reading   // how much of each
	leading map[string]bool // the steps that some expression reads as the call that led to it
	latest  []latestRead
}

// latestRead is an expression that reads a step's latest result.
type latestRead struct {
	expr *ir.Expr
	step string
}

// use notes the variables that an expression reads.
func (p *spot) use(e *ir.Expr) *ir.Expr {
	p.badExpr = p.badExpr || e.Type.Kind == ir.Invalid
	if p.reads.all == nil {
		p.reads.all, p.reads.leading, p.reads.parts = map[string]bool{}, map[string]bool{}, exprs.Reading{}
	}
	p.reads.parts.Add(e, table.Whole)
	for _, place := range e.Reads {
		if _, isParam := table.ParamOf(place.Var); place.Kind != ir.InVar || isParam {
			continue
		}
		p.reads.all[place.Var] = true
		step, part := table.SplitVar(place.Var)
		byName := part == table.KeepOut && step == table.GroupName(step)
		switch {
		case part == table.KeepCalls:
		case byName && !p.isSure(ledHere(step)):
			p.reads.latest = append(p.reads.latest, latestRead{e, step})
		default:
			p.reads.leading[step] = true
		}
	}
	return e
}

// markKept tells each step what a walk must keep of it.
func (b *builder) markKept() {
	if len(b.reads.all) == 0 {
		return
	}
	binding := map[string]bool{}
	for _, node := range b.tree.Nodes {
		if node.Kind != table.Step {
			continue
		}
		for part := table.KeepOut; part <= table.KeepFailedArgs; part <<= 1 {
			if b.reads.all[part.Var(node.Name)] || node.Group != "" && b.reads.all[part.Var(node.Group)] {
				node.Keep |= part
			}
		}
		node.Binds = b.reads.leading[node.Name] || b.reads.leading[node.Group]
		binding[node.Name] = binding[node.Name] || node.Binds
	}
	for _, read := range b.reads.latest {
		if binding[read.step] {
			read.expr.Latest = append(read.expr.Latest, read.step)
		}
	}
	b.markParts()
}

// markParts tells each step which fields of its variables are read.
func (b *builder) markParts() {
	parts := b.reads.parts
	// A step's name holds all that its group does, for a later program in which the step has no group.
	for _, node := range b.tree.Nodes {
		for part := range node.Keep.Parts {
			if read, ok := parts[part.Var(node.Group)]; ok && node.Group != "" {
				read.Var = part.Var(node.Name)
				parts.Merge(read)
			}
		}
	}
	for _, node := range b.tree.Nodes {
		for part := range node.Keep.Parts {
			for _, variable := range part.Vars(node.Name, node.Group) {
				read, isRead := parts[variable]
				if !isRead {
					read = table.Read{Var: variable, Only: table.NoFields}
				}
				if read != (table.Read{Var: variable}) {
					node.Reads = append(node.Reads, read)
				}
			}
		}
	}
}
