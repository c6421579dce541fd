package exprs

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// expect checks a value against the type that its place wants. The type is carried into literals, so that a
// mistake is marked at the field or item that has it.
func (c *checker) expect(src ast.Node, want *ir.Type) *ir.Term {
	if k := classOf(want); k == invalidClass || k == jsonClass && want.Underlying().Limits.Schema == "" {
		return c.check(src)
	}
	if !c.enter(src) {
		return c.bad()
	}
	defer c.leave()
	inner := func(src ast.Node) *ir.Term { return c.expect(src, want) }
	var n *ir.Term
	switch node := src.(type) {
	case *ast.ConditionalNode:
		return c.conditional(node, inner)
	case *ast.VariableDeclaratorNode:
		return c.let(node, inner)
	case *ast.ArrayNode:
		n = c.list(node, want)
	case *ast.MapNode:
		n = c.object(node, want)
	case *ast.BinaryNode:
		if node.Operator == "??" {
			n = c.coalesce(node, inner)
			if n.Op == ir.OpCoalesce {
				n.Args[0] = c.only(src, n.Args[0], want)
			}
		}
	}
	if n == nil {
		n = c.check(src)
	}
	if text, ok := constantText(n); ok {
		n = c.enumMember(src, want, text)
		if !admits(want, n.JSON()) && len(members(want)) > 0 {
			return c.noMember(src, text, want)
		}
	}
	return c.assign(src, n, want)
}

func (c *checker) assign(src ast.Node, n *ir.Term, want *ir.Type) *ir.Term {
	have := n.Type
	if n.Op == ir.OpConst && (n.Rep == ir.AsInt || n.Rep == ir.AsBool || n.Rep == ir.AsFloat && classOf(want) != intClass) {
		have = &ir.Type{Kind: ir.Literal, Value: n.JSON()}
		if !slices.ContainsFunc(want.Alternatives(), func(t *ir.Type) bool { return t.Underlying().Kind == ir.Literal }) {
			have = n.Type
		}
		n = retyped(n, have)
	}
	switch {
	case isBad(n):
		return n
	case !Assignable(have, want) && Nullable(have) && !isNull(have) && Assignable(union(present(have)), want):
		return c.unguarded(src, n)
	case !Assignable(have, want):
		d := c.errorf(diag.ExprType, src, "expected %s, but %s is %s", describeWanted(want), c.quote(src), describe(n.Type))
		return c.helpConvert(d, src, n, classOf(want))
	case n.Op == ir.OpConst:
		if !c.withinLimits(n.JSON(), want, func() grammar.Span { return c.span(src) }) {
			return c.bad()
		}
	case classOf(have) == jsonClass && repOf(want) != ir.AsJSON:
		return c.convert(src, n, classOf(want))
	case !isLiteral(src) && n.Op != ir.OpCoalesce:
		return c.only(src, n, want)
	}
	return n
}

func describeWanted(t *ir.Type) string {
	if t.Kind == ir.Literal {
		return t.String()
	}
	return describe(t)
}

func (c *checker) withinLimits(v jsonv.Value, want *ir.Type, span func() grammar.Span) bool {
	if want.Kind < ir.List && want.Limits == (ir.Limits{}) {
		return true
	}
	_, err := check.Value(c.shapes.Of(want), v)
	if err != nil {
		c.errorAt(diag.ExprBadLiteral, span(), "invalid value: %v", err)
	}
	return err == nil
}

func listNode(items []*ir.Term) *ir.Term {
	types, values := make([]*ir.Type, len(items)), make([]jsonv.Value, 0, len(items))
	boxed := make([]*ir.Term, len(items))
	for i, item := range items {
		types[i], boxed[i] = item.Type, as(item, ir.AsJSON)
		if item.Op == ir.OpConst && !isBad(item) {
			values = append(values, item.JSON())
		}
	}
	t := listOf(Join(types...))
	if len(values) == len(items) {
		return constantJSON(jsonv.List(values...), t)
	}
	return failing(callJSON("Work.List", t, boxed...))
}

func (c *checker) list(src *ast.ArrayNode, want *ir.Type) *ir.Term {
	elem := jsonType
	if lists := slices.DeleteFunc(want.Alternatives(), func(t *ir.Type) bool { return classOf(t) != listClass }); len(lists) > 0 {
		elem = elemOf(union(lists))
	}
	items := lists.Map(src.Nodes, func(item ast.Node) *ir.Term { return c.expect(item, elem) })
	return listNode(items)
}

// variantFor picks the record or map of a union that a literal is meant for: by its tags, then by its keys.
func variantFor(src *ast.MapNode, want *ir.Type) *ir.Type {
	best, bestScore := jsonType, 0
	for _, variant := range want.Alternatives() {
		u, score := variant.Underlying(), 0
		if u.Kind != ir.Record && u.Kind != ir.Map {
			continue
		}
		for _, f := range u.Fields {
			if f.Required() {
				score--
			}
		}
		for _, pair := range src.Pairs {
			score += pairScore(pair.(*ast.PairNode), u)
		}
		if best == jsonType || score > bestScore {
			best, bestScore = variant, score
		}
	}
	return best
}

func pairScore(pair *ast.PairNode, t *ir.Type) int {
	key, ok := pair.Key.(*ast.StringNode)
	if !ok || t.Kind == ir.Map {
		return 0
	}
	f := findField(t, key.Value)
	if f == nil {
		return -2
	}
	var value jsonv.Value
	switch literal := pair.Value.(type) {
	case *ast.StringNode:
		value = jsonv.Text(outsideName(f.Type, literal.Value))
	case *ast.BoolNode:
		value = jsonv.Bool(literal.Value)
	case *ast.IntegerNode:
		value = jsonv.Int(int64(literal.Value))
	}
	switch {
	case value != "" && !admits(f.Type, value):
		return -maxNodes
	case !f.Required():
		return 0
	}
	return 1
}

func (c *checker) object(src *ast.MapNode, want *ir.Type) *ir.Term {
	variant := variantFor(src, want)
	target, result := variant.Underlying(), &ir.Type{Kind: ir.Record}
	var args []*ir.Term
	var fixed []jsonv.Member
	ok := true
	for _, node := range src.Pairs {
		pair := node.(*ast.PairNode)
		f := c.key(pair.Key, variant, result)
		if f == nil {
			ok = false
			continue
		}
		value := c.expect(pair.Value, fieldType(f))
		have := &ir.Field{Name: f.Name, Outside: f.Outside, Type: value.Type}
		if f.Optional && !Nullable(f.Type) && Nullable(value.Type) { // nil leaves an optional field out
			have.Optional, have.Type = true, union(present(value.Type))
			value = operation(ir.OpCoalesce, "", value.Type, ir.AsJSON, value, constantJSON("", nullType))
		}
		result.Fields = append(result.Fields, have)
		args = append(args, as(constant(f.Outside), ir.AsJSON), as(value, ir.AsJSON))
		if value.Op == ir.OpConst {
			fixed = append(fixed, jsonv.Member{Key: f.Outside, Value: value.JSON()})
		}
	}
	for _, f := range target.Fields {
		if ok && f.Required() && result.FieldCalled(f.Outside) == nil {
			c.errorf(diag.ExprType, src, "the field %q is missing", f.Name).Notef(f.Span, "%s is declared here", f.Name)
			ok = false
		}
	}
	switch {
	case !ok || isBad(args...):
		return c.bad()
	case len(fixed) == len(src.Pairs):
		return constantJSON(jsonv.Object(fixed...), result)
	}
	return failing(callJSON("Work.Record", result, args...))
}

// key returns the field that a literal's key names, or nil after a mistake.
func (c *checker) key(src ast.Node, of, sofar *ir.Type) *ir.Field {
	key, ok := src.(*ast.StringNode)
	if !ok {
		c.errorf(diag.ExprArguments, src, "a key must be a name or a quoted string")
		return nil
	}
	target := of.Underlying()
	f := findField(target, key.Value)
	if f == nil && target.Kind == ir.Record && !target.Open {
		c.unknownField(src, key.Value, describe(of), of)
		return nil
	}
	if f == nil {
		f = &ir.Field{Name: key.Value, Outside: key.Value, Type: elemOf(of)}
	}
	c.noteUse(key, f.Name, f.Span, f.Type)
	if sofar.FieldCalled(f.Outside) != nil {
		c.errorf(diag.ExprArguments, src, "the key %q is given twice", key.Value)
		return nil
	}
	return f
}
