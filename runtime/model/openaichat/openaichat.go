// Package openaichat runs models through the Chat Completions API, on OpenAI's official SDK. It also serves Ollama,
// vLLM, llama.cpp and others that speak it, with no key.
//
// It reads OPENAI_API_KEY, OPENAI_BASE_URL and the SDK's other variables.
package openaichat

import (
	"context"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/openaisdk"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// New returns a model, such as "gpt-5.5" or "qwen3:8b".
func New(name string, opts ...model.Option) (model.Model, error) {
	return Source(opts...).Open(context.Background(), name)
}

// Source opens the models named "openai-chat/...". They share one client.
func Source(opts ...model.Option) model.Source {
	newAPI := func(endpoint openaisdk.Endpoint) wire.API { return api{endpoint} }
	return openaisdk.Provider(runtime.OpenAIChat, "chat/completions", abilities, newAPI).Source(opts...)
}

// WithSDK passes options to the SDK's client.
func WithSDK(opts ...option.RequestOption) model.Option { return wire.WithSDK(opts...) }

// Tools returns tools for a loop of your own. Pass it walk.Tools, guide.Definitions or program.Definitions.
func Tools(definitions func(runtime.Provider) []runtime.Definition) []openai.ChatCompletionToolUnionParam {
	return openaisdk.Tools[openai.ChatCompletionToolUnionParam](definitions(runtime.OpenAIChat))
}

func abilities(name string, _ *model.Settings) model.Info {
	return model.Info{AllowList: openaisdk.IsHosted(name), ForcedChoice: true}
}

// api implements wire.API for one model.
type api struct{ openaisdk.Endpoint }
