package tables

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// This file finds the pins whose values can be replaced before their steps run. A model that has looked up two
// records may mean either, so such an argument stays in the schema, and the gate has the model name it.
//
// A value can be replaced if, after a call that gives it, a step of the same name can be called again without the
// pinned step succeeding in between. Conditions count only where they keep two branches of the first call apart, as
// in a retry loop. Every other branch is taken to hold, so a doubt ends with the argument in the schema.

// replaceFinder marks the pins of one tree.
type replaceFinder struct {
	*Tree
	paths  *paths
	byName map[frameVar][]int32 // steps, by their Name and by their Group
	forks  map[int32]*fork
}

// frameVar is a name in one use of a tree.
type frameVar struct {
	frame int32
	name  string
}

// sharedPin is one pin as it was written, with the steps of its selector.
type sharedPin struct {
	table.PinRef
	value *ir.Expr
	steps []int32
	rows  []*table.Pin
}

// markReplaceable fills in Pin.Lead and Node.Replaces.
func (t *Tree) markReplaceable() {
	pins := t.sharedPins()
	if len(pins) == 0 {
		return
	}
	f := &replaceFinder{Tree: t, paths: newPaths(t.Table), byName: map[frameVar][]int32{}, forks: map[int32]*fork{}}
	for n, node := range t.Table.Nodes {
		for _, name := range []string{node.Name, node.Group} {
			if key := (frameVar{node.Frame, name}); node.Kind == table.Step && name != "" {
				f.byName[key] = append(f.byName[key], int32(n))
			}
		}
	}
	for _, pin := range pins {
		f.mark(pin)
	}
}

// sharedPins lists the steps' pins that read a variable.
func (t *Tree) sharedPins() (pins []*sharedPin) {
	type written struct {
		frame int32
		file  string
		start int
		field string
	}
	known := map[written]*sharedPin{}
	for n := range int32(len(t.Nodes)) {
		node := &t.Table.Nodes[n]
		for i, pin := range t.Nodes[n].Pins {
			if node.Kind != table.Step || len(pin.Value.Reads) == 0 {
				continue
			}
			key := written{node.Frame, pin.Value.Span.Source.Name, pin.Value.Span.Start, pin.Field.Outside}
			if known[key] == nil {
				known[key] = &sharedPin{PinRef: table.PinRef{Lead: n, Name: key.field}, value: pin.Value}
				pins = append(pins, known[key])
			}
			shared := known[key]
			shared.steps, shared.rows = append(shared.steps, n), append(shared.rows, &node.Pins[i])
		}
	}
	return pins
}

func (f *replaceFinder) mark(pin *sharedPin) {
	sources := map[frameVar]bool{}
	f.addSources(sources, f.Table.Nodes[pin.Lead].Frame, pin.value)
	replaceable := false
	for source := range sources {
		replaceable = replaceable || f.canReplace(source, pin)
	}
	if !replaceable {
		return
	}
	if pin.value.HoldsHidden {
		f.unnamed = append(f.unnamed, pin)
		return
	}
	for _, row := range pin.rows {
		row.Lead = pin.Lead
	}
	for source := range sources {
		for _, step := range f.namesakes(source) {
			replaces := &f.Table.Nodes[step].Replaces
			if len(*replaces) == 0 || (*replaces)[len(*replaces)-1] != pin.PinRef {
				*replaces = append(*replaces, pin.PinRef)
			}
		}
	}
}

// checkHiddenPins refuses a hidden value that can be replaced, which a model cannot name, unless it has to name
// something else at that step.
func (t *Tree) checkHiddenPins(diags *diag.List) {
	for _, pin := range t.unnamed {
		step := &t.Table.Nodes[pin.Lead]
		isNamed := slices.ContainsFunc(step.Pins, func(other table.Pin) bool { return other.Lead != 0 })
		if !isNamed && len(step.Requires) == 0 && !t.Nodes[pin.Lead].Tool.ReadOnly {
			diags.Errorf(diag.HiddenPinUnnamed, pin.value.Span, "a later call can replace this hidden value, and a model cannot say which one it means").
				Helpf("also pin a field of the same record that is not hidden, such as its id")
		}
	}
}

// addSources adds the variables of calls that an expression reads, itself or through the parameters of sub-trees.
func (f *replaceFinder) addSources(sources map[frameVar]bool, frame int32, e *ir.Expr) {
	for _, place := range e.Reads {
		variable := frameVar{frame, place.Var}
		_, part := table.SplitVar(place.Var)
		if place.Kind != ir.InVar || sources[variable] || part == table.KeepCalls && !picksItem(e) {
			continue
		}
		sources[variable] = true
		param, isParam := table.ParamOf(place.Var)
		for _, arg := range f.Nodes[frame].Pins {
			if isParam && arg.Field.Outside == param {
				f.addSources(sources, f.frameOfPins(frame), arg.Value)
			}
		}
	}
}

// picksItem reports whether an expression takes part of a list. One that reads all of calls(), as a total does,
// leaves no call out, so the model cannot mean another.
func picksItem(e *ir.Expr) (picks bool) {
	e.Tree.Walk(func(term *ir.Term) {
		switch term.Name {
		case "eval.Item", "eval.Index", "eval.Get", "eval.First", "eval.Last", "eval.Find", "eval.Slice":
			picks = true
		}
	})
	return picks
}

// namesakes returns the steps that write a variable, and the others of their name. An offer keeps its own call, but
// a model that has made another like it may mean that one.
func (f *replaceFinder) namesakes(variable frameVar) []int32 {
	step, _ := table.SplitVar(variable.name)
	steps := f.byName[frameVar{variable.frame, step}]
	if name := table.GroupName(step); name != step {
		steps = slices.Concat(steps, f.byName[frameVar{variable.frame, name}])
	}
	return steps
}

// canReplace reports whether a second call can give a variable its value before a pinned step has used the first.
func (f *replaceFinder) canReplace(variable frameVar, pin *sharedPin) bool {
	name, part := table.SplitVar(variable.name)
	writers := f.byName[frameVar{variable.frame, name}]
	if len(writers) == 0 {
		return false // it is a parameter
	}
	if part == table.KeepErr || part == table.KeepFailedArgs {
		return true // a step that fails stays on offer
	}
	// One tool of a selector that succeeds has not used the value for the others.
	user := int32(0)
	if len(pin.steps) == 1 {
		user = pin.Lead
	}
	others := slices.DeleteFunc(slices.Clone(f.namesakes(variable)), func(step int32) bool { return step == user })
	if len(others) == 0 || len(others) == 1 && !f.paths.mayRecur(others[0]) {
		return false
	}
	start := lists.FlatMap(writers, func(writer int32) []int32 { return f.openedWith(writer, pin.Lead) })
	return f.paths.reach(start, others, user)
}

// openedWith returns the vertices that a call of writer can open when it leads towards step.
func (f *replaceFinder) openedWith(writer, step int32) []int32 {
	node := &f.Table.Nodes[writer]
	leading := f.branchTowards(writer, step)
	if leading < 0 {
		return f.paths.afterSuccess(nil, writer)
	}
	opened := f.paths.afterAnyBranch(nil, writer)
	for i := range node.Branches {
		if i == leading || f.forkOf(writer).together(leading, i) {
			opened = append(opened, node.Branches[i].Targets...)
		}
	}
	return opened
}

// branchTowards returns the branch of writer in which step is written, or -1 if the step is outside them or a goto
// may lead to it.
func (f *replaceFinder) branchTowards(writer, step int32) int {
	nodes := f.Table.Nodes
	for n := step; n != 0 && !f.paths.jumpedTo.Has(n); n = nodes[n].Parent {
		if nodes[n].Parent == writer {
			return soleBranchTo(nodes[writer].Branches, n)
		}
	}
	return -1
}

func soleBranchTo(branches []table.Branch, target int32) int {
	leads := func(b table.Branch) bool { return slices.Contains(b.Targets, target) }
	first := slices.IndexFunc(branches, leads)
	if slices.ContainsFunc(branches[first+1:], leads) {
		return -1
	}
	return first
}

// fork answers which of a step's branches can be taken together.
type fork struct {
	branches []table.Branch
	place    []int // by branch: its condition's index in the solver
	size     int
	solver   *cases.Solver
}

func (f *replaceFinder) forkOf(step int32) *fork {
	if known := f.forks[step]; known != nil {
		return known
	}
	k := &fork{branches: f.Table.Nodes[step].Branches}
	var conditions []*ir.Expr
	for _, branch := range f.Nodes[step].Branches {
		k.place = append(k.place, len(conditions))
		if branch.When != nil {
			conditions = append(conditions, branch.When)
		}
	}
	k.size, k.solver = len(conditions), cases.New(conditions)
	f.forks[step] = k
	return k
}

// maxSolvedBranches keeps the questions about one step from growing with the square of its branches.
const maxSolvedBranches = 64

func (k *fork) together(i, j int) bool {
	a, b := &k.branches[i], &k.branches[j]
	switch {
	case a.Else && b.When != nil, b.Else && a.When != nil:
		return false
	case a.When == nil || b.When == nil || k.size > maxSolvedBranches:
		return true
	}
	want := slices.Repeat([]cases.Truth{cases.Either}, k.size)
	want[k.place[i]], want[k.place[j]] = cases.True, cases.True
	return k.solver.Possible(want)
}
