package runtime_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/dendronc/dendron/runtime"
)

func shopTree(t *testing.T) (*runtime.Program, *runtime.Tree) {
	t.Helper()
	p := compileProgram(t, shopSource)
	tree, err := p.Tree("t")
	if err != nil {
		t.Fatal(err)
	}
	return p, tree
}

func wantPrinted(t *testing.T, got any, want string) {
	t.Helper()
	wantText(t, fmt.Sprint(got), want)
}

func TestLookups(t *testing.T) {
	p, tree := shopTree(t)
	wantPrinted(t, slices.Collect(p.Tagged("orders")), "[lookup track]")
	wantPrinted(t, slices.Collect(p.Tagged("none")), "[]")
	wantPrinted(t, slices.Collect(p.Taking("amount")), "[refund convert]")
	wantPrinted(t, slices.Collect(p.Runnable("id")), "[lookup track escalate repay_supplier]")
	wantPrinted(t, slices.Collect(tree.BreadthFirst()), "[convert lookup track open_return escalate refund]")
	wantPrinted(t, slices.Collect(tree.DepthFirst()), "[convert lookup track open_return refund escalate]")
	wantText(t, tree.Instructions(), "Look the order up first.")

	step, _ := tree.Step("lookup.refund")
	byID, _ := tree.StepByID(step.ID())
	wantText(t, byID.Path(), "lookup.open_return.refund")
	wantPrinted(t, step.Needs(), "[convert]")
	wantText(t, step.View(runtime.Signature), "refund(amount): Pays money back.")
	tool, _ := p.ToolByID(step.Tool().ID())
	wantText(t, tool.View(runtime.Summary), "refund(id: string, amount: float): Pays money back.")
	wantText(t, tool.View(runtime.Schema), string(tool.Definition(runtime.MCP)))
	wantText(t, tree.AppendViews(nil, runtime.Signature)[3], step.View(runtime.Signature))

	outsider, _ := p.Tool("repay_supplier")
	_, a := tree.View(outsider, runtime.Schema)
	_, b := tree.Step("track.refund")
	_, c := tree.StepByID(0)
	_, d := p.ToolByID(-1)
	wantPrinted(t, []bool{a, b, c, d}, "[false false false false]")
}

func TestReachable(t *testing.T) {
	_, tree := shopTree(t)
	lookup, _ := tree.Step("lookup")
	found := tree.AppendReachable(nil, 0)
	wantPrinted(t, found.Path(len(found)-1), `[{lookup 1 -1   false} {open_return 2 0 !(out.status == "sent")  false} {refund 3 1 out.broken damaged false}]`)
	wantPrinted(t, len(tree.AppendReachable(nil, 2)), "5")
	wantPart(t, fmt.Sprint(lookup.AppendReachable(nil, 1)), "{escalate 1 -1   true}")

	w := startWalk(t, `tool a()
tool b()
tool c(x: int)
tree sub { -> c(x: 1) }
tree t { -> a { limit 1; -> goto a; -> tree sub { -> b { -> done for good } } } }`, echo)
	mustCall(t, w, "a", "")
	wantPrinted(t, w.AppendReachable(nil, 0), "[{c 1 -1   false} {b 2 0   false}]")
	wantPrinted(t, slices.Collect(w.Runnable()), "[c]")
}

func TestFindFavoursWhatIsNear(t *testing.T) {
	w := startWalk(t, `/// Sends a message.
tool first()
/// Sends a message.
tool later(to: string)
tree t { -> first { -> later } }`, echo)
	best := func(q runtime.Query) string { return w.Find(q)[0].Tool.Name() }
	wantText(t, best(runtime.Query{Text: "send message"}), "first")
	mustCall(t, w, "first", "")
	wantText(t, best(runtime.Query{Text: "send message"}), "later")
	wantText(t, best(runtime.Query{Text: "send message", Inputs: []string{}, Limit: 1}), "first")
}

func TestUsage(t *testing.T) {
	var usage runtime.Usage
	w := startWalk(t, "tool a()\ntool b(x: int)\ntree t { always a, b; -> done }", echo, runtime.WithObserver(usage.Observe))
	mustCall(t, w, "a", "")
	mustCall(t, w, "b", `{"x":1}`)
	_, _ = w.Call(t.Context(), "no_such_tool", nil)
	usage.Observe(runtime.Event{Name: "b", Outcome: runtime.Failed})
	wantPrinted(t, usage.AppendMostUsed(nil, 0), "[{b 2 1} {a 1 1}]")
	wantPrinted(t, usage.AppendMostUsed(nil, 1), "[{b 2 1}]")
	wantPrinted(t, usage.Of("a"), "{a 1 1}")
}
