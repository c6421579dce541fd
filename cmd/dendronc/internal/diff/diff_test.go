package diff_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
	"github.com/dendronc/dendron/internal/compiler"
)

func compile(t testing.TB, source string) *compiler.Program {
	t.Helper()
	p, err := compiler.Compile(source)
	if err != nil {
		t.Fatalf("%v\n%s", err, source)
	}
	return p
}

// change is an edit, with the worst class that it gives each way. Text is part of the first report.
type change struct {
	before, after string
	forth, back   string
	text          string
}

// worst names the classes that fail, or else the worst of the others.
func worst(changes diff.Changes) string {
	has := map[diff.Class]bool{}
	for _, c := range changes {
		has[c.Class] = true
	}
	switch {
	case len(changes) == 0:
		return "none"
	case has[diff.Breaking] && has[diff.Widening]:
		return "both"
	}
	return strings.TrimPrefix(changes[0].Class.String(), "gate-")
}

// try puts each side of each edit in place of the $ in a source.
func try(t *testing.T, source string, changes []change) {
	for _, c := range changes {
		a, b := compile(t, strings.Replace(source, "$", c.before, 1)), compile(t, strings.Replace(source, "$", c.after, 1))
		forth, back := diff.Compare(a, b), diff.Compare(b, a)
		if worst(forth) != c.forth || worst(back) != c.back || !strings.Contains(forth.Text(), c.text) {
			t.Errorf("from %s\nto %s\nwant %s with %q, and %s back; got\n%sand back\n%s", c.before, c.after, c.forth, c.text, c.back, forth.Text(), back.Text())
		}
	}
}

func TestRequests(t *testing.T) {
	tool := func(params, media string) string {
		return "tool t(" + params + `) { readonly; via a "POST /" ` + media + " }"
	}
	try(t, "package p\napi a { url \"https://a.example.com\" }\n$", []change{
		{tool("v: []int", "form"), tool(`v: []int @as("commas")`, "form"), "breaking", "breaking", "v is written in another style"},
		{tool(`v: json @in("payload") @as({k: "pipes"})`, "form"), tool(`v: json @in("payload") @as({k: "tabs"})`, "form"), "breaking", "breaking", "another style"},
		{tool("v: int", "form"), tool(`w?: []int @as("commas"), v: int`, "form"), "safe", "breaking", "w: added"},
		{tool("v: int", ""), tool("v: int", `as "application/merge-patch+json"`), "breaking", "breaking", "another media type"},
	})
}

func TestParameters(t *testing.T) {
	try(t, "package p\ntool t($) { readonly }", []change{
		{"a: int", "a:  int", "none", "none", "no changes"},
		{"", "a: int", "breaking", "breaking", "a: added, and required"},
		{"", "a?: int", "safe", "breaking", "may be left out"},
		{"a: int", "a?: int", "safe", "breaking", "now optional"},
		{"a: int", "a: int = 1", "safe", "breaking", "default 1"},
		{"a: int = 1", "a: int = 2", "breaking", "breaking", "from 1 to 2"},
		{"a: int", "a: float", "safe", "breaking", "int to float"},
		{"a: int", "a: string", "breaking", "breaking", "int is no longer allowed"},
		{"a: int", "a: json", "safe", "breaking", "json is now allowed"},
		{"a: int", "a: int | null", "safe", "breaking", "null is now allowed"},
		{`a: "x" | "y"`, "a: string", "safe", "breaking", ""},
		{`a: "x" | "y"`, "a: string @min_len(2)", "breaking", "breaking", ""},
		{"a: int @max(5)", "a: int @max(9)", "wording", "breaking", "loosened from 5 to 9"},
		{"a: float @below(5)", "a: float @max(5)", "wording", "breaking", "exclusive"},
		{"a: (int @max(5)) | null", "a: (int @max(4)) | null", "breaking", "wording", "tightened"},
		{`a: string @pattern("a+")`, `a: string @pattern("b+")`, "breaking", "breaking", "@pattern"},
		{"a: []{ b: int }", "a: []{ b: int, c?: int }", "safe", "breaking", "a[].c: added"},
		{"a: { b: int }", "a: { b: int } @open", "wording", "breaking", "now open"},
		{"a: { b: int } @open", "a: { b: int, c?: int } @open", "breaking", "breaking", "any value"},
		{"a: int", `a: int @name("b")`, "breaking", "breaking", "a: removed"},
		{"a: int", `b: int @name("a")`, "safe", "safe", "renamed"},
		{"a: int, b: int", "b: int, a: int", "wording", "wording", "order"},
	})
}

func TestResults(t *testing.T) {
	try(t, "package p\ntool t() $", []change{
		{"", "-> { a: int }", "breaking", "breaking", "from text"},
		{"-> { a: int }", "-> { a: int, b: int }", "safe", "breaking", "result.b: added"},
		{"-> { a?: int }", "-> { a: int }", "safe", "breaking", ""},
		{"-> float", "-> int", "safe", "breaking", ""},
		{`-> "a" | "b" | "c"`, `-> "a" | "b"`, "safe", "breaking", ""},
		{"-> map[string](int | null)", "-> map[string]int", "safe", "breaking", ""},
	})
}

func TestNamedTypes(t *testing.T) {
	try(t, "package p\ntool t(a: T) { readonly }\n$", []change{
		{"enum T { a, b }", "enum T { a, b, c }", "safe", "breaking", `type T, in tool t: "c" is now allowed`},
		{"enum T { a, b }", `type T = "a" | "b"`, "none", "none", ""},
		{"type T { n: int, kids: []T }", "type T { n: float, kids: []T }", "safe", "breaking", ""},
		{"type T { n: int, next?: T }", "type T { n: int, next?: U }\ntype U { n: string, next?: T }", "breaking", "breaking", ""},
		{"type T = A | null\ntype A { next: T }", "type T = B | null\ntype B { next: T, n?: int }", "safe", "breaking", ""},
		{`type T = { k: "a", n: int } | { k: "b" }`, `type T = { k: "b" } | { k: "a", n: float } | { k: "c" }`, "safe", "breaking", ""},
		{"type T { n: int }", "/// A thing.\ntype T { n: int }", "wording", "wording", "description"},
	})
	try(t, "package p\ntool t(a: T) -> T { readonly }\n$", []change{{"enum T { a, b }", "enum T { a, b, c }", "breaking", "breaking", ""}})
}

func TestTools(t *testing.T) {
	const server = "server s { url \"https://a.example/mcp\" }\n"
	try(t, "package p\ntool first()\n$", []change{
		{"", "tool t()", "safe", "breaking", "tool t: added"},
		{"tool t()", "/// Does it.\ntool t()", "wording", "wording", "description"},
		{"tool t()", `tool t() { tags "a" }`, "wording", "wording", "tags"},
		{"tool t()", "tool t() { readonly }", "widening", "breaking", "unknown outcome"},
		{"tool t()", "tool t() { idempotent }", "widening", "breaking", ""},
		{"tool t() { destructive }", "tool t()", "widening", "safe", "no longer needs approval"},
		{"tool t(n: int) { confirm when args.n > 5 }", "tool t(n: int) { confirm when args.n > 9 }", "widening", "safe", "args.n > 9"},
		{"tool t(n: int @max(5)) { confirm }", "tool t(n: int @max(9)) { confirm }", "widening", "breaking", "loosened"},
		{"tool t() { timeout 5s }", "tool t() { timeout 9s }", "safe", "breaking", "5s to 9s"},
		{server + "tool t()", server + "tool t() { via s }", "both", "both", "now go to s"},
		{server + "tool t() { via s }", strings.Replace(server, "a.ex", "b.ex", 1) + "tool t() { via s }", "both", "both", "back end s"},
		{server + "tool t() { readonly }", server + "tool t() { readonly; via s }", "breaking", "breaking", "now go to s"},
		{server + `tool t() { via s "keep" }`, server + `tool t() { via s "drop" }`, "both", "both", "something else on s; this reaches t"},
		{`prompt p() "a"`, `prompt p() "b"`, "wording", "wording", "prompt p"},
	})
}

func TestAgents(t *testing.T) {
	try(t, "package p\ntool a()\ntool b()\nagent helper(task: string) {\nmodel \"openai/m\"\n$\n}", []change{
		{"tools a", "tools a, b", "widening", "breaking", "it can now call b"},
		{"tools a\nmax_steps 3", "tools a\nmax_steps 9", "widening", "breaking", "steps"},
		{"tools a\nsystem \"x\"", "tools a\nsystem \"y\"", "wording", "wording", "prompts"},
		{"tools a", "tools a\noptions \"openai\" { top_p: 1 }", "breaking", "breaking", "other options"},
		{`options "openai" { top_p: 1, store: true }`, `options "openai" { store: true, top_p: 1 }`, "none", "none", ""},
	})
}

func TestFlows(t *testing.T) {
	try(t, "package p\ntool get(n: int) -> int\ntool put(n: int) -> int\nflow f(n: int) -> int {\n$\nreturn a }", []change{
		{"a = get(n: n + 1)", "a = get(n: (n+1))", "none", "none", ""},
		{"a = get(n: n)", "a = put(n: n)", "widening", "widening", "it can now call put"},
		{"a = get(n: n)", "a = get(n: 1)", "widening", "widening", "a gets other values"},
		{"a = get(n: n)", "a = get(n: n)\nb = get(n: a)", "widening", "breaking", "b is a new node"},
		{"a = route { when n > 9 -> put(n: n); else -> 0 }", "a = route { when n > 1 -> put(n: n); else -> 0 }", "widening", "widening", "conditions"},
		{"a = route { when n > 9 -> put(n: n); else -> 0 }", "a = route { when n > 9 -> put(n: 2); else -> 0 }", "widening", "widening", "values"},
	})
}

// A list of this length is compared once for all the steps that offer it.
func TestLongLists(t *testing.T) {
	var tools strings.Builder
	for i := range 40 {
		fmt.Fprintf(&tools, "tool t%d() { tags \"many\" }\n", i)
	}
	const hub = "-> look { -> done; when out.total > %d -> { -> #many } }"
	try(t, shop+tools.String()+"tree t { $ }", []change{
		{fmt.Sprintf(hub, 9), fmt.Sprintf(hub, 5), "widening", "safe", "t39 can now be called after look"},
		{"always #many; -> t7 { limit 1; -> look }", "always #many; -> t7 { limit 2; -> look }", "widening", "widening", "raised"},
		{"always #many; always t7 { confirm }", "always #many", "widening", "safe", "t7: no longer needs approval"},
	})
}

const shop = `package p
enum Status { open, sent, lost }
tool look(id: string) -> { id: string, status: Status, total: int, ok: bool } { readonly }
tool pay(id: string, n: int)
tool edit() { tags "writes" }
tool help()
`

func TestGuards(t *testing.T) {
	try(t, shop+"tree t { always edit; always look { good: when out.ok }\n-> pay$\n}", []change{
		{" { limit 2 }", "", "widening", "safe", "limit 2 was removed"},
		{" { limit 2 }", " { limit 3 }", "widening", "safe", "raised"},
		{`(id: "a")`, "", "widening", "safe", "no longer pinned"},
		{`(id: "a")`, `(id: "b")`, "widening", "widening", "pinned to"},
		{" { require args.n < 5 }", " { require args.n <= 5 }", "widening", "safe", "require"},
		{" { require args.n < 5 }", " { require !(args.n >= 5) }", "none", "none", ""},
		{" { require args.n < 5 && args.n > 0 }", " { require args.n > 0; require args.n < 5 }", "none", "none", ""},
		{" { require args.n * 2 < 9 }", " { require args.n * 2 < 20 }", "widening", "safe", ""},
		{" { require false }", "", "widening", "safe", "require `false` was removed"},
		{" { confirm when 2 > 1 }", " { confirm when 1 > 2 }", "widening", "safe", "approval"},
		{" { confirm }", " { confirm when args.n > 5 }", "widening", "safe", "approval"},
		{" { needs look }", "", "widening", "safe", "needs `look`"},
		{" { needs look.good }", " { needs look }", "widening", "safe", ""},
		{" { needs look since edit }", " { needs look }", "widening", "safe", ""},
		{" { needs look since edit }", " { needs look since #writes }", "none", "none", ""},
		{" { needs look }", " { needs look | edit }", "widening", "safe", ""},
		{" { needs look }\nassert pay after look", " { needs look }", "widening", "safe", "assertion"},
		{" { needs look.good }\nassert pay after look.good", " { needs look.good }\nassert pay after look", "widening", "safe", "assertion"},
		{"\nassert never help | look after help", "\nassert never help after help", "widening", "safe", "assertion"},
		{"\ndiscover help", "\nalways help", "widening", "safe", "discovered"},
		{` { system "a" }`, ` { system "b" }`, "wording", "wording", "prompts"},
		{"", " { require args.n < (look?.total ?? 0) }", "breaking", "widening", "saved walk"},
	})
}

func TestPaths(t *testing.T) {
	const pay = "-> look { when out.ok -> pay(id: out.id) { require args.n <= look.total }; else -> help }"
	try(t, shop+"tree t { $ }", []change{
		{"-> look", "-> look; -> pay", "widening", "breaking", "pay can now be called at the start"},
		{"-> look { -> pay }", "-> look { -> pay; -> done }", "widening", "breaking", "may now finish after look"},
		{"-> look { -> pay }", "-> look { -> pay }; -> goto pay", "widening", "safe", "at the start"},
		{"-> look { -> pay }", "-> look { -> pay; on error -> goto pay }", "widening", "safe", "after look fails"},
		{"-> look { -> done; when out.total > 9 -> pay }", "-> look { -> done; when out.total > 5 -> pay }", "widening", "safe", "in cases"},
		{`-> look { -> done; when out.status != "open" -> pay }`, `-> look { -> done; when out.status in ["sent", "lost"] -> pay }`, "none", "none", ""},
		{"-> look { when out.ok -> pay; else -> help }", "-> look { when !out.ok -> help; else -> pay }", "wording", "wording", "order"},
		{"always help; -> look { -> done for good }", "always help; -> look { -> done }", "both", "breaking", "help can now"},
		{"always look { good: when out.total > 9 }; -> pay { needs look.good }", "always look { good: when out.total > 5 }; -> pay { needs look.good }", "widening", "safe", "more cases"},
		{"always pay; -> pay { confirm; -> goto t }", "always pay; -> help { -> goto t }", "both", "both", ""},

		// These change no behaviour, but saved walks name their steps.
		{pay, strings.NewReplacer("look {", "look as found {", "look.", "found.").Replace(pay), "breaking", "breaking", "saved walk"},
		{pay, "-> tree u }\ntree u { " + pay, "breaking", "breaking", ""},
		{pay, "-> look { when out.ok -> tree u(id: out.id, most: out.total); else -> help } }\ntree u(id: string, most: int) { -> pay(id: id) { require args.n <= most }", "breaking", "breaking", ""},
		{"-> look { -> done; when out.ok && out.total > 1 -> pay }", "-> look { -> done; when out.ok -> { when out.total > 1 -> pay } }", "breaking", "breaking", ""},

		{pay, "-> look { when out.ok -> tree u(id: out.id, most: out.total); else -> help } }\ntree u(id: string, most: int = 1) { -> pay(id: id) { require args.n <= most }", "breaking", "breaking", ""},

		// The same words, with another meaning.
		{`-> look as x(id: "a") { -> look as y { -> pay(id: x.id) } }`, `-> look as y(id: "a") { -> look as x { -> pay(id: x.id) } }`, "both", "both", "another value"},
		{"-> tree u(n: 1) }\ntree u(n: int) { -> pay(n: n)", "-> tree u(n: 2) }\ntree u(n: int) { -> pay(n: n)", "widening", "widening", "another value"},
	})
	try(t, shop+"tree t { -> look { -> tree u(n: out.total) } }\ntree u(n: Few) { -> pay(n: n) }\ntype Few = int @max($)", []change{{"5", "9", "widening", "breaking", "this reaches pay through `n` as n of pay"}})
	try(t, shop+"tree t { -> tree u(on: $) }\ntree u(on: bool) { -> done; when on -> pay }", []change{{"false", "true", "widening", "safe", "pay can now be called"}})
	try(t, shop+"tool wait(at: string)\ntree t { $ }", []change{
		{"-> wait(at: string(now()))", "-> tree u(at: string(now())) }\ntree u(at: string) { -> wait(at: at)", "both", "both", "pinned"},
	})
	try(t, shop+"tree t { always #writes; -> look }\n$", []change{{"", `tool wipe() { tags "writes" }`, "widening", "breaking", "wipe can now be called"}})
}
