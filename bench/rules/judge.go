package main

import (
	"context"
	"fmt"
	"os"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/bench/rules/shop"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
)

const (
	customer = "C-1042"
	orders   = 100 // that the conversation has read

	allowed = `{"order_id":"W-7","customer_id":"C-1042","cents":4599,"currency":"EUR","method":"card","reason":"It came cracked.","notify":"ada@example.com"}`
)

// refused holds arguments that each break one condition, in the order of the rules.
var refused = []string{
	changed("W-7", "W-unread"), changed(customer, "C-1"), changed("4599", "50001"), changed("4599", "0"), changed("EUR", "CHF"),
	changed("card", "cash"), changed("W-7", "X-7"), changed("It came cracked.", ""), changed("example.com", "example.org"),
}

func changed(from, to string) string { return strings.Replace(allowed, from, to, 1) }

// gate judges the calls of one conversation.
type gate interface {
	// note records a call of another tool.
	note(tool, order string)
	// refund reports whether a call with these arguments may run, and if so records it.
	refund(args []byte) bool
}

func withOrdersRead[G gate](g G) G {
	g.note("get_order", "X-7")
	for i := range orders {
		g.note("get_order", fmt.Sprint("W-", i))
	}
	return g
}

// checkVerdicts makes sure that a contender has the same conditions as the others.
func checkVerdicts(name string, g gate) {
	expect := func(args string, want bool) {
		if g.refund([]byte(args)) != want {
			measure.Check(fmt.Errorf("%s should give %t for %s", name, want, args))
		}
	}
	withOrdersRead(g)
	expect(allowed, true)
	for _, args := range refused {
		expect(args, false)
	}
	g.note("escalate", "")
	expect(allowed, false)
}

func judging(g gate, args string) func() {
	raw, want := []byte(args), args == allowed
	return func() {
		if g.refund(raw) != want {
			measure.Check(fmt.Errorf("the verdict on %s has changed", args))
		}
	}
}

func judgements(r *measure.Report) {
	source := string(measure.Must(os.ReadFile(measure.Root("bench", "rules", "shop", "shop.dendron"))))
	inMemory := measure.Must(compiler.Compile(source)).Runtime()
	beforeRules, _, _ := strings.Cut(source, "  rule ")
	unruled := measure.Must(compiler.Compile(beforeRules + "}")).Runtime()
	checkVerdicts("generated code", newWalk(shop.Program))
	checkVerdicts("the VM", newWalk(inMemory))
	checkVerdicts("cedar-go", newPeer(newCedar()))
	checkVerdicts("OPA", newPeer(newOPA()))

	generated, vm := withOrdersRead(newWalk(shop.Program)), withOrdersRead(newWalk(inMemory))
	cedar, opa := withOrdersRead(newPeer(newCedar())), withOrdersRead(newPeer(newOPA()))
	last := refused[len(refused)-1]
	s := measure.Funcs(
		judging(generated, allowed), judging(vm, allowed), judging(cedar, allowed), judging(opa, allowed),
		judging(generated, last), judging(cedar, last), judging(opa, last),
		judging(newWalk(unruled), allowed), cedar.evaluating(allowed), opa.evaluating(allowed),
	)
	compare := func(name string, ours measure.Quantity, peers []measure.Sample, times float64) {
		r.Compare(name, ours, "cedar-go", peers[0].CPU, times)
		r.Compare(name, ours, "OPA", peers[1].CPU, times)
	}
	compare("a call that passes ten rules", s[0].CPU, s[2:], 2)
	r.Note("the same, allocations", s[0].Allocs)
	compare("the same on the commands' VM", s[1].CPU, s[2:], 0)
	compare("a call that the tenth rule refuses", s[4].CPU, s[5:], 0)
	compare("what the rules add, against evaluating a ready input", measure.Seconds((s[0].CPU.Value()-s[7].CPU.Value())/1e9), s[8:], 0)
}

// walk checks the arguments against the tool's schema, judges the call, and records its attempt and its end.
type walk struct{ *runtime.Walk }

func newWalk(program *runtime.Program) walk {
	return walk{measure.Must(program.Start("desk", map[string]any{"customer": customer}, nil))}
}

func (w walk) note(tool, order string) {
	args := "{}"
	if order != "" {
		args = fmt.Sprintf(`{"order_id":%q}`, order)
	}
	pending := measure.Must(w.Admit(context.Background(), runtime.Request{Name: tool, Args: []byte(args)}))
	measure.Must(pending.Record("done"))
}

func (w walk) refund(args []byte) bool {
	pending, err := w.Admit(context.Background(), runtime.Request{Name: "refund", Args: args})
	if err == nil {
		measure.Must(pending.Record("done"))
	}
	return err == nil
}
