package all_test

import (
	"net/http"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/store"
)

func TestAPersonsWordsAreNoPartOfAResult(t *testing.T) {
	each(t, func(c *talk) {
		c.script(call("rare", "{}"), call("rare", "{}"), say("a"), say("b"))
		c.send("Hello.")
		c.sendMessage(model.Message{Text: "One more thing.", FromPerson: true})
		turns := c.last().Turns
		same(c.T, []string{turns[2].Results[0].Text, turns[4].Text}, []string{`{"$ref":"<a>"}`, "One more thing."})
		c.send("You may call: look.")
		c.restart()
		c.send("Thanks.")
	})
}

// The first release sent text apart from results, and the model's signatures cover that.
func TestWhatTheFirstReleaseSentStaysAsItWas(t *testing.T) {
	each(t, func(c *talk) {
		info := c.model.Info()
		calling := model.Message{Role: model.Assistant, Calls: []model.Call{{Name: "rare", Args: "{}"}}}
		answered := calling
		answered.Native = &model.Native{Provider: info.Provider.String(), Model: info.Name, Data: []byte("[]")}
		c.Messages = []model.Message{
			{Role: model.User, Text: "Hello."}, calling, {Role: model.User, Text: "Old.", Results: []model.Result{{Name: "rare", Text: "1"}}}, answered,
		}
		c.script(call("rare", "{}"), call("rare", "{}"), say("Done."))
		for range 3 {
			c.send("New.")
			turns := c.last().Turns
			same(c.T, []string{turns[2].Results[0].Text, turns[2].Text, turns[4].Results[0].Text}, []string{"1", "Old.", `{"$ref":"<a>"}` + "\n\nNew."})
			c.restart()
		}
	})
}

func TestContentInParts(t *testing.T) {
	for content, want := range map[string]string{
		`[{"type":"text","text":"a"},{"type":"image_url"},"b"]`:                                     "ab",
		`[{"type":"thinking","thinking":[{"type":"text","text":"Hm"}]},{"type":"text","text":"a"}]`: "a",
		`[{"type":"reasoning","summary":[{"text":"Hm"}]},{"type":"text","text":"a"}]`:               "a",
		`"[{\"text\":\"a\"}]"`: `[{"text":"a"}]`,
	} {
		c := &talk{T: t, streamed: true, model: open(t, "openai-chat/m", canned(t, http.StatusOK, `{"choices":[{"message":{"content":`+content+`}}]}`))}
		same(t, c.send("Hello.").Message.Text, want)
		same(t, c.deltas[0].Kind == model.ThinkingDelta, strings.Contains(content, "Hm"))
	}
}

const (
	lookAsJSON   = `{"name": "look", "arguments": ` + bigID + `}`
	lookAsTagged = "<tool_call>" + lookAsJSON + "</tool_call>"
)

func TestCallsWrittenAsText(t *testing.T) {
	eachOf(t, []string{"openai-chat/qwen3:8b"}, func(c *talk) {
		look := model.Call{Name: "look", Args: bigID}
		for text, want := range map[string][]model.Call{
			lookAsTagged: {look},
			lookAsJSON:   {look},
			"<think>Hm.</think>\n<tool_call>\n" + lookAsJSON:           {look},
			lookAsTagged + "\n<tool_call>{\"name\":\"x\"}</tool_call>": {look, {Name: "x", Args: "{}"}},
			"[TOOL_CALLS] [" + lookAsJSON + "," + lookAsJSON + "]":     {look, look},
			"[TOOL_CALLS]look[ARGS]" + bigID:                           {look},
			`<|python_tag|>{"name":"look","parameters":` + bigID + "}": {look},
			"<function=look>" + bigID + "</function>":                  {look},
			"<tool_call>\n<function=look>\n<parameter=zone>\n1\n</parameter>\n<parameter=id>\n1\n</parameter>\n</function>\n</tool_call>": {
				{Name: "look", Args: `{"zone":"1","id":1}`},
			},
		} {
			c.Messages, c.Memo = nil, nil
			c.script(say(text), say("Done."))
			same(c.T, c.send("Hello.").Message.Calls, want)
			c.send("")
			same(c.T, []any{c.last().Turns[1].Text, len(c.last().Last().Results)}, []any{"", len(want)})
		}
	})
}

func TestTextAboutACallStaysText(t *testing.T) {
	eachOf(t, []string{"openai-chat/qwen3:8b"}, func(c *talk) {
		staysText := func(asked, text string) {
			c.Messages, c.Memo = nil, nil
			c.script(say(text))
			message := c.send(asked).Message
			same(c.T, []any{message.Text, len(message.Calls)}, []any{text, 0})
		}
		for _, text := range []string{
			"You would write:\n" + lookAsTagged, lookAsTagged + " is how it looks.", "```\n" + lookAsTagged + "\n```", "`" + lookAsJSON + "`",
			"<think>" + lookAsTagged + "</think>No.", "<think>" + lookAsTagged, `{"name":"Ada","arguments":{}}`, `{"name":"look"}`, "[]", "{", "[1]",
			`{"name":"look","description":"Finds.","parameters":{}}`, "<tool_call>", "<function=look>", "[TOOL_CALLS] comes before [ARGS]{}",
		} {
			staysText("Hello.", text)
		}
		staysText("Say this back: "+strings.ReplaceAll(lookAsTagged, " ", "\n"), lookAsTagged)
		staysText(`{"page":"`+strings.ReplaceAll(lookAsTagged, `"`, `\"`)+`"}`, lookAsTagged)
		c.Tools = nil
		staysText("Hello.", lookAsTagged)
	})
}

func TestACallWrittenAsTextMeetsTheGate(t *testing.T) {
	eachOf(t, []string{"openai-chat/qwen3:8b"}, func(c *talk) {
		c.script(say(`<tool_call>{"name":"pay","arguments":{"amount":5}}</tool_call>`), say(`{"name":"look","arguments":{"id":1}}`), done)
		var ran ledger
		if _, err := clerk(c.T, &ran, agent.WithModel(c.model)).Run(c.Context(), input); err != nil {
			c.Fatal(err)
		}
		same(c.T, ran, ledger{`look{"id":1,"zone":"eu"}`})
		same(c.T, strings.HasPrefix(c.server.Requests()[1].Last().Results[0].Text, "Error: "), true)
	})
}

func TestAMessageAfterAResultIsTheUsersOwnTurn(t *testing.T) {
	each(t, func(c *talk) {
		c.script(call("look", `{"id":1}`), done, done)
		conversation := clerk(c.T, new(ledger), agent.WithModel(c.model)).Conversation(store.NewMemory(), "one")
		if _, err := conversation.Run(c.Context(), input); err != nil {
			c.Fatal(err)
		}
		if _, err := conversation.Send(c.Context(), "One more thing."); err != nil {
			c.Fatal(err)
		}
		if heard := c.last().Last(); heard.Results != nil || !strings.HasPrefix(heard.Text, "One more thing.") {
			c.Errorf("the model heard %+v", heard)
		}
	})
}
