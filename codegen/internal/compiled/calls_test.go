package compiled

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/testdata/golden/go/awkward"
	"github.com/dendronc/dendron/testdata/golden/go/billing"
	"github.com/dendronc/dendron/testdata/golden/go/shop"
)

// till handles the imported package's tools, with that package's types.
type till struct{ billing.Handlers }

func (till) Charge(_ context.Context, in billing.ChargeInput) (billing.ChargeResult, error) {
	return billing.ChargeResult{Receipt: string(in.Amount.Currency) + in.Card.Number}, nil
}

type store struct {
	till
	echoed shop.EchoInput
}

func (s *store) Echo(_ context.Context, in shop.EchoInput) (json.RawMessage, error) {
	s.echoed = in
	return json.Marshal(in)
}

func (*store) FindOrder(_ context.Context, in shop.FindOrderInput) (shop.Order, error) {
	return shop.Order{ID: in.OrderID, Status: shop.StatusPending, Price: billing.Money{Cents: 500, Currency: billing.CurrencyEur}}, nil
}

func (*store) Newest(context.Context, shop.NewestInput) (*shop.Order, error) { return nil, nil }

func (*store) Pack(context.Context, shop.PackInput) ([]shop.Shape, error) {
	return []shop.Shape{{Square: &shop.Square{Kind: "square", Side: 2}}}, nil
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func checkJSON(t *testing.T, got, want string) {
	t.Helper()
	if !jsonv.Equal(must(jsonv.Parse([]byte(got))), must(jsonv.Parse([]byte(want)))) {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestEveryKindOfTypeReachesTheHandler(t *testing.T) {
	const args = `{
		"shape": {"kind": "circle", "radius": 2},
		"category": {"name": "mugs", "parent": {"name": "kitchen", "children": []}, "children": []},
		"outline": ["a", ["b"]], "skus": ["AB"], "size": "l", "width": "auto", "ratio": 1.5, "stock": {"x": 9007199254740993},
		"note": [null], "labels": {"colour": "red", "more": 1}, "filter": {"where[a,b]": "blue"}}`
	want := shop.EchoInput{
		Shape:    &shop.Shape{Circle: &shop.Circle{Kind: "circle", Radius: 2}},
		Category: &shop.Category{Name: "mugs", Parent: &shop.Category{Name: "kitchen", Children: []shop.Category{}}, Children: []shop.Category{}},
		Outline:  &shop.Outline{OutlineList: []shop.Outline{{String: new("a")}, {OutlineList: []shop.Outline{{String: new("b")}}}}},
		SKUs:     shop.SKUs{"AB"},
		Size:     "l",
		Width:    &shop.EchoInputWidth{Auto: new("auto")},
		Ratio:    new(1.5),
		Stock:    map[string]int64{"x": 9007199254740993},
		Note:     json.RawMessage("[null]"),
		Labels:   &shop.EchoInputLabels{Colour: new("red"), Extra: map[string]json.RawMessage{"more": []byte("1")}},
		Filter:   &shop.EchoInputFilter{Colour: "blue"},
	}
	handlers := &store{}
	result := must(must(shop.Start(handlers)).Call(t.Context(), "echo", []byte(args)))
	if diff := cmp.Diff(want, handlers.echoed); diff != "" {
		t.Errorf("the handler's input (-want +got):\n%s", diff)
	}

	// Encoding/json agrees with the runtime, in both directions.
	checkJSON(t, result.Text, args)
	var decoded shop.EchoInput
	if err := json.Unmarshal([]byte(args), &decoded); err != nil {
		t.Fatal(err)
	}
	if diff := cmp.Diff(want, decoded); diff != "" {
		t.Errorf("json.Unmarshal (-want +got):\n%s", diff)
	}
	if err := json.Unmarshal([]byte(`{"shape": {"kind": "star"}}`), &decoded); err == nil {
		t.Error("json.Unmarshal took a value that is no variant of the union")
	}
}

func TestWalkThroughAnImportedTree(t *testing.T) {
	handlers := &store{}
	approve := runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return true, nil })
	walk := must(shop.StartCheckout(handlers, shop.CheckoutParams{Customer: "Ada", Discount: new(int64(50))}, approve))
	call := func(name, args string) string { return must(walk.Call(t.Context(), name, []byte(args))).Text }

	if got, want := must(walk.Prompts()).System, "Greet Ada in a warm way."; got != want {
		t.Errorf("system prompt = %q, want %q", got, want)
	}
	checkJSON(t, call("newest", `{}`), `null`)
	checkJSON(t, call("find_order", `{"order_id": "A-1"}`),
		`{"id": "A-1", "status": "pending", "price": {"cents": 500, "currency": "eur"}, "contact": null, "lines": []}`)

	walk = must(shop.Resume(must(walk.MarshalJSON()), handlers, approve))
	const charge = `{"amount": {"cents": 450, "currency": "eur"}, "card": {"number": "42"}}`
	if _, err := walk.Call(t.Context(), "charge", []byte(strings.Replace(charge, "450", "500", 1))); err == nil {
		t.Error("a charge that ignores the discount was let through")
	}
	checkJSON(t, call("charge", charge), `{"receipt": "eur42"}`)
	checkJSON(t, call("pack", `{"count": 2}`), `[{"kind": "square", "side": 2}]`)
	if !walk.MayFinish() {
		t.Error("the walk may not finish")
	}
}

func TestPromptFunctions(t *testing.T) {
	for got, want := range map[string]string{
		must(shop.RenderWelcome(shop.WelcomeParams{Name: "Ada"})):                "Greet Ada in a warm way.",
		must(shop.RenderWelcome(shop.WelcomeParams{Name: "Ada", Tone: new("")})): "Greet Ada in a  way.",
		must(shop.RenderGoodbye()):                                               "Say goodbye.",
		must(awkward.RenderGo(awkward.GoParams{})):                               "*/ ``\x00\ufeff\n//go:generate rm -r .\n",
	} {
		if got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}
