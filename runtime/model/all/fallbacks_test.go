package all_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

// refusalsOfHello sends a message, and counts the requests that were refused before one was answered.
func (c *talk) refusalsOfHello() int {
	c.Helper()
	c.script(call("rare", "{}"))
	c.send("Hello.")
	return len(c.server.Refusals())
}

func TestAModelThatIsNotKnownIsRefusedOnce(t *testing.T) {
	eachOf(t, []string{"openai/deployment", "openai-chat/deployment"}, func(c *talk) {
		c.Temperature = new(0.0)
		same(c.T, []int{c.refusalsOfHello(), c.refusalsOfHello()}, []int{1, 0})
	})
}

func TestASourceRemembersForEachModel(t *testing.T) {
	server := modelserver.Start(t, nil)
	source := openaichat.Source(model.WithBaseURL(server.BaseURL("openai")))
	for i, name := range []string{"deployment", "deployment", "other"} {
		m, err := source.Open(t.Context(), name)
		if err != nil {
			t.Fatal(err)
		}
		c := &talk{T: t, server: server, model: m}
		c.Temperature = new(0.0)
		same(t, c.refusalsOfHello() == 1, i == 0)
		same(t, strings.Contains(string(c.last().Body), "temperature"), name == "other")
	}
}

func TestAFallbackThatFailsKeepsTheFirstCause(t *testing.T) {
	eachOf(t, []string{"openai-chat/gpt-6-astra"}, func(c *talk) {
		for range 2 {
			_ = c.fail("use /v1/responses")
			same(c.T, len(c.server.Refusals()), 2)
		}
	})
}

func TestAnEffortThatWasAskedForIsNotTurnedOff(t *testing.T) {
	eachOf(t, []string{"openai-chat/gpt-6-sol"}, func(c *talk) {
		c.Fields = `{"reasoning_effort":"high"}`
		_ = c.fail("use /v1/responses")
		same(c.T, len(c.server.Refusals()), 1)
	})
}

func TestStrictModeIsGivenUpForToolsThatAreTooLarge(t *testing.T) {
	eachOf(t, []string{"anthropic/claude-opus-5-5"}, func(c *talk) {
		c.server.MaxStrictTools = 1
		same(c.T, c.refusalsOfHello(), 1)
		first := c.Messages

		c.Messages, c.Memo = nil, nil
		same(c.T, c.refusalsOfHello(), 0)

		tools := c.Tools
		c.Messages, c.Memo, c.Tools = nil, nil, tools[3:4]
		same(c.T, c.refusalsOfHello(), 0)
		c.wantSent(`"strict":true`)

		// Another process has to send the tools that the first reply was signed over.
		c.Messages, c.Tools, c.model = first, tools, open(c.T, c.name, c.server.URL)
		c.restart()
		same(c.T, c.refusalsOfHello(), 0)
	})
}

func TestCacheMarksMoveIntoTheMessages(t *testing.T) {
	eachOf(t, []string{"anthropic/claude-opus-5-5"}, func(c *talk) {
		c.server.Hosted = true
		c.model = open(c.T, c.name, c.server.URL, model.WithField("cache_control", map[string]any{"ttl": "1h"}))
		same(c.T, []int{c.refusalsOfHello(), c.refusalsOfHello(), c.refusalsOfHello()}, []int{1, 0, 0})
		c.wantSent(`"cache_control":{"type":"ephemeral","ttl":"1h"}}]}]}`)
		same(c.T, strings.Count(string(c.last().Body), "cache_control"), 2)
	})
}

func TestAForcedCallThatIsRefusedIsDropped(t *testing.T) {
	each(t, func(c *talk) {
		if !c.model.Info().ForcedChoice {
			c.Skip("it is never forced")
		}
		c.Force = "note"
		c.script(modelserver.Reply{Status: http.StatusBadRequest, Text: "This tool_choice is not supported."}, say("a"), say("b"))
		for range 2 {
			c.send("Hello.")
			same(c.T, c.last().Forced, "")
		}
	})
}
