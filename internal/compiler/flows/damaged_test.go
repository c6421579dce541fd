package flows_test

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
)

func TestDamagedFlowsAreRefusedOrRun(t *testing.T) {
	words := strings.Split(`flow f ( n : int = 1 ) -> json { a = inc ( n : n ) retries 1 timeout 9s on error -> 0 ; `+
		`b = route { x : when a > 1 -> { c = inc ( n : a ) disabled ; yield c ?? d } ; else -> nil } after d ; `+
		`d = inc ( n : a ) when n > 0 bypass a ; e = each i in [ a , n ] limit 2 -> inc ( n : i ) with ( k : b ) ; return e }`, " ")
	inc := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return 2, nil })
	r, ran := rand.New(rand.NewPCG(1, 0)), 0
	for range 1000 {
		damaged := slices.Clone(words)
		at := r.IntN(len(damaged))
		if r.IntN(2) == 0 {
			damaged[at] = words[r.IntN(len(words))]
		} else {
			damaged = slices.Delete(damaged, at, min(at+1+r.IntN(6), len(damaged)))
		}
		source := "package p\ntool inc(n: int) -> int\n" + strings.Join(damaged, " ")
		p, err := compiler.Compile(source)
		if err != nil {
			continue
		}
		if _, err := flow.Run(t.Context(), p.Runtime(), p.Tools[1].Name, nil, inc); err == nil {
			ran++
		}
	}
	if ran < 30 {
		t.Errorf("only %d flows ran", ran)
	}
}
