// Package gemini runs Gemini models through generateContent. The official SDK works out the address and the credentials.
//
// It reads GEMINI_API_KEY or GOOGLE_API_KEY, GOOGLE_GEMINI_BASE_URL, and the SDK's variables for Vertex AI.
package gemini

import (
	"context"
	"net/http"

	"google.golang.org/genai"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// New returns a model, such as "gemini-3.8-flash".
func New(name string, opts ...model.Option) (model.Model, error) {
	return Source(opts...).Open(context.Background(), name)
}

// Source opens the models named "gemini/...". They share one client.
func Source(opts ...model.Option) model.Source {
	return wire.Provider[*client]{
		ID:              runtime.Gemini,
		SecretVariables: []string{"GEMINI_API_KEY", "GOOGLE_API_KEY", "GOOGLE_GEMINI_BASE_URL", "GOOGLE_VERTEX_BASE_URL"},
		NewClient:       newClient,
		Abilities:       func(string, *model.Settings) model.Info { return model.Info{AllowList: true, ForcedChoice: true} },
		// For an allow-list or a forced call, Gemini compiles the schemas into a grammar, whose size has a limit that is
		// not published. Its refusal may say only that an argument is invalid.
		Fallbacks: []wire.Fallback{wire.WithoutToolChoice()},
		NewModel: func(client *client, config *wire.Config) model.Model {
			return wire.Model{API: api{config, client}, Config: config}
		},
	}.Source(opts...)
}

// WithSDK gives the SDK's client its configuration, as for Vertex AI.
func WithSDK(config genai.ClientConfig) model.Option { return wire.WithSDK(config) }

// Tools returns the HTTPOptions of a GenerateContentConfig that declares tools, for a loop of your own. Pass it
// walk.Tools, guide.Definitions or program.Definitions. The config's Tools field would sort keys and round numbers.
func Tools(definitions func(runtime.Provider) []runtime.Definition) *genai.HTTPOptions {
	declarations := definitions(runtime.Gemini)
	return &genai.HTTPOptions{ExtrasRequestProvider: func(body map[string]any) map[string]any {
		if len(declarations) > 0 {
			others, _ := body["tools"].([]map[string]any)
			body["tools"] = append(others, map[string]any{"functionDeclarations": declarations})
		}
		return body
	}}
}

// api implements wire.API for one model.
type api struct {
	*wire.Config
	client *client
}

func (a api) Send(ctx context.Context, body []byte, streamed bool) (*http.Response, error) {
	return a.client.post(ctx, a.Name, body, streamed)
}
