package agent_test

import (
	"context"
	"encoding/json"
	"maps"
	"os"
	"regexp"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

// FuzzStoredConversation holds that a damaged head gives a turn or an error. Its seeds spoil each field in turn.
func FuzzStoredConversation(f *testing.F) {
	var fixture map[string]string
	if text, err := os.ReadFile("testdata/conversation.v1.json"); err != nil || json.Unmarshal(text, &fixture) != nil {
		f.Fatal("no fixture", err)
	}
	head := fixture["conversation/c"]
	for _, at := range regexp.MustCompile(`[a-z]":(\d+|true|"(?:[^"\\]|\\.)*")?`).FindAllStringSubmatchIndex(head, -1) {
		f.Add(head[:at[0]] + "_" + head[at[0]:])
		if from, to := at[2], at[3]; from >= 0 {
			for _, value := range []string{`-1`, `"{"`, `"pay"`} {
				f.Add(head[:from] + value + head[to:])
			}
		}
	}
	f.Fuzz(func(t *testing.T, head string) {
		entries := maps.Clone(fixture)
		entries["conversation/c"] = head
		c := newAgent(t, "boss", &tools{}, agenttest.Script(done, done, done)).Conversation(restore(t, entries), "c")
		_, _, _ = c.Load(t.Context())
		ctx, cancel := context.WithTimeout(t.Context(), time.Second) // the head may say that another process has it
		defer cancel()
		if turn, err := c.Resume(ctx); err == nil && turn.Waiting != nil {
			_, _ = c.Approve(ctx, turn.Waiting.ID, true)
		}
		_, _ = c.Send(ctx, "more")
	})
}
