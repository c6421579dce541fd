package all_test

import (
	"strings"
	"testing"

	anthropicsdk "github.com/anthropics/anthropic-sdk-go/v2"
	openaisdk "github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/responses"
	"google.golang.org/genai"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime/model/anthropic"
	"github.com/dendronc/dendron/runtime/model/gemini"
	"github.com/dendronc/dendron/runtime/model/openai"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

func TestToolsForALoopOfYourOwn(t *testing.T) {
	server := modelserver.Start(t, func(*modelserver.Request) modelserver.Reply { return say("Hi.") })
	setEnv(t, server)
	ctx := t.Context()
	check := func(_ any, err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	walk, err := compile(t).Start("desk", nil, new(ledger))
	check(walk, err)

	openaiClient := openaisdk.NewClient()
	check(openaiClient.Responses.New(ctx, responses.ResponseNewParams{
		Model: "gpt-4.1",
		Tools: openai.Tools(walk.Tools),
		Input: responses.ResponseNewParamsInputUnion{OfInputItemList: responses.ResponseInputParam{responses.ResponseInputItemParamOfMessage("Hello.", "user")}},
	}))
	check(openaiClient.Chat.Completions.New(ctx, openaisdk.ChatCompletionNewParams{
		Model:    "gpt-4.1",
		Tools:    openaichat.Tools(walk.Tools),
		Messages: []openaisdk.ChatCompletionMessageParamUnion{openaisdk.UserMessage("Hello.")},
	}))

	anthropicClient := anthropicsdk.NewClient()
	params := anthropicsdk.MessageNewParams{Model: "claude-opus-5-5", MaxTokens: 1024}
	params.Tools = anthropic.Tools(walk.Tools)
	params.Messages = append(params.Messages, anthropicsdk.NewUserMessage(anthropicsdk.NewTextBlock("Hello.")))
	check(anthropicClient.Messages.New(ctx, params))

	geminiClient, err := genai.NewClient(ctx, nil)
	check(geminiClient, err)
	config := &genai.GenerateContentConfig{HTTPOptions: gemini.Tools(walk.Tools)}
	check(geminiClient.Models.GenerateContent(ctx, "gemini-3.8-flash", genai.Text("Hello."), config))

	for _, request := range server.Requests() {
		same(t, request.InView, []string{"look", "note"})
		body := string(request.Body)
		if zone := strings.Index(body, `"zone":`); zone > strings.Index(body, `"id":`) || zone < 0 || !strings.Contains(body, "9007199254740993") {
			t.Errorf("%s was sent %s", request.Provider, body)
		}
	}
}
