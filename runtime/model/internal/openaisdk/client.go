// Package openaisdk holds what OpenAI's two APIs share: the SDK's client, posting a request, and reading a stream.
// It is a module of its own so that the root module does not require the SDK.
package openaisdk

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// Endpoint is one model behind one of the two APIs. It is the sending part of a wire.API.
type Endpoint struct {
	*wire.Config
	client *openai.Client
	path   string
}

// Send implements wire.API.
func (e Endpoint) Send(ctx context.Context, body []byte, _ bool) (response *http.Response, err error) {
	err = e.client.Post(ctx, e.path, body, &response)
	return response, err
}

// Provider describes the API that is served at a path below the base URL.
func Provider(id runtime.Provider, path string, abilities wire.Abilities, newAPI func(Endpoint) wire.API) wire.Provider[*openai.Client] {
	return wire.Provider[*openai.Client]{
		ID:              id,
		SecretVariables: []string{"OPENAI_API_KEY", "OPENAI_BASE_URL"},
		NewClient:       newClient,
		Abilities:       abilities,
		Fallbacks:       fallbacks(id),
		NewModel: func(client *openai.Client, config *wire.Config) model.Model {
			return wire.Model{API: newAPI(Endpoint{config, client, path}), Config: config}
		},
	}
}

// newClient configures the SDK from the environment and from the settings, which take precedence.
func newClient(settings *model.Settings) (*openai.Client, error) {
	given := wire.SDKValues[option.RequestOption](settings)
	opts := []option.RequestOption{option.WithHTTPClient(wire.HTTPClient(settings))}
	if os.Getenv("OPENAI_ADMIN_KEY") != "" {
		opts = append(opts, option.WithAdminAPIKey("")) // the SDK would send it in place of a missing key
	}
	base, hasBase := os.LookupEnv("OPENAI_BASE_URL")
	switch {
	case settings.BaseURL != "":
		// The environment's key is for the environment's server.
		opts = append(opts, option.WithBaseURL(settings.BaseURL), option.WithAPIKey(""))
	case base == "" && settings.APIKey == "" && os.Getenv("OPENAI_API_KEY") == "" && given == nil:
		return nil, errors.New("set OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key")
	case base == "" && hasBase:
		opts = append(opts, option.WithBaseURL("https://api.openai.com/v1/"))
	}
	if settings.APIKey != "" {
		opts = append(opts, option.WithAPIKey(settings.APIKey))
	}
	opts = append(append(opts, given...), option.WithMaxRetries(0))
	return new(openai.NewClient(opts...)), nil
}

// Events gives read the data of each event, until the stream ends, or read fails or says that an event was the last.
func Events(response *http.Response, read func(data []byte) (last bool, err error)) error {
	decoder := ssestream.NewDecoder(response)
	for decoder.Next() {
		data := bytes.TrimSpace(decoder.Event().Data)
		if string(data) == "[DONE]" {
			return nil
		}
		if len(data) == 0 {
			continue
		}
		if last, err := read(data); last || err != nil {
			return err
		}
	}
	return decoder.Err()
}

// IsHosted reports whether a name is of one of OpenAI's hosted models.
func IsHosted(name string) bool {
	name = strings.TrimPrefix(name, "ft:")
	return strings.HasPrefix(name, "gpt-") && wire.Version(name, "gpt-") > 0 ||
		strings.HasPrefix(name, "o") && wire.Version(name, "o") > 0
}

// Tools wraps definitions in one of the SDK's types, which then sends them as they are.
func Tools[T param.ParamStruct, P param.InferPtr[T]](definitions []runtime.Definition) []T {
	return lists.Map(definitions, func(definition runtime.Definition) T { return param.Override[T, P](definition) })
}
