// Package sqlite is a durable store in one file, which the processes of one machine may share.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"time"

	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/internal/sqlstore"
	"modernc.org/sqlite"
	sqlite3 "modernc.org/sqlite/lib"
)

// lockWait is how long a statement waits for another process's write.
const lockWait = 30 * time.Second

// Open opens the store at path. A missing file, and its folders, are created private to the user.
func Open(ctx context.Context, path string) (store.Store, error) {
	s, _, err := OpenShared(ctx, path)
	return s, err
}

// OpenShared is Open for a program with other tables in the file. It also returns the one connection through which
// the store writes, so that all writers wait in one queue. Closing the store closes it.
func OpenShared(ctx context.Context, path string) (store.Store, *sql.DB, error) {
	s, write, err := open(ctx, path)
	if err != nil {
		return nil, nil, fmt.Errorf("opening the store %q: %w", path, err)
	}
	return s, write, nil
}

func open(ctx context.Context, path string) (store.Store, *sql.DB, error) {
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, nil, err
	}
	if err := createPrivate(path); err != nil {
		return nil, nil, err
	}
	name := url.URL{
		Scheme: "file",
		Path:   "/" + strings.TrimPrefix(filepath.ToSlash(path), "/"),
		RawQuery: url.Values{
			"_txlock": {"immediate"},
			// On macOS only fullfsync reaches the disk.
			"_pragma": {fmt.Sprintf("busy_timeout(%d)", lockWait.Milliseconds()), "synchronous(FULL)", "fullfsync(ON)", "foreign_keys(ON)"},
		}.Encode(),
	}
	write, err := openPool(ctx, name.String(), 1) // writers queue here, which is quicker than polling SQLite's lock
	if err != nil {
		return nil, nil, err
	}
	read, err := openPool(ctx, name.String(), runtime.GOMAXPROCS(0))
	if err != nil {
		return nil, nil, errors.Join(err, write.Close())
	}
	s, err := sqlstore.New(ctx, read, write, sqlstore.Dialect{
		Bytes:     "BLOB",
		Now:       "CAST(unixepoch('subsec') * 1000 AS INTEGER)",
		HasSchema: "SELECT count(*) > 0 FROM sqlite_schema WHERE name = 'dendron_schema'",
	})
	return s, write, err
}

// Closing any descriptor of a file drops all of the process's locks on it, so nobody may open a file that is being created.
var creating sync.Mutex

// createPrivate sets the mode, which SQLite copies to the files that it keeps beside the database.
func createPrivate(path string) error {
	creating.Lock()
	defer creating.Unlock()
	if info, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		if err == nil && info.IsDir() {
			return errors.New("it is a folder; name a file")
		}
		return err
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	return file.Close()
}

func openPool(ctx context.Context, name string, size int) (*sql.DB, error) {
	db, err := sql.Open("sqlite", name)
	if err != nil {
		return nil, err
	}
	db.SetMaxOpenConns(size)
	db.SetMaxIdleConns(size)
	// When two processes switch a new file to WAL together, SQLite refuses one at once instead of making it wait.
	for deadline := time.Now().Add(lockWait); ; time.Sleep(5 * time.Millisecond) {
		_, err := db.ExecContext(ctx, "PRAGMA journal_mode = WAL")
		if err == nil {
			return db, nil
		}
		if !isBusy(err) || time.Now().After(deadline) {
			return nil, errors.Join(err, db.Close())
		}
	}
}

func isBusy(err error) bool {
	cause, ok := errors.AsType[*sqlite.Error](err)
	return ok && cause.Code()&0xff == sqlite3.SQLITE_BUSY
}
