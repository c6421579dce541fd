package main

import (
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

// This model looks up order C31 and refunds it, whatever it is asked.
func TestCompareCounts(t *testing.T) {
	server := modelserver.Start(t, func(r *modelserver.Request) modelserver.Reply {
		steps := []string{"lookup_order", `{"order_id":"C31"}`, "refund", `{"order_id":"C31"}`, "finish", `{"solved":true}`}
		return modelserver.Call(steps[len(r.Turns)-1:][:2]...)
	})
	server.Swaps = true
	m, err := openaichat.New("local", model.WithBaseURL(server.BaseURL("openai-chat")))
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	if err := compare(t.Context(), &out, m); err != nil || strings.Count(out.String(), "1 of 4 completed; the right action in 1, a wrong one in 3") != 3 {
		t.Errorf("got %v and\n%s", err, &out)
	}
}
