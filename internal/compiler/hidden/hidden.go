// Package hidden follows the fields that rules hide through a whole program, so that none can reach a model.
//
// The gate takes such a field out of the result that a model gets, but expressions still read it. So each value is given
// marks for the places in it that a hidden field may have reached (value.go), and the marks are followed through
// expressions (terms.go), through trees, agents and flows (bodies.go), and through rules (rules.go). A flow gets its
// results with the fields already taken out. Those places are marked too, so that nothing reads them and finds nil.
//
// What is hidden depends on the trees around a call, so the program is followed from each place where it can be
// started. From one start, a tree or a flow has the marks of all its uses together. Passes repeat until none adds a mark.
//
// It does not see what a tool does with its arguments, and lets a condition test a hidden field.
package hidden

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Findings say how hidden fields change the types in a program's tables. The zero value changes none.
type Findings struct {
	lacking map[**ir.Type]value // by where the type is written, since its uses can share one *ir.Type
	unseen  map[shownTool]value
}

// shownTool is a tool in the walks of a tree, or with nil in those of the whole catalog.
type shownTool struct {
	walk *ir.Tree
	tool *ir.Tool
}

// Checked returns the type that values are checked against at a place, such as &flow.Result. A field that a flow may
// have passed on a record without is optional in it.
func (f *Findings) Checked(place **ir.Type) *ir.Type {
	return withOptional(*place, f.lacking[place].paths())
}

// Shown returns the result type of a tool as a model is told of it in the walks of a tree, or with nil of the catalog.
func (f *Findings) Shown(walk *ir.Tree, tool *ir.Tool) *ir.Type {
	return Without(tool.Result, f.unseen[shownTool{walk, tool}].paths())
}

// checker follows one package's program.
type checker struct {
	Findings
	diags    *diag.List
	reported map[report]bool
	passes   int
	grown    bool // this pass has added a mark

	rules   []*ir.Rule // of the package and those that it imports
	bound   map[*ir.Rule]map[*ir.Tool][]*ir.Clause
	session history // what those rules read
	tools   []*ir.Tool
	starts  map[*ir.Tool]*start // the catalog can start each tool that the program has
}

// start is the program as it is reached from one tree, or from one tool of the catalog.
type start struct {
	*checker
	bodies  []*body
	bodyOf  map[bodyKey]*body
	history history // what the rules of trees read
}

// Check reports where a hidden field could reach a model, and sets ReadsHidden, HoldsHidden and UsesHidden in expressions.
// Rules are those of the package and of all that it imports.
func Check(pkg *ir.Package, rules []*ir.Rule, diags *diag.List) Findings {
	if !slices.ContainsFunc(pkg.WithImports(), hides) {
		return Findings{}
	}
	c := &checker{
		Findings: Findings{lacking: map[**ir.Type]value{}, unseen: map[shownTool]value{}},
		diags:    diags, reported: map[report]bool{}, grown: true,
		rules: rules, bound: map[*ir.Rule]map[*ir.Tool][]*ir.Clause{}, session: history{}, starts: map[*ir.Tool]*start{},
	}
	var walks []*start
	for _, tree := range pkg.Trees {
		s := c.newStart()
		s.enter(bodyKey{walk: tree, tree: tree}, nil, nil)
		walks = append(walks, s)
	}
	for _, tool := range pkg.Tools {
		c.addTool(tool)
	}
	for c.grown {
		c.passes, c.grown = c.passes+1, false
		for _, s := range walks {
			s.pass()
		}
		for _, tool := range c.tools {
			s := c.starts[tool]
			c.noteUnseen(nil, tool, s.call(nil, tool, "", nil))
			s.pass()
		}
	}
	return c.Findings
}

func hides(pkg *ir.Package) bool {
	for _, clause := range ir.ClausesOf(slices.Concat(pkg.Rules, lists.FlatMap(pkg.Trees, rulesOf))...) {
		if clause.Kind == table.ClauseHide {
			return true
		}
	}
	return false
}

func rulesOf(tree *ir.Tree) []*ir.Rule {
	if tree == nil || len(tree.Nodes) == 0 {
		return nil
	}
	return tree.Nodes[0].Rules
}

func (c *checker) newStart() *start {
	return &start{checker: c, bodyOf: map[bodyKey]*body{}, history: history{}}
}

func (c *checker) addTool(tool *ir.Tool) {
	if c.starts[tool] == nil {
		c.starts[tool], c.tools, c.grown = c.newStart(), append(c.tools, tool), true
	}
}

func (s *start) pass() {
	for i := 0; i < len(s.bodies); i++ { //nolint:intrange // the list grows
		s.bodies[i].follow()
	}
}

// grow adds marks to a value that outlasts the pass.
func (c *checker) grow(v, more value) value {
	joined := join(v, more)
	c.grown = c.grown || len(joined) > len(v)
	return joined
}

func (c *checker) growIn(values map[string]value, name string, more value) {
	if len(more) > 0 {
		values[name] = c.grow(values[name], more)
	}
}

func (c *checker) noteUnseen(walk *ir.Tree, tool *ir.Tool, out value) {
	if key := (shownTool{walk, tool}); len(out) > 0 {
		c.unseen[key] = join(c.unseen[key], out)
	}
}

// noteChecked records a value that is checked against the type at a place.
func (c *checker) noteChecked(place **ir.Type, v value) {
	if lacking := v.lacking(); len(lacking) > 0 {
		c.lacking[place] = join(c.lacking[place], lacking)
	}
}

// evaluate returns the value of an expression, which may be nil or have a mistake.
func (c *checker) evaluate(e *ir.Expr, in scope) value {
	if e == nil || e.Tree == nil || len(e.Reads) == 0 {
		return nil
	}
	run := evaluation{scope: in, locals: map[string]value{}}
	v := run.term(e.Tree)
	e.ReadsHidden = e.ReadsHidden || len(run.read) > 0
	e.HoldsHidden = e.HoldsHidden || len(v.present()) > 0
	e.UsesHidden = e.UsesHidden || e.HoldsHidden || run.uses
	c.refuseRead(e, run.missed)
	return v
}

// record returns the record that pins make.
func (c *checker) record(pins []ir.Pin, in scope) (v value) {
	for _, pin := range pins {
		v = join(v, c.evaluate(pin.Value, in).under(member(pin.Field.Outside)))
	}
	return v
}
