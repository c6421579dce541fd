package host_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"reflect"
	"regexp"
	"sync/atomic"
	"testing"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
)

const closing = `package bank
api bank { url env("DENDRON_TEST_BANK") }
tool account() -> { open: bool, pin: string } { via bank "GET /account"; readonly }
tool close() { via bank "POST /close" }
tool notify(pin: string) { via bank "POST /notify/{pin}" }

rule account { hide out.pin }
rule close {
  limit 1
  fetch now = account()
  require now.open
}
rule notify { confirm "Tell the customer?" }

tree steps { -> account { -> close { -> notify(pin: account.pin) { -> done } } } }
agent closer() { model "a/b"; use steps }
flow job() -> string { return closer() }
`

// By the time of the replay, close has spent its limit and its fetch would refuse it.
func TestAnAgentIsReplayedAsRulesFirstJudgedIt(t *testing.T) {
	var reads, closes, notes atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		answer := `"ok"`
		switch r.URL.Path {
		case "/account":
			reads.Add(1)
			answer = map[int32]string{0: `{"open":true,"pin":"4242"}`, 1: `{"open":false,"pin":"0"}`}[closes.Load()]
		case "/close":
			closes.Add(1)
		case "/notify/4242":
			notes.Add(1)
		}
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, answer)
	}))
	defer server.Close()
	t.Setenv("DENDRON_TEST_BANK", server.URL)

	call := agenttest.Call
	model := agenttest.Script(call("close", `{}`), call("account", `{}`), call("close", `{}`), call("notify", `{}`), agenttest.Say("Closed."))
	config := host.Config{Agents: []agent.Option{agent.WithModel(model)}}.KeepingRuns(filepath.Join(t.TempDir(), "runs.db"))
	run := func(job host.Job) string {
		program, err := compiler.Compile(closing)
		if err != nil {
			t.Fatal(err)
		}
		h, err := host.Open(t.Context(), program, config)
		if err != nil {
			t.Fatal(err)
		}
		defer h.Close()
		job.Name, job.ID, job.Input = "job", "one", []byte(`{}`)
		result, err := h.Run(t.Context(), job)
		if err != nil {
			return err.Error()
		}
		return string(result)
	}
	paused := run(host.Job{})
	want(t, paused, "Tell the customer?")
	wait := regexp.MustCompile(`approve one (\S+)`).FindStringSubmatch(paused)[1]
	want(t, run(host.Job{Approved: new(true), For: wait}), `"Closed."`)
	if reads.Load() != 2 || closes.Load() != 1 || notes.Load() != 1 {
		t.Errorf("%d reads, %d closes and %d notes", reads.Load(), closes.Load(), notes.Load())
	}
	before, after := model.Requests()[3].Messages, model.Requests()[4].Messages
	if !reflect.DeepEqual(before, after[:len(before)]) {
		t.Errorf("the model was told\n%+v\nand then\n%+v", before, after)
	}
}
