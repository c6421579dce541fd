// Package flows checks a package's flows: their types, their order, and that every route has somewhere to go.
//
// Nodes may be written in any order, so each is checked when its type is first asked for. The nodes being checked
// form a stack, and one that is asked for again while on it is a cycle. What is asked for is also what must be
// waited for, so the same pass gives the graph.
package flows

import (
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// checker checks one flow.
type checker struct {
	scope  *decls.Scope
	diags  *diag.List
	flow   *ir.Tool
	params map[string]exprs.Name
	around *exprs.Env // of the rule, if this is a fetch
	stack  []*node
}

// Check checks the flows of a package whose agents have been checked, and fills in each one's Flow and Calls.
func Check(scope *decls.Scope, diags *diag.List) {
	var flows []*ir.Tool
	for tool, syntax := range scope.Flows() {
		c := &checker{scope: scope, diags: diags, flow: tool, params: map[string]exprs.Name{}}
		c.checkFlow(syntax)
		flows = append(flows, tool)
	}
	r := recursion{diags: diags, done: map[*ir.Tool]bool{}}
	for _, tool := range flows {
		r.visit(tool)
	}
	for _, tool := range flows {
		// So that a walk may try it again after a time-out.
		tool.Idempotent = tool.Idempotent || !tool.ReadOnly && tool.Repeatable()
	}
}

func (c *checker) checkFlow(syntax *grammar.Flow) {
	tool := c.flow
	if tool.Via != nil {
		c.diags.Errorf(diag.ClauseConflict, tool.Span, "%s is a flow, so it cannot go via a back end", tool.Name)
	}
	for _, field := range tool.Params.Underlying().Fields {
		c.params[field.Name] = exprs.Param(field, ir.Place{Var: table.ParamVar(field.Outside)})
	}
	body := c.newBlock(nil, ir.ResultOf(tool))
	body.fill(syntax.Body.Items)
	if body.result == nil && tool.Result != nil && !body.misplacedResult {
		c.diags.Errorf(diag.FlowResult, tool.Span, "flow %s never returns its %s", tool.Name, tool.Result).Helpf("add a line such as: return NODE")
	}
	returns := body.result != nil
	tool.Flow.Body = body.finish()
	if returns {
		tool.Flow.Body.Check = ir.ResultOf(tool)
	}

	called := map[*ir.Tool]bool{}
	tool.Flow.Body.Walk(func(n *ir.FlowNode) {
		if n.Tool != nil && !called[n.Tool] {
			called[n.Tool], tool.Calls = true, append(tool.Calls, n.Tool)
		}
	})
}

func stringType() *ir.Type  { return &ir.Type{Kind: ir.String} }
func invalidType() *ir.Type { return &ir.Type{Kind: ir.Invalid} }

// recursion finds flows that call themselves. One that does so through an agent is bounded by the agent's depth.
type recursion struct {
	diags *diag.List
	path  []*ir.Tool
	done  map[*ir.Tool]bool // false while it is on the path
}

func (r *recursion) visit(tool *ir.Tool) {
	if _, seen := r.done[tool]; seen || tool.Flow == nil || tool.Flow.Body == nil {
		return
	}
	r.done[tool], r.path = false, append(r.path, tool)
	tool.Flow.Body.Walk(func(n *ir.FlowNode) {
		if done, seen := r.done[n.Tool]; seen && !done {
			names := lists.Map(r.path[slices.Index(r.path, n.Tool):], func(caller *ir.Tool) string { return caller.Name })
			r.diags.Errorf(diag.RecursiveFlow, n.Span, "flow %s calls itself: %s", n.Tool.Name, circle(names)).
				Helpf("use each for a list, or an agent with a tree for a loop")
		} else if n.Tool != nil {
			r.visit(n.Tool)
		}
	})
	r.done[tool], r.path = true, r.path[:len(r.path)-1]
}

// circle words a cycle, and shortens a long one.
func circle(names []string) string {
	const most = 12
	if len(names) > most {
		names = slices.Concat(names[:most/2], []string{"..."}, names[len(names)-most/2:])
	}
	return strings.Join(names, " -> ") + " -> " + names[0]
}
