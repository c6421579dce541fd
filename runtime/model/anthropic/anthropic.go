// Package anthropic runs Claude models through the Messages API, on the official SDK.
//
// It reads ANTHROPIC_API_KEY, ANTHROPIC_BASE_URL and the SDK's other variables and profiles.
package anthropic

import (
	"context"
	"net/http"
	"slices"
	"strings"

	"github.com/anthropics/anthropic-sdk-go/v2"
	"github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/anthropics/anthropic-sdk-go/v2/packages/param"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// New returns a model, such as "claude-sonnet-5-5".
func New(name string, opts ...model.Option) (model.Model, error) {
	return Source(opts...).Open(context.Background(), name)
}

// Source opens the models named "anthropic/...". They share one client.
func Source(opts ...model.Option) model.Source {
	return wire.Provider[*anthropic.Client]{
		ID:              runtime.Anthropic,
		SecretVariables: []string{"ANTHROPIC_API_KEY", "ANTHROPIC_AUTH_TOKEN", "ANTHROPIC_BASE_URL"},
		NewClient:       newClient,
		Abilities:       abilities,
		Fallbacks:       fallbacks,
		NewModel:        func(client *anthropic.Client, config *wire.Config) model.Model { return claude{config, client} },
	}.Source(opts...)
}

// WithSDK passes options to the SDK's client.
func WithSDK(opts ...option.RequestOption) model.Option { return wire.WithSDK(opts...) }

// Tools returns tools for a loop of your own. Pass it walk.Tools, guide.Definitions or program.Definitions.
func Tools(definitions func(runtime.Provider) []runtime.Definition) (tools []anthropic.ToolUnionParam) {
	for _, definition := range definitions(runtime.Anthropic) {
		tools = append(tools, param.Override[anthropic.ToolUnionParam](definition))
	}
	return tools
}

func newClient(settings *model.Settings) (*anthropic.Client, error) {
	// The agent has a span for each request already.
	opts := []option.RequestOption{option.WithHTTPClient(wire.HTTPClient(settings)), option.WithoutOpenTelemetry()}
	if settings.BaseURL != "" {
		opts = append(opts, option.WithBaseURL(settings.BaseURL))
	}
	if settings.APIKey != "" {
		opts = append(opts, option.WithAPIKey(settings.APIKey))
	}
	opts = append(opts, wire.SDKValues[option.RequestOption](settings)...)
	client := anthropic.NewClient(append(opts, option.WithMaxRetries(0))...)
	return &client, nil
}

// abilities goes by the family and version in a name. An unknown model gets none, so that no request to it is refused.
func abilities(name string, settings *model.Settings) model.Info {
	var info model.Info
	for _, family := range []struct {
		name                    string
		changesTools, notForced int // the first version that can change tools, and the first that refuses a forced call
	}{
		{"opus-", 408, 505}, {"sonnet-", 505, 505}, {"haiku-", 505, 505}, {"fable-", 500, 501}, {"mythos-", 500, 501},
	} {
		if version := wire.Version(name, family.name); version > 0 {
			info.AddsTools, info.ForcedChoice = version >= family.changesTools, version < family.notForced
		}
	}
	info.RemovesTools = info.AddsTools
	info.ForcedChoice = (info.ForcedChoice || strings.Contains(name, "claude-3")) && settings.Fields["thinking"] == nil
	return info
}

var fallbacks = []wire.Fallback{
	// All strict tools are compiled into one grammar, whose size has a limit that is not published.
	{Form: wire.NotStrict, Words: []string{"grammar", "too complex", "strict"}, Changes: func(r *wire.Request) bool {
		return slices.ContainsFunc(r.Tools, func(tool model.Tool) bool { return strings.HasSuffix(string(tool.Definition), strictEnding) })
	}},
	// Bedrock and Vertex AI have refused a mark at the top level.
	{Form: wire.MarksInBlocks, Words: []string{"cache_control"}, Changes: func(r *wire.Request) bool { return cacheMark(r) != "" }},
	wire.WithoutToolChoice("tool_choice", "tool choice"),
}

// claude makes a wire.Model for each request, since a request that changes tools needs the beta endpoint.
type claude struct {
	config *wire.Config
	client *anthropic.Client
}

func (c claude) Info() model.Info { return c.config.Info }

func (c claude) Generate(ctx context.Context, request *model.Request, stream func(model.Delta)) (*model.Reply, error) {
	if stream == nil && request.MaxTokens > maxUnstreamedTokens {
		stream = func(model.Delta) {}
	}
	a := api{c.config, c.client, c.config.AddsTools && changesTools(request)}
	return wire.Model{API: a, Config: c.config}.Generate(ctx, request, stream)
}

// api implements wire.API for one request.
type api struct {
	*wire.Config
	client       *anthropic.Client
	changesTools bool
}

func (a api) Send(ctx context.Context, body []byte, _ bool) (response *http.Response, err error) {
	if a.changesTools {
		beta := option.WithHeaderAdd("anthropic-beta", anthropic.AnthropicBetaMidConversationToolChanges2026_07_01)
		err = a.client.Post(ctx, "v1/messages?beta=true", body, &response, beta)
	} else {
		err = a.client.Post(ctx, "v1/messages", body, &response)
	}
	return response, err
}
