package runtime_test

import (
	"context"
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/runtime"
)

var rulePackages = flag.Int("rule-packages", 120, "how many random packages each property test of rules tries")

// play is a call to make, with all that will happen in it.
type play struct {
	tool      string
	keys      map[string]string // as the model sends them
	outcome   string
	good      bool
	deny      bool
	fetchesOK bool
	suspend   bool // the walk is saved and resumed while the call runs
	within    []play
}

func (g ruleWriter) play(tools []string) play {
	p := play{
		tool: g.pick(tools...), keys: map[string]string{}, good: g.chance(70), deny: g.chance(20), fetchesOK: g.chance(65),
		outcome: "succeeded",
	}
	if g.chance(25) {
		p.outcome = g.pick("failed", "failed", "failed", "unknown")
	}
	if p.tool != "ping" {
		p.keys = map[string]string{"k": g.pick("x", "y"), "j": g.pick("x", "y")}
	}
	for p.tool == "help" && g.chance(70) {
		p.within = append(p.within, g.play(plainTools))
	}
	if p.tool == "help" && p.outcome == "unknown" {
		p.outcome = "failed"
	}
	return p
}

// listedWalk is a real walk, and the plain list of its calls.
type listedWalk struct {
	*runtime.Walk
	callList
	outer *listedWalk
}

// player makes plays in real walks, and keeps the lists.
type player struct {
	t       *testing.T
	pkg     *rulePackage
	seed    int
	program *runtime.Program
	session *runtime.Session // or nil
	shared  *callList        // the session's
	main    *listedWalk
	log     []string

	current *play
	asked   bool
	// made is told of each play before it is made, and returns what to tell whether it ran and whether it asked.
	made func(w *listedWalk, p play) func(ran, asked bool)
	// runs is told of each call that has passed the gate, before it is listed.
	runs func(c *listedCall)
}

// analyzeRules allows assertions that do not hold.
func analyzeRules(t *testing.T, pkg *rulePackage) *compiler.Program {
	p, diags, err := compiler.Analyze(".", compiler.Options{FS: embed.FS{}, Overlay: map[string]string{"p.dendron": pkg.source()}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diags {
		if !d.Warning && d.Code != diag.BrokenAssertion {
			t.Fatalf("%v\n%s", diag.List{d}, pkg.source())
		}
	}
	return p
}

func newPlayer(t *testing.T, seed int, pkg *rulePackage, program *runtime.Program, inSession bool) *player {
	pl := &player{t: t, seed: seed, pkg: pkg, program: program, shared: &callList{}}
	if inSession {
		pl.session = runtime.NewSession()
	}
	pl.startWalk()
	return pl
}

func (pl *player) fatalf(format string, args ...any) {
	pl.t.Helper()
	pl.t.Fatalf("seed %d: %s\n%s\n%s", pl.seed, fmt.Sprintf(format, args...), strings.Join(pl.log, "\n"), pl.pkg.source())
}

func (pl *player) check(err error) {
	pl.t.Helper()
	if err != nil {
		pl.fatalf("%v", err)
	}
}

func (pl *player) approver() runtime.Option {
	return runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
		pl.asked = true
		return !pl.current.deny, nil
	})
}

func (pl *player) startWalk() {
	pl.log = append(pl.log, "a new walk")
	w, err := pl.program.Start("main", map[string]any{"id": "x"}, pl, pl.approver(), runtime.WithSession(pl.session))
	pl.check(err)
	pl.main = &listedWalk{Walk: w}
}

// resume saves the walk and its session, and goes on with copies.
func (pl *player) resume() {
	pl.log = append(pl.log, "saved and resumed")
	saved, err := json.Marshal(pl.main.Walk)
	pl.check(err)
	if pl.session != nil {
		savedSession, err := json.Marshal(pl.session)
		pl.check(err)
		pl.session, err = runtime.ResumeSession(savedSession)
		pl.check(err)
	}
	pl.main.Walk, err = pl.program.Resume(saved, pl, pl.approver(), runtime.WithSession(pl.session))
	pl.check(err)
}

// RunTool answers the gate's fetches, and makes the plays within an agent.
func (pl *player) RunTool(ctx context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
	p := pl.current
	if strings.Contains(string(args), "fetch") {
		return map[string]bool{"ok": p.fetchesOK}, nil
	}
	if p.within != nil {
		w, err := pl.program.Start("inner", nil, pl, pl.approver())
		pl.check(err)
		inner := &listedWalk{Walk: w, outer: pl.main}
		for _, within := range p.within {
			pl.make(ctx, inner, within)
		}
	}
	return map[string]bool{"ok": p.good}, map[string]error{"failed": errors.New("no"), "unknown": runtime.ErrUnknownOutcome}[p.outcome]
}

// make reports whether the call ran.
func (pl *player) make(ctx context.Context, w *listedWalk, p play) bool {
	report := func(bool, bool) {}
	if pl.made != nil {
		report = pl.made(w, p)
	}
	args, _ := json.Marshal(p.keys)
	pl.current, pl.asked = &p, false
	pending, err := w.Admit(ctx, runtime.Request{Name: p.tool, Args: args})
	pl.log = append(pl.log, fmt.Sprintf("%s: %+v: %v", w.Tree(), p, err))
	report(err == nil, pl.asked)

	lists := []*callList{&w.callList, pl.shared}
	if w.outer != nil {
		lists = append(lists, &w.outer.callList)
	}
	c := &listedCall{tool: p.tool, running: true}
	if refusal, ok := errors.AsType[*runtime.RuleError](err); ok && strings.HasPrefix(refusal.Reason, "shown") {
		c = &listedCall{tool: "look", outcome: "shown"}
	} else if err != nil {
		return false
	} else {
		pl.check(json.Unmarshal(pending.Args(), &c.keys))
		if pl.runs != nil {
			pl.runs(c)
		}
	}
	for _, list := range lists {
		list.calls = append(list.calls, c)
	}
	if err != nil {
		return false
	}
	if p.suspend {
		pl.resume()
		p.outcome = "unknown"
	} else {
		_, _ = pending.Run(ctx) // it ends as the play says
	}
	c.running, c.outcome, c.good = false, p.outcome, p.good && w.outer == nil
	for _, list := range lists {
		list.end(c)
	}
	return true
}

// wander makes random plays, mostly of offered tools.
func (pl *player) wander(g ruleWriter, count int) {
	for range count {
		tools := everyTool
		if offered := offeredNames(pl.main.Walk); len(offered) > 0 && g.chance(85) {
			tools = offered
		}
		p := g.play(tools)
		p.suspend = p.tool != "help" && g.chance(4)
		if !pl.make(pl.t.Context(), pl.main, p) && strings.Contains(pl.pkg.body, "(k:") {
			delete(p.keys, "k") // which may be pinned
			pl.make(pl.t.Context(), pl.main, p)
		}
		switch {
		case g.chance(8):
			pl.resume()
		case pl.session != nil && g.chance(10):
			pl.startWalk()
		}
	}
}

func offeredNames(w *runtime.Walk) (names []string) {
	for _, tool := range w.Offered() {
		names = append(names, tool.Name())
	}
	return names
}

// expect works out from the lists alone whether a play runs, and whether it asks.
func (pl *player) expect(w *listedWalk, p play) (runs, asks bool) {
	barred := func(c *listedCall) bool {
		return c.outcome == "unknown" && c.tool == p.tool && (c.tool == "send" || c.tool == "put" && c.keys["k"] == p.keys["k"])
	}
	if slices.ContainsFunc(pl.shared.calls, barred) {
		return false, false
	}
	type judge struct {
		rules []randomClause
		list  *callList
	}
	judges := []judge{{pl.pkg.shared, pl.shared}, {pl.pkg.main, &pl.main.callList}, {pl.pkg.guards, &w.callList}}
	if w.outer != nil {
		judges[2].rules = pl.pkg.inner
	}
	for _, j := range judges {
		for _, rule := range j.rules {
			switch {
			case !slices.Contains(rule.tools, p.tool):
			case rule.kind == "confirm after":
				asks = asks || !rule.holds(p.keys, j.list)
			case rule.kind == "fetch" && !p.fetchesOK, rule.kind != "fetch" && !rule.holds(p.keys, j.list):
				return false, false
			}
		}
	}
	return !asks || !p.deny, asks
}

func TestGateAgreesWithAListOfCalls(t *testing.T) {
	seen := map[[2]bool]int{}
	for seed := range *rulePackages {
		g := newRuleWriter(seed, 1)
		pkg := g.openPackage()
		program := analyzeRules(t, pkg).Runtime()
		for walk := range 4 {
			pl := newPlayer(t, seed, pkg, program, walk%2 == 0)
			pl.made = func(w *listedWalk, p play) func(bool, bool) {
				runs, asks := pl.expect(w, p)
				return func(ran, asked bool) {
					if ran != runs || asked != asks {
						pl.fatalf("the last call ran: %t, and asked: %t; want %t and %t", ran, asked, runs, asks)
					}
					seen[[2]bool{ran, asked}]++
				}
			}
			pl.wander(g, 25)
		}
	}
	for _, verdict := range [][2]bool{{false, false}, {false, true}, {true, false}, {true, true}} {
		if seen[verdict] < *rulePackages/4 {
			t.Errorf("only %d calls had (ran, asked) = %v", seen[verdict], verdict)
		}
	}
}

func TestAddingARuleLetsNoCallThrough(t *testing.T) {
	narrowed := 0
	for seed := range *rulePackages {
		g := newRuleWriter(seed, 2)
		fewer := []func() *rulePackage{g.openPackage, g.shapedPackage}[seed%2]()
		more := *fewer
		rules := []*[]randomClause{&more.shared, &more.main, &more.inner}[g.IntN(3)]
		added := g.clause(g.pick(clauseKinds...), plainTools, false)
		if len(*rules) > 0 && g.chance(60) { // so that it meets another rule on the same tools
			beside := (*rules)[g.IntN(len(*rules))]
			added = g.clause(g.pick(beside.kind, added.kind), plainTools, false)
			if added.key == "" {
				added.tools = beside.tools
			}
		}
		*rules = slices.Insert(slices.Clone(*rules), g.IntN(len(*rules)+1), added)
		loose := newPlayer(t, seed, fewer, analyzeRules(t, fewer).Runtime(), seed%3 == 0)
		strict := newPlayer(t, seed, &more, analyzeRules(t, &more).Runtime(), seed%3 == 0)
		for range 40 {
			offered := offeredNames(loose.main.Walk)
			if extra := slices.DeleteFunc(offeredNames(strict.main.Walk), func(tool string) bool { return slices.Contains(offered, tool) }); len(extra) > 0 {
				strict.fatalf("only with the added rule is %v offered", extra)
			}
			// The walk with fewer rules gets just the calls that ran in the other, so the two have one history.
			var ran []play
			var asked []bool
			strict.made = func(_ *listedWalk, p play) func(bool, bool) {
				return func(passed, asks bool) {
					if passed {
						p.within = nil
						ran, asked = append(ran, p), append(asked, asks)
					}
				}
			}
			p := g.play(append(offered, "ping"))
			p.deny = false
			if g.chance(40) {
				delete(p.keys, "k")
			}
			if !strict.make(t.Context(), strict.main, p) {
				narrowed++
				continue
			}
			loose.made = func(*listedWalk, play) func(bool, bool) {
				return func(passed, asks bool) {
					if !passed || asks && !asked[0] {
						strict.fatalf("without the added rule a call is refused, or needs approval: %s", loose.log[len(loose.log)-1])
					}
					asked = asked[1:]
				}
			}
			p.within = ran[1:]
			loose.make(t.Context(), loose.main, p)
		}
	}
	if total := *rulePackages * 40; narrowed < total/10 || narrowed > total*3/4 {
		t.Errorf("%d of %d calls were refused", narrowed, total)
	}
}

func TestProvedAssertionsHoldInRandomWalks(t *testing.T) {
	judged := map[string]int{}
	for seed := range *rulePackages {
		g := newRuleWriter(seed, 3)
		pkg := []func() *rulePackage{g.openPackage, g.shapedPackage}[seed%2]()
		g.addAssertions(pkg)
		p := analyzeRules(t, pkg)
		tree := p.Layout.Trees[1]
		var proved []randomClause
		for i, a := range pkg.assertions {
			path, err := prove.New(p.Layout, tree).Breach(i, nil)
			if err != nil {
				t.Fatalf("seed %d: %v\n%s", seed, err, pkg.source())
			}
			if path == nil {
				proved = append(proved, a)
			} else {
				tree.Table.Assertions[i].Nodes = nil
			}
		}
		for walk := range 12 {
			// In a session the gate's own check keeps the assertions. A walk by itself has only the proof.
			inSession := walk < 3
			if !inSession {
				tree.Table.Assertions = nil
			}
			pl := newPlayer(t, seed, pkg, p.Runtime(), inSession)
			pl.runs = func(c *listedCall) {
				for _, a := range proved {
					if !slices.Contains(a.tools, c.tool) {
						continue
					}
					if !a.holds(c.keys, &pl.main.callList) {
						pl.fatalf("the last call breaks the proved %s", a)
					}
					judged[fmt.Sprint(a.kind, " keyed=", a.key != "")]++
				}
			}
			pl.wander(g, 15)
		}
	}
	for _, kind := range []string{"assert keyed=true", "assert keyed=false", "assert never keyed=true", "assert never keyed=false"} {
		if judged[kind] < *rulePackages {
			t.Errorf("only %d calls were judged by a proved %s", judged[kind], kind)
		}
	}
}

func TestAKeptAnswerEndsWithTheNextCall(t *testing.T) {
	w := startWalk(t, `tool a() { readonly }
tool b() { readonly }
tool c() { readonly }
tool d() { readonly }
tool e() { readonly }
tool write()
tree t {
  always a, write
  -> done
  rule write { needs @readonly since write }
}`, echo)
	wantOffered(t, w, "a")
	mustCall(t, w, "a", "{}")
	wantOffered(t, w, "a write")
	mustCall(t, w, "write", "{}")
	wantOffered(t, w, "a")
}
