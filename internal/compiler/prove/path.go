package prove

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Path shows how an assertion is broken: after its calls Node is on offer, although the assertion forbids that.
type Path struct {
	Start []Given // for the branches at the start of the tree
	Calls []Call
	Node  int32
	Last  About  // the call at Node
	Key   string // the assertion's
	Exact bool   // the gate has replayed the path; otherwise it may be impossible
}

// Ending is how a call on a path ends.
type Ending uint8

// The endings of a call.
const (
	Succeeds Ending = iota
	Fails
	IsDenied
	IsRefused // by a rule whose reason prints from a fetched result
	Starts    // an agent or a flow, whose end is a later Call
)

// About is what rules see in a call. It is zero in a proof that does not go by them.
type About struct {
	Inner   *ir.Tool // the tool that is called, if the step's agent or flow makes the call
	Keying  Keying
	Reveals []string // the fetched tools whose results the model is shown
}

func (c *call) about() (about About) {
	if c == nil {
		return about
	}
	if c.inner {
		about.Inner = c.tool
	}
	about.Keying, about.Reveals = c.keying, c.reveals
	return about
}

// Call is one call on a path.
type Call struct {
	Step int32
	About
	Ending Ending
	Breaks bool // evaluating one of its conditions gives an error, so no branch is taken
	Given  []Given
}

// Given holds values under which the branches of one node turn out as a path needs.
type Given struct {
	Node   int32
	Text   string // in words, and only what the path depends on
	Values map[ir.Place]jsonv.Value
}

// maxShownLines keeps the report of a very long path readable. Its middle is left out.
const maxShownLines = 60

// Lines describes a path, with a line for each call and then one for the breach.
func (p *Prover) Lines(path *Path) (lines []string) {
	if given := describeGiven(path.Start); given != "" {
		lines = append(lines, "the walk starts"+given)
	}
	describe := func(step int32, about About, verb string) string {
		line := p.nameOf(step) + " " + verb
		if about.Inner != nil {
			line = "within " + p.nameOf(step) + ", " + about.Inner.Name + " " + verb
		}
		return line + [...]string{SameKey: " for this " + path.Key, OtherKey: " for another " + path.Key}[about.Keying]
	}
	for _, call := range path.Calls {
		line := describe(call.Step, call.About, [...]string{"succeeds", "fails", "is denied", "is refused", "starts"}[call.Ending]) + describeGiven(call.Given)
		if call.Reveals != nil && call.Ending != IsDenied {
			line += ", and the reason prints from " + strings.Join(call.Reveals, " and ")
		}
		if call.Breaks {
			line += ", and one of its conditions fails"
		}
		if p.tree.Nodes[call.Step].Hidden && call.Inner == nil {
			line += " (once it has been found)"
		}
		lines = append(lines, line)
	}
	last := "the walk may finish"
	if path.Last.Keying != NoKey {
		last = describe(path.Node, path.Last, "may run")
	} else if p.tree.Nodes[path.Node].Kind == table.Step {
		last = describe(path.Node, path.Last, "is offered")
	}
	if len(lines) == 0 {
		last += " at the start"
	}
	return append(lines, last)
}

func describeGiven(given []Given) string {
	var texts []string
	for _, g := range given {
		if g.Text != "" {
			texts = append(texts, g.Text)
		}
	}
	if len(texts) == 0 {
		return ""
	}
	return " with " + strings.Join(texts, " and ")
}

func (p *Prover) describe(path *Path) string { return strings.Join(p.Lines(path), "; then ") }

func (p *Prover) report(a *ir.Assertion, path *Path, diags *diag.List) {
	d := diags.Errorf(diag.BrokenAssertion, a.Span, "assertion does not hold in tree %s: %s", p.tree.Name, a.Source)
	var b strings.Builder
	if path.Exact {
		b.WriteString("the shortest path that breaks it:")
	} else {
		b.WriteString("a path that may break it:")
	}
	lines := p.Lines(path)
	for i, line := range lines {
		switch fromEnd := len(lines) - i; {
		case i < maxShownLines/2 || fromEnd <= maxShownLines/2:
			fmt.Fprintf(&b, "\n  %d. %s", i+1, line)
		case i == maxShownLines/2:
			b.WriteString("\n  ...")
		}
	}
	d.Notes = append(d.Notes, diag.Note{Message: b.String()})
	if node := p.source.Nodes[path.Node]; node.Kind == table.Step {
		d.Notef(node.Span, "%s is offered here", p.nameOf(path.Node))
		p.advise(d, a, path)
	} else {
		d.Notef(node.Span, "the walk may finish here")
	}
}

// advise says what would close a path that ends at a step.
func (p *Prover) advise(d *diag.Diagnostic, a *ir.Assertion, path *Path) {
	node, per := p.source.Nodes[path.Node], ""
	tool := cmp.Or(path.Last.Inner, node.Tool)
	if a.Key != "" {
		per = " per " + a.Key
	}
	if a.Key != "" && len(node.Pins) > 0 && path.Last.Inner == nil {
		d.Notes = append(d.Notes, diag.Note{Message: "a pin proves two keys equal only if it copies the earlier call's argument, " +
			"as in `" + a.Key + ": args." + a.Key + "`, or if both are pinned to one parameter of the tree"})
	}
	treeIsEnough := a.Key == "" && path.Last.Inner == nil && !slices.ContainsFunc(path.Calls, func(c Call) bool { return c.Reveals != nil })
	switch {
	case a.Kind == ir.After && treeIsEnough:
		d.Helpf("close that path, or hide the step until then with `needs %s`", a.Need.Source)
	case a.Kind == ir.After:
		d.Helpf("close that path, or add `rule %s { needs %s%s }`", tool.Name, a.Need.Source, per)
	case !treeIsEnough && !strings.Contains(a.Need.Source, " since "):
		d.Helpf("close that path, or add `rule %s { until %s%s }`", tool.Name, a.Need.Source, per)
	}
}

// nameOf returns what a message calls a node.
func (p *Prover) nameOf(n int32) string {
	node := p.source.Nodes[n]
	switch {
	case n == 0:
		return "tree " + p.tree.Name
	case node.Kind == table.Step && node.Name != node.Tool.Name:
		return node.Tool.Name + " as " + node.Name
	case node.Name == "":
		return "this block"
	}
	return node.Name
}
