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

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/internal/engine"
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

var replay = lent.ReplayFlow.(func(engine.Run, func(flow.Event)) (engine.Machine, error))

func randomEnd(r *rand.Rand, step *engine.Step, at time.Time) engine.Ended {
	end := engine.Ended{Key: step.Key, At: at}
	switch luck := r.IntN(12); {
	case step.Kind == engine.ApprovalStep && luck == 0:
		end.Outcome, end.Error = runtime.Denied, "no"
	case step.Kind != engine.CallStep:
	case luck < 2:
		end.Outcome, end.Error = []runtime.Outcome{runtime.Failed, runtime.Unknown}[luck], "no"
	default:
		end.Value = jsonv.Int(r.Int64N(100))
	}
	return end
}

func keys(steps []*engine.Step) (keys []string) {
	for _, step := range steps {
		keys = append(keys, step.Key)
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
		run := engine.Run{Flow: tool, ID: "run", Input: json.RawMessage(`{"n":1}`), Began: time.Unix(0, 0).UTC()}
		m, err := replay(run, func(e flow.Event) { events = append(events, e) })
		if err != nil {
			t.Fatal(err)
		}
		var open []*engine.Step
		seen, written := map[string]bool{}, map[string]bool{}
		for {
			start, cancelled := m.Changes()
			for _, step := range start {
				if seen[step.Key] || step.Kind == engine.CallStep && written[step.Node] {
					t.Fatalf("%s came again in %s", step.Key, source)
				}
				seen[step.Key], open = true, append(open, step)
				if step.Kind == engine.CallStep {
					written[step.Node] = !step.Repeatable
				}
			}
			open = slices.DeleteFunc(open, func(s *engine.Step) bool { return slices.Contains(cancelled, s.Key) })
			if m.Done() || r.IntN(8) == 0 {
				checkReplay(t, run, open, events)
			}
			if m.Done() != (len(open) == 0) {
				t.Fatalf("done is %v with %v open in %s", m.Done(), keys(open), source)
			} else if m.Done() {
				break
			}
			i := r.IntN(len(open))
			if open[i].Kind == engine.TimeoutStep {
				i = r.IntN(len(open))
			}
			step, end := open[i], randomEnd(r, open[i], time.Unix(int64(len(run.Ended)), 0).UTC())
			if step.Kind == engine.CallStep && end.Outcome == runtime.Failed {
				written[step.Node] = false
			}
			open, run.Ended = slices.Delete(open, i, i+1), append(run.Ended, end)
			m.Finish(end)
		}
		if _, err := m.Result(); err == nil {
			succeeded++
		}
	}
	if succeeded < 40 || succeeded > 180 {
		t.Errorf("%d runs succeeded, so one way to end is hardly tested", succeeded)
	}
}

func checkReplay(t *testing.T, run engine.Run, open []*engine.Step, events []flow.Event) {
	t.Helper()
	var again []flow.Event
	m, err := replay(run, func(e flow.Event) { again = append(again, e) })
	if err != nil {
		t.Fatal(err)
	}
	reopened, _ := m.Changes()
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
		if same := sibling.Flow(after).Fingerprint == sibling.Flow(before).Fingerprint; same != c.same {
			t.Errorf("with %q for %q, the fingerprint is the same: %v", c.new, c.old, same)
		}
	}
	stray := engine.Run{Flow: before, Input: json.RawMessage(`{"n":1}`), Ended: []engine.Ended{{Key: "gone"}}}
	if _, err := replay(stray, nil); !errors.Is(err, flow.ErrChanged) {
		t.Errorf("a record with a step that the flow lacks gave %v", err)
	}
}
