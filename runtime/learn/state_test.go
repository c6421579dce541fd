package learn_test

import (
	"log/slog"
	"os"
	"regexp"
	"testing"

	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/store"
)

// FuzzStoredState holds that a damaged state is refused, or gives a program that walks. Its seeds spoil each field in turn.
func FuzzStoredState(f *testing.F) {
	fixture := string(must(os.ReadFile("testdata/format1.json")))
	for _, at := range regexp.MustCompile(`": (\d+|"(?:[^"\\]|\\.)*")`).FindAllStringSubmatchIndex(fixture, -1) {
		for _, value := range []string{`null`, `-1`, `"note"`} {
			f.Add(fixture[:at[2]] + value + fixture[at[3]:])
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		db := store.NewMemory()
		must(db.Put(t.Context(), "learned/shop", []byte(text), store.Absent, 0))
		l, err := learn.Compile(t.Context(), shop, learn.Config{Store: db, Funcs: funcs, Logger: slog.New(slog.DiscardHandler)})
		if err != nil {
			return
		}
		l.Export()
		play(t, must(l.Start("t", nil, echo)), lookedUp)
		if _, err := l.Prune(t.Context(), func(learn.Entry) bool { return true }); err != nil {
			t.Errorf("what was read cannot be pruned: %v", err)
		}
	})
}
