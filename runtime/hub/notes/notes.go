// Package notes keeps what a hub's callers ask to have remembered, as learned notes. Unlike package hub, it links
// the compiler.
package notes

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub"
	"github.com/dendronc/dendron/runtime/learn"
)

// Learn returns a function for hub.Config.Remember. A note that names no tool goes to the best match for its words.
func Learn(learner *learn.Learner) func(context.Context, hub.Note) (hub.Kept, error) {
	var mu sync.Mutex // so that only one of two equal notes counts as new
	return func(ctx context.Context, note hub.Note) (hub.Kept, error) {
		text := note.Content
		if len(note.Keywords) > 0 {
			text += " (" + strings.Join(note.Keywords, ", ") + ")"
		}
		mu.Lock()
		defer mu.Unlock()
		if note.Tool == "" {
			matches := learner.Program().Search(text, 1)
			if len(matches) == 0 {
				return hub.Kept{}, fmt.Errorf("%w: it matches no tool or agent; name one in its keywords", hub.ErrBadNote)
			}
			note.Tool = matches[0].Tool.Name()
		}
		before := learner.Entries()
		entry, err := learner.AddNote(ctx, note.Tool, text)
		if errors.Is(err, learn.ErrFull) {
			err = &agent.Denial{Code: agent.DenyBudget, Reason: err.Error()}
		} else if refusal, ok := errors.AsType[learn.Refusal](err); ok {
			err = fmt.Errorf("%w: %w", hub.ErrBadNote, refusal.Cause)
		}
		return hub.Kept{ID: entry.ID, Duplicate: slices.ContainsFunc(before, func(e learn.Entry) bool { return e.ID == entry.ID })}, err
	}
}
