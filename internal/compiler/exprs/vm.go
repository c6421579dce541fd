package exprs

import (
	"errors"
	"fmt"
	"runtime"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/exprvm"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Table returns an expression that runs on expr's VM, and is compiled at its first use. It is nil for nil.
func Table(e *ir.Expr) *table.Expr {
	if e == nil {
		return nil
	}
	program := sync.OnceValue(func() *exprvm.Program {
		if e.Plan == nil {
			panic(fmt.Errorf("%s has a mistake, and cannot run", e.Source))
		}
		return exprvm.Compile(patch(e.Plan))
	})
	row := &table.Expr{Source: e.Source, Latest: e.Latest, ReadsHidden: e.ReadsHidden}
	if e.Condition {
		row.Holds = func(s *table.Scope) bool { return program().Run(s).(bool) }
	} else {
		row.Value = func(s *table.Scope) jsonv.Value { return program().Run(s).(jsonv.Value) }
	}
	return row
}

// evaluate runs an expression that reads nothing.
func evaluate(e *ir.Expr) (value jsonv.Value, err error) {
	defer func() {
		if r := recover(); r != nil {
			err, _ = r.(error)
			if _, fault := errors.AsType[runtime.Error](err); fault || err == nil {
				panic(r)
			}
		}
	}()
	return exprvm.Compile(patch(as(e.Plan, ir.AsJSON))).Run(nil).(jsonv.Value), nil
}

func vmCall(name string, args ...ast.Node) ast.Node {
	return &ast.CallNode{Callee: &ast.IdentifierNode{Value: name}, Arguments: args}
}

func vmVariable(name string) ast.Node { return &ast.IdentifierNode{Value: name} }

func vmLet(name string, value, body ast.Node) ast.Node {
	return &ast.VariableDeclaratorNode{Name: name, Value: value, Expr: body}
}

func vmBinary(left ast.Node, op string, right ast.Node) ast.Node {
	return &ast.BinaryNode{Operator: op, Left: left, Right: right}
}

// patch turns a plan back into a tree of expr's.
func patch(plan *ir.Term) ast.Node { return patcher{}.node(plan) }

// patcher holds the value of each lazy variable.
type patcher map[string]*ir.Term

func (p patcher) all(nodes []*ir.Term) []ast.Node {
	return lists.Map(nodes, p.node)
}

func (p patcher) node(n *ir.Term) ast.Node {
	switch {
	case n.Op == ir.OpLazy:
		p[n.Name] = n.Args[0]
		return vmLet(n.Name, vmCall("cell"), p.node(n.Args[1]))
	case n.Loops():
		return p.loop(n)
	}
	args, env := p.all(n.Args), vmVariable("$env")
	switch n.Op {
	case ir.OpConst:
		return &ast.ConstantNode{Value: n.Value}
	case ir.OpRead:
		if n.Place.Kind == ir.InVar {
			return vmCall("var", env, &ast.StringNode{Value: n.Place.Var})
		}
		return vmCall([...]string{ir.InOut: "out", ir.InArgs: "args", ir.InErr: "err"}[n.Place.Kind], env)
	case ir.OpLocal:
		return vmVariable(n.Name)
	case ir.OpForce:
		return vmBinary(vmCall("load", vmVariable(n.Name)), "??", vmCall("store", vmVariable(n.Name), p.node(p[n.Name])))
	case ir.OpNot:
		return &ast.UnaryNode{Operator: "!", Node: args[0]}
	case ir.OpAnd:
		return vmBinary(args[0], "&&", args[1])
	case ir.OpOr:
		return vmBinary(args[0], "||", args[1])
	case ir.OpCompare:
		return vmBinary(args[0], n.Name, args[1])
	case ir.OpIn:
		return vmBinary(args[0], "in", &ast.ArrayNode{Nodes: args[1:]})
	case ir.OpIf:
		return &ast.ConditionalNode{Cond: args[0], Exp1: args[1], Exp2: args[2]}
	case ir.OpCoalesce:
		return vmBinary(vmCall("orNil", args[0]), "??", args[1])
	case ir.OpLet:
		return vmLet(n.Name, args[0], args[1])
	}
	switch receiver, _, _ := strings.Cut(n.Name, "."); receiver {
	case "Work":
		args = append([]ast.Node{vmCall("work", env)}, args...)
	case "Scope":
		args = append([]ast.Node{env}, args...)
	}
	return vmCall(n.Name, args...)
}

// loop uses expr's own predicates, which the loops of package eval must match.
func (p patcher) loop(n *ir.Term) ast.Node {
	lambda := n.Args[1]
	body := p.node(lambda.Args[0])
	if len(lambda.Args) == 3 {
		body = vmLet(lambda.Args[2].Name, vmCall("int64", &ast.PointerNode{Name: "index"}), body)
	}
	body = vmLet(lambda.Args[1].Name, &ast.PointerNode{}, body)
	over := func(predicate string, body ast.Node) ast.Node {
		return &ast.BuiltinNode{Name: predicate, Arguments: []ast.Node{vmCall("items", p.node(n.Args[0])), &ast.PredicateNode{Node: body}}}
	}
	absent := &ast.ConstantNode{Value: jsonv.Value("")}
	switch n.Name {
	case "eval.Any":
		return over("any", body)
	case "eval.All":
		return over("all", body)
	case "eval.Count":
		return vmCall("int64", over("count", body))
	case "eval.Filter":
		return vmCall("list", over("filter", body))
	case "eval.Find":
		return vmCall("found", vmBinary(over("find", body), "??", absent))
	case "eval.FindIndex":
		return vmCall("found", vmBinary(over("findIndex", body), "??", absent))
	}
	return vmCall("list", over("map", vmCall("Work.Keep", vmCall("work", vmVariable("$env")), body)))
}
