//go:build integration && unix

package serve_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

// wary approves calls, but lets none be tried again.
var wary = &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
	if strings.Contains(r.Params.Message, "tried again") {
		return &sdk.ElicitResult{Action: "decline"}, nil
	}
	return &sdk.ElicitResult{Action: "accept"}, nil
}}

func lastPID(pids string) int {
	all := strings.Fields(read(pids))
	return must(strconv.Atoi(all[len(all)-1]))
}

func TestKillingAnUpstreamServerInACall(t *testing.T) {
	dir, files, pids := importDesk(t)
	note := writeFile(t, files, "note.txt", "a cat\n")
	reading, editing := fmt.Sprintf(`{"path": %q}`, note), `{"edits": [{"oldText": "cat", "newText": "big cat"}]}`
	m := connect(t, &sdk.CommandTransport{Command: command(t, dir)}, wary)
	contains(t, m.call("read_text_file", reading), "a cat")

	// The server waits on a named pipe in the note's place, and opening the other end shows that it has got there.
	if os.Remove(note) != nil || syscall.Mkfifo(note, 0o600) != nil {
		t.Fatal("cannot make the pipe")
	}
	answer := make(chan string)
	go func() { answer <- m.call("edit_file", editing) }()
	defer must(os.OpenFile(note, os.O_WRONLY, 0)).Close()
	if os.Rename(writeFile(t, files, "new.txt", "a cat\n"), note) != nil || syscall.Kill(lastPID(pids), syscall.SIGKILL) != nil {
		t.Fatal("cannot kill the server")
	}
	contains(t, <-answer, "may or may not have taken effect")
	contains(t, m.call("edit_file", editing), "not safe to repeat", "the user said no")
	contains(t, m.call("read_text_file", reading), "a cat")

	if err := m.Close(); err != nil || syscall.Kill(lastPID(pids), 0) == nil {
		t.Errorf("the restarted server outlived the gateway's input: %v", err)
	}
}

func TestASignalStopsTheUpstreamServers(t *testing.T) {
	dir, files, pids := importDesk(t)
	url, gateway := startHTTP(t, dir)
	writeFile(t, files, "note.txt", "")
	m := connect(t, &sdk.StreamableClientTransport{Endpoint: inSession(t, url)}, nil)
	contains(t, m.call("list_directory", fmt.Sprintf(`{"path": %q}`, files)), "note.txt")
	if gateway.Process.Signal(syscall.SIGTERM) != nil || gateway.Wait() != nil || syscall.Kill(lastPID(pids), 0) == nil {
		t.Errorf("the gateway ended with %v, or its server outlived it", gateway.ProcessState)
	}
}

func TestKillingOneOfTwoReplicasOnPostgreSQL(t *testing.T) {
	var payments atomic.Int64
	paying := make(chan struct{})
	startAPI(t, "BANK_URL", func(r *http.Request) string {
		if r.URL.Path == "/pay" && payments.Add(1) == 1 {
			close(paying)
			<-r.Context().Done()
		}
		return `"done: ` + r.URL.Path + `"`
	})
	args := []string{"testdata/bank", branch, "--store", testenv.PostgresURL(t), "--lease", "2s"}
	doomedURL, doomed := startHTTP(t, args...)
	survivorURL, _ := startHTTP(t, args...)
	byHand := &sdk.ClientOptions{ElicitationHandler: approving.ElicitationHandler, MultiRoundTrip: &sdk.MultiRoundTripOptions{Disabled: true}}
	a := connect(t, &sdk.StreamableClientTransport{Endpoint: doomedURL, MaxRetries: -1}, byHand)
	b := connect(t, &sdk.StreamableClientTransport{Endpoint: survivorURL}, byHand)

	contains(t, a.call("open_account", `{}`), "done")
	large := &sdk.CallToolParams{Name: "pay", Arguments: map[string]any{"amount": 500, "walk": a.walk}}
	large.RequestState = must(a.CallTool(t.Context(), large)).RequestState

	a.walk = ""
	contains(t, a.call("open_account", `{}`), "done")
	b.walk = a.walk
	go a.call("pay", `{"amount": 5}`)
	<-paying
	if err := doomed.Process.Kill(); err != nil {
		t.Fatal(err)
	}
	careful := connect(t, &sdk.StreamableClientTransport{Endpoint: survivorURL}, wary)
	careful.walk = b.walk
	contains(t, careful.call("pay", `{"amount": 5}`), "not safe to repeat")
	contains(t, b.call("statement", `{}`), "done: /statement")

	// The dead replica's question is answered at the other, twice.
	large.InputResponses = sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}}
	for range 2 {
		contains(t, must(b.CallTool(t.Context(), large)).Content[0].(*sdk.TextContent).Text, "done: /pay")
	}
	if n := payments.Load(); n != 2 {
		t.Errorf("the bank got %d payments for two calls", n)
	}
}

func TestNoModelMakesASessionForgetOnTwoReplicas(t *testing.T) {
	checkNoForgetting(t, 24, 2, true, opener(t, testenv.PostgresURL(t)))
}
