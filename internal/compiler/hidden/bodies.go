package hidden

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// This file follows marks through trees, agents and flows.

// bodyKey names a tree in the walks of another or of itself, or else an agent or a flow.
type bodyKey struct {
	walk, tree *ir.Tree
	tool       *ir.Tool
}

// body is a tree, an agent or a flow, with the marks of all its uses from one start.
type body struct {
	*start
	bodyKey
	around []*body // the trees whose rules bind its calls
	params value
	vars   map[string]value // of a tree
	result value            // of a flow

	followedIn int // the latest pass that has followed it
}

// enter adds one use of a body.
func (s *start) enter(key bodyKey, around []*body, params value) *body {
	b := s.bodyOf[key]
	if b == nil {
		b = &body{start: s, bodyKey: key, vars: map[string]value{}}
		if len(rulesOf(key.tree)) > 0 {
			b.around = []*body{b}
		}
		s.bodyOf[key], s.bodies = b, append(s.bodies, b)
	}
	for _, outer := range around {
		if !slices.Contains(b.around, outer) {
			b.around, s.grown = append(b.around, outer), true
		}
	}
	b.params = s.grow(b.params, params)
	if key.tree != nil {
		s.noteChecked(&key.tree.Params, params)
	} else {
		s.noteChecked(&key.tool.Params, params)
	}
	return b
}

func (b *body) variable(name string) value {
	if param, ok := table.ParamOf(name); ok {
		return b.params.at(member(param))
	}
	return b.vars[name]
}

// follow goes through the body once in each pass.
func (b *body) follow() {
	if b.followedIn == b.passes {
		return
	}
	b.followedIn = b.passes
	switch {
	case b.tree != nil:
		for _, node := range b.tree.Nodes {
			b.followNode(node)
		}
	case b.tool.Agent != nil:
		b.followAgent(b.tool.Agent)
	default:
		work := worker{checker: b.checker, call: b.callInFlow}
		b.result = b.grow(b.result, work.block(b.tool.Flow.Body, nil, scope{args: b.params, variable: b.variable}))
		b.noteChecked(&b.tool.Result, b.result)
	}
}

func (b *body) followNode(node *ir.Node) {
	in := scope{variable: b.variable}
	in.args = b.record(node.Pins, in)
	if node.Callee != nil {
		b.enter(bodyKey{walk: b.walk, tree: node.Callee}, b.around, in.args)
	}
	if tool := node.Tool; tool != nil {
		b.checkArguments(tool, node.Pins, in.args)
		in.out = b.call(b.around, tool, node.Watched, in.args)
		b.noteUnseen(b.walk, tool, in.out)
		b.keep(node, in.args, in.out)
	}
	for _, require := range node.Requires {
		b.evaluate(require.When, in)
	}
	if node.Confirm != nil {
		b.evaluate(node.Confirm.When, in)
	}
	for _, branch := range slices.Concat(node.Branches, node.OnError) {
		b.evaluate(branch.When, in)
	}
	b.checkPrompts(node.Prompts, in)
}

// keep sets the variables by which later expressions read a step's call.
func (b *body) keep(step *ir.Node, args, out value) {
	for _, name := range []string{step.Name, step.Group} {
		if name == "" {
			continue
		}
		b.growIn(b.vars, table.KeepOut.Var(name), out)
		b.growIn(b.vars, table.KeepArgs.Var(name), args)
		b.growIn(b.vars, table.KeepFailedArgs.Var(name), args)
		b.growIn(b.vars, table.KeepCalls.Var(name), callsOf(args, out))
	}
}

func callsOf(args, out value) value {
	return join(args.under(anyItem, member("args")), out.under(anyItem, member("out")))
}

func (b *body) followAgent(agent *ir.Agent) {
	in := scope{variable: b.variable}
	b.checkPrompts(agent.Prompts, in)
	params := b.params
	if agent.Uses {
		params = b.record(agent.TreeArgs, in)
	}
	if agent.Tree != nil {
		b.enter(bodyKey{walk: agent.Tree, tree: agent.Tree}, b.around, params)
	}
}

func (c *checker) checkPrompts(uses []ir.PromptUse, in scope) {
	for _, use := range uses {
		if use.Prompt == nil {
			c.refusePrint(use.Text, "prompt", c.evaluate(use.Text, in))
			continue
		}
		c.noteChecked(&use.Prompt.Params, c.record(use.Args, in))
		// Each argument is followed alone, so that the mistake is shown at the one that brings the field.
		for i, arg := range use.Args {
			params := c.record(use.Args[i:i+1], in)
			text := c.evaluate(use.Prompt.Text, scope{variable: func(name string) value { return params.at(member(name)) }})
			c.refusePromptArgument(arg, use.Prompt, text)
		}
	}
}

// call follows a call that passes the gate, and returns its result as the caller's expressions get it.
func (s *start) call(around []*body, tool *ir.Tool, watched string, args value) value {
	s.addTool(tool)
	out := s.hiddenIn(around, tool)
	if tool.Flow != nil {
		// Go code that runs a flow gets its result as a node would. The flow's body is still held to the whole type.
		s.noteChecked(&tool.Result, out.screened())
	}
	if tool.Composite() {
		// An agent's result is what its model wrote, and so has no marks but those of the rules on the agent itself.
		called := s.enter(bodyKey{tool: tool}, around, args.lacking())
		called.follow() // at once, or a chain of flows would take a pass for each
		out = join(out, called.result)
	}
	in := scope{args: args, out: out}
	s.evaluate(tool.Confirm.When, in)
	for _, key := range tool.Keys {
		s.evaluate(key.Value, in)
	}
	s.judge(around, tool, in)
	s.remember(s.session, tool.Outside, in)
	s.remember(s.history, tool.Outside, in)
	s.remember(s.history, watched, in)
	return out
}

func (b *body) callInFlow(tool *ir.Tool, args value) value {
	return b.call(b.around, tool, "", args).screened()
}

// worker follows the work of a flow or of a fetch.
type worker struct {
	*checker
	call    func(tool *ir.Tool, args value) value
	touched value // the hidden fields in all that the node at hand has handled, any of which its error may quote
}

// block returns the value of a block, which may be nil. Bound is the item of an each, or the error of an on error.
func (w *worker) block(block *ir.FlowBlock, bound value, outer scope) (result value) {
	if block == nil {
		return nil
	}
	named := map[string]value{block.Binds: bound}
	in := outer
	in.variable = func(name string) value {
		if v, ok := named[name]; ok {
			return v
		}
		return outer.variable(name)
	}
	for _, node := range block.Nodes {
		v := w.node(node, in)
		if !node.Unnamed {
			named[node.Name] = v
		}
		if node == block.Result {
			result = v
		}
	}
	w.noteChecked(&block.Check, result)
	return result
}

func (w *worker) node(node *ir.FlowNode, in scope) value {
	before := w.touched
	w.touched = nil
	w.evaluate(node.When, in)
	if node.Gathers {
		in.args = w.record(node.With, in)
	}
	v, args := w.evaluate(node.Value, in), w.record(node.Args, in)
	w.touched = join(v, args).derived()
	switch {
	case node.Tool != nil:
		w.checkArguments(node.Tool, node.Args, args)
		v = w.call(node.Tool, args)
	case node.Kind == table.FlowEach:
		v = join(v.outline(), w.block(node.Body, v.at(anyItem), in).under(anyItem))
	case node.Kind == table.FlowBypassed:
		w.noteChecked(&node.Type, v)
	}
	for _, arm := range node.Arms {
		w.evaluate(arm.When, in)
		v = join(v, w.block(arm.Body, nil, in))
	}
	w.touched = join(w.touched, v.derived())
	v = join(v, w.block(node.OnError, w.touched, in))
	w.touched = join(before, w.touched)
	return v
}
