package mcpclient_test

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/mcpclient"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const moment = 50 * time.Millisecond

func meetProbe(mode string) {
	switch mode {
	case "exits at the probe":
		os.Exit(1)
	case "hangs at the probe":
		time.Sleep(time.Minute)
	}
}

// misbehave does what a call's arguments ask, before the call is answered.
func misbehave(request jsonv.Value) {
	args := request.Field("params").Field("arguments")
	if text := args.Field("print"); text != "" {
		fmt.Print(strings.ReplaceAll(text.Text(), "ID", string(request.Field("id"))))
	}
	if file := args.Field("await"); file != "" {
		_ = os.WriteFile(file.Text()+".begun", nil, 0o600)
		awaitFile(file.Text())
	}
}

func touch(t *testing.T, path string) {
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Error(err)
	}
}

func TestServersThatTheProbeUpsets(t *testing.T) {
	for _, mode := range []string{"ignores the probe", "exits at the probe", "hangs at the probe"} {
		t.Run(mode, func(t *testing.T) {
			mcpclient.Hurry(t, moment, "probe")
			if mode == "hangs at the probe" {
				mcpclient.Hurry(t, 2*moment, "handshake")
			}
			if _, err := connect(t, command(mode)).Call(t.Context(), "a", "", nil); err != nil {
				t.Error(err)
			}
		})
	}
}

func TestAURLThatNeverAnswersTheProbe(t *testing.T) {
	mcpclient.Hurry(t, moment, "probe")
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newServer() }, nil)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("Mcp-Method") == "server/discover" {
			_, _ = io.Copy(io.Discard, r.Body)
			<-r.Context().Done()
			return
		}
		handler.ServeHTTP(w, r)
	}))
	t.Cleanup(server.Close)
	if _, err := connect(t, mcpclient.Server{URL: server.URL}).Call(t.Context(), "tool1", "", nil); err != nil {
		t.Error(err)
	}
}

func TestASlowStartIsToldAndSucceeds(t *testing.T) {
	mcpclient.Hurry(t, moment, "probe")
	mcpclient.Hurry(t, 4*moment, "report")
	resume := filepath.Join(t.TempDir(), "resume")
	t.Setenv(resumeEnv, resume)
	server := command("slow sdk")
	server.Warn = func(message string) {
		if !strings.Contains(message, "still waiting") || !strings.Contains(message, os.Args[0]) {
			t.Errorf("the warning is %q", message)
		}
		touch(t, resume)
	}
	if _, err := connect(t, server).Call(t.Context(), "tool1", "", nil); err != nil {
		t.Error(err)
	}
}

func TestStrayOutput(t *testing.T) {
	client := connect(t, command("plain"))
	for _, text := range []string{
		"Loading...", "50% {", "\x1b[32m{ok}\r", `{"level":"info"}`, `{'a': 1} "`,
		`{"level":"debug","request":{"jsonrpc":"2.0","id":ID}}` + "\n",
		`{"id":7,"response":{"jsonrpc":"2.0","id":ID,"result":{"logged":1}}}` + "\n",
		`{"level":"debug","request":{"jsonrpc":"2.0","id"...` + "\n",
		`got {"jsonrpc":"2.0","id":ID,"method":"tools/call"}` + "\n",
		`{"jsonrpc":"2.0","id":null,"error":{"code":-32700,"message":"parse error"}}` + "\n",
	} {
		if result, err := client.Call(t.Context(), "a", `{"print":`+jsonv.Text(text)+`}`, nil); err != nil || result != `{"content":[]}` {
			t.Errorf("after %q: got %s, %v", text, result, err)
		}
	}
	const logged = `backend said {"jsonrpc":"2.0","id":ID,"result":{"logged":1}}` + "\n" + `{"jsonrpc":"2.0","id":ID,"result":{"real":1}}` + "\n"
	if result, err := client.Call(t.Context(), "a", `{"print":`+jsonv.Text(logged)+`}`, nil); result != `{"real":1}` {
		t.Errorf("after a log of an answer: got %s, %v", result, err)
	}
	_, err := client.Call(t.Context(), "a", `{"print":`+jsonv.Text(`{"jsonrpc":"2.0","id":ID,"result":{"a`+"\n")+`}`, nil)
	if err == nil || !strings.Contains(err.Error(), "damaged") {
		t.Errorf("a damaged answer gives %v", err)
	}
}

func TestAPageThatNeverComesKeepsTheOthers(t *testing.T) {
	mcpclient.Hurry(t, moment, "page")
	if tools, err := connect(t, command("second page never comes")).Tools(t.Context()); len(tools) != 1 || !errors.Is(err, mcpclient.ErrPartial) {
		t.Errorf("got %s, %v", tools, err)
	}
}

func callBriefly(t *testing.T, client *mcpclient.Client, args jsonv.Value) error {
	ctx, cancel := context.WithTimeout(t.Context(), 4*moment)
	defer cancel()
	_, err := client.Call(ctx, "a", args, nil)
	return err
}

func TestAHungServerIsEndedWhenItIsNeeded(t *testing.T) {
	mcpclient.Hurry(t, moment, "afterTimeout")
	client := connect(t, command("plain"))
	if err := callBriefly(t, client, `{"await":`+jsonv.Text(filepath.Join(t.TempDir(), "never"))+`}`); err == nil {
		t.Fatal("the call was answered")
	}
	time.Sleep(2 * moment)
	if client.Broken() {
		t.Error("it was ended though nothing needed it")
	}
	if _, err := client.Call(t.Context(), "a", "", nil); !errors.Is(err, mcpclient.ErrNotSent) || !client.Broken() {
		t.Errorf("the next call gives %v", err)
	}
	client.Wait()
}

func TestABusyServerIsLeftToFinish(t *testing.T) {
	mcpclient.Hurry(t, moment, "afterTimeout")
	client, resume := connect(t, command("plain")), filepath.Join(t.TempDir(), "resume")
	var slow sync.WaitGroup
	slow.Go(func() {
		if _, err := client.Call(t.Context(), "a", `{"await":`+jsonv.Text(resume)+`}`, nil); err != nil {
			t.Errorf("the slow call gives %v", err)
		}
	})
	awaitFile(resume + ".begun")
	if err := callBriefly(t, client, ""); err == nil {
		t.Error("a call behind the slow one was answered")
	}
	if err := callBriefly(t, client, ""); !errors.Is(err, mcpclient.ErrNotSent) || client.Broken() {
		t.Errorf("a call to a server in doubt gives %v", err)
	}
	touch(t, resume)
	slow.Wait()
}

func TestEveryFormOfAForgottenSession(t *testing.T) {
	for _, c := range []struct {
		status    int
		message   string
		forgotten bool
	}{
		{http.StatusNotFound, "Session not found", true},
		{http.StatusBadRequest, "Bad Request: No valid session ID provided", true},
		{http.StatusBadRequest, "invalid session_id argument", false},
	} {
		var expired atomic.Bool
		handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return newServer() }, nil)
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !expired.Load() {
				handler.ServeHTTP(w, r)
				return
			}
			w.WriteHeader(c.status)
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":"server-error","error":{"code":-32600,"message":%q}}`, c.message)
		}))
		t.Cleanup(server.Close)
		client := connect(t, mcpclient.Server{URL: server.URL})
		expired.Store(true)
		if _, err := client.Call(t.Context(), "tool1", "", nil); !errors.Is(err, mcpclient.ErrNotSent) || client.Broken() != c.forgotten {
			t.Errorf("%s: got %v, and Broken is %t", c.message, err, client.Broken())
		}
	}
}
