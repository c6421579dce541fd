// Demo plays one conversation through the support tree. A script stands in for the model, so it needs no API key.
package main

import (
	"context"
	"errors"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
)

// script holds the calls that a model might make, mistakes included.
var script = []struct{ tool, args string }{
	{"refund", `{"amount": 80}`},
	{"lookup_order", `{"order_id": "one"}`},
	{"lookup_order", `{"order_id": "ORD-1"}`},
	{"open_return", `{"reason": "cracked"}`},
	{"refund", `{"amount": 500}`},
	{"refund", `{"amount": 80}`},
}

func main() {
	if err := converse(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func converse(ctx context.Context) error {
	walk, err := support.StartOrders(newShop(), support.OrdersParams{Store: "ShopEase"}, runtime.WithApprover(approve))
	if err != nil {
		return err
	}
	fmt.Println("customer: My order ORD-1 came cracked. I want my money back.")
	for _, call := range script {
		// A real model would be sent walk.Tools(runtime.Anthropic), or the same for another provider.
		fmt.Println("\noffered: ", walk.Offered())
		fmt.Println("model:   ", call.tool, call.args)

		result, err := walk.Call(ctx, call.tool, []byte(call.args))
		if refusal, ok := errors.AsType[*runtime.CallError](err); ok {
			fmt.Println("error:   ", refusal) // written for the model to read
			continue
		} else if err != nil {
			return err
		}
		fmt.Println("result:  ", result.Text)
	}
	fmt.Println("\nmay finish:", walk.MayFinish())
	return nil
}

func approve(_ context.Context, call runtime.Approval) (bool, error) {
	fmt.Println("approved:", call.Tool.Name(), string(call.Args))
	return true, nil
}
