package store

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/callname"
)

// This file stores a large walk so that a call writes only what it has changed.
//
// The walk's record then holds its position and the latest entries of a journal, so one compare-and-swap still commits
// each change. Older entries move to numbered segments. The first segment, the base, stands for all that came before it.
// A segment is written before the record that counts it, and holds only entries that an earlier record has committed,
// so writers that race write the same bytes. When the segments outweigh the base, a new base replaces them all.
const (
	maxRecordBytes = 8 << 10  // of a walk that is stored whole, and of the entries that stay in a record
	minSpareBytes  = 64 << 10 // the segments may outweigh the base by this much

	journalMark = "journal "
)

var (
	newline = []byte("\n")

	errMoved          = errors.New("the walk changed while it was read")
	errDamagedJournal = errors.New("the stored walk's journal is damaged")
)

// journal is the body of a large walk's record: a line that finds its segments, its position, and a line for each entry.
type journal struct {
	Name      string        `json:"name"`     // of this base and its segments; empty for a walk that is stored whole
	Segments  int           `json:"segments"` // the base is one
	BaseBytes int           `json:"base_bytes"`
	Bytes     int           `json:"bytes"`          // of all the segments
	Life      time.Duration `json:"life,omitempty"` // the time to live of each

	position []byte
	recent   [][]byte
}

func isJournal(body []byte) bool { return bytes.HasPrefix(body, []byte(journalMark)) }

func parseJournal(body []byte) (j journal, err error) {
	lines := bytes.Split(body[len(journalMark):], newline)
	if json.Unmarshal(lines[0], &j) != nil || len(lines) < 2 || j.Name == "" || j.Segments < 1 {
		return journal{}, errDamagedJournal
	}
	j.position, j.recent = lines[1], lines[2:]
	return j, nil
}

func (j *journal) encode() []byte {
	head, _ := json.Marshal(j) // strings and numbers cannot fail
	return bytes.Join(append([][]byte{append([]byte(journalMark), head...), j.position}, j.recent...), newline)
}

// segmentPrefix begins the key of every segment that the walk has had. Its id may be too long to be a part of it.
func (v *visit) segmentPrefix() string {
	return "journal/" + callname.Of(nil, v.key, v.record.Origin) + "/"
}

func segmentKey(prefix, journal string, number int) string {
	return fmt.Sprintf("%s%s/%d", prefix, journal, number)
}

// resume returns the walk in the record that v has read. It goes on from the walk in v's slot, if there is one.
func (v *visit) resume(ctx context.Context, handlers any, opts []runtime.Option) (*runtime.Walk, error) {
	v.journal, v.unsaved, v.readAll = journal{}, false, false
	if !isJournal(v.record.Body) {
		return v.walks.program.Resume(v.record.Body, handlers, opts...)
	}
	j, err := parseJournal(v.record.Body)
	if err != nil {
		return nil, err
	}
	from := v.slot.take()
	if from.journal != j.Name || sibling.Runtime.HasChanges(from.walk) {
		from = warmWalk{}
	}
	v.journal, v.begun, v.readAll = j, from.begun, from.walk == nil
	entries, err := v.readEntries(ctx, from.segments)
	if err != nil {
		return nil, err
	}
	if from.segments > j.Segments || from.recent > len(entries) {
		return nil, errDamagedJournal
	}
	return v.walks.program.Resume(j.position, handlers, append(opts, sibling.Runtime.WithJournal(from.walk, entries[from.recent:]))...)
}

// readEntries returns the journal's entries from the start of one segment on.
func (v *visit) readEntries(ctx context.Context, first int) (entries [][]byte, _ error) {
	for number := first; number < v.journal.Segments; number++ {
		asked := time.Now()
		segment, err := v.store.Get(ctx, segmentKey(v.segmentPrefix(), v.journal.Name, number))
		if errors.Is(err, ErrNotFound) {
			if current, err := v.currentJournal(ctx); err == nil && current != v.journal.Name {
				return nil, errMoved
			}
			return nil, fmt.Errorf("%w: its segment %d is missing", errDamagedJournal, number)
		}
		if err != nil {
			return nil, fmt.Errorf("reading from the store: %w", err)
		}
		if number == 0 {
			v.begun = asked.Add(-segment.Age)
		}
		entries = append(entries, bytes.Split(segment.Value, newline)...)
	}
	return append(entries, v.journal.recent...), nil
}

// currentJournal reads the record again, and returns the name of its journal if it has one.
func (v *visit) currentJournal(ctx context.Context) (string, error) {
	current := claim{store: v.store, key: v.key}
	if err := current.read(ctx); err != nil || !isJournal(current.record.Body) {
		return "", err
	}
	j, err := parseJournal(current.record.Body)
	return j.Name, err
}

// saveChanges commits what has changed in a walk, with a lease or without one.
func (v *visit) saveChanges(ctx context.Context, walk *runtime.Walk, leased bool) error {
	next := v.journal
	all := next.Name == "" || v.unsaved || v.expiresSoon() || v.hasOutgrownBase()
	position, entry, all, err := sibling.Runtime.TakeChanges(walk, all)
	if err != nil || !leased && v.record.LeaseMS == 0 && !v.isAging() && entry == nil && bytes.Equal(position, next.position) {
		return err
	}
	v.unsaved = true
	begun := v.begun
	if all {
		next, begun = journal{Name: rand.Text(), BaseBytes: len(entry), Life: v.segmentLife()}, time.Now()
		v.mayBeUnused(v.journal)
		err = v.addSegment(ctx, &next, entry)
	} else {
		if full := bytes.Join(next.recent, newline); len(full) > maxRecordBytes {
			err = v.addSegment(ctx, &next, full)
		}
		if entry != nil {
			next.recent = append(slices.Clip(next.recent), entry)
		}
	}
	if err != nil {
		return err
	}
	next.position = position
	if leased {
		err = v.take(ctx, next.encode())
	} else {
		err = v.release(ctx, next.encode())
	}
	switch {
	case err == nil:
		v.journal, v.begun, v.unsaved = next, begun, false
	case errors.Is(err, ErrConflict) && (all || next.Segments > v.journal.Segments):
		v.mayBeUnused(next) // after any other error, the write may yet arrive
	}
	return err
}

// hasOutgrownBase reports whether to write a new base. That is worth it much sooner once the whole journal has had to be
// read, as it has for every call where each is a process of its own.
func (v *visit) hasOutgrownBase() bool {
	j := &v.journal
	if v.readAll {
		return j.Bytes > j.BaseBytes+j.BaseBytes/4+maxRecordBytes
	}
	return j.Bytes > 3*j.BaseBytes+minSpareBytes
}

func (v *visit) addSegment(ctx context.Context, j *journal, entries []byte) error {
	key := segmentKey(v.segmentPrefix(), j.Name, j.Segments)
	j.Segments, j.Bytes, j.recent = j.Segments+1, j.Bytes+len(entries), nil
	if err := CheckPut(key, entries, j.Life); err != nil {
		return err
	}
	return persist(ctx, v.patience(), func(ctx context.Context) error {
		_, err := v.store.Put(ctx, key, entries, Any, j.Life)
		return err
	})
}

// Each write of the record starts its time to live again, but not that of the segments. So they are given three times as
// long, and a write that finds a third of that gone replaces them.
func (v *visit) segmentLife() time.Duration {
	if v.ttl <= 0 || max(v.ttl, v.lease) > math.MaxInt64/6 {
		return 0
	}
	return 3 * (v.ttl + v.lease)
}

func (v *visit) expiresSoon() bool {
	life := v.segmentLife()
	if life == 0 || v.journal.Life == 0 {
		return life != v.journal.Life
	}
	// The monotonic clock may stop while the machine sleeps, and the other may be set back.
	age := max(time.Since(v.begun), time.Since(v.begun.Round(0)))
	return v.journal.Life-age < life/3*2
}

// mayBeUnused notes segments for sweep.
func (v *visit) mayBeUnused(j journal) {
	if j.Name != "" {
		v.doubtful = append(v.doubtful, segments{v.segmentPrefix(), j.Name, j.Segments})
	}
}

type segments struct {
	prefix, journal string
	count           int
}

// sweep removes the segments that v has replaced, or has written in vain. It goes by the record as it now is, since
// a write that seemed to fail may have arrived. What it misses goes when it expires, or when the walk is deleted.
func (v *visit) sweep(ctx context.Context) {
	if len(v.doubtful) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), writeTimeout)
	defer cancel()
	current, err := v.currentJournal(ctx)
	for _, s := range v.doubtful {
		for number := 0; number < s.count && s.journal != current && err == nil; number++ {
			err = v.store.Delete(ctx, segmentKey(s.prefix, s.journal, number), Any)
		}
	}
}

// remove deletes the record, and then all the segments of the walk that v has read.
func (v *visit) remove(ctx context.Context, version Version) error {
	if err := v.store.Delete(ctx, v.key, version); err != nil || !isJournal(v.record.Body) {
		return err
	}
	v.walks.warm.forget(v.key)
	for segment, err := range v.store.List(ctx, v.segmentPrefix()) {
		if err == nil {
			err = v.store.Delete(ctx, segment.Key, Any)
		}
		if err != nil {
			return fmt.Errorf("the walk is deleted, but not all of its journal: %w", err)
		}
	}
	return nil
}
