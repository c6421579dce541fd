package prove_test

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/runtime"
)

const keyedTools = `package p
tool a(k: string) -> { ok: bool, k: string } { readonly }
tool b(k: string) -> { ok: bool }
tool c(k: string)
tool edit(k: string)
tool reset()
tool read(path: string) { readonly; key file = cleanPath(args.path) }
tool write(to: string) { key file = cleanPath(args.to) }
flow both(k: string) -> bool {
  first = a(k: k)
  second = b(k: first.k)
  return second.ok
}
`

const anyOrder = "always a, b, c, edit, reset\n-> done\n"

const revealing = `rule b {
  fetch found = a(k: args.k)
  require found.ok else "Not {{ found.k }}."
}
`

func TestProofsFollowRulesAndKeys(t *testing.T) {
	for name, test := range map[string]struct{ tree, breach string }{
		"a chain": {tree: anyOrder + "rule c { needs b per k }\nrule b { needs a per k }\nassert c after a per k"},
		"a chain with a link for any key": {
			anyOrder + "rule c { needs b per k }\nrule b { needs a }\nassert c after a per k",
			"a succeeds for another k; b succeeds for this k; c may run for this k",
		},
		"no rule":                       {anyOrder + "assert c after a per k", "c may run for this k at the start"},
		"a keyed chain, with no key":    {tree: anyOrder + "rule c { needs b per k }\nrule b { needs a per k }\nassert c after a"},
		"a rule and the tree":           {tree: "always c\n-> a { -> b { -> done } }\nrule c { needs b }\nassert c after a"},
		"a rule and the end":            {tree: "always a\n-> b { -> done }\nrule b { needs a per k }\nassert a before done"},
		"a guard on a step":             {tree: "always a\n-> b { needs a per k }\nassert b after a per k"},
		"a guard on only one step":      {"always a\n-> b { needs a per k; -> b as again }\nassert b after a per k", "a succeeds for another k; b succeeds for another k; b as again may run for this k"},
		"tried is not succeeded":        {anyOrder + "rule b { needs tried a per k }\nassert b after a per k", "a fails for this k; b may run for this k"},
		"since":                         {tree: anyOrder + "rule b { needs a since edit | reset per k }\nassert b after a since edit per k"},
		"since a tool with no key":      {anyOrder + "rule b { needs a since edit per k }\nassert b after a since reset per k", "a succeeds for this k; reset succeeds; b may run for this k"},
		"since for another key":         {anyOrder + "rule b { needs a since edit per k }\nassert b after a since edit", "a succeeds; edit succeeds; b is offered"},
		"since along a chain":           {tree: anyOrder + "rule c { needs b since edit per k }\nrule b { needs a since edit per k }\nassert c after a since edit per k"},
		"a label":                       {tree: "always a { good: when out.ok }\nalways b\n-> done\nrule b { needs a.good per k }\nassert b after a.good per k"},
		"a label that is not asked for": {"always a { good: when out.ok }\nalways b\n-> done\nrule b { needs a per k }\nassert b after a.good per k", "a succeeds for this k with !out.ok; b may run for this k"},
		"until":                         {tree: anyOrder + "rule b { until c | reset per k }\nassert never b after c per k"},
		"until succeeded":               {anyOrder + "rule b { until succeeded c per k }\nassert never b after c per k", "c fails for this k; b may run for this k"},
		"until for one key":             {anyOrder + "rule b { until c per k }\nassert never b after c", "c succeeds; b is offered"},
		"a subject with no key":         {anyOrder + "rule b { until c per k }\nassert never b | reset after c per k", "c succeeds for this k; reset is offered"},
		"a limit of one":                {tree: anyOrder + "rule b | c { limit 1 per k }\nassert never b after b | c per k"},
		"never, since":                  {tree: "-> c(k: id) { -> edit(k: id) { -> b { -> goto c } } }\nassert never b after c since edit per k"},
		"never, since for another key": {
			"-> c { -> edit(k: args.k) { -> b { -> goto c } } }\nassert never b after c since edit per k",
			"c fails for this k; c succeeds for another k; edit succeeds for another k; b may run for this k",
		},

		"a copied pin":          {tree: "always a { -> b(k: args.k) }\n-> done\nassert b after a per k"},
		"a pin from the result": {"-> a { -> b(k: out.k) }\nassert b after a per k", "a succeeds for another k; b may run for this k"},
		"a changed pin":         {"-> a { -> b(k: args.k + \"x\") }\nassert b after a per k", "a succeeds for another k; b may run for this k"},
		"pins along a chain":    {tree: "-> a { -> b(k: args.k) { -> c(k: args.k) } }\nassert c after a per k"},
		"pins to a parameter":   {tree: "-> a(k: id) { -> b(k: id) }\nassert b after a per k"},
		"pins to two values":    {"-> a(k: id) { -> b(k: \"x\") }\nassert b after a per k", "a succeeds for another k; b may run for this k"},
		"a pin and a key":       {tree: "-> read { -> write(to: args.path) }\nassert write after read per file"},
		"a pin through a tree":  {tree: "-> a { -> tree act(id: args.k) }\nassert b after a per k"},
		"a pin and a label":     {tree: "-> a { good: when out.ok -> b(k: args.k)\nelse -> goto a }\nassert b after a.good per k"},
		"a pin that is outlasted": {
			"always a { good: when out.ok -> b(k: args.k) }\n-> done\nassert b after a.good per k",
			"a succeeds for this k with out.ok; a succeeds for this k with !out.ok; b may run for this k",
		},

		"within a flow, by a rule":  {tree: "-> both\nrule b { needs a per k }\nassert b after a per k"},
		"within a flow, by no rule": {"-> both\nassert b after a per k", "both starts; within both, b may run for this k"},
		"a need met within a flow":  {"always both, c\n-> done\nrule c { needs b }\nassert c after edit", "both starts; within both, b succeeds; both succeeds; c is offered"},
		"a reason shows a fetch":    {"always b, c\n-> done\n" + revealing + "assert never c after a", "b is refused, and the reason prints from a; c is offered"},
		"a reason within an agent": {
			"always ask, c\n-> done\nassert never c after a",
			"ask starts; within ask, b is refused, and the reason prints from a; ask succeeds; c is offered",
		},
		"until covers such a reason": {tree: "always b, c\n-> done\n" + revealing + "rule c { until a }\nassert never c after a"},
		"a rule's question is denied": {
			"-> a { -> b as gated { on error -> c } }\nrule b { confirm }\nrule c { until reset }\nassert never c after a since gated",
			"a succeeds; b as gated is denied; c is offered",
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := analyze(t, keyedTools+"tree act(id: string) { -> b(k: id) }\ntree main(id: string) {\n"+test.tree+"\n}\n"+
				"agent ask() { model \"a/b\"; use asking }\ntree asking { -> b\n"+revealing+"}")
			prover := prove.New(p.Layout, p.Layout.Trees[1])
			path, err := prover.Breach(0, nil)
			if err != nil {
				t.Fatal(err)
			}
			got := ""
			if path != nil {
				got = strings.Join(prover.Lines(path), "; ")
			}
			if got != test.breach || path != nil && !path.Exact {
				t.Errorf("got the breach %q, want %q", got, test.breach)
			}
		})
	}
}

func TestKeyedBreachSaysWhatToWrite(t *testing.T) {
	_, err := compiler.Compile(keyedTools + "tree main { -> a { -> b(k: out.k) }\nassert b after a per k }")
	for _, want := range []string{"as in `k: args.k`", "add `rule b { needs a per k }`"} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q in it", err, want)
		}
	}
}

func TestLongChainOfRulesIsProved(t *testing.T) {
	const length = 200
	var b strings.Builder
	b.WriteString("package p\ntool t0(k: string)\n")
	for i := 1; i <= length; i++ {
		fmt.Fprintf(&b, "tool t%d(k: string)\nrule t%[1]d { needs t%d per k }\n", i, i-1)
	}
	fmt.Fprintf(&b, "tree main { always *\n-> done\nassert t%d after t0 per k }", length)
	mustCompile(t, b.String())
}

func mustCompile(t *testing.T, source string) *compiler.Program {
	t.Helper()
	p, err := compiler.Compile(source)
	if err != nil {
		t.Fatal(err)
	}
	return p
}

// calls makes calls that are written as "tool key", and returns the refusal of the first that does not pass.
func calls(ctx context.Context, w *runtime.Walk, list ...string) error {
	for _, call := range list {
		tool, key, _ := strings.Cut(call, " ")
		pending, err := w.Admit(ctx, runtime.Request{Name: tool, Args: fmt.Appendf(nil, `{"k":%q}`, key)})
		if err == nil {
			_, err = pending.Record(json.RawMessage(`{"ok":true,"k":""}`))
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func mustCall(t *testing.T, w *runtime.Walk, list ...string) {
	t.Helper()
	if err := calls(t.Context(), w, list...); err != nil {
		t.Fatal(err)
	}
}

func mustRefuse(t *testing.T, w *runtime.Walk, call, reason string) {
	t.Helper()
	if err := calls(t.Context(), w, call); err == nil || !strings.Contains(err.Error(), reason) {
		t.Fatalf("%s gave %v, want a refusal with %q", call, err, reason)
	}
}

func mustStart(t *testing.T, p *compiler.Program, options ...runtime.Option) *runtime.Walk {
	t.Helper()
	w, err := p.Runtime().Start("main", nil, nil, options...)
	if err != nil {
		t.Fatal(err)
	}
	return w
}

func TestAssertionsHoldWalkByWalkInASession(t *testing.T) {
	p := mustCompile(t, keyedTools+"rule b { needs a per k }\ntree main { always a\n-> b { -> done }\nassert b after a per k }")
	session := runtime.WithSession(runtime.NewSession())
	mustCall(t, mustStart(t, p, session), "a 1")
	second := mustStart(t, p, session)
	mustRefuse(t, second, "b 1", "the rule is b after a per k")
	mustCall(t, second, "a 1", "b 1")

	p = mustCompile(t, keyedTools+"rule b { needs a }\ntree main { always a\n-> b { -> done }\nassert a before done }")
	second = mustStart(t, p, session)
	mustCall(t, second, "b 1")
	if second.MayFinish() {
		t.Error("the walk may finish on the strength of another's call")
	}
	mustCall(t, second, "a 1")
	if !second.MayFinish() {
		t.Error("the walk may not finish")
	}
}

func TestAssertionsHoldWhenTheRulesHaveChanged(t *testing.T) {
	const tree = "tree main {\n" + anyOrder + "%s\n}"
	after := mustCompile(t, keyedTools+fmt.Sprintf(tree, "rule c { needs b per k }\nrule b { needs a per k }\nassert c after a per k"))
	for old, reason := range map[string]string{
		"": "it needs b", // its calls were not recorded by key
		"rule b { limit 9 per k }\nrule c { needs a per k }\nassert c after a per k": "the rule is c after a per k",
	} {
		before := mustCompile(t, keyedTools+fmt.Sprintf(tree, old))
		adopted := mustStart(t, before)
		mustCall(t, adopted, "a 2", "b 1") // which the new rules would have refused
		saved, err := json.Marshal(adopted)
		if err != nil {
			t.Fatal(err)
		}
		resumed, err := after.Runtime().Resume(saved, nil)
		if err == nil {
			err = after.Adopt(adopted)
		}
		if err != nil {
			t.Fatal(err)
		}
		for _, w := range []*runtime.Walk{resumed, adopted} {
			mustRefuse(t, w, "c 1", reason)
			mustCall(t, w, "a 1", "b 1", "c 1")
		}
	}
}
