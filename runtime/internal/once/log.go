package once

import (
	"errors"
	"slices"
)

// Why a Log can neither answer a call nor let it run.
var (
	ErrForgotten = errors.New("a call with its id was made before, and the answer is no longer kept")
	ErrReused    = errors.New("its call id was used for a different call")
)

// Log remembers the calls that have ended, by id. It keeps the latest answers, and only a mark of each older id, so
// that a late repeat is refused and not run. Its zero value is empty. It is for one goroutine at a time.
type Log[Digest comparable, Answer any] struct {
	Forgotten Marks

	kept    []Entry[Digest, Answer] // oldest first
	bytes   int
	dropped int            // how many entries have left the front of kept
	index   map[string]int // by id, each entry's place in kept plus dropped; nil while kept is short
}

// Entry is a call that has ended.
type Entry[Digest comparable, Answer any] struct {
	ID     string
	Digest Digest // tells a repeat from another call that reuses the id
	Answer Answer
	Size   int // of the answer, in bytes
}

func (e *Entry[Digest, Answer]) bytes() int { return len(e.ID) + e.Size }

// Limits bound a Log.
type Limits struct {
	MaxAnswers, MaxBytes int
	// MaxMarks lets the log lose an id altogether once that many later ones have been forgotten. Zero never does.
	MaxMarks int
}

// maxScanned is how many entries are searched one by one, which spares a walk the memory of a map.
const maxScanned = 64

// Find returns the answer to an earlier call with this id, or nil if the id is new.
func (l *Log[Digest, Answer]) Find(id string, digest Digest) (*Answer, error) {
	switch e := l.entry(id); {
	case e == nil && l.Forgotten.has(id):
		return nil, ErrForgotten
	case e == nil:
		return nil, nil
	case e.Digest != digest:
		return nil, ErrReused
	default:
		return new(e.Answer), nil
	}
}

func (l *Log[Digest, Answer]) entry(id string) *Entry[Digest, Answer] {
	if l.index != nil {
		if place, ok := l.index[id]; ok {
			return &l.kept[place-l.dropped]
		}
		return nil
	}
	for i := range l.kept {
		if l.kept[i].ID == id {
			return &l.kept[i]
		}
	}
	return nil
}

// Add records a call whose id is new. An answer that is over the limit by itself is forgotten at once.
func (l *Log[Digest, Answer]) Add(e Entry[Digest, Answer], limits Limits) {
	if e.bytes() > limits.MaxBytes {
		l.Forgotten.add(e.ID, limits.MaxMarks)
		return
	}
	for len(l.kept) >= limits.MaxAnswers || l.bytes+e.bytes() > limits.MaxBytes {
		oldest := &l.kept[0]
		l.Forgotten.add(oldest.ID, limits.MaxMarks)
		delete(l.index, oldest.ID)
		l.bytes -= oldest.bytes()
		*oldest = Entry[Digest, Answer]{}
		l.kept = l.kept[1:]
		l.dropped++
	}
	l.kept = append(l.kept, e)
	l.bytes += e.bytes()
	if l.index == nil && len(l.kept) > maxScanned {
		l.index = map[string]int{}
	}
	for i := len(l.index); l.index != nil && i < len(l.kept); i++ {
		l.index[l.kept[i].ID] = l.dropped + i
	}
}

// Kept returns the entries that still have their answers, oldest first. The caller must not change them.
func (l *Log[Digest, Answer]) Kept() []Entry[Digest, Answer] { return l.kept }

// Remove takes out an entry that still has its answer, so that Add can give its id another.
func (l *Log[Digest, Answer]) Remove(id string) {
	i := slices.IndexFunc(l.kept, func(e Entry[Digest, Answer]) bool { return e.ID == id })
	if i >= 0 {
		l.bytes -= l.kept[i].bytes()
		l.kept, l.index = slices.Delete(l.kept, i, i+1), nil
	}
}

// IsEmpty reports whether the log knows of no call.
func (l *Log[Digest, Answer]) IsEmpty() bool { return len(l.kept) == 0 && l.Forgotten.isEmpty() }
