package assistant_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/assistant"
	"github.com/dendronc/dendron/examples/support"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/store"
)

// shop handles the tools that these examples call.
type shop struct{ support.Handlers }

func (shop) LookupOrder(_ context.Context, in support.LookupOrderInput) (support.Order, error) {
	return support.Order{ID: in.OrderID, Status: support.StatusDelivered, Total: 80}, nil
}

func (shop) OpenReturn(context.Context, support.OpenReturnInput) (support.OpenReturnResult, error) {
	return support.OpenReturnResult{Defective: true}, nil
}

func (shop) Refund(_ context.Context, in support.RefundInput) (support.RefundResult, error) {
	fmt.Println("refunding", in.Amount, "for", in.OrderID)
	return support.RefundResult{Receipt: "R-1"}, nil
}

func ExampleRunAssistant() {
	ctx := context.Background()
	script := agenttest.Script(
		agenttest.Call("refund", `{"amount": 20}`), // refused: the order comes first
		agenttest.Call("lookup_order", `{"order_id": "ORD-1"}`),
		agenttest.Call("open_return", `{"reason": "cracked"}`),
		agenttest.Call("refund", `{"amount": 20}`),
		agenttest.Finish(`{"text": "You will get 20 back.", "resolved": true}`),
	)
	in := assistant.AssistantInput{Message: "ORD-1 came cracked."}
	reply, err := assistant.RunAssistant(ctx, shop{}, in, agent.WithModel(script))
	fmt.Println(reply.Text, reply.Resolved, err)
	// Output:
	// refunding 20 for ORD-1
	// You will get 20 back. true <nil>
}

func ExampleStreamAssistant() {
	ctx, in := context.Background(), assistant.AssistantInput{Message: "Hello?"}
	script := agenttest.Script(agenttest.Finish(`{"text": "Hello world", "resolved": true}`))
	for event, err := range assistant.StreamAssistant(ctx, shop{}, in, agent.WithModel(script)) {
		switch {
		case err != nil:
			log.Fatal(err)
		case event.Kind == agent.Partial:
			fmt.Printf("so far: %q\n", event.Value.Text)
		case event.Kind == agent.Done:
			fmt.Println("checked:", event.Value.Text)
		}
	}
	// Output:
	// so far: "He"
	// so far: "Hello "
	// so far: "Hello worl"
	// so far: "Hello world"
	// so far: "Hello world"
	// checked: Hello world
}

func ExampleAssistantAgent() {
	ctx, db := context.Background(), store.NewMemory()
	script := agenttest.Script(
		agenttest.Say("Which order is it?"),
		agenttest.Call("lookup_order", `{"order_id": "ORD-1"}`),
		agenttest.Call("open_return", `{"reason": "cracked"}`),
		agenttest.Call("refund", `{"amount": 80}`),
		agenttest.Finish(`{"text": "Refunded.", "resolved": true}`),
	)
	chat := assistant.AssistantAgent(shop{}, agent.WithModel(script)).Conversation(db, "ticket-42")

	turn, _ := chat.Start(ctx, assistant.AssistantInput{Message: "My lamp came cracked."})
	fmt.Println(turn.Text)
	turn, _ = chat.Send(ctx, "ORD-1")
	fmt.Println("approve", turn.Waiting.Tool, turn.Waiting.Args)

	// Later, perhaps in another process:
	turn, _ = chat.Approve(ctx, turn.Waiting.ID, true)
	fmt.Println(turn.Result.Text)
	// Output:
	// Which order is it?
	// approve refund {"amount":80,"order_id":"ORD-1"}
	// refunding 80 for ORD-1
	// Refunded.
}

func Example_stepCallback() {
	script := agenttest.Script(agenttest.Call("classify", `{}`), agenttest.Finish(`{"urgent": false, "topics": []}`),
		agenttest.Call("assistant", `{}`), agenttest.Call("search_help", `{"querry": 1}`), agenttest.Finish(`{"text": "Sorry.", "resolved": false}`))
	giveUp := agent.WithStep(func(_ context.Context, step *agent.Step) error {
		if step.Agent == "assistant" && len(step.Calls) > 0 && step.Calls[0].Failed {
			return step.Finish(assistant.Reply{Text: "A colleague will write to you."})
		}
		return nil
	})
	reply, err := assistant.RunFrontDesk(context.Background(), shop{}, assistant.FrontDeskInput{Ticket: "Hm?"}, agent.WithModel(script), giveUp)
	fmt.Println(script.Heard().Results[0].Text)
	fmt.Println(reply.Text, err)
	// Output:
	// {"text":"A colleague will write to you.","resolved":false}
	// Sorry. <nil>
}
