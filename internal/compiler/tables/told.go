package tables

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// This file words a tool's rules for its description, so that a model can keep them before it is refused.
//
// It says only what takes no data, and no more than a refusal would. A rule with a /// comment is told in those words
// alone. A reason that stands below a require of an outer rule is left out, since nesting is how a reason is kept unseen.

// Bounds on what one tool's description gains.
const (
	maxToldBytes = 480
	maxToldTools = 4
)

// told returns what a model is told of the rules on a tool. Steps are those of a tree on the tool, or nil with no tree.
func (t *Tables) told(tool *ir.Tool, tree *Tree, steps []*table.Node) string {
	if t.Program.Rules == nil {
		return ""
	}
	sentences := slices.Clone(t.sentences(t.Rules)[tool])
	if tree != nil {
		sentences = append(sentences, t.sentences(tree.Nodes[0].Rules)[tool]...)
		// A sub-tree's rules are told only if they bind the tool wherever the tree offers it.
		frame := steps[0].Frame
		for frame != 0 && !slices.ContainsFunc(steps, func(step *table.Node) bool { return step.Frame != steps[0].Frame }) {
			sentences = append(sentences, t.sentences(tree.Nodes[frame].RulesInForce())[tool]...)
			frame = tree.Table.Nodes[tree.Table.Nodes[frame].Parent].Frame
		}
	}
	var text strings.Builder
	for _, sentence := range distinct.Values(sentences) {
		if text.Len() > 0 && text.Len()+len(sentence) > maxToldBytes {
			text.WriteString(" There are more.")
			break
		}
		text.WriteString(" " + sentence)
	}
	if text.Len() == 0 {
		return ""
	}
	return "Rules:" + text.String()
}

// sentences returns what some rules tell of each tool.
func (t *Tables) sentences(rules []*ir.Rule) map[*ir.Tool][]string {
	if len(rules) == 0 {
		return nil
	}
	t.toldMu.Lock()
	defer t.toldMu.Unlock()
	if t.toldBy[rules[0]] == nil {
		byTool := map[*ir.Tool][]string{}
		for _, rule := range rules {
			addSentences(byTool, rule, false)
		}
		t.toldBy[rules[0]] = byTool
	}
	return t.toldBy[rules[0]]
}

func addSentences(byTool map[*ir.Tool][]string, rule *ir.Rule, unseen bool) {
	add := func(sentence string) {
		for _, tool := range rule.Tools {
			byTool[tool] = append(byTool[tool], strings.Join(strings.Fields(sentence), " "))
		}
	}
	if rule.Doc != "" {
		add(rule.Doc)
	}
	guarded := unseen
	for _, clause := range rule.Clauses {
		sentence := ""
		switch {
		case clause.Rule != nil:
			addSentences(byTool, clause.Rule, guarded)
		case clause.Kind.Counts():
			sentence = wordCount(clause, rule)
		case clause.Kind == table.ClauseRequire:
			guarded = true
			if !unseen {
				sentence = wordRequire(clause)
			}
		}
		if sentence != "" && rule.Doc == "" {
			add(sentence)
		}
	}
}

func wordRequire(clause *ir.Clause) string {
	switch readsOnlyArgs := !slices.ContainsFunc(clause.Expr.Reads, func(place ir.Place) bool { return place.Kind != ir.InArgs }); {
	case clause.Template != nil:
		return ""
	case clause.OwnReason:
		return `May be refused with "` + clause.Reason + `"`
	case readsOnlyArgs:
		return "Requires " + clause.Expr.Source + "."
	}
	return ""
}

func wordCount(clause *ir.Clause, rule *ir.Rule) string {
	same := ""
	if clause.Key != "" {
		same = " for the same " + clause.Key
	}
	of := toolList(clause.Of)
	switch {
	case of == "":
		return ""
	case clause.Kind == table.ClauseUntil:
		return "Not after " + of + same + "."
	case clause.Kind == table.ClauseUntilSucceeded:
		return "Not once " + of + " has succeeded" + same + "."
	case clause.Kind == table.ClauseLimit && len(rule.Tools) > 1:
		return fmt.Sprintf("Calls of %s%s: at most %d in all.", of, same, clause.Limit)
	case clause.Kind == table.ClauseLimit:
		return fmt.Sprintf("Calls%s: at most %d.", same, clause.Limit)
	}
	sentence := "First call " + of + same
	if clause.Label != "" {
		sentence += ", with the outcome " + clause.Label
	}
	if since := toolList(clause.Since); since != "" {
		sentence += ", and again after " + since
	}
	return sentence + "."
}

// toolList names tools as a model knows them.
func toolList(calls ir.Calls) string {
	names := lists.Map(distinct.Values(calls.AllTools()), func(tool *ir.Tool) string { return cmp.Or(tool.Alias, tool.Outside) })
	if len(names) > maxToldTools {
		names = append(names[:maxToldTools-1], fmt.Sprintf("%d others", len(names)-maxToldTools+1))
	}
	if len(names) < 2 {
		return strings.Join(names, "")
	}
	return strings.Join(names[:len(names)-1], ", ") + " or " + names[len(names)-1]
}
