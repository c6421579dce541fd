package exprs

import (
	"math"
	"regexp"
	"time"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// side is an operand with its source.
type side struct {
	src ast.Node
	*ir.Term
}

func (s side) class() class { return classOf(s.Type) }

func (c *checker) side(src ast.Node) side { return side{src, c.required(src, c.guarded(src))} }

func (c *checker) sideAs(s side, want class) *ir.Term { return c.convert(s.src, s.Term, want) }

func (c *checker) unary(src *ast.UnaryNode) *ir.Term {
	if src.Operator == "!" || src.Operator == "not" {
		n := c.operand(src.Node, boolClass)
		if src.Location() == src.Node.Location() { // in `a not in b`, the text of `a in b` has the not in it
			n.Text = nil
		}
		return not(n)
	}
	x := c.side(src.Node)
	if !x.class().numeric() && x.class() != jsonClass && x.class() != durationClass {
		return c.sideAs(x, floatClass)
	}
	if src.Operator == "+" {
		return x.Term
	}
	switch v := x.Value.(type) {
	case int64:
		if v != math.MinInt64 {
			return constant(-v)
		}
	case float64:
		return constant(-v)
	}
	zero := constant(int64(0))
	if x.class() == durationClass {
		zero = constant(time.Duration(0))
	}
	return c.arithmetic(side{src, zero}, "-", x)
}

func (c *checker) binary(src *ast.BinaryNode) *ir.Term {
	switch op := src.Operator; op {
	case "&&", "and":
		return c.logic(src, ir.OpAnd)
	case "||", "or":
		return c.logic(src, ir.OpOr)
	case "??":
		return c.coalesce(src, c.check)
	case "==":
		return c.equal(src)
	case "!=":
		return not(c.equal(src))
	case "<", "<=", ">", ">=":
		return c.order(c.side(src.Left), op, c.side(src.Right))
	case "in":
		return c.in(src)
	case "contains":
		return c.contains(src)
	case "startsWith":
		return call("strings.HasPrefix", boolType, c.operand(src.Left, stringClass), c.operand(src.Right, stringClass))
	case "endsWith":
		return call("strings.HasSuffix", boolType, c.operand(src.Left, stringClass), c.operand(src.Right, stringClass))
	case "matches":
		return call("simple.Matches", boolType, c.operand(src.Left, stringClass), c.pattern(src.Right))
	case "..":
		return c.help(c.errorf(diag.ExprFunction, src, "a range may only follow `in`"), "write n in 1..10")
	}
	return c.arithmetic(c.side(src.Left), src.Operator, c.side(src.Right))
}

func (c *checker) logic(src *ast.BinaryNode, op ir.Op) *ir.Term {
	left := c.operand(src.Left, boolClass)
	right := c.assuming(left, op == ir.OpAnd, func() *ir.Term { return c.operand(src.Right, boolClass) })
	return operation(op, "", boolType, ir.AsBool, left, right)
}

func (c *checker) coalesce(src *ast.BinaryNode, fallback func(ast.Node) *ir.Term) *ir.Term {
	left, right := c.guarded(src.Left), fallback(src.Right)
	if isBad(left, right) {
		return c.bad()
	}
	if isNull(left.Type) && left.Op == ir.OpConst {
		return right
	}
	if classOf(left.Type) == floatClass && classOf(right.Type) == intClass && right.Op == ir.OpConst {
		right = as(right, ir.AsFloat)
	}
	if text, ok := constantText(right); ok {
		right = c.enumMember(src.Right, left.Type, text)
	}
	t := Join(append(present(left.Type), right.Type)...)
	return operation(ir.OpCoalesce, "", t, ir.AsJSON, as(left, ir.AsJSON), as(right, ir.AsJSON))
}

func (c *checker) contains(src *ast.BinaryNode) *ir.Term {
	whole := c.side(src.Left)
	if whole.class() == listClass {
		d := c.errorAt(diag.ExprType, c.token(src), "contains works on strings, but %s is a list", c.quote(src.Left))
		return c.help(d, "write %s in %s", c.quote(src.Right), c.quote(src.Left))
	}
	return call("strings.Contains", boolType, c.sideAs(whole, stringClass), c.operand(src.Right, stringClass))
}

func (c *checker) pattern(src ast.Node) *ir.Term {
	n := c.operand(src, stringClass)
	text, ok := constantText(n)
	if isBad(n) {
		return n
	}
	if !ok {
		d := c.errorf(diag.ExprArguments, src, "a pattern must be a literal")
		return c.help(d, "to look for text that is known only at run time, use contains, startsWith or endsWith")
	}
	if _, err := regexp.Compile(text); err != nil {
		return c.refuse(diag.ExprBadLiteral, src, "%v", err)
	}
	return n
}

func (c *checker) arithmetic(a side, op string, b side) *ir.Term {
	ka, kb := a.class(), b.class()
	either := func(k class) bool { return ka == k || kb == k }
	switch {
	case isBad(a.Term, b.Term):
		return c.bad()
	case either(timeClass) || either(durationClass):
		return c.timeArithmetic(a, op, b)
	case op == "+" && either(stringClass):
		return concat(c.sideAs(a, stringClass), c.sideAs(b, stringClass))
	case op == "+" && ka == listClass:
		return c.help(c.errorf(diag.ExprType, a.src, "+ does not join lists"), "write concat(%s, %s)", c.quote(a.src), c.quote(b.src))
	case (op == "/" || op == "%") && (b.Value == int64(0) || b.Value == 0.0):
		return c.refuse(diag.ExprAlwaysFails, b.src, "division by zero")
	case op == "%":
		return failingIf(b.Op != ir.OpConst, call("eval.Mod", intType, c.sideAs(a, intClass), c.sideAs(b, intClass)))
	case op == "/":
		return failing(call("eval.Div", floatType, c.sideAs(a, floatClass), c.sideAs(b, floatClass)))
	case op == "**" || op == "^":
		return failing(call("eval.Pow", floatType, c.sideAs(a, floatClass), c.sideAs(b, floatClass)))
	}
	name := map[string]string{"+": "eval.Add", "-": "eval.Sub", "*": "eval.Mul"}[op]
	switch {
	case ka == intClass && kb == intClass:
		return failing(call(name, intType, native(a.Term), native(b.Term)))
	case (ka.dynamic() || ka == intClass) && (kb.dynamic() || kb == intClass):
		t := numberType
		if op == "+" && ka == jsonClass && kb == jsonClass {
			t = jsonType
		}
		return failing(callJSON("Work.Arith", t, as(a.Term, ir.AsJSON), constant(op), as(b.Term, ir.AsJSON)))
	}
	return failing(call(name+"Float", floatType, c.sideAs(a, floatClass), c.sideAs(b, floatClass)))
}

func (c *checker) timeArithmetic(a side, op string, b side) *ir.Term {
	apply := func(name string, t *ir.Type, x side, kx class, y side, ky class) *ir.Term {
		return failing(call(name, t, c.sideAs(x, kx), c.sideAs(y, ky)))
	}
	ka, kb := a.class(), b.class()
	switch {
	case op == "+" && ka == durationClass && kb == durationClass:
		return apply("eval.AddDuration", durationType, a, ka, b, kb)
	case op == "+" && ka == durationClass:
		return apply("eval.After", timeType, b, timeClass, a, ka)
	case op == "+":
		return apply("eval.After", timeType, a, timeClass, b, durationClass)
	case op == "-" && ka == durationClass:
		return apply("eval.SubDuration", durationType, a, ka, b, durationClass)
	case op == "-" && (kb == durationClass || kb.numeric()):
		return apply("eval.Before", timeType, a, timeClass, b, durationClass)
	case op == "-":
		return apply("eval.Elapsed", durationType, a, timeClass, b, timeClass)
	case op == "*" && kb == durationClass:
		return apply("eval.MulDuration", durationType, b, kb, a, intClass)
	case op == "*":
		return apply("eval.MulDuration", durationType, a, durationClass, b, intClass)
	}
	d := c.errorf(diag.ExprType, a.src, "%s does not work on times and durations", op)
	return c.help(d, "make a number first, as in (a - b).Hours()")
}
