package all_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"time"

	"google.golang.org/genai"

	"github.com/dendronc/dendron/internal/testkit/modelserver"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/gemini"
)

func TestRetries(t *testing.T) {
	each(t, func(c *talk) {
		busy := modelserver.Reply{Status: http.StatusTooManyRequests, Text: "Slow down.", RetryAfter: "0.015"}
		down := modelserver.Reply{Status: 529, Text: "Overloaded."}
		c.script(busy, down, say("Hi."), down, down, down, modelserver.Reply{Status: http.StatusNotFound, Text: "No such model."})
		start := time.Now()
		c.send("Hello.")
		if time.Since(start) < 15*time.Millisecond {
			c.Error("it did not wait")
		}
		requests := c.server.Requests()
		same(c.T, string(requests[2].Body), string(requests[0].Body))
		same(c.T, c.fail(c.name+": status 529: Overloaded.").Attempts, 3)
		failure := c.fail("No such model.")
		same(c.T, []any{failure.Attempts, failure.Transient, failure.RequestID}, []any{1, false, "req_7"})
	})
}

func TestLongRetryAfterFailsAtOnce(t *testing.T) {
	each(t, func(c *talk) {
		for _, after := range []string{"3600", "1e300", time.Now().Add(time.Hour).UTC().Format(http.TimeFormat)} {
			c.script(modelserver.Reply{Status: http.StatusTooManyRequests, RetryAfter: after})
			if failure := c.fail("retry after"); failure.Attempts != 1 || failure.RetryAfter < 59*time.Minute {
				c.Errorf("got %+v", failure)
			}
		}
	})
}

func TestBrokenRepliesAreAskedForAgain(t *testing.T) {
	each(t, func(c *talk) {
		for _, fault := range []modelserver.Fault{modelserver.Reset, modelserver.Truncate, modelserver.ErrorEvent} {
			broken := call("pay", `{"amount":1000000}`)
			broken.Text, broken.Fault = "This reply will not reach its end.", fault
			c.script(broken, say("Whole."), broken, broken, broken)
			reply := c.send("Hello.")
			same(c.T, []any{reply.Message.Text, len(reply.Message.Calls)}, []any{"Whole.", 0})
			same(c.T, slices.Contains(c.deltas, model.Delta{Kind: model.Restart}), c.streamed)
			same(c.T, c.fail("3 attempts").Transient, true)
		}
	})
}

func TestStalls(t *testing.T) {
	each(t, func(c *talk) {
		for _, fault := range []modelserver.Fault{modelserver.Silence, modelserver.Stall} {
			server := modelserver.Start(c.T, func(*modelserver.Request) modelserver.Reply {
				return modelserver.Reply{Text: "This reply hangs.", Fault: fault}
			})
			c.model = open(c.T, c.name, server.URL, model.WithStallTimeout(10*time.Millisecond), model.WithRetries(1, 0))
			same(c.T, c.fail("sent nothing for 10ms").Attempts, 2)
		}
	})
}

func TestCancellation(t *testing.T) {
	each(t, func(c *talk) {
		ctx, cancel := context.WithCancel(c.Context())
		defer cancel()
		c.server.Respond = func(*modelserver.Request) modelserver.Reply {
			cancel()
			return modelserver.Reply{Text: "Never.", Fault: modelserver.Stall}
		}
		c.Messages = []model.Message{{Role: model.User, Text: "Hello."}}
		if _, err := c.model.Generate(ctx, &c.Request, nil); !errors.Is(err, context.Canceled) {
			c.Errorf("got %v", err)
		}
		same(c.T, len(c.server.Requests()), 1)
	})
}

func TestKeysStayOutOfErrors(t *testing.T) {
	const secret = "sk-not-for-your-eyes"
	each(t, func(c *talk) {
		check := func(err error) {
			if text := fmt.Sprintf("%v %#v", err, err); err == nil || strings.Contains(text, secret) {
				c.Errorf("got %s", text)
			}
		}
		c.model = open(c.T, c.name, c.server.URL, model.WithAPIKey(secret))
		check(c.fail("Incorrect API key provided: [redacted]"))

		c.model = open(c.T, c.name, strings.Replace(c.server.URL, "//", "//me:"+secret+"@", 1)+"/%zz")
		_, err := c.try(model.Message{Text: "Hello."})
		check(err)

		c.model = open(c.T, c.name, serve(c.T, func(w http.ResponseWriter, r *http.Request) {
			http.Redirect(w, r, c.server.URL+r.URL.RequestURI(), http.StatusTemporaryRedirect)
		}))
		same(c.T, c.fail("redirects").Attempts, 1)
		same(c.T, len(c.server.Requests()), 0)

		if c.model.Info().Provider == runtime.Gemini {
			_, err = gemini.New("m", model.WithAPIKey(secret), gemini.WithSDK(genai.ClientConfig{Backend: genai.BackendGeminiAPI, Project: "p"}))
			check(err)
		}
	})
}

func TestOnlyCredentialsAreMaskedInErrors(t *testing.T) {
	each(t, func(c *talk) {
		address := serve(c.T, func(w http.ResponseWriter, _ *http.Request) {
			http.Error(w, `northwind may not use pass-w0rd, sk/a+b1, sk\/a+b1 or sk%2Fa%2Bb1`, http.StatusUnauthorized)
		})
		c.model = open(c.T, c.name, strings.Replace(address, "//", "//northwind:pass-w0rd@", 1), model.WithAPIKey("sk/a+b1"))
		_ = c.fail("northwind may not use [redacted], [redacted], [redacted] or [redacted]")
	})
}

func serve(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func canned(t *testing.T, status int, body string) string {
	return serve(t, func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if strings.HasPrefix(body, "data:") {
			w.Header().Set("Content-Type", "text/event-stream; charset=utf-8")
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	})
}

func TestErrorBodies(t *testing.T) {
	each(t, func(c *talk) {
		for _, test := range []struct {
			status     int
			body, want string
			attempts   int
		}{
			{502, "<html>\nBad gateway</html>", "<html> Bad gateway</html>", 3},
			{503, "", "Service Unavailable", 3},
			{404, `{"error":"model not found"}`, "model not found", 1},
			{429, `{"error":{"message":"Pay up.","code":"insufficient_quota"}}`, "Pay up. (insufficient_quota)", 1},
			{429, `{"error":{"message":"Wait.","details":[{"retryDelay":"34s"}]}}`, "retry after 34s", 1},
			{200, `{"type":"error","error":{"message":"Too long.","code":400}}`, "Too long.", 1},
			{429, `{"error":{"message":"Pay up.","code":"credit_balance_exhausted"}}`, "Pay up.", 1},
			{200, `{"status":"failed","error":{"message":"Flagged.","code":"bio_policy"}}`, "Flagged. (bio_policy)", 1},
			{400, `{"error":{"message":"Provider returned error","metadata":{"raw":"No signature."}}}`, "error: No signature.", 1},
			{200, "{}", "ends too soon", 3},
			{200, "<html>", "cannot be read", 3},
		} {
			c.model = open(c.T, c.name, canned(c.T, test.status, test.body))
			same(c.T, c.fail(test.want).Attempts, test.attempts)
		}
		c.model = open(c.T, c.name, serve(c.T, func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }))
		same(c.T, c.fail("cannot reach 127.0.0.1").Attempts, 3)
		c.model = open(c.T, c.name, strings.TrimPrefix(c.server.URL, "http://"))
		same(c.T, c.fail("base URL").Attempts, 1)
	})
}

func TestGeminiErrorOutsideAnEvent(t *testing.T) {
	body := "data: {}\n\n{\n  \"error\": {\n    \"code\": 400,\n    \"message\": \"Too long.\"\n  }\n}\n"
	c := &talk{T: t, streamed: true, model: open(t, "gemini/m", canned(t, http.StatusOK, body))}
	same(t, c.fail("Too long.").Attempts, 1)
}

func TestOddReplies(t *testing.T) {
	chunk := func(calls string) string { return `data: {"choices":[{"delta":{"tool_calls":[` + calls + "]}}]}\n\n" }
	const end = `data: {"choices":[{"delta":{},"finish_reason":"stop"}]}` + "\n\n"
	two := []model.Call{{Name: "a", Args: bigID}, {Name: "b", Args: "{}"}}
	for _, test := range []struct {
		name, body string
		calls      []model.Call
		stop       model.Stop
	}{
		{"openai-chat/m", `{"choices":[{"message":{"tool_calls":[{"function":{"name":"a","arguments":` + bigID + `}},{"function":{"name":"b"}}]}}]}`, two, ""},
		{"openai-chat/m", chunk(`{"function":{"name":"a","arguments":`+bigID+`}}`) + chunk(`{"function":{"name":"b","arguments":"{}"}}`) + end, two, ""},
		{"openai-chat/m", chunk(`{"function":{"name":"a"}},{"index":1,"function":{"name":"b"}}`) + chunk(`{"function":{"arguments":`+bigID+`}}`) + end, two, ""},
		{"openai-chat/m", `{"choices":[{"message":{},"finish_reason":"content_filter"}]}`, nil, model.Refusal},
		{"openai/m", `{"status":"incomplete","incomplete_details":{"reason":"content_filter"}}`, nil, model.Refusal},
		{"openai/m", `data: {"type":"response.completed","response":{"status":"completed","output":[{"type":"function_call","name":"b"}]}}` + "\n\n", two[1:], ""},
		{"anthropic/m", `{"content":[],"stop_reason":"model_context_window_exceeded"}`, nil, model.CutOff},
		{"gemini/m", `{"promptFeedback":{"blockReason":"SAFETY"}}`, nil, model.Refusal},
		{"gemini/m", `{"candidates":[{"finishReason":"MALFORMED_FUNCTION_CALL"}]}`, nil, ""},
		{"gemini/m", `{"candidates":[{"content":{"parts":[{"functionCall":{"name":"b"}}]},"finishReason":"STOP"}]}`, two[1:], ""},
	} {
		c := &talk{T: t, streamed: true, model: open(t, test.name, canned(t, http.StatusOK, test.body))}
		reply := c.send("Hello.")
		same(t, []any{test.body, reply.Message.Calls, reply.Stop}, []any{test.body, test.calls, test.stop})
	}
}

func TestMalformedRequestsAreNotSent(t *testing.T) {
	m := open(t, names[0], modelserver.Start(t, nil).URL)
	user, calling := model.Message{Role: model.User}, model.Message{Role: model.Assistant, Calls: make([]model.Call, 1)}
	for want, messages := range map[string][]model.Message{"begin and end": nil, "alternate": {user, user, user}, "0 results for 1": {user, calling, user}} {
		if _, err := m.Generate(t.Context(), &model.Request{Messages: messages}, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
