package learn

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// Proofs keep a model's branch from breaking an assertion. The rules here keep it from getting round a guard.
// They are applied at every compilation, so a guard that is added later also holds against older proposals.

// vetProposal refuses the constructs that a model has no safe use for.
func (l *Learner) vetProposal(it *item) (err error) {
	refuse := func(why string) {
		if err == nil {
			err = errors.New("a proposed branch cannot " + why)
		}
	}
	grammar.Inspect(it.decl, func(node any) bool {
		switch node := node.(type) {
		case *grammar.Rule:
			refuse("hold a rule")
		case *grammar.Confirm:
			refuse("have confirm")
		case *grammar.PromptUse:
			refuse("have a prompt")
		case *grammar.SubTree:
			refuse("use another tree")
		case *grammar.Branch:
			if node.Label != nil {
				refuse("set a label, since needs and assertions rely on labels")
			}
		case *grammar.Step:
			if slices.ContainsFunc(node.Tools.Picks, func(pick *grammar.Pick) bool { return pick.Name == nil }) {
				refuse("use * or a tag; name each tool")
			}
		}
		return err == nil
	})
	return err
}

// weakening returns, by id, what is wrong with each of the models' entries that gets round a guard.
func (l *Learner) weakening(b *built) map[string]error {
	found := map[string]error{}
	if slices.ContainsFunc(b.active, func(r *record) bool { return r.Code != Code{} }) {
		found = b.standingIn()
	}
	if !slices.ContainsFunc(b.active, func(r *record) bool { return r.ByModel }) {
		return found
	}
	// Every tree is looked at, since one may use the extended one and have guards of its own.
	for _, tree := range b.compiled.Layout.Trees {
		g := newGuards(b, tree)
		for n, node := range tree.Nodes {
			if r := g.proposer(node.Span); r != nil && found[r.ID] == nil {
				if err := g.check(int32(n), l); err != nil {
					found[r.ID] = err
				}
			}
		}
		for _, branch := range tree.Branches {
			if r := g.proposer(branch.Span); r != nil && branch.When != nil && branch.When.CanFail {
				found[r.ID] = fmt.Errorf("`%s` can fail, which would stop the step's other branches too; use a plainer condition", branch.When.Source)
			} else if r != nil && branch.When != nil && branch.When.UsesHidden {
				found[r.ID] = usesHidden(branch.When)
			}
		}
	}
	return found
}

// guards is what the host has put in one tree.
type guards struct {
	*built
	tree  *tables.Tree
	steps map[*ir.Tool][]int32
	names map[string]bool // of its steps and blocks
	read  map[string]bool // the steps whose calls its expressions read
}

func newGuards(b *built, tree *tables.Tree) *guards {
	g := &guards{built: b, tree: tree, steps: map[*ir.Tool][]int32{}, names: map[string]bool{tree.Table.Name: true}, read: map[string]bool{}}
	for n, node := range tree.Nodes {
		if g.proposer(node.Span) != nil {
			continue
		}
		g.names[node.Name] = true
		if node.Tool != nil {
			g.steps[node.Tool] = append(g.steps[node.Tool], int32(n))
		}
		for _, pin := range node.Pins {
			g.noteReads(pin.Value)
		}
		for _, require := range node.Requires {
			g.noteReads(require.When)
		}
		if node.Confirm != nil {
			g.noteReads(node.Confirm.When)
		}
	}
	for _, branch := range tree.Branches {
		if g.proposer(branch.Span) == nil {
			g.noteReads(branch.When)
		}
	}
	return g
}

func (g *guards) noteReads(e *ir.Expr) {
	if e == nil {
		return
	}
	for _, place := range e.Reads {
		if step, _, _ := strings.Cut(place.Var, "."); place.Kind == ir.InVar {
			g.read[step] = true
		}
	}
}

// proposer returns the entry that a piece of source comes from, if a model wrote it.
func (g *guards) proposer(span grammar.Span) *record {
	if r := g.owner(span); r != nil && r.ByModel {
		return r
	}
	return nil
}

func (g *guards) check(n int32, l *Learner) error {
	node := g.tree.Nodes[n]
	for _, pin := range node.Pins {
		if pin.Value.UsesHidden {
			return usesHidden(pin.Value)
		}
	}
	for _, require := range node.Requires {
		if require.When.UsesHidden {
			return usesHidden(require.When)
		}
	}
	if node.Kind == table.Done || node.Name == "" {
		return nil
	}
	// Expressions and needs go by name, so a step under a name that is taken could feed them its own result.
	if node.Tool == nil || node.Name != node.Tool.Name {
		if _, isTool := l.original.Tool(node.Name); isTool || g.names[node.Name] || g.learnedTool(node.Name) {
			return fmt.Errorf("the name %s is taken; choose another after `as`", node.Name)
		}
	}
	if node.Tool == nil {
		return nil
	}
	others := g.steps[node.Tool]
	allowed := slices.Contains(l.config.Allow, node.Tool.Name) || slices.Contains(l.config.Allow, node.Tool.Outside)
	if len(others) == 0 && !allowed {
		return fmt.Errorf("%s is not one of the tools that tree %s may use", node.Tool.Name, g.tree.Table.Name)
	}
	for _, other := range others {
		if guard := g.sidestepped(n, other); guard != "" {
			return fmt.Errorf("a new step on %s would get round %s; write `-> goto %s`, which keeps it", node.Tool.Name, guard, g.tree.Nodes[other].Name)
		}
	}
	if g.read[node.Name] {
		return fmt.Errorf("the tree's rules read the result of another step named %s; name this one with `as`", node.Name)
	}
	return nil
}

// usesHidden refuses what would let a model work a hidden field out, one test at a time.
func usesHidden(e *ir.Expr) error {
	return fmt.Errorf("`%s` depends on a field that a rule hides", e.Source)
}

func (g *guards) learnedTool(name string) bool {
	return slices.ContainsFunc(g.active, func(r *record) bool { return r.Kind == ToolKind && r.item.tool == name })
}

// sidestepped names a guard of the host's step that a model's step on the same tool lacks.
func (g *guards) sidestepped(proposed, hosts int32) string {
	t := g.tree.Table
	step, other := g.tree.Nodes[proposed], g.tree.Nodes[hosts]
	row, otherRow := &t.Nodes[proposed], &t.Nodes[hosts]
	// Equal expressions read the same values only if both steps were declared in the same tree.
	alike := rootOf(step) == rootOf(other)
	same := func(a, b *ir.Expr) bool { return alike && a.Tree.Key() == b.Tree.Key() }
	switch {
	case other.Limit > 0:
		return "its limit"
	case other.Confirm != nil && other.Confirm.Needed:
		return "its confirm"
	case g.read[other.Name] || other.Group != "" && g.read[other.Group]:
		return "the rules that read its calls"
	case otherRow.Rules != nil:
		return "its guards that have a key"
	case otherRow.Watched != "":
		return "a rule that names its step"
	}
	for _, frame := range gate.FramesOf(t, hosts) {
		rules := t.Nodes[frame].Rules
		if rules != nil && !slices.Contains(gate.FramesOf(t, proposed), frame) && (other.Tool.Composite() || rules.For(other.Tool.Outside) != nil) {
			return "the rules of the tree that it is in"
		}
	}
	for _, pin := range other.Pins {
		if !slices.ContainsFunc(step.Pins, func(p ir.Pin) bool { return p.Field == pin.Field && same(p.Value, pin.Value) }) {
			return "the pin on " + pin.Field.Name
		}
	}
	for _, require := range other.Requires {
		if !slices.ContainsFunc(step.Requires, func(r ir.Require) bool { return same(r.When, require.When) }) {
			return "`require " + require.When.Source + "`"
		}
	}
	for _, need := range otherRow.Needs {
		if !alike || !slices.ContainsFunc(row.Needs, func(n table.Need) bool { return n.Source == need.Source }) {
			return "`needs " + need.Source + "`"
		}
	}
	// A rule that names a step by its `as` does not see another step on the same tool.
	for _, fact := range otherRow.Clears {
		if !slices.Contains(row.Clears, fact) {
			return "a rule that counts its attempts"
		}
	}
	for _, fact := range otherRow.Sets {
		if t.Facts[fact].Attempt && !slices.Contains(row.Sets, fact) {
			return "a rule that counts its attempts"
		}
	}
	for _, a := range t.Assertions {
		if slices.Contains(a.Nodes, hosts) && !slices.Contains(a.Nodes, proposed) {
			return "`" + a.Source + "`"
		}
	}
	return ""
}

// standingIn returns, by id, each tool with code of its own whose call would meet a need that does not name it.
// Such code computes whatever its author likes, and may be a model's.
func (b *built) standingIn() map[string]error {
	found := map[string]error{}
	note := func(tool *ir.Tool, need string) {
		// Only these selectors take in a tool unasked and still mean more than that some call was made.
		byPattern := strings.Contains(need, "@readonly") || slices.Contains(strings.Fields(need), "except")
		if r := b.owner(tool.Span); byPattern && r != nil && r.Code != (Code{}) {
			found[r.ID] = fmt.Errorf("a call of %s would meet `%s`", tool.Name, need)
		}
	}
	rules := slices.Clone(b.compiled.Layout.Rules)
	for _, tree := range b.compiled.Layout.Trees {
		needs := map[int32]string{} // by the facts that meet them
		for n, node := range tree.Nodes {
			rules = append(rules, node.Rules...)
			for _, need := range tree.Table.Nodes[n].Needs {
				for _, fact := range need.Facts {
					needs[fact] = strings.TrimSpace(needs[fact] + " needs " + need.Source)
				}
			}
		}
		for n, node := range tree.Nodes {
			for _, fact := range tree.Table.Nodes[n].Sets {
				note(node.Tool, needs[fact])
			}
		}
	}
	for _, clause := range ir.ClausesOf(rules...) {
		if clause.Kind == table.ClauseNeeds || clause.Kind == table.ClauseNeedsTried {
			for _, tool := range clause.Of.AllTools() {
				note(tool, clause.Source)
			}
		}
	}
	return found
}

func rootOf(node *ir.Node) *ir.Node {
	for node.Parent != nil {
		node = node.Parent
	}
	return node
}
