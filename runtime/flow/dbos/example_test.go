package dbos_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

func Example() {
	program := must(compiler.Compile(`package shop
		tool refund(order: string) -> string { confirm }
		flow give_back(order: string) -> string { paid = refund(order: order); return paid }`)).Runtime()
	handlers := runtime.RunnerFunc(func(ctx context.Context, _ runtime.Tool, _ json.RawMessage) (any, error) {
		return "paid, with the key " + runtime.Calling(ctx).ID(), nil
	})
	dir := must(os.MkdirTemp("", "runs"))
	defer os.RemoveAll(dir)
	if err := giveBack(context.Background(), filepath.Join(dir, "runs.db"), program, handlers); err != nil {
		fmt.Println(err)
	}
	// Output:
	// refund needs approval, with the arguments {"order":"ORD-1"}
	// "paid, with the key ticket-42/paid"
}

func giveBack(ctx context.Context, path string, program *runtime.Program, handlers any) error {
	engine, err := dbos.Open(ctx, path, durable.Config{Program: program, Handlers: handlers})
	if err != nil {
		return err
	}
	defer engine.Close()

	result, err := engine.Run(ctx, "ticket-42", "give_back", map[string]any{"order": "ORD-1"})
	if paused, ok := errors.AsType[*durable.Paused](err); ok {
		// This may be days later, in another process.
		wait := paused.Waiting[0]
		fmt.Println(wait)
		err = engine.Decide(ctx, "ticket-42", wait.ID, durable.Decision{Action: durable.Approve})
		if err == nil {
			result, err = engine.Resume(ctx, "ticket-42")
		}
	}
	fmt.Println(string(result))
	return err
}
