package hook

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxEventBytes leaves room for a result that holds an image or a whole file.
const maxEventBytes = 64 << 20

// moment is when an event comes.
type moment uint8

const (
	unknownMoment moment = iota
	beforeCall
	afterCall
	afterFailure
	userSpeaks
)

// event has the fields that any assistant sends. They agree on most of the names.
type event struct {
	Name      string          `json:"hook_event_name"`
	Session   string          `json:"session_id"`
	Folder    string          `json:"cwd"`
	Tool      string          `json:"tool_name"`
	CallID    string          `json:"tool_use_id"` // Gemini CLI has none
	Input     json.RawMessage `json:"tool_input"`
	Response  json.RawMessage `json:"tool_response"`
	Error     string          `json:"error"`
	Interrupt bool            `json:"is_interrupt"`

	// The rest is Cursor's.
	Conversation string   `json:"conversation_id"`
	Roots        []string `json:"workspace_roots"`
	Output       string   `json:"tool_output"`
	Message      string   `json:"error_message"`
	FailureType  string   `json:"failure_type"`

	moment moment
}

func (c *client) readEvent(from io.Reader) (*event, error) {
	text, err := io.ReadAll(io.LimitReader(from, maxEventBytes+1))
	if err != nil {
		return nil, fmt.Errorf("reading the event: %w", err)
	}
	if len(text) > maxEventBytes {
		return nil, fmt.Errorf("the event is larger than %d MiB", maxEventBytes>>20)
	}
	var e event
	// PowerShell puts a byte-order mark before what it pipes.
	if err := json.Unmarshal(bytes.TrimPrefix(text, []byte("\uFEFF")), &e); err != nil {
		return nil, fmt.Errorf("the event on standard input is damaged: %w", err)
	}
	if e.Name == "" {
		return nil, errors.New("the event has no hook_event_name")
	}
	e.moment = c.events[e.Name]
	e.Session = cmp.Or(e.Conversation, e.Session)
	if e.Folder == "" && len(e.Roots) == 1 {
		e.Folder = e.Roots[0]
	}
	return &e, nil
}

// check returns why nothing can be made of an event.
func (e *event) check() error {
	switch {
	case e.moment == unknownMoment:
		return fmt.Errorf("%q is not an event that this hook takes from this client; see --client and --print-settings", e.Name)
	case e.Session == "":
		return errors.New("the event names no session")
	case e.Tool == "" && e.moment != userSpeaks:
		return errors.New("the event names no tool")
	}
	return nil
}

// mayPrecedeCall reports whether a call could be waiting for the answer, as it could with the wrong --client.
func (e *event) mayPrecedeCall() bool {
	return e.moment == beforeCall || e.moment == unknownMoment && e.Tool != ""
}

func (e *event) arguments() (args map[string]jsonv.Value, _ error) {
	input := e.Input
	var quoted string
	if json.Unmarshal(input, &quoted) == nil && quoted != "" {
		input = []byte(quoted) // as Cursor sends those of MCP tools
	}
	if err := json.Unmarshal(input, &args); err != nil {
		return nil, fmt.Errorf("the event's tool_input is not an object: %w", err)
	}
	return args, nil
}

// outcome is what an event tells of how a call ended.
type outcome uint8

const (
	unknown outcome = iota // it was cut short, or goes on in the background
	succeeded
	failed
	declined
	unreported // it ran to its end, and only its output could show how
)

// ending is how a call ended. It is a runtime.Output.
type ending struct {
	outcome    outcome
	text       string
	structured json.RawMessage
}

func (e ending) ToolOutput() (string, json.RawMessage) { return e.text, e.structured }

// response is a tool's result, in whichever form the assistant has it.
type response json.RawMessage

// field returns nil unless the response is an object with that field.
func (r response) field(name string) response {
	var fields map[string]json.RawMessage
	if json.Unmarshal(r, &fields) != nil || string(fields[name]) == "null" {
		return nil
	}
	return response(fields[name])
}

func (r response) isSet(name string) bool {
	value := r.field(name)
	return value != nil && string(value) != "false"
}

// text returns a string as it is, and the text of a list of MCP's blocks or Gemini's parts.
func (r response) text() string {
	var text string
	if json.Unmarshal(r, &text) == nil {
		return text
	}
	var blocks []struct{ Text string }
	if json.Unmarshal(r, &blocks) != nil {
		return ""
	}
	var texts []string
	for _, block := range blocks {
		if block.Text != "" {
			texts = append(texts, block.Text)
		}
	}
	return strings.Join(texts, "\n")
}

// ending reads a response that is text, an MCP result, or any other object.
func (r response) ending() ending {
	if !bytes.HasPrefix(r, []byte("{")) {
		return ending{outcome: succeeded, text: r.text()}
	}
	e := ending{outcome: succeeded, text: r.field("content").text(), structured: json.RawMessage(r)}
	if structured := r.field("structuredContent"); structured != nil {
		e.structured = json.RawMessage(structured)
	}
	if r.isSet("isError") {
		e.outcome = failed
	}
	return e
}
