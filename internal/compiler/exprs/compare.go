package exprs

import (
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func compare(a *ir.Term, op string, b *ir.Term) *ir.Term {
	return operation(ir.OpCompare, op, boolType, ir.AsBool, a, b)
}

func isLiteral(src ast.Node) bool {
	switch src.(type) {
	case *ast.MapNode, *ast.ArrayNode:
		return true
	}
	return false
}

func (c *checker) equal(src *ast.BinaryNode) *ir.Term {
	if isLiteral(src.Right) && !isLiteral(src.Left) { // the literal's fields and members are spelled as in source
		left := c.check(src.Left)
		return failing(call("eval.Equal", boolType, as(left, ir.AsJSON), as(c.expect(src.Right, left.Type), ir.AsJSON)))
	}
	reported := len(*c.diags)
	a, b := side{src.Left, c.guarded(src.Left)}, side{src.Right, c.guarded(src.Right)}
	if isBad(a.Term, b.Term) {
		c.suggestQuotes(reported, a, b)
		return c.bad()
	}
	if isNil(a.Term) || a.Op == ir.OpConst && b.Op != ir.OpConst {
		a, b = b, a
	}
	if isNil(b.Term) {
		return isNilTest(a.Term)
	}
	a.Term, b.Term = c.plain(a.src, a.Term), c.plain(b.src, b.Term)
	b.Term = c.comparable(c.declared(a.Term), c.quoter(a.src), b)
	if isBad(a.Term, b.Term) {
		return c.bad()
	}
	n := equality(a.Term, b.Term)
	if b.Op == ir.OpConst && b.Rep != ir.AsJSON && b.Rep != ir.AsDuration {
		tested(n, a.Term, "in", b.JSON())
	}
	return n
}

func (c *checker) quoter(src ast.Node) func() string { return func() string { return c.quote(src) } }

// suggestQuotes helps with `out.status == delivered`.
func (c *checker) suggestQuotes(since int, a, b side) {
	if isBad(a.Term) || len(*c.diags) != since+1 || classOf(a.Type) != stringClass {
		return
	}
	if qualified, ok := b.src.(*ast.MemberNode); ok {
		if member, ok := qualified.Property.(*ast.StringNode); ok && slices.Contains(members(a.Type), member.Value) {
			(*c.diags)[since].Fix = nil
			(*c.diags)[since].Helpf("write an enum member in quotes, with no type before it: %q", member.Value)
		}
	}
	name, ok := b.src.(*ast.IdentifierNode)
	if !ok {
		return
	}
	if d := (*c.diags)[since]; d.Help == "" || slices.Contains(members(a.Type), name.Value) {
		d.Replace(name.Value, string(jsonv.Text(name.Value))).Helpf("a string or an enum member needs quotes: %q", name.Value)
	}
}

func equality(a, b *ir.Term) *ir.Term {
	ra, rb := repOf(a.Type), repOf(b.Type)
	switch {
	case ra == ir.AsTime && rb == ir.AsTime:
		return call("Time.Equal", boolType, native(a), native(b))
	case ra == rb && ra != ir.AsJSON:
		return compare(native(a), "==", native(b))
	case min(ra, rb) == ir.AsInt && max(ra, rb) == ir.AsFloat:
		return compare(as(a, ir.AsFloat), "==", as(b, ir.AsFloat))
	}
	ka, kb := classOf(a.Type), classOf(b.Type)
	exact := ka == stringClass || kb == stringClass || ka == boolClass || kb == boolClass || ka == intClass && kb == intClass
	return failingIf(!exact, call("eval.Equal", boolType, as(a, ir.AsJSON), as(b, ir.AsJSON)))
}

// comparable checks that b may equal a value of type t, and returns it with an enum member spelled as in JSON.
func (c *checker) comparable(t *ir.Type, subject func() string, b side) *ir.Term {
	if isBad(b.Term) || classOf(t) == invalidClass {
		return c.bad()
	}
	if text, ok := constantText(b.Term); ok {
		b.Term = c.enumMember(b.src, t, text)
		if !admits(t, b.JSON()) && len(members(t)) > 0 {
			return c.noMember(b.src, text, t)
		}
	}
	kt, kb := classOf(t), b.class()
	timely := kt == timeClass || kt == durationClass || kb == timeClass || kb == durationClass
	switch {
	case timely && kt != kb && !isNil(b.Term):
	case isNull(b.Type) || isNull(t):
		return b.Term
	case b.Op == ir.OpConst && b.Rep != ir.AsJSON && !timely:
		if admits(t, b.JSON()) {
			return b.Term
		}
	case overlap(t, b.Type):
		return b.Term
	}
	d := c.errorf(diag.ExprType, b.src, "%s is %s, so it never equals %s", subject(), describe(t), c.quote(b.src))
	if b.Op != ir.OpConst {
		d.Message += ", which is " + describe(b.Type)
	}
	if timely {
		d.Helpf("read a string as a time with date(), or as a duration with duration()")
	}
	return c.bad()
}

// members lists the strings of a type that has only certain ones.
func members(t *ir.Type) (names []string) {
	for _, v := range lists.FlatMap(t.Alternatives(), (*ir.Type).Values) {
		if v.Kind() == jsonv.StringKind {
			names = append(names, v.Text())
		}
	}
	return names
}

// outsideName lets an enum member be written by its name in source as well.
func outsideName(t *ir.Type, text string) string {
	if admits(t, jsonv.Text(text)) {
		return text
	}
	for _, variant := range t.Alternatives() {
		for _, m := range variant.Underlying().Members {
			if m.Name == text {
				return m.Outside
			}
		}
	}
	return text
}

func (c *checker) noMember(src ast.Node, text string, t *ir.Type) *ir.Term {
	names, named := members(t), union(present(t))
	d := c.errorf(diag.ExprNoMember, src, "%q is not one of %s", text, texts.Few(names, maxListed))
	if named.Kind == ir.Named {
		d.Message = fmt.Sprintf("%q is not a member of %s", text, named.Decl.Name)
		d.Notef(named.Decl.Span, "%s has %s", named.Decl.Name, texts.Few(names, maxListed))
	}
	d.Suggest(text, slices.Values(names))
	return c.bad()
}

// maxListed bounds the members or fields that a diagnostic lists.
const maxListed = 10

func (c *checker) order(a side, op string, b side) *ir.Term {
	ka, kb := a.class(), b.class()
	either := func(k class) bool { return ka == k || kb == k }
	var n *ir.Term
	switch {
	case isBad(a.Term, b.Term):
		return c.bad()
	case either(timeClass):
		name := map[string]string{"<": "Time.Before", ">=": "Time.Before", ">": "Time.After", "<=": "Time.After"}[op]
		n = call(name, boolType, c.sideAs(a, timeClass), c.sideAs(b, timeClass))
		if len(op) == 2 {
			return not(n)
		}
		return n
	case either(durationClass):
		return compare(c.sideAs(a, durationClass), op, c.sideAs(b, durationClass))
	case ka == stringClass && !kb.numeric() || ka == jsonClass && kb == stringClass:
		return compare(c.sideAs(a, stringClass), op, c.sideAs(b, stringClass))
	case ka == intClass && kb == intClass:
		n = compare(native(a.Term), op, native(b.Term))
	case (ka.dynamic() || ka == intClass) && (kb.dynamic() || kb == intClass):
		n = compare(failing(call("eval.Compare", intType, as(a.Term, ir.AsJSON), as(b.Term, ir.AsJSON))), op, constant(int64(0)))
	default:
		n = compare(c.sideAs(a, floatClass), op, c.sideAs(b, floatClass))
	}
	switch {
	case isBad(n):
	case b.Op == ir.OpConst:
		tested(n, a.Term, op, b.JSON())
	case a.Op == ir.OpConst:
		tested(n, b.Term, strings.NewReplacer("<", ">", ">", "<").Replace(op), a.JSON())
	}
	return n
}

func (c *checker) in(src *ast.BinaryNode) *ir.Term {
	if bounds, ok := src.Right.(*ast.BinaryNode); ok && bounds.Operator == ".." {
		return c.inRange(src.Left, bounds)
	}
	x := side{src.Left, c.check(src.Left)}
	if list, ok := src.Right.(*ast.ArrayNode); ok {
		return c.inLiteral(x, list)
	}
	all := c.side(src.Right)
	switch elem := elemOf(all.Type); all.class() {
	case invalidClass:
		return c.bad()
	case listClass:
		x.Term = c.comparable(elem, func() string { return "an item of " + c.quote(all.src) }, x)
		return failingIf(x.class() != stringClass, call("eval.In", boolType, as(x.Term, ir.AsJSON), all.Term))
	case mapClass:
		key := c.sideAs(x, stringClass)
		if !Nullable(elem) && classOf(elem) != jsonClass { // as a nil test, it guards all[key]
			entry := callJSON("Value.Field", Join(elem, nullType), all.Term, key)
			entry.Text = func() string { return c.quote(all.src) + "[" + c.quote(x.src) + "]" }
			return not(isNilTest(entry))
		}
		return call("eval.In", boolType, as(key, ir.AsJSON), all.Term)
	case jsonClass:
		return failing(call("eval.In", boolType, as(x.Term, ir.AsJSON), all.Term))
	}
	d := c.errorf(diag.ExprType, all.src, "in needs a list or a map, but %s is %s", c.quote(all.src), describe(all.Type))
	switch all.class() {
	case stringClass:
		d.Helpf("write %s contains %s", c.quote(all.src), c.quote(x.src))
	case recordClass:
		d.Helpf("to test for a field, write %s.field != nil", c.quote(all.src))
	}
	return c.bad()
}

func (c *checker) inRange(src ast.Node, bounds *ast.BinaryNode) *ir.Term {
	x := c.side(src)
	if x.class() != intClass {
		x.Term = c.sideAs(x, intClass)
	}
	within := func(x side) *ir.Term {
		from, to := side{bounds.Left, c.operand(bounds.Left, intClass)}, side{bounds.Right, c.operand(bounds.Right, intClass)}
		return operation(ir.OpAnd, "", boolType, ir.AsBool, c.order(x, ">=", from), c.order(x, "<=", to))
	}
	if x.Size() <= 16 { // small enough to compute twice, which keeps it open to analysis
		return within(x)
	}
	variable := &ir.Term{Op: ir.OpLocal, Name: fmt.Sprintf("n#range%d", c.depth), Type: x.Type, Rep: x.Rep}
	return operation(ir.OpLet, variable.Name, boolType, ir.AsBool, x.Term, within(side{src, variable}))
}

func (c *checker) inLiteral(x side, list *ast.ArrayNode) *ir.Term {
	items := make([]*ir.Term, len(list.Nodes))
	var values []jsonv.Value
	rep, declared := repOf(x.Type), c.declared(x.Term)
	sameRep := rep == ir.AsString || rep == ir.AsInt
	for i, src := range list.Nodes {
		item := c.comparable(declared, c.quoter(x.src), side{src, c.check(src)})
		if item.Op == ir.OpConst && (item.Rep != ir.AsJSON && item.Rep != ir.AsDuration || isNil(item)) {
			values = append(values, item.JSON())
		}
		items[i], sameRep = item, sameRep && item.Rep == rep
	}
	allConstant := len(values) == len(items)
	n := failingIf(x.class() != stringClass, call("eval.In", boolType, as(x.Term, ir.AsJSON), listNode(items)))
	if allConstant && sameRep && len(items) > 0 {
		n = operation(ir.OpIn, "", boolType, ir.AsBool, append([]*ir.Term{native(x.Term)}, items...)...)
	}
	if allConstant && !isBad(n) {
		tested(n, x.Term, "in", values...)
	}
	return n
}
