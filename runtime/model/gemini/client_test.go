package gemini_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"cloud.google.com/go/auth"
	"google.golang.org/genai"

	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/gemini"
)

type fixedToken struct{}

func (fixedToken) Token(context.Context) (*auth.Token, error) {
	return &auth.Token{Value: "token"}, nil
}

// recordingServer answers every request, and sends its address and credentials on the channel.
func recordingServer(t *testing.T) (url string, requests chan string) {
	requests = make(chan string, 1)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		h := r.Header
		requests <- fmt.Sprint(r.Method, r.RequestURI, h["Content-Type"], h["X-Goog-Api-Key"], h["Authorization"],
			h["X-Goog-User-Project"], h["X-Team"], h["X-Server-Timeout"] != nil)
		_, _ = io.WriteString(w, `{"candidates":[{"finishReason":"STOP"}]}`)
	}))
	t.Cleanup(server.Close)
	return server.URL, requests
}

func TestRequestsAreAddressedAndSignedAsTheSDKsAre(t *testing.T) {
	t.Setenv("GOOGLE_GENAI_API_VERSION", "v1") // with none named, the defaults differ on purpose
	base, requests := recordingServer(t)
	credentials := auth.NewCredentials(&auth.CredentialsOptions{TokenProvider: fixedToken{}})
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	sent := func() string {
		select {
		case request := <-requests:
			return request
		default:
			return "nothing"
		}
	}
	for backend, config := range map[string]genai.ClientConfig{
		"Gemini API": {Backend: genai.BackendGeminiAPI, APIKey: "key"},
		"options":    {Backend: genai.BackendGeminiAPI, APIKey: "key", HTTPOptions: genai.HTTPOptions{APIVersion: "v9", Headers: http.Header{"x-team": {"a"}}}},
		"express":    {Backend: genai.BackendVertexAI, APIKey: "key"},
		"project":    {Backend: genai.BackendVertexAI, Project: "p", Location: "l", Credentials: credentials},
		"enterprise": {Backend: genai.BackendEnterprise, Project: "p", Location: "l", Credentials: credentials},
		"collection": {
			Backend: genai.BackendVertexAI, Project: "p", Location: "l", Credentials: credentials,
			HTTPOptions: genai.HTTPOptions{BaseURLResourceScope: genai.ResourceScopeCollection},
		},
	} {
		config.HTTPOptions.BaseURL = base + "/proxy/"
		sdk, err := genai.NewClient(ctx, new(config))
		if err != nil {
			t.Fatal(err)
		}
		for name, valid := range map[string]bool{
			"m": true, "models/m": true, "tunedModels/m": true, "meta/m": true, "publishers/meta/models/m": true,
			"projects/q/locations/k/endpoints/1": true, "m#1": true, "../m": false, "m?a=1": false,
		} {
			m, err := gemini.New(name, gemini.WithSDK(config))
			if err != nil {
				t.Fatal(err)
			}
			compare := func(stream func(model.Delta)) {
				want := sent()
				_, err := m.Generate(ctx, &model.Request{Messages: []model.Message{{Role: model.User, Text: "Hello."}}}, stream)
				if got := sent(); got != want || (err == nil) != valid {
					t.Errorf("%s, %s: sent %s with the error %v, and the SDK sent %s", backend, name, got, err, want)
				}
			}
			_, _ = sdk.Models.GenerateContent(ctx, name, genai.Text("Hello."), nil)
			compare(nil)
			for range sdk.Models.GenerateContentStream(ctx, name, genai.Text("Hello."), nil) {
				break
			}
			compare(func(model.Delta) {})
		}
	}
}
