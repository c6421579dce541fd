// Package openaichat runs models through the Chat Completions API, on OpenAI's official SDK. It also serves Ollama,
// vLLM, llama.cpp and others that speak it, with no key.
//
// It reads OPENAI_API_KEY, OPENAI_BASE_URL and the SDK's other variables.
package openaichat

import (
	"context"
	"sync"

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
	settings := model.NewSettings(opts...)
	connect := sync.OnceValues(func() (*openaisdk.Client, error) { return openaisdk.NewClient("chat/completions", settings) })
	return model.Source{Prefix: runtime.OpenAIChat.String(), Open: func(_ context.Context, name string) (model.Model, error) {
		client, err := connect()
		if err != nil {
			return nil, err
		}
		config, err := openaisdk.NewConfig(model.Info{
			Name: name, Provider: runtime.OpenAIChat, AllowList: openaisdk.IsOwn(name), ForcedChoice: true,
		}, settings)
		if err != nil {
			return nil, err
		}
		return wire.Model{API: api{client, config}, Config: config}, nil
	}}
}

// WithSDK passes options to the SDK's client.
func WithSDK(opts ...option.RequestOption) model.Option { return wire.WithSDK(opts...) }

// Tools returns tools for a loop of your own. Pass it walk.Tools, guide.Definitions or program.Definitions.
func Tools(definitions func(runtime.Provider) []runtime.Definition) []openai.ChatCompletionToolUnionParam {
	return openaisdk.Tools[openai.ChatCompletionToolUnionParam](definitions(runtime.OpenAIChat))
}

type api struct {
	*openaisdk.Client
	*wire.Config
}
