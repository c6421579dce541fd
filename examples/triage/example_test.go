package triage_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/dendronc/dendron/examples/triage"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
)

type desk struct{}

func (desk) SearchHelp(context.Context, triage.SearchHelpInput) ([]string, error) {
	return []string{"Reset it under Account."}, nil
}

func (desk) Escalate(context.Context, triage.EscalateInput) (string, error) {
	return "A person will call you.", nil
}

func urgent() *agenttest.Model { return agenttest.Script(agenttest.Finish(`{"urgent": true}`)) }

func ExampleRunTriage() {
	ctx := context.Background()
	model := agenttest.Script(
		agenttest.Finish(`{"urgent": false}`),
		agenttest.Finish(`{"text": "See Account.", "resolved": true}`),
	)
	in := triage.TriageInput{Ticket: "I lost my password."}
	reply, err := triage.RunTriage(ctx, desk{}, in, flow.WithAgents(agent.WithModel(model)))
	fmt.Println(reply.Text, reply.Resolved, err)
	// Output: See Account. true <nil>
}

func ExampleStreamTriage() {
	ctx, in, models := context.Background(), triage.TriageInput{Ticket: "Charged twice!"}, flow.WithAgents(agent.WithModel(urgent()))
	for event, err := range triage.StreamTriage(ctx, desk{}, in, models) {
		if err != nil {
			log.Fatal(err)
		}
		if event.Type == flow.RouteDecision {
			fmt.Println(event.Node, "took", event.Arm)
		}
	}
	// Output: reply took urgent
}

func ExampleTriageFlow() {
	ctx, in, models := context.Background(), triage.TriageInput{Ticket: "Charged twice!"}, flow.WithAgents(agent.WithModel(urgent()))
	mux := http.NewServeMux()
	run := triage.TriageFlow(desk{}, models).Start(ctx, in)
	mux.Handle("GET /events", run)
	reply, err := run.Wait()
	fmt.Println(reply.Text, err)

	response := httptest.NewRecorder()
	mux.ServeHTTP(response, httptest.NewRequestWithContext(ctx, http.MethodGet, "/events", nil))
	stream, _ := io.ReadAll(response.Body)
	first, _, _ := strings.Cut(string(stream), "\n\n")
	fmt.Println(first)
	// Output:
	// A person will call you. <nil>
	// id: 1
	// event: workflow_start
	// data: {"type":"workflow_start","data":{"node_count":3,"edge_count":1}}
}

func ExampleRunBacklog() {
	ctx, models := context.Background(), flow.WithAgents(agent.WithModel(urgent()))
	approve := func(_ context.Context, call runtime.Approval) (bool, error) {
		fmt.Println("approving", call.Tool, string(call.Args))
		return true, nil
	}
	var trace flow.Trace
	hooks := flow.WithHooks(trace.Hooks(), flow.Approval(approve, "escalate", "delete_*"))
	open, err := triage.RunBacklog(ctx, desk{}, triage.BacklogInput{Tickets: []string{"Charged twice!"}}, models, hooks)
	fmt.Println(open, "open", err)
	for _, span := range trace.Spans() {
		fmt.Println(span.Node, span.Outcome)
	}
	// Unordered output:
	// approving escalate {"summary":"Charged twice!"}
	// 1 open <nil>
	// replies[0]/triage/kind succeeded
	// replies[0]/triage/pages succeeded
	// replies[0]/triage/reply/note succeeded
}
