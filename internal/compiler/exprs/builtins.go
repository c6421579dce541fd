package exprs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/eval"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// invocation is a call of a function, whether or not expr knows it.
type invocation struct {
	src  ast.Node
	name string
	args []ast.Node
}

const functionNames = `abs all any calls ceil cleanPath concat count date duration filter find findIndex findLast first flatten float floor
	fromJSON get groupBy hasPrefix hasSuffix indexOf int join keys last lastIndexOf len lower map max mean min none now one
	repeat replace reverse round sort sortBy split string sum take toJSON trim trimPrefix trimSuffix type uniq upper values zip`

func (c *checker) arity(in invocation, least, most int) bool {
	if n := len(in.args); n >= least && (n <= most || most < 0) {
		return true
	}
	want := fmt.Sprintf("%d or %d arguments", least, most)
	switch {
	case most < 0:
		want = fmt.Sprintf("%d or more arguments", least)
	case most == 1 && least == 1:
		want = "1 argument"
	case most == least:
		want = fmt.Sprintf("%d arguments", most)
	}
	c.errorAt(diag.ExprArguments, c.token(in.src), "%s takes %s, not %d", in.name, want, len(in.args))
	return false
}

// fixed checks a call with one signature.
func (c *checker) fixed(in invocation, name string, result *ir.Type, params ...class) *ir.Term {
	if !c.arity(in, len(params), len(params)) {
		return c.bad()
	}
	args := make([]*ir.Term, len(params))
	for i, k := range params {
		args[i] = c.operand(in.args[i], k)
	}
	return failingIf(strings.HasPrefix(name, "Work."), call(name, result, args...))
}

func (c *checker) call(src *ast.CallNode) *ir.Term {
	switch callee := src.Callee.(type) {
	case *ast.IdentifierNode:
		return c.builtin(invocation{src, callee.Value, src.Arguments})
	case *ast.MemberNode:
		if name, ok := callee.Property.(*ast.StringNode); ok {
			if function, ok := c.importedFunction(callee.Node, name.Value); ok {
				return c.declaredFunction(invocation{src, function, src.Arguments})
			}
			return c.method(callee.Node, invocation{src, name.Value, src.Arguments})
		}
	}
	return c.refuse(diag.ExprFunction, src, "only a function can be called")
}

func (c *checker) builtin(in invocation) *ir.Term {
	for _, group := range []func(invocation) *ir.Term{c.scopeFunction, c.textFunction, c.valueFunction, c.listFunction, c.predicate, c.declaredFunction} {
		if n := group(in); n != nil {
			return n
		}
	}
	d := c.errorAt(diag.ExprFunction, c.token(in.src), "unknown function %q", in.name)
	if _, isExprs := in.src.(*ast.BuiltinNode); isExprs {
		d.Message = in.name + " is not available in Dendron's expressions"
	}
	switch in.name {
	case "timezone":
		d.Helpf("times are in UTC, so that a result does not depend on the machine; give an offset, as in date(\"2027-01-02T09:00:00+01:00\")")
	case "toPairs", "fromPairs":
		d.Helpf("use keys() and values(), which are sorted by key")
	case "reduce":
		d.Helpf("use sum, count, min, max or join")
	case "length", "size":
		d.Replace(in.name, "len")
	default:
		names := slices.Collect(Functions())
		if c.env.FunctionNames != nil {
			names = slices.AppendSeq(names, c.env.FunctionNames)
		}
		d.Suggest(in.name, slices.Values(names))
	}
	return c.bad()
}

// scopeFunction, like the other groups, returns nil for a name that it does not have.
func (c *checker) scopeFunction(in invocation) *ir.Term {
	switch in.name {
	case "env":
		d := c.errorf(diag.ExprSecret, in.src, "env() is not allowed in conditions, pins or prompts")
		return c.help(d, "a secret must never reach generated code, logs or the model; read it in a server or api block, or pass a value as a parameter")
	case "calls":
		return c.calls(in)
	case "now":
		return call("Time.UTC", timeType, c.fixed(in, "Scope.Now", timeType))
	case "date":
		if len(in.args) == 2 {
			return c.parsed(in, c.fixed(in, "eval.DateIn", timeType, stringClass, stringClass))
		}
		return c.parsed(in, c.fixed(in, "eval.Date", timeType, stringClass))
	case "duration":
		return c.parsed(in, c.fixed(in, "eval.Duration", durationType, stringClass))
	}
	return nil
}

// parsed checks a date or a duration now, if it is a literal.
func (c *checker) parsed(in invocation, n *ir.Term) *ir.Term {
	if isBad(n) || slices.ContainsFunc(n.Args, func(arg *ir.Term) bool { return arg.Op != ir.OpConst }) {
		return failing(n)
	}
	value, err := evaluate(&ir.Expr{Plan: as(n, ir.AsJSON)})
	if err != nil {
		return c.refuse(diag.ExprBadLiteral, in.args[0], "%v", err)
	}
	if n.Rep == ir.AsDuration {
		return constant(eval.Duration(value.Text()))
	}
	return n
}

func (c *checker) calls(in invocation) *ir.Term {
	if !c.arity(in, 1, 1) {
		return c.bad()
	}
	step, ok := in.args[0].(*ast.IdentifierNode)
	if !ok {
		return c.help(c.errorf(diag.ExprArguments, in.args[0], "calls takes the name of a step or a tool"), "write it without quotes, as in calls(refund)")
	}
	name, ok := lookup(c.env.Calls, step.Value)
	if !ok {
		c.errorf(diag.ExprUnknownName, step, "there is no step %q here", step.Value).Suggest(step.Value, c.names)
		return c.bad()
	}
	c.noteUse(step, step.Value, name.Decl, nil)
	history := &ir.Term{Op: ir.OpRead, Place: name.Place, Type: name.Type, Whole: name.Type}
	return operation(ir.OpCoalesce, "", name.Type, ir.AsJSON, history, constantJSON("[]", name.Type))
}

func (c *checker) textFunction(in invocation) *ir.Term {
	const s = stringClass
	switch in.name {
	case "lower":
		return c.fixed(in, "strings.ToLower", stringType, s)
	case "upper":
		return c.fixed(in, "strings.ToUpper", stringType, s)
	case "trim":
		if len(in.args) == 2 {
			return c.fixed(in, "strings.Trim", stringType, s, s)
		}
		return c.fixed(in, "strings.TrimSpace", stringType, s)
	case "trimPrefix", "trimSuffix":
		return c.fixed(in, "strings."+exported(in.name), stringType, s, s)
	case "hasPrefix", "hasSuffix":
		return c.fixed(in, "strings."+exported(in.name), boolType, s, s)
	case "indexOf", "lastIndexOf":
		return c.fixed(in, "eval."+exported(in.name), intType, s, s)
	case "replace":
		return c.fixed(in, "Work.Replace", stringType, s, s, s)
	case "repeat":
		return c.fixed(in, "Work.Repeat", stringType, s, intClass)
	case "split":
		if len(in.args) == 2 {
			in.args = append(slices.Clone(in.args), &ast.IntegerNode{Value: -1})
		} else if !c.arity(in, 2, 3) {
			return c.bad()
		}
		return c.fixed(in, "Work.Split", listOf(stringType), s, s, intClass)
	case "cleanPath":
		return c.fixed(in, "eval.CleanPath", stringType, s)
	case "fromJSON":
		return failing(c.fixed(in, "eval.FromJSON", jsonType, s))
	}
	return nil
}

func exported(name string) string { return strings.ToUpper(name[:1]) + name[1:] }

func (c *checker) valueFunction(in invocation) *ir.Term {
	if !slices.Contains([]string{"len", "string", "toJSON", "type", "int", "float", "abs", "ceil", "floor", "round"}, in.name) {
		return nil
	}
	if !c.arity(in, 1, 1) {
		return c.bad()
	}
	switch in.name {
	case "toJSON":
		return failing(call("Work.ToJSON", stringType, as(c.check(in.args[0]), ir.AsJSON)))
	case "type":
		names := lists.Map(kindNames(jsonType), func(name jsonv.Value) *ir.Type { return &ir.Type{Kind: ir.Literal, Value: name} })
		return call("eval.TypeOf", union(names), as(c.guarded(in.args[0]), ir.AsJSON))
	}
	x := c.side(in.args[0])
	switch k := x.class(); {
	case k == invalidClass:
		return x.Term
	case in.name == "string":
		return printed(x.Term)
	case in.name == "len":
		return c.length(x)
	case k == intClass && in.name == "abs":
		return failing(call("eval.Abs", intType, native(x.Term)))
	case k == intClass && in.name != "float", k == floatClass && in.name == "float":
		return x.Term
	case in.name != "int" && in.name != "float":
		return call("math."+exported(in.name), floatType, c.sideAs(x, floatClass))
	case !k.numeric() && k != stringClass && k != jsonClass && k != mixedClass:
		return c.sideAs(x, floatClass)
	case in.name == "int":
		return failing(call("eval.ToInt", intType, as(x.Term, ir.AsJSON)))
	}
	return failingIf(x.class() != intClass, call("eval.ToFloat", floatType, as(x.Term, ir.AsJSON)))
}

func (c *checker) length(x side) *ir.Term {
	switch x.class() {
	case stringClass:
		return call("eval.Chars", intType, native(x.Term))
	case listClass, mapClass, jsonClass:
		return failingIf(x.class() == jsonClass, call("eval.Len", intType, x.Term))
	case mixedClass:
		if !slices.ContainsFunc(present(x.Type), func(t *ir.Type) bool { return !slices.Contains([]class{stringClass, listClass, mapClass}, classOf(t)) }) {
			return call("eval.Len", intType, x.Term)
		}
	}
	return c.refuse(diag.ExprType, x.src, "len needs a string, a list or a map, but %s is %s", c.quote(x.src), describe(x.Type))
}

func (c *checker) method(receiver ast.Node, in invocation) *ir.Term {
	name := in.name
	of := c.side(receiver)
	apply := func(function string, result *ir.Type, params ...class) *ir.Term {
		rest := c.fixed(in, function, result, params...)
		if isBad(rest) {
			return rest
		}
		return call(function, result, append([]*ir.Term{native(of.Term)}, rest.Args...)...)
	}
	var known []string
	switch of.class() {
	case invalidClass:
		return of.Term
	case timeClass:
		known = strings.Fields("Year Month Day Hour Minute Weekday Unix Format Before After Equal Add Sub")
		switch name {
		case "Year", "Month", "Day", "Hour", "Minute", "Weekday":
			return apply("eval."+name, intType)
		case "Unix":
			return apply("Time.Unix", intType)
		case "Format":
			return apply("Time.Format", stringType, stringClass)
		case "Before", "After", "Equal":
			return apply("Time."+name, boolType, timeClass)
		case "Add":
			return failing(apply("eval.After", timeType, durationClass))
		case "Sub":
			return failing(apply("eval.Elapsed", durationType, timeClass))
		}
	case durationClass:
		known = strings.Fields("Hours Minutes Seconds")
		if slices.Contains(known, name) {
			return apply("Duration."+name, floatType)
		}
	}
	d := c.errorAt(diag.ExprFunction, c.token(in.src), "%s has no method %q", describe(of.Type), name).Suggest(name, slices.Values(known))
	switch {
	case slices.Contains([]string{"contains", "startsWith", "endsWith", "matches"}, name):
		d.Helpf("%s is an operator: write %s %[1]s \"...\"", name, c.quote(receiver))
	case slices.Contains(strings.Fields(functionNames), name):
		d.Helpf("%s is a function: write %[1]s(%s)", name, c.quote(receiver))
	}
	return c.bad()
}
