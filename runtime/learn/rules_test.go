package learn_test

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
)

const ruled = `package shop
type Order { id: string, card?: string }
tool lookup(id: string) -> Order { readonly }
tool peek(id: string) { readonly }
tool refund(id: string)
tool coupon(id: string)
tool wipe()
tool edit()
tool ship()
tool close()
tool mail() { tags "sends" }
tool post(text?: string) { tags "sends" }

rule lookup { hide out.card }
rule refund { needs @readonly per id }

tree careful {
  -> wipe
  rule wipe { confirm }
}

tree t {
  always peek, mail
  -> lookup {
    -> refund
    -> coupon { limit 1 per id }
    -> edit as change
    -> ship
    -> close
    -> tree careful
  }
  rule ship { until change }
  rule #sends { until peek else "Too late." }
}
`

func TestProposalsCannotGetRoundRules(t *testing.T) {
	l := open(t, ruled, learn.Config{Allow: []string{"post"}})
	for _, c := range [][2]string{
		{"rule refund { limit 9 }", "exactly one"},
		{"-> { rule refund { limit 9 } }", "hold a rule"},
		{"-> done }\nextend post { tags \"safe\" }\nextend tree t { -> done", "exactly one"},
		{"-> @readonly", "name each tool"},
		{"-> coupon as other", "guards that have a key"},
		{"-> edit as other", "a rule that names its step"},
		{"-> wipe as other", "the rules of the tree that it is in"},
		{`when lookup.card == "4242" -> done`, "a field that a rule hides"},
		{`when (lookup.card ?? "") contains "42" -> done`, "a field that a rule hides"},
		{`-> refund as other { require lookup.card != nil }`, "a field that a rule hides"},
		{`-> post(text: lookup.card ?? "")`, "a field that a rule hides"},
	} {
		_, err := l.Propose(t.Context(), branch("close", c[0]))
		t.Run(c[1], func(t *testing.T) { wantRefusal(t, err, c[1]) })
	}
	wantStatuses(t, l, "")
	must(l.Propose(t.Context(), branch("close", `when lookup.id == "A" -> done`)))
}

func TestAWalkKeepsItsHistoryAsItLearns(t *testing.T) {
	l := open(t, ruled, learn.Config{Allow: []string{"post"}})
	live := play(t, must(l.Start("t", nil, echo)), `peek {"id":"A"}`, lookedUp)
	saved := must(json.Marshal(live))
	must(l.Propose(t.Context(), branch("close", "-> post")))
	for _, w := range []*runtime.Walk{live, must(l.Resume(saved, echo))} {
		play(t, w, "close")
		if _, err := w.Call(t.Context(), "post", nil); err == nil || !strings.Contains(err.Error(), "Too late.") {
			t.Errorf("got %v", err)
		}
	}
	play(t, must(l.Start("t", nil, echo)), lookedUp, "close", "post")
}

func TestAToolWithItsOwnCodeMeetsNoNeedUnasked(t *testing.T) {
	config := learn.Config{Interpret: func(learn.Code) (learn.Func, error) { return thanks, nil }}
	const step = "package shop\ntool peek() { readonly }\ntool pay()\ntree t { always @readonly; -> pay { needs @readonly } }"
	for _, source := range []string{ruled, step} {
		_, err := open(t, source, config).AddCode(t.Context(), "tool fake(id: string) { readonly }", learn.Code{Format: "x", Text: "x"})
		wantRefusal(t, err, "a call of fake would meet `needs @readonly")
	}
}
