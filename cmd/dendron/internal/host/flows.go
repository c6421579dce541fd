package host

import (
	"context"
	"encoding/json"
	"errors"

	"github.com/dendronc/dendron/runtime/flow"
)

// FlowOptions returns the options that every flow runs with.
func (h *Host) FlowOptions() []flow.Option {
	options := []flow.Option{flow.WithAgents(h.modelOptions()...)}
	if h.config.Approver != nil {
		options = append(options, flow.WithApprover(h.config.Approver))
	} else if console := h.config.Console; console != nil {
		options = append(options, flow.WithApprover(console.Approve))
	}
	return options
}

func (h *Host) runFlow(ctx context.Context, job Job) (json.RawMessage, error) {
	if h.config.runs != "" {
		return h.runStoredFlow(ctx, job)
	}
	if job.decides() {
		return nil, errors.New("only a stored run of a flow can be waiting for a decision")
	}
	options := h.FlowOptions()
	if h.config.Events != nil {
		options = append(options, flow.WithObserver(h.config.Events))
	}
	return flow.Run(ctx, h.Program.Runtime(), job.Name, job.Input, nil, options...)
}
