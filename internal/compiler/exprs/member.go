package exprs

import (
	"fmt"
	"math"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// base checks what stands before a dot or a bracket, and reports whether it may be nil.
func (c *checker) base(src ast.Node, optional bool) (n *ir.Term, skipped bool) {
	n, skipped = c.link(src)
	if !optional {
		n = c.required(src, n)
	}
	return n, skipped || optional && (Nullable(n.Type) || classOf(n.Type) == jsonClass)
}

func (c *checker) member(src *ast.MemberNode) (*ir.Term, bool) {
	of, skipped := c.base(src.Node, src.Optional)
	switch classOf(of.Type) {
	case invalidClass:
		return of, false
	case recordClass:
		return c.field(src, of), skipped
	case mapClass:
		return callJSON("Value.Field", Join(elemOf(of.Type), nullType), of, c.operand(src.Property, stringClass)), skipped
	case jsonClass:
		return c.dynamicMember(src, of, skipped), skipped
	case listClass:
		if name, ok := src.Property.(*ast.StringNode); ok {
			return c.noFields(src, name, of), false
		}
		index := c.operand(src.Property, intClass)
		return c.unlessNil(of, skipped, func(list *ir.Term) *ir.Term {
			return failing(callJSON("eval.Item", itemType(of.Type, index), list, index))
		}), skipped
	}
	if name, ok := src.Property.(*ast.StringNode); ok {
		return c.noFields(src, name, of), false
	}
	d := c.errorf(diag.ExprType, src.Node, "%s is %s, which has no items", c.quote(src.Node), describe(of.Type))
	if classOf(of.Type) == stringClass {
		d.Helpf("take characters with a slice, such as [0:1]")
	}
	return c.bad(), false
}

// itemType tells the two sides of a pair apart, where the index is a constant.
func itemType(list *ir.Type, index *ir.Term) *ir.Type {
	if i, ok := index.Value.(int64); ok && i >= 0 && i < int64(len(list.Pair)) {
		return list.Pair[i]
	}
	return elemOf(list)
}

func (c *checker) noFields(src *ast.MemberNode, name *ast.StringNode, of *ir.Term) *ir.Term {
	owner := c.quote(src.Node)
	d := c.errorf(diag.ExprNoField, name, "%s is %s, which has no field %q", owner, describe(of.Type), name.Value)
	switch k := classOf(of.Type); {
	case slices.Contains([]string{"length", "len", "size", "count"}, name.Value):
		d.Helpf("write len(%s)", owner)
	case k == listClass:
		d.Helpf("read one item, as in %[1]s[0].%[2]s, or all with map(%[1]s, .%[2]s)", owner, name.Value)
	case k == mixedClass:
		d.Helpf(`test its kind first: type(%s) == "map"`, owner)
	case k == stringClass && of.Op == ir.OpRead && (of.Place.Kind == ir.InOut || of.Place.Kind == ir.InVar):
		d.Helpf("a tool with no -> returns text; give it a result type to read fields")
	}
	return c.bad()
}

// unlessNil applies an operation to a value, unless a chain was cut short before it.
func (c *checker) unlessNil(of *ir.Term, skipped bool, apply func(*ir.Term) *ir.Term) *ir.Term {
	if !skipped {
		return apply(of)
	}
	variable := &ir.Term{Op: ir.OpLocal, Name: fmt.Sprintf("value#chain%d", c.depth), Type: of.Type}
	result := apply(variable)
	choice := operation(ir.OpIf, "", result.Type, ir.AsJSON, isNilTest(variable), constantJSON(jsonv.Null, nullType), result)
	return operation(ir.OpLet, variable.Name, result.Type, ir.AsJSON, of, choice)
}

func (c *checker) dynamicMember(src *ast.MemberNode, of *ir.Term, lenient bool) *ir.Term {
	key := c.required(src.Property, c.guarded(src.Property))
	switch k := classOf(key.Type); {
	case k == stringClass && lenient:
		return failing(callJSON("Value.Field", jsonType, of, native(key)))
	case k == stringClass:
		return failing(callJSON("eval.Member", jsonType, of, native(key)))
	case k != jsonClass:
		key = c.convert(src.Property, key, intClass)
	}
	return c.unlessNil(of, lenient, func(of *ir.Term) *ir.Term {
		return failing(callJSON("eval.Index", jsonType, of, as(key, ir.AsJSON)))
	})
}

func (c *checker) field(src *ast.MemberNode, of *ir.Term) *ir.Term {
	name, ok := src.Property.(*ast.StringNode)
	if !ok {
		return c.refuse(diag.ExprType, src.Property, "a record's field must be named by a literal")
	}
	var types []*ir.Type
	var lacking *ir.Type
	outside, found := name.Value, false
	for _, variant := range present(of.Type) {
		record := variant.Underlying()
		switch f := findField(record, name.Value); {
		case f != nil && (!found || f.Outside == outside):
			types, outside, found = append(types, fieldType(f)), f.Outside, true
			c.noteUse(name, f.Name, f.Span, fieldType(f))
		case f == nil && record.Open && src.Location() != name.Location(): // in brackets, so not a slip
			types = append(types, jsonType)
		case lacking == nil:
			lacking = variant
		}
	}
	if lacking == nil {
		return callJSON("Value.Field", Join(types...), of, constant(outside))
	}
	if found && c.blind {
		return c.bad()
	}
	if found {
		d := c.errorf(diag.ExprNoField, name, "%s may be %s, which has no field %q", c.quote(src.Node), describe(lacking), name.Value)
		if tag, value := tagOf(of.Type, name.Value); tag != nil {
			d.Helpf("test the tag first: %s.%s == %s", c.quote(src.Node), tag.Name, value)
		}
		return c.bad()
	}
	c.unknownField(name, name.Value, c.quote(src.Node), of.Type)
	return c.bad()
}

func (c *checker) unknownField(at ast.Node, name, owner string, t *ir.Type) {
	names := lists.FlatMap(present(t), (*ir.Type).FieldNames)
	d := c.errorf(diag.ExprNoField, at, "%s has no field %q", owner, name).Suggest(name, slices.Values(names))
	if d.Help == "" && len(names) > 0 {
		d.Helpf("its fields are %s", texts.Few(names, maxListed))
	}
	if record := present(t)[0]; record.Kind == ir.Named && record.Decl.Span.Source != nil {
		d.Notef(record.Decl.Span, "%s is declared here", record.Decl.Name)
	}
}

// tagOf finds a literal field of a variant that has the given field.
func tagOf(t *ir.Type, field string) (*ir.Field, jsonv.Value) {
	for _, variant := range present(t) {
		if record := variant.Underlying(); findField(record, field) != nil {
			for _, f := range record.Fields {
				if values := f.Type.Values(); len(values) == 1 {
					return f, values[0]
				}
			}
		}
	}
	return nil, ""
}

func (c *checker) slice(src *ast.SliceNode) (*ir.Term, bool) {
	of, skipped := c.base(src.Node, src.Optional)
	from, to := constant(int64(0)), constant(int64(math.MaxInt64))
	if src.From != nil {
		from = c.operand(src.From, intClass)
	}
	if src.To != nil {
		to = c.operand(src.To, intClass)
	}
	t := jsonType
	switch classOf(of.Type) {
	case stringClass:
		t = stringType
	case listClass:
		t = listOf(elemOf(of.Type))
	case jsonClass:
	default:
		return c.convert(src.Node, of, listClass), false
	}
	return c.unlessNil(as(of, ir.AsJSON), skipped, func(of *ir.Term) *ir.Term {
		return failingIf(t == jsonType, callJSON("eval.Slice", t, of, from, to))
	}), skipped
}
