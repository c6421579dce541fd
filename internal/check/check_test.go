package check_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

const types = `package p
enum Spice { mild, hot }
type Address { street: string, note?: string }
type Shape = {kind: "circle", radius: float} | {kind: "square", side: float}
type Section { heading: string, parts?: []Section }
type Tagged = {next?: Tagged, pad?: []int, kind: "a"} | {next?: Tagged, pad?: []int, kind: "b"}
type Untagged = {next?: Untagged, pad?: []int, a: int} | {next?: Untagged, pad?: []int, b: int}
type Ruled = {next?: Ruled, text?: string} @schema({"minProperties": 1})
`

// params compiles a parameter list.
func params(t testing.TB, list string) *table.Type {
	t.Helper()
	program, err := compiler.Compile(types + "tool t(" + list + ")\n")
	if err != nil {
		t.Fatal(err)
	}
	return program.Tables.Tools[0].Params
}

func outcome(v jsonv.Value, err error) string {
	if err != nil {
		return err.Error()
	}
	return string(v)
}

// Each entry is a parameter list, then pairs of what is sent and what comes of it. "=" means no change.
var argumentCases = [][]string{
	{`a?: bool`,
		``, `{}`, " \n", `{}`, `null`, `{}`, `{ "a" : true }`, `{"a":true}`, `"{\"a\":true}"`, `{"a":true}`,
		`{"a":"false"}`, `{"a":false}`,
		`{"a":"yes"}`, `a: must be a boolean, got "yes"`,
		`{"a":1}`, `a: must be a boolean, got 1`,
		`[]`, `must be an object, got []`,
		`{"a":`, "not valid JSON: it is cut off after `{\"a\":`",
		"{\"a\n", "not valid JSON: it is cut off after `{\"a`",
		`{} {}`, "not valid JSON: invalid character '{' after top-level value, at the end of `{} {`",
		`{"a":true,}`, "not valid JSON: invalid character '}' looking for beginning of object key string, at the end of `{\"a\":true,}`",
		`{"a":true,"\u0061":true}`, `a: duplicate key; send it once`,
		`{"a":null,"a":true}`, `a: duplicate key; send it once`},
	{`dish: string, spice?: Spice, to?: Address, n: int = 5, clear?: string | null, any?: json`,
		`{"spice":null,"dish":"","n":null,"to":{"note":null,"street":"Elm"},"clear":null,"any":null}`,
		`{"dish":"","to":{"street":"Elm"},"clear":null,"any":null,"n":5}`,
		`{"dish":"{\"a\":1}","to":"{\"street\": \"Elm\", \"note\": null}","n":"7","spice":"h\u006ft"}`,
		`{"dish":"{\"a\":1}","to":{"street":"Elm"},"n":7,"spice":"hot"}`,
		`{"dish":null}`, `dish: must be a string, got null`,
		`{"dish":5}`, `dish: must be a string, got 5`,
		`{"Dish":"a","spice":"Hot","to":{"zzz":1}}`,
		`Dish: unknown field (did you mean "dish"?); spice: must be one of "mild" or "hot", got "Hot" (did you mean "hot"?); ` +
			`to.zzz: unknown field, where the fields are street and note; to.street: is required and must be a string; ` +
			`dish: is required and must be a string`,
		`{"dish":"","to":"{\"street\":\"a\",\"street\":\"b\"}"}`, `to.street: duplicate key; send it once`,
		`{"dish":"","to":"{\"street\":"}`, "to: not valid JSON: it is cut off after `{\"street\":`",
		`{"dish":"","any":[0,{"k":1,"k":2}]}`, `any[1].k: duplicate key; send it once`,
		`{"dish":"\ud83d\ude00\\ud83d","n":1}`, `=`,
		`{"dish":"\ud83d"}`, `must be valid UTF-8, with no half of a surrogate pair`,
		"{\"dish\":\"\xff\"}", `must be valid UTF-8, with no half of a surrogate pair`},
	{`n: int`,
		`{"n":-9223372036854775808}`, `=`, `{"n":1.0}`, `{"n":1}`, `{"n":-1.5E3}`, `{"n":-1500}`, `{"n":0.0e5}`, `{"n":0}`,
		`{"n":1e18}`, `{"n":1000000000000000000}`, `{"n":"9007199254740993"}`, `{"n":9007199254740993}`,
		`{"n":9007199254740993.0}`, `{"n":9007199254740993}`,
		`{"n":4.611686018427388e18}`, `n: must be an integer written with all of its digits, got 4.611686018427388e18`,
		`{"n":9223372036854775808}`, `n: must be an integer that fits in 64 bits, got 9223372036854775808`,
		`{"n":1e999999999999}`, `n: must be an integer that fits in 64 bits, got 1e999999999999`,
		`{"n":1.5}`, `n: must be an integer, got 1.5`,
		`{"n":"007"}`, `n: must be an integer, got "007"`,
		`{"n":"\"7\""}`, `n: must be an integer, got "\"7\""`},
	{`n?: int @max(9007199254740992), f?: float @above(0.1)`,
		`{"n":9007199254740992,"f":0.20000000000000000001}`, `=`,
		`{"n":9007199254740993,"f":1e-1}`, `n: must be at most 9007199254740992, got 9007199254740993; f: must be greater than 0.1, got 1e-1`,
		`{"f":1e999}`, `f: must be a number that fits in a 64-bit float, got 1e999`},
	{`s?: string @max_len(2), l?: []int @min_len(1), id?: string @pattern("^A[0-9]+$"), on?: string @format("date")`,
		`{"s":"😀\u00e9","l":[1],"id":"A1","on":"2024-02-29"}`, `=`,
		`{"s":"abc","l":[]}`, `s: must have at most 2 characters, not 3, got "abc"; l: must have at least 1 item, not 0, got []`,
		`{"id":"A","on":"2025-02-29"}`,
		`id: must match the pattern ^A[0-9]+$, got "A"; on: must have the format date, such as "2025-01-31", got "2025-02-29"`},
	{`colour: string @name("where[colour]"), m?: map[string]int`,
		`{"where_colour":"a"}`, `{"where[colour]":"a"}`, `{"where[colour]":"a"}`, `=`,
		`{"where_colour":"a","where[colour]":"a"}`,
		`"where[colour]": duplicate key, since where_colour is another name for where[colour]; send it once, got "a"`,
		`{"where_colour":"a","m":{"a b":null}}`, `m["a b"]: must be an integer, got null`},
	{`s: Shape`,
		`{"s":{"side":"2","kind":"square"}}`, `{"s":{"side":2,"kind":"square"}}`,
		`{"s":{"kind":"cirle"}}`, `s.kind: must be one of "circle" or "square", got "cirle" (did you mean "circle"?)`,
		`{"s":{}}`, `s.kind: is required and must be one of "circle" or "square"`,
		`{"s":{"kind":"circle"}}`, `s.radius: is required and must be a number`},
	{`a?: int | string, b?: int | "auto", c?: []int | []string, d?: {x: int, y: string} | {x: string, y: int}, e?: int | float`,
		`{"a":"5","b":"5","c":["5"],"e":1.0}`, `{"a":"5","b":5,"c":["5"],"e":1.0}`,
		`{"c":["5",6]}`, `{"c":[5,6]}`,
		`{"b":"atuo"}`, `b: must be an integer, or "auto", got "atuo" (did you mean "auto"?)`,
		`{"d":{"x":"1","y":"2"}}`, `d: can be read in more than one way, so send numbers, booleans and JSON without quotes, got {"x":"1","y":"2"}`},
	{`u: Untagged`,
		`{"u":{"next":{"a":1,"next":null},"b":2}}`, `{"u":{"next":{"a":1},"b":2}}`,
		`{"u":{"b":2,"next":{"a":true}}}`, `u.next.a: must be an integer, got true`,
		`{"u":{}}`, `u: must be an object with a, or an object with b, got {}`},
	{`q: {isbn?: string, shelf?: int, n: int = 1} @schema({"oneOf": [{"required": ["isbn"]}, {"required": ["shelf"]}], "maxProperties": 2})`,
		`{"q":{"isbn":null,"shelf":"4"}}`, `{"q":{"shelf":4,"n":1}}`,
		`{"q":{"isbn":"a","shelf":4}}`, `q: must meet its schema: exactly one alternative must hold, but more than one does, got {"isbn":"a","shelf":4}`},
	{`o: {a?: int} @open`, `{"o":{"a":null,"b":null}}`, `{"o":{"b":null}}`},
}

func TestArgs(t *testing.T) {
	for _, c := range argumentCases {
		record := params(t, c[0])
		for i := 1; i < len(c); i += 2 {
			sent, want := c[i], c[i+1]
			if want == "=" {
				want = sent
			}
			if got := outcome(check.Args(record, []byte(sent), nil)); got != want {
				t.Errorf("%s\n got %s\nwant %s", sent, got, want)
			}
		}
	}
}

func TestPins(t *testing.T) {
	record := params(t, `id: string, n?: int @min(1), to?: Address, size: int = 3`)
	for _, c := range []struct{ pins, sent, want string }{
		{`{"id":"A"}`, ``, `{"id":"A","size":3}`},
		{`{"id":"A"}`, `{"id":null,"size":1}`, `{"size":1,"id":"A"}`},
		{`{"id":"A","n":2}`, `"{\"id\":\"\\u0041\",\"n\":\"2\"}"`, `{"id":"A","n":2,"size":3}`},
		{`{"id":"A"}`, `{"id":"B"}`, `id: is fixed (pinned) at this step and must be left out, got "B"`},
		{`{"id":"A","n":null,"size":null}`, `{"size":3}`, `{"id":"A","size":3}`},
		{`{"id":"A","n":null}`, `{"n":1}`, `n: is fixed (pinned) at this step and must be left out, got 1`},
		{`{"id":"A","n":0}`, `{}`, `n: is set by the program at this step, and its value must be at least 1, got 0`},
		{`{"id":null}`, `{}`, `id: is set by the program at this step, and its value must be a string, got null`},
		{`{"id":"A","to":{"extra":1,"street":"Elm"}}`, `{}`, `{"id":"A","to":{"street":"Elm"},"size":3}`},
		{`{"id":"A"}`, `{"to":{"street":"Elm","id":"A"}}`, `to.id: unknown field, where the fields are street and note`},
	} {
		var pins []jsonv.Member
		for key, value := range jsonv.Value(c.pins).Members() {
			pins = append(pins, jsonv.Member{Key: key, Value: value})
		}
		if got := outcome(check.Args(record, []byte(c.sent), pins)); got != c.want {
			t.Errorf("%s with %s\n got %s\nwant %s", c.sent, c.pins, got, c.want)
		}
	}
}

func TestResultAndValue(t *testing.T) {
	record := params(t, `a?: int, b: int = 2`)
	for sent, want := range map[string][2]string{
		`{"a":1}`:    {`{"a":1,"b":2}`, `{"a":1,"b":2}`},
		`{"a":null}`: {`{"b":2}`, `a: must be an integer, got null`},
		`{"a":"1"}`:  {`a: must be an integer, got "1"`, `a: must be an integer, got "1"`},
		`{"b":1.0}`:  {`{"b":1}`, `b: must be an integer, with no point or exponent, got 1.0`},
		`{"zz":[1]}`: {`{"zz":[1],"b":2}`, `zz: unknown field, where the fields are a and b`},
	} {
		got := [2]string{outcome(check.Result(record, []byte(sent))), outcome(check.Value(record, jsonv.Value(sent)))}
		if got != want {
			t.Errorf("%s: got %q, want %q", sent, got, want)
		}
	}
}

func TestProblemsAreData(t *testing.T) {
	record := params(t, `l: []Spice`)
	_, err := check.Args(record, []byte(`{"l":["mild"`+strings.Repeat(`,"hott"`, 100)+`]}`), nil)
	_, _ = check.Args(record, []byte(`{"l":["`+strings.Repeat("x", 500)+`"]}`), nil) // reuses the buffers
	refusal, _ := errors.AsType[*check.Error](err)
	want := check.Problem{Path: "l[1]", Rule: "enum", Message: `must be one of "mild" or "hot"`, Sent: `"hott"`, Suggestion: "hot"}
	if diff := cmp.Diff(want, refusal.Problems[0]); diff != "" || len(refusal.Problems) != 8 || !refusal.More {
		t.Errorf("got %v\n%s", refusal, diff)
	}
}

func TestLimits(t *testing.T) {
	record := params(t, `a?: json`)
	nested := func(depth int) string {
		return `{"a":` + strings.Repeat("[", depth-1) + strings.Repeat("]", depth-1) + `}`
	}
	for rule, sent := range map[string]string{
		"":          nested(check.MaxDepth),
		"depth":     nested(check.MaxDepth + 1),
		"size":      `{"a":"` + strings.Repeat("x", check.MaxArgsSize) + `"}`,
		"duplicate": `{"a":{` + manyKeys(100) + `,"k3":0}}`,
	} {
		got := ""
		if _, err := check.Args(record, []byte(sent), nil); err != nil {
			got = err.(*check.Error).Problems[0].Rule //nolint:errorlint // the type is part of the contract
		}
		if got != rule {
			t.Errorf("%.40s: broke the rule %q, want %q", sent, got, rule)
		}
	}
}

func TestSchemasAtEveryLevelAreBounded(t *testing.T) {
	if testing.Short() {
		t.Skip("slow under the race detector")
	}
	sent := `{"r":` + strings.Repeat(`{"next":`, 900) + `{"text":"` + strings.Repeat("x", 100_000) + `"}` + strings.Repeat("}", 901)
	if got := outcome(check.Args(params(t, `r: Ruled`), []byte(sent), nil)); !strings.HasPrefix(got, "too large") {
		t.Errorf("got %.80s", got)
	}
}

func manyKeys(count int) string {
	members := make([]string, count)
	for i := range members {
		members[i] = `"k` + string(jsonv.Int(int64(i))) + `":0`
	}
	return strings.Join(members, ",")
}

// chain nests objects whose deciding field comes last, around a list of numbers.
func chain(depth, numbers int, innermost, decider string) []byte {
	return []byte(`{"u":` + strings.Repeat(`{"next":`, depth) + `{"pad":[0` + strings.Repeat(",0", numbers) + `],` + innermost + `}` +
		strings.Repeat(`,`+decider+`}`, depth) + `}`)
}

// Trying each variant afresh would take 2^900 steps.
func TestDeepUnionsEnd(t *testing.T) {
	untagged := params(t, `u: Untagged`)
	if _, err := check.Args(untagged, chain(900, 1000, `"b":"1"`, `"b":1.0`), nil); err != nil {
		t.Error(err)
	}
	_, err := check.Args(untagged, chain(900, 1000, `"b":true`, `"b":1`), nil)
	if err == nil || !strings.HasSuffix(err.Error(), "next.b: must be an integer, got true") || len(err.Error()) > 300 {
		t.Errorf("got %v", err)
	}
}

func TestCleanArgumentsTakeOneAllocation(t *testing.T) {
	if testing.Short() {
		t.Skip("the race detector allocates")
	}
	record := params(t, smallParams)
	raw, pins := []byte(smallCall), []jsonv.Member{{Key: "order_id", Value: `"ORD-12345"`}}
	for _, pins := range [][]jsonv.Member{nil, pins} {
		if n := testing.AllocsPerRun(100, func() { _, _ = check.Args(record, raw, pins) }); n != 1 {
			t.Errorf("%v allocations", n)
		}
	}
}

const (
	smallParams = `order_id: string @pattern("^ORD-[0-9]+$"), reason: string, amount: float @min(0), spice: Spice, urgent?: bool`
	smallCall   = `{"order_id":"ORD-12345","reason":"the screen arrived cracked","amount":49.95,"spice":"hot","urgent":true}`
)

func BenchmarkArgs(b *testing.B) {
	for _, c := range []struct {
		name, params string
		raw          []byte
	}{
		{"small", smallParams, []byte(smallCall)},
		{"text", `s: string @max_len(2000000)`, []byte(`{"s":"` + strings.Repeat(`a line of a file\n`, 55_000) + `"}`)},
		{"map", `m: map[string]int`, []byte(`{"m":{` + manyKeys(100_000) + `}}`)},
		{"tagged", `u: Tagged`, chain(900, 500_000, `"kind":"b"`, `"kind":"b"`)},
		{"untagged", `u: Untagged`, chain(900, 500_000, `"b":1`, `"b":1`)},
		{"untagged-shallow", `u: Untagged`, chain(1, 500_000, `"b":1`, `"b":1`)},
	} {
		record := params(b, c.params)
		b.Run(c.name, func(b *testing.B) {
			b.SetBytes(int64(len(c.raw)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := check.Args(record, c.raw, nil); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}
