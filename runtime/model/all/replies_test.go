package all_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
)

func TestDefinitionsAndArgumentsAreExact(t *testing.T) {
	each(t, func(c *talk) {
		c.script(call("look", bigID), say("Fertig: 完了 🌳"))
		same(c.T, c.send("Hello.").Message.Calls[0].Args, bigID)
		for _, tool := range c.Tools {
			c.wantSent(string(tool.Definition))
		}
		c.wantSent("total < 100 & it")
		same(c.T, c.send("").Message.Text, "Fertig: 完了 🌳")
		same(c.T, c.last().Turns[1].Calls[0].Args, bigID)
		same(c.T, c.last().Streamed, c.streamed)
	})
}

func TestParallelCallsAndThinkingAreEchoed(t *testing.T) {
	each(t, func(c *talk) {
		step := call("look", `{"id":1}`, "note", `{"text":"a"}`, "rare", `{}`)
		step.Text, step.Thinking = "One moment.", "Hmm, <hard>."
		c.script(step, step, say("So."), step, say("Done."))
		calls := c.send("Hello.").Message.Calls
		if c.streamed && c.name != "openai/gpt-4.1" && c.deltas[0].Kind != model.ThinkingDelta {
			c.Errorf("the stream begins with %+v", c.deltas[0])
		}
		c.sendMessage(model.Message{Text: "Go on.", Results: []model.Result{
			{ID: calls[0].ID, Name: "look", Text: "found"}, {ID: calls[1].ID, Name: "note", Text: "full", Failed: true}, {ID: calls[2].ID, Name: "rare"},
		}})
		heard := c.last().Last()
		if failed := heard.Results[1]; heard.Results[2].Text != "Go on." || heard.Results[0].Text != "found" || !failed.Failed && failed.Text != "Error: full" {
			c.Errorf("the model heard %+v", heard)
		}
		c.send("")
		c.send("More.")
		c.restart()
		c.send("")
		same(c.T, c.last().Turns[1].Text, "One moment.")
		if c.name != "openai/gpt-4.1" {
			c.wantSent("Hmm,")
		}
	})
}

// The other tests mean something only if the server notices these.
func TestServerRefusesEditsAndLostSignatures(t *testing.T) {
	for name, spoil := range map[string]func(*talk){
		"system":    func(c *talk) { c.System += "!" },
		"tools":     func(c *talk) { c.Tools = c.Tools[1:] },
		"message":   func(c *talk) { c.Messages[0].Text += "!" },
		"signature": func(c *talk) { c.Messages[1].Native = nil },
	} {
		t.Run(name, func(t *testing.T) {
			each(t, func(c *talk) {
				if c.name == "openai/gpt-4.1" {
					c.Skip("it does not reason, so nothing is signed")
				}
				c.script(call("rare", "{}"))
				c.send("Hello.")
				spoil(c)
				c.Memo = nil
				same(c.T, c.fail("turn 1").Status, http.StatusBadRequest)
				same(c.T, len(c.server.Refusals()), 1)
			})
		})
	}
}

func TestAnotherModelsHistoryIsSendable(t *testing.T) {
	each(t, func(c *talk) {
		foreign := &model.Native{Provider: "anthropic", Model: "other", Data: []byte(`[{"type":"thinking","signature":"x"}]`)}
		c.Messages = []model.Message{
			{Role: model.User, Text: " "}, {Role: model.Assistant}, {Role: model.User, Text: "bad \xff bytes"},
			{Role: model.Assistant, Native: foreign, Calls: []model.Call{
				{Name: "look", Args: `{"id":`}, {ID: "a", Name: "no such.tool", Args: "[]"}, {ID: "a", Args: ""}, {ID: "x:y", Name: "look", Args: bigID},
				{ID: strings.Repeat("x", 41), Name: "rare"},
			}},
		}
		repeated := modelserver.Reply{Calls: []model.Call{{ID: "a", Name: "rare", Args: "{}"}}}
		c.script(repeated, repeated, say(""), say(" "), say("Done."))
		for range 5 {
			c.send("")
		}
		c.wantSent("9007199254740993}", "bad \uFFFD bytes")
	})
}

func TestCutOffAndRefusal(t *testing.T) {
	each(t, func(c *talk) {
		cut := call("note", `{"text":"unfini`)
		if c.model.Info().Provider == runtime.Gemini {
			cut = say("unfini") // it sends calls whole or not at all
		}
		cut.Stop = model.CutOff
		c.script(cut, modelserver.Reply{Thinking: "Hm", Stop: model.CutOff}, modelserver.Reply{Text: "I will not.", Stop: model.Refusal})
		same(c.T, c.send("Hello.").Stop, model.CutOff)
		same(c.T, c.send("Shorter.").Stop, model.CutOff)
		refusal := c.send("Again.")
		same(c.T, []string{string(refusal.Stop), refusal.Message.Text}, []string{"refusal", "I will not."})
	})
}

func TestUsageShowsTheCache(t *testing.T) {
	each(t, func(c *talk) {
		c.System = strings.Repeat("Be brief. ", 500)
		c.script(modelserver.Reply{Text: "Hello there.", Thinking: "A greeting."}, say("Bye."))
		first := c.send("Hello.")
		same(c.T, first.Usage, c.last().Usage)
		same(c.T, []string{first.ID, first.Model}, []string{"reply_1", c.model.Info().Name})
		second := c.send("Bye.")
		same(c.T, second.Usage, c.last().Usage)
		if first.Usage.Reasoning == 0 || first.Usage.Input < 1000 || second.Usage.CacheRead != first.Usage.Input {
			c.Errorf("got %+v and then %+v", first.Usage, second.Usage)
		}
	})
}

func TestToolChoiceIsSentOnlyWhereItIsTaken(t *testing.T) {
	each(t, func(c *talk) {
		c.script(say("a"), say("b"), say("c"))
		info := c.model.Info()
		for _, allowed := range [][]string{{"look", "note"}, {}} {
			c.Allowed = allowed
			c.send("Hello.")
			if !info.AllowList {
				allowed = nil
			}
			same(c.T, c.last().Allowed, allowed)
		}
		c.Allowed, c.Force = nil, "note"
		c.send("Finish.")
		same(c.T, c.last().Forced == "note", info.ForcedChoice)
	})
}

func TestToolsComeAndGo(t *testing.T) {
	each(t, func(c *talk) {
		c.Tools = c.Tools[:3]
		c.Tools[0].Deferred, c.Tools[1].Deferred = true, true
		c.script(call("look", `{"id":2}`), say("Paid."), say("Again."))
		info := c.model.Info()
		for _, step := range []struct {
			message      model.Message
			exact, added string
		}{
			{model.Message{Text: "Hello.", Added: []string{"look", "undeclared"}}, "look note", "look note"},
			{model.Message{Added: []string{"pay"}, Removed: []string{"look"}}, "note pay", "look note pay"},
			{model.Message{Text: "More.", Added: []string{"look"}, Removed: []string{"pay"}}, "look note", "look note pay"},
		} {
			c.sendMessage(step.message)
			want := "look note pay"
			if info.RemovesTools {
				want = step.exact
			} else if info.AddsTools {
				want = step.added
			}
			same(c.T, strings.Join(slices.Sorted(slices.Values(c.last().InView)), " "), want)
		}
	})
}

func TestSamplingAndFields(t *testing.T) {
	each(t, func(c *talk) {
		want := map[runtime.Provider]struct {
			field string
			sent  []string
		}{
			runtime.OpenAI:     {"reasoning", []string{`"max_output_tokens":99`, `"store":false`, `"reasoning":{"a":1}`}},
			runtime.OpenAIChat: {"reasoning_effort", []string{`_tokens":99`, `"reasoning_effort":{"a":1}`}},
			runtime.Anthropic:  {"thinking", []string{`"max_tokens":99`, `"thinking":{"a":1}`}},
			runtime.Gemini:     {"generationConfig", []string{`"generationConfig":{"temperature":0,"maxOutputTokens":99,"a":1}`}},
		}[c.model.Info().Provider]
		c.model = open(c.T, c.name, c.server.URL, model.WithField(want.field, map[string]int{"a": 1}))
		c.Temperature, c.MaxTokens, c.Tools, c.System = new(0.0), 99, nil, ""
		c.script(say("Hi."), say("Hi."))
		c.send("Hello.")
		c.wantSent(want.sent...)
		takesNone := strings.Contains(c.name, "gpt-5") || strings.Contains(c.name, "claude")
		same(c.T, strings.Contains(string(c.last().Body), `"temperature":0,`), !takesNone)

		c.Fields = `{"` + want.field + `":{"b":2}}`
		c.send("Hello.")
		c.wantSent(`"a":1,"b":2}`)
	})
}

func TestAnthropicCacheMarks(t *testing.T) {
	each(t, func(c *talk) {
		if c.model.Info().Provider != runtime.Anthropic {
			c.Skip("the others cache by themselves")
		}
		marks := func() int { c.send("Hello."); return strings.Count(string(c.last().Body), "cache_control") }
		c.script(call(slices.Repeat([]string{"rare", "{}"}, 12)...), say("a"), say("b"), say("c"), say("d"))
		c.System = ""
		same(c.T, []int{marks(), marks(), marks()}, []int{2, 3, 2})

		c.model = open(c.T, c.name, c.server.URL, model.WithField("cache_control", nil))
		same(c.T, marks(), 0)
		c.MaxTokens = 64_000
		marks()
		same(c.T, c.last().Streamed, true)
	})
}

func TestAbilities(t *testing.T) {
	for name, want := range map[string]string{
		"openai/gpt-5.2": "allow force", "openai/gpt-5.4-mini": "add allow force", "openai/gpt-6-sol": "add allow force",
		"openai/gpt-5-2025-08-07": "allow force", "openai-chat/o3": "allow force", "openai-chat/gpt-oss:20b": "force",
		"anthropic/claude-opus-4-7": "force", "anthropic/claude-opus-4-20250514": "force", "anthropic/claude-sonnet-5": "force",
		"anthropic/claude-opus-4-8": "add remove force", "anthropic/claude-fable-5": "add remove force",
		"anthropic/claude-fable-5-1": "add remove", "anthropic/us.anthropic.claude-sonnet-5-5-v1:0": "add remove",
		"anthropic/claude-mythos-preview": "", "anthropic/alias": "", "gemini/gemini-2.5-pro": "allow force",
	} {
		info := open(t, name, "http://127.0.0.1").Info()
		var got []string
		for i, has := range []bool{info.AddsTools, info.RemovesTools, info.AllowList, info.ForcedChoice} {
			if has {
				got = append(got, []string{"add", "remove", "allow", "force"}[i])
			}
		}
		same(t, name+": "+strings.Join(got, " "), name+": "+want)
	}
	thinking := model.WithField("thinking", map[string]any{"type": "enabled"})
	same(t, open(t, "anthropic/claude-opus-4-7", "http://127.0.0.1", thinking).Info().ForcedChoice, false)
	adds := model.WithAbilities(func(info *model.Info) { info.AddsTools = true })
	same(t, open(t, "anthropic/alias", "http://127.0.0.1", adds).Info().AddsTools, true)
}
