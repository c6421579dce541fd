package learn

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/store"
)

const formatVersion = 1

// state is the stored form of what has been learned.
type state struct {
	Version  int       `json:"version"`
	Package  string    `json:"package"`
	Revision int       `json:"revision"` // rises with each entry that is added or pruned
	Entries  []*record `json:"entries"`

	// A stored walk may stand on a branch that has since been pruned. These two can rebuild its program.
	Retired  []*record      `json:"retired,omitempty"`
	Programs map[string]int `json:"programs,omitempty"` // the revision that had each fingerprint

	Rejections map[string]int `json:"rejections,omitempty"` // in a row, by stepKey
}

// record is an entry as it is stored.
type record struct {
	ID      string    `json:"id"`
	Kind    Kind      `json:"kind"`
	Source  string    `json:"source"`
	Code    Code      `json:"code,omitzero"`
	ByModel bool      `json:"by_model,omitempty"`
	Added   time.Time `json:"added"`
	From    int       `json:"from"`            // the first revision that has it
	Until   int       `json:"until,omitempty"` // the first that does not
	use

	item   *item
	broken error // why there is no item
}

// use is how much an entry has been used.
type use struct {
	Calls     int       `json:"calls,omitempty"`
	Successes int       `json:"successes,omitempty"`
	LastUsed  time.Time `json:"last_used,omitzero"`
}

func (u *use) add(more use) {
	u.Calls, u.Successes = u.Calls+more.Calls, u.Successes+more.Successes
	if more.LastUsed.After(u.LastUsed) {
		u.LastUsed = more.LastUsed
	}
}

// decodeState reads a stored state. An entry that known has too is not parsed again.
func decodeState(text, pkg string, known *state) (*state, error) {
	s := &state{Version: formatVersion, Package: pkg, Entries: []*record{}}
	if text == "" {
		return s, nil
	}
	s.Version = 0
	err := json.Unmarshal([]byte(text), s)
	switch {
	case s.Version > formatVersion:
		return nil, fmt.Errorf("it is in format %d, and this runtime reads up to %d", s.Version, formatVersion)
	case err != nil:
		return nil, fmt.Errorf("it is damaged: %w", err)
	case s.Version < 1:
		return nil, errors.New("it is something else: it has no version")
	case s.Package != pkg:
		return nil, fmt.Errorf("it belongs to package %s, not %s", s.Package, pkg)
	}
	parsed := lists.ByKey(known.Entries, func(r *record) string { return r.Source })
	seen := map[string]bool{}
	for _, r := range s.Entries {
		if r == nil || !isID(r.ID) || seen[r.ID] {
			return nil, errors.New("it is damaged: an entry has no id of its own")
		}
		seen[r.ID] = true
		if old := parsed[r.Source]; old != nil && old.Kind == r.Kind {
			r.item, r.broken = old.item, old.broken
		} else {
			r.parse()
		}
	}
	s.Retired = slices.DeleteFunc(s.Retired, func(r *record) bool { return r == nil })
	return s, nil
}

func (s *state) encode() (string, error) {
	var b strings.Builder
	encoder := json.NewEncoder(&b)
	encoder.SetEscapeHTML(false) // so that arrows stay readable
	encoder.SetIndent("", "  ")
	err := encoder.Encode(s)
	return b.String(), err
}

func isID(id string) bool { return id != "" && strings.Trim(id, "0123456789abcdef") == "" }

func (s *state) find(id string) *record {
	return lists.Find(s.Entries, func(r *record) bool { return r.ID == id })
}

func (s *state) add(r record, now time.Time) (id string) {
	s.Revision++
	r.From, r.Added = s.Revision, now.UTC()
	s.Entries = append(s.Entries, &r)
	return r.ID
}

// retire removes an entry, and keeps it among the last limit that were removed.
func (s *state) retire(r *record, limit int) {
	s.Revision++
	s.Entries = slices.DeleteFunc(s.Entries, func(other *record) bool { return other == r })
	retired := *r
	retired.Until, retired.use = s.Revision, use{}
	s.Retired = append(s.Retired, &retired)
	s.Retired = s.Retired[max(0, len(s.Retired)-limit):]
}

// noteProgram remembers which revision a fingerprint stands for.
func (s *state) noteProgram(fingerprint string, limit int) {
	if s.Revision == 0 {
		return
	}
	if s.Programs == nil {
		s.Programs = map[string]int{}
	}
	s.Programs[fingerprint] = s.Revision
	if len(s.Programs) > limit {
		oldest := slices.Min(slices.Collect(maps.Values(s.Programs)))
		maps.DeleteFunc(s.Programs, func(_ string, revision int) bool { return revision == oldest && revision < s.Revision })
	}
}

// at returns the entries of an earlier revision.
func (s *state) at(revision int) *state {
	then := &state{Revision: revision}
	for _, r := range slices.Concat(s.Entries, s.Retired) {
		if r.From <= revision && (r.Until == 0 || revision < r.Until) {
			copied := *r
			if copied.item == nil {
				copied.parse()
			}
			then.Entries = append(then.Entries, &copied)
		}
	}
	slices.SortStableFunc(then.Entries, func(a, b *record) int { return a.From - b.From })
	return then
}

// storage is where the state is kept. Its text is empty if there is none yet.
type storage interface {
	load(ctx context.Context) (string, store.Version, error)
	save(ctx context.Context, text string, old store.Version) error
	String() string
}

type storeStorage struct {
	store store.Store
	key   string
}

func (s storeStorage) load(ctx context.Context) (string, store.Version, error) {
	entry, err := s.store.Get(ctx, s.key)
	if errors.Is(err, store.ErrNotFound) {
		return "", store.Absent, nil
	}
	return string(entry.Value), entry.Version, err
}

func (s storeStorage) save(ctx context.Context, text string, old store.Version) error {
	_, err := s.store.Put(ctx, s.key, []byte(text), old, 0)
	return err
}

func (s storeStorage) String() string { return s.key }

type fileStorage string

func (f fileStorage) load(context.Context) (string, store.Version, error) {
	text, err := textfile.Read(string(f))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	return strings.TrimSpace(text), store.Any, err
}

func (f fileStorage) save(_ context.Context, text string, _ store.Version) error {
	if err := os.MkdirAll(filepath.Dir(string(f)), 0o750); err != nil {
		return err
	}
	return atomicfile.Write(string(f), []byte(text), 0o600)
}

func (f fileStorage) String() string { return string(f) }
