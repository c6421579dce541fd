// Workshop makes a plan, a flow and a tool for a small returns desk. A script stands in for the model, so it needs no key.
package main

import (
	"context"
	_ "embed"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flowgen"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/plan"
	"github.com/dendronc/dendron/runtime/sandbox"
	"github.com/dendronc/dendron/runtime/toolgen"
)

//go:embed workshop.dendron
var source string

func main() {
	sandbox.Main()
	ctx := context.Background()
	program := must(learn.Compile(ctx, source, learn.Config{})).Program()
	makePlan(program)
	makeFlow(ctx, program, agenttest.Script(agenttest.Say(hastyFlow), agenttest.Say(soundFlow)))
	makeTool(ctx, agenttest.Script(agenttest.Say(feeTool)))
}

func makePlan(program *runtime.Program) {
	steps := must(plan.Make(program, "pay the money back", plan.Options{Tree: "returns", Have: []string{"email"}}))
	fmt.Print(steps.Text())
}

func makeFlow(ctx context.Context, program *runtime.Program, writer model.Model) {
	input := json.RawMessage(`{"email": "ann@example.com"}`)
	config := flowgen.Config{Program: program, Tree: "returns", Input: input, Model: writer}
	flow := must(flowgen.Generate(ctx, config, "Refund the customer's latest order if it is defective."))
	walk := must(program.Start("returns", nil, runtime.RunnerFunc(shop), runtime.WithApprover(approve)))
	result := must(flow.Run(ctx, walk, input))
	fmt.Println(flow.Name(), "gave", string(result))
}

func makeTool(ctx context.Context, writer model.Model) {
	box := must(sandbox.New(sandbox.Limits{}))
	defer box.Close()
	learner := must(learn.Compile(ctx, source, learn.Config{Interpret: toolgen.Interpreter(box)}))
	config := toolgen.Config{Model: writer, Sandbox: box, Learner: learner}
	must(toolgen.Generate(ctx, config, "Work out the restocking fee: 15% of the price, in cents, rounded down."))

	found := learner.Program().Search("what is the fee for restocking?", 1)[0].Tool
	result := must(must(learner.Start("", nil, nil)).Call(ctx, found.Name(), []byte(`{"cents": 1999}`)))
	fmt.Println(found, "gave", result.Text)
}

func shop(_ context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
	switch tool.Name() {
	case "find_order":
		return map[string]string{"order_id": "ORD-1"}, nil
	case "inspect":
		return map[string]bool{"defective": true}, nil
	}
	return "refunded", nil
}

func approve(_ context.Context, call runtime.Approval) (bool, error) {
	fmt.Println("approving", call.Tool, string(call.Args))
	return true, nil
}

func must[T any](value T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return value
}
