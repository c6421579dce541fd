package flow

import (
	"cmp"
	"fmt"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// EventType says which fields of an Event are set.
type EventType string

// The types of event. The first group is that of the Mantis workflow engine, whose workflows can be imported.
const (
	WorkflowStart    EventType = "workflow_start"    // Name, Order, Edges
	ExecutionPlan    EventType = "execution_plan"    // Order
	NodeStart        EventType = "node_start"        // Function, Name, Args
	NodeComplete     EventType = "node_complete"     // Result, Duration
	NodeSkip         EventType = "node_skip"         // Reason
	RouteDecision    EventType = "route_decision"    // Arm
	StreamChunk      EventType = "stream_chunk"      // Text
	AgentToolCall    EventType = "agent_tool_call"   // Tool, Args
	AgentToolResult  EventType = "agent_tool_result" // Tool, and Text or Error
	WorkflowComplete EventType = "workflow_complete" // Result
	WorkflowError    EventType = "workflow_error"    // Error

	NodeRetry        EventType = "node_retry"        // Attempt failed with Error, and the next follows Duration
	NodeError        EventType = "node_error"        // Error, which the node's on error handles
	ApprovalRequired EventType = "approval_required" // Tool, Args, and as Text what rules ask
	StreamRestart    EventType = "stream_restart"    // the chunks of the agent's latest reply are void
	EventsDropped    EventType = "events_dropped"    // the reader has missed Dropped events
)

// The reasons for a NodeSkip.
const (
	Excluded = "excluded"
	Bypassed = "bypass"
)

// Event is something that has happened in a run. As JSON it is {"type": ..., "data": {...}}.
type Event struct {
	Type     EventType
	At       time.Time
	Node     string // its name, after those of the nodes that hold it: "pages[3]/fetch"
	Name     string // the first line of its doc comment, or else its own name
	Function string // its tool, or else "route", "each" or "value"
	Tool     string
	Args     jsonv.Value
	Result   jsonv.Value
	Text     string
	Error    string
	Reason   string
	Arm      string // its label, or else its condition
	Duration time.Duration
	Attempt  int
	Order    []string // the nodes of the flow's body, each after those that it waits for
	Edges    int
	Dropped  int
}

// emitPlan emits the events that begin a run, which list the nodes of the flow's body.
func (m *machine) emitPlan(tool runtime.Tool) {
	if m.emit == nil {
		return
	}
	event := Event{Type: WorkflowStart, At: m.now, Name: tool.Name(), Order: []string{}}
	body := sibling.Flow(tool).Body
	for i := range body.Nodes {
		node := &body.Nodes[i]
		if !hasEvents(node) {
			continue
		}
		event.Order = append(event.Order, cmp.Or(node.ID, node.Name))
		for _, fed := range node.Feeds {
			if hasEvents(&body.Nodes[fed]) {
				event.Edges++
			}
		}
	}
	m.emit(event)
	event.Type = ExecutionPlan
	m.emit(event)
}

// hasEvents leaves out nodes with no name, and disabled ones.
func hasEvents(node *table.FlowNode) bool { return node.Name != "" && node.Kind != table.FlowDisabled }

func (t *task) isObserved() bool { return t.frame.machine.emit != nil && hasEvents(t.node) }

func (t *task) emit(event Event) {
	if t.isObserved() {
		m := t.frame.machine
		event.At, event.Node = m.now, t.id()+event.Node
		m.emit(event)
	}
}

func (t *task) emitStart(args jsonv.Value) {
	if !t.isObserved() {
		return
	}
	node := t.node
	function := [...]string{table.FlowRoute: "route", table.FlowEach: "each", table.FlowDisabled: ""}[node.Kind]
	if node.Kind == table.FlowCall {
		function = t.tool().Name()
	}
	x := t.needExtra()
	x.began = t.frame.machine.now
	t.emit(Event{
		Type: NodeStart, Name: cmp.Or(node.Title, node.ID, node.Name), Function: cmp.Or(node.Function, function, "value"),
		Args: cmp.Or(x.inputs, args),
	})
}

func (t *task) emitComplete(value jsonv.Value) {
	if t.isObserved() {
		t.emit(Event{Type: NodeComplete, Result: value, Duration: t.frame.machine.now.Sub(t.extra.began)})
	}
}

func (t *task) emitRoute(chosen *table.FlowArm) {
	if !t.isObserved() {
		return
	}
	condition := "else"
	if chosen.When != nil {
		condition = chosen.When.Source
	}
	t.emit(Event{Type: RouteDecision, Arm: cmp.Or(chosen.Label, condition)})
	// Arms may use one name, and a node that runs must not also be told as skipped.
	reported := map[string]bool{}
	for i := range chosen.Body.Nodes {
		reported[chosen.Body.Nodes[i].Name] = true
	}
	for _, arm := range t.node.Arms {
		for i := range arm.Body.Nodes {
			if node := &arm.Body.Nodes[i]; hasEvents(node) && !reported[node.Name] {
				reported[node.Name] = true
				t.emit(Event{Type: NodeSkip, Node: "/" + cmp.Or(node.ID, node.Name), Reason: Excluded})
			}
		}
	}
}

// maxOutputLength is how many characters of each field of a result node_complete shows.
const maxOutputLength = 500

// MarshalJSON writes the event with Mantis's keys.
func (e Event) MarshalJSON() ([]byte, error) {
	data := e.Result
	if e.Type != WorkflowComplete {
		data = jsonv.Object(e.members()...)
	}
	return []byte(jsonv.Object(jsonv.Member{Key: "type", Value: jsonv.Text(string(e.Type))}, jsonv.Member{Key: "data", Value: data})), nil
}

func (e *Event) members() (members []jsonv.Member) {
	add := func(key string, value jsonv.Value) { members = append(members, jsonv.Member{Key: key, Value: value}) }
	text := func(key, value string) {
		if value != "" {
			add(key, jsonv.Text(value))
		}
	}
	text("node_id", e.Node)
	switch e.Type {
	case WorkflowStart:
		add("node_count", jsonv.Int(int64(len(e.Order))))
		add("edge_count", jsonv.Int(int64(e.Edges)))
	case ExecutionPlan:
		order := make([]jsonv.Value, len(e.Order))
		for i, node := range e.Order {
			order[i] = jsonv.Text(node)
		}
		add("order", jsonv.List(order...))
		add("node_count", jsonv.Int(int64(len(order))))
	case NodeStart:
		text("function_id", e.Function)
		text("name", e.Name)
		add("input_keys", keysOf(cmp.Or(e.Args, "{}")))
		add("timestamp", jsonv.Float(float64(e.At.UnixMicro())/1e6))
	case NodeComplete:
		output := outputOf(e.Result)
		add("result_keys", keysOf(output))
		add("output_data", output)
		add("duration_ms", jsonv.Int(e.Duration.Milliseconds()))
	case NodeRetry:
		add("attempt", jsonv.Int(int64(e.Attempt)))
		add("delay_ms", jsonv.Int(e.Duration.Milliseconds()))
	case StreamChunk:
		text("chunk", e.Text)
	case AgentToolCall, ApprovalRequired:
		text("name", e.Tool)
		add("arguments", e.Args)
		if e.Text != "" {
			text("question", e.Text)
		}
	case AgentToolResult:
		text("name", e.Tool)
		text("result", e.Text)
	case EventsDropped:
		add("count", jsonv.Int(int64(e.Dropped)))
	default:
		text("reason", e.Reason)
		text("selected_port", e.Arm)
	}
	text("error", e.Error)
	return members
}

func keysOf(object jsonv.Value) jsonv.Value {
	var keys []jsonv.Value
	for key := range object.Members() {
		keys = append(keys, jsonv.Text(key))
	}
	return jsonv.List(keys...)
}

// outputOf gives the start of each field as text. A result that is not a record is the one field "result".
func outputOf(result jsonv.Value) jsonv.Value {
	if result.Kind() != jsonv.ObjectKind {
		result = jsonv.Object(jsonv.Member{Key: "result", Value: result})
	}
	var fields []jsonv.Member
	for key, value := range result.Members() {
		fields = append(fields, jsonv.Member{Key: key, Value: jsonv.Text(fmt.Sprintf("%.*s", maxOutputLength, value.Plain()))})
	}
	return jsonv.Object(fields...)
}
