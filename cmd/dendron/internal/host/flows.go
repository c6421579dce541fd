package host

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/dendronc/dendron/runtime/flow"
)

// flowOptions returns the options that every flow runs with.
func (h *Host) flowOptions() []flow.Option {
	options := []flow.Option{flow.WithAgents(h.agentOptions()...), flow.WithWalkOptions(h.config.Walks...)}
	if h.config.Approver != nil {
		options = append(options, flow.WithApprover(h.config.Approver))
	}
	return options
}

// jobOptions are flowOptions for a flow that is itself the job, and so has its events shown.
func (h *Host) jobOptions() []flow.Option {
	if h.config.Events == nil {
		return h.flowOptions()
	}
	return append(h.flowOptions(), flow.WithObserver(h.config.Events))
}

func (h *Host) runFlow(ctx context.Context, job Job) (json.RawMessage, error) {
	if h.config.runs != "" {
		return h.runStoredFlow(ctx, job)
	}
	if job.decides() {
		return nil, errors.New("only a stored run of a flow can be waiting for a decision")
	}
	return flow.Run(ctx, h.Program.Runtime(), job.Name, job.Input, nil, h.jobOptions()...)
}
