package tables

import (
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/table"
)

// This file follows a walk's parameters into pins. The application sets them, often to a token or a user's id,
// so the model is never shown a value that they go into.

// secrets are the pinned values that a walk's parameters can reach.
type secrets map[secret]bool

// secret is one argument of the steps that have a name, or one parameter of a sub-tree. With no field, it says
// that some argument of those steps is secret.
type secret struct {
	frame int32
	step  string // empty for a parameter of the frame
	field string
}

// markPublic marks the pins that hold nothing of the walk's parameters, and no hidden field. A parameter can also
// reach a pin through a sub-tree's parameter, or through an argument that an earlier step had pinned.
func (t *Tree) markPublic() {
	nodes := t.Table.Nodes
	found := secrets{}
	for known := -1; known < len(found); {
		known = len(found)
		for n := range int32(len(nodes)) {
			node := &nodes[n]
			for i, pin := range t.Nodes[n].Pins {
				isSecret := found.reach(t.frameOfPins(n), pin.Value)
				node.Pins[i].Public = !isSecret && !pin.Value.HoldsHidden
				if isSecret {
					found.add(node, pin.Field.Outside)
				}
			}
		}
	}
}

// frameOfPins returns the frame whose variables a node's pins read. A sub-tree's are written outside it.
func (t *Tree) frameOfPins(n int32) int32 {
	nodes := t.Table.Nodes
	if nodes[n].Kind == table.Subtree {
		return nodes[nodes[n].Parent].Frame
	}
	return nodes[n].Frame
}

func (s secrets) add(node *table.Node, field string) {
	if node.Kind == table.Subtree {
		s[secret{node.Frame, "", field}] = true
		return
	}
	for _, step := range []string{node.Name, node.Group} {
		if step != "" {
			s[secret{node.Frame, step, field}] = true
			s[secret{node.Frame, step, ""}] = true
		}
	}
}

// reach reports whether an expression reads a secret.
func (s secrets) reach(frame int32, e *ir.Expr) (reached bool) {
	if e.Tree == nil {
		return true
	}
	visitReads(e.Tree, nil, func(variable string, path []string) {
		reached = reached || s.has(frame, variable, path)
	})
	return reached
}

// has reports whether the part of a variable that a path of fields leads to holds a secret.
func (s secrets) has(frame int32, variable string, path []string) bool {
	if param, ok := table.ParamOf(variable); ok {
		return frame == 0 || s[secret{frame, "", param}]
	}
	step, part := table.SplitVar(variable)
	if part == table.KeepCalls && len(path) > 0 {
		if path[0] != "args" {
			return false
		}
		path = path[1:]
	}
	if part == table.KeepOut || part == table.KeepErr {
		return false // the model was given these
	}
	if len(path) == 0 {
		return s[secret{frame, step, ""}]
	}
	return s[secret{frame, step, path[0]}]
}

// visitReads gives each variable that a term reads, with the fields that are then picked from it, outermost first.
func visitReads(term *ir.Term, path []string, visit func(variable string, path []string)) {
	if of, field, ok := term.Field(); ok {
		visitReads(of, append([]string{field}, path...), visit)
		return
	}
	if term.Op == ir.OpRead && term.Place.Kind == ir.InVar {
		visit(term.Place.Var, path)
	}
	for i, arg := range term.Args {
		passedOn := term.Op == ir.OpCoalesce || term.Name == "eval.Item" && i == 0
		if passedOn {
			visitReads(arg, path, visit)
		} else {
			visitReads(arg, nil, visit)
		}
	}
}

// privateParams returns the parameters of an agent that feed pins.
func (t *Tables) privateParams(tool *ir.Tool) (names []string) {
	feeding := t.paramsInPins(tool.Agent.Tree)
	if tool.Agent.Uses {
		passed := map[string]bool{}
		addParamsRead(passed, tool.Agent.TreeArgs, feeding)
		feeding = passed
	}
	for _, field := range tool.Params.Underlying().Fields {
		if feeding[field.Outside] {
			names = append(names, field.Outside)
		}
	}
	return names
}

// paramsInPins returns the parameters of a tree that feed a pin, in it or in a tree that it uses.
func (t *Tables) paramsInPins(tree *ir.Tree) map[string]bool {
	if known, ok := t.pinnedParams[tree]; ok {
		return known
	}
	params := map[string]bool{}
	for _, node := range tree.Nodes {
		if node.Callee != nil {
			addParamsRead(params, node.Pins, t.paramsInPins(node.Callee))
			continue
		}
		for _, pin := range node.Pins {
			addParams(params, pin.Value)
		}
	}
	t.pinnedParams[tree] = params
	return params
}

// addParamsRead adds the parameters that go into some of the arguments of a tree.
func addParamsRead(params map[string]bool, args []ir.Pin, wanted map[string]bool) {
	for _, arg := range args {
		if wanted[arg.Field.Outside] {
			addParams(params, arg.Value)
		}
	}
}

func addParams(params map[string]bool, e *ir.Expr) {
	for _, place := range e.Reads {
		if param, ok := table.ParamOf(place.Var); ok {
			params[param] = true
		}
	}
}
