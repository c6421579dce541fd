package servers_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/via"
	"github.com/dendronc/dendron/runtime/via/internal/viatest"
	"github.com/dendronc/dendron/runtime/via/servers"
)

// newJournal also checks, when the test ends, that no goroutine and no process of the journal's is left.
func newJournal(t testing.TB) journal {
	testenv.CheckGoroutines(t)
	j := journal(filepath.Join(t.TempDir(), "journal"))
	t.Cleanup(func() {
		for _, pid := range j.lines("pid ") {
			if !testenv.Eventually(func() bool { return ended(pid) }) {
				t.Errorf("process %s is left", pid)
			}
		}
	})
	return j
}

// ended is always true on a system with no /proc.
func ended(pid string) bool {
	status, err := os.ReadFile("/proc/" + pid + "/stat")
	return err != nil || strings.Contains(string(status), ") Z ")
}

func (j journal) await(t testing.TB, prefix string, count int) {
	if !testenv.Eventually(func() bool { return len(j.lines(prefix)) >= count }) {
		t.Errorf("the journal has no %q: %q", prefix, j.lines(""))
	}
}

func byCommand(t testing.TB, mode, more string) (*viatest.Rig, journal) {
	j := newJournal(t)
	runner := &via.Runner{Servers: servers.Open, Warn: func(message string) { j.add("warning " + message) }}
	return viatest.New(t, source+more, runner, map[string]string{"SELF": os.Args[0], "MODE": mode, "JOURNAL": string(j), "TOKEN": token}), j
}

func byURL(t *testing.T, handler func(shop func(*http.Request) *mcp.Server) http.Handler) (*viatest.Rig, journal) {
	j := newJournal(t)
	shop := newShop(j)
	server := httptest.NewServer(handler(func(r *http.Request) *mcp.Server {
		if r.Header.Get("X-Key") != token {
			t.Errorf("the headers are %v", r.Header)
		}
		return shop
	}))
	t.Cleanup(func() {
		server.Close()
		for session := range shop.Sessions() {
			session.Close()
		}
	})
	const remote = `server shop { url env("URL"); header "X-Key": env("TOKEN") }`
	return viatest.New(t, remote+tools, &via.Runner{Servers: servers.Open}, map[string]string{"URL": server.URL, "TOKEN": token}), j
}

func everyTransport(t *testing.T, test func(t *testing.T, rig *viatest.Rig, j journal)) {
	type shop = func(*http.Request) *mcp.Server
	t.Run("command", func(t *testing.T) { rig, j := byCommand(t, "plain", ""); test(t, rig, j) })
	for name, handler := range map[string]func(shop) http.Handler{
		"sessions": func(s shop) http.Handler { return mcp.NewStreamableHTTPHandler(s, nil) },
		"stateless": func(s shop) http.Handler {
			return mcp.NewStreamableHTTPHandler(s, &mcp.StreamableHTTPOptions{Stateless: true, PropagateRequestCancellation: true})
		},
		"sse": func(s shop) http.Handler { return mcp.NewSSEHandler(s, nil) },
	} {
		t.Run(name, func(t *testing.T) { rig, j := byURL(t, handler); test(t, rig, j) })
	}
}

func TestResultsPassThrough(t *testing.T) {
	everyTransport(t, func(t *testing.T, rig *viatest.Rig, j journal) {
		const args = `{"v":{"z":9007199254740993,"a":1.10}}`
		result, err := rig.Call(t.Context(), "echo", args)
		got, _ := result.Value.(*via.Result)
		if err != nil || result.Text != "hello" || got.Structured != args || got.Content != `[{"type":"text","text":"hello"},`+picture+`]` {
			t.Errorf("got %q, %+v, %v", result.Text, got, err)
		}
		rig.Want("typed", `{"v":9007199254740993}`, runtime.Succeeded, `{"v":9007199254740993}`)
		rig.Want("typed", `{"v":"x"}`, runtime.Unknown, "wrong type")
		long := strings.Repeat("é", 200_000)
		if result, err := rig.Call(t.Context(), "echo", `{"v":"`+long+`"}`); err != nil || result.Value.(*via.Result).Structured.Field("v").Text() != long {
			t.Errorf("a long result did not come whole: %v", err)
		}
		rig.Want("wrapped", `{}`, runtime.Succeeded, `{"n":7}`)
		rig.Want("refuse", `{}`, runtime.Failed, "not like that")
		rig.Want("fail", `{}`, runtime.Failed, "sold out, [$TOKEN]")
		if _, err := rig.Call(t.Context(), "fail", `{}`); !errors.As(err, new(*via.ToolError)) {
			t.Errorf("%v is no ToolError", err)
		}
		var reports []runtime.Progress
		_, err = rig.Call(runtime.WithProgress(t.Context(), func(p runtime.Progress) { reports = append(reports, p) }), "steps", `{}`)
		if got := fmt.Sprint(reports, err, j.lines("warning")); got != "[{1 3 m} {2 3 m} {3 3 m}] <nil> []" {
			t.Errorf("the reports, the error and the warnings are %s", got)
		}
	})
}

func TestRacingCallsShareOneStartAndRunTogether(t *testing.T) {
	everyTransport(t, func(t *testing.T, rig *viatest.Rig, j journal) {
		var calls sync.WaitGroup
		for range crowd {
			calls.Go(func() { rig.Want("meet", `{}`, runtime.Succeeded, "met") })
		}
		calls.Wait()
		if starts := j.lines("pid"); len(starts) > 1 {
			t.Errorf("it was started as %s", starts)
		}
	})
}

func TestCancellationReachesTheServer(t *testing.T) {
	everyTransport(t, func(t *testing.T, rig *viatest.Rig, j journal) {
		ctx, cancel := context.WithCancel(t.Context())
		go func() { j.await(t, "hang", 1); cancel() }()
		if _, err := rig.Call(ctx, "hang", `{}`); !errors.Is(err, context.Canceled) || !errors.Is(err, runtime.ErrUnknownOutcome) {
			t.Errorf("got %v", err)
		}
		j.await(t, "cancelled", 1)
		rig.Want("echo", `{"v":1}`, runtime.Succeeded, "hello")
		rig.Runner.Timeout = 200 * time.Millisecond
		rig.Want("hang", `{}`, runtime.Unknown, "timed out after 200ms")
		j.await(t, "cancelled", len(j.lines("hang")))
	})
}

func TestCrashIsUnknownAndIsNotRepeated(t *testing.T) {
	for _, mode := range []string{"plain", "stubborn"} {
		t.Run(mode, func(t *testing.T) {
			rig, j := byCommand(t, mode, "")
			rig.Want("crash", `{}`, runtime.Unknown, "exit status 7\nIts standard error ends:\nout of memory")
			rig.Want("echo", `{"v":1}`, runtime.Succeeded, "hello")
			rig.Want("crash", `{}`, runtime.Unknown, "exit status 7")
			if n := len(j.lines("crash")); n != 2 {
				t.Errorf("two calls ran %d times", n)
			}
		})
	}
}

func TestFailedStartsBackOff(t *testing.T) {
	rig, j := byCommand(t, "broken", "")
	began := time.Now()
	for range 4 {
		if text := rig.Want("echo", `{"v":1}`, runtime.Failed, "bad token [$TOKEN]"); len(text) > 3000 || !strings.Contains(text, "exit status 3") {
			t.Errorf("the error has %d bytes: %.200s", len(text), text)
		}
	}
	if took := time.Since(began); took < 700*time.Millisecond || len(j.lines("pid")) != 4 {
		t.Errorf("%d starts took %v", len(j.lines("pid")), took)
	}
	absent := viatest.New(t, `server s { command "./no-such-program" }; tool t() { via s }`, &via.Runner{Servers: servers.Open}, nil)
	absent.Want("t", `{}`, runtime.Failed, "no-such-program")
}

func TestOnlyTheNamedEnvironment(t *testing.T) {
	t.Setenv("CLOUD_SECRET", "private")
	rig, _ := byCommand(t, "plain", "")
	env := strings.Split(rig.Want("environ", `{}`, runtime.Succeeded, "PATH="), "\n")
	if !slices.Contains(env, "SHOP_TOKEN=[$TOKEN]") || slices.Contains(env, "CLOUD_SECRET=private") {
		t.Errorf("the environment is %q", env)
	}
}

func TestACommandStartsInItsDir(t *testing.T) {
	const elsewhere = `server s { command env("SELF"), "play", "quiet"; dir env("DIR"); env "JOURNAL": "journal" }; tool environ() { via s }`
	dir := t.TempDir()
	in := func(dir string) *viatest.Rig {
		return viatest.New(t, elsewhere, &via.Runner{Servers: servers.Open}, map[string]string{"SELF": os.Args[0], "DIR": dir})
	}
	in(dir).Want("environ", `{}`, runtime.Succeeded, "")
	journal(filepath.Join(dir, "journal")).await(t, "pid", 1)
	in(filepath.Join(dir, "missing")).Want("environ", `{}`, runtime.Failed, "missing")
}

func TestDriftIsToldOnce(t *testing.T) {
	rig, j := byCommand(t, "plain", `tool gone() { via shop }; tool changed(id: string, old?: int) { via shop }`)
	rig.Want("gone", `{}`, runtime.Failed, "gone is missing")
	rig.Want("crash", `{}`, runtime.Unknown, "")
	rig.Want("echo", `{"v":1}`, runtime.Succeeded, "")
	const want = `changed requires "to", and takes "id" as integer, and does not take "old"; gone is missing` +
		". A server may also list a tool only for clients that have roots, sampling or elicitation"
	if warnings := j.lines("warning"); len(warnings) != 1 || !strings.HasSuffix(warnings[0], want) {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestCloseEndsCallsAndTheWholeGroup(t *testing.T) {
	rig, j := byCommand(t, "stubborn", "")
	var closing sync.WaitGroup
	closing.Go(func() { j.await(t, "hang", 1); j.await(t, "pid", 2); rig.Runner.Close() })
	rig.Want("hang", `{}`, runtime.Unknown, "it was closed")
	closing.Wait()
}

func TestCloseEndsAStart(t *testing.T) {
	rig, j := byCommand(t, "idle", "")
	var closing sync.WaitGroup
	closing.Go(func() { j.await(t, "pid", 1); rig.Runner.Close() })
	rig.Want("hang", `{}`, runtime.Failed, "it was closed")
	closing.Wait()
}

func TestServersEndWhenTheirOwnerIsKilled(t *testing.T) {
	j := newJournal(t)
	owner := exec.CommandContext(t.Context(), os.Args[0], "play", "owner")
	owner.Env = append(os.Environ(), "SELF="+os.Args[0], "MODE=stubborn", "JOURNAL="+string(j), "TOKEN="+token)
	if err := owner.Start(); err != nil {
		t.Fatal(err)
	}
	j.await(t, "hang", 1)
	j.await(t, "pid", 2)
	_ = owner.Process.Kill()
	_ = owner.Wait()
}

func TestRemoteFailures(t *testing.T) {
	var current atomic.Pointer[http.Handler]
	var shop func(*http.Request) *mcp.Server
	var posts atomic.Int32
	serve := func(handler http.Handler) { posts.Store(0); current.Store(&handler) }
	rig, _ := byURL(t, func(s func(*http.Request) *mcp.Server) http.Handler {
		shop = s
		return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { posts.Add(1); (*current.Load()).ServeHTTP(w, r) })
	})
	status := func(code int) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(code) }
	}
	serve(status(http.StatusUnauthorized))
	rig.Want("echo", `{"v":1}`, runtime.Failed, "Unauthorized")
	for name, c := range map[string]struct {
		handler http.HandlerFunc
		outcome runtime.Outcome
	}{
		"limited":     {status(http.StatusTooManyRequests), runtime.Failed},
		"bad gateway": {status(http.StatusBadGateway), runtime.Unknown},
		"dropped":     {func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }, runtime.Unknown},
		"cut short":   {func(w http.ResponseWriter, _ *http.Request) { w.Header().Set("Content-Type", "text/event-stream") }, runtime.Unknown},
	} {
		// A new handler has forgotten the session, as a server that was restarted has.
		serve(mcp.NewStreamableHTTPHandler(shop, nil))
		rig.Want("echo", `{"v":1}`, runtime.Succeeded, "hello")
		serve(c.handler)
		rig.Want("echo", `{"v":1}`, c.outcome, "server shop")
		if posts.Load() != 1 {
			t.Errorf("%s: %d requests were sent", name, posts.Load())
		}
	}
}

func BenchmarkCall(b *testing.B) {
	b.Run("walk", func(b *testing.B) {
		rig, _ := byCommand(b, "plain", "")
		rig.Want("echo", `{"v":1}`, runtime.Succeeded, "hello")
		for b.Loop() {
			rig.Want("echo", `{"v":1}`, runtime.Succeeded, "hello")
		}
	})
	b.Run("bare SDK", func(b *testing.B) {
		transport := &mcp.CommandTransport{Command: exec.Command(os.Args[0], "play", "quiet")}
		session, err := mcp.NewClient(&mcp.Implementation{Name: "bare"}, nil).Connect(b.Context(), transport, nil)
		if err != nil {
			b.Fatal(err)
		}
		defer session.Close()
		for b.Loop() {
			if _, err := session.CallTool(b.Context(), &mcp.CallToolParams{Name: "echo", Arguments: map[string]int{"v": 1}}); err != nil {
				b.Fatal(err)
			}
		}
	})
}
