package diff_test

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/load"
)

const desk = `package p
enum Status { open, sent, lost }
type Order { id: string, status: Status, total: int, card?: { number: string, bank: string } }
tool look(id: string) -> Order { readonly }
tool peek(id: string) -> Order { readonly }
tool pay(id: string, n: int) { tags "writes" }
tool drop(id: string, n: int) { tags "writes" }
`

func TestClauses(t *testing.T) {
	const order = "fetch o = look(id: args.id); "
	clauses := []change{
		{"require args.n < 5", "", "widening", "safe", "`require args.n < 5` no longer guards pay"},
		{"require args.n < 5", "require args.n < 9", "widening", "safe", "removed or weakened for pay"},
		{"require args.n < 5; require args.n > 0", "require args.n > 0 && args.n < 5", "none", "none", ""},
		{`require args.n < 5 else "a"`, `require args.n < 5 else "at most {{ 4 }}, not {{ args.n }}"`, "wording", "wording", "other words"},
		{"let m = args.n * 2; require m < 9", "let m = args.n; require m < 9", "widening", "widening", "reads as before"},
		{"let m = args.id; require m != \"a\"", "require args.id != \"a\"", "none", "none", ""},
		{order + "require args.n < o.total", "fetch x = look(id: args.id); require args.n < x.total", "none", "none", ""},
		{order + "require args.n < o.total", "fetch o = peek(id: args.id); require args.n < o.total", "widening", "widening", "reads as before"},
		{order + "require args.n < o.total", `fetch o = look(id: "a"); require args.n < o.total`, "widening", "widening", ""},
		{order + `require o.status == "open"`, order + `require o.status != "lost"`, "widening", "safe", ""},
		{order, "fetch o = look(id: args.id) on error -> nil", "widening", "widening", ""},
		{`fetch l = each x in [args.id] -> look(id: x)`, `fetch l = each y in [args.id] -> look(id: y)`, "none", "none", ""},
		{"needs look", "needs tried look", "widening", "safe", ""},
		{"needs look", "needs look | peek", "widening", "safe", ""},
		{"needs look since #writes", "needs look since drop", "widening", "safe", ""},
		{"needs look per id", "needs look", "widening", "safe", ""},
		{"needs look since drop per id", "needs look since drop", "widening", "widening", ""},
		{"until #writes", "until drop", "widening", "safe", ""},
		{"until drop", "until succeeded drop", "widening", "safe", ""},
		{"until drop", "until drop per id", "widening", "safe", ""},
		{"until drop per id", "until drop per n", "widening", "widening", ""},
		{"until pay", "limit 1", "none", "none", ""},
		{"limit 2", "limit 3", "widening", "safe", ""},
		{"limit 2", "limit 2 per id", "widening", "safe", ""},
		{"confirm", "", "widening", "safe", "`confirm` no longer guards pay"},
		{"confirm", "confirm after look", "widening", "safe", ""},
		{"confirm after @readonly", "confirm after look", "widening", "safe", ""},
		{"confirm when args.n > 5", "confirm when args.n > 9", "widening", "safe", ""},
		{`confirm "Pay?"`, `confirm "Pay {{ args.n }}?"`, "wording", "wording", ""},
		{"require len(calls(look)) > 0", "require len(calls(look)) > 0 || args.n == 0", "widening", "safe", ""},
		{"", "require len(calls(look)) > 0", "breaking", "widening", "has kept"},
		{"require all(calls(look), .out.total > 0)", `require all(calls(look), .out.total > 0); require all(calls(look), .out.id != "")`, "breaking", "widening", "has kept"},
	}
	try(t, desk+"rule pay { $ }", clauses)
	try(t, desk+"tree t { always *; -> done\nrule pay { $ } }", clauses)
	try(t, desk+"tree t { always look, peek, drop; -> tree u }\ntree u { always *; -> done\nrule pay { $ } }", clauses)
	try(t, desk+"rule look { $ }", []change{
		{"ensure out.total < 5", "", "widening", "safe", "ensure"},
		{"ensure out.total < 5", "ensure out.total < 9", "widening", "safe", ""},
		{`require args.id != "a"`, `ensure args.id != "a"`, "widening", "safe", ""},
		{"hide out.card, out.total", "hide out.card", "widening", "safe", "hide"},
		{"hide out.card", "hide out.card.number", "widening", "safe", ""},
	})
}

func TestWhereRulesStand(t *testing.T) {
	const small, tree = "rule pay { require args.n < 5 }\n", "tree t { always *; -> done\n"
	try(t, desk+"$", []change{
		{small + "rule drop { limit 1 }", "rule drop { limit 1 }\n" + small, "none", "none", ""},
		{small, "/// Small sums only.\n" + small, "wording", "wording", "other words"},
		{"rule #writes { confirm }", "rule pay { confirm }\nrule drop { confirm }", "none", "none", ""},
		{"rule #writes { limit 2 }", "rule pay { limit 2 }\nrule drop { limit 2 }", "widening", "safe", "reads as before"},
		{"rule #writes { confirm }", "rule #writes { rule pay { confirm } }", "widening", "safe", "rule #writes: `confirm` no longer guards drop"},
		{"rule * except @readonly { confirm }", "rule * except @readonly | drop { confirm }", "widening", "safe", "drop"},
		{small + tree + "}", tree + small + "}", "widening", "safe", "rule pay: `require args.n < 5` no longer guards pay"},
		{tree + "rule pay { needs look } }", "rule pay { needs look }\n" + tree + "}", "widening", "widening", "whole session"},
		{"rule pay { until look }\n" + tree + "}", tree + "rule pay { until look } }", "widening", "safe", ""},
		{"extend pay { confirm }", "rule pay { confirm }", "safe", "widening", "in its place"},
		{"tree t { -> pay; rule #writes { confirm } }", "tree t { -> pay; rule pay { confirm } }", "widening", "safe", "guards drop"},
	})
	try(t, desk+"rule #private { confirm }\nextend peek { tags \"private\" }\n$", []change{{`extend look { tags "private" }`, "", "widening", "wording", "guards look"}})
	try(t, desk+"rule pay { needs #checks }\nextend peek { tags \"checks\" }\n$", []change{{"", `extend look { tags "checks" }`, "widening", "wording", "reads as before"}})
	try(t, desk+"rule * except @readonly { confirm }\ntool t() $", []change{{"", "{ readonly }", "widening", "breaking", "no longer guards t"}})
	try(t, desk+"server s { command \"s\" }\nrule @via(s) { confirm }\nextend look { via s }\n$", []change{{"extend peek { via s }", "", "both", "breaking", "no longer guards peek"}})
}

func TestGuardsThatMoveIntoRules(t *testing.T) {
	try(t, desk+"tree t(most: int) { always look, drop\n$ }", []change{
		{"-> pay { require args.n < most }", "-> pay; rule pay { require args.n < most }", "safe", "widening", ""},
		{"-> pay { require args.n < 5 }", "-> pay; rule pay { require args.n < 9 }", "widening", "widening", ""},
		{"-> pay { confirm }", "-> pay; rule pay { confirm }", "safe", "widening", ""},
		{"-> pay { needs look since drop }", "-> pay; rule pay { needs look since drop }", "safe", "widening", ""},
		{"-> pay { needs look since drop }", "-> pay; rule pay { needs look }", "widening", "widening", ""},
		{"-> pay { needs look per id }", "-> pay; rule pay { needs look per id }", "safe", "widening", ""},
		{"-> pay { needs look per id }", "-> pay { needs look }", "widening", "safe", "needs look per id"},
		{"-> done; always pay { limit 1 per id }", "-> done; always pay { limit 2 per id }", "widening", "safe", ""},
		{"-> done; always pay { limit 2 }", "-> done; always pay { limit 2 per id }", "widening", "safe", ""},
		{"-> pay { needs look per id }; assert pay after look per id", "-> pay { needs look per id }; assert pay after look", "widening", "safe", "assertion"},
		{"-> pay { needs look }; assert pay after look", "-> pay; rule pay { needs look }; assert pay after look", "safe", "widening", ""},
		{"-> done; assert never pay | peek after drop", "-> done; assert never pay | peek except peek after drop", "widening", "safe", "assertion"},
	})
	try(t, desk+"tree t { always look { good: when out.total > $ }; -> pay; rule pay { needs look.good } }", []change{{"9", "5", "widening", "safe", "look.good"}})
}

func TestKeys(t *testing.T) {
	try(t, desk+"extend pay { $ }", []change{
		{"", "key id", "widening", "safe", "bars it only for that value"},
		{"key k = lower(args.id)", "key k = args.id", "widening", "widening", "the key k"},
		{"key k = args.id", "key other = args.id", "none", "none", ""},
	})
	try(t, desk+"rule pay { needs look per id }\nextend look { $ }", []change{{"", "key id = lower(args.id)", "widening", "widening", "needs look per id"}})
}

func TestFunctions(t *testing.T) {
	for _, use := range []string{
		"rule pay { require small(args.n) }",
		"rule pay { let ok = small(args.n); require ok }",
		"extend pay { confirm when !small(args.n) }",
		"tree t { -> pay { require small(args.n) } }",
		"tree t { -> look { -> done; when small(out.total) -> pay } }",
	} {
		try(t, desk+use+"\nfn small$", []change{
			{"(n: int) -> bool = n < 5", "(n: int) -> bool = n < 9", "widening", "safe", "pay"},
			{"(n: int) -> bool = n < 5", "(m: int) -> bool = m < 5", "none", "none", ""},
		})
	}
	for _, use := range []string{
		"tree t { -> look { -> pay(n: most(out.total + 1)) } }",
		"flow f(n: int) -> string { return pay(id: \"a\", n: most(n + 1)) }",
		"extend pay { key k = most(args.n + 1) }",
	} {
		try(t, desk+use+"\nfn most$", []change{{"(n: int) -> int = min(n, 5)", "(n: int) -> int = min(n, 9)", "widening", "widening", ""}})
	}
}

func TestFunctionsOfRecords(t *testing.T) {
	const rule = "package p\ntool look() -> Order { readonly }\ntool pay()\nrule pay { fetch o = look(); require fits(o) }\n$"
	const order, fits = "type Order { total: int }\n", "fn fits(o: Order) -> bool = o.total < "
	try(t, rule, []change{
		{order + fits + "5", order + fits + "9", "widening", "safe", "reads as before"},
		{order + fits + "5", "type Order { total: int, note: string }\n" + fits + "5", "safe", "breaking", ""},
	})
}

func TestNewToolsBesideRules(t *testing.T) {
	try(t, desk+"rule #writes { confirm }\nrule pay { limit 1 }\n$", []change{
		{"", "tool wipe()", "widening", "breaking", "tool wipe: it is like pay, drop, but rule #writes does not name it"},
		{"", `tool wipe() { tags "writes" }`, "safe", "breaking", ""},
		{"", "tool list() { readonly }", "safe", "breaking", ""},
	})
	try(t, desk+"rule pay | drop { confirm }\nrule * { limit 9 }\n$", []change{{"", `tool wipe() { tags "writes" }`, "widening", "breaking", "rule pay | drop"}})
}

func TestNewValuesThroughRules(t *testing.T) {
	const tools = "package p\ntool look(id: string) -> { state: State, note: Note } { readonly }\ntool pay(id: string)\n"
	for _, rule := range []string{
		`rule pay { fetch o = look(id: args.id); let s = o.state; require s != "b" }`,
		`rule pay { needs look; require look.state != "b" }`,
	} {
		source := tools + "tree t { always *; -> done\n" + rule + " }\n$"
		try(t, source, []change{
			{"enum State { a, b }\nenum Note { x }", "enum State { a, b, c }\nenum Note { x }", "both", "safe", "this reaches pay"},
			{"enum State { a, b }\nenum Note { x }", "enum State { a, b }\nenum Note { x, y }", "breaking", "safe", ""},
		})
	}
	try(t, "package p\ntool look(id: string $) { readonly }\ntool pay(id: string)\nrule pay { needs look per id }", []change{{"@max_len(3)", "", "widening", "breaking", "the key id"}})
}

func TestImportedRules(t *testing.T) {
	version := func(limit string) *compiler.Program {
		p, err := compiler.Load("app", load.InMemory(map[string]string{
			"app/app.dendron":   "package app\nimport \"../desk\"\ntree t { -> p.pay }",
			"desk/desk.dendron": desk + "rule pay { fetch o = look(id: args.id); require o.total < " + limit + " }",
		}))
		if err != nil {
			t.Fatal(err)
		}
		return p
	}
	looser, stricter := diff.Compare(version("5"), version("9")), diff.Compare(version("9"), version("5"))
	if worst(looser) != "widening" || !strings.Contains(looser.Text(), "desk.dendron") || worst(stricter) != "safe" {
		t.Errorf("got\n%sand back\n%s", looser.Text(), stricter.Text())
	}
}
