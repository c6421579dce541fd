package tables

import (
	"crypto/sha256"
	"encoding/hex"
	"strconv"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// flowLayout lays out one flow.
type flowLayout struct {
	flattener
	places     map[*ir.FlowNode]flowPlace
	repeatable map[*ir.Tool]bool
}

type flowPlace struct{ depth, index int32 }

// addFlow fills in a flow's row, and first those of the flows that it calls, whose fingerprints its own covers.
func (t *Tables) addFlow(tool *ir.Tool) {
	id := t.toolID(tool)
	if t.Program.Tools[id].Flow != nil || tool.Flow.Body == nil {
		return
	}
	row := &table.Flow{Name: tool.Name}
	t.Program.Tools[id].Flow = row
	row.Body = t.newFlowLayout().block(tool.Flow.Body, 0)

	f := t.newFingerprinter()
	f.flowTool(&t.Program.Tools[id])
	f.flowBlock(t.Program, row.Body)
	sum := sha256.Sum256(f.text)
	row.Fingerprint = hex.EncodeToString(sum[:8])
}

func (t *Tables) newFlowLayout() *flowLayout {
	return &flowLayout{flattener: flattener{Tables: t}, places: map[*ir.FlowNode]flowPlace{}, repeatable: map[*ir.Tool]bool{}}
}

func (l *flowLayout) block(source *ir.FlowBlock, depth int32) *table.FlowBlock {
	if source == nil {
		return nil
	}
	block := &table.FlowBlock{Binds: source.Binds, Nodes: make([]table.FlowNode, len(source.Nodes))}
	if source.Check != nil {
		block.Type = l.checked(&source.Check)
	}
	for i, node := range source.Nodes {
		l.places[node] = flowPlace{depth, int32(i)}
	}
	block.Result = l.places[source.Result].index
	for i, node := range source.Nodes {
		row := &block.Nodes[i]
		l.node(row, node, depth)
		for _, need := range node.Needs {
			if at := l.places[need]; at.depth < depth {
				row.Outer = append(row.Outer, table.FlowRef{Up: depth - at.depth, Node: at.index})
			} else {
				row.Waits++
				block.Nodes[at.index].Feeds = append(block.Nodes[at.index].Feeds, int32(i))
			}
		}
	}
	return block
}

func (l *flowLayout) node(row *table.FlowNode, n *ir.FlowNode, depth int32) {
	*row = table.FlowNode{
		Name: n.Name, Unnamed: n.Unnamed, ID: n.ID, Title: n.Title, Function: n.Function, Kind: n.Kind,
		When: l.Expr(n.When), Gathers: n.Gathers, With: l.pins(n.With), Value: l.namedValue(n.Value), Args: l.pins(n.Args),
		Body: l.block(n.Body, depth+1), Limit: int32(n.Limit),
		Retries: int32(n.Retries), Backoff: n.Backoff, Timeout: n.Timeout, OnError: l.block(n.OnError, depth+1),
	}
	for _, arm := range n.Arms {
		row.Arms = append(row.Arms, table.FlowArm{Label: arm.Label, When: l.Expr(arm.When), Body: l.block(arm.Body, depth+1)})
	}
	if n.Kind == table.FlowBypassed {
		row.Type = l.checked(&n.Type)
	}
	if n.Tool == nil {
		return
	}
	if _, known := l.repeatable[n.Tool]; !known {
		l.repeatable[n.Tool] = n.Tool.Repeatable()
	}
	row.Tool, row.Repeatable = l.toolID(n.Tool), l.repeatable[n.Tool]
	if n.Tool.Flow != nil {
		l.addFlow(n.Tool)
	}
}

// flowBlock covers what decides a run's steps, their keys and their arguments. Wording does not change it.
func (f *fingerprinter) flowBlock(p *table.Program, block *table.FlowBlock) {
	if block == nil {
		f.numbers(-1)
		return
	}
	f.words(block.Binds)
	f.numbers(int32(len(block.Nodes)), block.Result)
	f.typ(block.Type)
	for i := range block.Nodes {
		node := &block.Nodes[i]
		f.words(node.Name, node.Backoff.String(), node.Timeout.String(), strconv.FormatBool(node.Repeatable), strconv.FormatBool(node.Gathers))
		f.numbers(int32(node.Kind), node.Limit, node.Retries, int32(len(node.With)), int32(len(node.Args)), int32(len(node.Arms)))
		f.numbers(node.Feeds...)
		for _, ref := range node.Outer {
			f.numbers(ref.Up, ref.Node)
		}
		f.exprs(node.When, node.Value)
		if node.Type != nil {
			f.typ(node.Type)
		}
		for _, pins := range [][]table.Pin{node.With, node.Args} {
			for _, pin := range pins {
				f.words(pin.Name)
				f.exprs(pin.Value)
			}
		}
		if node.Kind == table.FlowCall {
			f.flowTool(&p.Tools[node.Tool])
		}
		for _, arm := range node.Arms {
			f.exprs(arm.When)
			f.flowBlock(p, arm.Body)
		}
		f.flowBlock(p, node.Body)
		f.flowBlock(p, node.OnError)
	}
}

func (f *fingerprinter) flowTool(tool *table.Tool) {
	f.words(tool.Name, strconv.FormatBool(tool.Confirm.Needed))
	f.exprs(tool.Confirm.When)
	f.typ(tool.Params)
	f.result(tool)
	if tool.Flow != nil {
		f.words(tool.Flow.Fingerprint, tool.Timeout.String())
	}
}

func (f *fingerprinter) exprs(exprs ...*table.Expr) {
	for _, e := range exprs {
		if e != nil {
			f.expr(e)
		}
		f.numbers()
	}
}
