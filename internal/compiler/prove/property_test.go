package prove_test

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var treeCount = flag.Int("trees", 240, "how many random trees each property test tries")

// call is one entry of the history that the tests keep for themselves.
type call struct {
	tool      string
	succeeded bool
	good      bool
}

// walker drives a real walk.
type walker struct {
	t       *testing.T
	walk    *runtime.Walk
	deny    bool
	history []call
	log     []string
}

func start(t *testing.T, p *compiler.Program, admin bool) *walker {
	w := &walker{t: t}
	var err error
	w.walk, err = p.Runtime().Start("main", map[string]any{"admin": admin}, nil, w.options()...)
	if err != nil {
		t.Fatal(err)
	}
	w.walk.Reveal(slices.Collect(p.Runtime().AllTools())...)
	return w
}

func (w *walker) options() []runtime.Option {
	return []runtime.Option{sibling.Runtime.KeepResults(), runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return !w.deny, nil })}
}

func (w *walker) offered() (names []string) {
	for _, tool := range w.walk.Offered() {
		names = append(names, tool.Name())
	}
	return names
}

// call ends with failure if that is not nil. It reports whether the gate let the call through.
func (w *walker) call(tool string, deny bool, failure error, out string) bool {
	w.deny = deny
	w.log = append(w.log, fmt.Sprint(tool, " deny=", deny, " ", failure, " ", out))
	pending, err := w.walk.Admit(w.t.Context(), runtime.Request{Name: tool})
	if refusal, ok := errors.AsType[*runtime.CallError](err); ok {
		return refusal.Outcome == runtime.Denied
	}
	if failure != nil {
		_ = pending.Fail(failure)
		w.history = append(w.history, call{tool: tool})
		return true
	}
	result, _ := pending.Record(json.RawMessage(out))
	w.history = append(w.history, call{tool, true, slices.Contains(result.Labels, "good")})
	return true
}

func (w *walker) resume() {
	before := fmt.Sprint(w.offered(), w.walk.MayFinish())
	saved, err := json.Marshal(w.walk)
	if err == nil {
		w.walk, err = w.walk.Program().Resume(saved, nil, w.options()...)
	}
	if err != nil {
		w.t.Fatal(err)
	}
	if after := fmt.Sprint(w.offered(), w.walk.MayFinish()); after != before {
		w.t.Fatalf("resuming changed the offer from %s to %s", before, after)
	}
}

// breaks works the rule out from the history alone, with none of the gate's facts.
func (w *walker) breaks(r rule) bool {
	met, superseded := false, map[string]bool{}
	for _, c := range slices.Backward(w.history) {
		if slices.Contains(r.of, c.tool) && (r.kind == "never" || c.succeeded && (!r.label || c.good && !superseded[c.tool])) {
			met = true
		}
		superseded[c.tool] = true
		if met || slices.Contains(r.since, c.tool) {
			break
		}
	}
	if r.kind == "done" {
		return !met && w.walk.MayFinish()
	}
	return met == (r.kind == "never") && slices.ContainsFunc(w.offered(), func(tool string) bool { return slices.Contains(r.subject, tool) })
}

// wander makes one random call, which is mostly of an offered tool.
func (w *walker) wander(g *generator) {
	offered := w.offered()
	tool := g.tool()
	if len(offered) > 0 && g.chance(90) {
		tool = offered[g.IntN(len(offered))]
	}
	var failure error
	if g.chance(25) {
		failure = []error{errors.New("no"), errors.New("no"), context.DeadlineExceeded}[g.IntN(3)]
	}
	out := fmt.Sprintf(`{"k":"%c","ok":%t,"n":%d}`, "abc"[g.IntN(3)], g.chance(50), g.IntN(4))
	if passed := w.call(tool, g.chance(15), failure, out); passed != slices.Contains(offered, tool) {
		w.t.Fatalf("with %v on offer, a call of %s passed: %t", offered, tool, passed)
	}
	if g.chance(10) {
		w.resume()
	}
}

// analyze allows the mistakes that leave a tree whole, so that odd trees are tried too.
func analyze(t *testing.T, source string) *compiler.Program {
	p, diags, err := compiler.Analyze(".", compiler.Options{FS: embed.FS{}, Overlay: map[string]string{"p.dendron": source}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diags {
		if d.Code < diag.BrokenAssertion || d.Code > diag.OfferedTogether {
			t.Fatalf("%v\n%s", diag.List{d}, source)
		}
	}
	return p
}

func TestProofsAgreeWithWalks(t *testing.T) {
	proved, replayed := 0, 0
	for seed := range uint64(*treeCount) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 1)), independent: seed%4 != 0, tidy: seed%3 == 0}
		source, rules := g.program()
		p := analyze(t, source)
		tree := p.Layout.Trees[1]
		prover := prove.New(p.Layout, tree)
		paths := make([]*prove.Path, len(rules))
		for i, r := range rules {
			var err error
			paths[i], err = prover.Breach(i, nil)
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, source)
			}
			if paths[i] == nil {
				proved++
			} else if g.independent {
				replayed++
				if !paths[i].Exact || !replay(t, p, paths[i]).breaks(r) {
					t.Fatalf("seed %d: the path against `%s` does not replay: %q\n%s", seed, tree.Assertions[i].Source, prover.Lines(paths[i]), source)
				}
			}
		}
		for range 25 {
			w := start(t, p, g.chance(50))
			for calls := range 10 {
				for i, r := range rules {
					if (paths[i] == nil || calls < len(paths[i].Calls)) && w.breaks(r) {
						t.Fatalf("seed %d: `%s` is broken by %q, where the prover gave %v\n%s", seed, tree.Assertions[i].Source, w.log, paths[i], source)
					}
				}
				w.wander(g)
			}
		}
	}
	if proved < *treeCount/2 || replayed < *treeCount/2 {
		t.Errorf("only %d assertions were proved and %d replayed", proved, replayed)
	}
}

func replay(t *testing.T, p *compiler.Program, path *prove.Path) *walker {
	value := func(given []prove.Given, place ir.Place, otherwise jsonv.Value) string {
		for _, g := range given {
			if v, ok := g.Values[place]; ok {
				return string(v)
			}
		}
		return string(otherwise)
	}
	w := start(t, p, value(path.Start, ir.Place{Var: "$admin"}, "false") == "true")
	for _, c := range path.Calls {
		var failure error
		if c.Ending == prove.Fails {
			failure = errors.New("no")
		}
		tool := p.Layout.Trees[1].Nodes[c.Step].Tool.Name
		if !w.call(tool, c.Ending == prove.IsDenied, failure, value(c.Given, ir.Place{Kind: ir.InOut}, `{"k":"a","ok":false,"n":0}`)) {
			t.Errorf("the gate refused the last of %q", w.log)
		}
	}
	return w
}

// compileClean returns a random package that compiles, with the assertions that do not hold left out.
func compileClean(t *testing.T, g *generator) (*compiler.Program, string, []rule) {
	for {
		source, rules := g.program()
		p := analyze(t, source)
		tree := p.Layout.Trees[1]
		var held []rule
		for i, r := range rules {
			if path, _ := prove.New(p.Layout, tree).Breach(i, nil); path == nil {
				held = append(held, r)
			} else {
				source = strings.Replace(source, "assert "+tree.Assertions[i].Source+"\n", "", 1)
			}
		}
		if p, err := compiler.Compile(source); err == nil && len(held) > 0 {
			return p, source, held
		}
	}
}

func TestLearningKeepsAssertions(t *testing.T) {
	adopted, refused := 0, 0
	for seed := range uint64(*treeCount / 6) {
		g := &generator{Rand: rand.New(rand.NewPCG(seed, 2)), tidy: true}
		p, source, rules := compileClean(t, g)
		w, learned := start(t, p, g.chance(50)), ""
		for range 20 {
			at := ""
			if len(g.names) > 0 && g.chance(70) {
				at = " at " + g.names[g.IntN(len(g.names))]
			}
			branch := fmt.Sprintf("extend tree main%s { %s %s }\n", at, []string{"->", "->", "always"}[g.IntN(3)], g.tool())
			next, err := p.Extend(learned + branch)
			if err == nil {
				err = next.Adopt(w.walk)
			}
			if err == nil {
				adopted++
				learned += branch
			} else {
				refused++
			}
			for _, r := range rules {
				if w.breaks(r) {
					t.Fatalf("seed %d: %v is broken by %q\n%s%s", seed, r, w.log, source, learned)
				}
			}
			w.wander(g)
		}
	}
	if adopted < *treeCount/6 || refused < *treeCount/6 {
		t.Errorf("only %d branches were adopted and %d refused", adopted, refused)
	}
}
