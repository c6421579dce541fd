package runtime

import (
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// Offered returns the tools that may be called now: the branches that hold, in order, and then the standing tools.
func (w *Walk) Offered() []Tool {
	w.mu.Lock()
	defer w.mu.Unlock()
	var tools []Tool
	for step := range w.offeredSteps {
		tools = append(tools, w.toolOf(step))
	}
	return tools
}

// Tools returns the offered tools as a provider takes them.
func (w *Walk) Tools(provider Provider) []Definition {
	return w.AppendTools(make([]Definition, 0, 4), provider)
}

// AppendTools is Tools with a slice that the caller reuses.
func (w *Walk) AppendTools(definitions []Definition, provider Provider) []Definition {
	w.mu.Lock()
	defer w.mu.Unlock()
	all := w.program.textsIn(provider.section())
	for step := range w.offeredSteps {
		i, _ := slices.BinarySearch(w.tree.Tools, w.tree.Nodes[step].Tool)
		definitions = append(definitions, Definition(all.At(w.firstDefinition+i)))
	}
	return definitions
}

// Suggested returns the tool of the first branch that holds.
func (w *Walk) Suggested() (Tool, bool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if step, ok := w.suggestion(); ok {
		return w.toolOf(step), true
	}
	return Tool{}, false
}

// MayFinish reports whether the walk may finish where it stands.
func (w *Walk) MayFinish() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.mayFinish()
}

// Stuck reports whether the walk may not finish, and no call can take it any further.
func (w *Walk) Stuck() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.running != nil || w.mayFinish() {
		return false
	}
	for step, why := range w.visibleSteps {
		node := &w.tree.Nodes[step]
		changes := mayMove(node) || w.isRuled(w.around) || len(node.Sets) > 0
		if changes && (why == notBarred || why == undiscovered) {
			return false
		}
	}
	return true
}

// Reveal marks tools as found, so that they are offered wherever the tree has them under discover.
func (w *Walk) Reveal(tools ...Tool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, tool := range tools {
		if tool, ok := w.program.Tool(tool.Name()); ok {
			w.found.Add(tool.id)
			w.withheld.Remove(tool.id)
		}
	}
}

// Withhold keeps tools from being offered until Reveal names them. It only narrows the tree, so the proofs hold.
func (w *Walk) Withhold(tools ...Tool) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, tool := range tools {
		if tool, ok := w.program.Tool(tool.Name()); ok {
			w.withheld.Add(tool.id)
		}
	}
}

// bar is what keeps a step from being offered where the tree has it open.
type bar uint8

const (
	notBarred bar = iota
	unmetNeed
	spentLimit
	unsettled
	asserted
	withheld
	ruledOut
	undiscovered // last, so that it means finding the tool is all that is lacking
)

func (w *Walk) barOn(step int32) bar {
	why := w.treeBarOn(step)
	if (why == notBarred || why == undiscovered) && w.isRuled(w.around) && w.engineIn(w.around).hides(w, step) {
		return ruledOut
	}
	return why
}

// treeBarOn is barOn with no regard to rules.
func (w *Walk) treeBarOn(step int32) bar {
	node := &w.tree.Nodes[step]
	switch {
	case w.facts.Unmet(node) != nil:
		return unmetNeed
	case w.spent(step):
		return spentLimit
	case w.unsettled.has(w.program.Tools[node.Tool].Name):
		return unsettled
	case w.forbiddenBy(step) != nil:
		return asserted
	case w.withheld.Has(node.Tool) || w.program.Tools[node.Tool].OnlyFetched:
		return withheld
	case node.Hidden && !w.found.Has(node.Tool):
		return undiscovered
	}
	return notBarred
}

func (s *state) forbiddenBy(node int32) *table.Assertion {
	for i := 0; s.guarded && i < len(s.tree.Assertions); i++ {
		if a := &s.tree.Assertions[i]; s.facts.Forbids(a, node) {
			return a
		}
	}
	return nil
}

var errNotAtThisStep = fmt.Errorf("it is %w at this step", ErrNotOffered)

// whyNotOffered returns nil for a tool that is offered.
func (w *Walk) whyNotOffered(tool Tool) error {
	step, ok := w.position.Find(w.tree, tool.id)
	if !ok {
		return errNotAtThisStep
	}
	return w.whyBarred(step, w.barOn(step))
}

// whyBarred words a bar for the model. It returns nil for none.
func (w *Walk) whyBarred(step int32, why bar) error {
	switch node := &w.tree.Nodes[step]; why {
	case unmetNeed:
		return fmt.Errorf("it is %w yet: it needs %s", ErrNotOffered, w.facts.Unmet(node).Source)
	case spentLimit:
		return fmt.Errorf("it is %w again: its limit of %d is spent", ErrNotOffered, node.Limit)
	case unsettled:
		return barredBy{w.toolOf(step).Name()}
	case asserted:
		return fmt.Errorf("it is %w: the rule is %s", ErrNotOffered, w.forbiddenBy(step).Source)
	case withheld:
		return fmt.Errorf("it is %w: the program has withdrawn it", ErrNotOffered)
	case ruledOut:
		// Its reason may be one that only a call's judgement is to give.
		return fmt.Errorf("it is %w: a rule forbids it for now", ErrNotOffered)
	case undiscovered:
		return fmt.Errorf("it is %w until %s has found it", ErrNotOffered, w.program.MetaName(FindTools))
	}
	return nil
}

// visibleSteps yields, for each tool, the step that a call would be, with what bars it.
func (w *Walk) visibleSteps(yield func(int32, bar) bool) {
	clear(w.seen)
	for step := range w.position.Steps(w.tree) {
		if w.seen.Add(w.tree.Nodes[step].Tool) && !yield(step, w.barOn(step)) {
			return
		}
	}
}

func (w *Walk) offeredSteps(yield func(int32) bool) {
	for step, why := range w.visibleSteps {
		if why == notBarred && !yield(step) {
			return
		}
	}
}

func (w *Walk) suggestion() (int32, bool) {
	for step := range w.offeredSteps {
		if node := &w.tree.Nodes[step]; w.suppressed == nil || !w.suppressed(node.Name) {
			return step, !node.Standing
		}
	}
	return 0, false
}

func (w *Walk) mayFinish() bool {
	return slices.ContainsFunc(w.position.Open, func(n int32) bool {
		return gate.Ends(&w.tree.Nodes[n]) && w.forbiddenBy(n) == nil && !w.rulesForbidEnd(n)
	})
}
