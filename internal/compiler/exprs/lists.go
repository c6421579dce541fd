package exprs

import (
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/eval"
)

func (c *checker) listFunction(in invocation) *ir.Term {
	var least, most int
	switch in.name {
	case "first", "last", "reverse", "uniq", "flatten", "mean", "keys", "values":
		least, most = 1, 1
	case "join", "sort":
		least, most = 1, 2
	case "take", "get", "zip":
		least, most = 2, 2
	case "min", "max", "concat":
		least, most = 1, -1
	default:
		return nil
	}
	if !c.arity(in, least, most) {
		return c.bad()
	}
	switch in.name {
	case "keys", "values":
		return c.entries(in)
	case "get":
		return c.get(in)
	case "min", "max":
		return c.extreme(in)
	}
	list := c.operand(in.args[0], listClass)
	if isBad(list) {
		return list
	}
	return c.onList(in, list, elemOf(list.Type))
}

func (c *checker) onList(in invocation, list *ir.Term, elem *ir.Type) *ir.Term {
	switch name := "eval." + exported(in.name); in.name {
	case "first", "last":
		return callJSON(name, Join(elem, nullType), list)
	case "reverse", "uniq":
		return callJSON(name, listOf(elem), list)
	case "flatten":
		return callJSON(name, listOf(leafType(elem, 0)), list)
	case "mean":
		if k := classOf(elem); !c.items(in, in.args[0], elem, k.numeric(), "numbers") {
			return c.bad()
		}
		return failing(call(name, floatType, list))
	case "take":
		return callJSON("eval.Slice", listOf(elem), list, constant(int64(0)), c.operand(in.args[1], intClass))
	case "zip":
		other := c.operand(in.args[1], listClass)
		if isBad(other) {
			return other
		}
		pair := listOf(Join(elem, elemOf(other.Type)))
		pair.Pair = []*ir.Type{elem, elemOf(other.Type)}
		return failing(callJSON("Work.Zip", listOf(pair), list, other))
	case "sort":
		return c.sorted(in, in.args[0], list, in.args[1:], func(list *ir.Term) *ir.Term { return list })
	case "join":
		separator := constant("")
		if len(in.args) == 2 {
			separator = c.operand(in.args[1], stringClass)
		}
		if k := classOf(elem); !c.items(in, in.args[0], elem, k < listClass || k == mixedClass, "strings or numbers") {
			return c.bad()
		}
		return failing(call("Work.Join", stringType, list, separator))
	}
	lists, elems := []*ir.Term{list}, []*ir.Type{elem}
	for _, src := range in.args[1:] {
		next := c.operand(src, listClass)
		lists, elems = append(lists, next), append(elems, elemOf(next.Type))
	}
	return failing(callJSON("Work.Append", listOf(Join(elems...)), lists...))
}

func leafType(t *ir.Type, depth int) *ir.Type {
	if depth > 4 {
		return jsonType
	}
	leaves := t.Alternatives()
	for i, variant := range leaves {
		if classOf(variant) == listClass {
			leaves[i] = leafType(elemOf(variant), depth+1)
		}
	}
	return Join(leaves...)
}

// items reports items that may be nil, or that do not suit the function.
func (c *checker) items(in invocation, src ast.Node, elem *ir.Type, suits bool, what string) bool {
	switch k := classOf(elem); {
	case k == invalidClass:
	case !suits && k != jsonClass:
		c.errorf(diag.ExprType, src, "%s needs %s, but gets %s", in.name, what, describe(elem))
	case Nullable(elem):
		c.errorf(diag.ExprUnguarded, src, "%s needs %s, but some may be absent", in.name, what).
			Helpf("give each a default with ??, or leave them out with filter(list, # != nil)")
	default:
		return true
	}
	return false
}

func (c *checker) entries(in invocation) *ir.Term {
	object := c.operand(in.args[0], mapClass)
	if in.name == "keys" {
		return callJSON("eval.Keys", listOf(stringType), object)
	}
	return callJSON("eval.Values", listOf(elemOf(object.Type)), object)
}

func (c *checker) get(in invocation) *ir.Term {
	of := c.side(in.args[0])
	var key *ir.Term
	switch of.class() {
	case jsonClass:
		key = c.side(in.args[1]).Term
	case mapClass:
		key = c.operand(in.args[1], stringClass)
	default:
		of.Term, key = c.sideAs(of, listClass), c.operand(in.args[1], intClass)
	}
	return failingIf(of.class() == jsonClass, callJSON("eval.Get", Join(elemOf(of.Type), nullType), of.Term, as(key, ir.AsJSON)))
}

// orderOf returns the eval.Order of a list's items.
func (c *checker) orderOf(in invocation, src ast.Node, elem *ir.Type) *ir.Term {
	k := classOf(elem)
	if !c.items(in, src, elem, k.numeric() || k == stringClass || k == timeClass || k == durationClass, "numbers, strings or times") {
		return c.bad()
	}
	switch k {
	case floatClass:
		return constant(eval.ByFloat)
	case timeClass:
		return constant(eval.ByTime)
	case durationClass:
		return constant(eval.ByDuration)
	}
	return constant(eval.ByValue)
}

func (c *checker) extreme(in invocation) *ir.Term {
	var list *ir.Term
	if len(in.args) == 1 {
		list = c.operand(in.args[0], listClass)
	} else {
		items := lists.Map(in.args, func(src ast.Node) *ir.Term { return c.side(src).Term })
		list = listNode(items)
	}
	if isBad(list) {
		return list
	}
	elem := elemOf(list.Type)
	return failing(callJSON("eval."+exported(in.name), elem, list, c.orderOf(in, in.src, elem)))
}

// withKeys gives a function a list and the keys of its items, and computes the list only once.
func (c *checker) withKeys(list *ir.Term, keys func(*ir.Term) *ir.Term, apply func(list, keys *ir.Term) *ir.Term) *ir.Term {
	variable := c.declare("#list", "list", list.Type, ir.AsJSON)
	result := apply(variable, keys(variable))
	c.locals = c.locals[:len(c.locals)-1]
	return operation(ir.OpLet, variable.Name, result.Type, ir.AsJSON, list, result)
}

func (c *checker) sorted(in invocation, keySource ast.Node, list *ir.Term, direction []ast.Node, keys func(*ir.Term) *ir.Term) *ir.Term {
	descending := constant(false)
	if len(direction) > 0 {
		asc, desc := constant("asc"), constant("desc")
		descending = compare(as(c.expect(direction[0], Join(asc.Type, desc.Type)), ir.AsString), "==", desc)
		if text, ok := constantText(descending.Args[0]); ok {
			descending = constant(text == "desc")
		}
	}
	return c.withKeys(list, keys, func(list, keys *ir.Term) *ir.Term {
		if isBad(keys) {
			return keys
		}
		key := elemOf(keys.Type)
		return failingIf(classOf(key).dynamic(), callJSON("eval.Sort", listOf(elemOf(list.Type)), list, keys, c.orderOf(in, keySource, key), descending))
	})
}

// lambda checks a predicate's body with # bound to an item of the list.
func (c *checker) lambda(list *ir.Term, src ast.Node, indexed bool, body func(ast.Node) *ir.Term) *ir.Term {
	defer func(outer []local) { c.locals = outer }(c.locals)
	elem := elemOf(list.Type)
	if isBad(list) {
		elem = invalidType
	}
	params := []*ir.Term{c.declare("#", "item", elem, ir.AsJSON)}
	if indexed {
		params = append(params, c.declare("#index", "index", intType, ir.AsInt))
	}
	if predicate, ok := src.(*ast.PredicateNode); ok {
		src = predicate.Node
	}
	result := body(src)
	if indexed && !result.Uses(params[1].Name) {
		params = params[:1]
	}
	return operation(ir.OpLambda, "", result.Type, result.Rep, append([]*ir.Term{result}, params...)...)
}

func (c *checker) mapped(list *ir.Term, src ast.Node) *ir.Term {
	f := c.lambda(list, src, true, func(src ast.Node) *ir.Term { return as(c.check(src), ir.AsJSON) })
	name := "Work.Map"
	if len(f.Args) == 3 {
		name = "Work.MapIndexed"
	}
	return failing(callJSON(name, listOf(f.Type), list, f))
}

func (c *checker) predicate(in invocation) *ir.Term {
	names := []string{"any", "all", "none", "one", "count", "filter", "find", "findLast", "findIndex", "map", "sum", "sortBy", "groupBy"}
	if !slices.Contains(names, in.name) {
		return nil
	}
	list := c.operand(in.args[0], listClass) // expr's parser has counted the arguments
	keys := func(list *ir.Term) *ir.Term { return c.mapped(list, in.args[1]) }
	switch in.name {
	case "map":
		return keys(list)
	case "sum":
		if len(in.args) == 2 {
			list = keys(list)
		}
		return c.sum(in, list)
	case "sortBy":
		return c.sorted(in, in.args[1], list, in.args[2:], keys)
	case "groupBy":
		return c.withKeys(list, keys, func(list, keys *ir.Term) *ir.Term {
			if key := elemOf(keys.Type); isBad(keys) || !c.items(in, in.args[1], key, classOf(key) < listClass, "strings or numbers as keys") {
				return c.bad()
			}
			return callJSON("eval.Group", &ir.Type{Kind: ir.Map, Elem: listOf(elemOf(list.Type))}, list, keys)
		})
	}
	return c.tested(in, list)
}

func (c *checker) tested(in invocation, list *ir.Term) *ir.Term {
	test := c.lambda(list, in.args[len(in.args)-1], false, func(src ast.Node) *ir.Term {
		if len(in.args) == 2 {
			return c.operand(src, boolClass)
		}
		if item := c.local("#"); c.items(in, src, item.Type, classOf(item.Type) == boolClass, "a predicate, or true and false") {
			return as(item, ir.AsBool)
		}
		return c.bad()
	})
	if isBad(list, test) {
		return c.bad()
	}
	outer := c.facts
	c.facts = c.factsOf(test.Args[0], true)
	passed := c.narrow(test.Args[1]).Type // filter(list, # != nil) has no nil
	c.facts = outer
	switch in.name {
	case "any", "all":
		return call("eval."+exported(in.name), boolType, list, test)
	case "none":
		return not(call("eval.Any", boolType, list, test))
	case "count":
		return call("eval.Count", intType, list, test)
	case "one":
		return compare(call("eval.Count", intType, list, test), "==", constant(int64(1)))
	case "filter":
		return callJSON("eval.Filter", listOf(passed), list, test)
	case "find":
		return callJSON("eval.Find", Join(passed, nullType), list, test)
	case "findLast":
		return callJSON("eval.Last", Join(passed, nullType), callJSON("eval.Filter", listOf(passed), list, test))
	}
	return callJSON("eval.FindIndex", Join(intType, nullType), list, test)
}

func (c *checker) sum(in invocation, list *ir.Term) *ir.Term {
	elem := elemOf(list.Type)
	k := classOf(elem)
	switch {
	case isBad(list) || !c.items(in, in.args[len(in.args)-1], elem, k.numeric(), "numbers"):
		return c.bad()
	case k == intClass:
		return failing(call("eval.Sum", intType, list))
	case k == floatClass:
		return failing(call("eval.SumFloat", floatType, list))
	}
	return failing(callJSON("eval.SumAny", numberType, list))
}
