package flow_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
)

// compileShop compiles a program in memory. With generated code, use its Program and its typed handlers instead.
func compileShop() (*runtime.Program, runtime.RunnerFunc) {
	program, err := compiler.Compile(`package shop
		tool price(item: string) -> int { readonly }
		flow total(items: []string) -> int {
			prices = each item in items limit 1 -> price(item: item)
			cost = sum(prices)
			return cost
		}`)
	if err != nil {
		log.Fatal(err)
	}
	return program.Runtime(), func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		return json.RawMessage("4"), nil
	}
}

func ExampleRun() {
	program, handlers := compileShop()
	input := json.RawMessage(`{"items": ["tea", "milk"]}`)
	result, err := flow.Run(context.Background(), program, "total", input, handlers)
	fmt.Println(string(result), err)
	// Output: 8 <nil>
}

func ExampleFlow_Stream() {
	program, handlers := compileShop()
	total := flow.New[json.RawMessage, int64](program, "total", handlers)
	for event, err := range total.Stream(context.Background(), json.RawMessage(`{"items": ["tea", "milk"]}`)) {
		switch {
		case err != nil:
			log.Fatal(err)
		case event.Type == flow.NodeComplete:
			fmt.Println(event.Node, "gave", event.Result)
		case event.Type == flow.WorkflowComplete:
			fmt.Println("the total is", total.Decode(event.Result))
		}
	}
	// Output:
	// prices[0]/price gave 4
	// prices[1]/price gave 4
	// prices gave [4,4]
	// cost gave 8
	// the total is 8
}
