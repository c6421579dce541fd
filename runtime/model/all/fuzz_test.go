package all_test

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime/model"
)

type transport func(*http.Request) (*http.Response, error)

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) { return t(request) }

// No response may cause a panic, and any reply that is accepted can be stored and sent back.
func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		`{"status":"completed","output":[{"type":"reasoning","encrypted_content":"x"},null,{"type":"function_call","name":"a","arguments":"{}"}]}`,
		`{"type":"response.output_item.added","item":{"type":"function_call"}}` + "\n" + `{"type":"response.completed","response":{"output":[]}}`,
		`{"choices":[{"delta":{"reasoning":"a","tool_calls":[{"extra_content":{"a":1},"function":{"name":"a"}}]},"finish_reason":"stop"}]}`,
		`{"content":[{"type":"tool_use","input":3},{"type":"text","text":4},null],"stop_reason":"x"}`,
		`{"type":"content_block_start","content_block":{}}` + "\n" + `{"type":"content_block_delta","delta":{"text":"a"}}` + "\n" + `{"type":"message_stop"}`,
		`{"candidates":[{"content":{"parts":[{"functionCall":{"args":[]}},{"functionCall":{}},1]},"finishReason":"STOP"}]}`,
		`{"error":{"code":{},"details":[1]}}`,
	} {
		f.Add(seed, true)
		f.Add(seed, false)
	}
	f.Fuzz(func(t *testing.T, body string, streamed bool) {
		header := http.Header{}
		if streamed {
			header.Set("Content-Type", "text/event-stream")
			body = "data: " + strings.ReplaceAll(body, "\n", "\n\ndata: ") + "\n\n"
		}
		client := &http.Client{Transport: transport(func(request *http.Request) (*http.Response, error) {
			if sent, _ := io.ReadAll(request.Body); !json.Valid(sent) {
				t.Errorf("sent %s", sent)
			}
			return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(strings.NewReader(body))}, nil
		})}
		for _, name := range []string{"openai/m", "openai-chat/m", "anthropic/m", "gemini/m"} {
			c := &talk{T: t, streamed: streamed, model: open(t, name, "http://127.0.0.1", model.WithHTTPClient(client), model.WithRetries(0, 0))}
			if _, err := c.try(model.Message{Text: "Hello."}); err == nil {
				c.restart()
				c.send("Again.")
			}
		}
	})
}
