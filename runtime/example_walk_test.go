package runtime_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
)

// orders has only the handler that these examples reach.
type orders struct{ support.Handlers }

func (orders) LookupOrder(_ context.Context, in support.LookupOrderInput) (support.Order, error) {
	return support.Order{ID: in.OrderID, Status: support.StatusDelivered, Total: 20}, nil
}

func ExampleWalk_Call() {
	ctx, handlers := context.Background(), orders{}

	walk, err := support.StartOrders(handlers, support.OrdersParams{Store: "ShopEase"})
	if err != nil {
		log.Fatal(err)
	}
	tools := walk.Tools(runtime.Anthropic) // precomputed JSON, for the request
	fmt.Println(len(tools), "tools")

	result, err := walk.Call(ctx, "lookup_order", []byte(`{"order_id": "ORD-1"}`))
	answer := result.Text
	if err != nil {
		answer = err.Error() // written for the model
	}
	fmt.Println(answer, walk.Offered())
	// Output:
	// 2 tools
	// {"id":"ORD-1","status":"delivered","total":20} [open_return search_help]
}

func ExampleWalk_Admit() {
	ctx := context.Background()
	walk, err := support.StartOrders(nil, support.OrdersParams{Store: "ShopEase"})
	if err != nil {
		log.Fatal(err)
	}

	call, err := walk.Admit(ctx, runtime.Request{ID: "call_1", Name: "search_help", Args: []byte(`{"query": "returns"}`)})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(call.Tool(), string(call.Args())) // run it your own way
	result, err := call.Record(json.RawMessage(`["Returns are free."]`))
	fmt.Println(result.Text, err)
	// Output:
	// search_help {"query":"returns","limit":5}
	// ["Returns are free."] <nil>
}

func ExampleProgram_Resume() {
	handlers := orders{}
	walk, err := support.StartOrders(handlers, support.OrdersParams{Store: "ShopEase"})
	if err == nil {
		_, err = walk.Call(context.Background(), "lookup_order", []byte(`{"order_id": "ORD-1"}`))
	}
	if err != nil {
		log.Fatal(err)
	}

	saved, err := walk.MarshalJSON()
	if err != nil {
		log.Fatal(err)
	}
	walk, err = support.Resume(saved, handlers) // in any process
	if err != nil {
		log.Fatal(err)
	}
	prompts, err := walk.Prompts()
	fmt.Println(prompts.System, err)
	// Output: You handle returns for ShopEase. Keep the tone friendly. <nil>
}
