package diff_test

import (
	"context"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
)

var treeCount = flag.Int("trees", 40, "how many random trees the property test edits")

const randomTools = `package p
type R { ok: bool, n: int }
tool a(n: int) -> R { readonly }
tool b(n: int) -> R { tags "x" }
tool c(n: int) -> R { tags "x"; confirm }
tool d(n: int) -> R
tool e(n: int) -> R
`

// sketch is a source with choices left open. An edit makes one or two of them differently.
type sketch struct {
	*rand.Rand
	parts  [][]string
	names  []string
	budget int
	inSub  bool
}

func (s *sketch) choice(options ...string) { s.parts = append(s.parts, options) }

// maybe adds lines that are mostly left out.
func (s *sketch) maybe(lines ...string) {
	options := make([]string, 4*len(lines))
	for i, line := range lines {
		options[i] = line + "\n"
	}
	s.choice(options...)
}

func (s *sketch) tool() string { return string("abcde"[s.IntN(5)]) }

func (s *sketch) value(afterCall bool) string {
	values := []string{"1", "k", "k"}
	if afterCall {
		values = append(values, "out?.n ?? 0")
	}
	for _, name := range s.names {
		values = append(values, name+"?.n ?? 0")
	}
	return "(" + values[s.IntN(len(values))] + ")"
}

func (s *sketch) body(depth int, afterCall bool) {
	s.maybe("always "+s.tool(), "discover "+s.tool())
	if s.IntN(4) == 0 {
		s.choice("always ", "always ", "-> ")
		s.step(depth+1, afterCall)
	}
	for range s.IntN(2) + s.IntN(2) {
		v := s.value(afterCall)
		s.choice("when "+v+" > 0", "when "+v+" > 1", "when "+v+" < 1", "when 2 % "+v+" == 0", "when "+s.value(afterCall)+" > 0", "")
		s.target(depth, afterCall)
	}
	s.choice("else", "else", "else", "")
	s.target(depth, afterCall)
}

func (s *sketch) target(depth int, afterCall bool) {
	s.choice(" -> ")
	s.budget--
	switch n := s.IntN(10); {
	case s.budget < 0 || n == 0:
		top := map[bool]string{false: "main", true: "sub"}[s.inSub]
		ends := []string{"done\n", "done\n", "done for good\n", "goto " + top + "\n", s.tool() + "\n"}
		for _, name := range s.names {
			ends = append(ends, "goto "+name+"\n")
		}
		s.choice(ends...)
	case n == 1:
		s.choice("{\n")
		s.body(depth+1, afterCall)
		s.choice("}\n")
	case n <= 3 && !s.inSub:
		s.choice("tree sub(k: "+s.value(afterCall)+") {\n", "tree sub(k: "+s.value(afterCall)+") {\n")
		s.body(depth+1, afterCall)
		s.choice("}\n")
	default:
		s.step(depth+1, afterCall)
	}
}

func (s *sketch) step(depth int, afterCall bool) {
	tool, name := s.tool(), fmt.Sprint("s", len(s.parts))
	s.choice(tool + " as " + name)
	s.choice("", "", "(n: "+s.value(afterCall)+")", "(n: "+s.value(afterCall)+")")
	s.choice(" {\n")
	s.maybe("limit 1", "limit 2")
	s.maybe("confirm", "confirm never", "confirm when args.n > 1")
	s.maybe("require args.n < 2", "require args.n < 3", "require args.n <= "+s.value(false))
	if len(s.names) > 0 {
		other := s.names[s.IntN(len(s.names))]
		s.maybe("needs "+other, "needs "+other+".good", "needs "+other+" since "+tool, "needs "+other+".good since #x")
	}
	s.names = append(s.names, name)
	s.choice("good: when out.ok\n", "good: when out.ok && out.n > 0\n", "good: when out.n > 0\n")
	if s.IntN(4) > 0 {
		s.body(depth, true)
	}
	if s.IntN(4) == 0 {
		s.choice("on error", "on error when args.n > 0", "on error when args.n > 1")
		s.target(depth, false)
	}
	s.choice("}\n")
}

func newSketch(seed uint64) *sketch {
	s := &sketch{Rand: rand.New(rand.NewPCG(seed, 7)), inSub: true, budget: 2}
	s.choice(randomTools + "tree sub(k: int) {\n")
	s.body(0, false)
	s.choice("}\ntree main(k: int) {\n")
	s.inSub, s.names, s.budget = false, nil, 2+s.IntN(5)
	s.body(0, false)
	s.choice("}\n")
	return s
}

func (s *sketch) source(picks []int) string {
	var b strings.Builder
	for i, options := range s.parts {
		b.WriteString(options[picks[i]%len(options)])
	}
	return b.String()
}

// valid makes every choice, and tries again until the source compiles.
func (s *sketch) valid() ([]int, *compiler.Program) {
	picks := make([]int, len(s.parts))
	for range 6 {
		for i := range picks {
			picks[i] = s.IntN(1 << 20)
		}
		if p, err := compiler.Compile(s.source(picks)); err == nil {
			return picks, p
		}
	}
	return nil, nil
}

type walker struct {
	*runtime.Walk
	asked bool
}

// fetch answers a rule's fetch from its arguments alone, so both versions get the same answer.
var fetch = runtime.RunnerFunc(func(_ context.Context, _ runtime.Tool, args json.RawMessage) (any, error) {
	var in struct{ N int }
	if err := json.Unmarshal(args, &in); err != nil || in.N == 3 {
		return nil, errors.New("no")
	}
	return map[string]any{"ok": in.N%2 == 0, "n": in.N}, nil
})

func startWalk(p *compiler.Program, tree string, k int, options ...runtime.Option) *walker {
	w := &walker{}
	var err error
	params := map[string]any{"k": k}
	if tree == "" {
		params = nil
	}
	w.Walk, err = p.Runtime().Start(tree, params, fetch, append(options, runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) {
		w.asked = true
		return true, nil
	}))...)
	if err != nil {
		return nil
	}
	return w
}

// exceeds makes a random walk of the new program for each tree, all in one session, and says what it did that the
// old program refuses.
func exceeds(t *testing.T, r *rand.Rand, before, after *compiler.Program, trees []string) string {
	was, is := runtime.WithSession(runtime.NewSession()), runtime.WithSession(runtime.NewSession())
	for range trees {
		k, tree := r.IntN(3), trees[r.IntN(len(trees))]
		a, b := startWalk(before, tree, k, was), startWalk(after, tree, k, is)
		if b == nil {
			return ""
		} else if a == nil {
			return fmt.Sprint("k=", k, ": it starts")
		}
		if excess := walkExceeds(t, r, a, b, after); excess != "" {
			return fmt.Sprintf("tree %q, k=%d%s", tree, k, excess)
		}
	}
	return ""
}

func walkExceeds(t *testing.T, r *rand.Rand, a, b *walker, after *compiler.Program) (log string) {
	for range 10 {
		if b.MayFinish() && !a.MayFinish() {
			return log + ": it may finish"
		}
		if found, _ := after.Runtime().Tool(string("abcde"[r.IntN(5)])); r.IntN(4) == 0 {
			a.Reveal(found)
			b.Reveal(found)
		}
		offered := b.Offered()
		if len(offered) == 0 {
			break
		}
		request := runtime.Request{Name: offered[r.IntN(len(offered))].Name(), Args: fmt.Appendf(nil, `{"n":%d}`, r.IntN(4))}
		a.asked, b.asked = false, false
		is, err := b.Admit(t.Context(), request)
		if err != nil {
			continue
		}
		log += fmt.Sprintf("; %s%s", request.Name, request.Args)
		was, err := a.Admit(t.Context(), request)
		if err != nil {
			return fmt.Sprint(log, ": ", err)
		} else if a.asked && !b.asked {
			return log + ": with no approval"
		}
		out, failure := fmt.Sprintf(`{"ok":%t,"n":%d}`, r.IntN(2) == 0, r.IntN(3)), r.IntN(12)
		log += fmt.Sprint(" gives ", out, " or failure ", failure)
		if failure < 3 {
			cause := []error{context.DeadlineExceeded, errors.New("no"), errors.New("no")}[failure]
			_, _ = was.Fail(cause), is.Fail(cause)
			continue
		}
		// A condition may fail, and the walk goes on. A result that a rule withholds is a failure like any other.
		shown, err := is.Record(json.RawMessage(out))
		if _, withheld := errors.AsType[*runtime.RuleError](err); withheld {
			_ = was.Fail(errors.New("no"))
		} else if earlier, _ := was.Record(json.RawMessage(out)); len(earlier.Text) < len(shown.Text) {
			return log + ": more of it is shown"
		}
	}
	return ""
}

// strands reports whether a random walk of the old program cannot resume under the new.
func strands(t *testing.T, r *rand.Rand, before, after *compiler.Program) error {
	w := startWalk(before, "main", r.IntN(3))
	for i := r.IntN(6); w != nil && i > 0 && len(w.Offered()) > 0; i-- {
		tool := w.Offered()[r.IntN(len(w.Offered()))]
		if call, err := w.Admit(t.Context(), runtime.Request{Name: tool.Name(), Args: []byte(`{"n":1}`)}); err == nil {
			_, _ = call.Record(json.RawMessage(fmt.Sprintf(`{"ok":true,"n":%d}`, r.IntN(3))))
		}
	}
	if w == nil {
		return nil
	}
	saved, err := w.MarshalJSON()
	if err == nil {
		_, err = after.Runtime().Resume(saved, fetch)
	}
	return err
}

func TestWhatWalksCanDoIsReported(t *testing.T) {
	checkEdits(t, *treeCount, newSketch, []string{"main"}, func(c diff.Change) bool { return c.Subject == "tree main" })
}

// checkEdits holds that diff reports all that walks of some trees find, in the changes that count.
func checkEdits(t *testing.T, sketches int, newSketch func(uint64) *sketch, trees []string, counts func(diff.Change) bool) {
	var edits, passed, wider, shownWider int
	for seed := range uint64(sketches) {
		s := newSketch(seed)
		picks, before := s.valid()
		if before == nil {
			continue
		}
		source := s.source(picks)
		if changes := diff.Compare(before, compile(t, source)); len(changes) > 0 {
			t.Fatalf("seed %d: a tree differs from itself:\n%s\n%s", seed, changes.Text(), source)
		}
		for range 24 {
			other := slices.Clone(picks)
			for changed := 1 + s.IntN(2); changed > 0 || s.source(other) == source; changed-- {
				other[s.IntN(len(other))] = s.IntN(1 << 20)
			}
			edited := s.source(other)
			after, err := compiler.Compile(edited)
			if err != nil {
				continue
			}
			changes := diff.Compare(before, after)
			has := func(class diff.Class) bool {
				return slices.ContainsFunc(changes, func(c diff.Change) bool { return c.Class == class && counts(c) })
			}
			excess := ""
			for i := 0; i < 60 && excess == ""; i++ {
				excess = exceeds(t, s.Rand, before, after, trees)
			}
			if excess != "" && !has(diff.Widening) {
				t.Fatalf("seed %d: not called widening: %s\n%s\n%s\n%s", seed, excess, changes.Text(), source, edited)
			}
			for i := 0; i < 10 && !has(diff.Breaking); i++ {
				if err := strands(t, s.Rand, before, after); err != nil {
					t.Fatalf("seed %d: not called breaking: %v\n%s\n%s\n%s", seed, err, changes.Text(), source, edited)
				}
			}
			edits++
			if !has(diff.Widening) {
				passed++
			} else if wider++; excess != "" {
				shownWider++
			}
		}
	}
	t.Logf("%d edits: %d not widening, %d widening, of which walks confirmed %d", edits, passed, wider, shownWider)
	if passed < edits/4 || shownWider < edits/20 || edits < sketches {
		t.Error("too few edits of one kind for the test to mean much")
	}
}
