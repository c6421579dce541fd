package exprs_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/testkit/exprtest"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

func scope() *table.Scope {
	return exprtest.Values{
		{Var: "name"}: `"Zoë"`,
		{Kind: ir.InOut}: `{"id":"A-1","status":"on-hold","ok":true,"n":9007199254740993,"stars":4,"total":20.50,"share":0.5,` +
			`"placed":"2027-01-01T23:30:00-08:00","numbers":[3,1,2],"stock":{"b":2,"a":1},"shape":{"kind":"square","side":2},` +
			`"items":[{"sku":"x","price":2.5,"count":2,"tags":["t"]},{"sku":"y","price":1,"count":0,"note":"n","tags":[]}],` +
			`"home":{"city":"Oslo","floor no":3,"unlisted":1},"either":"e","extra":{"a":{"b":3},"big":123456789012345678901}}`,
	}.Scope()
}

// Each line is an expression, " => ", and its JSON or a part of its failure.
const meanings = `
out.status == "on_hold" && out.status == "on-hold" => true
out.home?.floor => 3
out.n + 1 => 9007199254740994
out.n * out.n => fails: overflows
-9223372036854775807 - out.stars => fails: overflows
out.n > 1.5 => fails: losing digits
out.n > out.total => fails: losing digits
float(out.n) > out.total => true
out.stars / 8 => 0.5
-7 % out.stars => -3
1 / (out.stars - 4) => fails: division by zero
1e308 * out.total => fails: not a finite number
(-out.total) ** 0.5 => fails: not a finite number
[int(out.total), int(" 12 "), int("9007199254740993.9"), round(out.total), abs(-2)] => [20,12,9007199254740993,21,2]
int(name) => fails: not a finite number
1 < out.stars <= 4 && out.stars in 1..4 => true
[step?.id, step?.items[0].sku, step?.id ?? "none", out.eta == null] => [null,null,"none",true]
[len(name), name[2:], name[-2:-1], indexOf(name + "!", "!"), upper(name)] => [3,"ë","o",3,"ZOË"]
name matches "^Z" && name not contains "x" && "b" > "a" => true
[out.numbers[-1], out.numbers[1:], get(out.numbers, 9), first(out.numbers), take(out.numbers, 9)] => [2,[1,2],null,3,[3,1,2]]
out.numbers[3] => fails: out of range
[keys(out.stock), values(out.stock)] => [["a","b"],[1,2]]
"a" in out.stock ? out.stock.a + 1 : 0 => 2
[any(out.items, .count == 0), all(out.items, .count > 0), none(out.items, .sku == "z"), one(out.items, .price > 0)] => [true,false,true,false]
out.items | filter(.count > 0) | map(.sku) | join(", ") => "x"
[sum(out.items, .price * .count), sum(out.numbers), count(out.numbers, # > 1), mean(out.numbers), max(out.numbers), min(2, 1.5)] => [5,6,2,2,3,1.5]
max(filter(out.numbers, # > 9)) => fails: an empty list has no maximum
[sort(out.numbers), sortBy(out.items, .price)[0].sku, uniq([1, 1.0, 2]), findIndex(out.numbers, # < 3), findLast(out.numbers, # < 3)] => [[1,2,3],"y",[1,2],1,2]
groupBy(out.numbers, # % 2) => {"0":[2],"1":[3,1]}
map(out.items, string(#index + 1) + ". " + .sku) => ["1. x","2. y"]
map(out.items, .note) | filter(# != nil) | join() => "n"
map(out.items, {let item = #; count(out.numbers, # > item.count)}) => [1,3]
any(filter(out.numbers, # > 9), # > out.numbers[99]) => false
(let n = len(out.items); n * n) => 4
split("a,b,c", ",", 2) => ["a","b,c"]
[len(calls(refund)), sum(calls(refund), .args.amount)] => [0,0]
[now(), date(out.placed), date("2027-01-02") + duration("1d12h"), now() - date(out.placed)] => ["2027-01-02T10:00:00Z","2027-01-02T07:30:00Z","2027-01-03T12:00:00Z","2h30m0s"]
[now().Hour(), now().Weekday(), now().Format("2 Jan"), (now() - date("2027-01-01")).Hours()] => [10,6,"2 Jan",34]
date(out.id) => fails: is not a date
now() - date("0001-01-01") => fails: 292 years
[out.extra.a.b + 1, out.extra.missing, out.extra.missing?.x, out.extra.big > 1, out.extra.big] => [4,null,null,true,123456789012345678901]
out.extra.missing.x == 1 => fails: of nil
out.extra.missing > 1 => fails: null is not
any(out.extra.missing, true) => fails: null is not a list
out.extra.big > 1.5 => fails: losing digits
type(out.either) == "string" ? len(out.either) : out.either + 1 => 1
out.shape.kind == "circle" ? out.shape.radius : out.shape.side => 2
text startsWith "{" => true
len(repeat(name, out.n)) => fails: builds more than
`

func TestMeaning(t *testing.T) {
	w := exprtest.New(t)
	for line := range strings.SplitSeq(strings.TrimSpace(meanings), "\n") {
		source, want, _ := strings.Cut(line, " => ")
		t.Run(source, func(t *testing.T) {
			got := exprtest.Outcome(exprs.Table(w.Value(t, source)), scope())
			reason, fails := strings.CutPrefix(want, "fails: ")
			if got != want && (!fails || !strings.HasPrefix(got, "fails: ") || !strings.Contains(got, reason)) {
				t.Errorf("got %s, want %s", got, want)
			}
		})
	}
}

func megabyte() *table.Scope {
	var items, numbers []jsonv.Value
	for i := range 20_000 {
		items = append(items, jsonv.Value(fmt.Sprintf(`{"sku":"s%d","price":1.5,"count":%[1]d,"tags":["a"]}`, i)))
		numbers = append(numbers, jsonv.Int(int64(i)))
	}
	return &table.Scope{Out: jsonv.Value(fmt.Sprintf(`{"items":%s,"numbers":%s,"total":2}`, jsonv.List(items...), jsonv.List(numbers...)))}
}

func TestWorkOnAMegabyte(t *testing.T) {
	w, s := exprtest.New(t), megabyte()
	doubling := "let a0 = text; "
	for i := range 40 {
		doubling += fmt.Sprintf("let a%d = a%d + a%[2]d; ", i+1, i)
	}
	for source, want := range map[string]string{
		`count(out.items, .price < out.total && .count in out.numbers)`:  "20000",
		`count(out.items, .count > mean(out.numbers))`:                   "10000",
		`count(out.items, any(.tags, # == "a"))`:                         "20000",
		`len(uniq(map(out.items, .sku))) + len(split(text, "zz"))`:       "20001",
		`any(["p", "q", "zz"], lower(text) contains # + "!")`:            "false",
		`any(out.numbers, {let n = #; text[:] contains string(-1 - n)})`: "fails: the expression does too much work in its loops",
		doubling + "len(a40)": "fails: the expression builds more than 128 MB of values",
	} {
		if got := exprtest.Outcome(exprs.Table(w.Value(t, source)), s); got != want {
			t.Errorf("%s: got %s, want %s", source, got, want)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	w := exprtest.New(b)
	for b.Loop() {
		w.Condition(b, `out.status == "in_transit" && out.total > 50`)
	}
}

func BenchmarkVM(b *testing.B) {
	e, s := exprs.Table(exprtest.New(b).Condition(b, `out.status == "on-hold" && out.total > 50`)), scope()
	for b.Loop() {
		e.Holds(s)
	}
}
