package mcp_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/mcp"
)

func TestResourcesPromptsAndCompletionPassThrough(t *testing.T) {
	everyPairing(t, func(t *testing.T, l *library, r *reader) {
		handshake := shown(r.InitializeResult(), nil)
		contains(t, handshake, "Be quiet in town.", `"resources":{"listChanged":true,"subscribe":true}`, `"prompts":{`, `"completions":{}`, `"logging":{}`)
		if heard := l.heard.String(); heard != "" {
			t.Errorf("the handshake reached the server: %s", heard)
		}
		contains(t, r.lists(), `"book://a"`, `"book://b"`, `"loan://{id}"`, `"review"`)
		contains(t, r.read("loan://7"), `"uri":"loan://7"`, `\"from\":\"town\"`)
		contains(t, r.read("book://b"), `"mimeType":"image/png","blob":"AQI="`, "[$LIBRARY_KEY]")
		_, err := r.ReadResource(t.Context(), &sdk.ReadResourceParams{URI: "book://none"})
		refusal, _ := errors.AsType[*jsonrpc.Error](err)
		contains(t, shown(refusal, nil), `"code":-32602`, "not found", `"data":{"uri":"book://none"}`)
		contains(t, r.prompt("review"), `"description":"A review"`, `"town reviews Emma"},"role":"user"`, `"AQ=="},"role":"assistant"`)
		contains(t, r.prompt("none"), "error:", "unknown prompt")
		contains(t, r.completion(sdk.CompleteReference{Type: "ref/prompt", Name: "review"}), "town review Em")
		contains(t, r.completion(sdk.CompleteReference{Type: "ref/resource", URI: "loan://{id}"}), "town loan://{id} Em")
		contains(t, r.wire.String(), bigNumber)
		lacks(t, r.wire.String(), libraryKey)
	})
}

func TestAPackageWithNoServersOffersOnlyTools(t *testing.T) {
	offers := shown(simple(t, orders(newShop(), mcp.Config{})).InitializeResult().Capabilities, nil)
	lacks(t, offers, "resources", "prompts", "completions", "logging")
}

func TestChangesReachAClientThatListens(t *testing.T) {
	everyPairing(t, func(t *testing.T, l *library, r *reader) {
		r.lists()
		if err := r.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "book://a"}); err != nil {
			t.Fatal(err)
		}
		r.wire.await(t, "notifications/resources/updated", func() {
			_ = l.ResourceUpdated(t.Context(), &sdk.ResourceUpdatedNotificationParams{URI: "book://a"})
		})
		r.wire.await(t, "notifications/resources/list_changed", func() { l.AddResource(&sdk.Resource{Name: "c", URI: "book://c"}, l.read) })
		r.wire.await(t, "notifications/prompts/list_changed", func() { l.AddPrompt(&sdk.Prompt{Name: "other"}, nil) })
		contains(t, r.lists(), "book://c", `"other"`)
	})
}

func TestASubscriptionLastsUntilItsLastClientEndsIt(t *testing.T) {
	l := newLibrary(t, "town", older)
	url := listen(t, gatewayTo(t, mcp.Config{}, "", l).Handler(""))
	ann, bob, cat := readerAt(t, url, "ann", older), readerAt(t, url, "bob", older), readerAt(t, url, "cat", older)
	for _, err := range []error{
		ann.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "book://a"}), bob.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "book://a"}),
		cat.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "book://b"}), ann.Unsubscribe(t.Context(), &sdk.UnsubscribeParams{URI: "book://a"}),
	} {
		if err != nil {
			t.Fatal(err)
		}
	}
	bob.wire.await(t, "resources/updated", func() { _ = l.ResourceUpdated(t.Context(), &sdk.ResourceUpdatedNotificationParams{URI: "book://a"}) })
	lacks(t, ann.wire.String()+cat.wire.String(), "resources/updated")
	lacks(t, l.heard.String(), "resources/unsubscribe")
	if err := bob.Unsubscribe(t.Context(), &sdk.UnsubscribeParams{URI: "book://a"}); err != nil {
		t.Fatal(err)
	}
	l.heard.await(t, "resources/unsubscribe", nil)
}

func TestSeveralServersAreToldApart(t *testing.T) {
	town, school := newLibrary(t, "town", older), newLibrary(t, "old_school", newest)
	r := newReader(t, overPipes(t, gatewayTo(t, mcp.Config{}, "", town, school)), "ann", older)
	contains(t, r.lists(), `"via.town+book://a"`, `"via.old-school+book://a"`, `"via.old-school+loan://{id}"`, `"town.review"`, `"old_school.review"`)
	contains(t, r.read("via.old-school+book://a"), `"uri":"via.old-school+book://a"`, "old_school")
	contains(t, r.read("via.town+book://a"), `\"from\":\"town\"`)
	contains(t, r.read("book://a"), "error:", "via.town+ via.old-school+")
	contains(t, r.prompt("old_school.review"), "old_school reviews Emma")
	contains(t, r.completion(sdk.CompleteReference{Type: "ref/resource", URI: "via.old-school+loan://{id}"}), "old_school loan://{id} Em")
	contains(t, shown(r.call("link", "{}").Content, nil), `"via.town+book://a"`)
	r.call("read_town", `{"uri":"via.town+book://a"}`).ok()
	if err := r.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "via.town+book://a"}); err != nil {
		t.Fatal(err)
	}
	r.wire.await(t, `resources/updated","params":{"uri":"via.town+book://a"`, func() {
		_ = town.ResourceUpdated(t.Context(), &sdk.ResourceUpdatedNotificationParams{URI: "book://a"})
	})
}

func TestAServerThatIsDownCostsOnlyItsOwnLists(t *testing.T) {
	town, school := newLibrary(t, "town", older), newLibrary(t, "school", older)
	town.http.Close()
	u := simple(t, gatewayTo(t, mcp.Config{}, "", town, school))
	lists := u.lists()
	contains(t, lists, "via.school+book://a", "school.review")
	lacks(t, lists, "error:", "town")
	contains(t, u.read("via.town+book://a"), "error:", "could not be reached")
	contains(t, simple(t, gatewayTo(t, mcp.Config{}, "", town)).lists(), "error:", "server town")
}

func TestAResourceIsNoWayRoundARule(t *testing.T) {
	const outside = `api post { url "https://example.com" }; tool send() { via post "POST /" }` + "\n"
	for name, rules := range map[string]string{
		"hide":          `rule loan { hide out.pin }`,
		"ensure":        `rule loan { ensure out.pin == "1" }`,
		"until":         outside + `rule work { until send }`,
		"a tag":         outside + `extend loan { tags "private" }; rule send { until #private }`,
		"confirm after": outside + `rule send { confirm after loan }`,
		"calls":         outside + `rule send { require len(calls(loan)) == 0 }`,
		"require":       `rule loan { require false }`,
		"a broad rule":  `rule loan { hide out.pin }; rule @readonly { limit 100 }`,
		"a tree's":      `tree desk { always *; -> done; rule loan { hide out.pin } }`,
		"another tree":  `rule loan { hide out.pin }; tree other { always *; -> done; rule read_town | prompt_town { limit 9 } }`,
	} {
		t.Run(name, func(t *testing.T) {
			l := newLibrary(t, "town", older)
			r := newReader(t, overPipes(t, gatewayTo(t, mcp.Config{}, rules, l)), "ann", older)
			contains(t, r.read("loan://7"), "error:", "rule read_town { require true }")
			contains(t, r.prompt("review"), "error:", "prompt_town is closed")
			r.call("read_town", `{"uri":"loan://7"}`).fails("closed")
			lacks(t, r.lists()+r.completion(sdk.CompleteReference{Type: "ref/prompt", Name: "review"}), "book:", "loan:", "review", "error:")
			if r.Subscribe(t.Context(), &sdk.SubscribeParams{URI: "book://a"}) == nil || l.heard.String() != "" {
				t.Errorf("the subscription was taken, or the server heard %q", &l.heard)
			}
			r.call("ask", `{"what":"sample"}`).fails()
			r.work("ann").ok()
			r.call("ask", `{"what":"roots"}`).ok("file:///ann")
			lacks(t, r.wire.String(), "Sum up.", "working for")
		})
	}
}

func TestRulesThatNameAResourceApplyToIt(t *testing.T) {
	var log transcript
	u := simple(t, gatewayTo(t, mcp.Config{Audit: &audit.Log{To: &log}}, `
		extend read_town -> { from: string, pin: string } { tags "private" }
		rule loan { hide out.pin }
		rule read_town { require hasPrefix(args.uri, "loan://") else "Only loans."; hide out.pin }
		rule work { until #private else "Not after private data." }
		rule prompt_town { require true }`, newLibrary(t, "town", newest)))
	lists := u.lists()
	contains(t, lists, "loan://{id}", "review")
	lacks(t, lists, "book://a")
	contains(t, u.prompt("review"), "town reviews Emma")
	contains(t, u.read("book://a"), "error:", "Only loans.")
	u.call("work", `{"what":""}`).ok()
	loan := u.read("loan://7")
	contains(t, loan, `"uri":"loan://7"`, "town")
	lacks(t, loan, "9021")
	u.call("work", `{"what":""}`).fails("Not after private data.")
	contains(t, log.String(), `"tool":"read_town","outcome":"refused"`, `"tool":"read_town","outcome":"succeeded"`)
}

func TestAPromptIsNoWayRoundARuleOnResources(t *testing.T) {
	u := simple(t, gatewayTo(t, mcp.Config{}, `rule read_town { require args.uri == "book://a" }`, newLibrary(t, "town", newest)))
	contains(t, u.read("book://a"), "9021")
	contains(t, u.prompt("review"), "error:", "prompt_town is closed")
}

func TestRulesOnOtherThingsLeaveResourcesOpen(t *testing.T) {
	u := simple(t, gatewayTo(t, mcp.Config{}, `rule work { needs link }; rule * { limit 50 }`, newLibrary(t, "town", newest)))
	contains(t, u.lists()+u.read("book://a"), "book://b", "9021")
}

func TestATreeGatesResources(t *testing.T) {
	l := newLibrary(t, "town", newest)
	u := simple(t, gatewayTo(t, mcp.Config{Tree: "desk"}, `tree desk { -> link { -> read_town { -> done } } }`, l))
	lacks(t, shown(u.InitializeResult().Capabilities, nil), "prompts")
	contains(t, u.prompt("review"), "error:")
	contains(t, u.read("book://a"), "error:", "not offered")
	u.call("link", "{}").ok()
	contains(t, u.read("book://a"), "9021")
	lacks(t, l.heard.String(), "prompts/get")
}

func TestReadingAResourceCanNeedApproval(t *testing.T) {
	for _, version := range []string{newest, older} {
		for action, want := range map[string]string{"accept": "9021", "decline": "error:"} {
			var asked []string
			gateway := gatewayTo(t, mcp.Config{}, `extend read_town { confirm }`, newLibrary(t, "town", newest))
			contains(t, connect(t, overPipes(t, gateway), "test", version, answering(action, &asked)).read("book://a"), want)
			contains(t, strings.Join(asked, ""), "Allow read_town", "book://a")
		}
	}
}

func TestTraceContextAndNothingElseOfMetaGoesOn(t *testing.T) {
	everyPairing(t, func(t *testing.T, l *library, r *reader) {
		meta := func(id string) sdk.Meta {
			return sdk.Meta{"traceparent": "00-" + id, "tracestate": "s=" + id, "baggage": "b=" + id, "other": "mine"}
		}
		ctx := context.WithoutCancel(t.Context())
		r.send(&sdk.CallToolParams{Name: "link", Meta: meta("call")}).ok()
		must(r.ReadResource(ctx, &sdk.ReadResourceParams{URI: "book://a", Meta: meta("read")}))
		must(r.ListPrompts(ctx, &sdk.ListPromptsParams{Meta: meta("list")}))
		for _, id := range []string{"call", "read", "list"} {
			contains(t, l.heard.String(), `"traceparent":"00-`+id, `"tracestate":"s=`+id, `"baggage":"b=`+id)
		}
		lacks(t, l.heard.String(), "mine")
	})
}
