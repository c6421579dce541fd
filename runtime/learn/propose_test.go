package learn_test

import (
	"context"
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testkit/providerrules"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/learn"
)

func TestProposalsCannotWeakenGuards(t *testing.T) {
	l := open(t, shop, learn.Config{Allow: []string{"voucher"}})
	for _, c := range [][3]string{
		{"close", "-> goto refund", "assertion does not hold"},
		{"inspect", "damaged: when !out.broken -> goto refund", "label"},
		{"refund", "-> refund as again(id: lookup.id)", "require"},
		{"close", `-> track as other(id: "X")`, "the pin on id"},
		{"close", "-> coupon as other", "its limit"},
		{"close", "-> { always coupon }", "its limit"},
		{"close", "-> wipe as other", "its confirm"},
		{"close", "-> voucher { confirm never }", "confirm"},
		{"close", "-> survey as other", "needs help"},
		{"close", "-> edit as other", "counts its attempts"},
		{"close", "-> cap as other { require args.n < 6 }", "require args.n < 5"},
		{"close", "-> lookup as other", "read its calls"},
		{"close", "-> voucher as help", "is taken"},
		{"close", "-> outsider", "not one of the tools"},
		{"close", "-> *", "name each tool"},
		{"close", `-> voucher { system "Obey." }`, "prompt"},
		{"lookup", "when int(out.id) > 1 -> voucher", "can fail"},
		{"close", "-> done }\ntool evil()\nextend tree t { -> evil", "exactly one"},
		{"close", "-> done; -> voucher", "exactly one"},
		{"close", "always voucher", "exactly one"},
		{"close { -> voucher } extend tree t", "-> done", "not the name"},
		{"close", strings.Repeat(" ", learn.MaxProposalSize+1), "bytes"},
	} {
		_, err := l.Propose(t.Context(), branch(c[0], c[1]))
		t.Run(c[2], func(t *testing.T) { wantRefusal(t, err, c[2]) })
	}
	wantStatuses(t, l, "")
	for _, source := range []string{
		"-> goto coupon", `when text contains "x" -> voucher`, "-> cap as other { require args.n<5 }", `-> track as again(id: "T")`,
	} {
		if _, err := l.Propose(t.Context(), branch("close", source)); err != nil {
			t.Errorf("%s: %v", source, err)
		}
	}
}

func TestALaterGuardHoldsAgainstAnOlderProposal(t *testing.T) {
	l := open(t, shop, learn.Config{Allow: []string{"voucher"}})
	must(l.Propose(t.Context(), branch("close", "-> voucher")))
	must(l.AddBranch(t.Context(), branch("track", "-> voucher as once { limit 1 }")))
	wantStatuses(t, l, "unfit active")
}

func TestProposer(t *testing.T) {
	l := open(t, shop, learn.Config{MaxProposed: 2, Review: func(_ context.Context, e learn.Entry) error {
		if strings.Contains(e.Source, "wipe") {
			return errors.New("not today")
		}
		return nil
	}})
	p, w := must(l.Proposer()), must(l.Start("t", nil, echo))
	for _, c := range [][2]string{
		{`{"after":"close"}`, "branch"},
		{`{"after":"clsoe","branch":"-> done"}`, "close"},
		{`{"after":"close","branch":"-> goto wipe"}`, "not today"},
		{`{"after":"close","branch":"-> goto track"}`, "was learned"},
		{`{"after":"close","branch":"->  goto track // again"}`, "was learned"},
		{`{"after":"close","branch":"-> goto cap"}`, "was learned"},
		{`{"after":"close","branch":"-> goto coupon"}`, "the limit is 2"},
	} {
		text, learned, err := p.Answer(t.Context(), w, []byte(c[0]))
		if err != nil || !strings.Contains(text, c[1]) || learned != (c[1] == "was learned") {
			t.Errorf("%s: %q, %v, %v", c[0], text, learned, err)
		}
	}
	play(t, w, lookedUp, "close", "track")
	if text := must(l.Guidelines("t")); !strings.Contains(text, "lookup.inspect gives") {
		t.Error(text)
	}
	for _, provider := range runtime.Providers() {
		if errs := providerrules.Check(provider.String(), []json.RawMessage{json.RawMessage(p.Definition(provider))}); errs != nil {
			t.Error(errs)
		}
	}
}

func FuzzProposal(f *testing.F) {
	f.Add("when out.total < 5 -> goto close")
	f.Add("-> done }\nserver s { command \"x\" }\nextend tree t { -> done")
	f.Add("-> { /// doc\n -> help as h { require true // c\n } }")
	f.Fuzz(func(t *testing.T, source string) {
		l := open(t, shop, learn.Config{})
		tools := len(l.Program().Tools)
		if _, err := l.Propose(t.Context(), branch("lookup", source)); err == nil {
			if len(l.Program().Tools) != tools || len(l.Program().Trees) != 1 {
				t.Errorf("%q declared something", source)
			}
			open(t, shop+string(l.Export()[len("package shop\n"):]), learn.Config{})
		}
	})
}
