package sqlite_test

import (
	"database/sql"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/sqlite"
	"github.com/dendronc/dendron/runtime/store/storetest"
)

func open(t *testing.T, path string) store.Store {
	t.Helper()
	s, err := sqlite.Open(t.Context(), path)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

func openRaw(t *testing.T, path, statements string) *sql.DB {
	t.Helper()
	db, err := sql.Open("sqlite", path)
	if err == nil {
		t.Cleanup(func() { _ = db.Close() })
		_, err = db.Exec(statements)
	}
	if err != nil {
		t.Fatal(err)
	}
	return db
}

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store { return open(t, filepath.Join(t.TempDir(), "store.db")) })
}

func TestFilesArePrivateAndWhereTheyWereAskedFor(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs Unix modes")
	}
	dir := filepath.Join(t.TempDir(), "new folder")
	const name = "100% é #1?mode=memory"
	if _, err := open(t, filepath.Join(dir, name)).Put(t.Context(), "key", nil, store.Any, 0); err != nil {
		t.Fatal(err)
	}
	for _, file := range []string{".", name, name + "-wal", name + "-shm"} {
		if info, err := os.Stat(filepath.Join(dir, file)); err != nil {
			t.Error(err)
		} else if info.Mode().Perm()&0o077 != 0 {
			t.Errorf("%s has mode %v", file, info.Mode())
		}
	}
}

func TestAnotherKindOfFileIsLeftAlone(t *testing.T) {
	path, notes := filepath.Join(t.TempDir(), "notes.txt"), strings.Repeat("notes\n", 100)
	if err := os.WriteFile(path, []byte(notes), 0o600); err != nil {
		t.Fatal(err)
	}
	if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "not a database") {
		t.Errorf("got %v", err)
	}
	if got, _ := os.ReadFile(path); string(got) != notes {
		t.Error("the file was changed")
	}
}

func TestSchemaVersion1(t *testing.T) {
	dump, err := os.ReadFile("testdata/schema1.sql")
	if err != nil {
		t.Fatal(err)
	}
	path := filepath.Join(t.TempDir(), "store.db")
	db := openRaw(t, path, string(dump))
	s := open(t, path)
	if got, err := s.Get(t.Context(), "kept"); err != nil || string(got.Value) != "value" || got.Version != 7 || got.Age < time.Hour {
		t.Errorf("got %+v, %v", got, err)
	}

	if _, err := s.Put(t.Context(), "kept", nil, 7, 0); err != nil {
		t.Fatal(err)
	}
	var rows int
	if err := db.QueryRow("SELECT count(*) FROM dendron_entries").Scan(&rows); err != nil || rows != 1 {
		t.Errorf("the expired row was not reclaimed: %d rows, %v", rows, err)
	}

	openRaw(t, path, "UPDATE dendron_schema SET version = 2")
	if _, err := sqlite.Open(t.Context(), path); err == nil || !strings.Contains(err.Error(), "schema is version 2") {
		t.Errorf("opening a newer schema: %v", err)
	}
}
