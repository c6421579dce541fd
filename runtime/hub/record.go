package hub

import (
	"context"
	"crypto/sha256"
	"sync"

	"google.golang.org/protobuf/proto"

	"github.com/dendronc/dendron/runtime/hub/denden"
)

// The bounds of one caller's record. An id outlasts its response, so that a late repeat is refused and not run.
const (
	maxRecordedIDs   = 10_000
	maxRecordedBytes = 16 << 20
)

// record holds a caller's requests by id, so that none runs twice.
type record struct {
	mu       sync.Mutex
	byID     map[string]*exchange
	answered []*exchange // oldest first
	emptied  int         // how many at the front of answered have lost their response
	bytes    int
	closed   bool
	running  sync.WaitGroup
}

// exchange is a request and, once done is closed, its response.
type exchange struct {
	id     string
	digest [sha256.Size]byte
	done   chan struct{}
	kept   bool // false if the next request with its id should start afresh

	// The record's lock guards these.
	cancel   context.CancelCauseFunc // nil once it is answered
	waiters  int
	response []byte // encoded, so that the garbage collector has little to follow
}

// work makes a response, and reports whether a repeat should get it too.
type work func(ctx context.Context) (response *denden.DenDenResponse, keep bool)

// answer does the work under life, or joins the request that already has this id. The work is cancelled when the
// last call that waits for it has gone, so a client may reconnect and repeat a request before dropping the first.
func (r *record) answer(call, life context.Context, id string, digest [sha256.Size]byte, do work) (*denden.DenDenResponse, error) {
	r.mu.Lock()
	e, repeated := r.byID[id]
	switch {
	case r.closed:
		r.mu.Unlock()
		return nil, context.Cause(life)
	case repeated && e.digest != digest:
		r.mu.Unlock()
		return nil, invalid("the request id %q was used for another request", id)
	case !repeated:
		e = &exchange{id: id, digest: digest, done: make(chan struct{})}
		life, e.cancel = context.WithCancelCause(life)
		if r.byID == nil {
			r.byID = map[string]*exchange{}
		}
		r.byID[id] = e
		r.running.Add(1)
	}
	e.waiters++
	r.mu.Unlock()

	stop := context.AfterFunc(call, func() { r.leave(e, call.Err()) })
	if !repeated {
		response, keep := do(life)
		stop()
		r.finish(e, response, keep)
		return response, nil
	}
	select {
	case <-e.done:
		stop()
	case <-call.Done():
		return nil, call.Err()
	}
	if !e.kept {
		return r.answer(call, life, id, digest, do)
	}
	r.mu.Lock()
	encoded := e.response
	r.mu.Unlock()
	if encoded == nil {
		return nil, invalid("the request %q has been answered, and its response is no longer kept", id)
	}
	response := new(denden.DenDenResponse)
	return response, proto.Unmarshal(encoded, response)
}

func (r *record) leave(e *exchange, cause error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	e.waiters--
	if e.waiters == 0 && e.cancel != nil {
		e.cancel(cause)
	}
}

func (r *record) finish(e *exchange, response *denden.DenDenResponse, keep bool) {
	encoded, _ := proto.Marshal(response) // if it cannot be sent, it need not be kept
	r.mu.Lock()
	defer r.mu.Unlock()
	defer r.running.Done()
	e.cancel(nil)
	e.cancel, e.response, e.kept = nil, encoded, keep
	close(e.done)
	if !keep {
		delete(r.byID, e.id)
		return
	}
	r.answered, r.bytes = append(r.answered, e), r.bytes+len(encoded)
	for r.emptied < len(r.answered)-1 && (r.bytes > maxRecordedBytes || len(r.answered)-r.emptied > maxRecordedIDs) {
		oldest := r.answered[r.emptied]
		oldest.response, r.bytes = nil, r.bytes-len(oldest.response)
		r.emptied++
	}
	if len(r.answered) > maxRecordedIDs {
		delete(r.byID, r.answered[0].id)
		r.answered[0] = nil
		r.answered, r.emptied = r.answered[1:], r.emptied-1
	}
}

// close refuses new requests, and waits for those under way.
func (r *record) close() {
	r.mu.Lock()
	r.closed = true
	r.mu.Unlock()
	r.running.Wait()
}
