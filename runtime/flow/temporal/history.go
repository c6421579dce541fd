package temporal

import (
	"context"
	"errors"

	"go.temporal.io/api/common/v1"
	"go.temporal.io/api/enums/v1"
	workflowpb "go.temporal.io/api/workflow/v1"
	"go.temporal.io/api/workflowservice/v1"
	"go.temporal.io/sdk/client"

	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// history is a run as its workflow's events tell it.
type history struct {
	*journal.Record
	decisions map[string]journal.Entry // the first signal for each wait, which is the one that the workflow takes
	runID     string
	events    client.HistoryEventIterator
	read      int64
}

func (e *engine) describe(ctx context.Context, id string) (*workflowpb.WorkflowExecutionInfo, error) {
	if err := journal.CheckID(id); err != nil {
		return nil, err
	}
	described, err := e.client.WorkflowService().DescribeWorkflowExecution(ctx, &workflowservice.DescribeWorkflowExecutionRequest{
		Namespace: e.namespace, Execution: &common.WorkflowExecution{WorkflowId: workflowID(id)},
	})
	if isNotFound(err) {
		return nil, durable.ErrNotFound
	}
	return described.GetWorkflowExecutionInfo(), err
}

// read returns a run's history up to now. With follow, next then waits for more.
func (e *engine) read(ctx context.Context, id string, follow bool) (*history, error) {
	info, err := e.describe(ctx, id)
	if err != nil {
		return nil, err
	}
	h := &history{decisions: map[string]journal.Entry{}, runID: info.GetExecution().GetRunId()}
	h.events = e.client.GetWorkflowHistory(ctx, workflowID(id), h.runID, follow, enums.HISTORY_EVENT_FILTER_TYPE_ALL_EVENT)
	for err == nil && (h.Record == nil || h.read < info.GetHistoryLength() || !follow && h.events.HasNext()) {
		err = h.next()
	}
	return h, err
}

// follow reads a run's history up to now, and lets readOn wait for more. Both begin again if the server loses their place.
func (e *engine) follow(ctx context.Context, id string, readOn func(*history) error) (h *history, err error) {
	err = retry(ctx, maxHistoryReads, lostItsPlace, func() error {
		h, err = e.read(ctx, id, true)
		if err != nil {
			return err
		}
		return readOn(h)
	})
	return h, err
}

func (h *history) readUntil(isEnough func() bool) (err error) {
	for err == nil && !isEnough() {
		err = h.next()
	}
	return err
}

func (h *history) next() error {
	if !h.events.HasNext() {
		return errors.New("its history ends early")
	}
	event, err := h.events.Next()
	if isNotFound(err) {
		return durable.ErrNotFound
	} else if err != nil {
		return err
	}
	h.read = event.GetEventId()
	switch event.GetEventType() {
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_STARTED:
		header, err := journal.DecodeHeader(bytesOf(event.GetWorkflowExecutionStartedEventAttributes().GetInput()))
		h.Record = journal.NewRecord(header)
		return err
	case enums.EVENT_TYPE_MARKER_RECORDED:
		if marker := event.GetMarkerRecordedEventAttributes(); marker.GetMarkerName() == "SideEffect" {
			return h.Read(bytesOf(marker.GetDetails()["data"]))
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_SIGNALED:
		report, ok := decodeSignal(bytesOf(event.GetWorkflowExecutionSignaledEventAttributes().GetInput()))
		if ok && report.Serial == 0 && h.decisions[report.Entry.Key].Decision == nil {
			h.decisions[report.Entry.Key] = *report.Entry
		}
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_TERMINATED:
		h.Abandon("it was terminated in Temporal: " + event.GetWorkflowExecutionTerminatedEventAttributes().GetReason())
	case enums.EVENT_TYPE_WORKFLOW_EXECUTION_FAILED:
		h.Abandon(event.GetWorkflowExecutionFailedEventAttributes().GetFailure().GetMessage())
	default:
	}
	return nil
}

// bytesOf reads the one []byte that the default data converter has stored as it was.
func bytesOf(payloads *common.Payloads) []byte {
	if len(payloads.GetPayloads()) == 0 {
		return nil
	}
	return payloads.GetPayloads()[0].GetData()
}
