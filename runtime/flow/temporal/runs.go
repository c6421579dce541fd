package temporal

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	"go.temporal.io/api/serviceerror"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// workerPatience is how long a run goes with no worker before its caller is warned.
const workerPatience = 3 * time.Second

// Run only hands the run to Temporal and waits; Work does the work.
func (e *engine) Run(ctx context.Context, id, name string, input any) (json.RawMessage, error) {
	header, err := e.worker.Begin(id, name, input)
	if err = cmp.Or(err, journal.About(id, journal.CheckCaller(ctx))); err != nil {
		return nil, err
	}
	brief := *header
	brief.Input = nil
	_, err = e.client.ExecuteWorkflow(ctx, client.StartWorkflowOptions{
		ID: workflowID(id), TaskQueue: queueOf(header.Format, header.Package, header.Flow, header.Fingerprint),
		WorkflowIDReusePolicy: enums.WORKFLOW_ID_REUSE_POLICY_REJECT_DUPLICATE,
		WorkflowTaskTimeout:   min(max(e.worker.Lease, time.Second), time.Minute),
		Memo:                  map[string]any{headerMemo: journal.Encode(brief)},
	}, workflowName, journal.Encode(header))
	if err != nil {
		return nil, journal.About(id, err)
	}
	return e.await(ctx, id, header)
}

func (e *engine) Resume(ctx context.Context, id string) (json.RawMessage, error) {
	if err := journal.CheckCaller(ctx); err != nil {
		return nil, journal.About(id, err)
	}
	return e.await(ctx, id, nil)
}

func (e *engine) await(ctx context.Context, id string, header *journal.Header) (json.RawMessage, error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var watching sync.Once
	h, err := e.follow(ctx, id, func(h *history) error {
		if err := e.worker.MayResume(h.Record, header); err != nil {
			return err
		}
		watching.Do(func() { go e.warnIfUnserved(ctx, h.Header) })
		return h.readUntil(func() bool { return h.Settled(h.decisions) })
	})
	if err != nil {
		return nil, journal.About(id, cmp.Or(context.Cause(ctx), err))
	}
	return h.Result()
}

func (e *engine) warnIfUnserved(ctx context.Context, h journal.Header) {
	select {
	case <-ctx.Done():
	case <-time.After(workerPatience):
		queue, err := e.client.DescribeTaskQueue(ctx, queueOf(h.Format, h.Package, h.Flow, h.Fingerprint), enums.TASK_QUEUE_TYPE_WORKFLOW)
		if err == nil && len(queue.GetPollers()) == 0 {
			e.worker.Warn(fmt.Sprintf("no worker has this version of the flow %s; run %q goes on when one starts", h.Flow, h.ID))
		}
	}
}

func (e *engine) Inspect(ctx context.Context, id string) (*durable.Run, error) {
	h, err := e.read(ctx, id, false)
	if err != nil {
		return nil, journal.About(id, err)
	}
	return h.Inspect(h.decisions), nil
}

func (e *engine) List(ctx context.Context) (runs []durable.Run, err error) {
	request := &workflowservice.ListWorkflowExecutionsRequest{Namespace: e.namespace, Query: "WorkflowType = '" + workflowName + "'"}
	for more := true; more; more = len(request.NextPageToken) > 0 {
		page, err := e.client.ListWorkflow(ctx, request)
		if err != nil {
			return nil, err
		}
		for _, execution := range page.GetExecutions() {
			if run, err := e.summary(ctx, execution); err == nil {
				runs = append(runs, run)
			} else if !errors.Is(err, durable.ErrNotFound) {
				return nil, err
			}
		}
		request.NextPageToken = page.GetNextPageToken()
	}
	slices.SortFunc(runs, func(a, b durable.Run) int { return cmp.Or(a.Began.Compare(b.Began), strings.Compare(a.ID, b.ID)) })
	return runs, nil
}

// summary reads a run's history only if its workflow has not ended by itself.
func (e *engine) summary(ctx context.Context, execution *workflowpb.WorkflowExecutionInfo) (durable.Run, error) {
	header, err := journal.DecodeHeader(execution.GetMemo().GetFields()[headerMemo].GetData())
	switch status := execution.GetStatus(); {
	case err != nil:
		return durable.Run{}, fmt.Errorf("workflow %q: %w", execution.GetExecution().GetWorkflowId(), err)
	case status == enums.WORKFLOW_EXECUTION_STATUS_COMPLETED:
		return header.Summary(durable.Succeeded), nil
	case status == enums.WORKFLOW_EXECUTION_STATUS_FAILED:
		return header.Summary(durable.Failed), nil
	}
	h, err := e.read(ctx, header.ID, false)
	if err != nil {
		return durable.Run{}, journal.About(header.ID, err)
	}
	return header.Summary(h.Status(h.decisions)), nil
}

func (e *engine) Decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	return journal.About(id, e.decide(ctx, id, wait, decision))
}

func (e *engine) decide(ctx context.Context, id, wait string, decision durable.Decision) error {
	h, err := e.read(ctx, id, false)
	if err != nil {
		return err
	}
	decided, err := e.worker.Decide(h.Record, h.decisions, wait, decision)
	if err != nil {
		return err
	}
	err = e.client.SignalWorkflow(ctx, workflowID(id), h.runID, reportSignal, journal.Encode(journal.Report{Entry: &decided}))
	if isNotFound(err) {
		return durable.ErrNotWaiting
	} else if err != nil {
		return err
	}
	// Another may have come first. A signal shows in the history only once the workflow task under way has ended.
	h, err = e.follow(ctx, id, func(h *history) error {
		return h.readUntil(func() bool { return h.decisions[wait].Decision != nil || h.Over() })
	})
	if err == nil && !h.Stands(decided, h.decisions) {
		return durable.ErrNotWaiting
	}
	return err
}

// Delete returns once the run is gone, which Temporal sees to in the background.
func (e *engine) Delete(ctx context.Context, id string) error {
	_, err := e.describe(ctx, id)
	if err == nil {
		_, err = e.client.WorkflowService().DeleteWorkflowExecution(ctx, &workflowservice.DeleteWorkflowExecutionRequest{
			Namespace: e.namespace, WorkflowExecution: &common.WorkflowExecution{WorkflowId: workflowID(id)},
		})
	}
	for err == nil {
		time.Sleep(100 * time.Millisecond)
		_, err = e.describe(ctx, id)
		if errors.Is(err, durable.ErrNotFound) {
			return nil
		}
	}
	return journal.About(id, err)
}

func isNotFound(err error) bool { return errors.As(err, new(*serviceerror.NotFound)) }
