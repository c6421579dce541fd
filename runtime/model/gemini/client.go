package gemini

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"net/http"
	"net/url"
	"os"
	"strings"
	"time"

	"google.golang.org/genai"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

// client posts requests with the back end, address and credentials that the SDK has worked out.
//
// The SDK's own methods cannot make the requests. They decode every reply into a map, which rounds a call's large
// integers and sorts its keys, and their errors lack the headers that say when to retry. Unlike the other providers'
// SDKs, this one has no method that takes or gives bytes.
type client struct{ config genai.ClientConfig }

func newClient(settings *model.Settings) (*client, error) {
	var config genai.ClientConfig
	for _, given := range wire.SDKValues[genai.ClientConfig](settings) {
		config = given
	}
	config.APIKey = cmp.Or(settings.APIKey, config.APIKey)
	config.HTTPOptions.BaseURL = cmp.Or(settings.BaseURL, config.HTTPOptions.BaseURL)
	config.HTTPClient = cmp.Or(settings.HTTPClient, config.HTTPClient)
	namesVersion := config.HTTPOptions.APIVersion != "" || os.Getenv("GOOGLE_GENAI_API_VERSION") != ""
	sdkMakesClient := config.HTTPClient == nil
	sdk, err := genai.NewClient(context.Background(), &config)
	if err != nil {
		// The SDK's errors go on to print the configuration, key and all.
		cause, _, _ := strings.Cut(err.Error(), ". ClientConfig:")
		if strings.HasPrefix(cause, "api key is required") {
			cause = "set GEMINI_API_KEY"
		}
		return nil, errors.New(cause)
	}
	config = sdk.ClientConfig()
	if !namesVersion && config.Backend == genai.BackendGeminiAPI {
		config.HTTPOptions.APIVersion = "v1beta" // the SDK's default, v1, lacks the -latest aliases and some previews
	}
	if sdkMakesClient {
		// The SDK's client would follow redirects. Its transport, if it has one, signs requests for Vertex AI.
		shared := *wire.HTTPClient(settings)
		shared.Transport = cmp.Or(config.HTTPClient.Transport, shared.Transport)
		config.HTTPClient = &shared
	}
	return &client{config}, nil
}

func (c *client) post(ctx context.Context, name string, body []byte, streamed bool) (*http.Response, error) {
	address, err := c.endpoint(name, streamed)
	if err != nil {
		return nil, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	for key, values := range c.config.HTTPOptions.Headers {
		request.Header[http.CanonicalHeaderKey(key)] = values
	}
	request.Header.Set("Content-Type", "application/json")
	if c.config.APIKey != "" {
		request.Header.Set("X-Goog-Api-Key", c.config.APIKey)
	}
	if deadline, ok := ctx.Deadline(); ok {
		request.Header.Set("X-Server-Timeout", fmt.Sprint(int64(math.Ceil(time.Until(deadline).Seconds()))))
	}
	return c.config.HTTPClient.Do(request)
}

// endpoint returns the address at which a model generates content. A test holds it equal to the SDK's.
func (c *client) endpoint(name string, streamed bool) (string, error) {
	if strings.ContainsAny(name, "?&") || strings.Contains(name, "..") {
		return "", errors.New(`a model's name cannot hold "?", "&" or ".."`)
	}
	base, err := url.Parse(c.config.HTTPOptions.BaseURL)
	if err != nil {
		return "", err
	}
	method, query := ":generateContent", ""
	if streamed {
		method, query = ":streamGenerateContent", "alt=sse"
	}
	address := base.JoinPath(c.config.HTTPOptions.APIVersion, c.resource(name)+method)
	address.RawQuery = query
	return address.String(), nil
}

// resource expands a model's name, which may be a whole or partial resource name already.
func (c *client) resource(name string) string {
	collection, rest, hasSlash := strings.Cut(name, "/")
	if c.config.Backend != genai.BackendVertexAI {
		if collection == "models" || collection == "tunedModels" {
			return name
		}
		return "models/" + name
	}
	switch {
	case !hasSlash:
		name = "publishers/google/models/" + name
	case collection == "projects":
		return name
	case collection != "publishers" && collection != "models":
		name = "publishers/" + collection + "/models/" + rest
	}
	if c.config.Project == "" || c.config.Location == "" || c.config.HTTPOptions.BaseURLResourceScope == genai.ResourceScopeCollection {
		return name
	}
	return "projects/" + c.config.Project + "/locations/" + c.config.Location + "/" + name
}
