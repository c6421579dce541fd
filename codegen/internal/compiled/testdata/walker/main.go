// Walker is the smallest program that makes a call through a generated package, for comparing sizes.
package main

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime"
)

func main() {
	walk, err := support.StartOrders(nil, support.OrdersParams{Store: "ShopEase"})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walk.Tools(runtime.Anthropic))
	fmt.Println(walk.Call(context.Background(), "lookup_order", []byte(os.Getenv("ORDER"))))
}
