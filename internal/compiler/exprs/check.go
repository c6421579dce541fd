package exprs

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/runtime/jsonv"
)

type checker struct {
	source
	env     Env
	diags   *diag.List
	facts   []ir.Fact
	shown   map[outcomeOf][]ir.Fact
	locals  []local
	absent  map[*ir.Term]Name     // reads of names that may have no value yet
	wide    map[*ir.Term]*ir.Type // types before narrowing
	shapes  shape.Cache
	inlined []string
	nodes   int
	depth   int
	failed  bool
	blind   bool // a guard around this code has a mistake, so what it would have shown is unknown
}

// local is a variable of let, or the "#" or "#index" of a predicate.
type local struct {
	name string
	node *ir.Term
}

func newChecker(env *Env, diags *diag.List) *checker {
	c := &checker{diags: diags}
	if env != nil {
		c.env = *env
	}
	for _, known := range c.env.Assume {
		if known != nil && known.Tree != nil && known.Condition {
			c.facts = append(c.facts, c.factsOf(known.Tree, true)...)
		}
	}
	return c
}

// bad stands for an expression whose mistake has been reported. Checks that meet it stay silent.
func (c *checker) bad() *ir.Term {
	c.failed = true
	return constantJSON(jsonv.Null, invalidType)
}

func (c *checker) errorAt(code diag.Code, span grammar.Span, format string, args ...any) *diag.Diagnostic {
	c.failed = true
	return c.diags.Errorf(code, span, format, args...)
}

func (c *checker) errorf(code diag.Code, n ast.Node, format string, args ...any) *diag.Diagnostic {
	return c.errorAt(code, c.span(n), format, args...)
}

// refuse reports a mistake that needs no help, and returns what stands for the expression.
func (c *checker) refuse(code diag.Code, n ast.Node, format string, args ...any) *ir.Term {
	c.errorf(code, n, format, args...)
	return c.bad()
}

// check checks a use of a value, which a name that may be absent does not have.
func (c *checker) check(src ast.Node) *ir.Term { return c.plain(src, c.guarded(src)) }

func (c *checker) plain(src ast.Node, n *ir.Term) *ir.Term {
	if _, absent := c.absent[n]; absent {
		return c.unguarded(src, n)
	}
	return n
}

// guarded checks a value whose user copes with its absence.
func (c *checker) guarded(src ast.Node) *ir.Term {
	n, skipped := c.link(src)
	if skipped && !isBad(n) {
		return c.narrow(retyped(n, Join(n.Type, nullType)))
	}
	return n
}

// enter counts a node against the limits. If it succeeds, leave must follow.
func (c *checker) enter(src ast.Node) bool {
	if src == nil || c.nodes > maxNodes {
		return false
	}
	c.nodes++
	if c.nodes > maxNodes || c.depth >= maxDepth {
		c.tooLarge()
		c.nodes = maxNodes + 1
		return false
	}
	c.depth++
	return true
}

func (c *checker) leave() { c.depth-- }

// link checks a node that may be part of a chain such as a?.b.c. If the chain may have been cut short, the value
// is nil though its type does not say so.
func (c *checker) link(src ast.Node) (n *ir.Term, skipped bool) {
	if !c.enter(src) {
		return c.bad(), false
	}
	defer c.leave()
	switch src := src.(type) {
	case *ast.ChainNode:
		n, skipped = c.link(src.Node)
	case *ast.MemberNode:
		n, skipped = c.member(src)
	case *ast.SliceNode:
		n, skipped = c.slice(src)
	default:
		n = c.node(src)
	}
	if isBad(n) {
		return c.bad(), false
	}
	if partsLeft(n.Type, maxParts) < 0 {
		c.errorf(diag.ExprTooLarge, src, "the type of %s has more than the limit of %d parts", c.quote(src), maxParts)
		return c.bad(), false
	}
	return c.labelled(src, c.narrow(n)), skipped
}

// maxParts bounds a type as it would be spelled out. An inferred one can double with each line, as in {x: a, y: a}.
const maxParts = 100_000

// partsLeft takes the parts of a type from a budget, and stops once that is overdrawn. A name is one part.
func partsLeft(t *ir.Type, budget int) int {
	budget--
	if t.Elem != nil && budget >= 0 {
		budget = partsLeft(t.Elem, budget)
	}
	for i := 0; i < len(t.Fields) && budget >= 0; i++ {
		budget = partsLeft(t.Fields[i].Type, budget)
	}
	for i := 0; i < len(t.Variants) && budget >= 0; i++ {
		if t.Variants[i].Kind != ir.Literal { // a long list of choices is written, not inferred
			budget = partsLeft(t.Variants[i], budget)
		}
	}
	return budget
}

// labelled lets a term quote its source. That is rarely needed, so the span is not worked out now.
func (c *checker) labelled(src ast.Node, n *ir.Term) *ir.Term {
	if n.Text == nil {
		n.Text = func() string { return strings.ReplaceAll(c.span(src).Text(), "\n", " ") }
	}
	if n.Op == ir.OpNot && n.Args[0].Text == nil {
		n.Args[0].Text = func() string { return "!(" + n.Text() + ")" }
	}
	return n
}

func (c *checker) node(src ast.Node) *ir.Term {
	switch src := src.(type) {
	case *ast.NilNode:
		return constantJSON(jsonv.Null, nullType)
	case *ast.BoolNode:
		return constant(src.Value)
	case *ast.IntegerNode:
		return constant(int64(src.Value))
	case *ast.FloatNode:
		return constant(src.Value)
	case *ast.StringNode:
		return constant(strings.ToValidUTF8(src.Value, "\uFFFD"))
	case *ast.IdentifierNode:
		return c.identifier(src)
	case *ast.PointerNode:
		return c.pointer(src)
	case *ast.UnaryNode:
		return c.unary(src)
	case *ast.BinaryNode:
		return c.binary(src)
	case *ast.ConditionalNode:
		return c.conditional(src, c.check)
	case *ast.VariableDeclaratorNode:
		return c.let(src, c.check)
	case *ast.ArrayNode:
		return c.list(src, jsonType)
	case *ast.MapNode:
		return c.object(src, jsonType)
	case *ast.BuiltinNode:
		return c.builtin(invocation{src, src.Name, src.Arguments})
	case *ast.CallNode:
		return c.call(src)
	case *ast.SequenceNode:
		c.errorf(diag.ExprSyntax, src.Nodes[0], "this value is not used").Helpf("only let may come before a semicolon")
	default:
		c.errorf(diag.ExprSyntax, src, "expressions have no bytes; write a string")
	}
	return c.bad()
}

func (c *checker) local(name string) *ir.Term {
	for _, l := range slices.Backward(c.locals) {
		if l.name == name {
			return l.node
		}
	}
	return nil
}

// declare adds a variable. Its depth makes its name unique, and the same wherever the same text stands.
func (c *checker) declare(name, hint string, t *ir.Type, rep ir.Rep) *ir.Term {
	n := &ir.Term{Op: ir.OpLocal, Name: fmt.Sprintf("%s#%d", hint, len(c.locals)), Type: t, Rep: rep}
	c.locals = append(c.locals, local{name, n})
	return n
}

func (c *checker) identifier(src *ast.IdentifierNode) *ir.Term {
	if n := c.local(src.Value); n != nil {
		return n
	}
	if src.Value == "null" {
		return constantJSON(jsonv.Null, nullType)
	}
	name, ok := lookup(c.env.Lookup, src.Value)
	if !ok {
		c.unknownName(src)
		return c.bad()
	}
	c.noteUse(src, src.Value, cmp.Or(name.Decl, name.Span), name.Type)
	if name.AsText {
		// Where the result is a string, text and out are one value, and conditions on them bear on each other.
		if out, ok := lookup(c.env.Lookup, "out"); ok && out.Place == name.Place && out.Type != nil && repOf(out.Type) == ir.AsString {
			return &ir.Term{Op: ir.OpRead, Place: name.Place, Type: stringType, Whole: out.Type}
		}
		return call("Value.Plain", stringType, &ir.Term{Op: ir.OpRead, Place: name.Place, Type: jsonType, Whole: jsonType})
	}
	t := name.Type
	if name.Maybe != "" && !Nullable(t) {
		t = union(append(t.Alternatives(), nullType))
	}
	n := c.narrow(&ir.Term{Op: ir.OpRead, Place: name.Place, Type: t, Whole: t})
	if name.Maybe != "" && Nullable(n.Type) {
		if c.absent == nil {
			c.absent = map[*ir.Term]Name{}
		}
		c.absent[n] = name
	}
	return n
}

func lookup(in func(string) (Name, bool), name string) (Name, bool) {
	if in == nil {
		return Name{}, false
	}
	found, ok := in(name)
	if found.Type == nil {
		found.Type = stringType // a tool with no result type returns text
	}
	return found, ok
}

func (c *checker) names(yield func(string) bool) {
	for _, l := range c.locals {
		if l.name[0] != '#' && !yield(l.name) {
			return
		}
	}
	if c.env.Names != nil {
		c.env.Names(yield)
	}
}

func (c *checker) unknownName(src *ast.IdentifierNode) {
	d := c.errorf(diag.ExprUnknownName, src, "unknown name %q", src.Value)
	switch src.Value {
	case "out", "text":
		d.Helpf("%s is the result of a call, so it exists only in a step's branches and a rule's ensure", src.Value)
	case "args":
		d.Helpf("args holds the arguments of a call, so it exists only in a step, a rule or a tool's own block")
	case "err":
		d.Helpf("err exists only in `on error when`")
	case "now":
		d.Helpf("now is a function: write now()")
	case "True", "False":
		d.Replace(src.Value, strings.ToLower(src.Value))
	case "None", "undefined":
		d.Replace(src.Value, "nil")
	default:
		d.Suggest(src.Value, c.names)
		if d.Help == "" {
			c.suggestField(d, src.Value)
		}
	}
}

// suggestField helps with `status` for `out.status`.
func (c *checker) suggestField(d *diag.Diagnostic, field string) {
	if item := c.local("#"); item != nil && findField(item.Type.Underlying(), field) != nil {
		d.Replace(field, "."+field)
		return
	}
	for _, owner := range []string{"out", "args"} {
		if name, ok := lookup(c.env.Lookup, owner); ok && findField(name.Type.Underlying(), field) != nil {
			d.Replace(field, owner+"."+field)
			return
		}
	}
}

func (c *checker) pointer(src *ast.PointerNode) *ir.Term {
	if n := c.local("#" + src.Name); n != nil {
		return n
	}
	c.errorf(diag.ExprUnknownName, src, "unknown name #%s", src.Name).Helpf("# is the item, and in map #index is its index")
	return c.bad()
}

func (c *checker) let(src *ast.VariableDeclaratorNode, body func(ast.Node) *ir.Term) *ir.Term {
	value := c.check(src.Value)
	defer func(outer []local) { c.locals = outer }(c.locals)
	// A constant or a path costs little and cannot fail. Standing in for its name, it stays open to analysis.
	// A long string does not, since constants are joined now, and each let could double it.
	const longest = 1 << 10
	text, _ := value.Value.(string)
	if isBad(value) || value.Op == ir.OpConst && value.Rep != ir.AsJSON && len(text) <= longest || isPath(value) {
		c.locals = append(c.locals, local{src.Name, value})
		return body(src.Expr)
	}
	variable := c.declare(src.Name, src.Name, value.Type, value.Rep)
	result := body(src.Expr)
	return operation(ir.OpLet, variable.Name, result.Type, result.Rep, value, result)
}

func isPath(n *ir.Term) bool {
	for range 4 {
		of, _, ok := n.Field()
		if !ok || n.Fails {
			break
		}
		n = of
	}
	return n.Op == ir.OpRead || n.Op == ir.OpLocal
}

func (c *checker) conditional(src *ast.ConditionalNode, arm func(ast.Node) *ir.Term) *ir.Term {
	condition := c.operand(src.Cond, boolClass)
	if src.Cond == src.Exp1 && isBad(condition) {
		return condition
	}
	yes := c.assuming(condition, true, func() *ir.Term { return arm(src.Exp1) })
	no := c.assuming(condition, false, func() *ir.Term { return arm(src.Exp2) })
	t := Join(yes.Type, no.Type)
	return operation(ir.OpIf, "", t, repOf(t), condition, as(yes, repOf(t)), as(no, repOf(t)))
}

// operand checks a value that must be of one class, and gives it in that class's Go form.
func (c *checker) operand(src ast.Node, want class) *ir.Term {
	return c.convert(src, c.guarded(src), want)
}

func (c *checker) convert(src ast.Node, n *ir.Term, want class) *ir.Term {
	t, rep := want.native()
	switch have := classOf(n.Type); {
	case have == invalidClass:
		return n
	case have == want || want == floatClass && have.numeric():
		return as(c.required(src, n), rep)
	case have == jsonClass && want == listClass:
		return failing(callJSON("eval.List", listOf(jsonType), c.required(src, n)))
	case have == jsonClass && want == mapClass:
		return failing(callJSON("eval.Object", &ir.Type{Kind: ir.Map, Elem: jsonType}, c.required(src, n)))
	case have == jsonClass && want != timeClass && want != durationClass || have == numberClass && want == intClass:
		n = as(c.required(src, n), rep)
		if isBad(n) {
			return n
		}
		return retyped(n, t)
	}
	d := c.errorf(diag.ExprType, src, "expected %s, but %s is %s", want, c.quote(src), describe(n.Type))
	if want == boolClass && Nullable(n.Type) {
		return c.help(d, "to test for a value, write %s != nil", c.quote(src))
	}
	return c.helpConvert(d, src, n, want)
}

func (c *checker) help(d *diag.Diagnostic, format string, args ...any) *ir.Term {
	d.Helpf(format, args...)
	return c.bad()
}

func (c *checker) helpConvert(d *diag.Diagnostic, src ast.Node, n *ir.Term, want class) *ir.Term {
	switch have := classOf(n.Type); {
	case have == mixedClass:
		d.Helpf(`test its kind first, as in type(%s) == "string"`, c.quote(src))
	case want == timeClass && (have == stringClass || have == jsonClass):
		d.Helpf("write date(%s)", c.quote(src))
	case want == durationClass:
		d.Helpf(`write a duration as duration("24h")`)
	case want == stringClass && (have.numeric() || have == boolClass || have == timeClass):
		d.Helpf("write string(%s)", c.quote(src))
	case want == intClass && (have == stringClass || have == floatClass):
		d.Helpf("write int(%s)", c.quote(src))
	case want == floatClass && have == stringClass:
		d.Helpf("write float(%s)", c.quote(src))
	}
	return c.bad()
}

// required refuses a value that may be nil.
func (c *checker) required(src ast.Node, n *ir.Term) *ir.Term {
	if Nullable(n.Type) {
		return c.unguarded(src, n)
	}
	return n
}

func (c *checker) unguarded(src ast.Node, n *ir.Term) *ir.Term {
	if c.blind {
		return c.bad()
	}
	text := c.quote(src)
	if name, ok := c.absent[n]; ok {
		d := c.errorf(diag.ExprUnguarded, src, "%s may be absent here", text).Notef(name.Span, "%s", name.Maybe)
		return c.help(d, "write %[1]s?.field or %[1]s ?? default, or test %[1]s != nil first", text)
	}
	d := c.errorf(diag.ExprUnguarded, src, "%s may be absent", text)
	if of, outside, ok := n.Field(); ok {
		for _, record := range present(of.Type) {
			if f := record.FieldCalled(outside); f != nil && Nullable(fieldType(f)) && f.Span.Source != nil {
				d.Notef(f.Span, "%s is declared here", f.Name)
				break
			}
		}
	}
	if classOf(n.Type) == boolClass {
		return c.help(d, "write %[1]s == true, or %[1]s ?? true", text)
	}
	return c.help(d, "test %[1]s != nil first, or give a default with %[1]s ?? value", text)
}

// describe names a type in a message.
func describe(t *ir.Type) string {
	if t.Kind == ir.Literal {
		return classOf(t).String()
	}
	text := t.String()
	if len(text) > 80 {
		return classOf(t).String()
	}
	return text
}
