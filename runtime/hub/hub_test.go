//go:build unix

package hub_test

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"fmt"
	"net"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/client"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/hub/notes"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/model"
)

func TestQuestions(t *testing.T) {
	f := start(t, "tool t()", hub.Config{Ask: func(_ context.Context, q agent.Question) (string, error) {
		switch q.Text {
		case "silence":
			return " ", nil
		case "away":
			return "", agent.ErrPause
		case "broken":
			return "", errors.New("no line \xff")
		case "panic":
			panic("oops")
		}
		return q.Text + strings.Join(q.Choices, "|"), nil
	}})
	for question, want := range map[string]string{
		`"question": "pick ", "choices": ["a", "b"]`:         "OK pick a|b",
		`"question": "q", "why": "to know"`:                  "OK q\nWhy: to know",
		`"question": "silence", "defaultValue": "d"`:         "OK d",
		`"question": "away", "defaultValue": "d"`:            "OK d",
		`"question": "away"`:                                 "DENIED DENY_POLICY_REQUIRES_HUMAN",
		`"question": "broken"`:                               "ERROR ERR_SUBAGENT_FAILURE: no line \uFFFD",
		`"question": "panic"`:                                "ERROR ERR_SUBAGENT_FAILURE: it stopped with an internal error (a panic)",
		`"question": " "`:                                    "ERROR INVALID_REQUEST",
		`"question": "{\"a\": 1}", "responseFormat": "JSON"`: `JSON {"a":1}`,
		`"question": "yes", "responseFormat": "JSON"`:        `JSON {"result":"yes"}`,
	} {
		f.expect(f.operator, `{"askUser": {`+question+`}}`, want)
	}
	f.expect(f.operator, `{}`, "ERROR INVALID_REQUEST")
	f.expect(f.operator, `{"remember": {"content": "x"}}`, "ERROR INVALID_REQUEST: this hub has no handler")
}

func TestTasksBecomeArguments(t *testing.T) {
	script := agenttest.Script(agenttest.Finish(`{"n": 9007199254740993}`))
	f := start(t, `
		tool note(count: int = 1, title: string, body?: string)
		tool pack(artifact_refs: []string)
		agent counter(task: string) -> { n: int } { model "a/b" }`, hub.Config{Agents: []agent.Option{agent.WithModel(script)}})
	for task, want := range map[string]string{
		`"note", "task": {"text": "hi"}`:                                        `OK {"title":"hi","count":1}`,
		`"note", "task": {"text": "hi", "extra": {"title": "t", "count": 2e6}}`: `OK {"body":"hi","count":2000000,"title":"t"}`,
		`"note", "task": {"text": "hi", "artifactRefs": ["a", "b"]}`:            `OK {"title":"hi\n\na\nb","count":1}`,
		`"pack", "task": {"artifactRefs": ["a"], "returnFormat": "JSON"}`:       `JSON {"artifact_refs":["a"]}`,
		`"pack", "task": {"text": "lost?", "artifactRefs": ["a"]}`:              "ERROR INVALID_REQUEST: pack has no string parameter",
		`"note", "task": {"text": "hi", "extra": {"count": "a great many"}}`:    "ERROR INVALID_REQUEST",
		`"note"`:                            "ERROR INVALID_REQUEST",
		`""`:                                "ERROR INVALID_REQUEST",
		`"nobody", "task": {"text": "hi"}`:  "DENIED DENY_ROLE_NOT_ALLOWED",
		`"counter", "task": {"text": "go"}`: `OK {"n":9007199254740993}`,
	} {
		f.expect(f.operator, `{"delegate": {"delegateTo": `+task+`}}`, want)
	}
}

func TestDenials(t *testing.T) {
	f := start(t, `
		tool read(owner: string, path: string) { readonly }
		tool wipe(path: string)
		tool deploy() { confirm }
		agent helper(task: string) { command "cat" }
		agent boss(task: string) { command "cat" }
		agent worker() {
			`+idle+`
			tools read(owner: "me"), deploy, helper
			max_delegations 2
		}`, hub.Config{Ask: repeatQuestion})
	worker, end := f.become("worker")
	f.expect(worker, delegate("read", "a.txt"), `OK {"path":"a.txt","owner":"me"}`)
	f.expect(worker, delegate("boss", "x"), "DENIED DENY_ROLE_NOT_ALLOWED")
	f.expect(worker, delegate("wipe", "x"), "DENIED DENY_TOOLS_NOT_ALLOWED")
	f.expect(worker, `{"askUser": {"question": "May I?"}}`, "DENIED DENY_TOOLS_NOT_ALLOWED")
	f.expect(worker, delegate("deploy", ""), "DENIED DENY_POLICY_REQUIRES_HUMAN")
	f.expect(worker, delegate("helper", "one"), "OK one")
	f.expect(worker, delegate("helper", "two"), "OK two")
	f.expect(worker, delegate("helper", "three"), "DENIED DENY_BUDGET_EXCEEDED")
	f.expect(worker, `{"trace": {"runId": "new", "parentAgentInstanceId": "operator"}, "delegate": {"delegateTo": "helper", "task": {"text": "x"}}}`,
		"DENIED DENY_BUDGET_EXCEEDED")
	if status := must(worker.Status(t.Context())); status.ActiveAgents != 1 {
		t.Errorf("%d agents are active, not 1", status.ActiveAgents)
	}
	if got := end(); got != "OK ended" {
		t.Errorf("the worker gave %s", got)
	}
	for _, stranger := range []*client.Client{worker, f.as(""), f.as("worker-1"), f.as("operator")} {
		f.expect(stranger, delegate("read", "a.txt"), "DENIED DENY_ROLE_NOT_ALLOWED")
		f.expect(stranger, `{"askUser": {"question": "Who am I?"}}`, "DENIED DENY_ROLE_NOT_ALLOWED")
	}
}

func TestTokenBudgetCoversACommandsDelegates(t *testing.T) {
	script := agenttest.Script(agenttest.Reply(model.Reply{Message: model.Message{Text: "long"}, Usage: model.Usage{Output: 500}}))
	f := start(t, `
		agent writer(task: string) { model "a/b" }
		agent worker() { `+idle+`; tools writer; token_budget 100 }`, hub.Config{Agents: []agent.Option{agent.WithModel(script)}})
	worker, _ := f.become("worker")
	f.expect(worker, delegate("writer", "x"), "OK long")
	f.expect(worker, delegate("writer", "x"), "DENIED DENY_BUDGET_EXCEEDED")
}

func TestACommandIsHeldToItsTree(t *testing.T) {
	f := start(t, `
		tool test()
		tool merge(branch: string)
		tool tag()
		tree release { -> test { -> merge { require args.branch != "main"; -> tag } } }
		agent worker() { `+idle+`; use release }`, hub.Config{})
	worker, end := f.become("worker")
	f.expect(worker, delegate("merge", "dev"), "DENIED DENY_TOOLS_NOT_ALLOWED")
	f.expect(worker, delegate("test", ""), "OK")
	f.expect(worker, delegate("merge", "main"), "DENIED DENY_TOOLS_NOT_ALLOWED")
	f.expect(worker, delegate("merge", "dev"), "OK")
	if got := end(); !strings.Contains(got, "does not let it finish") {
		t.Errorf("ending before tag gave %s", got)
	}
}

func TestALimitHoldsAcrossRequests(t *testing.T) {
	f := start(t, "tool pay()\ntree once { always pay { limit 1 }; -> done }\nagent worker() { "+idle+"; use once }", hub.Config{})
	worker, _ := f.become("worker")
	f.expect(worker, delegate("pay", ""), "OK")
	f.expect(worker, delegate("pay", ""), "DENIED DENY_TOOLS_NOT_ALLOWED")
}

func TestARepeatedRequestRunsOnce(t *testing.T) {
	var asked atomic.Int32
	release := make(chan struct{})
	f := start(t, "tool t()", hub.Config{Ask: func(ctx context.Context, _ agent.Question) (string, error) {
		n := asked.Add(1)
		select {
		case <-release:
			return fmt.Sprint(n), nil
		case <-ctx.Done():
			return "", ctx.Err()
		}
	}})
	const request = `{"requestId": "r", "askUser": {"question": "q"}}`

	// A question that was given up is asked again.
	ctx, cancel := context.WithCancel(t.Context())
	var calls sync.WaitGroup
	calls.Go(func() { send(ctx, f.operator, request) })
	eventually(t, "the first question", func() bool { return asked.Load() == 1 })
	cancel()
	calls.Wait()
	eventually(t, "it to be given up", func() bool { return f.Waiting() == 0 })

	// The call that starts the work may go, so long as another waits for it.
	ctx, cancel = context.WithCancel(t.Context())
	calls.Go(func() { send(ctx, f.operator, request) })
	eventually(t, "the second question", func() bool { return asked.Load() == 2 })
	for range 5 {
		calls.Go(func() { f.expect(f.operator, request, "OK 2") })
	}
	eventually(t, "the repeats", func() bool { return f.Waiters("r") == 6 })
	cancel()
	eventually(t, "the first call to go", func() bool { return f.Waiters("r") == 5 })
	close(release)
	calls.Wait()
	f.expect(f.operator, request, "OK 2")
	f.expect(f.operator, `{"requestId": "r", "askUser": {"question": "other"}}`, "ERROR INVALID_REQUEST")
}

func TestEachCallerHasItsOwnRecord(t *testing.T) {
	f := start(t, "agent worker() { "+idle+"; ask }", hub.Config{Ask: func(_ context.Context, q agent.Question) (string, error) { return q.Agent, nil }})
	worker, _ := f.become("worker")
	const request = `{"requestId": "1", "askUser": {"question": "q"}}`
	f.expect(f.operator, request, "OK operator")
	f.expect(worker, request, "OK worker")
}

func TestManyQuestionsWaitAtOnce(t *testing.T) {
	const n = 1000
	release := make(chan struct{})
	f := start(t, "tool t()", hub.Config{MaxWaiting: n, Ask: func(_ context.Context, q agent.Question) (string, error) {
		<-release
		return q.Text, nil
	}})
	var calls sync.WaitGroup
	for i := range n {
		calls.Go(func() {
			f.expect(f.operator, fmt.Sprintf(`{"askUser": {"question": "%d?"}}`, i), fmt.Sprintf("OK %d?", i))
		})
	}
	eventually(t, "the questions", func() bool { return f.Waiting() == n })
	const oneMore = `{"requestId": "r", "askUser": {"question": "more"}}`
	if refusal := must(f.operator.Send(t.Context(), parse(oneMore))).GetError(); refusal.GetCode() != denden.HubBusy || !refusal.GetRetryable() {
		t.Errorf("one too many gave %v", refusal)
	}
	close(release)
	calls.Wait()
	f.expect(f.operator, oneMore, "OK more")
}

func TestSizesAreBounded(t *testing.T) {
	f := start(t, `agent noisy() { command "yes" }`, hub.Config{MaxMessage: 1000, Ask: func(context.Context, agent.Question) (string, error) {
		return strings.Repeat("a", 1000), nil
	}})
	f.expect(f.operator, delegate("noisy", strings.Repeat("a", 1000)), "rpc error: code = ResourceExhausted")
	f.expect(f.operator, `{"askUser": {"question": "q"}}`, "ERROR ERR_SUBAGENT_FAILURE: it was done, but its response has")
	f.expect(f.operator, delegate("noisy", ""), "ERROR ERR_SUBAGENT_FAILURE: noisy may or may not have taken effect: agent noisy: it printed more than 1000 bytes")
	f.expect(f.operator, `{"requestId": "`+strings.Repeat("r", 300)+`", "askUser": {"question": "q"}}`, "ERROR INVALID_REQUEST")
}

func TestNotesAreLearned(t *testing.T) {
	source := "/// Runs the tests.\ntool run_tests()\ntool wipe()\nagent worker() { " + idle + "; tools run_tests }"
	learner := must(learn.Compile(t.Context(), "package p\n"+source, learn.Config{MaxEntries: 4}))
	f := start(t, source, hub.Config{Remember: notes.Learn(learner)})
	worker, _ := f.become("worker")
	f.expect(worker, `{"remember": {"content": "Needs \"postgres\" {{ up }}", "keywords": ["db", "run_tests"]}}`, "OK accepted")
	f.expect(worker, `{"remember": {"content": "Needs \"postgres\" {{ up }}", "keywords": ["db", "run_tests"]}}`, "OK duplicate")
	f.expect(worker, `{"remember": {"content": "Likes marmalade", "keywords": ["wipe"]}}`, "OK accepted")
	f.expect(f.operator, `{"remember": {"content": "The tests are flaky"}}`, "OK accepted")
	f.expect(f.operator, `{"remember": {"content": "zzz"}}`, "ERROR INVALID_REQUEST")
	f.expect(worker, `{"remember": {"content": "four"}}`, "OK accepted")
	f.expect(worker, `{"remember": {"content": "five"}}`, "DENIED DENY_BUDGET_EXCEEDED")
	for query, want := range map[string]string{"postgres": "run_tests", "marmalade": "worker", "flaky": "run_tests"} {
		if found := learner.Program().Search(query, 5); len(found) != 1 || found[0].Tool.Name() != want {
			t.Errorf("%s finds %v, not %s", query, found, want)
		}
	}
}

// elsewhere is a loopback listener that says it is not.
type elsewhere struct{ net.Listener }

func (elsewhere) Addr() net.Addr { return &net.TCPAddr{IP: net.IPv4zero} }

func TestTLS(t *testing.T) {
	plain := hub.New(must(compiler.Compile("package p\ntool t()")).Runtime(), nil, hub.Config{})
	defer plain.Close()
	if _, err := plain.Listen("0.0.0.0:0"); !errors.Is(err, hub.ErrNeedsTLS) {
		t.Errorf("Listen gave %v", err)
	}
	if err := plain.Serve(elsewhere{must(plain.Listen("0"))}); !errors.Is(err, hub.ErrNeedsTLS) {
		t.Errorf("Serve gave %v", err)
	}

	issuer := httptest.NewTLSServer(nil) // for its certificate
	defer issuer.Close()
	roots := x509.NewCertPool()
	roots.AddCert(issuer.Certificate())
	f := start(t, `agent asker() { command "dendron", "send", "{\"askUser\": {\"question\": \"q\"}}"; ask }`,
		hub.Config{TLS: &tls.Config{Certificates: issuer.TLS.Certificates}, Ask: repeatQuestion})
	secure := must(client.New(client.Config{Address: f.address, AgentID: f.OperatorID(), TLS: &tls.Config{RootCAs: roots}}))
	defer secure.Close()
	f.expect(secure, delegate("asker", ""), "OK")
	f.expect(f.operator, delegate("asker", ""), "rpc error: code = Unavailable")
}
