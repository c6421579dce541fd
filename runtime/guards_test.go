package runtime_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/dendronc/dendron/runtime"
)

func TestGuardsJudgeAFloatAsWrittenAndAsRounded(t *testing.T) {
	const source = `tool pay(amount: float, id: int = 9007199254740993) { confirm when args.amount > 100 }
tree t { -> pay { require args.amount >= 0 && args.id == 9007199254740993 } }`
	for amount, want := range map[string]string{
		"100":                      "",
		"1e2":                      "",
		"99.999999999999999999999": "",
		"3.1415926535897932384626": "",
		"100.00000000000000000001": runtime.ErrNoApprover.Error(),
		"-1e-400":                  "args.amount >= 0",
	} {
		_, err := startWalk(t, source, echo).Call(t.Context(), "pay", []byte(`{"amount":`+amount+`}`))
		if (err == nil) != (want == "") || err != nil && (!errors.As(err, new(*runtime.CallError)) || !strings.Contains(err.Error(), want)) {
			t.Errorf("%s: got %v, want %q", amount, err, want)
		}
	}
}

func TestConstantConditionHolds(t *testing.T) {
	wantOffered(t, startWalk(t, "tool pay()\ntree t { when true -> pay }", echo), "pay")
}
