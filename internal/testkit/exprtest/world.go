// Package exprtest gives the tests of expressions one set of types, with random expressions and values for it.
package exprtest

import (
	"fmt"
	"maps"
	"runtime"
	"testing"
	"testing/fstest"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const declarations = `package world
enum Status { pending, in_transit, delivered, on_hold @name("on-hold") }
type Circle { kind: "circle", radius: float, colour: Status }
type Square { kind: "square", side: int }
type Item { sku: string, price: float, count: int, note?: string, tags: []string }
type Address { city: string @min_len(1), zip?: string @pattern("^[0-9]{5}$"), floor: int @name("floor no") @max(99) }
type Order {
  id: string
  status: Status
  earlier?: Status
  ok: bool
  gift?: bool
  n: int
  stars: int @min(1) @max(5)
  total: float
  share: float @above(0) @below(1)
  tip?: float
  eta?: string @format("date")
  placed: string @format("date-time")
  items: []Item
  numbers: []int
  stock: map[string]int
  shape: Circle | Square
  home?: Address
  either: string | int
  extra: json
}
type Calls = []{ args: { amount: float }, out: { receipt: string } }
fn twice(x: int) -> int = x + x
fn cost(item: Item) -> float = item.price * item.count
fn total(items: []Item, least: float) -> float = sum(filter(items, .price > least), cost(#))
fn holds(numbers: []int, x: int) -> bool = any(numbers, # == twice(x))
fn label(text: string | null, x: int) -> string = text ?? string(x)
`

// World is a scope with out and text (an Order), step (an Order that may be absent), name and calls(refund).
type World struct {
	Env   *exprs.Env
	Types map[string]*ir.Type
}

// New compiles the world's types.
func New(t testing.TB) *World {
	t.Helper()
	var diags diag.List
	packages, err := load.Packages(".", load.Options{FS: fstest.MapFS{"world.dendron": {Data: []byte(declarations)}}}, &diags)
	if err != nil {
		t.Fatal(err)
	}
	w := &World{Types: map[string]*ir.Type{}}
	scope := decls.Check(packages[0], nil, &diags)
	for _, decl := range scope.Package.Types {
		w.Types[decl.Name] = &ir.Type{Kind: ir.Named, Decl: decl}
	}
	if diags.HasErrors() {
		t.Fatal(diags)
	}
	text := &ir.Type{Kind: ir.String}
	names := map[string]exprs.Name{
		"out":  {Type: w.Types["Order"], Place: ir.Place{Kind: ir.InOut}},
		"text": {Type: text, Place: ir.Place{Kind: ir.InOut}, AsText: true},
		"step": {Type: w.Types["Order"], Place: ir.Place{Var: "step"}, Maybe: "it is not on every path"},
		"name": {Type: text, Place: ir.Place{Var: "name"}},
	}
	w.Env = &exprs.Env{
		Lookup: func(name string) (exprs.Name, bool) { found, ok := names[name]; return found, ok },
		Calls: func(step string) (exprs.Name, bool) {
			return exprs.Name{Type: w.Types["Calls"], Place: ir.Place{Var: "refund.calls"}}, step == "refund"
		},
		Names: maps.Keys(names), Function: scope.Function,
	}
	return w
}

// Source makes text a file of its own.
func Source(text string) grammar.Expr {
	return grammar.Expr{Text: text, Span: grammar.Span{Source: &grammar.Source{Name: "test", Text: text}, End: len(text)}}
}

// Condition checks a condition that must have no mistake.
func (w *World) Condition(t testing.TB, text string) *ir.Expr {
	t.Helper()
	var diags diag.List
	e := exprs.Condition(Source(text), w.Env, &diags)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return e
}

// Value checks an expression of any type that must have no mistake.
func (w *World) Value(t testing.TB, text string) *ir.Expr {
	t.Helper()
	var diags diag.List
	e := exprs.Value(Source(text), nil, w.Env, &diags)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return e
}

// Values holds what each place has.
type Values map[ir.Place]jsonv.Value

// Var implements table.Memory.
func (v Values) Var(name string) jsonv.Value { return v[ir.Place{Var: name}] }

// Now is 2027-01-02T10:00:00Z, in a zone that must not show.
func (Values) Now() time.Time { return time.Unix(1798884000, 0).In(time.FixedZone("", 5*3600)) }

// Scope returns the values as expressions read them.
func (v Values) Scope() *table.Scope {
	return &table.Scope{Out: v[ir.Place{Kind: ir.InOut}], Memory: v}
}

// Outcome runs an expression, and gives its JSON or "fails: " and the reason. A fault in Go is not a failure.
func Outcome(e *table.Expr, scope *table.Scope) (outcome string) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case runtime.Error:
			panic(fmt.Errorf("%s: %w", e.Source, r))
		default:
			outcome = "fails: " + r.(error).Error()
		}
	}()
	if e.Holds != nil {
		return string(jsonv.Bool(e.Holds(scope)))
	}
	return e.Value(scope).String()
}
