package mcp_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/mcp"
	"github.com/dendronc/dendron/runtime/store"
)

func TestTheHandleCarriesTheWalkAndTheListStays(t *testing.T) {
	s := newShop()
	u := connect(t, overHTTP(replicas(t, s, mcp.Config{})), "test", newest, nil)
	contains(t, u.InitializeResult().Instructions, "Look the order up first.", "You work for ShopEase.", "You may call: lookup", "walk handle")
	before := must(json.Marshal(must(u.ListTools(t.Context(), nil)).Tools))

	walk := u.call("refund", `{"amount": 5}`).fails("not offered", "You may call: lookup").walk()
	found := u.call("lookup", `{"id": 7, "walk": %q}`, walk).ok("delivered", "You may call: refund", walk)
	if got := string(must(json.Marshal(found.StructuredContent))); got != `{"id":7,"status":"delivered"}` || found.Meta["dendron/walk"] != walk {
		t.Errorf("structured %s, meta %v", got, found.Meta)
	}
	u.call("lookup", `{"id": 7, "walk": %q}`, walk).fails("not offered")
	for _, args := range []string{`{"id": 8}`, `{"id": 8, "walk": null}`, `{"id": 8, "walk": ""}`} {
		if other := u.call("lookup", "%s", args).ok().walk(); other == walk || other == "" {
			t.Errorf("%s gave the handle %q", args, other)
		}
	}
	for _, handle := range []string{`"walk_unknown"`, `17`} {
		if lost := u.call("lookup", `{"id": 9, "walk": %s}`, handle).fails("without the walk argument"); lost.Meta["dendron/walk"] != nil {
			t.Errorf("the unknown handle %s came back", handle)
		}
	}
	if after := must(json.Marshal(must(u.ListTools(t.Context(), nil)).Tools)); string(after) != string(before) || s.count("lookup") != 4 {
		t.Errorf("after %q the list is %s", s.calls, after)
	}
}

func TestProxyFindsAndCalls(t *testing.T) {
	everyWay(t, mcp.Config{Expose: "proxy"}, true, func(t *testing.T, _ *shop, open func(*sdk.ClientOptions) *user) {
		u := open(nil)
		if names := u.names(); names != "find_tools describe_tool call_tool call_readonly_tool" && names != "find_tools describe_tool call_tool call_readonly_tool start_over" {
			t.Fatal(names)
		}
		u.call("call_tool", `{"name": "print_label"}`).fails("find_tools")
		walk := u.call("find_tools", `{"query": "shipping label"}`).ok("print_label").walk()
		u.call("call_tool", `{"name": "print_label", "walk": %q}`, walk).ok("print_label done")
		u.call("call_tool", `{"name": "lookup", "arguments": {"id": 7, "walk": %q}}`, walk).ok(walk, "refund: Pays money back.", "amount")
		u.call("call_tool", `{"walk": %q}`, walk).fails("name", walk)
		u.call("call_tool", `{"name": "nothing", "walk": %q}`, walk).fails("no such tool")
		if _, err := u.CallTool(t.Context(), &sdk.CallToolParams{Name: "nothing"}); err == nil || !strings.Contains(err.Error(), "unknown tool") {
			t.Errorf("got %v", err)
		}
	})
}

func TestAToolKeepsItsOwnWalkParameter(t *testing.T) {
	s := newShop()
	u := unnamed(t, orders(s, mcp.Config{}))
	contains(t, string(must(json.Marshal(must(u.ListTools(t.Context(), nil))))), `"dendron_walk"`)
	walk := u.call("hike", `{"walk": "coast"}`).ok().walk()
	u.call("hike", `{"walk": %q}`, walk).fails("dendron_walk", walk)
	u.call("hike", `{"walk": "hills", "dendron_walk": %q}`, walk).ok(walk)
	u.call("call_tool", `{"name": "hike", "arguments": {"walk": "moor"}, "walk": %q}`, walk).ok(walk)
	if got := strings.Join(s.calls, " "); got != `hike{"walk":"coast"} hike{"walk":"hills"} hike{"walk":"moor"}` {
		t.Error(got)
	}
}

func TestACatalogKeepsNothing(t *testing.T) {
	kept := store.NewMemory()
	u := unnamed(t, must(mcp.New(shopProgram(), newShop(), mcp.Config{Store: kept})))
	lacks(t, u.call("find_tools", `{"query": "retrieve an order"}`).ok("lookup").text, "walk_")
	lacks(t, u.call("call_tool", `{"name": "lookup", "arguments": {"id": 1}, "walk": "made up"}`).ok("delivered").text, "walk_")
	u.call("call_tool", `{"name": "lookup"}`).fails("arguments: ")
	if n := entries(kept); n != 0 {
		t.Errorf("the store has %d entries", n)
	}
}

func TestTheDefaultModeIsFixedUpToFortyTools(t *testing.T) {
	for count, want := range map[int]runtime.Mode{40: runtime.Fixed, 41: runtime.Proxy} {
		var source strings.Builder
		source.WriteString("package many\ntree all { always * }\n")
		for i := range count {
			fmt.Fprintf(&source, "tool t%d()\n", i)
		}
		server := must(mcp.New(must(compiler.Compile(source.String())).Runtime(), newShop(), mcp.Config{Tree: "all"}))
		if server.Mode() != want {
			t.Errorf("%d tools are served in %s mode, want %s", count, server.Mode(), want)
		}
	}
}

func TestALongListComesInPages(t *testing.T) {
	var source strings.Builder
	source.WriteString("package many\n")
	for i := range 1001 {
		fmt.Fprintf(&source, "tool t%d()\n", i)
	}
	u := simple(t, must(mcp.New(must(compiler.Compile(source.String())).Runtime(), newShop(), mcp.Config{Expose: "fixed"})))
	if names := strings.Fields(u.names()); len(names) != 1001 || names[1000] != "t1000" {
		t.Errorf("got %d tools", len(names))
	}
	if _, err := u.ListTools(t.Context(), &sdk.ListToolsParams{Cursor: "-1"}); err == nil {
		t.Error("a bad cursor was taken")
	}
}

func TestContentPassesThrough(t *testing.T) {
	u := simple(t, orders(newShop(), mcp.Config{}))
	for _, a := range []answer{u.call("photo", `{}`).ok("a parcel"), u.call("photo", `{"fail": true}`).fails("photo failed: blurred")} {
		if image, ok := a.Content[1].(*sdk.ImageContent); !ok || string(image.Data) != "\x00\x01\x02" || (a.StructuredContent == nil) != a.IsError {
			t.Errorf("got %s", must(json.Marshal(a.CallToolResult)))
		}
	}
}

func TestPipesKeepDigitsAndOutlastBadLines(t *testing.T) {
	out := exchange(t, orders(newShop(), mcp.Config{}), "\ufeff"+handshake+"\r", "", "not JSON", `"no message"`, strings.Repeat("7", 17<<20),
		`{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"lookup","arguments":{"id":9007199254740993}}}`)
	contains(t, out, `"structuredContent":{"id":9007199254740993,`)
	if strings.Count(out, "-32700") != 3 || strings.Count(out, "\n") != 5 {
		t.Error(out)
	}
}

func TestAClientThatShowsOnlyStructureStillSeesTheHandle(t *testing.T) {
	for _, version := range []string{newest, older} {
		u := connect(t, overHTTP(replicas(t, newShop(), mcp.Config{})), "claude-code", version, nil)
		found := u.call("lookup", `{"id": 7}`).ok()
		contains(t, string(must(json.Marshal(found.StructuredContent))), `"status":"delivered"`, found.walk(), "refund")
	}
	claude := connect(t, overHTTP(replicas(t, newShop(), mcp.Config{})), "claude-code", newest, nil)
	if photo := claude.call("photo", `{}`).ok("walk_"); photo.StructuredContent != nil {
		t.Errorf("%v hides the text", photo.StructuredContent)
	}
	u := simple(t, orders(newShop(), mcp.Config{TextOnly: true}))
	lacks(t, string(must(json.Marshal([]any{must(u.ListTools(t.Context(), nil)), u.call("lookup", `{"id": 7}`).CallToolResult}))), "outputSchema", "structuredContent")
}

func TestProgressAndCancellation(t *testing.T) {
	everyWay(t, mcp.Config{}, false, func(t *testing.T, s *shop, open func(*sdk.ClientOptions) *user) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		u := open(&sdk.ClientOptions{ProgressNotificationHandler: func(_ context.Context, r *sdk.ProgressNotificationClientRequest) {
			if p := r.Params; p.ProgressToken == "p" && p.Progress == 1 && p.Total == 2 && p.Message == "half" {
				cancel()
			}
		}})
		walk := u.call("photo", `{}`).walk()
		if _, err := u.CallTool(ctx, &sdk.CallToolParams{Meta: sdk.Meta{"progressToken": "p"}, Name: "wait", Arguments: map[string]any{"walk": walk}}); err == nil {
			t.Fatal("the call was not cancelled")
		}
		<-s.waiting
		<-s.waiting
		u.call("wait", `{"walk": %q}`, walk).fails("not safe to repeat")
	})
}

func TestARepeatedCallIDRunsNothing(t *testing.T) {
	s := newShop()
	u := connect(t, overHTTP(replicas(t, s, mcp.Config{})), "test", newest, nil)
	args := map[string]any{"id": 7, "walk": u.call("photo", `{}`).walk()}
	for range 2 {
		if a := u.send(&sdk.CallToolParams{Meta: sdk.Meta{"dendron/call-id": "c1"}, Name: "lookup", Arguments: args}).ok("refund"); a.StructuredContent == nil {
			t.Error("no structured result")
		}
	}
	if s.count("lookup") != 1 {
		t.Error(s.calls)
	}
}

func TestSwapChangesTheListOfOneSession(t *testing.T) {
	server := orders(newShop(), mcp.Config{Expose: "swap"})
	url := listen(t, server.Handler(""))
	for _, transport := range []sdk.Transport{overHTTP(url), overHTTP(url), overPipes(t, server)} {
		changed := make(chan struct{}, 1)
		u := connect(t, transport, "test", newest, &sdk.ClientOptions{ToolListChangedHandler: func(context.Context, *sdk.ToolListChangedRequest) { changed <- struct{}{} }})
		if version := u.InitializeResult().ProtocolVersion; version != older {
			t.Fatalf("swap is served in %s", version)
		}
		lacks(t, u.names(), "refund")
		lacks(t, u.call("lookup", `{"id": 7}`).ok().text, "walk_")
		<-changed
		contains(t, u.names(), "refund")
		lacks(t, u.names(), "lookup")
	}
}

func TestWalksExpire(t *testing.T) {
	u := unnamed(t, orders(newShop(), mcp.Config{TTL: 200 * time.Millisecond, MaxWalks: 1}))
	walk := u.call("photo", `{}`).walk()
	u.call("photo", `{"walk": %q}`, walk)
	time.Sleep(250 * time.Millisecond)
	u.call("photo", `{"walk": %q}`, walk).fails("expired")
	u.call("photo", `{}`).ok()
}

func TestRefusalsAndSearchesPushOutNoWalkThatHasRunACall(t *testing.T) {
	for _, kept := range []store.Store{store.NewMemory(), asBytes{store.NewMemory()}} {
		config := mcp.Config{Store: kept, MaxWalks: 3, MaxCalls: 2}
		u, replica := unnamed(t, orders(newShop(), config)), unnamed(t, orders(newShop(), config))
		here, there := u.call("lookup", `{"id": 1}`).walk(), u.call("find_tools", `{"query": ""}`).walk()
		replica.call("lookup", `{"id": 2, "walk": %q}`, there).ok()
		for range 50 {
			u.call("escalate", `{}`).fails("not offered")
			u.call("find_tools", `{"query": "label"}`).ok()
			u.call("refund", `{"amount": 1, "walk": %q}`, here).fails("cannot ask")
		}
		if n := entries(kept); n > 4 {
			t.Errorf("the store has %d entries", n)
		}
		u.call("photo", `{"walk": %q}`, there).ok()
	}
}

func TestWalksThatAreOverMakeWay(t *testing.T) {
	u := unnamed(t, orders(newShop(), mcp.Config{MaxWalks: 2, Options: []runtime.Option{approveAll}}))
	for range 5 {
		u.call("refund", `{"amount": 1, "walk": %q}`, u.call("lookup", `{"id": 1}`).ok().walk()).ok()
	}
}

func TestAFullServerDropsOnlyWalksOfOneCall(t *testing.T) {
	u := unnamed(t, orders(newShop(), mcp.Config{MaxWalks: 2}))
	long, short := u.call("photo", `{}`).walk(), u.call("photo", `{}`).walk()
	u.call("photo", `{"walk": %q}`, long).ok()
	third := u.call("photo", `{}`).ok().walk()
	u.call("photo", `{"walk": %q}`, short).fails("expired")
	u.call("photo", `{"walk": %q}`, third).ok()
	u.call("photo", `{}`).fails("as many sessions and open walks")
	u.call("photo", `{"walk": %q}`, long).ok()
}

func TestGatewaysThatShareAStoreKeepTheirWalksApart(t *testing.T) {
	kept := store.NewMemory()
	walk := unnamed(t, orders(newShop(), mcp.Config{Store: kept})).call("photo", `{}`).walk()
	unnamed(t, orders(newShop(), mcp.Config{Store: kept, Tree: "other"})).call("refund", `{"walk": %q}`, walk).fails("unknown")
	unnamed(t, orders(newShop(), mcp.Config{Store: kept, Params: map[string]any{"store": "Rival"}})).call("photo", `{"walk": %q}`, walk).fails("unknown")
	unnamed(t, orders(newShop(), mcp.Config{Store: kept})).call("photo", `{"walk": %q}`, walk).ok()
	for entry := range kept.List(t.Context(), "") {
		lacks(t, entry.Key+string(entry.Value), walk)
	}
}

func TestCallsAreBounded(t *testing.T) {
	s := newShop()
	u := simple(t, orders(s, mcp.Config{MaxCalls: 1}))
	ctx, cancel := context.WithCancel(t.Context())
	go func() { _, _ = u.CallTool(ctx, &sdk.CallToolParams{Name: "wait"}) }()
	<-s.waiting
	u.call("photo", `{}`).fails("try again")
	cancel()
	<-s.waiting
}

func TestAStoreFailureRunsNothingAndShowsNothing(t *testing.T) {
	s, kept := newShop(), store.NewMemory()
	u := unnamed(t, orders(s, mcp.Config{Store: kept}))
	walk := u.call("photo", `{}`).walk()
	kept.Close()
	lacks(t, u.call("lookup", `{"id": 1, "walk": %q}`, walk).fails("nothing ran", walk).text, "closed")
	if s.count("lookup") > 0 {
		t.Error(s.calls)
	}
}

func TestBadConfigs(t *testing.T) {
	for want, config := range map[string]mcp.Config{
		"store": {Tree: "orders"}, "no tree": {Tree: "typo"}, "fixed, proxy and swap": {Expose: "native"},
		"needs a tree": {Expose: "swap"}, "200 bytes": {MaxResult: 5}, "negative": {MaxCalls: -1},
	} {
		_, err := mcp.New(shopProgram(), nil, config)
		contains(t, fmt.Sprint(err), want)
	}
}

func TestSwapStartsAgainWhenItsWalkExpires(t *testing.T) {
	u := connect(t, overPipes(t, orders(newShop(), mcp.Config{Expose: "swap", TTL: 200 * time.Millisecond})), "test", older, nil)
	u.call("lookup", `{"id": 7}`).ok()
	time.Sleep(250 * time.Millisecond)
	contains(t, u.names(), "lookup")
	u.call("lookup", `{"id": 7}`).ok()
}
