//go:build unix

package hub_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"syscall"
	"testing"

	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/hub/client"
)

func TestInputAndOutput(t *testing.T) {
	t.Setenv("HUB_TEST_TOKEN", "a-secret-value")
	f := start(t, `
		agent plain(task: string) { command "cat" }
		agent several(task: string, n?: int) -> { task: string } { command "cat" }
		agent prompted(task: string) { command "sh", "-c", "echo $DENDRON_SYSTEM_PROMPT; cat"; system "Be brief."; user "Do {{ task }}." }
		agent windows() -> { ok: bool } { command "printf", "\\357\\273\\277{\"ok\": true}\\r\\n" }
		agent mistyped() -> { ok: bool } { command "echo", "fine" }
		agent failing() { command "sh", "-c", "echo bad $HUB_TEST_TOKEN >&2; exit 3"; env "HUB_TEST_TOKEN" }
		agent unset() { command "true"; env "HUB_TEST_UNSET" }
		agent missing() { command "./no-such-program" }`, hub.Config{})
	f.expect(f.operator, delegate("plain", "$(date) héllo"), "OK $(date) héllo")
	f.expect(f.operator, delegate("several", "x"), `OK {"task":"x"}`)
	f.expect(f.operator, delegate("prompted", "x"), "OK Be brief.\nDo x.")
	f.expect(f.operator, delegate("windows", ""), `OK {"ok":true}`)
	for name, want := range map[string]string{
		"mistyped": "wrong type", "failing": "exit status 3: bad [$HUB_TEST_TOKEN]", "unset": "HUB_TEST_UNSET is not set", "missing": "could not be started",
	} {
		if got := send(t.Context(), f.operator, delegate(name, "")); !strings.HasPrefix(got, "ERROR ERR_SUBAGENT_FAILURE") || !strings.Contains(got, want) {
			t.Errorf("%s gave %s", name, got)
		}
	}
}

func TestAChildGetsOnlyItsOwnEnvironment(t *testing.T) {
	t.Setenv("HUB_TEST_PRIVATE", "x")
	t.Setenv("HUB_TEST_NAMED", "y")
	t.Setenv("DENDEN_AGENT_ID", "of-an-outer-hub")
	f := start(t, `
		agent child() { command "env"; env "HUB_TEST_NAMED"; timeout 1h }
		agent parent() { `+idle+`; tools child }`, hub.Config{})
	parent, _ := f.become("parent")
	env := send(t.Context(), parent, delegate("child", ""))
	for _, want := range []string{"HUB_TEST_NAMED=y", "DENDEN_PARENT_AGENT_ID=parent-1\n", "DENDEN_AGENT_ID=agent_", "DENDEN_RUN_ID=run_", "DENDEN_TIMEOUT="} {
		if !strings.Contains(env, want) {
			t.Errorf("the environment lacks %s", want)
		}
	}
	for _, secret := range []string{"HUB_TEST_PRIVATE", "of-an-outer-hub", f.read("id"), f.OperatorID()} {
		if strings.Contains(env, secret) {
			t.Errorf("the environment has %s", secret)
		}
	}
}

func TestDelegationsRunAtOnce(t *testing.T) {
	f := start(t, `
		agent meet(name: string) { command "sh", "-c", "touch $(cat); until [ -e a ] && [ -e b ]; do sleep 0.02; done"; timeout 1m }
		agent parent() { `+idle+`; tools meet }`, hub.Config{})
	parent, _ := f.become("parent")
	var calls sync.WaitGroup
	for _, name := range []string{"a", "b"} {
		calls.Go(func() { f.expect(parent, delegate("meet", name), "OK") })
	}
	calls.Wait()
}

func TestTheNumberOfAgentsIsBounded(t *testing.T) {
	f := start(t, "agent worker() { "+idle+" }", hub.Config{MaxAgents: 1})
	f.become("worker")
	f.expect(f.operator, delegate("worker", ""), "DENIED DENY_BUDGET_EXCEEDED")
}

func TestATimedOutDelegateIsNotTriedAgain(t *testing.T) {
	f := start(t, `
		agent slow() { command "sleep", "600"; timeout 50ms }
		agent parent() { `+idle+`; tools slow }`, hub.Config{})
	parent, _ := f.become("parent")
	f.expect(parent, delegate("slow", ""), "ERROR ERR_SUBAGENT_TIMEOUT")
	f.expect(parent, delegate("slow", ""), "DENIED DENY_ROLE_NOT_ALLOWED")
}

func TestNoProcessIsLeftBehind(t *testing.T) {
	for name, end := range map[string]func(f *fixture, parent *client.Client, cancel func(), exit func() string){
		"the call is cancelled": func(_ *fixture, _ *client.Client, cancel func(), _ func() string) { cancel() },
		"the client goes":       func(_ *fixture, parent *client.Client, _ func(), _ func() string) { parent.Close() },
		"the parent exits":      func(_ *fixture, _ *client.Client, _ func(), exit func() string) { exit() },
		"the hub closes":        func(f *fixture, _ *client.Client, _ func(), _ func() string) { f.Close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// A grandchild that ignores SIGTERM holds a pipe open for as long as it lives.
			f := start(t, `
				agent stubborn() { command "sh", "-c", "trap '' TERM; sleep 600 > pipe & wait" }
				agent parent() { `+idle+`; tools stubborn }`, hub.Config{})
			path := filepath.Join(f.dir, "pipe")
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			parent, exit := f.become("parent")
			ctx, cancel := context.WithCancel(t.Context())
			defer cancel()
			go send(ctx, parent, delegate("stubborn", ""))
			pipe := must(os.Open(path))
			defer pipe.Close()
			closed := make(chan struct{})
			go func() {
				_, _ = pipe.Read(make([]byte, 1))
				close(closed)
			}()

			end(f, parent, cancel, exit)
			eventually(t, "the grandchild to end", func() bool {
				select {
				case <-closed:
					return true
				default:
					return false
				}
			})
		})
	}
}

func TestAMaskedOutputIsNotPassedToACommand(t *testing.T) {
	t.Setenv("HUB_TEST_TOKEN", "a-secret-value")
	t.Setenv("HUB_TEST_AUTHOR", "Ann Smith")
	f := start(t, `
		agent read() { command "sh", "-c", "echo $HUB_TEST_AUTHOR $HUB_TEST_TOKEN"; env "HUB_TEST_TOKEN"; env "HUB_TEST_AUTHOR" }
		agent store(text: string) { command "cat" }`, hub.Config{})
	f.expect(f.operator, delegate("read", ""), "OK Ann Smith [$HUB_TEST_TOKEN]")
	f.expect(f.operator, delegate("store", "[$HUB_TEST_TOKEN]"), "ERROR ERR_SUBAGENT_FAILURE: store failed: agent store: the arguments hold [$HUB_TEST_TOKEN]")
}
