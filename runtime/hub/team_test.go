//go:build unix

package hub_test

import (
	"context"
	"fmt"
	"log"

	"github.com/dendronc/dendron/examples/team"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/denden"
)

// teamDir holds the scripts that are the team's commands.
const teamDir = "../../examples/team"

func Example_team() {
	ctx := context.Background()
	script := agenttest.Script(
		agenttest.Call("writer", `{"change": "cache the index"}`),
		agenttest.Say(`Search is now "instant".`), // the writer
		agenttest.Call("reviewer", `{"note": "Search is now \"instant\"."}`),
		agenttest.Finish(`{"note": "Search is now \"instant\".", "published": true}`),
	)
	h := hub.New(team.Program, nil, hub.Config{
		Dir:    teamDir,
		Agents: []agent.Option{agent.WithModel(script)},
		Ask: func(_ context.Context, q agent.Question) (string, error) {
			fmt.Println(q.Agent, "asks:", q.Text, q.Choices)
			return "yes", nil
		},
	})
	defer h.Close()

	result, err := team.RunLead(ctx, nil, team.LeadInput{Change: "cache the index"}, h.AgentOptions()...)
	if err != nil {
		log.Panic(err)
	}
	fmt.Println("the lead heard:", script.Heard().Results[0].Text)
	fmt.Println(result.Note, result.Published)
	// Output:
	// reviewer asks: Publish this? Search is now "instant". [yes no]
	// the lead heard: {"approved":true}
	// Search is now "instant". true
}

func Example_loop() {
	h := hub.New(team.Program, nil, hub.Config{
		Dir: teamDir,
		Intercept: func(next hub.Handler) hub.Handler {
			return func(ctx context.Context, from hub.Caller, request *denden.DenDenRequest) (*denden.DenDenResponse, error) {
				fmt.Println(from.Name, "delegates to", request.GetDelegate().GetDelegateTo())
				return next(ctx, from, request)
			}
		},
	})
	defer h.Close()

	_, err := team.RunShirker(context.Background(), nil, team.ShirkerInput{Task: "Write the notes."}, h.AgentOptions()...)
	code, _ := agent.DenialOf(team.Program, err)
	fmt.Println(code, "with", h.ActiveAgents(), "left running")
	// Output:
	// shirker-1 delegates to shirker
	// shirker-2 delegates to shirker
	// shirker-3 delegates to shirker
	// DENY_DEPTH_LIMIT with 0 left running
}
