//go:build unix

package hub_test

import (
	"context"
	"encoding/json"
	"strings"
	"testing"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub"
)

const office = `
tool read(text: string) { readonly }
tool mail(text: string)
tool pay(text: string)
rule mail { until read }
rule pay { confirm "Pay {{ args.text }}?" }
tree careful { always pay; -> done; rule pay { limit 1 } }
agent clerk() { ` + idle + `; tools read, mail }
agent teller() { ` + idle + `; use careful }
`

func TestACommandsCallsShareAHistory(t *testing.T) {
	f := start(t, office, hub.Config{})
	clerk, end := f.become("clerk")
	f.expect(clerk, delegate("mail", "a"), "OK")
	f.expect(clerk, delegate("read", "a"), "OK")
	f.expect(clerk, delegate("mail", "a"), "DENIED DENY_TOOLS_NOT_ALLOWED")
	end()
	f.expect(f.operator, delegate("mail", "a"), "OK")
}

func TestACommandThatNothingCallsIsASession(t *testing.T) {
	f := start(t, office, hub.Config{})
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	program := must(compiler.Compile("package p\n" + office)).Runtime()
	go func() { _, _ = agent.Run(ctx, program, "clerk", json.RawMessage(`{}`), nil, f.AgentOptions()...) }()
	clerk := f.as(f.read("id"))
	f.expect(clerk, delegate("read", "a"), "OK")
	f.expect(clerk, delegate("mail", "a"), "DENIED")
}

func TestACommandKeepsTheRulesOfItsTree(t *testing.T) {
	var asked []string
	f := start(t, office, hub.Config{Approve: func(_ context.Context, call runtime.Approval) (bool, error) {
		asked = append(asked, call.Question)
		return true, nil
	}})
	teller, end := f.become("teller")
	f.expect(teller, delegate("pay", "Ann"), "OK")
	f.expect(teller, delegate("pay", "Bob"), "DENIED")
	end()
	if strings.Join(asked, " ") != "Pay Ann?" {
		t.Errorf("asked %q", asked)
	}
}

func TestTheOperatorsRequestsCanShareASession(t *testing.T) {
	f := start(t, office, hub.Config{Walks: []runtime.Option{runtime.WithSession(runtime.NewSession())}})
	f.expect(f.operator, delegate("read", "a"), "OK")
	f.expect(f.operator, delegate("mail", "a"), "DENIED")
	clerk, end := f.become("clerk")
	f.expect(clerk, delegate("mail", "a"), "DENIED")
	end()
}
