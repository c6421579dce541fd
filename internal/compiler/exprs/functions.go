package exprs

import (
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
)

// Function is a declared fn. A call of one is replaced by its body, so that neither back end nor any analysis has to
// know of functions.
type Function struct {
	Name   string
	Span   grammar.Span
	Params []*ir.Field
	Result *ir.Type // Invalid after a mistake in the declaration
	Body   grammar.Expr
	Env    Env // of its package, with no names to read

	checking, checked bool
}

// IsBuiltin reports whether a name is taken by a built-in function.
func IsBuiltin(name string) bool {
	return name == "env" || slices.Contains(strings.Fields(functionNames), name)
}

// Check reports the mistakes in the function's body, once.
func (f *Function) Check(diags *diag.List) {
	if f.checking || f.checked || f.Result.Kind == ir.Invalid {
		return
	}
	f.checking = true
	params := map[string]Name{}
	for _, param := range f.Params {
		params[param.Name] = Param(param, ir.Place{Var: param.Name})
	}
	env := f.Env
	env.Lookup = func(name string) (Name, bool) {
		param, ok := params[name]
		return param, ok
	}
	env.Names = slices.Values((&ir.Type{Kind: ir.Record, Fields: f.Params}).FieldNames())
	if Value(f.Body, f.Result, &env, diags).Tree == nil {
		f.Result = invalidType
	}
	f.checking, f.checked = false, true
}

// declaredFunction is one of the groups of builtin.
func (c *checker) declaredFunction(in invocation) *ir.Term {
	f := c.function(in.name)
	if f == nil {
		return nil
	}
	c.noteUse(calleeOf(in.src), f.Name, f.Span, f.Result)
	if f.checking {
		c.errorAt(diag.BadFunction, c.token(in.src), "%s leads back to itself, and functions do not recurse", f.Name).
			Helpf("work through a list with map, filter, all or sum")
		return c.bad()
	}
	f.Check(c.diags)
	if f.Result.Kind == ir.Invalid || !c.arity(in, len(f.Params), len(f.Params)) {
		return c.bad()
	}
	return c.inline(f, in)
}

func (c *checker) function(name string) *Function {
	if c.env.Function == nil {
		return nil
	}
	return c.env.Function(name)
}

// importedFunction returns the name of the function that pkg.name stands for, unless pkg is a value here.
func (c *checker) importedFunction(receiver ast.Node, name string) (string, bool) {
	pkg, ok := receiver.(*ast.IdentifierNode)
	if !ok || c.function(pkg.Value+"."+name) == nil || c.local(pkg.Value) != nil {
		return "", false
	}
	_, isValue := lookup(c.env.Lookup, pkg.Value)
	return pkg.Value + "." + name, !isValue
}

func calleeOf(src ast.Node) ast.Node {
	call, ok := src.(*ast.CallNode)
	if !ok {
		return src
	}
	if member, ok := call.Callee.(*ast.MemberNode); ok {
		return member.Property
	}
	return call.Callee
}

// sameDeclared reports whether two types are one declared type, or lists of it.
func sameDeclared(a, b *ir.Type) bool {
	return a.Kind == b.Kind && (a.Kind == ir.Named && a.Decl == b.Decl || a.Kind == ir.List && sameDeclared(a.Elem, b.Elem))
}

// inline checks the body again with the arguments bound to its parameters.
func (c *checker) inline(f *Function, in invocation) *ir.Term {
	defer func(outer []local) { c.locals = outer }(c.locals)
	var params []local
	var lets []*ir.Term
	for i, param := range f.Params {
		value := c.expect(in.args[i], param.Type)
		if isBad(value) {
			return value
		}
		if value.Name == "eval.Only" && sameDeclared(value.Args[0].Type, param.Type) {
			value = value.Args[0] // the body then reads it as the caller would, and no copy is made
		}
		value = retyped(as(value, ir.AsJSON), param.Type)
		if !isPath(value) {
			variable := c.declare("#argument", param.Name, param.Type, ir.AsJSON)
			lets = append(lets, &ir.Term{Name: variable.Name, Args: []*ir.Term{value}})
			value = variable
		}
		params = append(params, local{param.Name, value})
	}

	var mistakes diag.List
	body := newChecker(&Env{Function: f.Env.Function, NoRun: c.env.NoRun}, &mistakes)
	// The caller's variables are out of the body's reach, but still count towards the depth that makes names unique.
	body.locals = append(slices.Repeat([]local{{name: "#outer"}}, len(c.locals)), params...)
	root := body.parse(f.Body.Text, f.Body.Span)
	body.nodes, body.depth = c.nodes, c.depth
	result := body.expect(root, f.Result)
	c.nodes = body.nodes
	if body.failed {
		// The body is sound by itself, so it has failed only on these arguments, or by its size.
		for _, mistake := range mistakes[:min(len(mistakes), 1)] {
			c.errorAt(mistake.Code, c.span(in.src), "in this call of %s: %s", f.Name, mistake.Message)
		}
		return c.bad()
	}
	c.inlined = distinct.Values(slices.Concat(c.inlined, body.inlined, []string{f.Body.Text}))
	result = retyped(as(result, repOf(f.Result)), f.Result)
	result.Text = nil
	for _, let := range slices.Backward(lets) {
		result = operation(ir.OpLet, let.Name, result.Type, result.Rep, let.Args[0], result)
	}
	return result
}
