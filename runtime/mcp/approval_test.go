package mcp_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/mcp"
)

func TestTheClientsUserDecides(t *testing.T) {
	everyWay(t, mcp.Config{}, true, func(t *testing.T, s *shop, open func(*sdk.ClientOptions) *user) {
		var asked []string
		refund := func(options *sdk.ClientOptions) answer {
			u := open(options)
			return u.call("refund", `{"amount": "5", "walk": %q}`, u.call("lookup", `{"id": 9007199254740993}`).walk())
		}
		refund(nil).fails("refused", "does not support elicitation")
		refund(answering("decline", &asked)).fails("denied", "escalate")
		lacks(t, refund(answering("cancel", &asked)).fails("no answer").text, "escalate")
		if s.count("refund") > 0 {
			t.Fatal(s.calls)
		}
		refund(answering("accept", &asked)).ok("refund done")
		if len(asked) != 3 || s.count("refund") != 1 {
			t.Fatalf("asked %q, ran %q", asked, s.calls)
		}
		contains(t, asked[2], "refund", `"id":9007199254740993`, `"amount":5`)
	})
}

func byHand() *sdk.ClientOptions {
	options := answering("decline", new([]string))
	options.MultiRoundTrip = &sdk.MultiRoundTripOptions{Disabled: true}
	return options
}

func (u *user) accept(state, args string, values ...any) answer {
	u.t.Helper()
	return u.send(&sdk.CallToolParams{
		Name: "refund", Arguments: json.RawMessage(fmt.Sprintf(args, values...)),
		RequestState: state, InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}},
	})
}

func TestAnApprovalIsForOneCall(t *testing.T) {
	s := newShop()
	u := connect(t, overHTTP(replicas(t, s, mcp.Config{Tree: "other"})), "test", newest, byHand())
	const five = `{"id": 1, "amount": 5}`
	state := u.call("refund", five).RequestState

	if !u.accept("", five).NeedsInput() || !u.accept(state, `{"id": 1, "amount": 500}`).NeedsInput() {
		t.Error("an answer with no state, or for other arguments, did not bring a new question")
	}
	u.accept(strings.ToUpper(state[:60])+state[60:], five).fails("requestState")
	u.accept("short", five).fails("requestState")
	u.accept(state, `{"id": 1, "amount": 5, "walk": %q}`, u.call("find_tools", `{"query": ""}`).walk()).fails("requestState")
	connect(t, overHTTP(replicas(t, s, mcp.Config{Tree: "other"})), "test", newest, byHand()).accept(state, five).fails("requestState")
	if s.count("refund") > 0 {
		t.Fatal(s.calls)
	}
	for range 3 {
		u.accept(state, five).ok("refund done")
	}
	if s.count("refund") != 1 {
		t.Error(s.calls)
	}
}

func TestAnApprovalIsSpentWithNoTreeToo(t *testing.T) {
	s := newShop()
	u := connect(t, overPipes(t, must(mcp.New(shopProgram(), s, mcp.Config{Expose: "fixed"}))), "test", newest, byHand())
	const five = `{"id": 1, "amount": 5}`
	state := u.call("refund", five).RequestState
	u.accept(state, five).ok()
	u.accept(state, five).ok("refund done")
	u.send(&sdk.CallToolParams{
		Name: "refund", Arguments: json.RawMessage(five), Meta: sdk.Meta{"dendron/call-id": "another"},
		RequestState: state, InputResponses: sdk.InputResponseMap{"approval": &sdk.ElicitResult{Action: "accept"}},
	}).fails("used already")
	if s.count("refund") != 1 {
		t.Error(s.calls)
	}
}

func TestTheAuditLogHasDecisionsAndNoTexts(t *testing.T) {
	for _, texts := range []bool{false, true} {
		var log bytes.Buffer
		server := orders(newShop(), mcp.Config{Audit: &audit.Log{To: &log, Texts: texts}})
		u := connect(t, overHTTP(listen(t, server.Handler(""))), "test", newest, answering("accept", new([]string)))
		walk := u.call("lookup", `{"id": 1234567890123}`).walk()
		u.call("call_tool", `{"name": "sesame", "walk": %q}`, walk)
		u.call("refund", `{"amount": "sesame", "walk": %q}`, walk)
		u.call("refund", `{"amount": 5, "walk": %q}`, walk)
		u.call("find_tools", `{"query": "sesame", "walk": %q}`, walk)

		lacks(t, log.String(), walk)
		if private := []string{"1234567890123", "sesame", "delivered", "ShopEase"}; texts {
			contains(t, log.String(), private...)
		} else {
			lacks(t, log.String(), private...)
		}
		var got []string
		for r, err := range audit.Read(&log) {
			if err != nil || r.Walk != audit.WalkName(walk) {
				t.Fatal(r, err)
			}
			got = append(got, strings.Join(strings.Fields(fmt.Sprintln(r.Kind, r.Tool, r.Outcome, r.Reason, r.At)), " "))
		}
		const want = "start; request lookup; call lookup succeeded lookup; request; call refused not offered lookup; " +
			"request refund; call refund refused bad arguments lookup; request refund; approval refund asked; request refund; approval refund granted; " +
			"call refund succeeded refund; search find_tools succeeded refund"
		if strings.Join(got, "; ") != want {
			t.Error(strings.Join(got, "; "))
		}
	}
}

type fullDisk struct{}

func (fullDisk) Write([]byte) (int, error) { return 0, errors.New("no space") }

func TestACallThatCannotBeLoggedIsRefused(t *testing.T) {
	s := newShop()
	simple(t, orders(s, mcp.Config{Audit: &audit.Log{To: fullDisk{}}})).call("photo", `{}`).fails("audit log")
	if len(s.calls) > 0 {
		t.Error(s.calls)
	}
}
