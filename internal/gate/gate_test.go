package gate_test

import (
	"errors"
	"slices"
	"testing"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// The tools and nodes of this tree:
//
//	always help { when stuck -> escalate }
//	-> look {
//	  limit 1
//	  always note
//	  good: when ok -> { always help; -> pay; when small -> done for good }
//	  when retry -> goto look
//	  else -> tree sub
//	  on error -> escalate
//	}
const (
	helpTool = iota
	lookTool
	noteTool
	payTool
	escalateTool
)

const (
	body = iota
	help
	helpEscalate
	look
	note
	block
	innerHelp
	pay
	forGood
	sub
	subDone
	afterSub
	lookEscalate
)

func when(name string, targets ...int32) table.Branch {
	return table.Branch{When: &table.Expr{Source: name}, Targets: targets}
}

func to(targets ...int32) table.Branch { return table.Branch{Targets: targets} }

var tree = &table.Tree{Nodes: []table.Node{
	body:         {Kind: table.Block, Always: []int32{help}, Branches: []table.Branch{to(look)}},
	help:         {Tool: helpTool, Standing: true, Branches: []table.Branch{when("stuck", helpEscalate)}},
	helpEscalate: {Tool: escalateTool, Parent: help},
	look: {Tool: lookTool, Limit: 1, Always: []int32{note}, OnError: []table.Branch{to(lookEscalate)}, Branches: []table.Branch{
		{Label: "good", When: &table.Expr{Source: "ok"}, Targets: []int32{block}},
		when("retry", look),
		{Else: true, Targets: []int32{sub}},
	}},
	note:         {Tool: noteTool, Standing: true, Parent: look, Scope: look},
	block:        {Kind: table.Block, Parent: look, Scope: look, Always: []int32{innerHelp}, Branches: []table.Branch{to(pay), when("small", forGood)}},
	innerHelp:    {Tool: helpTool, Standing: true, Parent: block, Scope: block},
	pay:          {Tool: payTool, Parent: block, Scope: block},
	forGood:      {Kind: table.Done, Parent: block, Scope: table.NoScope},
	sub:          {Kind: table.Subtree, Parent: look, Scope: look, Frame: sub, Branches: []table.Branch{to(subDone)}},
	subDone:      {Kind: table.Done, Parent: sub, Scope: look, Frame: sub, Branches: []table.Branch{to(afterSub)}},
	afterSub:     {Kind: table.Done, Parent: look, Scope: look},
	lookEscalate: {Tool: escalateTool, Parent: look},
}}

// answers is a world in which the named conditions hold.
type answers struct {
	holding []string
	failing string
	spent   bool
	entered []int32
}

var errCondition = errors.New("the condition failed")

func (a *answers) Holds(_ int32, branch *table.Branch, unmatched bool) (bool, error) {
	switch {
	case branch.When == nil:
		return unmatched || !branch.Else, nil
	case branch.When.Source == a.failing:
		return false, errCondition
	}
	return slices.Contains(a.holding, branch.When.Source), nil
}

func (a *answers) Spent(int32) bool { return a.spent }

func (a *answers) Enter(subtree int32) error {
	a.entered = append(a.entered, subtree)
	return nil
}

func TestRoute(t *testing.T) {
	var route gate.Route // one for all, since a walk uses its own again and again
	for name, c := range map[string]struct {
		world           answers
		opened, entered []int32
		labels          []string
		err             error
	}{
		"a block opens its own branches": {world: answers{holding: []string{"ok", "small"}}, opened: []int32{block, pay, forGood}, labels: []string{"good"}},
		"every branch that holds":        {world: answers{holding: []string{"ok", "retry"}}, opened: []int32{block, pay, look}, labels: []string{"good"}},
		"else, into a sub-tree":          {opened: []int32{sub, subDone, afterSub}, entered: []int32{sub}},
		"a spent step counts as false":   {world: answers{holding: []string{"retry"}, spent: true}, opened: []int32{sub, subDone, afterSub}, entered: []int32{sub}},
		"a failure takes no branch":      {world: answers{holding: []string{"ok"}, failing: "retry"}, err: errCondition},
	} {
		err := route.Follow(tree, look, tree.Nodes[look].Branches, &c.world)
		if !errors.Is(err, c.err) || !slices.Equal(route.Opened, c.opened) || !slices.Equal(route.Labels, c.labels) || !slices.Equal(c.world.entered, c.entered) {
			t.Errorf("%s: opened %v with the labels %v, entered %v, and gave %v", name, route.Opened, route.Labels, c.world.entered, err)
		}
		for n := range int32(len(tree.Nodes)) {
			if route.Has(n) != slices.Contains(c.opened, n) {
				t.Errorf("%s: Has(%d) is %t", name, n, route.Has(n))
			}
		}
	}
}

func wantSteps(t *testing.T, at *gate.Position, want ...int32) {
	t.Helper()
	if got := slices.Collect(at.Steps(tree)); !slices.Equal(got, want) {
		t.Fatalf("the steps are %v, want %v", got, want)
	}
	for tool := range int32(escalateTool + 1) {
		first := slices.IndexFunc(want, func(step int32) bool { return tree.Nodes[step].Tool == tool })
		if step, found := at.Find(tree, tool); found != (first >= 0) || found && step != want[first] {
			t.Fatalf("a call of tool %d would be step %d, %t", tool, step, found)
		}
	}
}

func TestPosition(t *testing.T) {
	var route gate.Route
	if err := route.Start(tree, &answers{}); err != nil {
		t.Fatal(err)
	}
	at := &gate.Position{}
	at.Move(tree, body, route.Opened)
	wantSteps(t, at, look, help)

	if at.Move(tree, help, nil) {
		t.Error("a standing step moved the walk with no branch")
	}
	wantSteps(t, at, look, help)

	// A failure adds to the offer, in front, and does not begin the step's standing tools.
	at.Widen([]int32{lookEscalate})
	at.Widen([]int32{lookEscalate})
	wantSteps(t, at, lookEscalate, look, help)

	at.Move(tree, look, []int32{block, pay})
	wantSteps(t, at, pay, innerHelp, note, help)

	// A step that takes no branch leaves the walk in its scope.
	at.Move(tree, pay, nil)
	wantSteps(t, at, innerHelp, note, help)

	at.Move(tree, help, []int32{helpEscalate})
	wantSteps(t, at, helpEscalate, help)

	at.Move(tree, pay, []int32{forGood})
	wantSteps(t, at)
}

func TestOnlyTheOutermostDoneEnds(t *testing.T) {
	for n := range tree.Nodes {
		if got := gate.Ends(&tree.Nodes[n]); got != (n == forGood || n == afterSub) {
			t.Errorf("Ends of node %d is %t", n, got)
		}
	}
}

func TestFacts(t *testing.T) {
	const (
		test, edit, merge         = 0, 1, 2
		passed, tested, attempted = 0, 1, 2
	)
	needsPassed := table.Need{Source: "test.passed since edit", Facts: []int32{passed}}
	rules := &table.Tree{
		Facts: []table.Fact{passed: {Label: "passed"}, tested: {}, attempted: {Attempt: true}},
		Nodes: []table.Node{
			test:  {Sets: []int32{passed, tested}, Clears: []int32{passed}},
			edit:  {Sets: []int32{attempted}, Clears: []int32{passed}},
			merge: {Needs: []table.Need{{Facts: []int32{tested}}, needsPassed}},
		},
	}
	after := &table.Assertion{Nodes: []int32{merge}, Need: needsPassed}
	never := &table.Assertion{Nodes: []int32{test}, Need: table.Need{Facts: []int32{attempted}}, Never: true}
	var facts gate.Facts
	want := func(holding ...int32) {
		t.Helper()
		mayMerge := slices.Contains(holding, passed)
		if got := slices.Collect(facts.All); !slices.Equal(got, holding) || mayMerge != (facts.Unmet(&rules.Nodes[merge]) == nil) {
			t.Fatalf("the facts are %v, want %v", got, holding)
		}
		if facts.Forbids(after, merge) == mayMerge || facts.Forbids(never, test) != slices.Contains(holding, attempted) || facts.Forbids(after, edit) {
			t.Fatalf("with the facts %v, an assertion forbids the wrong steps", holding)
		}
	}
	facts.Attempt(rules, test)
	want()
	facts.Succeed(rules, test, []string{"slow"})
	want(tested)
	facts.Succeed(rules, test, []string{"passed"})
	want(passed, tested)
	facts.Attempt(rules, test)
	want(tested)
	facts.Succeed(rules, test, []string{"passed"})
	facts.Attempt(rules, edit)
	want(tested, attempted)
}

func TestBits(t *testing.T) {
	var set gate.Bits
	set.Remove(500)
	for _, n := range []int32{200, 0, 64, 63} {
		if !set.Add(n) || set.Add(n) {
			t.Errorf("%d was not new just once", n)
		}
	}
	set.Remove(64)
	if got := slices.Collect(set.All); !slices.Equal(got, []int32{0, 63, 200}) || set.Has(64) || set.Has(1000) {
		t.Errorf("the set is %v", got)
	}
}
