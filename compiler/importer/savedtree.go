package importer

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxTreeDepth keeps a tree within what the parser takes.
const maxTreeDepth = 40

func isSavedTree(root *document.Node) bool { return root.Get("root").Get("tool").IsObject() }

// savedTree is a tree that the Python package dendron-ai saved.
type savedTree struct {
	*catalog
	steps  []*savedStep
	byID   map[string]*savedStep
	known  map[jsonv.Value]*ir.Tool // nodes repeat their tools
	server *table.Backend

	names   naming.Set
	prompts []*grammar.Decl
	params  []*grammar.Field // of the tree: the variables that a prompt has no value for
}

type savedStep struct {
	node  *document.Node
	tool  *ir.Tool
	name  string
	edges []edge
}

// edge is a child of a node, or a transition to a node elsewhere.
type edge struct {
	to         *savedStep
	jump       bool
	label, doc string
	when       string
}

func readSavedTree(c *catalog, root *document.Node) error {
	t := &savedTree{catalog: c, byID: map[string]*savedStep{}, known: map[jsonv.Value]*ir.Tool{}, server: c.server()}
	first, err := t.step(root.Get("root"), 0)
	if first == nil {
		return err
	}
	for _, step := range t.steps {
		t.subject = step.tool.Outside
		t.link(step)
	}
	t.subject = ""
	c.more = func(names naming.Set) []*grammar.Decl {
		t.names = names
		tree := t.treeSyntax(root, first)
		return append(t.prompts, &grammar.Decl{Doc: ir.DocText(root.Get("description").Text()), Tree: tree})
	}
	return nil
}

// step reads a node and those below it. It returns nil for a node whose tool cannot be imported.
func (t *savedTree) step(node *document.Node, depth int) (*savedStep, error) {
	if depth > maxTreeDepth {
		return nil, fmt.Errorf("the tree is deeper than the limit of %d steps", maxTreeDepth)
	}
	entry := node.Get("tool")
	tool, seen := t.known[entry.JSON()]
	if !seen {
		tool = t.add(cmp.Or(entry.Get("name").Text(), "a tool"), func() (*ir.Tool, error) { return t.listedTool(entry) })
		t.known[entry.JSON()] = tool
	}
	if tool == nil {
		t.note("the node %s and those below it are left out, with its tool", node.Get("id").Text())
		return nil, nil
	}
	if t.server != nil {
		tool.Via = &table.Via{Backend: t.server}
	}
	tool.Notes = distinct.Values(append(tool.Notes, distinctTexts(node.Get("experience_notes"))...))
	for _, counter := range []string{"access_count", "success_count", "failure_count"} {
		if count := node.Get(counter).Text(); count != "" && count != "0" {
			t.ignore(counter)
		}
	}
	step := &savedStep{node: node, tool: tool}
	t.steps, t.byID[node.Get("id").Text()] = append(t.steps, step), step
	for _, child := range node.Get("children").Items() {
		to, err := t.step(child, depth+1)
		if err != nil {
			return nil, err
		}
		if to != nil {
			step.edges = append(step.edges, edge{to: to, label: child.Get("branch_label").Text()})
		}
	}
	return step, nil
}

// link gives a step its conditions and transitions, in the order in which dendron-ai tries them.
func (t *savedTree) link(step *savedStep) {
	for i := range step.edges {
		t.condition(&step.edges[i], step.edges[i].to.node.Get("transition_condition"), step.tool)
	}
	for _, transition := range step.node.Get("transitions").Items() {
		id := transition.Get("target_node_id").Text()
		if t.byID[id] == nil {
			t.note("the transition to the node %q is left out, since there is no such node", id)
			continue
		}
		jump := edge{to: t.byID[id], jump: true}
		t.condition(&jump, transition.Get("condition"), step.tool)
		step.edges = append(step.edges, jump)
	}
	slices.SortStableFunc(step.edges, func(a, b edge) int { return min(len(b.when), 1) - min(len(a.when), 1) })

	// Two steps on one tool cannot be on offer together, so the later one yields, as it did in dendron-ai.
	earlier := map[*ir.Tool][]string{}
	var kept []edge
	for _, e := range step.edges {
		before := earlier[e.to.tool]
		if slices.Contains(before, e.when) {
			t.note("a second branch to %s with the same condition could never be chosen; it is left out, with the steps below it", e.to.tool.Outside)
			continue
		}
		earlier[e.to.tool] = append(before, e.when)
		if len(before) > 0 {
			e.when = strings.TrimPrefix(e.when+" && !("+strings.Join(before, " || ")+")", " && ")
		}
		kept = append(kept, e)
	}
	step.edges = kept
}

func (t *savedTree) condition(e *edge, condition *document.Node, after *ir.Tool) {
	e.doc = condition.Get("description").Text()
	kind, expression := cmp.Or(condition.Get("condition_type").Text(), "always"), condition.Get("expression").Text()
	key, value, isPair := strings.Cut(expression, ":")
	// Python saves an absent expression as "None", and a function as its address.
	switch isCode := strings.HasPrefix(expression, "<") && strings.Contains(expression, " at 0x"); {
	case kind == "always" && (expression == "" || expression == "None"):
	case (kind == "output_contains" || kind == "always") && !isCode:
		e.when = "lower(text) contains " + strconv.Quote(strings.ToLower(expression))
	case kind == "key_equals" && isPair && !isCode:
		t.note("its result is declared as a JSON object, since a condition reads a key of it")
		after.Result = &ir.Type{Kind: ir.Map, Elem: &ir.Type{Kind: ir.JSON}}
		e.when = fmt.Sprintf(`lower(trim(string(out[%q] ?? ""))) == %q`, strings.TrimSpace(key), strings.ToLower(strings.TrimSpace(value)))
	default:
		t.note("the condition for %s (%s) was Python code, which was not saved; the branch is always offered", e.to.tool.Outside, cmp.Or(e.doc, kind))
	}
}

func (t *savedTree) treeSyntax(root *document.Node, first *savedStep) *grammar.Tree {
	tree := &grammar.Tree{Name: name(t.names.Claim(naming.Snake(root.Get("name").Text(), t.Name)))}
	if text := strings.TrimSpace(root.Get("discovery_instructions").Text()); text != "" {
		tree.Body = append(tree.Body, &grammar.Item{System: &grammar.PromptUse{Text: str(escapeTemplate(text))}})
	}
	t.nameSteps(first, map[*ir.Tool]bool{})
	tree.Body = append(tree.Body, &grammar.Item{Branch: &grammar.Branch{Target: &grammar.Target{Step: t.stepSyntax(first)}}})
	tree.Params = t.params
	return tree
}

// nameSteps names the steps that the tree keeps. The first on each tool goes by the tool's name.
func (t *savedTree) nameSteps(step *savedStep, used map[*ir.Tool]bool) {
	step.name = step.tool.Name
	if used[step.tool] || isExpressionWord(step.name) {
		step.name = t.names.Claim(step.name)
	}
	used[step.tool] = true
	for _, e := range step.edges {
		if !e.jump {
			t.nameSteps(e.to, used)
		}
	}
}

func (t *savedTree) stepSyntax(step *savedStep) *grammar.Step {
	out := stepOn(step.tool)
	if step.name != step.tool.Name {
		out.As = new(name(step.name))
	}
	if use := t.prompt(step, "system"); use != nil {
		out.Body = append(out.Body, &grammar.Item{System: use})
	}
	if use := t.prompt(step, "user"); use != nil {
		out.Body = append(out.Body, &grammar.Item{User: use})
	}
	labels := naming.Set{}
	for _, e := range step.edges {
		branch := &grammar.Branch{Target: &grammar.Target{Goto: new(name(e.to.name))}}
		if e.to.name == "" {
			t.note("%s: the transition to %s is left out, with the step that it leads to", step.tool.Outside, e.to.tool.Outside)
			continue
		}
		if !e.jump {
			branch.Target = &grammar.Target{Step: t.stepSyntax(e.to)}
		}
		if e.label != "" {
			branch.Label = new(name(labels.Claim(naming.Snake(e.label, "branch"))))
		}
		if e.when != "" {
			branch.When = &grammar.Expr{Text: e.when}
		}
		out.Body = append(out.Body, &grammar.Item{Doc: ir.DocText(e.doc), Branch: branch})
	}
	if len(step.edges) > 0 { // dendron-ai only suggests, so an agent could stop anywhere
		out.Body = append(out.Body, &grammar.Item{Branch: &grammar.Branch{Target: &grammar.Target{Done: true}}})
	}
	return out
}
