//go:build integration

package temporal_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/agent/agenttest"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
	"github.com/dendronc/dendron/runtime/flow/temporal"
	"github.com/dendronc/dendron/runtime/model"
)

var backend = enginetest.Backend{
	Open:         temporal.Open,
	Location:     func(t *testing.T) string { return testenv.Require(t, "DENDRON_TEMPORAL_URL") },
	NeedsWorker:  true,
	MaxValueSize: temporal.MaxValueSize,
	Lease:        2 * time.Second,
}

func TestMain(m *testing.M) { enginetest.Main(m, backend) }

func TestTemporal(t *testing.T) { enginetest.Run(t, backend) }

func TestTemporalKilled(t *testing.T) { enginetest.Kill(t, backend, 10) }

func TestHistoryLimit(t *testing.T) {
	program, err := compiler.Compile(`package limits
		tool large() -> string
		flow f(items: []int) -> int { all = each x in items limit 2 -> large(); return len(all) }`)
	if err != nil {
		t.Fatal(err)
	}
	large := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		return strings.Repeat("x", temporal.MaxValueSize-2), nil
	})
	_, err = runWithWorker(t, durable.Config{Program: program.Runtime(), Handlers: large}, 40)
	if !errors.As(err, new(*flow.Error)) || !strings.Contains(err.Error(), "outgrown Temporal's history") {
		t.Errorf("got the error %v", err)
	}
}

// Each step of each agent queries the one workflow, and Temporal buffers only one query for it.
func TestManyAgentsAtOnce(t *testing.T) {
	program, err := compiler.Compile(`package crowd
		tool pay()
		agent payer(n: int) { model "a/b"; tools pay }
		flow f(items: []int) -> int { all = each x in items -> payer(n: x); return len(all) }`)
	if err != nil {
		t.Fatal(err)
	}
	var paid atomic.Int64
	pay := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return paid.Add(1), nil })
	const agents = 64
	payOnce := func(request *model.Request) (*model.Reply, error) {
		if len(request.Messages) == 1 {
			return agenttest.Call("pay", "{}")(request)
		}
		return agenttest.Say("Paid.")(request)
	}
	script := agenttest.Script(slices.Repeat([]agenttest.Move{payOnce}, 2*agents)...)
	config := durable.Config{Program: program.Runtime(), Handlers: pay, Options: []flow.Option{flow.WithAgents(agent.WithModel(script))}}
	result, err := runWithWorker(t, config, agents)
	if err != nil || string(result) != strconv.Itoa(agents) || paid.Load() != agents {
		t.Errorf("got %s and the error %v, after %d calls", result, err, paid.Load())
	}
}

// runWithWorker runs the flow f over a number of items.
func runWithWorker(t *testing.T, config durable.Config, items int) (json.RawMessage, error) {
	engine, err := temporal.Open(t.Context(), backend.Location(t), config)
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	worked := make(chan error)
	go func() { worked <- engine.Work(ctx) }()
	result, err := engine.Run(ctx, rand.Text(), "f", map[string]any{"items": make([]int, items)})
	cancel()
	return result, errors.Join(err, <-worked)
}
