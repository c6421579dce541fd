package flow_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/jsonv"
)

const counting = `
tool read(n: int) -> int { readonly }
tool write(n: int) -> int { confirm when args.n % 3 == 0 }
flow inner(n: int) -> int { a = read(n: n) retries 1; b = write(n: a); return b + a }
`

// randomBlock writes nodes that give ints, in any order, and the name of the last.
func randomBlock(r *rand.Rand, prefix string, names []string, depth int) (body, last string) {
	names = slices.Clone(names)
	var lines []string
	for i := range 1 + r.IntN(4) {
		some := func() string { return names[r.IntN(len(names))] }
		last = fmt.Sprint(prefix, i)
		block := func(more ...string) string {
			body, result := randomBlock(r, last+"_", append(names, more...), depth+1)
			return "{ " + body + "; yield " + result + " }"
		}
		var work string
		switch r.IntN(6 - 2*(depth/2)) {
		case 0, 1, 2:
			work = []string{"read", "write", "inner"}[r.IntN(3)] + "(n: " + some() + ")" + []string{"", " retries 2"}[r.IntN(2)]
		case 3:
			work = "read(n: now().Unix() + " + some() + ")"
		case 4:
			work = "route { when " + some() + " % 2 == 0 -> " + block() + "; else -> " + block() + " }"
		case 5:
			lines = append(lines, last+"s = each "+last+"x in [1, 2, "+some()+"] limit 2 -> "+block(last+"x"))
			work = "write(n: sum(" + last + "s))"
		}
		work += []string{"", " timeout 1s"}[r.IntN(2)]
		if depth < 2 && r.IntN(3) > 0 {
			work += " on error -> " + []string{"0", block()}[r.IntN(2)]
		}
		lines, names = append(lines, last+" = "+work), append(names, last)
	}
	r.Shuffle(len(lines), func(i, j int) { lines[i], lines[j] = lines[j], lines[i] })
	return strings.Join(lines, "; "), last
}

func randomResult(r *rand.Rand, step *flow.Step, at time.Time) flow.Result {
	switch luck := r.IntN(12); {
	case step.Kind == flow.ApprovalStep && luck == 0:
		return flow.Denial(at)
	case step.Kind != flow.CallStep:
		return flow.Result{At: at}
	case luck < 2:
		return flow.Failure([]runtime.Outcome{runtime.Failed, runtime.Unknown}[luck], errors.New("no"), at)
	}
	return flow.Result{Value: jsonv.Int(r.Int64N(100)), At: at}
}

func keys(steps []*flow.Step) (keys []string) {
	for _, step := range steps {
		keys = append(keys, step.Key())
	}
	return keys
}

// An engine that ends steps in a random order and with random results must never get stuck, see a key twice or be
// asked to repeat a write. At any point, the record must rebuild the same steps and events.
func TestAnyRunCanBeReplayed(t *testing.T) {
	succeeded := 0
	for seed := range uint64(200) {
		r := rand.New(rand.NewPCG(seed, 0))
		body, last := randomBlock(r, "v", []string{"n"}, 0)
		source := "flow f(n: int) -> int { " + body + "; return " + last + " }"
		tool, _ := compile(t, counting+source).Tool("f")
		var events []flow.Event
		setup := flow.Setup{ID: "run", Input: json.RawMessage(`{"n":1}`), At: time.Unix(0, 0).UTC(), Emit: func(e flow.Event) { events = append(events, e) }}
		m, err := flow.NewMachine(tool, setup)
		if err != nil {
			t.Fatal(err)
		}
		var record []flow.Ended
		var open []*flow.Step
		seen, written := map[string]bool{}, map[string]bool{}
		for {
			for step := m.Next(); step != nil; step = m.Next() {
				if seen[step.Key()] || step.Kind == flow.CallStep && written[step.Call().Node] {
					t.Fatalf("%s came again in %s", step.Key(), source)
				}
				seen[step.Key()], open = true, append(open, step)
				if step.Kind == flow.CallStep {
					written[step.Call().Node] = !step.Repeatable
				}
			}
			for step := m.Cancelled(); step != nil; step = m.Cancelled() {
				open = slices.DeleteFunc(open, func(s *flow.Step) bool { return s == step })
			}
			if m.Done() || r.IntN(8) == 0 {
				checkReplay(t, tool, setup, record, open, events)
			}
			if m.Done() != (len(open) == 0) {
				t.Fatalf("done is %v with %v open in %s", m.Done(), keys(open), source)
			} else if m.Done() {
				break
			}
			i := r.IntN(len(open))
			if open[i].Kind == flow.TimeoutStep {
				i = r.IntN(len(open))
			}
			step, result := open[i], randomResult(r, open[i], time.Unix(int64(len(record)), 0).UTC())
			if step.Kind == flow.CallStep && result.Outcome == runtime.Failed {
				written[step.Call().Node] = false
			}
			open, record = slices.Delete(open, i, i+1), append(record, flow.Ended{Key: step.Key(), Result: result})
			m.Finish(step, result)
		}
		if _, err := m.Result(); err == nil {
			succeeded++
		}
	}
	if succeeded < 40 || succeeded > 180 {
		t.Errorf("%d runs succeeded, so one way to end is hardly tested", succeeded)
	}
}

func checkReplay(t *testing.T, tool runtime.Tool, setup flow.Setup, record []flow.Ended, open []*flow.Step, events []flow.Event) {
	t.Helper()
	var stored []flow.Ended
	text, err := json.Marshal(record)
	if err := errors.Join(err, json.Unmarshal(text, &stored)); err != nil {
		t.Fatal(err)
	}
	var again []flow.Event
	setup.Emit = func(e flow.Event) { again = append(again, e) }
	_, reopened, err := flow.Replay(tool, sibling.Flow(tool).Fingerprint, setup, stored)
	if err != nil {
		t.Fatal(err)
	}
	if !reflect.DeepEqual(events, again) || !slices.Equal(keys(open), keys(reopened)) {
		t.Fatal(cmp.Diff(events, again) + cmp.Diff(keys(open), keys(reopened)))
	}
}

func TestAChangedFlowIsDetected(t *testing.T) {
	const source = counting + "flow f(n: int) -> int { a = inner(n: n + 1); return read(n: a) }"
	before, _ := compile(t, source).Tool("f")
	for _, c := range []struct {
		old, new string
		same     bool
	}{
		{"flow f", "tool other()\n/// Says more.\nflow f", true},
		{"; return read", "\n\n// why\nreturn read", true},
		{"n + 1", "n + 2", false},
		{"b + a", "b - a", false},
		{"retries 1", "retries 2", false},
		{"return read", "return write", false},
		{"% 3", "% 4", false},
		{"{ readonly }", "", false},
		{"read(n: int)", "read(n: int, m: int = 1)", false},
	} {
		after, _ := compile(t, strings.Replace(source, c.old, c.new, 1)).Tool("f")
		_, _, err := flow.Replay(after, sibling.Flow(before).Fingerprint, flow.Setup{Input: json.RawMessage(`{"n":1}`)}, nil)
		if errors.Is(err, flow.ErrChanged) == c.same {
			t.Errorf("with %q for %q: %v", c.new, c.old, err)
		}
	}
}
