package table

import (
	"slices"
	"strings"
)

// Tree is a tree with its sub-trees copied in, so that a walk's position needs no stack.
// Tables name a node by its index in Nodes. Node 0 is the tree's body.
type Tree struct {
	Name        string
	Description string
	Inner       bool    // it is here only for an agent, and has no name of its own in this package
	Params      *Type   // a record
	Tools       []int32 // every tool that it can offer, ascending
	Nodes       []Node
	Facts       []Fact
	Assertions  []Assertion
}

// NoScope is the Scope of a `done for good`, where not even the tree's body applies.
const NoScope = -1

// NodeKind tells steps from the nodes that only group them.
type NodeKind uint8

// The kinds of node.
const (
	Step    NodeKind = iota
	Block            // opens its branches as soon as it is opened
	Subtree          // a block that binds Pins to Params and starts a new frame of variables
	Done             // the walk may finish; in a sub-tree, it opens the caller's branches
)

// Node is a step, a block, the body of a sub-tree or a place to finish.
type Node struct {
	Kind   NodeKind
	Name   string // what expressions call it
	Group  string // what nested expressions call whichever step of "a | b" was called
	Key    string // tells it from the other nodes with its Parent, where Name does not
	Parent int32  // the node in whose body it is written
	Scope  int32  // the nearest enclosing node whose Always or Prompts apply here, or NoScope
	Frame  int32  // the Subtree node whose variables it uses, or 0

	Tool     int32
	Standing bool  // declared by always or discover: it moves the walk only if one of its branches is taken
	Hidden   bool  // declared by discover
	Params   *Type // of a Subtree
	Pins     []Pin
	Needs    []Need
	Requires []Require
	Confirm  *Confirm // overrides the tool's own
	Rules    *Rules   // of the tree whose body it is, or of a step's guards that have a key
	Watched  string   // what rules call it, if any tells it from its tool's other steps
	Limit    int32
	Keep     Keep
	Reads    Reads    // the variables of Keep that are read only in part
	Binds    bool     // an offer reads the call of this step that led to it, and keeps that call when a later one comes
	Replaces []PinRef // the pins to which a call of this step can give another value
	Sets     []int32  // the facts that a success establishes
	Clears   []int32  // the facts that an attempt withdraws

	Prompts  []PromptUse
	Always   []int32 // standing steps, in the order of their tools
	Branches []Branch
	OnError  []Branch
}

// Pin returns the node's pin on an argument, or nil.
func (n *Node) Pin(argument string) *Pin {
	for i := range n.Pins {
		if n.Pins[i].Name == argument {
			return &n.Pins[i]
		}
	}
	return nil
}

// Branch opens its targets, and sets its label, when it holds.
type Branch struct {
	Label   string
	When    *Expr
	Else    bool
	Targets []int32
}

// Pin gives a value to an argument or a parameter.
type Pin struct {
	Name  string // the field's outside name
	Value *Expr

	// Public says that nothing of the walk's parameters or of a hidden field goes into the value, so a refusal may show it.
	Public bool
	// Hidden says that a hidden field goes into it. A call may not name it even rightly, or a model could guess at it.
	Hidden bool
	// Lead is zero unless later calls can replace the value before the step runs. It is then the first of the
	// steps that share this pin, as the tools of one selector do.
	Lead int32
}

// HidesPin reports whether a pin on the tool keeps its argument from the model. One whose value can be replaced
// does not, unless the tool only reads: the model has to say which value it means.
func (t *Tool) HidesPin(pin *Pin) bool { return pin.Lead == 0 || t.ReadOnly }

// PinRef names a pin whose value can be replaced, by its Lead and its Name.
type PinRef struct {
	Lead int32
	Name string
}

// Require is a condition on a call.
type Require struct {
	When   *Expr
	Reason string
}

// PromptUse puts a prompt in force.
type PromptUse struct {
	User   bool    // a user prompt, not a system prompt
	Prompt *Prompt // with Args, or else
	Args   []Pin
	Text   *Expr // a template that reads the tree's variables
}

// Keep says what later expressions read of a step.
type Keep uint8

// What a walk can keep of a step.
const (
	KeepOut Keep = 1 << iota
	KeepArgs
	KeepCalls
	KeepErr
	KeepFailedArgs
)

// Var returns the name of the variable that holds this part of a step.
func (k Keep) Var(step string) string {
	switch k {
	case KeepArgs:
		return step + ".args"
	case KeepErr:
		return step + ".err"
	case KeepFailedArgs:
		return step + ".failed_args"
	case KeepCalls:
		return step + ".calls"
	}
	return step
}

// Vars returns the variables that hold this part of a step with a Node.Name and a Node.Group.
func (k Keep) Vars(name, group string) []string {
	if group == "" || k == KeepCalls {
		return []string{k.Var(name)}
	}
	return []string{k.Var(name), k.Var(group)}
}

// Parts yields each part that k has.
func (k Keep) Parts(yield func(Keep) bool) {
	for part := KeepOut; part <= KeepFailedArgs; part <<= 1 {
		if k&part != 0 && !yield(part) {
			return
		}
	}
}

// SplitVar undoes Keep.Var. The step may be given by its Node.Group.
func SplitVar(variable string) (step string, part Keep) {
	step, suffix, _ := strings.Cut(variable, ".")
	switch suffix {
	case "args":
		return step, KeepArgs
	case "err":
		return step, KeepErr
	case "failed_args":
		return step, KeepFailedArgs
	case "calls":
		return step, KeepCalls
	}
	return step, KeepOut
}

// GroupName returns the name of the steps in a Node.Group, which is that name and a number. Any other name
// stands for itself.
func GroupName(group string) string {
	name, _, _ := strings.Cut(group, " ")
	return name
}

// ParamVar returns the name of the variable that holds a tree's parameter.
func ParamVar(name string) string { return "$" + name }

// ParamOf undoes ParamVar, and reports whether the variable holds a parameter.
func ParamOf(variable string) (string, bool) { return strings.CutPrefix(variable, ParamVar("")) }

// Fact is one bit of a walk's past, such as "run_tests set passed, with no edit since".
type Fact struct {
	Label   string // a success establishes it only along with this label
	Attempt bool   // an attempt is enough to establish it
}

// Need is met while any of its facts holds.
type Need struct {
	Source string
	Facts  []int32
}

// Assertion says that Nodes are offered only while Need is met or, with Never, only while it is not.
type Assertion struct {
	Source string
	Nodes  []int32
	Need   Need
	Never  bool
	// Rules is set if the assertion has a key or rests on rules. It restates the assertion as one clause, by which the
	// gate judges the calls at Nodes and within them, in place of Need.
	Rules *Rules
}

// IsAbout reports whether a node is one of Nodes.
func (a *Assertion) IsAbout(node int32) bool {
	_, found := slices.BinarySearch(a.Nodes, node)
	return found
}

// Clause returns the one clause of Rules.
func (a *Assertion) Clause() *Clause { return &a.Rules.List[0].Clauses[0] }
