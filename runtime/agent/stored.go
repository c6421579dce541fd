package agent

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"
	"time"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/exactjson"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/store"
)

// A conversation is stored as a head, which every save writes, and chunks of older messages, which are written once.
// So the cost of a save does not grow with the history.
const (
	storedVersion = 1
	minChunkBytes = 16 << 10
)

var errDamaged = errors.New("the stored conversation is damaged")

// These keep the head under a lease, so that two processes take turns. Package store documents them as hold and peek.
var (
	holdRecord = lent.HoldRecord.(func(context.Context, store.Store, string, time.Duration, func(context.Context, lent.HeldRecord) error) error)
	peekRecord = lent.PeekRecord.(func(context.Context, store.Store, string) ([]byte, error))
)

// storedHead is the state of the loop, with the messages that are in no chunk yet.
type storedHead struct {
	Version int      `json:"version"`
	Waiting *Waiting `json:"waiting,omitempty"`
	State   *state   `json:"state"`
}

// chunk holds older messages. The head names the latest chunk, and each names the one before it. So a chunk that was
// written just before a crash, and that nothing names, does no harm.
type chunk struct {
	Before   string            `json:"before,omitempty"`
	Messages []json.RawMessage `json:"messages"`
}

// storage reads and writes the entries of one conversation.
type storage struct {
	store store.Store
	id    string
}

func (st storage) head() string { return "conversation/" + url.PathEscape(st.id) }

func (st storage) chunkPrefix() string { return st.head() + "/" }

func (st storage) save(ctx context.Context, held lent.HeldRecord, saved *storedHead) error {
	for s := saved.State; s != nil; s = s.Delegate {
		if s.budget != nil {
			s.Spent = s.budget.total()
		}
		if s.walk != nil {
			walk, err := s.walk.MarshalJSON()
			if err != nil {
				return err
			}
			s.Walk = string(walk)
		}
		if err := st.saveMessages(ctx, s); err != nil {
			return err
		}
	}
	saved.Version = storedVersion
	body, err := exactjson.Marshal(saved)
	if err != nil {
		return err
	}
	return held.Save(ctx, body)
}

func (st storage) saveMessages(ctx context.Context, s *state) error {
	for ; s.encoded < len(s.Messages); s.encoded++ {
		message, err := exactjson.Marshal(&s.Messages[s.encoded])
		if err != nil {
			return err
		}
		s.Recent = append(s.Recent, message)
	}
	size := 0
	for _, message := range s.Recent {
		size += len(message)
	}
	if size < minChunkBytes {
		return nil
	}
	body, err := exactjson.Marshal(chunk{s.Chunk, s.Recent})
	if err != nil {
		return err
	}
	// If the chunk cannot be written, the head can hold its messages a while longer.
	name := rand.Text()
	if _, err := st.store.Put(ctx, st.chunkPrefix()+name, body, store.Absent, 0); err == nil {
		s.Chunk, s.Recent = name, nil
	}
	return nil
}

// load reads a head and its chunks. The State is nil if the head is empty.
func (st storage) load(ctx context.Context, head []byte, tool runtime.Tool) (*storedHead, error) {
	saved := &storedHead{}
	if len(head) == 0 {
		return saved, nil
	}
	switch err := json.Unmarshal(head, saved); {
	case saved.Version > storedVersion:
		return nil, fmt.Errorf("the conversation was saved in format %d, and this runtime reads up to %d", saved.Version, storedVersion)
	case err != nil || saved.Version < 1 || saved.State == nil:
		return nil, errDamaged
	case saved.State.Agent != tool.Name():
		return nil, fmt.Errorf("%w, with the agent %s", ErrStarted, saved.State.Agent)
	}
	for s := saved.State; s != nil; s = s.Delegate {
		if err := st.loadMessages(ctx, s); err != nil {
			return nil, err
		}
		needsReply := s.Answering || s.Replied || s.Misses > 0 || len(s.Next.Results) > 0
		if s.Told == nil || len(s.Messages) == 0 && needsReply || needsReply && len(s.Next.Results) > len(s.reply().Calls) {
			return nil, errDamaged
		}
	}
	return saved, nil
}

func (st storage) loadMessages(ctx context.Context, s *state) error {
	parts, seen := [][]json.RawMessage{s.Recent}, map[string]bool{}
	for name := s.Chunk; name != ""; {
		entry, err := st.store.Get(ctx, st.chunkPrefix()+name)
		if err != nil && !errors.Is(err, store.ErrNotFound) {
			return fmt.Errorf("reading from the store: %w", err)
		}
		var c chunk
		if json.Unmarshal(entry.Value, &c) != nil || seen[name] {
			return errDamaged
		}
		seen[name], name, parts = true, c.Before, append(parts, c.Messages)
	}
	slices.Reverse(parts)
	all := slices.Concat(parts...)
	s.Messages, s.encoded = make([]model.Message, len(all)), len(all)
	for i, message := range all {
		if json.Unmarshal(message, &s.Messages[i]) != nil {
			return errDamaged
		}
	}
	return nil
}

func (st storage) deleteChunks(ctx context.Context) error {
	for entry, err := range st.store.List(ctx, st.chunkPrefix()) {
		if err == nil {
			err = st.store.Delete(ctx, entry.Key, store.Any)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
