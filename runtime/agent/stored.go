package agent

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"slices"

	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/store"
)

// A conversation is stored as a head, which every save writes, and chunks of older messages, which are written once.
// So the cost of a save does not grow with the history.
const (
	storedVersion = 1
	chunkBytes    = 16 << 10
)

var errDamaged = errors.New("the stored conversation is damaged")

// stored is the head.
type stored struct {
	Version int      `json:"version"`
	Waiting *Waiting `json:"waiting,omitempty"`
	State   *state   `json:"state"`
}

// chunk names the one before it, so one that a crash left unnamed does no harm.
type chunk struct {
	Before   string            `json:"before,omitempty"`
	Messages []json.RawMessage `json:"messages"`
}

// shelf is one conversation's part of a store.
type shelf struct {
	store store.Store
	id    string
}

func (sh shelf) head() string { return "conversation/" + url.PathEscape(sh.id) }

func (sh shelf) chunkPrefix() string { return sh.head() + "/" }

// exactJSON leaves a provider's own data as it came, where json.Marshal would escape parts of it.
func exactJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}

func (sh shelf) save(ctx context.Context, held store.Held, saved *stored) error {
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
		if err := sh.saveMessages(ctx, s); err != nil {
			return err
		}
	}
	saved.Version = storedVersion
	body, err := exactJSON(saved)
	if err != nil {
		return err
	}
	return held.Save(ctx, body)
}

func (sh shelf) saveMessages(ctx context.Context, s *state) error {
	for ; s.encoded < len(s.Messages); s.encoded++ {
		message, err := exactJSON(&s.Messages[s.encoded])
		if err != nil {
			return err
		}
		s.Recent = append(s.Recent, message)
	}
	size := 0
	for _, message := range s.Recent {
		size += len(message)
	}
	if size < chunkBytes {
		return nil
	}
	body, err := exactJSON(chunk{s.Chunk, s.Recent})
	if err != nil {
		return err
	}
	// If the chunk cannot be written, the head can hold its messages a while longer.
	name := rand.Text()
	if _, err := sh.store.Put(ctx, sh.chunkPrefix()+name, body, store.Absent, 0); err == nil {
		s.Chunk, s.Recent = name, nil
	}
	return nil
}

// load reads a head and its chunks. The State is nil if the head is empty.
func (sh shelf) load(ctx context.Context, head []byte, tool runtime.Tool) (*stored, error) {
	saved := &stored{}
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
		if err := sh.loadMessages(ctx, s); err != nil {
			return nil, err
		}
		needsReply := s.Answering || s.Replied || s.Misses > 0 || len(s.Next.Results) > 0
		if s.Told == nil || len(s.Messages) == 0 && needsReply || needsReply && len(s.Next.Results) > len(s.reply().Calls) {
			return nil, errDamaged
		}
	}
	return saved, nil
}

func (sh shelf) loadMessages(ctx context.Context, s *state) error {
	parts, seen := [][]json.RawMessage{s.Recent}, map[string]bool{}
	for name := s.Chunk; name != ""; {
		entry, err := sh.store.Get(ctx, sh.chunkPrefix()+name)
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

func (sh shelf) deleteChunks(ctx context.Context) error {
	for entry, err := range sh.store.List(ctx, sh.chunkPrefix()) {
		if err == nil {
			err = sh.store.Delete(ctx, entry.Key, store.Any)
		}
		if err != nil {
			return err
		}
	}
	return nil
}
