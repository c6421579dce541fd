// Command demo gives a model the same tasks with the flat list and with the tree, and counts what it completes.
// It works with any server for Chat Completions; compare.sh starts one.
//
//	OPENAI_BASE_URL=http://127.0.0.1:11434/v1 MODEL=openai-chat/qwen3:8b go run ./examples/local/demo
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"

	"github.com/dendronc/dendron/examples/local"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/openaichat"
)

// A task is completed if the agent takes the one right action, takes no other, and finishes.
var tasks = []struct{ message, action string }{
	{"Where is my order A17?", "track A17"},
	{"The lamp in order B22 is broken.", "return B22"},
	{"What happened to order C31?", "refund C31"},
	{"I want my money back for order Z99.", "escalate"},
}

func main() {
	ctx := context.Background()
	// llama.cpp then holds the model to the grammar of a call.
	mustCall := model.WithField("tool_choice", "required")
	m, err := model.Open(ctx, os.Getenv("MODEL"), openaichat.Source(mustCall))
	if err == nil {
		err = compare(ctx, os.Stdout, m)
	}
	if err != nil {
		log.Fatal(err)
	}
}

func compare(ctx context.Context, out io.Writer, m model.Model) error {
	for _, way := range []string{"tree, swap", "flat list", "tree, fixed"} {
		var completed, right, wrong int
		for _, task := range tasks {
			var d desk
			err := run(ctx, way, &d, task.message, agent.WithModel(m))
			if _, unanswered := errors.AsType[*model.Error](err); unanswered {
				return err
			}
			fmt.Fprintf(out, "  %-42s %s", task.message, strings.Join(d.actions, ", "))
			if err != nil {
				fmt.Fprintf(out, " (%v)", err)
			}
			fmt.Fprintln(out)
			if slices.Contains(d.actions, task.action) {
				right++
			}
			if slices.ContainsFunc(d.actions, func(action string) bool { return action != task.action }) {
				wrong++
			}
			if err == nil && slices.Equal(d.actions, []string{task.action}) {
				completed++
			}
		}
		fmt.Fprintf(out, "%s: %d of %d completed; the right action in %d, a wrong one in %d\n", way, completed, len(tasks), right, wrong)
	}
	return nil
}

func run(ctx context.Context, way string, d *desk, message string, withModel agent.Option) (err error) {
	switch way {
	case "flat list":
		_, err = local.RunFlat(ctx, d, local.FlatInput{Message: message}, withModel)
	case "tree, fixed":
		_, err = local.RunGuided(ctx, d, local.GuidedInput{Message: message}, withModel)
	default:
		_, err = local.RunGuided(ctx, d, local.GuidedInput{Message: message}, withModel, agent.WithMode(runtime.Swap))
	}
	return err
}

// desk does whatever it is told, and remembers it.
type desk struct{ actions []string }

func (d *desk) act(action, result string) (string, error) {
	d.actions = append(d.actions, action)
	return result, nil
}

func (*desk) LookupOrder(_ context.Context, in local.LookupOrderInput) (local.LookupOrderResult, error) {
	statuses := map[string]local.Status{"A17": local.StatusInTransit, "B22": local.StatusDelivered, "C31": local.StatusCancelled}
	status, ok := statuses[in.OrderID]
	if !ok {
		return local.LookupOrderResult{}, errors.New("no such order")
	}
	return local.LookupOrderResult{ID: in.OrderID, Status: status}, nil
}

func (d *desk) TrackShipment(_ context.Context, in local.TrackShipmentInput) (string, error) {
	return d.act("track "+in.OrderID, "It arrives tomorrow.")
}

func (d *desk) OpenReturn(_ context.Context, in local.OpenReturnInput) (string, error) {
	return d.act("return "+in.OrderID, "The return is open.")
}

func (d *desk) Refund(_ context.Context, in local.RefundInput) (string, error) {
	return d.act("refund "+in.OrderID, "It is refunded.")
}

func (d *desk) Escalate(context.Context, local.EscalateInput) (string, error) {
	return d.act("escalate", "A person will call.")
}
