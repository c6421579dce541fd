package mcp_test

import (
	"fmt"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/via"
)

func TestAServersQuestionsReachTheClient(t *testing.T) {
	everyPairing(t, func(t *testing.T, l *library, r *reader) {
		r.call("ask", `{"what":"roots"}`).ok("file:///ann")
		r.call("ask", `{"what":"sample"}`).ok("summed up by ann")
		r.call("ask", `{"what":"url"}`).ok("accept")
		r.call("ask", `{"what":"form sample roots"}`).ok("accept", "summed up by ann", "file:///ann")
		contains(t, r.wire.String(), `The server town asks this. It is not an approval by the gateway.\nAllow burn with these arguments?\\u202e`,
			"https://example.com/in", bigNumber+"0")
		if !strings.Contains(t.Name(), "swap") { // there the SDK has the connection to itself
			contains(t, l.heard.String(), `"n":`+bigNumber)
		}
		// The reader accepts what a server asks, and declines what the gateway does.
		r.call("burn", "{}").fails("denied")
	})
}

func TestACallThatIsAskedSomethingPassesTheGateOnce(t *testing.T) {
	r := newReader(t, overPipes(t, gatewayTo(t, mcp.Config{}, `rule ask { limit 1 }`, newLibrary(t, "town", older))), "ann", newest)
	r.call("ask", `{"what":"form roots"}`).ok("accept", "file:///ann")
	r.call("ask", `{"what":"roots"}`).fails("limit")
}

func TestAClientIsAskedOnlyForWhatItCanDo(t *testing.T) {
	for _, version := range []string{newest, older} {
		l := newLibrary(t, "town", version)
		u := connect(t, overPipes(t, gatewayTo(t, mcp.Config{}, "", l)), "test", version, &sdk.ClientOptions{Capabilities: new(sdk.ClientCapabilities)})
		u.call("link", "{}").ok()
		lacks(t, l.heard.String(), "roots", "sampling", "elicitation")
		u.call("ask", `{"what":"sample"}`).fails()
	}
}

func TestAnAnswerToAServerIsForOneCallOfOneClient(t *testing.T) {
	l := newLibrary(t, "town", newest)
	url := listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler(""))
	open := func(name string) *user {
		options := answering("accept", new([]string))
		options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
		return connect(t, &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: named(name)}}, name, newest, options)
	}
	ann, bob := open("ann"), open("bob")
	yes := &sdk.ElicitResult{Action: "accept"}
	repeat := func(u *user, tool, state string, answers sdk.InputResponseMap) string {
		return shown(u.CallTool(t.Context(), &sdk.CallToolParams{Name: tool, RequestState: state, InputResponses: answers}))
	}
	state := ann.call("ask", `{"what":"form"}`).RequestState
	contains(t, repeat(bob, "ask", state, sdk.InputResponseMap{"form": yes}), "no call is waiting")
	state = ann.send(&sdk.CallToolParams{Name: "ask", RequestState: state}).RequestState // with no answer it is asked again
	contains(t, repeat(ann, "burn", state, sdk.InputResponseMap{"form": yes, "approval": yes}), "accept")
	contains(t, repeat(ann, "ask", state, sdk.InputResponseMap{"form": yes}), "no call is waiting")
	lacks(t, l.heard.String(), `"name":"burn"`)
}

func TestAnOlderClientAnswersThroughAnyReplica(t *testing.T) {
	l, config := newLibrary(t, "town", older), mcp.Config{Store: asBytes{store.NewMemory()}}
	handlers := []http.Handler{gatewayTo(t, config, "", l).Handler(""), gatewayTo(t, config, "", l).Handler("")}
	var turn atomic.Int64
	url := listen(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { handlers[turn.Add(1)%2].ServeHTTP(w, r) }))
	ann := readerAt(t, url, "ann", older)
	for range 3 {
		ann.call("ask", `{"what":"sample"}`).ok("summed up by ann")
	}
}

func TestURLsThatAServerRequiresAreAttributed(t *testing.T) {
	r := newReader(t, overPipes(t, gatewayTo(t, mcp.Config{}, "", newLibrary(t, "town", older))), "ann", older)
	_, err := r.CallTool(t.Context(), &sdk.CallToolParams{Name: "login"})
	asked, _, _ := sdk.ParseURLElicitationRequiredError(err)
	contains(t, shown(asked, nil), "The server town asks this.", "https://example.com/in")
}

func TestLogsPassAtTheClientsLevel(t *testing.T) {
	everyPairing(t, func(t *testing.T, _ *library, r *reader) {
		r.work("ann").ok()
		contains(t, r.wire.String(), `["working for ann","[$LIBRARY_KEY]",`+bigNumber+`]`, `"logger":"town"`)
		lacks(t, r.wire.String(), "detail")
	})
}

func TestAChangeOfRootsReachesAnOlderServer(t *testing.T) {
	for _, way := range []string{"pipes", "http"} {
		l := newLibrary(t, "town", older)
		gateway := gatewayTo(t, mcp.Config{}, "", l)
		var r *reader
		if way == "pipes" {
			r = newReader(t, overPipes(t, gateway), "ann", older)
		} else {
			r = readerAt(t, listen(t, gateway.Handler("")), "ann", older)
		}
		r.call("link", "{}").ok()
		r.client.AddRoots(&sdk.Root{URI: "file:///more"})
		l.heard.await(t, "notifications/roots/list_changed", nil)
		for session := range l.Sessions() { // it asks with no call running
			contains(t, shown(session.ListRoots(t.Context(), nil)), "file:///more")
		}
		contains(t, l.heard.String(), "file:///more")
	}
}

func TestClientsShareAServerUntilItAsks(t *testing.T) {
	for _, version := range []string{newest, older} {
		l := newLibrary(t, "town", older)
		url := listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler(""))
		var readers []*reader
		for i := range 4 {
			readers = append(readers, readerAt(t, url, fmt.Sprint("reader", i), version))
			readers[i].call("link", "{}").ok()
		}
		if n := l.connections(); n != 1 {
			t.Errorf("a server that has asked nothing has %d connections", n)
		}
		readers[2].call("ask", `{"what":"roots"}`).ok("file:///reader2")
		var calls sync.WaitGroup
		for i, r := range readers {
			calls.Go(func() {
				for range 5 {
					got := shown(r.CallTool(t.Context(), &sdk.CallToolParams{Name: "ask", Arguments: map[string]any{"what": "roots sample"}}))
					if strings.Count(got, fmt.Sprint("reader", i)) != 2 {
						t.Errorf("reader%d got %s", i, got)
					}
				}
			})
		}
		calls.Wait()
		if n := l.connections(); n != len(readers) {
			t.Errorf("%d clients have %d connections", len(readers), n)
		}
	}
}

func TestAQuestionThatMayBeAnothersIsPutToNobody(t *testing.T) {
	l := newLibrary(t, "town", older)
	url := listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler(""))
	ann, bob := readerAt(t, url, "ann", older), readerAt(t, url, "bob", older)
	var holding sync.WaitGroup
	holding.Go(func() { _, _ = bob.CallTool(t.Context(), &sdk.CallToolParams{Name: "hold"}) })
	release := <-l.held
	ann.call("ask", `{"what":"sample"}`).fails("cannot tell whom to ask")
	lacks(t, ann.wire.String()+bob.wire.String(), "Sum up.")
	close(release)
	holding.Wait()
	carl := readerAt(t, url, "carl", older)
	carl.call("ask", `{"what":"sample"}`).ok("summed up by carl")
}

func TestLogsReachOnlyTheirOwnClient(t *testing.T) {
	l := newLibrary(t, "town", older)
	url := listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler(""))
	ann, bob := readerAt(t, url, "ann", older), readerAt(t, url, "bob", older)
	for _, r := range []*reader{ann, bob} {
		r.call("link", "{}").ok()
	}
	ann.work("ann").ok()
	bob.work("bob").ok()
	for session := range l.Sessions() { // a log that comes after its call
		_ = session.Log(t.Context(), &sdk.LoggingMessageParams{Level: "error", Data: "late in " + session.ID()})
	}
	for name, r := range map[string]*reader{"ann": ann, "bob": bob} {
		r.wire.await(t, "late in", nil)
		if wire := r.wire.String(); strings.Count(wire, "late in") != 1 || strings.Count(wire, "working for") != 1 || !strings.Contains(wire, "working for "+name) {
			t.Errorf("%s got:\n%s", name, wire)
		}
	}
}

func TestRulesThatAReloadBringsStopLogs(t *testing.T) {
	l := newLibrary(t, "town", older)
	gateway := gatewayTo(t, mcp.Config{Reloads: true}, "", l)
	r := newReader(t, overPipes(t, gateway), "ann", older)
	r.work("ann").ok()
	must(gateway.Reload(deskProgram(t, `rule loan { hide out.pin }`, l), new(via.Runner)))
	for session := range l.Sessions() {
		_ = session.Log(t.Context(), &sdk.LoggingMessageParams{Level: "error", Data: "pin 9021"})
		must(session.ListRoots(t.Context(), nil)) // it follows the log on the same stream
	}
	contains(t, r.wire.String(), "working for ann")
	lacks(t, r.wire.String(), "pin 9021")
}
