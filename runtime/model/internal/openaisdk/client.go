// Package openaisdk holds what OpenAI's two APIs share.
package openaisdk

import (
	"bytes"
	"context"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"
	"github.com/openai/openai-go/v3/packages/param"
	"github.com/openai/openai-go/v3/packages/ssestream"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// Client posts to one path of the API.
type Client struct {
	sdk  openai.Client
	path string
}

// Dialect is what sets one of the two APIs apart.
type Dialect struct {
	Provider runtime.Provider
	Path     string
	Describe func(name string) model.Info
	NewAPI   func(*Client, *wire.Config) wire.API
}

// Source opens the dialect's models. They share one client.
func (d Dialect) Source(opts ...model.Option) model.Source {
	settings := model.NewSettings(opts...)
	connect := sync.OnceValues(func() (*Client, error) { return newClient(d.Path, settings) })
	return model.Source{Prefix: d.Provider.String(), Open: func(_ context.Context, name string) (model.Model, error) {
		client, err := connect()
		if err != nil {
			return nil, err
		}
		info := d.Describe(name)
		info.Name, info.Provider = name, d.Provider
		config, err := wire.NewConfig(info, settings, "OPENAI_API_KEY", "OPENAI_BASE_URL")
		if err != nil {
			return nil, err
		}
		return wire.Model{API: d.NewAPI(client, config), Config: config}, nil
	}}
}

// newClient reads the environment, and then the settings.
func newClient(path string, settings *model.Settings) (*Client, error) {
	own := wire.SDKValues[option.RequestOption](settings)
	opts := []option.RequestOption{option.WithHTTPClient(wire.HTTPClient(settings))}
	if os.Getenv("OPENAI_ADMIN_KEY") != "" {
		opts = append(opts, option.WithAdminAPIKey("")) // the SDK would send it in place of a missing key
	}
	base, hasBase := os.LookupEnv("OPENAI_BASE_URL")
	switch {
	case settings.BaseURL != "":
		// The environment's key is for the environment's server.
		opts = append(opts, option.WithBaseURL(settings.BaseURL), option.WithAPIKey(""))
	case base == "" && settings.APIKey == "" && os.Getenv("OPENAI_API_KEY") == "" && own == nil:
		return nil, errors.New("set OPENAI_API_KEY, or OPENAI_BASE_URL for a server that needs no key")
	case base == "" && hasBase:
		opts = append(opts, option.WithBaseURL("https://api.openai.com/v1/"))
	}
	if settings.APIKey != "" {
		opts = append(opts, option.WithAPIKey(settings.APIKey))
	}
	opts = append(append(opts, own...), option.WithMaxRetries(0))
	return &Client{openai.NewClient(opts...), path}, nil
}

// Send implements wire.API.
func (c *Client) Send(ctx context.Context, body []byte, _ bool) (response *http.Response, err error) {
	err = c.sdk.Post(ctx, c.path, body, &response)
	return response, err
}

// Events passes on the data of each event until read says that it was the last. It reports whether the stream
// came to a proper end.
func Events(response *http.Response, read func(data []byte) (last bool, err error)) (ended bool, err error) {
	decoder := ssestream.NewDecoder(response)
	for decoder.Next() {
		data := bytes.TrimSpace(decoder.Event().Data)
		if string(data) == "[DONE]" {
			return true, nil
		}
		if len(data) == 0 {
			continue
		}
		if last, err := read(data); last || err != nil {
			return last, err
		}
	}
	return false, decoder.Err()
}

// IsOwn reports whether a name is of one of OpenAI's hosted models.
func IsOwn(name string) bool {
	name = strings.TrimPrefix(name, "ft:")
	return strings.HasPrefix(name, "gpt-") && wire.Version(name, "gpt-") > 0 ||
		strings.HasPrefix(name, "o") && wire.Version(name, "o") > 0
}

// Tools wraps definitions in one of the SDK's types, which then sends them as they are.
func Tools[T param.ParamStruct, P param.InferPtr[T]](definitions []runtime.Definition) (tools []T) {
	for _, definition := range definitions {
		tools = append(tools, param.Override[T, P](definition))
	}
	return tools
}
