package runtime_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime"
)

const shopSource = `
/// Retrieves an order.
tool lookup(
  /// For example ORD-1.
  id: string @pattern("^ORD"), status: "sent" | "delivered" = "sent") -> { id: string, status: "sent" | "delivered" } { tags "orders" }
/// Fetches courier tracking.
tool track(id: string) { tags "orders" }
/// Opens a return.
tool open_return(id: string, broken: bool) -> { broken: bool }
/// Pays money back.
tool refund(id: string, amount: float)
/// Converts currencies.
tool convert(amount: float) { tags "extra" }
/// Hands over to a person.
tool escalate()
/// Pays money back to a supplier.
tool repay_supplier()

/// Look the order up first.
tree t {
  discover #extra
  -> lookup {
    when out.status == "sent" -> track(id: out.id)
    else -> open_return(id: out.id) {
      system "Be gentle."
      damaged: when out.broken -> refund(id: lookup.id) {
        needs convert
        /// At most 100.
        require args.amount <= 100
      }
      else -> done
    }
    on error -> escalate
  }
}`

func ask(t *testing.T, g runtime.Guide, name, args string) string {
	t.Helper()
	reply, err := g.Answer(t.Context(), runtime.Request{Name: name, Args: []byte(args)})
	if err != nil {
		t.Fatal(err)
	}
	return reply.Text()
}

func wantText(t *testing.T, got, want string) {
	t.Helper()
	if got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func wantPart(t *testing.T, got, part string) {
	t.Helper()
	if !strings.Contains(got, part) {
		t.Errorf("got:\n%s\nwant it to contain:\n%s", got, part)
	}
}

func opening(t *testing.T, g runtime.Guide) string {
	t.Helper()
	next, err := g.Next(nil)
	if err != nil {
		t.Fatal(err)
	}
	return next.String()
}

func TestProxyConversation(t *testing.T) {
	g := runtime.NewGuide(startWalk(t, shopSource, echo), runtime.Proxy)
	wantText(t, opening(t, g), `You may call: lookup. Use find_tools to find more.
lookup: Retrieves an order.
  arguments: {id: string (pattern: "^ORD") /* For example ORD-1. */, status?: "sent"|"delivered" (default: "sent")}`)
	wantText(t, ask(t, g, "find_tools", `{"query":"pay money back"}`), `refund(amount: float): Pays money back.
  It is not offered yet. The way to it: lookup, when !(out.status == "sent") -> open_return, when out.broken -> refund (needs convert)`)
	wantOffered(t, g.Walk, "lookup")
	wantPart(t, ask(t, g, "call_tool", `{"name":"refund","arguments":{"amount":1}}`), "refund was refused: it is not offered")

	wantText(t, ask(t, g, "call_tool", `{"name":"lookup","arguments":"{\"id\":\"ORD-1\",\"status\":\"delivered\"}"}`), `{"id":"ORD-1","status":"delivered"}

Instructions for this step:
Be gentle.

You may call: open_return. Use find_tools to find more.
open_return: Opens a return.
  arguments: {broken: boolean}`)
	wantPart(t, ask(t, g, "open_return", `{"broken":true}`), "The last step's instructions no longer apply.")
	wantPart(t, ask(t, g, "describe_tool", `{"name":"refund"}`), "It is not offered yet: it needs convert.")
	wantPart(t, ask(t, g, "describe_tool", `{"name":"track"}`), "no way leads to it from here")
	wantPart(t, ask(t, g, "describe_tool", `{"name":"convert"}`), "until find_tools has found it")
	wantOffered(t, g.Walk, "")
	wantPart(t, ask(t, g, "call_tool", `{"name":"find_tools","arguments":{"query":"currency"}}`), "You may call: convert.")
	wantPart(t, ask(t, g, "convert", `{"amount":1}`), "You may call: refund, convert.")
	wantPart(t, ask(t, g, "describe_tool", `{"name":"refund"}`), "Rule: At most 100.")
}

func TestFixedSaysOnlyWhatChanged(t *testing.T) {
	g := runtime.NewGuide(startWalk(t, `tool a()
tool b()
tree t { always a; -> b { system "One."; -> a { system "Two." } } }`, echo), runtime.Fixed)
	wantText(t, opening(t, g), "Instructions for this step:\nOne.\n\nYou may call: b, a.")
	saved, err := json.Marshal(g.Told)
	g.Told = &runtime.Told{}
	if err != nil || json.Unmarshal(saved, g.Told) != nil {
		t.Fatal("Told does not survive JSON", err)
	}
	wantText(t, ask(t, g, "a", ``), "{}")
	wantText(t, ask(t, g, "b", ``), "{}\n\nInstructions for this step, which replace the last step's:\nTwo.\n\nYou may call: a.")
	g.Told.Forget()
	wantPart(t, opening(t, g), "Two.\n\nYou may call: a.")
}

func TestBadMetaCalls(t *testing.T) {
	g := runtime.NewGuide(startWalk(t, shopSource, echo), runtime.Proxy)
	opening(t, g)
	for _, c := range [][3]string{
		{"call_tool", `{"name":"lookup","id":"ORD-1"}`, `it takes {"name": TOOL`},
		{"call_tool", `{"name":"call_tool"}`, "cannot call itself"},
		{"call_tool", `{"name":"lookup","arguments":[1]}`, "lookup was refused"},
		{"call_tool", `{`, "call_tool was refused"},
		{"describe_tool", `{"name":"refnud"}`, "did you mean refund?"},
		{"describe_tool", `{"name":"repay_supplier"}`, "there is no tool"},
		{"find_tools", `{"query":[]}`, "find_tools was refused"},
		{"find_tools", `{"query":"zebra"}`, "No tool fits"},
		{"find_tools", `{"query":"order","tags":["nope"]}`, "The tags are: extra, orders."},
		{"find_tools", `{"query":"","tags":["orders"],"inputs":["x"],"limit":-4}`, "track()"},
	} {
		got := ask(t, g, c[0], c[1])
		wantPart(t, got, c[2])
		if strings.Contains(got, "No tool is offered") {
			t.Errorf("%s says that nothing is offered: %s", c[1], got)
		}
	}
	wantOffered(t, g.Walk, "lookup")
}

func TestProxyCapsSchemas(t *testing.T) {
	var source strings.Builder
	for i := range 40 {
		fmt.Fprintf(&source, "tool tool%d(x: int) { tags \"%c\" }\n", i, 'a'+i/20)
	}
	g := runtime.NewGuide(startWalk(t, source.String()+"tree t { always #a; -> #b }", echo), runtime.Proxy)
	text := opening(t, g)
	wantPart(t, text, "tool39, and 20 more. Use find_tools to find more.")
	wantPart(t, text, "describe_tool gives the arguments of the others.")
	if n := strings.Count(text, "arguments: "); n != 8 {
		t.Errorf("%d schemas in one turn", n)
	}
	wantPart(t, ask(t, g, "tool3", `{}`), "tool3\n  arguments: {x: integer}")
}

func TestOwnToolKeepsAMetaName(t *testing.T) {
	g := runtime.NewGuide(startWalk(t, `tool find_tools(x: int)
tool call_tool(x: int)
tool hidden()
tree t { always find_tools, call_tool; discover hidden; -> done }`, echo), runtime.Proxy)
	wantPart(t, opening(t, g), "Use dendron_find_tools")
	wantPart(t, fmt.Sprint(g.Definitions(runtime.MCP)), `"name":"dendron_call_tool"`)
	wantText(t, ask(t, g, "call_tool", `{"x":1}`), `{"x":1}`)
	wantText(t, ask(t, g, "dendron_call_tool", `{"name":"find_tools","arguments":{"x":2}}`), `{"x":2}`)
	wantPart(t, ask(t, g, "hidden", ``), "until dendron_find_tools has found it")
}

func TestModesDeclareValidTools(t *testing.T) {
	w := startWalk(t, shopSource, echo)
	for mode, count := range map[runtime.Mode]int{runtime.Fixed: 7, runtime.Native: 7, runtime.Proxy: 3, runtime.Swap: 2} {
		if parsed, err := runtime.ParseMode(mode.String()); err != nil || parsed != mode {
			t.Errorf("%v parses as %v, %v", mode, parsed, err)
		}
		for _, provider := range runtime.Providers() {
			var raw []json.RawMessage
			for _, definition := range runtime.NewGuide(w, mode).Definitions(provider) {
				raw = append(raw, json.RawMessage(definition))
			}
			if errs := providerrules.Check(provider.String(), raw); len(errs) > 0 || len(raw) != count {
				t.Errorf("%v, %v: %d tools, want %d; %v", mode, provider, len(raw), count, errs)
			}
		}
	}
}
