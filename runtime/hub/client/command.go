package client

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"google.golang.org/grpc/status"
	"google.golang.org/protobuf/encoding/protojson"

	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/hub/internal/numbers"
)

// Usage is the help of both commands.
const Usage = `Usage:
  dendron send JSON   send one request, in protobuf JSON, and print the response
  dendron status      print the server's uptime and its number of active agents

Requests:
  {"askUser": {"question": "Which language?", "choices": ["Go", "Rust"], "defaultValue": "Go"}}
  {"delegate": {"delegateTo": "reviewer", "task": {"text": "Check the patch", "returnFormat": "JSON"}}}
  {"remember": {"content": "The tests need a database", "keywords": ["run_tests"]}}

Environment:
  DENDEN_ADDR       the server; ` + denden.DefaultAddress + ` by default
  DENDEN_AGENT_ID   the id that the hub gave this agent, or printed for its operator
  DENDEN_TIMEOUT    a duration such as 30s; none by default
  ` + CAVariable + `    a PEM file of certificates to trust; TLS is always used beyond loopback

Exit status: 0 for the status OK, and 1 for all else, wrong usage included.
`

// Main runs "send JSON" or "status" as Den Den's own command does, and returns the exit status.
func Main(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	var output any
	var err error
	ok := true
	switch {
	case len(args) > 0 && slices.Contains([]string{"help", "-h", "--help"}, args[len(args)-1]):
		fmt.Fprint(stderr, Usage)
		return 0
	case len(args) == 2 && args[0] == "send":
		output, ok, err = send(ctx, args[1])
	case len(args) == 1 && args[0] == "status":
		output, err = askStatus(ctx)
	default:
		fmt.Fprint(stderr, Usage)
		return 1
	}
	if err == nil {
		// This also undoes the spaces that protojson puts in at random.
		encoder := json.NewEncoder(stdout)
		encoder.SetIndent("", "  ")
		encoder.SetEscapeHTML(false)
		err = encoder.Encode(output)
	}
	if transport, isStatus := status.FromError(err); err != nil && isStatus {
		fmt.Fprintf(stderr, "error: %s: %s\n", transport.Code(), transport.Message())
	} else if err != nil {
		fmt.Fprintf(stderr, "error: %v\n", err)
	}
	if err != nil || !ok {
		return 1
	}
	return 0
}

// buildVersion is what Den Den's command sends as its version, unless its build sets one.
const buildVersion = "dev"

func send(ctx context.Context, text string) (output json.RawMessage, ok bool, err error) {
	request := new(denden.DenDenRequest)
	if err := (protojson.UnmarshalOptions{DiscardUnknown: true}).Unmarshal([]byte(text), request); err != nil {
		return nil, false, fmt.Errorf("the request is not valid JSON for a DenDenRequest: %w", err)
	}
	if request.Payload == nil {
		return nil, false, errors.New("the request needs a payload: askUser, delegate or remember")
	}
	if err := checkNumbers(text); err != nil {
		return nil, false, err
	}
	request.DendenVersion = cmp.Or(request.DendenVersion, buildVersion)
	client, err := New(FromEnvironment())
	if err != nil {
		return nil, false, err
	}
	defer client.Close()
	response, err := client.Send(ctx, request)
	if err != nil {
		return nil, false, err
	}
	output, err = protojson.Marshal(response)
	return output, response.Status == denden.ResponseStatus_OK, err
}

// checkNumbers reads a task's extra from the request's text, since the parsed request has already lost its digits.
func checkNumbers(request string) error {
	value, err := numbers.Decode(request)
	if err != nil {
		return err
	}
	for _, key := range []string{"delegate", "task", "extra"} {
		object, _ := value.(map[string]any)
		value = object[key]
	}
	return numbers.CheckWritten(value)
}

func askStatus(ctx context.Context) (map[string]int64, error) {
	client, err := New(FromEnvironment())
	if err != nil {
		return nil, err
	}
	defer client.Close()
	response, err := client.Status(ctx)
	return map[string]int64{"active_agents": int64(response.GetActiveAgents()), "uptime_seconds": response.GetUptimeSeconds()}, err
}
