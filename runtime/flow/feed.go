package flow

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"net/http"
	"strconv"
	"sync"
	"unsafe"
)

// DefaultFeedSize is how many bytes of events Start keeps for readers that come late or fall behind.
const DefaultFeedSize = 8 << 20

// Feed hands a run's events to any number of readers, each at its own pace and from the beginning. It keeps only
// the latest, so no reader holds up the run or its memory; one that misses some gets an EventsDropped.
type Feed struct {
	limit int

	mu     sync.Mutex
	events []Event
	first  int // the number of events[0]
	size   int
	closed bool
	grown  chan struct{} // made by a reader that waits
}

// NewFeed returns a feed that keeps about size bytes of events, and always the latest one.
func NewFeed(size int) *Feed { return &Feed{limit: size} }

// Add adds an event. It suits WithObserver.
func (f *Feed) Add(event Event) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.events, f.size = append(f.events, event), f.size+event.size()
	for f.size > f.limit && len(f.events) > 1 {
		f.size -= f.events[0].size()
		f.events[0], f.events = Event{}, f.events[1:]
		f.first++
	}
	f.wake()
}

// Close says that no more events will come, so that readers end once they have had them all.
func (f *Feed) Close() {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.closed = true
	f.wake()
}

func (f *Feed) wake() {
	if f.grown != nil {
		close(f.grown)
		f.grown = nil
	}
}

func (e *Event) size() int {
	return int(unsafe.Sizeof(*e)) + len(e.Node) + len(e.Args) + len(e.Result) + len(e.Text) + len(e.Error) + len(e.Order)*int(unsafe.Sizeof(""))
}

// Events yields the run's events from the first, until it ends or ctx does.
func (f *Feed) Events(ctx context.Context) iter.Seq[Event] {
	return func(yield func(Event) bool) {
		for next := 0; ; {
			event, after, ok := f.read(ctx, next)
			next = after
			if !ok || !yield(event) {
				return
			}
		}
	}
}

// read waits for the event of a number, and also returns the number to read next.
func (f *Feed) read(ctx context.Context, number int) (event Event, next int, ok bool) {
	f.mu.Lock()
	defer f.mu.Unlock()
	for ctx.Err() == nil {
		switch {
		case number < f.first:
			return Event{Type: EventsDropped, At: f.events[0].At, Dropped: f.first - number}, f.first, true
		case number-f.first < len(f.events):
			return f.events[number-f.first], number + 1, true
		case f.closed:
			return Event{}, 0, false
		case f.grown == nil:
			f.grown = make(chan struct{})
		}
		grown := f.grown
		f.mu.Unlock()
		select {
		case <-grown:
		case <-ctx.Done():
		}
		f.mu.Lock()
	}
	return Event{}, 0, false
}

func (f *Feed) endsBefore(number int) bool {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.closed && number-f.first >= len(f.events)
}

// ServeHTTP sends the events as server-sent events, each named by its type. A client that reconnects with
// Last-Event-ID goes on from there, and is told by a 204 when there is no more.
func (f *Feed) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	next, err := strconv.Atoi(cmp.Or(r.Header.Get("Last-Event-ID"), "0"))
	if err != nil || next < 0 {
		http.Error(w, "Last-Event-ID is not the id of an event", http.StatusBadRequest)
		return
	}
	if f.endsBefore(next) {
		w.WriteHeader(http.StatusNoContent)
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-cache")
	for out := http.NewResponseController(w); ; {
		_ = out.Flush() // a writer that cannot still gets the events, and one that has failed fails the next write
		event, after, ok := f.read(r.Context(), next)
		next = after
		if !ok {
			return
		}
		data, _ := event.MarshalJSON() // it cannot fail, and is one line
		if _, err := fmt.Fprintf(w, "id: %d\nevent: %s\ndata: %s\n\n", next, event.Type, data); err != nil {
			return
		}
	}
}
