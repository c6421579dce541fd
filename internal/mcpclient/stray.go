package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// Many servers print banners and logs among their messages. A line of those is skipped. But text with no line end shares
// a line with the next message, and such a line looks just like a log of a message. So a message found there is held for
// a moment, and is dropped if one with the same id follows on a line of its own.
const holdTime = 100 * time.Millisecond

var (
	messageStart = regexp.MustCompile(`^[\[\s]*\{\s*"(jsonrpc|id|result|error)"\s*:`)
	// A request with any other method is a log of the client's own.
	serverMethod = regexp.MustCompile(`^(sampling/|elicitation/|roots/|ping$|notifications/(progress|message|resources/|tools/|prompts/|elicitation/|subscriptions/))`)

	errDamaged = errors.New("the server sent a damaged message")
)

// buried is the error by which a line with messages among other text interrupts a read.
type buried []jsonrpc.Message

func (buried) Error() string { return "the server sent messages among other text" }

// reading is the outcome of one read.
type reading struct {
	message jsonrpc.Message
	err     error
}

// Read returns the next message, whether or not it had a line to itself.
func (p *process) Read(ctx context.Context) (jsonrpc.Message, error) {
	for len(p.found) == 0 {
		var next reading
		if p.ahead != nil {
			next, p.ahead = <-p.ahead, nil
		} else {
			next.message, next.err = p.Conn.Read(ctx)
		}
		found, isBuried := next.err.(buried) //nolint:errorlint // it is never wrapped
		if !isBuried {
			return next.message, next.err
		}
		p.hold(ctx, found)
	}
	message := p.found[0]
	p.found = p.found[1:]
	return message, nil
}

// hold reads ahead, and queues those of the messages that the next one does not show to be logs.
func (p *process) hold(ctx context.Context, found buried) {
	ahead := make(chan reading, 1)
	go func() {
		message, err := p.Conn.Read(ctx)
		ahead <- reading{message, err}
	}()
	var next reading
	select {
	case next = <-ahead:
		ahead <- next
	case <-time.After(holdTime):
	}
	p.ahead = ahead
	for _, message := range found {
		if !sameID(message, next.message) && !p.isEcho(message) {
			p.found = append(p.found, message)
		}
	}
}

func sameID(a, b jsonrpc.Message) bool {
	switch a := a.(type) {
	case *jsonrpc.Request:
		b, ok := b.(*jsonrpc.Request)
		return ok && a.ID == b.ID && a.Method == b.Method
	case *jsonrpc.Response:
		b, ok := b.(*jsonrpc.Response)
		return ok && a.ID == b.ID
	}
	return false
}

// isEcho reports whether a message is one that this side sent.
func (p *process) isEcho(message jsonrpc.Message) bool {
	if request, ok := message.(*jsonrpc.Request); ok {
		return !serverMethod.MatchString(request.Method)
	}
	response, sent := message.(*jsonrpc.Response), p.lastResponse.Load()
	if sent == nil || sent.ID != response.ID {
		return false
	}
	got, _ := jsonv.Parse(response.Result)
	want, _ := jsonv.Parse(sent.Result)
	return got == want
}

// sift looks at a line that is not a message. A damaged one may be an answer that a call is waiting for, so it ends the
// connection.
func sift(line []byte) error {
	if line == nil {
		return fmt.Errorf("the server sent a line of more than %d MiB", maxMessageBytes>>20)
	}
	if !bytes.Contains(line, []byte(`"jsonrpc"`)) {
		return nil
	}
	if messageStart.Match(line) && !json.Valid(line) && len(objectsIn(line)) == 0 {
		return errDamaged
	}
	var found buried
	for _, object := range objectsIn(line) {
		message, err := jsonrpc.DecodeMessage([]byte(object))
		isAnswer := object.Field("result") != "" || object.Field("error") != ""
		switch {
		case err == nil && (isAnswer || object.Field("method") != ""):
			found = append(found, message)
		case isAnswer && object.Field("jsonrpc") != "" && !object.Field("id").IsNull():
			return errDamaged
		}
	}
	if found == nil {
		return nil
	}
	return found
}

// objectsIn returns the outermost JSON objects in a text. It stops at one that begins as a message and is broken, since
// what is inside that is the message's data.
func objectsIn(text []byte) (objects []jsonv.Value) {
	for {
		start := bytes.IndexByte(text, '{')
		if start < 0 {
			return objects
		}
		text = text[start:]
		var raw json.RawMessage
		var syntax *json.SyntaxError
		switch err := json.NewDecoder(bytes.NewReader(text)).Decode(&raw); {
		case err == nil:
			if object, err := jsonv.Parse(raw); err == nil {
				objects = append(objects, object)
			}
			text = text[len(raw):]
		case errors.As(err, &syntax) && !messageStart.Match(text):
			text = text[max(syntax.Offset-1, 1):]
		default:
			return objects
		}
	}
}
