//go:build integration

package temporal_test

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
	"github.com/dendronc/dendron/runtime/flow/temporal"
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
	engine, err := temporal.Open(t.Context(), backend.Location(t), durable.Config{Program: program.Runtime(), Handlers: large})
	if err != nil {
		t.Fatal(err)
	}
	defer engine.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
	worked := make(chan error)
	go func() { worked <- engine.Work(ctx) }()
	_, err = engine.Run(ctx, rand.Text(), "f", map[string]any{"items": make([]int, 40)})
	cancel()
	err = errors.Join(err, <-worked)
	if !errors.As(err, new(*flow.Error)) || !strings.Contains(err.Error(), "outgrown Temporal's history") {
		t.Errorf("got the error %v", err)
	}
}
