package rules_test

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
)

const tools = `package p
server s { command "s" }
tool get(id: string) -> { id: string, n: int, note?: string, rows: []{ pin: string } } { readonly }
tool put(id: string, n: int = 0) { tags "writes" }
tool drop(name: string) { tags "writes"; via s; destructive; confirm never }
tool count(id: int) { readonly }
`

func TestMistakes(t *testing.T) {
	for _, c := range []struct{ source, want string }{
		{`tree t { -> put { until get } }`, "move this line into `rule put { ... }`"},
		{`tree t { -> put { require true else "no" } }`, `else "..." can stand only in a rule`},
		{`tree t { -> put { needs tried get } }`, "needs tried can stand only in a rule"},
		{`tree t { -> put { rule put { limit 1 } } }`, "move it to the tree's own body"},
		{`tree t { -> put { require true per id } }`, "per goes only with"},
		{`tool x() { confirm "Sure?" }`, "can stand only in a rule"},
		{`rule put { -> get }`, "a rule only guards calls"},
		{`rule put { confirm never }`, "cannot waive approval"},
		{`rule put { fetch a = get(id: "") else "no" }`, "on error -> nil"},
		{`rule put { require len(calls(#writes)) < 2 }`, "until #writes"},
		{`rule put { require len(calls(put | drop)) < 2 }`, "calls takes one name"},
		{`rule #writes { require args.id != "" }`, `has no field "id"`},
		{`rule put { require out.n > 0 }`, "a rule's ensure"},
		{`rule put { require get.n > 0 }`, `unknown name "get"`},
		{`tree t { always *; -> done; rule put { require get.n > 0 } }`, "get may be absent"},
		{`tree t { -> get as look; rule look { limit 1 } }`, "a rule names tools"},
		{`rule put { fetch a = get(id: args.id); require len(a.note) > 0 }`, "may be absent"},
		{`rule put { rule put { let a = 1 }; require a > 0 }`, `unknown name "a"`},
		{`rule put { fetch a = get(id: args.id) retries 2 }`, "only the options when and on error"},
		{`extend get { confirm }; rule put { fetch a = get(id: args.id) }`, "needs approval"},
		{`rule put { ensure true }`, "too late to stop put"},
		{`rule count { hide out.a }`, "returns text"},
		{`rule get { hide args.id }`, "hide takes fields of the result"},
		{`rule get { hide out.rows.pn }`, "pin"},
		{`rule drop { needs get per id }`, "drop has no key id"},
		{`rule put { needs drop per id }`, "drop has no key id"},
		{`rule put { until count per id }`, "never equal"},
		{`rule put { limit 1 per idd }`, "none of these tools has a key idd"},
		{`tool x(a?: string) { key a }`, "may be left out"},
		{`tool x(a: string) { key a = now().Unix() }`, "cannot read the clock"},
		{`tree t { always *; -> done; assert never put after get since drop per id }`, "drop has no key id"},
		{`tree t { always *; -> done; rule put { needs get }; assert put after get per id }`, "assertion does not hold"},
		{`tree t { always *; -> done; rule put { needs tried get }; assert put after get }`, "assertion does not hold"},
		{`tree t { always *; -> done; rule put { until succeeded get }; assert never put after get }`, "assertion does not hold"},
		{`rule @via(nowhere) { limit 1 }`, "unknown server"},
		{`fn a() -> int = b(); fn b() -> int = a()`, "do not recurse"},
		{`fn len(a: int) -> int = a`, "built-in"},
		{`fn f(a: int) -> string = a`, "string"},
		{`fn f() -> string = args.id; rule put { require f() == "" }`, `unknown name "args"`},
		{`fn double(a: int) -> int = 2 * a; rule put { require doubel(1) > 0 }`, "double"},
	} {
		if _, err := compiler.Compile(tools + c.source); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s\ngave %v\nwant %q", c.source, err, c.want)
		}
	}
}

func TestFunctionsThatDoubleAreRefusedQuickly(t *testing.T) {
	source := tools + "fn f(a: int) -> int = a + 1\n"
	name := "f"
	for range 40 {
		source += "fn " + name + "f(a: int) -> int = " + name + "(a) + " + name + "(a)\n"
		name += "f"
	}
	if _, err := compiler.Compile(source); err == nil || !strings.Contains(err.Error(), "too large") {
		t.Errorf("got %v", err)
	}
}

func runTests(t *testing.T, program *compiler.Program, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
	report := treetest.Run(program, nil)
	if failures := report.Failures(); len(failures) > 0 || len(report.Results) == 0 {
		t.Errorf("%d tests ran:\n%v", len(report.Results), failures)
	}
}

func TestWhatRulesMean(t *testing.T) {
	for name, source := range map[string]string{
		"a limit counts all the rule's tools": `
			rule #writes { limit 2 }
			test "" { call put(id: "a") fails "no"; call drop(name: "a"); refuse put(id: "b") because "limit of 2"; expect offered @readonly }`,
		"a tool that lacks the key counts for every value": `
			rule put { needs get since #writes per id }
			rule drop | get { until succeeded put per id }
			test "" {
				call get(id: "a"); call get(id: "b"); call put(id: "a"); call put(id: "b") fails "no"
				refuse drop(name: "c"); refuse get(id: "a"); call get(id: "b"); call put(id: "b")
			}
			test "since" { call get(id: "a"); call drop(name: "c"); refuse put(id: "a") because "needs get" }`,
		"keys are JSON values": `
			tool a(x: json) { key k = args.x }
			rule a { limit 1 per k }
			test "" { call a(x: {p: 1, q: [10]}); refuse a(x: {q: [1e1], p: 1.0}); call a(x: "1"); call a(x: 1); call a(x: null); refuse a(x: null) }`,
		"a step's guard takes a key": `
			tree t { always get; always put { needs get per id; limit 1 per id }; -> done; assert put after get per id }
			test "" {
				start t; expect offered get, put; call get(id: "a"); refuse put(id: "b") because "needs get"
				call put(id: "a"); refuse put(id: "a") because "limit"; call get(id: "b"); call put(id: "b")
			}`,
		"a rule reads steps and labels": `
			tree t {
				always put; always get as look { big: when out.n > 5 }; -> done
				rule put { needs look.big per id; require args.n < look.n + len(calls(look)) }
			}
			test "" {
				start t; call get(id: "a") returns {id: "a", n: 6, rows: []}; call get(id: "b") returns {id: "b", n: 1, rows: []}
				refuse put(id: "b") because "look.big"; refuse put(id: "a", n: 3) because "look.n"; call put(id: "a", n: 2)
			}`,
		"a sub-tree's rules read its parameters and bind only its steps": `
			tree inner(most: int) { -> put; rule put { require args.n <= most } }
			tree t { -> tree inner(most: 3) { -> put as again } }
			test "" { start t; refuse put(id: "a", n: 4); call put(id: "a", n: 3); call put(id: "a", n: 9) }`,
		"a rule binds learned branches": `
			tree t { -> get; rule #writes { needs get; require false else "Never." } }
			test "" { start t; learn { always put }; call get(id: "a"); refuse put(id: "a") because "Never." }`,
		"require narrows, and a fetch may have no value": `
			rule put {
				fetch a = get(id: args.id) when args.n > 0 on error -> nil
				require a != nil && a.note != nil else "No note."
				require len(a.note) > 1
					else "{{ a.note }} is short."
			}
			test "" {
				given get returns {id: "", n: 0, rows: [], note: "xy"}
				given get(id: "b") fails "no"
				given get(id: "c") returns {id: "", n: 0, rows: [], note: "x"}
				refuse put(id: "a") because "No note."; refuse put(id: "b", n: 1) because "No note."
				refuse put(id: "c", n: 1) because "x is short."; call put(id: "a", n: 1)
			}`,
		"a withheld result has failed": `
			tree t { -> get { -> put; on error when err == "No." -> drop }; rule get { let least = 1; ensure out.n >= least else "No." } }
			test "" { start t; call get(id: "a") returns {id: "a", n: 0, rows: []}; expect result not contains "rows"; expect offered drop, get }`,
		"selectors": `
			extend @via(s) | #writes except put { tags "remote" }
			extend @readonly except count { tags "writes" }
			extend #writes { tags "early" }
			tree t { always * except @destructive; -> done }
			tree u { always #remote, #early; -> done }
			tree v { always get, drop; -> put { needs @readonly since * except get } }
			test "" {
				start t; expect offered get, put, count
				start u; expect offered drop, put
				start v; call get(id: "a"); expect offered get, drop, put; call drop(name: ""); expect offered get, drop
			}`,
		"functions keep their names apart": `
			fn above(list: []int, n: int) -> int = count(list, # > n)
			fn both(n: int, list: []int) -> bool = above(list, n + 1) == 1 &&
				all(zip(list, ["a", "bb"]), #[0] == len(#[1]))
			tool x(a: []int) { confirm when both(0, args.a) }
			rule x { require all(args.a, above(args.a, # - 1) > 0) && both(0, map(args.a, # + 0)) }
			test "" { call x(a: [1, 2]) denied; refuse x(a: [2, 1]) because "requires"; refuse x(a: [2]) because "could not be checked" }`,
	} {
		t.Run(name, func(t *testing.T) {
			program, err := compiler.Compile(tools + source)
			runTests(t, program, err)
		})
	}
}

func TestRulesComeWithImportedTools(t *testing.T) {
	files := fstest.MapFS{
		"p/a.dendron": {Data: []byte(tools + `fn small(n: int) -> bool = n < 5
			rule put { until drop; fetch a = get(id: args.id); require small(a.n) else "Too large." }`)},
		"q/a.dendron": {Data: []byte(`package q; import "../p"
			tree t { always p.put; -> done }
			rule #writes { require p.small(args.n) else "Too many." }
			test "" {
				given p.get returns {id: "", n: 1, rows: []}
				given p.get(id: "b") returns {id: "", n: 9, rows: []}
				refuse p.get(id: "a") because "not offered"
				start t; call put(id: "a"); refuse put(id: "b", n: 9) because "Too large."; refuse put(id: "a", n: 9) because "Too many."
			}`)},
		"r/a.dendron": {Data: []byte(`package r; import "../p"; tool drop(); tree t { -> p.put }`)},
	}
	program, err := compiler.Load("q", compiler.Options{FS: files})
	runTests(t, program, err)
	if _, err := compiler.Load("r", compiler.Options{FS: files}); err == nil || !strings.Contains(err.Error(), "could not tell r.drop from p.drop") {
		t.Errorf("a tool that a rule would take for another gave %v", err)
	}
}

func TestWhatIsLearnedHoldsNoRule(t *testing.T) {
	program, err := compiler.Compile(tools + `tree t { -> get }`)
	if err != nil {
		t.Fatal(err)
	}
	for _, source := range []string{`extend tree t { rule get { limit 1 } }`, `rule get { limit 1 }`, `extend get { key id = "" }`} {
		if _, err := program.Extend(source); err == nil || !strings.Contains(err.Error(), "cannot hold a rule") {
			t.Errorf("%s gave %v", source, err)
		}
	}
}

func TestAFetchWithNoGivenFailsTheTest(t *testing.T) {
	program, err := compiler.Compile(tools + `rule put { fetch a = get(id: args.id) on error -> nil; require a != nil }
		test "" { refuse put(id: "a") }`)
	if err != nil {
		t.Fatal(err)
	}
	if failures := treetest.Run(program, nil).Failures(); len(failures) != 1 || !strings.Contains(failures[0].Message, "does not say what that gives") {
		t.Errorf("got %v", failures)
	}
}

func TestPackageRuleBindsTagsBesideNames(t *testing.T) {
	p, err := compiler.Compile(tools + `rule #writes | count { require false }
test "each is bound" { refuse count(id: 1); refuse put(id: "a"); refuse drop(name: "a") }`)
	if err != nil {
		t.Fatal(err)
	}
	if failures := treetest.Run(p, nil).Failures(); len(failures) > 0 {
		t.Error(failures)
	}
}
