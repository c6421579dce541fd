package exprs

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// assuming checks code that runs only when a condition had the given outcome. Values never change during an
// evaluation, so what the condition shows holds for all of that code.
func (c *checker) assuming(condition *ir.Term, outcome bool, check func() *ir.Term) *ir.Term {
	defer func(facts []ir.Fact, blind bool) { c.facts, c.blind = facts, blind }(c.facts, c.blind)
	c.facts, c.blind = slices.Concat(c.facts, c.factsOf(condition, outcome)), c.blind || isBad(condition)
	return check()
}

func (c *checker) narrow(n *ir.Term) *ir.Term {
	if len(c.facts) == 0 || n.Type.Underlying().Kind != ir.Union {
		return n
	}
	key, all := n.Key(), n.Type.Alternatives()
	left := slices.DeleteFunc(slices.Clone(all), func(v *ir.Type) bool { return slices.Contains(c.facts, ir.NotOf(key, v)) })
	// A value known to be nil keeps its type, so that a needless second test is not a mistake.
	if len(left) == len(all) || len(left) == 1 && isNull(left[0]) {
		return n
	}
	if len(left) == 0 { // this code never runs
		left = present(n.Type)
	}
	return c.narrowed(retyped(n, union(left)), c.declared(n))
}

func (c *checker) narrowed(n *ir.Term, declared *ir.Type) *ir.Term {
	if c.wide == nil {
		c.wide = map[*ir.Term]*ir.Type{}
	}
	c.wide[n] = declared
	return n
}

// declared returns a term's type before narrowing. Testing a tag twice is needless, but it is no slip of the pen.
func (c *checker) declared(n *ir.Term) *ir.Type {
	if t, ok := c.wide[n]; ok {
		return t
	}
	of, name, ok := n.Field()
	if !ok || len(c.wide) == 0 {
		return n.Type
	}
	types := []*ir.Type{n.Type}
	for _, variant := range c.declared(of).Alternatives() {
		if f := variant.FieldCalled(name); f != nil {
			types = append(types, f.Type)
		}
	}
	return Join(types...)
}

type outcomeOf struct {
	condition *ir.Term
	outcome   bool
}

// factsOf returns what an outcome of a condition shows. Each link of a chain asks about all those before it, so
// the answers are kept.
func (c *checker) factsOf(n *ir.Term, outcome bool) []ir.Fact {
	facts, ok := c.shown[outcomeOf{n, outcome}]
	if !ok {
		if c.shown == nil {
			c.shown = map[outcomeOf][]ir.Fact{}
		}
		facts = c.deduce(n, outcome)
		c.shown[outcomeOf{n, outcome}] = facts
	}
	return facts
}

func (c *checker) deduce(n *ir.Term, outcome bool) []ir.Fact {
	switch {
	case n.Test != nil:
		return factsOfTest(n.Test, outcome)
	case n.Op == ir.OpNot:
		return c.factsOf(n.Args[0], !outcome)
	case n.Op == ir.OpAnd && outcome, n.Op == ir.OpOr && !outcome:
		return slices.Concat(c.factsOf(n.Args[0], outcome), c.factsOf(n.Args[1], outcome))
	case n.Op == ir.OpAnd, n.Op == ir.OpOr:
		left := c.factsOf(n.Args[0], outcome)
		if len(left) == 0 {
			return nil
		}
		// The right side is reached only after the left gave the other outcome.
		right := slices.Concat(c.factsOf(n.Args[1], outcome), c.factsOf(n.Args[0], !outcome))
		return lists.Filter(left, func(f ir.Fact) bool { return slices.Contains(right, f) })
	case n.Name == "eval.Equal" && outcome:
		for i, side := range n.Args {
			if !Nullable(side.Type) && classOf(side.Type) != jsonClass {
				return exclude(n.Args[1-i], func(t *ir.Type) bool { return !isNull(t) })
			}
		}
	}
	return nil
}

func factsOfTest(test *ir.Test, outcome bool) []ir.Fact {
	gives := func(v jsonv.Value) bool { return test.Holds(v) == outcome }
	subject := test.Subject
	if subject.Op == ir.OpCall && subject.Name == "eval.TypeOf" {
		return exclude(subject.Args[0], func(t *ir.Type) bool { return slices.ContainsFunc(kindNames(t), gives) })
	}
	possible := func(t *ir.Type) bool {
		if len(t.Underlying().Members) <= len(test.Values) { // a larger enum always has a member left over
			if values := t.Values(); values != nil {
				return slices.ContainsFunc(values, gives)
			}
		}
		return test.Op != "in" || !outcome || slices.ContainsFunc(test.Values, func(v jsonv.Value) bool { return admits(t, v) })
	}
	if subject.Op == ir.OpCoalesce && subject.Args[1].Op == ir.OpConst {
		return exclude(subject.Args[0], func(t *ir.Type) bool {
			return isNull(t) && gives(subject.Args[1].JSON()) || !isNull(t) && possible(t)
		})
	}
	return exclude(subject, possible)
}

// kindNames lists what type() may say of a value.
func kindNames(t *ir.Type) []jsonv.Value {
	switch classOf(t.Underlying()) {
	case nullClass:
		return []jsonv.Value{`"nil"`}
	case stringClass:
		return []jsonv.Value{`"string"`}
	case intClass:
		return []jsonv.Value{`"int"`}
	case floatClass:
		return []jsonv.Value{`"float"`, `"int"`} // JSON may spell a float as 2
	case boolClass:
		return []jsonv.Value{`"bool"`}
	case listClass:
		return []jsonv.Value{`"array"`}
	case mapClass, recordClass:
		return []jsonv.Value{`"map"`}
	}
	return []jsonv.Value{`"nil"`, `"string"`, `"int"`, `"float"`, `"bool"`, `"array"`, `"map"`}
}

// exclude rules out the variants of a value that are not possible, and those of the records that hold it:
// that is how a tag picks a variant, and how a?.b != nil tells that a is there.
func exclude(n *ir.Term, possible func(*ir.Type) bool) (facts []ir.Fact) {
	if n.Type.Underlying().Kind == ir.Union {
		key := n.Key()
		for _, v := range n.Type.Alternatives() {
			if !possible(v) {
				facts = append(facts, ir.NotOf(key, v))
			}
		}
	}
	of, name, ok := n.Field()
	if !ok {
		return facts
	}
	return append(facts, exclude(of, func(t *ir.Type) bool {
		if isNull(t) {
			return possible(t)
		}
		f := t.FieldCalled(name)
		return f == nil || slices.ContainsFunc(fieldType(f).Alternatives(), possible)
	})...)
}
