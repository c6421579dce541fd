package gemini

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"google.golang.org/genai"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/internal/wire"
)

func newClient(settings *model.Settings) (*genai.Client, error) {
	var config genai.ClientConfig
	for _, own := range wire.SDKValues[genai.ClientConfig](settings) {
		config = own
	}
	config.APIKey = cmp.Or(settings.APIKey, config.APIKey)
	config.HTTPOptions.BaseURL = cmp.Or(settings.BaseURL, config.HTTPOptions.BaseURL)
	config.HTTPOptions.RetryOptions, config.HTTPOptions.Timeout = nil, nil
	// With no client given, the SDK makes one that signs requests for Vertex AI.
	own := cmp.Or(settings.HTTPClient, config.HTTPClient)
	if own != nil {
		config.HTTPClient = &http.Client{}
	}
	client, err := genai.NewClient(context.Background(), &config)
	if err != nil {
		// The SDK's errors go on to print the configuration, key and all.
		cause, _, _ := strings.Cut(err.Error(), ". ClientConfig:")
		if strings.HasPrefix(cause, "api key is required") {
			cause = "set GEMINI_API_KEY"
		}
		return nil, errors.New(cause)
	}
	sdkClient := client.ClientConfig().HTTPClient
	if own == nil {
		own = new(*wire.HTTPClient(settings))
		own.Transport = cmp.Or(sdkClient.Transport, own.Transport)
	}
	*sdkClient = http.Client{Transport: relay{own}}
	return client, nil
}

// exchange is one request and its response, which travel beside the SDK in the context.
type exchange struct {
	body     []byte
	response *http.Response
}

type exchangeKey struct{}

// relay sends the SDK's request with the exchange's body, and keeps the response for the exchange. The SDK has no
// other way to take or give bytes: it reads all JSON into maps, which rounds a call's large integers.
type relay struct{ client *http.Client }

func (r relay) RoundTrip(request *http.Request) (*http.Response, error) {
	e := request.Context().Value(exchangeKey{}).(*exchange)
	_ = request.Body.Close()
	whole, err := http.NewRequestWithContext(request.Context(), request.Method, request.URL.String(), bytes.NewReader(e.body))
	if err != nil {
		return nil, err
	}
	whole.Header = request.Header
	e.response, err = r.client.Do(whole)
	if err != nil {
		return nil, err
	}
	return &http.Response{StatusCode: http.StatusOK, Body: io.NopCloser(strings.NewReader(""))}, nil
}

func (a api) Send(ctx context.Context, body []byte, streamed bool) (_ *http.Response, err error) {
	e := &exchange{body: body}
	ctx = context.WithValue(ctx, exchangeKey{}, e)
	if streamed {
		for _, streamErr := range a.client.Models.GenerateContentStream(ctx, a.Name, genai.Text(""), nil) {
			err = streamErr
		}
	} else {
		_, err = a.client.Models.GenerateContent(ctx, a.Name, genai.Text(""), nil)
	}
	return e.response, err
}
