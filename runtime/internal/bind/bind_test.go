package bind_test

import (
	"encoding/json"
	"fmt"
	"math"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/table"
)

const source = `package p
enum Spice { mild, hot }
type Node { next?: Node }
type Pick = {a: int} | {a: int, b: int | float} | []Pick | null
tool t(
  text: string, id: int, spice: Spice, list: []float, size: int = 5, flag?: bool, note?: "a" | "b" | null, any?: json,
  counts?: map[string]([]int @max_len(2)), open?: {a: int} @open, node?: Node, picks?: []Pick, either?: int | string,
)
tool small(order_id: string, reason: string, amount: float, spice: Spice, urgent: bool)
`

type (
	spice string
	node  struct{ Next *node }
	open  struct {
		A     int64
		Extra map[string]json.RawMessage
	}
	number struct {
		Int   *int64
		Float *float64
	}
	justA struct{ A int64 }
	withB struct {
		A int64
		B number
	}
	pick struct {
		JustA *justA
		WithB *withB
		List  []pick
	}
	either struct {
		Int    *int64
		String *string
	}
	input struct {
		Text   string
		ID     int64
		Spice  spice
		List   []float64
		Size   *int64
		Flag   *bool
		Note   *string
		Any    json.RawMessage
		Counts map[string][]int64
		Open   *open
		Node   *node
		Picks  []pick
		Either *either
	}
)

func params(t testing.TB, tool int) *table.Type {
	t.Helper()
	program, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return program.Tables.Tools[tool].Params
}

func TestRoundTrip(t *testing.T) {
	const text = `{"text":"a\n\"é","id":4611686018427387905,"spice":"hot","list":[],"size":5,"flag":false,"note":"b",` +
		`"any":{"z":[null]},"counts":{"a":[1],"b\"":[2,3]},"open":{"a":1,"x\n":true},"node":{"next":{}},` +
		`"picks":[{"a":1},null,{"a":2,"b":0.5},[{"a":3,"b":4},{"a":5}]],"either":"7"}`
	want := input{
		Text: "a\n\"é", ID: 4611686018427387905, Spice: "hot", List: []float64{}, Size: new(int64(5)), Flag: new(false), Note: new("b"),
		Any: json.RawMessage(`{"z":[null]}`), Counts: map[string][]int64{"a": {1}, `b"`: {2, 3}},
		Open: &open{1, map[string]json.RawMessage{"x\n": json.RawMessage("true")}}, Node: &node{&node{}},
		Picks: []pick{
			{JustA: &justA{1}}, {}, {WithB: &withB{2, number{Float: new(0.5)}}},
			{List: []pick{{WithB: &withB{3, number{Int: new(int64(4))}}}, {JustA: &justA{5}}}},
		},
		Either: &either{String: new("7")},
	}
	record := params(t, 0)
	checked, err := check.Args(record, []byte(text), nil)
	if err != nil {
		t.Fatal(err)
	}
	var got input
	bind.Decode(record, checked, &got)
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if encoded, err := bind.Encode(record, &got); string(encoded) != text {
		t.Errorf("got %s, %v", encoded, err)
	}
}

func TestEncode(t *testing.T) {
	record, loop := params(t, 0), &node{}
	loop.Next = loop
	for want, from := range map[string]any{
		"{\"text\":\"\uFFFD\",\"id\":0,\"spice\":\"\",\"list\":[]}":    input{Text: "\xff"},
		"list[1]: NaN is not a finite number":                          input{List: []float64{0, math.NaN()}},
		"the value refers to itself, or is nested more than 1000 deep": input{Node: loop},
		"any: the json.RawMessage is not valid JSON":                   input{Any: json.RawMessage(`1,"id":2`)},
		"either: no field of the union bind_test.either is set":        input{Either: &either{}},
		"bind_test.node is not the Go type generated for this value":   node{},
		"either: more than one field of the union bind_test.either is set": input{
			Either: &either{new(int64(1)), new("1")},
		},
		"null": (*input)(nil),
	} {
		got, err := bind.Encode(record, from)
		if err != nil {
			got = []byte(err.Error())
		}
		if string(got) != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestResultIsEncodeThenCheck(t *testing.T) {
	record := params(t, 0)
	for _, change := range []func(*input){
		func(*input) {},
		func(in *input) { in.Note, in.Node, in.Counts = new("a"), &node{}, map[string][]int64{} },
		func(in *input) { in.Spice = "warm" },
		func(in *input) { in.Note = new("c") },
		func(in *input) { in.Size = nil },
		func(in *input) { in.Any = json.RawMessage(`{ "a": 1 }`) },
		func(in *input) { in.Counts = map[string][]int64{"\xfe": nil, "\xff": nil} },
		func(in *input) { in.Open = &open{Extra: map[string]json.RawMessage{"a": json.RawMessage("1")}} },
		func(in *input) { in.Counts = map[string][]int64{"a": {1, 2, 3}} },
	} {
		from := input{Spice: "hot", Size: new(int64(1))}
		change(&from)
		text, err := bind.Encode(record, from)
		if err != nil {
			t.Fatal(err)
		}
		if got, want := fmt.Sprint(bind.Result(record, from)), fmt.Sprint(check.Result(record, text)); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func BenchmarkSmall(b *testing.B) {
	record := params(b, 1)
	var into struct {
		OrderID, Reason string
		Amount          float64
		Spice           spice
		Urgent          bool
	}
	b.Run("decode", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			bind.Decode(record, `{"order_id":"ORD-12345","reason":"the screen arrived cracked","amount":49.95,"spice":"hot","urgent":true}`, &into)
		}
	})
	b.Run("encode", func(b *testing.B) {
		b.ReportAllocs()
		for b.Loop() {
			if _, err := bind.Encode(record, &into); err != nil {
				b.Fatal(err)
			}
		}
	})
}
