package ir

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/runtime/table"
)

// Tree is a checked tree, as it was written: its sub-trees are named, not copied in.
type Tree struct {
	Package    *Package
	Name       string
	Doc        string
	Span       grammar.Span
	Params     *Type   // a record
	Nodes      []*Node // the body first, and each node after its parent
	Assertions []*Assertion
	Size       int  // its nodes, with its sub-trees copied in
	Links      int  // likewise, the pairs of a node and one that it can open
	Broken     bool // a mistake has left part of it out, so nothing can be proved of it
}

// MaxTreeNodes bounds a tree's Size, which could otherwise double with each level of sub-trees.
const MaxTreeNodes = 250_000

// Node is a step, a block, a use of another tree or a place to finish. See table.Node for most of its fields.
type Node struct {
	Kind       table.NodeKind
	Tree       *Tree
	Index      int // in Tree.Nodes
	Name       string
	Group      string
	Key        string
	Span       grammar.Span
	Decl       grammar.Span // where its name is declared: after "as", or as that of its tool or tree
	Parent     *Node
	AfterError bool // its parent's failure opens it, so the parent's Always do not apply
	Broken     bool // a mistake has left out one of its branches

	Tool     *Tool
	Standing bool
	Hidden   bool
	Pins     []Pin
	Needs    []*Need
	Requires []Require
	Confirm  *Confirm
	Limit    int
	Rules    []*Rule // of the tree, if this is its body; or one that holds a step's keyed guards
	Watched  string
	Keep     table.Keep
	Reads    table.Reads
	Binds    bool

	ForGood bool // a Done that ends the whole walk, and leaves every standing step behind

	Callee *Tree // of a Subtree
	Then   *Node // the block that opens where Callee may finish

	Prompts  []PromptUse
	Always   []*Node
	Branches []*Branch
	OnError  []*Branch
}

// Branch opens its targets, and sets its label, when it holds.
type Branch struct {
	Span    grammar.Span // zero for an implied done
	Label   string
	When    *Expr
	Else    bool
	Targets []*Node
}

// Pin gives a value to an argument or a parameter.
type Pin struct {
	Field *Field
	Value *Expr
}

// Require is a condition on a call.
type Require struct {
	When   *Expr
	Reason string
}

// PromptUse puts a named prompt, or a template, in force.
type PromptUse struct {
	User   bool
	Prompt *Prompt
	Args   []Pin
	Text   *Expr
}

// Need is met once one of Of has succeeded, with Label if there is one, and none of Since has been attempted since.
type Need struct {
	Source string
	Span   grammar.Span
	Of     Selector
	Label  string
	Since  Selector
}

// AssertionKind tells the forms of assert apart.
type AssertionKind uint8

// The forms of assert.
const (
	After      AssertionKind = iota // Subject is offered only while Need is met
	NeverAfter                      // Subject is not offered once one of Need.Of has been attempted
	BeforeDone                      // the walk may finish only while Need is met
)

// Assertion is a rule that the compiler proves.
type Assertion struct {
	Kind    AssertionKind
	Source  string
	Span    grammar.Span
	Subject Selector
	Need    *Need
	Key     string // only the calls with the same value of this key count
	KeySpan grammar.Span
}
