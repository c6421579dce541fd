package mcp_test

import (
	"context"
	"log"
	"net/http"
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

// signedIn stands for a service's own check of a request.
var signedIn func(*http.Request) (user string)

func ExampleWithCaller() {
	server, err := mcp.New(support.Program, handlers, mcp.Config{Tree: "orders", Callers: true, CallerParams: []string{"store"}})
	if err != nil {
		log.Fatal(err)
	}
	gateway := server.Handler("")
	http.HandleFunc("/mcp", func(w http.ResponseWriter, r *http.Request) {
		user := signedIn(r)
		caller := mcp.Caller{ID: user, Params: map[string]any{"store": user}}
		gateway.ServeHTTP(w, r.WithContext(mcp.WithCaller(r.Context(), caller)))
	})
}
