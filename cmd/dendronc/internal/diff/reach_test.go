package diff_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
)

func widens(changes diff.Changes) bool {
	return slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Class == diff.Widening })
}

func TestKindsOfNewValues(t *testing.T) {
	edits := []struct {
		before, after string
		forth, back   bool // whether it lets in new values
	}{
		{`a: string @pattern("^x")`, "a: string", true, false},
		{`a: string @pattern("^x")`, `a: string @pattern("^y")`, true, true},
		{`a: string @format("uuid")`, "a: string", true, false},
		{`a: int @schema({"multipleOf": 2})`, "a: int", true, false},
		{"a: float @max(10)", "a: float @max(10000)", true, false},
		{"a: []int @max_len(1)", "a: []int @max_len(9)", true, false},
		{"a: map[string](int @min(0))", "a: map[string]int", true, false},
		{"a: int", "a: float", true, false},
		{"a: int", "a: json", true, false},
		{"a: int", "a: int | null", true, false},
		{`a: "x" | "y"`, `a: "x" | "y" | "z"`, true, false},
		{`a: { k: "x" } | { k: "y" }`, `a: { k: "x" } | { k: "y" } | { k: "z", n: int }`, true, false},
		{"", "a?: int", true, false},
		{"", "a: int = 1", true, true},
		{"", "a: int", true, true},
		{"a: int", "a?: int", true, false},
		{"a: int", "a: int = 1", false, false},
		{"a: int", "a?: int = 1", true, false},
		{"a: int = 1", "a: int = 2", true, true},
		{"a: int = 1", "a?: int = 1", true, true},
		{"a: { b: int }", "a: { b: int } @open", true, false},
		{"a: { b?: int } @open", "a: {} @open", true, false},
		{"a: One | null", "a: Two | null", true, true},
		{"a: int", `b: int @name("a")`, false, false},
	}
	const types = "package p\ntype One { n: int = 1 }\ntype Two { n: int = 2 }\n"
	for _, edit := range edits {
		for clauses, acts := range map[string]bool{"": true, "{ idempotent }": true, "{ readonly }": false, "{ readonly; confirm }": false} {
			a, b := compile(t, types+"tool t("+edit.before+") "+clauses), compile(t, types+"tool t("+edit.after+") "+clauses)
			forth, back := diff.Compare(a, b), diff.Compare(b, a)
			if widens(forth) != (acts && edit.forth) || widens(back) != (acts && edit.back) {
				t.Errorf("%+v %s:\n%sand back\n%s", edit, clauses, forth.Text(), back.Text())
			}
		}
	}
}

// lookups has one type, New, that the edit gives a member.
const lookups = `package p
enum New { a, b$ }
tool del(p?: string) { destructive; confirm never }
tool show(p?: string) -> { id: string, ok: bool } { readonly }
`

const pick = "tool pick(m: New, q: string) -> { id: string, ok: bool } { readonly }\n"

func TestWaysToATool(t *testing.T) {
	const status = "tool status() -> { m: New, id: string } { readonly }\n"
	const agent = "agent a(m: New, q: string) { model \"openai/m\"\n"
	// In each source, the first of the two texts in <|> makes a way, and the second is its harmless twin.
	ways := []struct{ source, way string }{
		{`tool db(m: New) { <destructive|readonly>; confirm when args.m == "b" }`, "db directly"},
		{`tool db(id: string, m: New) <|{ readonly }>` + "\ntree t(i: string) { -> db(id: i) }", "db directly"},

		{pick + "tree t { -> pick { -> del(p: args.<m|q>) } }", "del through `args.m` as p of del in tree t"},
		{pick + "tree t { -> pick { -> <del|show>(p: out.id) } }", "del through the result of pick, then `out.id` as p of del in tree t"},
		{pick + "tree t { -> pick { -> <del|show>(p: text) } }", "`text` as p of del"},
		{pick + "tree t { -> pick { -> done; on error -> <del|show>(p: err) } }", "`err` as p of del"},
		{pick + "tree t { -> pick { -> done; on error -> del(p: args.<m|q>) } }", "`args.m` as p of del"},
		{pick + "tree t { always pick; always show; -> del(p: <pick|show>?.id) }", "`pick?.id` as p of del"},
		{pick + "tree t { always pick; always show; -> del(p: last(calls(<pick|show>))?.out.id) }", "calls(pick)"},
		{pick + "tree t { -> pick { -> show(p: args.<m|q>) { -> del(p: out.id) } } }", "`args.m` as p of show in tree t, then the result of show, then"},
		{pick + "tree t { -> pick | show { -> <del(p: out.id)|del> } }", "the result of pick"},
		{"tree t(m: New, q: string) { -> del(p: <m|q>) }", "`m` as p of del in tree t"},
		{pick + "tree t { -> pick { -> tree u(x: args.m, y: args.q) } }\ntree u(x: string, y: string) { -> del(p: <x|y>) }", "`args.m` as x of tree u in tree t, then `x` as p"},
		{"tree t(q: json) { -> tree u(m: q) }\ntree u(m: New) { -> <del|show> }", "the check of `q` by tree u"},
		{pick + `tree t(k: json) { -> pick(<m|q>: k) { -> del(p: k) } }`, "the check of `k` by pick"},

		{status + `tree t { -> status { when out.m == "a" -> done; else -> <del|show> } }`, "del through the condition `out.m =="},
		{status + `tree t { -> status { when out.<m|id> == "a" -> done; else -> del } }`, "the condition"},
		{pick + `tree t { -> pick { when args.m == "a" -> <del|show>; -> done; when args.q == "" -> escalate } }` + "\ntool escalate()", "the condition"},
		{pick + `tree t { -> pick { when args.<m|q> != "a" -> show { -> del }; else -> done } }`, "the condition"},
		{pick + `tree t { always pick { good: when args.m != "a" }; -> del { needs pick<.good|> } }`, "then needs `pick.good`"},
		{pick + `tree t { always pick { when args.<m|q> == "a" -> done for good }; -> del }`, "the condition"},
		{pick + `tree t { always del; -> pick { when args.m == "a" -> done< for good|>; else -> done } }`, "the condition"},
		{status + `tree t { -> status { -> del { require status.<m|id> != "a" } } }`, "del through require `status.m"},
		{status + `tree t { -> status { -> del { confirm when status.<m|id> == "a" } } }`, "del through confirm when `status.m"},
		{pick + `tree t { -> pick { confirm when args.<m|q> == "a"; -> del } }`, "confirm when"},

		{"flow f(m: New, q: string) { return del(p: <m|q>) }", "del through `m` as p of del in flow f"},
		{"flow f(m: New, q: string) { return del(p: args.<m|q>) }", "`args.m` as p"},
		{"flow f(m: New, q: string) { x = <m|q> + \"/\"\nreturn del(p: x) }", "the value `m + \"/\"` in flow f, then `x` as p"},
		{"flow f(m: New, q: string) { x = show(p: <m|q>)\nreturn del(p: x.id) }", "then the result of show, then"},
		{"flow f(m: []New, q: []string) -> []string { return each x in <m|q> -> del(p: x) }", "`x` as p"},
		{"flow f(m: New, q: string) { return del(p: string(args.<x|y>)) with(x: m, y: q) }", "with `m`"},
		{"flow f(m: New, q: string) { del() when <m|q> != \"a\" }", "the condition"},
		{`flow f(m: New) { return route { when m == "a" -> ""; else -> <del()|"other"> } }`, "the condition"},
		{"flow f(m: New, q: string) { x = show(p: <m|q>) on error -> { del(p: err) } }", "`err` as p"},
		{pick + "flow f(k: json) { x = pick(m: k, q: k)\nreturn del() <after x|> }", "then the wait for x"},
		{pick + "flow f(k: json, q: string) { pick(m: k, q: q)\nreturn del(p: <k|q>) }", "the check of `k` by pick"},
		{pick + "flow f(x: string, y: string) { return del(p: <x|y>) }\ntree t { -> pick { -> f(x: args.m) } }", "`args.m` as x of f in tree t, then `x` as p of del in flow f"},
		{"flow f(m: New, q: string) { return <m|q> }\ntree t { -> f { -> del(p: out) } }", "then `out` as p of del in tree t"},
		{"flow f(m: New) { return <del()|\"\"> }\nextend f { confirm when args.m == \"a\" }", "confirm when"},

		{agent + "tools del(p: <m|q>) }", "del through `m` as p of del in agent a"},
		{agent + "use t(k: <m|q>) }\ntree t(k: string) { -> del(p: k) }", "`m` as k of tree t in agent a, then `k` as p"},
		{agent + "tools b(k: <m|q>) }\nagent b(k: string) { model \"openai/m\"\ntools del(p: k), b }", "`m` as k of b in agent a, then `k` as p of del in agent b"},
		{`agent a(m: New) { <command "./run"|model "openai/m"> }`, "a directly"},
		{"agent a() -> { m: New, id: string } { model \"openai/m\" }\ntree t { -> a { -> del(p: out.<m|id>) } }", "`out.m` as p"},
		{agent + "use u(k: <m|q>) }\ntree u(k: string) { when k != \"a\" -> done; else -> show { -> goto u } }\ntree t { -> a { -> del } }", "the success of a"},

		// A type is shared, and only its later use has a way.
		{pick + "tool other(m: New) <|{ readonly }>", "type New, in tool other"},
		{"type R { m: New, id: string }\ntool x() -> R { readonly }\ntool y() -> R { readonly }\ntree t { -> x { -> del(p: out.id) }; -> y { -> del(p: out.<m|id>) } }", "type New, in tool y"},
	}
	for _, c := range ways {
		open := strings.Index(c.source, "<")
		inside, rest, _ := strings.Cut(c.source[open+1:], ">")
		way, twin, _ := strings.Cut(inside, "|")
		for text, wanted := range map[string]bool{way: true, twin: false} {
			source := lookups + c.source[:open] + text + rest
			a, b := compile(t, strings.Replace(source, "$", "", 1)), compile(t, strings.Replace(source, "$", ", c", 1))
			forth, back := diff.Compare(a, b), diff.Compare(b, a)
			if widens(forth) != wanted || wanted && !strings.Contains(forth.Text(), c.way) || widens(back) {
				t.Errorf("%s\nwant widening %t with %q, and none back; got\n%sand back\n%s", source, wanted, c.way, forth.Text(), back.Text())
			}
		}
	}
}

// A guard that every old value met is no longer needless once its type admits more.
func TestGuardsGoAsTypesGrow(t *testing.T) {
	for _, tree := range []string{
		`-> pick { -> done; $ -> del }`,
		`-> pick { -> done; -> { -> done; $ -> del } }`,
	} {
		for _, read := range []string{"args.m", "out.m"} {
			source := lookups + "tool pick(m: New) -> { m: New } { readonly }\ntree t { " + tree + " }"
			fill := func(member, guard string) string {
				return strings.Replace(strings.Replace(source, "$", member, 1), "$", guard, 1)
			}
			changes := diff.Compare(compile(t, fill("", "when "+read+` in ["a", "b"]`)), compile(t, fill(", c", "")))
			if !strings.Contains(changes.Text(), "del can now be called") {
				t.Errorf("%s with %s:\n%s", tree, read, changes.Text())
			}
		}
	}
}

func TestFlowEditsThatReachATool(t *testing.T) {
	const tools = "package p\ntool del(p: string)\ntool show(p: string) { readonly }\ntool check(p: string @min_len(2)) { readonly }\n"
	try(t, tools+"flow f(p: string, q: string) {\n$\n}", []change{
		{"return show(p: p)", "return show(p: q)", "safe", "safe", "gets other values"},
		{"x = show(p: p)\nreturn del(p: x)", "x = show(p: q)\nreturn del(p: x)", "widening", "widening", "x gets other values; this reaches del through"},
		{"x = show(p: p)\nreturn del(p: p)", "x = show(p: q)\nreturn del(p: p)", "safe", "safe", ""},
		{"x = check(p: p)\nreturn del(p: p)", `x = check(p: "ok")` + "\nreturn del(p: p)", "widening", "safe", ""},
		{"return show(p: p)", "x = show(p: q)\nreturn show(p: p)", "safe", "breaking", "x is a new node"},
	})
	try(t, tools+"flow f(p: string, q: string) {\n$\n}\ntree t { -> f { -> del(p: out) } }", []change{
		{"return p", "return q", "widening", "widening", "this reaches del through `out` as p"},
		{"x = p\ny = q\nreturn x", "x = p\ny = q\nreturn y", "both", "both", "another result"},
		{"x = check(p: p)\ny = check(p: q)\nreturn p", "y = check(p: q)\nreturn p", "both", "widening", "x was removed"},
	})
}
