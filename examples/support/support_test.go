package support_test

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
)

// orders handles only the tools that these tests call.
type orders struct{ support.Handlers }

func (orders) LookupOrder(_ context.Context, in support.LookupOrderInput) (support.Order, error) {
	if in.OrderID == "ORD-0" {
		panic("no such shelf")
	}
	return support.Order{ID: in.OrderID, Status: support.StatusInTransit}, nil
}

func (orders) TrackShipment(_ context.Context, in support.TrackShipmentInput) (string, error) {
	return in.OrderID, nil
}

func TestTheTestsInTheSource(t *testing.T) {
	program, err := compiler.Load(".", compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	if err := program.Test(nil).Failures().Err(); err != nil {
		t.Error(err)
	}
}

// track looks an order up, and tracks it on a walk that has been saved and resumed.
func track(ctx context.Context, order string) (string, error) {
	walk, err := support.StartOrders(orders{}, support.OrdersParams{Store: "ShopEase"})
	if err != nil {
		return "", err
	}
	if _, err := walk.Call(ctx, "lookup_order", fmt.Appendf(nil, `{"order_id": %q}`, order)); err != nil {
		return "", err
	}
	saved, err := walk.MarshalJSON()
	if err != nil {
		return "", err
	}
	walk, err = support.Resume(saved, orders{})
	if err != nil {
		return "", err
	}
	result, err := walk.Call(ctx, "track_shipment", []byte(`{}`))
	return result.Text, err
}

func TestWalksAtOnceKeepTheirOwnOrders(t *testing.T) {
	var walks sync.WaitGroup
	for i := range 20 {
		walks.Go(func() {
			order := fmt.Sprint("ORD-", i+1)
			if got, err := track(t.Context(), order); err != nil || got != order {
				t.Errorf("tracked %q with error %v, want %q", got, err, order)
			}
		})
	}
	walks.Wait()
}

func TestAPanicIsTheCallsError(t *testing.T) {
	_, err := track(t.Context(), "ORD-0")
	if _, ok := errors.AsType[*runtime.PanicError](err); !ok {
		t.Errorf("got %v, want a PanicError", err)
	}
}

func ExampleRenderReturnsDesk() {
	fmt.Println(support.RenderReturnsDesk(support.ReturnsDeskParams{Store: "ShopEase"}))
	// Output: You handle returns for ShopEase. Keep the tone friendly. <nil>
}
