package temporal

import (
	"log/slog"
	"testing"

	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// The fixture never changes: a workflow that cannot replay it cannot take over users' runs either.
func TestFormat1Replays(t *testing.T) {
	program, err := compiler.Load("../internal/journal/testdata/shop", compiler.Options{})
	if err != nil {
		t.Fatal(err)
	}
	e := &engine{worker: journal.NewWorker(durable.Config{Program: program.Runtime()}, MaxValueSize)}
	replayer := worker.NewWorkflowReplayer()
	replayer.RegisterWorkflowWithOptions(e.workflow, workflow.RegisterOptions{Name: workflowName})
	if err := replayer.ReplayWorkflowHistoryFromJSONFile(log.NewStructuredLogger(slog.New(slog.DiscardHandler)), "testdata/format1.json"); err != nil {
		t.Fatal(err)
	}
}

func TestURL(t *testing.T) {
	for location, want := range map[string][2]string{
		"temporal://example.test":               {"example.test:7233", "default"},
		"temporal://[::1]:9/shop/":              {"[::1]:9", "shop"},
		"temporals://:key@example.test/shop.a1": {"example.test:7233", "shop.a1"},
	} {
		options, err := parse(location)
		secure := want[1] == "shop.a1"
		if err != nil || [2]string{options.HostPort, options.Namespace} != want || (options.ConnectionOptions.TLS != nil) != secure || (options.Credentials != nil) != secure {
			t.Errorf("%s gave %+v, %v", location, options, err)
		}
	}
}
