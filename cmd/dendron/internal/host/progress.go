package host

import (
	"fmt"
	"io"
	"os"
	"time"

	"github.com/mattn/go-isatty"

	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/flow"
)

// Progress returns what writes a flow's events to out in a format, or nil if nothing should.
func Progress(format string, out io.Writer) (func(flow.Event), error) {
	if format == "auto" {
		format = "none"
		if file, ok := out.(*os.File); ok && isatty.IsTerminal(file.Fd()) {
			format = "text"
		}
	}
	switch format {
	case "none":
		return nil, nil
	case "json":
		return func(event flow.Event) {
			line, _ := event.MarshalJSON() // it cannot fail
			fmt.Fprintf(out, "%s\n", line)
		}, nil
	case "text":
		return func(event flow.Event) {
			if mark, text := describe(&event); mark != "" {
				fmt.Fprintln(out, mark, texts.Printable(event.Node+text))
			}
		}, nil
	}
	return nil, fmt.Errorf("%q is not auto, text, json or none", format)
}

// describe words an event to follow its node. It gives whole lines only, so that a question can come between them.
func describe(e *flow.Event) (mark, text string) {
	switch e.Type {
	case flow.NodeStart:
		if e.Function == "value" {
			return "", ""
		}
		return "→", ": " + e.Function
	case flow.NodeComplete:
		return "✓", fmt.Sprintf(" (%v)", e.Duration.Round(time.Millisecond))
	case flow.NodeSkip:
		return "-", ": skipped (" + e.Reason + ")"
	case flow.RouteDecision:
		return "→", ": " + e.Arm
	case flow.AgentToolCall:
		return "→", ": called " + e.Tool
	case flow.NodeRetry:
		return "!", fmt.Sprintf(": %.200s; trying again in %v", e.Error, e.Duration)
	case flow.NodeError:
		return "!", fmt.Sprintf(": %.200s; falling back", e.Error)
	default:
		return "", ""
	}
}
