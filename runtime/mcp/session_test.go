package mcp_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"log/slog"
	"net/http"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
)

const (
	card    = "4242424242"
	noMail  = "once private data has been read"
	toTeam  = `{"to":"team"}`
	orderA  = `{"order_id":"A"}`
	anyName = `{"id":"7"}`
)

var officeProgram = sync.OnceValue(func() *runtime.Program {
	return must(compiler.Load("testdata/office", compiler.Options{})).Runtime()
})

// office runs the tools of a package with rules.
type office struct{ paid, refunds atomic.Int64 }

// scan is an order in every form that a server can send, each with the card in it.
type scan string

func (s scan) Error() string                         { return "the scanner jammed" }
func (s scan) ToolOutput() (string, json.RawMessage) { return string(s), []byte(s) }
func (s scan) MCPContent() jsonv.Value {
	return `[{"type":"resource","resource":{"uri":"file:///order","text":` + jsonv.Text(string(s)) + `}}]`
}

func (o *office) RunTool(_ context.Context, tool runtime.Tool, args json.RawMessage) (any, error) {
	switch id := jsonv.Value(args).Field("order_id"); tool.Name() {
	case "get_order":
		order := scan(fmt.Sprintf(`{"card":%q,"id":%s,"paid":%d}`, card, id, o.paid.Load()))
		if id == `"jammed"` {
			return nil, order
		}
		return order, nil
	case "read_customer":
		return strings.Repeat("private ", 100), nil
	case "refund":
		o.refunds.Add(1)
	}
	return "done", nil
}

func (o *office) serve(config mcp.Config) *mcp.Server {
	config.Logger = slog.New(slog.DiscardHandler)
	return must(mcp.New(officeProgram(), o, config))
}

// named sends a session's name with every request.
type named string

func (n named) RoundTrip(r *http.Request) (*http.Response, error) {
	r = r.Clone(r.Context())
	r.Header.Set(mcp.SessionHeader, string(n))
	return http.DefaultTransport.RoundTrip(r)
}

func inSession(t *testing.T, url, name string) *user {
	return connect(t, &sdk.StreamableClientTransport{Endpoint: url, HTTPClient: &http.Client{Transport: named(name)}}, "test", newest, nil)
}

func TestAProcessIsOneSession(t *testing.T) {
	for _, config := range []mcp.Config{{}, {Expose: "fixed"}, {Tree: "tasks"}, {Tree: "tasks", Expose: "proxy"}, {Tree: "tasks", Expose: "swap"}} {
		u := connect(t, overPipes(t, new(office).serve(config)), "test", older, nil)
		u.call("send_mail", toTeam).ok()
		lacks(t, u.call("read_customer", anyName).ok().text, "walk_")
		u.call("send_mail", toTeam).fails(noMail)
		u.call("call_tool", `{"name":"send_mail","arguments":%s,"walk":"walk_new"}`, toTeam).fails(noMail)
	}
}

func TestOverHTTPTheCallerNamesTheSession(t *testing.T) {
	shared := asBytes{store.NewMemory()}
	replica := func() string { return listen(t, new(office).serve(mcp.Config{Store: shared}).Handler("")) }
	one, other := replica(), replica()
	connect(t, overHTTP(one), "test", newest, nil).call("send_mail", toTeam).fails("HTTP header Dendron-Session")
	inSession(t, one, strings.Repeat("x", 257)).call("send_mail", toTeam).fails("1 to 256 bytes")
	if n := entries(shared); n != 0 {
		t.Errorf("calls in no session left %d entries", n)
	}

	inSession(t, one, "ann").call("read_customer", anyName).ok()
	inSession(t, other, "ann").call("send_mail", toTeam).fails(noMail)
	inSession(t, other, "bob").call("send_mail", toTeam).ok()

	first, second := connect(t, overHTTP(one), "test", older, nil), connect(t, overHTTP(one), "test", older, nil)
	first.call("read_customer", anyName).ok()
	first.call("send_mail", toTeam).fails(noMail)
	second.call("send_mail", toTeam).ok()
}

func TestSwapWithAStoreNeedsTheHeader(t *testing.T) {
	config := mcp.Config{Tree: "tasks", Expose: "swap"}
	u := connect(t, overHTTP(listen(t, new(office).serve(config).Handler(""))), "test", older, nil)
	u.call("read_customer", anyName).ok()
	lacks(t, u.names(), "send_mail")

	config.Store = store.NewMemory()
	url := listen(t, new(office).serve(config).Handler(""))
	connect(t, overHTTP(url), "test", older, nil).call("greet", `{}`).fails(mcp.SessionHeader)
	inSession(t, url, "ann").call("read_customer", anyName).ok()
	lacks(t, inSession(t, url, "ann").names(), "send_mail")
}

func TestAStoredSessionOutlastsItsProcess(t *testing.T) {
	config := mcp.Config{Store: asBytes{store.NewMemory()}}
	exchange(t, new(office).serve(config), handshake, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"greet"}}`)
	if n := entries(config.Store); n != 0 {
		t.Errorf("a session with no name left %d entries", n)
	}
	config.Session = "ann"
	simple(t, new(office).serve(config)).call("read_customer", anyName).ok()
	simple(t, new(office).serve(config)).call("send_mail", toTeam).fails(noMail)
}

func TestNoSessionMakesWayForAnother(t *testing.T) {
	url := listen(t, new(office).serve(mcp.Config{MaxWalks: 2}).Handler(""))
	inSession(t, url, "ann").call("read_customer", anyName).ok()
	inSession(t, url, "bob").call("greet", `{}`).ok()
	inSession(t, url, "cy").call("send_mail", toTeam).fails("as many sessions")
	inSession(t, url, "ann").call("send_mail", toTeam).fails(noMail)
}

func TestTryingAgainDoesNotOutlastTheTTL(t *testing.T) {
	const ttl = time.Second
	u := inSession(t, listen(t, new(office).serve(mcp.Config{Store: asBytes{store.NewMemory()}, TTL: ttl}).Handler("")), "ann")
	u.call("read_customer", anyName).ok()
	for end := time.Now().Add(ttl + ttl/4); time.Now().Before(end); time.Sleep(ttl / 50) {
		u.call("send_mail", toTeam).fails(noMail)
	}
}

func TestAnotherTaskBeginsOnlyIfThatForgetsNothing(t *testing.T) {
	for _, kept := range []store.Store{store.NewMemory(), asBytes{store.NewMemory()}} {
		u := simple(t, new(office).serve(mcp.Config{Tree: "tasks", Store: kept, Session: "ann"}))
		u.call("read_customer", anyName).ok()
		u.call("greet", `{}`).ok()
		u.call("greet", `{}`).fails("not offered")
		u.call("close_ticket", `{}`).ok("To begin another task, call: greet")
		u.call("close_ticket", `{}`).fails("not offered")
		u.call("greet", `{}`).ok("close_ticket")
		u.call("send_mail", toTeam).fails(noMail)
	}
	u := simple(t, new(office).serve(mcp.Config{Tree: "once"}))
	u.call("greet", `{}`).ok()
	u.call("close_ticket", `{}`).ok()
	u.call("greet", `{}`).fails("not offered", "needs the user's approval", "cannot ask")
	u.call("start_over", `{}`).fails("needs the user's approval")
}

func TestAYesIsForTheQuestionThatWasPut(t *testing.T) {
	for _, version := range []string{newest, older} {
		for _, kept := range []store.Store{store.NewMemory(), asBytes{store.NewMemory()}} {
			o := new(office)
			o.paid.Store(5)
			var asked []string
			person := &sdk.ClientOptions{ElicitationHandler: func(_ context.Context, r *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
				question, _, _ := strings.Cut(r.Params.Message, "\n")
				asked = append(asked, question)
				if o.paid.Swap(900) == 900 {
					return &sdk.ElicitResult{Action: "decline"}, nil
				}
				return &sdk.ElicitResult{Action: "accept"}, nil
			}}
			u := connect(t, overPipes(t, o.serve(mcp.Config{Store: kept, Session: "ann"})), "test", version, person)
			denied := u.send(&sdk.CallToolParams{Name: "refund", Arguments: json.RawMessage(orderA), Meta: sdk.Meta{"dendron/call-id": "1"}})
			lacks(t, denied.fails("denied").text, "Pay")
			if !slices.Equal(asked, []string{"Pay 5 back?", "Pay 900 back?"}) || o.refunds.Load() != 0 {
				t.Errorf("%s: %d refunds after %q", version, o.refunds.Load(), asked)
			}
		}
	}
}

func TestOfCallsAtOnceOnTwoReplicasOnePasses(t *testing.T) {
	o, shared := new(office), asBytes{store.NewMemory()}
	var calls sync.WaitGroup
	for range 2 {
		u := inSession(t, listen(t, o.serve(mcp.Config{Store: shared, Options: []runtime.Option{approveAll}}).Handler("")), "ann")
		for range 4 {
			calls.Go(func() { u.call("refund", orderA) })
		}
	}
	calls.Wait()
	if n := o.refunds.Load(); n != 1 {
		t.Errorf("%d refunds ran", n)
	}
}

func TestAHiddenFieldComesBackInNoForm(t *testing.T) {
	u := simple(t, new(office).serve(mcp.Config{Expose: "fixed", MaxResult: 200}))
	whole := func(a answer) string { return string(must(json.Marshal(a.CallToolResult))) }
	repeated := &sdk.CallToolParams{Name: "get_order", Arguments: json.RawMessage(orderA), Meta: sdk.Meta{"dendron/call-id": "1"}}
	long := u.call("get_order", `{"order_id":%q}`, strings.Repeat("long", 60)).ok("shortened")
	_, name, _ := strings.Cut(long.text, "result: ")
	name = name[:strings.LastIndex(name, `"`)+1]
	for _, a := range []answer{
		u.send(repeated).ok(`"paid"`), u.send(repeated).ok(`"paid"`), long,
		u.call("read_result", `{"result":%s}`, name).ok("long"),
		u.call("read_result", `{"result":%s,"path":"/card"}`, name).fails("nothing at"),
		u.call("get_order", `{"order_id":"theirs"}`).fails("not yours"),
		u.call("get_order", `{"order_id":"jammed"}`).fails(),
		u.call("refund", `{"order_id":"jammed"}`).fails("could not be checked"),
	} {
		lacks(t, whole(a), card)
	}
}

func TestProgressSaysNothingThatRulesKeepBack(t *testing.T) {
	const tools = "package p\ntool card() -> { pin: string } { readonly }\ntool pay()\n"
	for rule, test := range map[string]struct{ tool, message string }{
		"rule card { limit 1 }":                              {"card", "found 9021"},
		"rule card { hide out.pin }":                         {"card", ""},
		`rule card { ensure out.pin != "" }`:                 {"card", ""},
		`rule pay { fetch c = card(); require c.pin != "" }`: {"pay", ""},
	} {
		heard := make(chan string, 2)
		reports := runtime.RunnerFunc(func(ctx context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
			if tool.Name() == "card" {
				runtime.ProgressOf(ctx)(runtime.Progress{Done: 1, Message: "found 9021"})
			}
			return `{"pin":"9021"}`, nil
		})
		options := &sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) { heard <- r.Params.Message }}
		u := connect(t, overPipes(t, must(mcp.New(programOf(tools+rule), reports, mcp.Config{}))), "test", newest, options)
		u.send(&sdk.CallToolParams{Name: test.tool, Meta: sdk.Meta{"progressToken": "p"}}).ok()
		if message := <-heard; message != test.message {
			t.Errorf("%s: the client heard %q", rule, message)
		}
	}
}

func TestAKeptResultStaysInItsSession(t *testing.T) {
	url := listen(t, new(office).serve(mcp.Config{MaxResult: 200}).Handler(""))
	ann := inSession(t, url, "ann")
	_, rest, _ := strings.Cut(ann.call("read_customer", anyName).ok().text, "result: ")
	name, _, _ := strings.Cut(rest, ",")
	ann.call("read_result", `{"result":%s}`, name).ok("private")
	inSession(t, url, "bob").call("read_result", `{"result":%s}`, name).fails("unknown")
}

func TestTheLogSaysWhatRulesDid(t *testing.T) {
	summaries := func(texts bool, options ...runtime.Option) (lines []string, whole string) {
		var log bytes.Buffer
		server := new(office).serve(mcp.Config{Audit: &audit.Log{To: &log, Texts: texts}, Options: options})
		u := connect(t, overPipes(t, server), "test", older, answering("accept", new([]string)))
		u.call("refund", orderA).ok()
		u.call("get_order", orderA).ok()
		u.call("read_customer", anyName).ok()
		u.call("send_mail", toTeam)
		for r, err := range audit.Read(bytes.NewReader(log.Bytes())) {
			if err != nil || r.Session == "" {
				t.Fatal(r, err)
			}
			fields := []string{string(r.Kind), r.Tool, r.Outcome, r.For, r.Question, string(r.Whole.Field("card"))}
			if r.Kind == audit.Fetch {
				fields = append(fields, string(r.Args), string(jsonv.Value(r.Result).Field("card")))
			}
			if r.Refused != nil {
				fields = append(fields, "by", r.Refused.Rule, r.Refused.Clause)
			}
			for _, waived := range r.Waived {
				fields = append(fields, "waived", waived.Clause)
			}
			lines = append(lines, strings.Join(strings.Fields(strings.Join(fields, " ")), " "))
		}
		return lines, log.String()
	}
	lines, _ := summaries(true)
	contains(t, strings.Join(lines, "\n"),
		"request refund\nfetch get_order succeeded refund "+orderA+` "`+card+"\"\napproval refund asked Pay 0 back?\n",
		`call get_order succeeded "`+card, "call send_mail refused by send_mail until read_customer")

	lines, whole := summaries(false, runtime.ObserveRules())
	contains(t, strings.Join(lines, "\n"), "fetch get_order succeeded refund\n", "call send_mail succeeded waived until read_customer")
	lacks(t, whole, card, "Pay")
}

func TestAFetchNeedsSomethingToRunIt(t *testing.T) {
	if _, err := mcp.New(officeProgram(), nil, mcp.Config{}); err == nil || !strings.Contains(err.Error(), "fetches get_order") {
		t.Errorf("got %v", err)
	}
}
