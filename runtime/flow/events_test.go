package flow_test

import (
	"context"
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/dendronc/dendron/internal/testkit/golden"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
)

func flowOf(t *testing.T, source string, opts ...flow.Option) *flow.Flow[any, json.RawMessage] {
	t.Helper()
	return flow.New[any, json.RawMessage](compile(t, timed+source), "f", timedHandlers(), opts...)
}

func TestEvents(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		model := agenttest.Script(agenttest.Call("wait", `{"seconds": 1}`), agenttest.Say("Done waiting."))
		f := flowOf(t, `
			agent helper(task: string) { model "openai/any"; tools wait }
			flow f() -> json {
				/// Asks for help.
				answer = helper(task: "wait")
				off = pay() disabled
				same = pay() after answer bypass answer
				pick = route {
					when same == "" -> { never = pay() }
					else -> flaky() retries 1 backoff 1s on error -> err
				}
				sent = refund(amount: 99) after pick on error -> nil
				return {answer: answer}
			}`, flow.WithAgents(agent.WithModel(model)))
		var lines []byte
		for event, err := range f.Stream(t.Context(), nil) {
			if err != nil {
				t.Fatal(err)
			}
			line, _ := event.MarshalJSON()
			lines = append(append(lines, line...), '\n')
		}
		golden.Check(t, "testdata/events.jsonl", lines)
	})
}

func TestStreamEndsWithTheError(t *testing.T) {
	for _, input := range []string{`{"n":1}`, `{}`} {
		var last flow.Event
		var lastErr error
		for last, lastErr = range flowOf(t, `flow f(n: int) { decline() }`).Stream(t.Context(), json.RawMessage(input)) { //nolint:revive // only the last matters
		}
		if last.Type != flow.WorkflowError || lastErr == nil || last.Error != lastErr.Error() {
			t.Errorf("%s ended with %v, %v", input, last, lastErr)
		}
	}
}

func TestLeavingAStreamCancelsTheRun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		start := time.Now()
		for event := range flowOf(t, `flow f() { a = wait(seconds: 1); wait(seconds: 9) }`).Stream(t.Context(), nil) {
			if event.Type == flow.NodeComplete {
				break
			}
		}
		if took := time.Since(start); took != time.Second {
			t.Errorf("took %v", took)
		}
	})
}

func TestReadersGetTheSameStream(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const reply = "A reply that comes in several pieces, to readers who come at different times."
		r := flowOf(t, `agent say() { model "openai/any" }; flow f() { a = wait(seconds: 1); return say() after a }`,
			flow.WithAgents(agent.WithModel(agenttest.Script(agenttest.Say(reply))))).Start(t.Context(), nil)
		var readers sync.WaitGroup
		for late := range 3 {
			readers.Go(func() {
				time.Sleep(time.Duration(late) * time.Second)
				var text strings.Builder
				for event := range r.Events(t.Context()) {
					text.WriteString(event.Text)
				}
				if text.String() != reply {
					t.Errorf("reader %d got %q", late, &text)
				}
			})
		}
		readers.Wait()
	})
}

func TestFeedIsBounded(t *testing.T) {
	feed := flow.NewFeed(100_000)
	for range 1000 {
		feed.Add(flow.Event{Type: flow.StreamChunk, Text: strings.Repeat("x", 1000)})
	}
	feed.Close()
	events := slices.Collect(feed.Events(t.Context()))
	if kept := len(events) - 1; events[0].Type != flow.EventsDropped || events[0].Dropped+kept != 1000 || kept > 100 || kept < 50 {
		t.Errorf("got %v and %d more", events[0], kept)
	}
}

func TestServerSentEvents(t *testing.T) {
	feed := flow.NewFeed(flow.DefaultFeedSize)
	get := func(ctx context.Context, last string) (int, string) {
		response, request := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, "/", nil)
		request.Header.Set("Last-Event-ID", last)
		feed.ServeHTTP(response, request)
		return response.Code, response.Body.String()
	}
	feed.Add(flow.Event{Type: flow.StreamChunk, Node: "a", Text: "one"})
	feed.Add(flow.Event{Type: flow.StreamChunk, Node: "a", Text: "two\n\ndata: x"})
	gone, cancel := context.WithTimeout(t.Context(), 10*time.Millisecond)
	defer cancel()
	get(gone, "") // returns when its client leaves, though the feed is open
	feed.Close()

	const want = "id: 2\nevent: stream_chunk\n" + `data: {"type":"stream_chunk","data":{"node_id":"a","chunk":"two\n\ndata: x"}}` + "\n\n"
	if _, body := get(t.Context(), "1"); body != want {
		t.Errorf("got %q", body)
	}
	for last, want := range map[string]int{"2": http.StatusNoContent, "x": http.StatusBadRequest, "-1": http.StatusBadRequest} {
		if code, _ := get(t.Context(), last); code != want {
			t.Errorf("after %q the status is %d, want %d", last, code, want)
		}
	}
}
