package mcpclient

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Limits on a newer server that answers a request with questions of its own.
const (
	maxRounds = 20
	busyPause = 100 * time.Millisecond // after each round in which it asks nothing
)

// rawAnswer is an answer that the SDK sends as it is. Only the SDK's own types can be answers, so it embeds one.
type rawAnswer struct {
	*mcp.ElicitResult
	text jsonv.Value
}

func (a rawAnswer) MarshalJSON() ([]byte, error) { return []byte(a.text), nil }

// finish makes a request, and repeats it with the answers that its result asks for until a result is complete.
func (c *Client) finish(ctx context.Context, try func(answers mcp.InputResponseMap, state string) (jsonv.Value, error)) (jsonv.Value, error) {
	var answers mcp.InputResponseMap
	var state string
	for range maxRounds {
		result, err := try(answers, state)
		if err != nil || result.Field("resultType") != `"input_required"` {
			return result, err
		}
		answers, err = c.gather(ctx, objectOf([]byte(result.Field("inputRequests"))))
		if err != nil {
			return "", marked{errors.New("the server asks for input, which could not be had: " + cmp.Or(context.Cause(ctx), err).Error()), ErrRefused}
		}
		state = ""
		if given := result.Field("requestState"); !given.IsNull() {
			state = given.Plain()
		}
	}
	return "", marked{errors.New("the server goes on asking for input"), ErrRefused}
}

func (c *Client) gather(ctx context.Context, questions jsonv.Value) (mcp.InputResponseMap, error) {
	if questions == "{}" {
		time.Sleep(busyPause)
		return nil, ctx.Err()
	}
	if c.recorder.mail == nil || relay.From(ctx) == nil {
		return nil, errors.New("there is nobody here to ask")
	}
	given, err := c.recorder.mail.Ask(ctx, relay.AskSeveral, questions)()
	answers := mcp.InputResponseMap{}
	for key, answer := range given.Members() {
		answers[key] = rawAnswer{text: answer}
	}
	return answers, err
}
