package decls_test

import (
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/table"
)

// Mistakes are tested in compiler/testdata/errors. These tests are about what sound declarations mean.

const billing = `package billing
type Cents = int @min(0)
api bank { url env("BANK") }
tool charge(amount: Cents)`

func parse(t testing.TB, source string, diags *diag.List) []*load.Package {
	t.Helper()
	packages, err := load.Packages("shop", load.Options{FS: fstest.MapFS{}, Overlay: map[string]string{
		"shop/a.dendron": "package shop\n" + source, "billing/a.dendron": billing, "old/billing/a.dendron": billing,
	}}, diags)
	if err != nil {
		t.Fatal(err)
	}
	return packages
}

func checkAll(packages []*load.Package, diags *diag.List) *ir.Package {
	scopes := map[*load.Package]*decls.Scope{}
	for _, pkg := range packages {
		scopes[pkg] = decls.Check(pkg, scopes, diags)
	}
	return scopes[packages[len(packages)-1]].Package
}

func mustCheck(t testing.TB, source string) *ir.Package {
	t.Helper()
	var diags diag.List
	pkg := checkAll(parse(t, source, &diags), &diags)
	if len(diags) > 0 {
		t.Fatal(diags)
	}
	return pkg
}

func TestFields(t *testing.T) {
	const named = `
import "../billing"
enum Size { small, extra_large @name("x-large") }
type Code = string @max_len(9) @pattern("^a")
type Id = Code | int
type Page { from: int @name("from-row") = 1, window: Window = {} }
type Window { size: Size = extra_large }
`
	for _, test := range [][2]string{
		{`[]string @min_len(1)`, ``},
		{`[](string @min_len(1))`, ``},
		{`map[string](int | null) @max_len(2)`, ``},
		{`"a" | 1 | true | null`, ``},
		{`{ a?: int, b: { c: bool } @open }`, ``},
		{`Code @schema({"not":{"const":"a"}})`, ``},
		{`int | (string | int) | "a" | "a"`, `int | string | "a"`},
		{`string | null @max_len(3)`, `(string @max_len(3)) | null`},
		{`int | float @min(0)`, `int | (float @min(0))`},
		{`(int | float | Size) @min(0)`, `(int @min(0)) | (float @min(0)) | Size`},
		{`Code @max_len(20) @min_len(2)`, `string @min_len(2) @max_len(9) @pattern("^a")`},
		{`Code @pattern("z$")`, `string @max_len(9) @pattern("^a") @schema({"pattern":"z$"})`},
		{`(Id | null) @above(0)`, `Code | (int @above(0)) | null`},
		{`billing.Cents @min(-5) @max(99)`, `int @min(0) @max(99)`},
		{`((int | bool) @schema({"title":"t"})) | null`, `(int @schema({"title":"t"})) | (bool @schema({"title":"t"})) | null`},
		{`Window @open`, `{ size: Size = "x-large" } @open`},
		{`int = 9007199254740993`, ``},
		{`[]Size = [small, "x-large"]`, `[]Size = ["small","x-large"]`},
		{`Page = {}`, `Page = {"from-row":1,"window":{"size":"x-large"}}`},
		{`Page | null = {from: 2, window: {size: small}}`, `Page | null = {"from-row":2,"window":{"size":"small"}}`},
	} {
		want := test[1]
		if want == "" {
			want = test[0]
		}
		got := mustCheck(t, "tool t(x: "+test[0]+")"+named).Tools[0].Params.String()
		want = "{ x: " + want + " }"
		if got != want {
			t.Errorf("%s:\ngot  %s\nwant %s", test[0], got, want)
		}
	}
}

func TestExtend(t *testing.T) {
	pkg := mustCheck(t, `
/// New words.
extend "files/remove" -> { gone: bool } { tags "b", "a"; note "n"; destructive; timeout 1m30s }
/// Old words.
tool remove(path: string) @name("files/remove") -> json { tags "a"; examples "delete it" }
extend remove { via files "rm"; idempotent }
server files { command "files", "--root=" + env("ROOT"); env "HOME" }
tool wipe() { destructive; confirm never }
tool pay(amount: int) { confirm when args.amount > 5 }`)

	got := *pkg.Tools[0]
	if result := got.Result.String(); result != "{ gone: bool }" {
		t.Errorf("the result is %s", result)
	}
	want := ir.Tool{
		Name: "remove", Outside: "files/remove", Alias: got.Alias, Doc: "New words.",
		Tags: []string{"a", "b"}, Examples: []string{"delete it"}, Notes: []string{"n"},
		Idempotent: true, Destructive: true, Timeout: 90 * time.Second, Confirm: ir.Confirm{Needed: true},
		Via: &table.Via{Remote: "rm", Backend: &table.Backend{
			Name:    "files",
			Command: []table.Setting{{{Text: "files"}}, {{Text: "--root="}, {Env: "ROOT"}}},
			Env:     []table.NamedSetting{{Name: "HOME", Value: table.Setting{{Env: "HOME"}}}},
		}},
	}
	got.Package, got.Params, got.Result, got.Span = nil, nil, nil, want.Span
	if diff := cmp.Diff(want, got); diff != "" || got.Alias == "" {
		t.Errorf("alias %q\n%s", got.Alias, diff)
	}
	if wipe, pay := pkg.Tools[1].Confirm, pkg.Tools[2].Confirm; wipe.Needed || !pay.Needed || pay.When == nil {
		t.Errorf("wipe has %+v and pay has %+v", wipe, pay)
	}
}

func TestPlaces(t *testing.T) {
	pkg := mustCheck(t, `
import money "../billing"
tool read(id: int @name("pet-id"), page?: int, key: string @in("header")) { via money.bank "GET /pets/{id}.json" }
tool write(id: int, name: string, dry: bool @in("query")) { via money.bank "POST /pets/{id}" form }
tool put(pets: []json @in("payload"), session: string @in("cookie")) { via money.bank "PUT /pets" }`)
	bank := pkg.Imports[0].Backends[0]
	for i, want := range []*table.Via{
		{Backend: bank, Method: "GET", Path: "/pets/{pet-id}.json", Places: []table.Place{table.InPath, table.InQuery, table.InHeader}},
		{Backend: bank, Method: "POST", Path: "/pets/{id}", Form: true, Places: []table.Place{table.InPath, table.InBody, table.InQuery}},
		{Backend: bank, Method: "PUT", Path: "/pets", Places: []table.Place{table.AsBody, table.InCookie}},
	} {
		if diff := cmp.Diff(want, pkg.Tools[i].Via); diff != "" {
			t.Error(diff)
		}
	}
}

func TestTwoParametersCannotShareAHeader(t *testing.T) {
	var diags diag.List
	checkAll(parse(t, `
api a { url "https://example.com" }
tool t(one: string @in("header") @name("X-Owner"), two?: string @in("header") @name("x_owner")) { via a "GET /" }`, &diags), &diags)
	if len(diags) != 1 || diags[0].Message != "one and two would both set the header X-Owner" {
		t.Errorf("got %v", diags)
	}
}

func TestMistakesAcrossPackages(t *testing.T) {
	for source, want := range map[string]string{
		"import \"../billing\"\ntool t(a: Cents)":              `did you mean "billing.Cents"?`,
		"import \"../billing\"\ntool t(a: billing.Cent)":       `did you mean "Cents"?`,
		"import \"../billing\"\ntool t(a: biling.Cents)":       `did you mean "billing"?`,
		"import \"../billing\"\nextend billing.charge { }":     "D0218",
		"import \"../billing\"\nimport \"../old/billing\"":     "D0206",
		"import \"../gone\"\ntool t(a: gone.A) { via gone.b }": "D0106",
	} {
		var diags diag.List
		checkAll(parse(t, source, &diags), &diags)
		if len(diags) != 1 || !strings.Contains(diags.Text(), want) {
			t.Errorf("%s\nwant only %s, got:\n%v", source, want, diags)
		}
	}
}

func TestUnionsThatDoubleAreRefused(t *testing.T) {
	source := "type A0 = int\ntype B0 = float\ntool t(a: A60 @min(1) = 2)\n"
	for i := range 60 {
		source += fmt.Sprintf("type A%d = A%d | B%[2]d\ntype B%[1]d = A%[2]d | B%[2]d\n", i+1, i)
	}
	var diags diag.List
	checkAll(parse(t, source, &diags), &diags)
	if len(diags) == 0 || diags[0].Code != diag.UnionTooLarge {
		t.Errorf("got:\n%v", diags)
	}
}

func FuzzCheck(f *testing.F) {
	f.Add("type A { a?: A, b: [](B @min(1)) = [2] }\ntype B = int | null\nenum C { x @name(\"y\") }\ntool t(c: C = x) -> A @open { tags \"a\" }")
	f.Add("api p { url env(\"U\"); header \"A\": \"b\" }\ntool t(i: int @in(\"path\")) { via p \"GET /{i}\"; confirm when args.i > 1 }\nextend \"t\" { timeout 1s }")
	f.Add("import b \"../billing\"\nserver s { command \"a\"; env \"B\" }\nprompt p(a: b.Cents = 1) \"{{ a }}\"")
	f.Fuzz(checkAnything)
}

// An editor checks a file after every keystroke, so the checker meets every kind of half-written declaration.
func TestHalfWrittenSources(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, name := range []string{"types", "attributes", "defaults", "tools", "servers"} {
		text, err := textfile.Read("../../../compiler/testdata/errors/" + name + ".dendron")
		if err != nil {
			t.Fatal(err)
		}
		text = regexp.MustCompile(`//.*`).ReplaceAllString(text, "")
		for range 150 {
			damaged := text
			for range 4 {
				start := random.IntN(len(damaged))
				damaged = damaged[:start] + damaged[min(start+random.IntN(20), len(damaged)):]
			}
			checkAnything(t, damaged)
		}
	}
}

func checkAnything(t *testing.T, source string) {
	var diags diag.List
	checkAll(parse(t, source, &diags), &diags)
	for _, d := range diags {
		if d.Span.Source == nil {
			t.Errorf("no position: %v\nin:\n%s", diag.List{d}, source)
		}
	}
}

func BenchmarkCheck(b *testing.B) {
	for _, tools := range []int{10_000, 100_000} {
		for _, typo := range []string{"", "x"} {
			b.Run(fmt.Sprintf("tools=%d/mistakes=%t", tools, typo != ""), func(b *testing.B) {
				var source strings.Builder
				for i := range tools {
					fmt.Fprintf(&source, "type Result%d { id: string, next?: Result%d }\n/// Finds things.\n"+
						"tool find_%[1]d(id: string @pattern(\"^a\"), limit: int @min(1) = 5) -> Result%[1]d%[3]s { tags \"a\", \"b\"; readonly }\n", i, i/2, typo)
				}
				packages := parse(b, source.String(), new(diag.List))
				b.ReportAllocs()
				for b.Loop() {
					checkAll(packages, new(diag.List))
				}
			})
		}
	}
}
