package exprs

import (
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func isBad(nodes ...*ir.Term) bool {
	return slices.ContainsFunc(nodes, func(n *ir.Term) bool { return classOf(n.Type) == invalidClass })
}

func constant(value any) *ir.Term {
	n := &ir.Term{Op: ir.OpConst, Value: value}
	switch v := value.(type) {
	case string:
		n.Rep, n.Type = ir.AsString, &ir.Type{Kind: ir.Literal, Value: jsonv.Text(v)}
	case int64:
		n.Rep, n.Type = ir.AsInt, intType
	case float64:
		n.Rep, n.Type = ir.AsFloat, floatType
		if v == 0 {
			n.Value = 0.0 // Go source cannot spell minus zero
		}
	case bool:
		n.Rep, n.Type = ir.AsBool, boolType
	case time.Duration:
		n.Rep, n.Type = ir.AsDuration, durationType
	}
	return n
}

func constantJSON(v jsonv.Value, t *ir.Type) *ir.Term {
	return &ir.Term{Op: ir.OpConst, Value: v, Type: t}
}

func isNil(n *ir.Term) bool { return n.Op == ir.OpConst && isNull(n.Type) }

func constantText(n *ir.Term) (string, bool) {
	text, ok := n.Value.(string)
	return text, ok
}

// operation makes a node, which is bad if any of its arguments is.
func operation(op ir.Op, name string, t *ir.Type, rep ir.Rep, args ...*ir.Term) *ir.Term {
	if isBad(args...) {
		t = invalidType
	}
	return &ir.Term{Op: op, Name: name, Type: t, Rep: rep, Args: args}
}

// call makes a call of a function that returns the native form of t.
func call(name string, t *ir.Type, args ...*ir.Term) *ir.Term {
	return operation(ir.OpCall, name, t, repOf(t), args...)
}

// callJSON makes a call of a function that returns JSON.
func callJSON(name string, t *ir.Type, args ...*ir.Term) *ir.Term {
	return operation(ir.OpCall, name, t, ir.AsJSON, args...)
}

func failing(n *ir.Term) *ir.Term { return failingIf(true, n) }

func failingIf(fails bool, n *ir.Term) *ir.Term {
	n.Fails = n.Fails || fails
	return n
}

func not(n *ir.Term) *ir.Term {
	if n.Op == ir.OpNot {
		return n.Args[0]
	}
	return operation(ir.OpNot, "", boolType, ir.AsBool, n)
}

func tested(condition, subject *ir.Term, op string, values ...jsonv.Value) *ir.Term {
	condition.Test = &ir.Test{Subject: subject, Op: op, Values: values}
	return condition
}

func isNilTest(n *ir.Term) *ir.Term {
	return tested(call("Value.IsNull", boolType, as(n, ir.AsJSON)), n, "in", jsonv.Null)
}

func retyped(n *ir.Term, t *ir.Type) *ir.Term {
	same := *n
	same.Type = t
	return &same
}

// as converts a node to another Go form, keeping its type.
func as(n *ir.Term, rep ir.Rep) *ir.Term {
	convert := func(name string, from *ir.Term) *ir.Term { return operation(ir.OpCall, name, n.Type, rep, from) }
	switch {
	case n.Rep == rep || isBad(n):
		return n
	case rep == ir.AsJSON && n.Op == ir.OpConst:
		return constantJSON(n.JSON(), n.Type)
	case rep == ir.AsJSON && (n.Rep == ir.AsTime || n.Rep == ir.AsDuration):
		return convert("jsonv.Text", printed(n))
	case rep == ir.AsJSON:
		return convert("jsonv."+accessor(n.Rep), n)
	case rep == ir.AsFloat && classOf(n.Type) == intClass:
		if whole, ok := n.Value.(int64); ok && whole >= -1<<53 && whole <= 1<<53 {
			return constant(float64(whole))
		}
		return failing(call("eval.Exact", floatType, as(n, ir.AsInt)))
	case rep == ir.AsFloat && classOf(n.Type).dynamic():
		return failing(call("eval.Number", floatType, n))
	case rep == ir.AsTime:
		return failingIf(classOf(n.Type).dynamic(), convert("eval.Date", as(n, ir.AsString)))
	case rep == ir.AsDuration:
		return failingIf(classOf(n.Type).dynamic(), convert("eval.Duration", as(n, ir.AsString)))
	case rep == ir.AsBool:
		return tested(failingIf(classOf(n.Type).dynamic(), call("Value.Bool", boolType, n)), n, "in", "true")
	}
	return failingIf(classOf(n.Type).dynamic(), convert("Value."+accessor(rep), n))
}

func accessor(rep ir.Rep) string {
	return [...]string{ir.AsString: "Text", ir.AsInt: "Int", ir.AsFloat: "Float", ir.AsBool: "Bool"}[rep]
}

func native(n *ir.Term) *ir.Term { return as(n, repOf(n.Type)) }

// printed gives a value as string() and templates show it.
func printed(n *ir.Term) *ir.Term {
	if isBad(n) {
		return n
	}
	switch repOf(n.Type) {
	case ir.AsString:
		return as(n, ir.AsString)
	case ir.AsTime:
		return call("eval.FormatTime", stringType, native(n))
	case ir.AsDuration:
		return call("Duration.String", stringType, native(n))
	case ir.AsFloat:
		n = native(n) // so that 2.50 prints as 2.5 does
	}
	if n.Op == ir.OpConst {
		return constant(n.JSON().Plain())
	}
	return call("Value.Plain", stringType, as(n, ir.AsJSON))
}

// concat joins strings, with neighbouring constants made one.
func concat(parts ...*ir.Term) *ir.Term {
	var flat []*ir.Term
	for _, part := range parts {
		text, isText := constantText(part)
		switch last := len(flat) - 1; {
		case part.Op == ir.OpCall && part.Name == "Work.Concat" && !isBad(part):
			flat = append(flat, part.Args...)
		case isText && text == "":
		case isText && last >= 0 && flat[last].Op == ir.OpConst && !isBad(flat[last]):
			flat[last] = constant(flat[last].Value.(string) + text)
		default:
			flat = append(flat, part)
		}
	}
	switch len(flat) {
	case 0:
		return constant("")
	case 1:
		if flat[0].Op == ir.OpConst || isBad(flat[0]) {
			return flat[0]
		}
		return retyped(flat[0], stringType)
	}
	return failing(call("Work.Concat", stringType, flat...))
}
