// Package openai runs models through OpenAI's Responses API, on the official SDK.
//
// It reads OPENAI_API_KEY, OPENAI_BASE_URL and the SDK's other variables. OpenAI is asked to store nothing:
// reasoning travels encrypted, with the conversation.
package openai

import (
	"context"

	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/responses"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/openaisdk"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// New returns a model, such as "gpt-5.5".
func New(name string, opts ...model.Option) (model.Model, error) {
	return Source(opts...).Open(context.Background(), name)
}

// Source opens the models named "openai/...". They share one client.
func Source(opts ...model.Option) model.Source {
	newAPI := func(endpoint openaisdk.Endpoint) wire.API { return api{endpoint} }
	return openaisdk.Provider(runtime.OpenAI, "responses", abilities, newAPI).Source(opts...)
}

// WithSDK passes options to the SDK's client.
func WithSDK(opts ...option.RequestOption) model.Option { return wire.WithSDK(opts...) }

// Tools returns tools for a loop of your own. Pass it walk.Tools, guide.Definitions or program.Definitions.
func Tools(definitions func(runtime.Provider) []runtime.Definition) []responses.ToolUnionParam {
	return openaisdk.Tools[responses.ToolUnionParam](definitions(runtime.OpenAI))
}

func abilities(name string, _ *model.Settings) model.Info {
	return model.Info{AddsTools: wire.Version(name, "gpt-") >= 504, AllowList: true, ForcedChoice: true}
}

// api implements wire.API for one model.
type api struct{ openaisdk.Endpoint }
