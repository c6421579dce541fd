package exprs_test

import (
	"math/rand/v2"
	"strconv"
	"strings"
	"testing"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/internal/testkit/exprtest"
)

// expectMistake wants one diagnostic, on the text between « and », that says "code: part of its message or help".
func expectMistake(t *testing.T, line string, run func(grammar.Expr, *diag.List) *ir.Expr) {
	t.Helper()
	marked, want, _ := strings.Cut(line, " => ")
	code, part, _ := strings.Cut(want, ": ")
	start, end := strings.Index(marked, "«"), strings.Index(marked, "»")-len("«")
	var diags diag.List
	e := run(exprtest.Source(strings.NewReplacer("«", "", "»", "").Replace(marked)), &diags)
	if len(diags) != 1 || e.Type.Kind != ir.Invalid {
		t.Errorf("%s: want one mistake, got\n%v", marked, diags)
	} else if d := diags[0]; d.Code.String() != code || d.Span.Start != start || d.Span.End != end || !strings.Contains(d.Message+d.Help, part) {
		t.Errorf("%s: got\n%v", line, diags)
	}
}

func lines(text string) []string { return strings.Split(strings.TrimSpace(text), "\n") }

func TestMistakes(t *testing.T) {
	w := exprtest.New(t)
	for _, line := range lines(`
out.n «=» 1 => D0301: write ==
out.n > «» => D0301: ends too soon
out.n > «99999999999999999999» => D0301: 64 bits
"é✓" == «namme» => D0302: "name"
«status» == "pending" => D0302: out.status
out.status == «pending» => D0302: needs quotes
len(calls(«refnud»)) > 0 => D0302: no step
out.«totl» > 1 => D0303: "total"
out.shape.«radius» > 1 => D0303: out.shape.kind == "circle"
out.items.«length» > 1 => D0303: len(out.items)
out.status == «"deliverd"» => D0304: "delivered"
step?.status in ["pending", «"typo"»] => D0304: not a member of Status
(out.earlier ?? "pending") != «"typo"» => D0304: typo
out.shape.kind == «"circel"» && out.shape.radius > 1 => D0304: "circle"
out.«tipp» != nil ? out.tip > 1 : false => D0303: "tip"
«out.n» => D0305: expected true or false
«(out.n + 1) * len(name)» => D0305: expected true or false
out.n == «"1"» => D0305: never equals
name + «out.n» == "" => D0305: string(out.n)
now() > «out.placed» => D0305: date(out.placed)
«now()» => D0305: is time
«out.either» > 1 => D0305: type(out.either)
out.numbers «contains» 1 => D0305: 1 in out.numbers
«out.tip» > 1 => D0306: out.tip != nil
«out.gift» => D0306: == true
«out.home».city == "x" => D0306: may be absent
«step».ok => D0306: step?.field
«step?.n» > 1 => D0306: may be absent
out.tip == nil && «out.tip» > 1 => D0306: absent
(out.tip != nil || out.ok) && «out.tip» > 1 => D0306: absent
«out.stock["a"]» > 1 => D0306: absent
sum(out.items, «first([.count])») > 1 => D0306: some may be absent
«lenn»(name) > 1 => D0307: "len"
«toPairs»(out.stock) == [] => D0307: sorted
name.«startsWith»("a") => D0307: operator
«lower»(name, 1) == "" => D0308: takes 1 argument
name matches «name» => D0308: literal
«env("KEY")» == "" => D0309: secret
name matches «"("» => D0310: missing closing
now() > date(«"2027-02-30"») => D0310: not a date
out.n / «0» > 1 => D0311: division by zero
«9223372036854775807 + 1 > 0» => D0311: overflows`) {
		expectMistake(t, line, func(src grammar.Expr, diags *diag.List) *ir.Expr { return exprs.Condition(src, w.Env, diags) })
	}
}

func TestSizeLimits(t *testing.T) {
	w := exprtest.New(t)
	for _, source := range []string{
		strings.Repeat("(", 20_000) + "true" + strings.Repeat(")", 20_000),
		strings.Repeat("!(", 2000) + "true" + strings.Repeat(")", 2000),
		`name == "` + strings.Repeat("x", 70_000) + `"`,
		strings.Repeat("(0 < (", 40) + "out.ok" + strings.Repeat(" ? 1 : 2) < 3)", 40),
	} {
		expectMistake(t, "«"+source+"» => D0312: too large", func(src grammar.Expr, diags *diag.List) *ir.Expr { return exprs.Condition(src, w.Env, diags) })
	}
	w.Condition(t, strings.Repeat(`out.id == "a" || `, 500)+"false")
}

func TestLongChainOnALargeEnum(t *testing.T) {
	w, enum := exprtest.New(t), &ir.Type{Kind: ir.Enum}
	var tests []string
	for i := range 900 {
		name := "m" + strconv.Itoa(i)
		enum.Members, tests = append(enum.Members, &ir.Member{Name: name, Outside: name}), append(tests, `step?.earlier == "`+name+`"`)
	}
	w.Types["Status"].Decl.Type = enum
	w.Condition(t, "("+strings.Join(tests, " || ")+") && step.ok")
}

func TestGuards(t *testing.T) {
	w := exprtest.New(t)
	for _, source := range lines(`
out.tip != nil && out.tip > 1
null == out.tip or out.tip > 1
!(out.tip == nil || out.home == nil) && out.tip > out.home.floor
out.tip == nil ? false : out.tip > 1
step?.home?.zip != nil && len(step.home.zip) > step.n
step?.status == "pending" && step.ok
step?.id == name && step.ok
(step?.n ?? 0) > 1 && step.ok
(step?.ok ?? false) && step.n > 1
(out.tip == 1 || out.tip == 2) && out.tip < 3
out.shape.kind != "circle" && out.shape.side > 1
any(out.items, .note != nil && .note contains "x")
name in out.stock && out.stock[name] > 1
first(out.items) != nil && first(out.items).count > 1
(let home = step?.home; home != nil && home.floor > 1)
out.home == {city: "Oslo", floor: 3}`) {
		w.Condition(t, source)
	}
	w.Env.Assume = []*ir.Expr{exprs.Not(w.Condition(t, `step == nil || step.shape.kind == "square"`))}
	w.Condition(t, `step.shape.radius > 1`)
}

func TestWantedType(t *testing.T) {
	w := exprtest.New(t)
	address := func(src grammar.Expr, diags *diag.List) *ir.Expr {
		return exprs.Value(src, w.Types["Address"], w.Env, diags)
	}
	for _, line := range lines(`
{«citty»: "x", floor: 1} => D0303: "city"
«{city: "x"}» => D0305: "floor" is missing
{city: «1», floor: 1} => D0305: expected string
{city: name, floor: «1.5»} => D0305: expected int
{city: name, floor: «100»} => D0310: 99
{city: name, floor: 1, zip: out.ok ? «"abc"» : nil} => D0310: abc
{city: «out.eta», floor: 1} => D0306: absent
«out.home» => D0306: absent
{city: "x", «city»: "y", floor: 1} => D0308: twice`) {
		expectMistake(t, line, address)
	}
	for source, want := range map[string]string{
		`{city: name, floor: 1, zip: out.eta}`:  `{"city":"Zoë","floor no":1}`,
		`{city: "x", floor: 1, zip: nil}`:       `{"city":"x","floor no":1}`,
		`out.home ?? {city: "x", floor: 1}`:     `{"city":"Oslo","floor no":3}`,
		`{city: out.extra.a.b, floor: 1}`:       `fails: 3 is not a string`,
		`step?.home ?? {city: "x", floor: 2*3}`: `{"city":"x","floor no":6}`,
	} {
		var diags diag.List
		if e := address(exprtest.Source(source), &diags); len(diags) > 0 {
			t.Error(diags)
		} else if got := exprtest.Outcome(exprs.Table(e), scope()); got != want {
			t.Errorf("%s gives %s, want %s", source, got, want)
		}
	}
}

func TestTemplate(t *testing.T) {
	w := exprtest.New(t)
	template := func(src grammar.Expr, diags *diag.List) *ir.Expr {
		return exprs.Template(grammar.String{Text: strings.ReplaceAll(src.Text[1:len(src.Text)-1], `\t`, "\t"), Span: src.Span}, w.Env, diags)
	}
	for _, line := range lines(`
"é\t{{ name }} {{ out.«totl» }}" => D0303: "total"
"due {{«out.eta»}}" => D0306: ??
"a «{{» name" => D0313: never closed
"«{{ }}»" => D0313: no expression`) {
		expectMistake(t, line, template)
	}
	var diags diag.List
	e := template(exprtest.Source(`"{{name}}: {{ out.total }} {{ out.n }} {{ out.numbers }} {{ {a: {b: out.ok}} }} {{ '{{' }}x{{ '}}' }} }} {{ now() }}"`), &diags)
	const want = `Zoë: 20.5 9007199254740993 [3,1,2] {"a":{"b":true}} {{x}} }} 2027-01-02T10:00:00Z`
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	if got := exprs.Table(e).Value(scope()).Text(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestSampleFitsItsType(t *testing.T) {
	for name, typ := range exprtest.New(t).Types {
		if _, err := check.Value(new(shape.Cache).Of(typ), exprs.Sample(typ)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func FuzzCheck(f *testing.F) {
	w, r := exprtest.New(f), rand.New(rand.NewPCG(5, 6))
	for _, line := range lines(meanings) {
		source, _, _ := strings.Cut(line, " => ")
		f.Add(source)
	}
	f.Fuzz(survives(w, w.RandomValues(r)))
}

func TestIllTypedExpressions(t *testing.T) {
	w, r, careless := exprtest.New(t), rand.New(rand.NewPCG(7, 8)), exprtest.Careless()
	for range 1500 {
		survives(w, w.RandomValues(r))(t, careless.Expand(r, "$X", 1+r.IntN(3)))
	}
}

// survives checks that any text is either refused, at a place within it, or runs with no fault.
func survives(w *exprtest.World, values exprtest.Values) func(*testing.T, string) {
	return func(t *testing.T, source string) {
		defer func() {
			if r := recover(); r != nil {
				t.Errorf("%s: %v", source, r)
			}
		}()
		var diags diag.List
		src := exprtest.Source(source)
		for _, e := range []*ir.Expr{
			exprs.Condition(src, w.Env, &diags),
			exprs.Value(src, nil, w.Env, &diags),
			exprs.Value(src, w.Types["Address"], w.Env, &diags),
			exprs.Template(grammar.String{Text: source}, w.Env, new(diag.List)),
		} {
			if e.Tree == nil {
				continue
			}
			if got := exprtest.Outcome(exprs.Table(e), values.Scope()); strings.HasPrefix(got, "fails: ") && !e.CanFail {
				t.Errorf("%s is not marked CanFail, but %s", source, got)
			}
			if e.Condition {
				witness, _ := cases.New([]*ir.Expr{e}).Solve([]cases.Truth{cases.True})
				_ = witness.String()
			}
		}
		for _, d := range diags {
			if d.Span.Start > d.Span.End || d.Span.End > len(source) {
				t.Errorf("%s is at %d..%d", d.Message, d.Span.Start, d.Span.End)
			}
		}
	}
}
