package lsp_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/testkit/lsptest"
)

const ruled = `package desk
type Order { total: int, card: { number: string } }
server mail { command "mail" }
tool look(order_id: string) -> Order { readonly; key record = lower(args.order_id) }
tool pay(order_id: string, sum: int) { tags "changes"; key order_id; key record = args.order_id }
tool drop(order_id: string) { tags "changes", "rare" }
/// Half of it.
fn half(whole: Order) -> float = whole.total / 2
rule look { hide out.card.number }
rule #changes {
  until succeeded #changes per order_id
  fetch found = look(order_id: args.order_id)
  rule pay {
    needs look per record
    needs look per order_id
    let most = half(found)
    require args.sum <= most else "Up to {{ most }} of {{ found.total }}."
  }
}
tree t {
  always *
  -> done
  rule drop { confirm }
  assert pay after look per record
}
test "t" { given look(order_id: "a") fails "no"; refuse pay(order_id: "a", sum: 1) }
`

func TestCompletionInRules(t *testing.T) {
	s := newSession(t, map[string]string{"a.dendron": ruled})
	for marked, want := range map[string]string{
		"ru‸":                      "rule fn",
		"rule ‸":                   "pay look",
		"rule #‸":                  "changes rare",
		"rule @‸":                  "readonly destructive via",
		"rule @via(‸":              "mail",
		"rule * except ‸ {}":       "pay",
		"extend #‸":                "changes",
		"tool u(a: int) { ke‸ }":   "key",
		"tool u(a: int) { key ‸ }": "a",
		"rule pay {\n  ‸\n}":       "needs until let fetch ensure hide rule !always !when",
		"tree u {\n  rule pay {\n    ‸\n  }\n}":     "until !always",
		"tree u {\n  ‸\n}":                          "always rule !until",
		"rule pay { until succeeded ‸ }":            "drop",
		"rule pay { needs tried ‸ }":                "look",
		"rule pay { confirm after ‸ }":              "look",
		"rule pay { limit 1 per ‸ }":                "order_id sum record",
		"rule pay { needs look per ‸ }":             "order_id record !sum",
		"tree u { -> pay { needs look per ‸ } }":    "order_id record",
		"rule pay { require args.‸ }":               "order_id sum",
		"rule pay { let a = 1; require ‸ }":         "a args half len",
		"rule pay { fetch o = ‸ }":                  "look !drop",
		"rule pay { fetch o = each x in [1] -> ‸ }": "look x",
		"rule pay { fetch o = look(‸) }":            "order_id",
		"rule look { ensure out.‸ }":                "total card",
		"rule look { hide out.‸ }":                  "total card",
		"rule look { hide out.card.‸ }":             "number",
		"fn f(o: Order) -> int = o.‸":               "total",
		"test \"u\" { given ‸ }":                    "look",

		"rule pay { fetch o = look(order_id: \"\"); rule * { require false else \"{{ o.‸ }}\" } }": "total",
	} {
		var items []struct{ Label string }
		s.must(s.Call("textDocument/completion", s.open("b.dendron", marked), &items))
		for word := range strings.FieldsSeq(want) {
			label, absent := strings.CutPrefix(word, "!")
			if slices.Contains(items, struct{ Label string }{label}) == absent {
				t.Errorf("%q: want %s, got %v", marked, word, items)
			}
		}
	}
}

func TestHoverAndDefinitionInRules(t *testing.T) {
	s := newSession(t, nil)
	for _, c := range []struct{ marked, hover, declaredIn string }{
		{"tool ‸pay", "key record\n// in package desk\nrule #changes {\n  until succeeded #changes per order_id\n", "tool pay"},
		{"tool ‸pay", "  rule pay {\n    needs look per record\n", "tool pay"},
		{"rule ‸drop", "args.order_id)\n}\n// in tree t\nrule drop {\n  confirm\n}", "tool drop"},
		{"= ‸half(", "fn half(whole: Order) -> float = whole.total / 2\n```\n\nHalf of it.", "fn half"},
		{"<= ‸most", "most: float", "let most"},
		{"let ‸most", "most: float", "let most"},
		{"{{ ‸found", "found: Order", "fetch found"},
		{"= ‸whole", "whole: Order", "fn half"},
		{"look per ‸record", "record: string", "tool pay"},
		{"card.‸number", "number: string", "type Order"},
		{"rule #‸changes", "#changes\n```\n\npay, drop", "tool pay"},
	} {
		at := s.open("a.dendron", strings.Replace(ruled, strings.Replace(c.marked, "‸", "", 1), c.marked, 1))
		var hover struct{ Contents struct{ Value string } }
		s.must(s.Call("textDocument/hover", at, &hover))
		var places []struct{ Range lsptest.Range }
		s.must(s.Call("textDocument/definition", at, &places))
		if !strings.Contains(hover.Contents.Value, c.hover) || len(places) == 0 || !strings.Contains(strings.Split(ruled, "\n")[places[0].Range.Start.Line], c.declaredIn) {
			t.Errorf("%s: hover %q, definition %v", c.marked, hover.Contents.Value, places)
		}
	}
}

// Each name is renamed from each of its mentions.
func TestRenameInRules(t *testing.T) {
	const importer = `package app
import "../desk"
tool wipe(order_id: string) { tags "changes" }
tree u { always desk.pay, desk.look, wipe; -> done }
rule #changes { limit 1 per order_id; fetch o = desk.look(order_id: "a"); require desk.half(o) > 0 }
`
	for _, old := range []string{"look", "pay", "changes", "order_id", "record", "half", "whole", "most", "found", "number", "sum"} {
		word := regexp.MustCompile(`\b` + old + `\b`)
		for _, mention := range word.FindAllStringIndex(ruled, -1) {
			s := newSession(t, map[string]string{"desk/a.dendron": ruled, "app/a.dendron": importer})
			at := s.open("desk/a.dendron", ruled[:mention[0]]+"‸"+ruled[mention[0]:])
			at["newName"] = "renamed"
			var result struct{ Changes map[string][]edit }
			err := s.Call("textDocument/rename", at, &result)
			s.apply(result.Changes)
			got := s.texts[s.uri("desk/a.dendron")] + s.texts[s.uri("app/a.dendron")]
			if diff := cmp.Diff(word.ReplaceAllString(ruled+importer, "renamed"), got); err != nil || diff != "" {
				t.Errorf("%s at %d: %v\n%s", old, mention[0], err, diff)
				break
			}
		}
	}
}

func TestRenameKeepsTagsApart(t *testing.T) {
	s := newSession(t, nil)
	at := s.open("a.dendron", strings.Replace(ruled, `"rare"`, `"‸rare"`, 1))
	for name, want := range map[string]string{"changes": "already have the tag", "a b": "cannot follow a #"} {
		at["newName"] = name
		if err := s.Call("textDocument/rename", at, new(any)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}

func TestOutlineAndDiagnosticsOfRules(t *testing.T) {
	s := newSession(t, nil)
	type symbol struct {
		Name     string
		Children []symbol
	}
	var symbols []symbol
	s.must(s.Call("textDocument/documentSymbol", s.open("a.dendron", strings.Replace(ruled, "<= most", "<= mots", 1)), &symbols))
	if got := fmt.Sprint(symbols); !strings.Contains(got, "{half [{whole []}]} {look []} {#changes [{found []} {pay [{most []}]}]}") {
		t.Errorf("the outline is %s", got)
	}
	found, err := s.Diagnostics(s.uri("a.dendron"), 1)
	if err != nil || len(found) != 1 || !strings.Contains(found[0].Message, `did you mean "most"`) {
		t.Errorf("got %+v, %v", found, err)
	}
}

func TestHalfWrittenRules(t *testing.T) {
	s := newSession(t, nil)
	for end := strings.Index(ruled, "key record"); end < len(ruled); end += 5 {
		at := s.open("a.dendron", ruled[:end]+"‸")
		for _, method := range []string{"completion", "hover", "documentSymbol"} {
			if err := s.Call("textDocument/"+method, at, new(any)); err != nil {
				t.Fatalf("%s on %q: %v", method, ruled[:end], err)
			}
		}
	}
}
