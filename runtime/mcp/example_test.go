package mcp_test

import (
	"context"
	"log"
	"os"

	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime/mcp"
)

var handlers support.Handlers

func ExampleNew() {
	ctx := context.Background()
	server, err := mcp.New(support.Program, handlers, mcp.Config{Tree: "orders", Params: support.OrdersParams{Store: "ShopEase"}})
	if err != nil {
		log.Fatal(err)
	}
	err = server.Run(ctx, os.Stdin, os.Stdout)
	if err != nil {
		log.Fatal(err)
	}
}
