package table

import (
	"sync"
	"time"
)

// Flow is a tool that is a graph of calls.
type Flow struct {
	Name        string
	Fingerprint string // changes with anything that bears on a recorded run, in the flows that it calls too
	Body        *FlowBlock
}

// FlowBlock is the body of a flow, of an arm, of an each or of an on error.
type FlowBlock struct {
	Binds  string     // the name of an each's item, or "err"
	Nodes  []FlowNode // each after those that it waits for
	Result int32      // the node that gives its value
	Type   *Type      // nil if the value needs no check

	indexOnce sync.Once
	index     map[string]int32
}

// FlowKind says what a node does.
type FlowKind uint8

// The kinds of node.
const (
	FlowValue FlowKind = iota
	FlowCall
	FlowRoute
	FlowEach
	FlowBypassed // a value that stands in for other work
	FlowDisabled // null, with no events
)

// FlowNode is one piece of work.
type FlowNode struct {
	Name     string // unique in its block; empty for a value that has no name, and so no events
	Unnamed  bool   // Name is made up, and no expression reads it
	ID       string // what events call it, where that is not Name
	Title    string
	Function string // what events call its kind, where the source says

	Kind    FlowKind
	Waits   int32     // for how many nodes of its block
	Outer   []FlowRef // what else it waits for
	Feeds   []int32   // the nodes of its block that wait for it
	When    *Expr
	Gathers bool // it has a with, which may be empty
	With    []Pin
	Value   *Expr // for FlowEach, the list
	Type    *Type // that a bypass is checked against, which fills in its defaults
	Tool    int32
	Args    []Pin
	Arms    []FlowArm
	Body    *FlowBlock // of an each
	Limit   int32      // of an each's items at a time

	Repeatable bool // a call that does no harm if it is made twice
	Retries    int32
	Backoff    time.Duration
	Timeout    time.Duration
	OnError    *FlowBlock
}

// FlowRef names a node of the block that is Up levels out.
type FlowRef struct{ Up, Node int32 }

// FlowArm is an arm of a route.
type FlowArm struct {
	Label string
	When  *Expr // nil for else
	Body  *FlowBlock
}

// maxScanned is the size of block up to which a scan is quicker than a map.
const maxScanned = 12

// Find returns the index of the node that expressions read by a name.
func (b *FlowBlock) Find(name string) (int32, bool) {
	if len(b.Nodes) <= maxScanned {
		for i := range b.Nodes {
			if node := &b.Nodes[i]; node.Name == name && !node.Unnamed {
				return int32(i), true
			}
		}
		return 0, false
	}
	b.indexOnce.Do(func() {
		b.index = make(map[string]int32, len(b.Nodes))
		for i := range b.Nodes {
			if node := &b.Nodes[i]; !node.Unnamed {
				b.index[node.Name] = int32(i)
			}
		}
	})
	i, ok := b.index[name]
	return i, ok
}
