// Command quickstart walks a tree, teaches it a new tool and a branch, and then searches it.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/quickstart/desk"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
)

type shop struct{}

func (shop) LookupOrder(_ context.Context, in desk.LookupOrderInput) (desk.LookupOrderResult, error) {
	return desk.LookupOrderResult{ID: in.OrderID, Status: "delivered", Total: 20}, nil
}

func (shop) TrackShipment(_ context.Context, in desk.TrackShipmentInput) (string, error) {
	return in.OrderID + " is at the depot", nil
}

func (shop) ProcessReturn(_ context.Context, in desk.ProcessReturnInput) (string, error) {
	return "Return opened: " + in.Reason, nil
}

func refund(_ context.Context, args json.RawMessage) (any, error) {
	return "Refunded " + string(args), nil
}

func teach(ctx context.Context, learner *learn.Learner) error {
	_, err := learner.AddTool(ctx, `
		/// Pays the money back at once, with nothing to send in.
		tool instant_refund(order_id: string) { tags "returns" }`, refund)
	if err != nil {
		return err
	}
	_, err = learner.AddBranch(ctx, learn.Branch{
		Tree:   "support",
		At:     "process_return",
		Source: `when text contains "defective" && lookup_order.total < 50 -> instant_refund(order_id: lookup_order.id)`,
	})
	if err != nil {
		return err
	}
	_, err = learner.AddNote(ctx, "instant_refund", "For cheap goods that arrive broken.")
	return err
}

func run(ctx context.Context) error {
	learner, err := learn.New(ctx, desk.Program, desk.Sources, learn.Config{})
	if err != nil {
		return err
	}
	walk, err := learner.Start("support", desk.SupportParams{Store: "Corner Shop"}, shop{})
	if err != nil {
		return err
	}
	if _, err := walk.Call(ctx, "lookup_order", []byte(`{"order_id": "ORD-1"}`)); err != nil {
		return err
	}
	prompts, err := walk.Prompts()
	if err != nil {
		return err
	}
	fmt.Println("prompt:", prompts.System)

	// The walk is under way, and takes up the new branch at its next call.
	if err := teach(ctx, learner); err != nil {
		return err
	}
	if _, err := walk.Call(ctx, "process_return", []byte(`{"reason": "the lamp is defective"}`)); err != nil {
		return err
	}
	next, _ := walk.Suggested()
	fmt.Println("suggested:", next)
	result, err := walk.Call(ctx, next.Name(), nil)
	if err != nil {
		return err
	}
	fmt.Println(result.Text)

	program := learner.Program()
	for _, request := range []string{"Where is my package right now?", "it came broken"} {
		for _, match := range program.Search(request, 1) {
			fmt.Println(request, "->", match.Tool)
		}
	}
	for _, view := range program.AppendViews(nil, runtime.Signature) {
		fmt.Println(view)
	}
	return nil
}

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}
