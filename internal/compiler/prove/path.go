package prove

import (
	"fmt"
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
	Exact bool // the gate has replayed the path; otherwise it may be impossible
}

// Ending is how a call on a path ends.
type Ending uint8

// The endings of a call.
const (
	Succeeds Ending = iota
	Fails
	IsDenied
)

// Call is one call on a path.
type Call struct {
	Step   int32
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
	for _, call := range path.Calls {
		line := p.nameOf(call.Step) + " " + [...]string{"succeeds", "fails", "is denied"}[call.Ending] + describeGiven(call.Given)
		if call.Breaks {
			line += ", and one of its conditions fails"
		}
		if p.tree.Nodes[call.Step].Hidden {
			line += " (once it has been found)"
		}
		lines = append(lines, line)
	}
	last := "the walk may finish"
	if p.tree.Nodes[path.Node].Kind == table.Step {
		last = p.nameOf(path.Node) + " is offered"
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
		if a.Kind == ir.After {
			d.Helpf("close that path, or hide the step until then with `needs %s`", a.Need.Source)
		}
	} else {
		d.Notef(node.Span, "the walk may finish here")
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
