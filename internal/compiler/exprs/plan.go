package exprs

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
)

// plan readies a tree to run. Values are JSON text, so reading out.limit for each item of out.items would take
// quadratic time: what does not depend on a loop's item is computed once, at its first use. What a loop still
// has to read again is counted against eval.Work. Both back ends run the plan, so they hit the limits alike.
func plan(tree *ir.Term) *ir.Term {
	loops := false
	tree.Walk(func(n *ir.Term) { loops = loops || n.Loops() })
	if loops {
		tree = new(planner).within(&frame{}, tree)
	}
	return tree.Rewrite(readArgument)
}

// readArgument has the scope find an argument, since it may have them apart already.
func readArgument(n *ir.Term) *ir.Term {
	if of, _, ok := n.Field(); !ok || n.Name != "Value.Field" || of.Op != ir.OpRead || of.Place.Kind != ir.InArgs {
		return nil
	}
	read := *n
	read.Name, read.Args = "Scope.Arg", n.Args[1:]
	return &read
}

type planner struct {
	frames []*frame
	shared int
}

// frame is the scope of some variables.
type frame struct {
	names []string
	loop  bool
	lazy  []*ir.Term // OpLazy nodes that still lack their second argument
	keys  []string   // of what each computes
}

func (p *planner) within(f *frame, body *ir.Term) *ir.Term {
	p.frames = append(p.frames, f)
	body = p.rewrite(body, true)
	p.frames = p.frames[:len(p.frames)-1]
	for _, lazy := range slices.Backward(f.lazy) {
		lazy.Args, lazy.Type, lazy.Rep = append(lazy.Args, body), body.Type, body.Rep
		body = lazy
	}
	return body
}

func (p *planner) innermostLoop() int {
	for i, f := range slices.Backward(p.frames) {
		if f.loop {
			return i
		}
	}
	return 0
}

// level returns the innermost frame whose variables n reads.
func (p *planner) level(n *ir.Term) (level int) {
	n.Walk(func(n *ir.Term) {
		for i := len(p.frames) - 1; n.Op == ir.OpLocal && i > level; i-- {
			if slices.Contains(p.frames[i].names, n.Name) {
				level = i
			}
		}
	})
	return level
}

func (p *planner) rewrite(n *ir.Term, metered bool) *ir.Term {
	loop := p.innermostLoop()
	if n.Op == ir.OpConst {
		return n
	}
	if loop > 0 && n.Op != ir.OpLambda {
		if level := p.level(n); level < loop {
			return p.outside(n, level, metered)
		}
	}
	planned := *n
	planned.Args, planned.Test = slices.Clone(n.Args), nil
	switch {
	case n.Op == ir.OpLambda:
		f := &frame{loop: true, names: lists.Map(n.Args[1:], func(param *ir.Term) string { return param.Name })}
		planned.Args[0] = p.within(f, n.Args[0])
		return &planned
	case n.Op == ir.OpLet:
		planned.Args[0] = p.rewrite(n.Args[0], true)
		planned.Args[1] = p.within(&frame{names: []string{n.Name}}, n.Args[1])
		return &planned
	case loop > 0 && n.Name == "eval.In" && suitsSet(n) && p.level(n.Args[1]) < loop:
		planned.Name = "eval.InSet"
		planned.Args[1] = operation(ir.OpCall, "eval.NewSet", jsonType, ir.AsSet, n.Args[1])
	}
	for i, arg := range planned.Args {
		planned.Args[i] = p.rewrite(arg, n.Op != ir.OpCompare) // a comparison stops with its shorter side
	}
	if loop > 0 && n.Loops() {
		planned.Args[0] = failing(callJSON("Work.Inner", n.Args[0].Type, planned.Args[0]))
	}
	return &planned
}

func suitsSet(in *ir.Term) bool {
	rep := repOf(in.Args[0].Type)
	return (rep == ir.AsString || rep == ir.AsInt) && classOf(in.Args[1].Type) == listClass && repOf(elemOf(in.Args[1].Type)) == rep
}

// outside returns a loop's use of a value that is the same for all its items.
func (p *planner) outside(n *ir.Term, level int, metered bool) *ir.Term {
	if n.Op != ir.OpLocal && n.Op != ir.OpRead {
		n = p.share(n, level)
	}
	switch {
	case metered && n.Rep == ir.AsJSON:
		return failing(callJSON("Work.Reread", n.Type, n))
	case metered && n.Rep == ir.AsString:
		return failing(operation(ir.OpCall, "Work.RereadText", n.Type, n.Rep, n))
	}
	return n
}

func (p *planner) share(n *ir.Term, level int) *ir.Term {
	home, key := p.frames[level], n.Key()
	i := slices.Index(home.keys, key)
	if i < 0 {
		inner := p.frames
		p.frames = slices.Clone(p.frames[:level+1])
		value := p.rewrite(n, true)
		p.frames = inner
		p.shared++
		lazy := &ir.Term{Op: ir.OpLazy, Name: fmt.Sprintf("%s#shared%d", hint(n), p.shared), Args: []*ir.Term{value}}
		i, home.lazy, home.keys = len(home.lazy), append(home.lazy, lazy), append(home.keys, key)
	}
	return &ir.Term{Op: ir.OpForce, Name: home.lazy[i].Name, Type: n.Type, Rep: n.Rep}
}

// hint names a value after the field or variable that it comes from.
func hint(n *ir.Term) string {
	if _, name, ok := n.Field(); ok {
		return name
	}
	switch {
	case n.Op == ir.OpRead && n.Place.Var != "":
		return n.Place.Var
	case n.Name == "Scope.Now":
		return "now"
	case len(n.Args) > 0:
		return hint(n.Args[0])
	}
	return "value"
}
