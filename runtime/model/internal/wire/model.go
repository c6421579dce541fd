// Package wire is what the providers' packages share. Each of them fills in a Provider, and implements API to write
// its requests and read its replies. Model does the rest: it retries, times out, and turns failures into errors that
// hold no key.
//
// The SDKs supply endpoints, credentials and headers. Bodies pass through them as bytes, because their types sort
// keys, escape text, round numbers and drop fields that must be echoed. Their own retries are off, because none
// covers a stream that breaks or stalls.
package wire

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime/model"
)

// API is the part of a model that differs between providers.
type API interface {
	Encode(request *Request) []byte
	// Send returns the response, if there is one, even beside an error.
	Send(ctx context.Context, body []byte, streamed bool) (*http.Response, error)
	Read(body []byte, reply *Reply) error
	ReadStream(response *http.Response, reply *Reply) error
}

// Model makes a model.Model of an API.
type Model struct {
	API    API
	Config *Config
}

// Info implements model.Model.
func (m Model) Info() model.Info { return m.Config.Info }

// Generate implements model.Model.
func (m Model) Generate(ctx context.Context, request *model.Request, stream func(model.Delta)) (*model.Reply, error) {
	r, err := m.Config.newRequest(request, stream != nil)
	if err != nil {
		return nil, err
	}
	m.Config.prepare(r)
	var remedies Form
	var firstRefusal string
	for {
		body := m.API.Encode(r)
		request.Memo = r.Memo
		reply, err := m.send(ctx, r, body, stream)
		failure, failed := errors.AsType[*model.Error](err)
		if !failed {
			if err == nil && remedies != 0 {
				m.Config.learned.remember(m.Config.Name, r.Tools, remedies)
			}
			return reply, err
		}
		remedy := m.Config.remedy(r, failure)
		if remedy == 0 {
			if firstRefusal != "" && firstRefusal != failure.Message {
				failure.Message += " This was a plainer request, sent after the answer: " + firstRefusal
			}
			return nil, failure
		}
		firstRefusal = cmp.Or(firstRefusal, failure.Message)
		remedies |= remedy
		r.adopt(remedy)
	}
}

// send sends one body until it is answered, or until that is not worth another attempt.
func (m Model) send(ctx context.Context, request *Request, body []byte, stream func(model.Delta)) (*model.Reply, error) {
	for attempts := 1; ; attempts++ {
		reply := &Reply{Request: request, info: m.Config.Info, stream: stream}
		failure := m.attempt(ctx, body, reply)
		if failure == nil {
			return reply.finish(), nil
		}
		if ctx.Err() != nil {
			return nil, context.Cause(ctx)
		}
		failure.Model, failure.Attempts = m.Config.fullName(), attempts
		wait, ok := m.waitAfter(ctx, failure)
		if !ok {
			return nil, failure
		}
		if reply.streamed {
			stream(model.Delta{Kind: model.Restart})
		}
		select {
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		case <-time.After(wait):
		}
	}
}

// waitAfter returns how long to wait before the next attempt, and false if there should be none.
func (m Model) waitAfter(ctx context.Context, failure *model.Error) (time.Duration, bool) {
	wait := failure.RetryAfter
	if wait == 0 {
		wait = min(500*time.Millisecond<<min(failure.Attempts-1, 4), max(m.Config.MaxWait, 0))
		wait -= rand.N(wait/4 + 1)
	}
	if deadline, ok := ctx.Deadline(); ok && time.Until(deadline) < wait {
		return 0, false
	}
	return wait, failure.Transient && failure.Attempts <= m.Config.Retries && wait <= m.Config.MaxWait
}

// attempt sends the request once, and reads the response into reply.
func (m Model) attempt(ctx context.Context, body []byte, reply *Reply) *model.Error {
	streamed, defaultStall := reply.stream != nil, 10*time.Minute
	if streamed {
		defaultStall = 5 * time.Minute
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	guard := &guardedBody{limit: cmp.Or(m.Config.Stall, defaultStall)}
	guard.timer = time.AfterFunc(guard.limit, cancel)
	defer guard.timer.Stop()

	response, err := m.API.Send(ctx, body, streamed)
	if response != nil {
		defer response.Body.Close()
		guard.ReadCloser, response.Body = response.Body, guard
		if response.StatusCode >= http.StatusMultipleChoices {
			err = statusError(response)
		} else if err == nil {
			err = m.read(response, guard, reply)
		}
	}
	if err == nil {
		return nil
	}
	if ctx.Err() != nil {
		err = &model.Error{Message: fmt.Sprint("the server sent nothing for ", guard.limit), Transient: true}
	}
	return m.Config.describe(err, response)
}

// read chooses a reader by the response's content type, since some servers ignore a request to stream.
func (m Model) read(response *http.Response, guard *guardedBody, reply *Reply) error {
	var err error
	if strings.Contains(response.Header.Get("Content-Type"), "event") { // text/event-stream, or Bedrock's form of it
		err = m.API.ReadStream(response, reply)
		if err == nil {
			guard.drain()
		}
	} else if body, readErr := io.ReadAll(response.Body); readErr == nil {
		err = m.API.Read(body, reply)
	} else {
		err = readErr
	}
	_, reported := errors.AsType[*model.Error](err)
	switch {
	case err == nil || reported:
		return err
	case guard.size > maxReplyBytes:
		return errTooLong
	}
	return &model.Error{Message: "the reply cannot be read: " + err.Error(), Transient: true}
}

const maxReplyBytes = 256 << 20

var errTooLong = errors.New("the reply is longer than 256 MiB")

// guardedBody ends a response that stalls or never ends. The timer runs only inside Read, so that a slow consumer
// of deltas is not taken for a slow server.
type guardedBody struct {
	io.ReadCloser
	timer *time.Timer
	limit time.Duration
	size  int
}

func (b *guardedBody) Read(p []byte) (int, error) {
	if b.size > maxReplyBytes {
		return 0, errTooLong
	}
	b.timer.Reset(b.limit)
	n, err := b.ReadCloser.Read(p)
	b.timer.Stop()
	b.size += n
	return n, err
}

// drain waits briefly for the end of a finished stream, which lets its connection be used again.
func (b *guardedBody) drain() {
	b.timer.Reset(100 * time.Millisecond)
	_, _ = io.CopyN(io.Discard, b.ReadCloser, 4096)
}

// HTTPClient returns the client that the settings ask for, or one that all models share.
func HTTPClient(settings *model.Settings) *http.Client {
	if settings.HTTPClient != nil {
		return settings.HTTPClient
	}
	return defaultClient()
}

var defaultClient = sync.OnceValue(func() *http.Client {
	// Go would carry a key in a header of the provider's own to any host that a redirect names.
	client := &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	if usual, ok := http.DefaultTransport.(*http.Transport); ok {
		transport := usual.Clone()
		transport.MaxIdleConnsPerHost = transport.MaxIdleConns
		transport.WriteBufferSize = 64 << 10
		client.Transport = transport
	}
	return client
})
