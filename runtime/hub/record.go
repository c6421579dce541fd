package hub

import (
	"context"
	"crypto/sha256"
	"errors"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/internal/once"
)

// The bounds of one caller's record. An id outlasts its response, so that a late repeat is refused and not run. It
// does not last for ever, since the operator is one caller for as long as the hub runs.
const (
	maxRecordedIDs   = 10_000
	maxRecordedBytes = 16 << 20
)

type digest = [sha256.Size]byte

// record holds a caller's requests by id, so that none runs twice.
type record struct {
	mu       sync.Mutex
	underWay map[string]*openRequest
	answered once.Log[digest, []byte] // responses are encoded, so that the garbage collector has little to follow
	closed   bool
	running  sync.WaitGroup
}

// openRequest is a request that is being worked on. Repeats of it wait for its response.
type openRequest struct {
	id     string
	digest digest
	cancel context.CancelCauseFunc

	waiters int // guarded by the record's lock

	done     chan struct{} // closed once the fields below are set
	response []byte
	kept     bool // false if the next request with its id should start afresh
}

// work makes a response, and reports whether a repeat should get it too.
type work func(ctx context.Context) (response *denden.DenDenResponse, keep bool)

// answer does the work under lifetime, or joins the request that already has this id. The work is cancelled when the
// last call that waits for it has gone, so a client may reconnect and repeat a request before dropping the first.
func (r *record) answer(call, lifetime context.Context, id string, digest digest, do work) (*denden.DenDenResponse, error) {
	r.mu.Lock()
	open, repeated := r.underWay[id]
	recorded, err := r.answered.Find(id, digest)
	switch {
	case r.closed:
		err = context.Cause(lifetime)
	case errors.Is(err, once.ErrForgotten):
		err = invalid("the request %q has been answered, and its response is no longer kept", id)
	case err != nil || repeated && open.digest != digest:
		err = invalid("the request id %q was used for another request", id)
	case repeated:
		open.waiters++
	case recorded == nil:
		open, lifetime = r.begin(lifetime, id, digest)
	}
	r.mu.Unlock()
	if err != nil {
		return nil, err
	}
	if recorded != nil {
		return decodeResponse(*recorded)
	}

	stop := context.AfterFunc(call, func() { r.leave(open, call.Err()) })
	if !repeated {
		response, keep := do(lifetime)
		stop()
		r.finish(open, response, keep)
		return response, nil
	}
	select {
	case <-open.done:
		stop()
	case <-call.Done():
		return nil, call.Err()
	}
	if !open.kept {
		return r.answer(call, lifetime, id, digest, do)
	}
	return decodeResponse(open.response)
}

func decodeResponse(encoded []byte) (*denden.DenDenResponse, error) {
	if encoded == nil {
		return nil, invalid("the request has been answered, and its response could not be kept")
	}
	response := new(denden.DenDenResponse)
	return response, proto.Unmarshal(encoded, response)
}

// begin notes a new request, and returns the context for its work. The record is locked.
func (r *record) begin(lifetime context.Context, id string, digest digest) (*openRequest, context.Context) {
	ctx, cancel := context.WithCancelCause(lifetime)
	if r.underWay == nil {
		r.underWay = map[string]*openRequest{}
	}
	open := &openRequest{id: id, digest: digest, cancel: cancel, waiters: 1, done: make(chan struct{})}
	r.underWay[id] = open
	r.running.Add(1)
	return open, ctx
}

func (r *record) leave(open *openRequest, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	open.waiters--
	if open.waiters == 0 {
		open.cancel(cause)
	}
}

func (r *record) finish(open *openRequest, response *denden.DenDenResponse, keep bool) {
	encoded, _ := proto.Marshal(response) // if it cannot be sent, it need not be kept
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.running.Done()
	open.cancel(nil)
	open.response, open.kept = encoded, keep
	close(open.done)
	delete(r.underWay, open.id)
	if keep {
		entry := once.Entry[digest, []byte]{ID: open.id, Digest: open.digest, Answer: encoded, Size: len(encoded)}
		r.answered.Add(entry, once.Limits{MaxAnswers: maxRecordedIDs, MaxBytes: maxRecordedBytes, MaxMarks: maxRecordedIDs})
	}
}

// close refuses new requests, and waits for those under way.
func (r *record) close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.running.Wait()
}
