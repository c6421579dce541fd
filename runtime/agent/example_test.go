package agent_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/store"
)

// compileShop compiles a program in memory. With generated code, use its Program and its typed handlers instead.
func compileShop() (*runtime.Program, runtime.RunnerFunc) {
	program, err := compiler.Compile(`package shop
		tool lookup(order: string) -> string { readonly }
		tool refund(order: string) -> string { confirm }
		tree orders { -> lookup { -> done; -> refund(order: args.order) } }
		agent clerk(message: string) { model env("MODEL"); use orders }`)
	if err != nil {
		log.Fatal(err)
	}
	return program.Runtime(), func(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
		fmt.Println("ran", tool.Name(), string(args))
		return "ok", nil
	}
}

// The model tries a refund before the tree offers one, and the call does not run.
func ExampleRun() {
	program, handlers := compileShop()
	model := agenttest.Script(
		agenttest.Call("refund", `{}`),
		agenttest.Call("lookup", `{"order": "A1"}`),
		agenttest.Say("It is on its way."),
	)
	input := map[string]any{"message": "Where is A1?"}
	result, err := agent.Run(context.Background(), program, "clerk", input, handlers, agent.WithModel(model))
	fmt.Println(string(result), err)
	// Output:
	// ran lookup {"order":"A1"}
	// "It is on its way." <nil>
}

// With no approver, a conversation pauses at a call that needs approval.
func ExampleConversation_Approve() {
	ctx := context.Background()
	program, handlers := compileShop()
	model := agenttest.Script(
		agenttest.Call("lookup", `{"order": "A1"}`),
		agenttest.Call("refund", `{}`),
		agenttest.Say("You have your money back."),
	)
	clerk := agent.New[map[string]any, string](program, "clerk", handlers, agent.WithModel(model))
	conversation := clerk.Conversation(store.NewMemory(), "ticket-42")

	turn, err := conversation.Run(ctx, map[string]any{"message": "Refund A1."})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println("waiting for", turn.Waiting.Tool, turn.Waiting.Args)

	// With a durable store, this may be days later, in another process.
	turn, err = conversation.Approve(ctx, turn.Waiting.ID, true)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(*turn.Result)
	// Output:
	// ran lookup {"order":"A1"}
	// waiting for refund {"order":"A1"}
	// ran refund {"order":"A1"}
	// You have your money back.
}
