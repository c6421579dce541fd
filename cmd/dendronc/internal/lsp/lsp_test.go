package lsp_test

import (
	"encoding/json"
	"fmt"
	"net"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/cmd/dendronc/internal/lsp"
	"github.com/dendronc/dendron/internal/testkit/lsptest"
)

const tools = `package shop
enum Status { pending, sent }
type Order { id: string, status: Status }
/// Finds an order. ![x](http://example.com/x.png)
tool lookup(order_id: string) -> Order { tags "orders" }
tool track(order_id: string)
prompt hello(name: string) "😀 {{ name }}"
`

func TestDiagnosticsFollowEdits(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	uri := s.uri("b.dendron")
	s.open("b.dendron", "tree t {\r\n  system \"😀é\"; -> lokup\r\n}\r\n")
	found, err := s.Diagnostics(uri, 1)
	s.must(err)
	if len(found) != 1 || found[0].Code != "D0202" || s.textAt(uri, found[0].Range) != "lokup" || !strings.Contains(found[0].Message, `did you mean "lookup"`) {
		t.Fatalf("got %+v", found)
	}
	// Edits that follow one another must be applied in order.
	at := found[0].Range
	for i, letter := range "lookup" {
		s.must(s.Edit(uri, 2+i, at, string(letter)))
		at.Start.Character++
		at.End = at.Start
	}
	found, err = s.Diagnostics(uri, 7)
	if err != nil || len(found) != 0 {
		t.Errorf("after the edits: %+v, %v", found, err)
	}
}

func TestEditInImportReachesImporter(t *testing.T) {
	s := newSession(t, map[string]string{"shop/a.dendron": tools, "desk/a.dendron": ""})
	s.open("desk/a.dendron", "package desk\nimport \"../shop\"\ntree t { -> shop.track }")
	if found, err := s.Diagnostics(s.uri("desk/a.dendron"), 1); err != nil || len(found) != 0 {
		t.Fatal(found, err)
	}
	s.open("shop/a.dendron", "package shop")
	if found, err := s.Diagnostics(s.uri("desk/a.dendron"), 1); err != nil || len(found) != 1 {
		t.Fatal(found, err)
	}
}

func TestCompletion(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	for marked, want := range map[string]string{
		"tree t {\n  -> ‸\n}":                                                      "lookup track done",
		"tree t {\n  -> lo‸":                                                       "lookup",
		"tree t {\n  -> lookup {\n    when out.‸\n  }\n}":                          "id status",
		"tree t {\n  -> lookup {\n    when out.status == \"‸\n  }\n}":              "pending sent",
		"tree t { -> lookup { when out.status == \"‸\" -> done } }":                "pending sent",
		"tree t(x: int) { -> lookup { -> track(order_id: ‸) } }":                   "lookup x out len",
		"tree t { -> lookup { -> track(‸) } }":                                     "order_id",
		"tree t { -> lookup { -> track { system \"😀 {{ lookup.‸ }}\" } } }":        "id status",
		"tree t { -> lookup as first { -> goto ‸ } }":                              "first",
		"tree t { always #‸ }":                                                     "orders",
		"tree t { system ‸ }":                                                      "hello",
		"tree t { always lookup { ok: when true }\n -> track { needs lookup.‸ } }": "ok",
		"tree t {\n  al‸\n}":                                                       "always needs",
		"tool u(a: ‸)":                                                             "Order string",
		"tool u(a: string @‸)":                                                     "pattern",
		"tool u() { re‸ }":                                                         "readonly",
		"to‸":                                                                      "tool tree",
		"test \"x\" { call lookup() returns {status: ‸} }":                         "pending",
		"flow f(x: string) -> string {\n a = lookup(order_id: x)\n return a.‸\n}":  "id",
	} {
		var items []struct{ Label string }
		s.must(s.Call("textDocument/completion", s.open("b.dendron", marked), &items))
		for label := range strings.FieldsSeq(want) {
			if !slices.Contains(items, struct{ Label string }{label}) {
				t.Errorf("%q: no %s in %v", marked, label, items)
			}
		}
	}
}

func TestHoverAndDefinition(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	const broken = "\ntool half(written: \n"
	for _, c := range []struct{ marked, hover, decl string }{
		{`tree t { -> look‸up }`, "tool lookup(order_id: string) -> Order\n```\n\nFinds an order. \\!\\[x\\]", "lookup"},
		{`tree t { -> look‸up }`, "for Anthropic", "lookup"},
		{`tree t { -> lookup { when "😀" != out.sta‸tus -> done } }`, "status: Status", "status"},
		{`tree t { -> lookup { when out.status == "se‸nt" -> done } }`, `sent = "sent"`, "sent"},
		{`tree t { -> lookup { when o‸ut.id == "" -> done } }`, "out: Order", ""},
		{`tree t { -> lookup as first { -> track(order_id: fir‸st.id) } }`, "as first", "first"},
		{`tool u(a: Ord‸er)`, "type Order = { id: string, status: Status }", "Order"},
		{`tree t(who: string) { system hello(name: w‸ho) }`, "who: string", "who"},
	} {
		at := s.open("b.dendron", c.marked+broken)
		var hover struct{ Contents struct{ Value string } }
		s.must(s.Call("textDocument/hover", at, &hover))
		var places []struct {
			URI   string
			Range lsptest.Range
		}
		s.must(s.Call("textDocument/definition", at, &places))
		decl := ""
		if len(places) > 0 {
			decl = s.textAt(places[0].URI, places[0].Range)
		}
		if !strings.Contains(hover.Contents.Value, c.hover) || decl != c.decl {
			t.Errorf("%s: hover %q, definition %q", c.marked, hover.Contents.Value, decl)
		}
	}
}

func TestRename(t *testing.T) {
	const tree = `tree flow1(who: string) {
  always lookup { ok: when out.status == "sent" }
  -> lookup as first {
    when "é😀" + first.id != who -> track(order_id: first.id) { needs lookup.ok; system "{{ calls(first)[0].out.status }} {{ who }}" }
    else -> goto first
  }
  assert track after first
}
test "t" { start flow1(who: "x"); call lookup(order_id: "1") returns {id: "1", status: sent}; expect offered track, lookup }
`
	const importer = "package desk\nimport \"../shop\"\ntree t { -> shop.lookup { when lookup.status == \"sent\" -> done; else -> done } }\n"
	for _, old := range []string{"lookup", "first", "status", "sent", "ok", "who", "flow1", "track"} {
		s := newSession(t, map[string]string{"shop/a.dendron": tools, "shop/b.dendron": tree, "desk/a.dendron": importer})
		word := regexp.MustCompile(`\b` + old + `\b`)
		first := word.FindStringIndex(tree)[0]
		at := s.open("shop/b.dendron", tree[:first]+"‸"+tree[first:])
		at["context"], at["newName"] = object{"includeDeclaration": true}, "renamed"
		var references []any
		s.must(s.Call("textDocument/references", at, &references))
		var result struct{ Changes map[string][]edit }
		s.must(s.Call("textDocument/rename", at, &result))
		s.apply(result.Changes)

		got := s.texts[s.uri("shop/a.dendron")] + s.texts[s.uri("shop/b.dendron")] + s.texts[s.uri("desk/a.dendron")]
		want := word.ReplaceAllString(tools+tree+importer, "renamed")
		if diff := cmp.Diff(want, got); diff != "" || len(references) != strings.Count(want, "renamed") {
			t.Errorf("%s, with %d references: %s", old, len(references), diff)
		}
	}
}

func TestRenameRefuses(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	for _, c := range []struct{ marked, name, want string }{
		{"tree t { -> ‸lookup }", "track", "declared twice"},
		{"tree t { -> ‸lookup }", "no good", "not a name"},
		{"server s { command \"x\" }\ntool get(‸path: string) { via s }", "file", `add @name("path")`},
		{"tree t { -> lookup { when ‸out.id == \"\" -> done } }", "x", "no declared name"},
	} {
		at := s.open("b.dendron", c.marked)
		at["newName"] = c.name
		if err := s.Call("textDocument/rename", at, new(any)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("%s: got %v", c.marked, err)
		}
	}
}

func TestQuickFixes(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	for marked, want := range map[string]string{
		`tree t { system "😀"; -> lo‸kup }`: `tree t { system "😀"; -> lookup }`,
		"tree t {\n  -> ‸lookup {\n    when out.status == \"sent\" -> track\n  }\n}": "tree t {\n  -> lookup {\n    when out.status == \"sent\" -> track\n" +
			"    when out.status == \"pending\" -> done\n  }\n}",
	} {
		at := s.open("b.dendron", marked)
		at["context"] = object{"diagnostics": []any{}}
		var actions []struct {
			Edit struct{ Changes map[string][]edit }
		}
		s.must(s.Call("textDocument/codeAction", at, &actions))
		for _, action := range actions {
			s.apply(action.Edit.Changes)
		}
		if got := s.texts[s.uri("b.dendron")]; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestOutlineAndFormatting(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	type symbol struct {
		Name     string
		Children []symbol
	}
	var symbols []symbol
	at := s.open("b.dendron", "tool half(a: int, \ntree   t { -> lookup { -> track as last } }\n")
	s.must(s.Call("textDocument/documentSymbol", at, &symbols))
	if got := fmt.Sprint(symbols); !strings.HasSuffix(got, "{t [{lookup [{last []}]}]}]") || !strings.HasPrefix(got, "[{half") {
		t.Errorf("the outline is %s", got)
	}
	for text, want := range map[string]string{"tool half(\ntool   é()": "tool half(\ntool   é()", "tool   é( )": "tool é()\n"} {
		at := s.open("b.dendron", text)
		at["options"] = object{"tabSize": 2, "insertSpaces": true}
		var edits []edit
		s.must(s.Call("textDocument/formatting", at, &edits))
		s.apply(map[string][]edit{s.uri("b.dendron"): edits})
		if s.texts[s.uri("b.dendron")] != want {
			t.Errorf("formatted as %q, want %q", s.texts[s.uri("b.dendron")], want)
		}
	}
}

// A file is typed from start to end, and each request is tried on the way.
func TestHalfWrittenFiles(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	const text = `agent helper(q: string) -> { a: int } { model "x/y"; use t(n: 1) }
tree t(n: int) { always #orders; -> track as go(order_id: "{{") { a: when n > 1 -> tree t; on error -> goto go }
assert never go after lookup.a }
flow f(x: string) -> string { a = each y in [x] -> track(order_id: y); return route { when x == "" -> x; else -> a[0] } }
test "x" { start t(n: 1); learn go { -> done }; call track() returns "" }`
	for end := 0; end < len(text); end += 2 {
		at := s.open("b.dendron", text[:end]+"‸")
		for _, method := range []string{"completion", "hover", "documentSymbol"} {
			if err := s.Call("textDocument/"+method, at, new(any)); err != nil {
				t.Fatalf("%s on %q: %v", method, text[:end], err)
			}
		}
	}
}

func TestExitStatus(t *testing.T) {
	for _, orderly := range []bool{true, false} {
		ours, theirs := net.Pipe()
		editor := lsptest.New(ours, ours)
		go func() {
			if orderly {
				_ = editor.Call("shutdown", nil, new(any))
			}
			_ = editor.Notify("exit", nil)
		}()
		if err := lsp.Serve(t.Context(), theirs); (err == nil) != orderly {
			t.Errorf("orderly %t: %v", orderly, err)
		}
		ours.Close()
	}
}

func TestOddMessages(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": tools})
	if err := s.Call("textDocument/moniker", object{}, new(any)); err == nil || !strings.Contains(err.Error(), "not found") {
		t.Errorf("an unknown method: %v", err)
	}
	if err := s.Call("textDocument/hover", object{"position": "here"}, new(any)); err == nil || !strings.Contains(err.Error(), "position") {
		t.Errorf("a position that is text: %v", err)
	}
	// The editor spells the URI its own way, replaces the whole text, and leaves half of a surrogate pair in it.
	uri := s.uri("") + "/%62+c.dendron"
	s.must(s.Open(uri, ""))
	s.must(s.Notify("textDocument/didChange", object{
		"textDocument":   object{"uri": uri, "version": 2},
		"contentChanges": []object{{"text": json.RawMessage(`"tree t { system \"\ud83d\"; -> lokup }"`)}},
	}))
	found, err := s.Diagnostics(uri, 2)
	if err != nil || len(found) != 1 || found[0].Range.Start.Character != len(`tree t { system "?"; -> `) {
		t.Errorf("got %+v, %v", found, err)
	}
}
