package runtime_test

import (
	"embed"
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/runtime"
)

var dataTrees = flag.Int("data-trees", 300, "how many random trees TestCallsRestOnResultsThatOpenedThem walks")

// lookUp is one call of a tool that reads. Its id is unique, so a value shows which call it came from.
type lookUp struct {
	id, tool string
	failed   bool
	kind     int // what conditions test: 0 to 3
}

// origin is what must be true of the call that a write rests on.
type origin struct {
	tool   string
	failed bool
	kinds  []int
	read   string // the expression that gives the call's id here; empty if there is none
}

func (o origin) admits(call lookUp) bool {
	return call.tool == o.tool && call.failed == o.failed && slices.Contains(o.kinds, call.kind)
}

// write is a tool with one step, whose id is pinned and whose require compares the argument seen with an id.
type write struct{ pin, require *origin }

// treeWriter writes a random tree, and notes from the text alone where each write may get its values.
type treeWriter struct {
	*rand.Rand
	writes   map[string]write
	subtrees strings.Builder
	blocks   int
	budget   int
}

// place is where in the tree the writer is.
type place struct {
	origins []origin // of the steps around it, the innermost last
	loops   []string // what a goto may name
}

func (g *treeWriter) program() string {
	body := g.items(place{loops: []string{"main"}}) + "-> done\n"
	var source strings.Builder
	source.WriteString("package p\ntype R { id: string, kind: int }\n")
	for _, tool := range []string{"r0", "r1", "r2"} {
		fmt.Fprintf(&source, "tool %s(id: string, kind: int) -> R { readonly }\n", tool)
	}
	for i := range len(g.writes) {
		fmt.Fprintf(&source, "tool w%d(id: string, seen: string)\n", i)
	}
	return source.String() + g.subtrees.String() + "tree main {\n" + body + "}\n"
}

// items writes the body of a block.
func (g *treeWriter) items(at place) string {
	var b strings.Builder
	if g.IntN(2) == 0 {
		b.WriteString("always " + g.read(at, true) + "\n")
	}
	if len(at.origins) > 0 && g.IntN(2) == 0 {
		b.WriteString("always " + g.write(at, true) + "\n")
	}
	for range 1 + g.IntN(2) {
		inner, condition := at, ""
		if last := len(at.origins) - 1; last >= 0 && g.IntN(2) == 0 {
			inner.origins = slices.Clone(at.origins)
			condition = g.narrow(&inner.origins[last])
		}
		b.WriteString(condition + " -> " + g.target(inner) + "\n")
	}
	return b.String()
}

// narrow writes a condition on the innermost call, and narrows its origin to match.
func (g *treeWriter) narrow(o *origin) string {
	if !strings.HasPrefix(o.read, "out") && !strings.HasPrefix(o.read, "args") {
		return ""
	}
	bound := 1 + g.IntN(3)
	below := g.IntN(2) == 0
	o.kinds = slices.DeleteFunc(slices.Clone(o.kinds), func(kind int) bool { return kind < bound != below })
	return fmt.Sprintf("when %s.kind %s %d", strings.TrimSuffix(o.read, ".id"), map[bool]string{true: "<", false: ">="}[below], bound)
}

func (g *treeWriter) target(at place) string {
	g.budget--
	switch choice := g.IntN(10); {
	case choice < 2 || g.budget < 0 && len(at.origins) == 0:
		return "goto " + at.loops[g.IntN(len(at.loops))]
	case len(at.origins) > 0 && (choice < 5 || g.budget < 0):
		return g.write(at, false)
	case len(at.origins) > 0 && choice == 5:
		return g.subtree(at)
	case choice < 8 && len(at.origins) > 0:
		g.blocks++
		name := fmt.Sprint("b", g.blocks)
		at.loops = append(slices.Clone(at.loops), name)
		return "as " + name + " {\n" + g.items(at) + "}"
	}
	return g.read(at, false)
}

// under returns the place inside a step's branches, where the steps further out can be read only by name.
func under(at place, tool string) place {
	inner := place{loops: at.loops}
	for _, o := range at.origins {
		switch {
		case o.tool == tool:
			// A goto out of this step would carry its call, as the latest of that name, to the outer step's offers.
			inner.loops = at.loops[:1]
		case !o.failed:
			o.read = o.tool + ".id"
			inner.origins = append(inner.origins, o)
		}
	}
	return inner
}

func (g *treeWriter) read(at place, standing bool) string {
	tool := fmt.Sprint("r", g.IntN(3))
	var b strings.Builder
	b.WriteString(tool + " {\n")
	successes, failures := 1+g.IntN(2), g.IntN(3)
	if standing && g.IntN(2) == 0 || g.budget < -3 {
		successes, failures = 0, 0
	}
	for i := range successes + failures {
		o := origin{tool: tool, failed: i >= successes, kinds: []int{0, 1, 2, 3}, read: []string{"out.id", "args.id"}[g.IntN(2)]}
		if o.failed {
			o.read = "args.id"
			b.WriteString("on error ")
		}
		condition := g.narrow(&o)
		inner := under(at, tool)
		inner.origins = append(inner.origins, o)
		b.WriteString(condition + " -> " + g.target(inner) + "\n")
	}
	return b.String() + "}"
}

func (g *treeWriter) newWrite(w write) string {
	name := fmt.Sprint("w", len(g.writes))
	g.writes[name] = w
	return name
}

func (g *treeWriter) write(at place, standing bool) string {
	w := write{pin: &at.origins[g.IntN(len(at.origins))]}
	body := ""
	if o := at.origins[g.IntN(len(at.origins))]; !o.failed {
		w.require = &o
		body = "require args.seen == " + o.tool + ".id\n"
	}
	text := g.newWrite(w) + "(id: " + w.pin.read + ") {\n" + body
	if !standing || g.IntN(3) == 0 {
		text += "-> " + g.target(under(at, "")) + "\n"
	}
	return text + "}"
}

// subtree passes an id to a tree of its own, which offers a write only for some ids.
func (g *treeWriter) subtree(at place) string {
	o := at.origins[g.IntN(len(at.origins))]
	passed := o
	passed.kinds = slices.DeleteFunc(slices.Clone(o.kinds), func(kind int) bool { return kind%2 == 1 })
	name := g.newWrite(write{pin: &passed})
	fmt.Fprintf(&g.subtrees, "tree for_%s(id: string, kind: int) { when kind %% 2 == 0 -> %s(id: id); -> done }\n", name, name)
	return fmt.Sprintf("tree for_%s(id: %s, kind: %s.kind) { -> goto main }", name, o.read, strings.TrimSuffix(o.read, ".id"))
}

// compileOdd allows the findings that leave a tree whole, such as a missing case.
func compileOdd(t *testing.T, source string) *runtime.Program {
	p, diags, err := compiler.Analyze(".", compiler.Options{FS: embed.FS{}, Overlay: map[string]string{"p.dendron": source}})
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range diags {
		if d.Code < diag.BrokenAssertion || d.Code > diag.OfferedTogether {
			t.Fatalf("%v\n%s", diag.List{d}, source)
		}
	}
	return p.Runtime()
}

// dataWalk is one random walk, with all that has happened in it.
type dataWalk struct {
	*treeWriter
	walk    *runtime.Walk
	lookUps []lookUp
	waiting map[string][]string // by write: the values that it has been offered with since it last ran
	ranOn   map[string]string   // by write: the value that it last ran with
	log     []string
	counts  *dataCounts
}

type dataCounts struct{ ran, unnamed, ranOnEarlier, mustName int }

var pinnedTo = regexp.MustCompile(`pinned to "(\w+)"`)

func (d *dataWalk) admit(t *testing.T, tool string, args map[string]any) (*runtime.Pending, error) {
	raw, _ := json.Marshal(args)
	return d.walk.Admit(t.Context(), runtime.Request{Name: tool, Args: raw})
}

// allowedID asks the gate, by a call that it must refuse.
func (d *dataWalk) allowedID(t *testing.T, tool string) (string, error) {
	_, err := d.admit(t, tool, map[string]any{"id": "none", "seen": ""})
	if found := pinnedTo.FindStringSubmatch(fmt.Sprint(err)); found != nil {
		return found[1], nil
	}
	return "", fmt.Errorf("a call of %s for no record gave: %w", tool, err)
}

func (d *dataWalk) step(t *testing.T) error {
	offered := d.walk.Offered()
	if len(offered) == 0 {
		return nil
	}
	for _, tool := range offered {
		if _, ok := d.writes[tool.Name()]; ok {
			id, err := d.allowedID(t, tool.Name())
			if err != nil {
				return err
			}
			d.waiting[tool.Name()] = append(d.waiting[tool.Name()], id)
		}
	}
	tool := offered[d.IntN(len(offered))].Name()
	if _, ok := d.writes[tool]; ok {
		return d.tryWrite(t, tool)
	}
	call := lookUp{id: fmt.Sprint("c", len(d.lookUps)), tool: tool, failed: d.IntN(3) == 0, kind: d.IntN(4)}
	d.lookUps, d.log = append(d.lookUps, call), append(d.log, fmt.Sprint(call))
	pending, err := d.admit(t, tool, map[string]any{"id": call.id, "kind": call.kind})
	if err != nil {
		return err
	}
	if call.failed {
		_ = pending.Fail(errors.New("no"))
		return nil
	}
	_, err = pending.Record(pending.Args())
	return err
}

// tryWrite makes the call with each id that the require could want, first with no id and then with the allowed one.
func (d *dataWalk) tryWrite(t *testing.T, tool string) error {
	values := d.waiting[tool]
	for _, id := range []any{nil, values[len(values)-1]} {
		for _, seen := range d.lookUps {
			pending, err := d.admit(t, tool, map[string]any{"id": id, "seen": seen.id})
			if err != nil {
				continue
			}
			var got struct{ ID string }
			_ = json.Unmarshal(pending.Args(), &got)
			d.log = append(d.log, fmt.Sprint(tool, " id=", id, " ran on ", got.ID, " and ", seen.id))
			delete(d.waiting, tool)
			_, err = pending.Record("done")
			values = slices.DeleteFunc(values, func(value string) bool { return value == d.ranOn[tool] })
			d.ranOn[tool] = got.ID
			return errors.Join(err, d.judge(d.writes[tool], got.ID, seen, id != nil, values))
		}
	}
	return fmt.Errorf("%s is offered, and no call of it passes", tool)
}

func (d *dataWalk) judge(w write, id string, seen lookUp, named bool, offeredWith []string) error {
	at := slices.IndexFunc(d.lookUps, func(call lookUp) bool { return call.id == id })
	source := d.lookUps[at]
	later := slices.ContainsFunc(d.lookUps[at+1:], func(call lookUp) bool { return call.tool == source.tool && !call.failed && !source.failed })
	d.counts.ran++
	switch {
	case !w.pin.admits(source):
		return fmt.Errorf("the pin came from %v, and its branch wants %v", source, *w.pin)
	case w.require != nil && !w.require.admits(seen):
		return fmt.Errorf("the require read %v, and its branch wants %v", seen, *w.require)
	case !named && later:
		return fmt.Errorf("it ran unnamed on %s, after a later look-up", id)
	case !named && slices.ContainsFunc(offeredWith, func(other string) bool { return other != id }):
		return fmt.Errorf("it ran unnamed on %s, having been offered with %v", id, offeredWith)
	case !named:
		d.counts.unnamed++
	case later:
		d.counts.ranOnEarlier++
	default:
		d.counts.mustName++
	}
	return nil
}

func (d *dataWalk) resume(t *testing.T) error {
	saved := save(t, d.walk)
	resumed, err := d.walk.Program().Resume(saved, nil)
	if err != nil {
		return err
	}
	if again := save(t, resumed); string(again) != string(saved) {
		return fmt.Errorf("resuming changed the walk from\n%s to\n%s", saved, again)
	}
	d.walk = resumed
	return nil
}

// Every pinned value and every require of a call that runs comes from a result for which that branch's condition
// held, and a call that leaves its pin out runs only on the one record that the model can have meant.
func TestCallsRestOnResultsThatOpenedThem(t *testing.T) {
	var counts dataCounts
	for seed := range uint64(*dataTrees) {
		g := &treeWriter{Rand: rand.New(rand.NewPCG(seed, 14)), writes: map[string]write{}}
		g.budget = 3 + g.IntN(10)
		source := g.program()
		program := compileOdd(t, source)
		for range 10 {
			walk, err := program.Start("main", nil, nil)
			d := &dataWalk{treeWriter: g, walk: walk, waiting: map[string][]string{}, ranOn: map[string]string{}, counts: &counts}
			for i := 0; i < 16 && err == nil; i++ {
				err = d.step(t)
				if err == nil && g.IntN(5) == 0 {
					err = d.resume(t)
				}
			}
			if err != nil {
				t.Fatalf("seed %d: %v\n%s\n%s", seed, err, strings.Join(d.log, "\n"), source)
			}
		}
	}
	t.Logf("%+v", counts)
	if min(counts.unnamed, counts.ranOnEarlier, counts.mustName) < *dataTrees/2 {
		t.Errorf("too few calls of some kind ran: %+v", counts)
	}
}
