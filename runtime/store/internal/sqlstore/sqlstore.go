// Package sqlstore is the Store that SQLite and PostgreSQL share. Each write is one statement, and so is atomic.
package sqlstore

import (
	"context"
	"database/sql"
	"errors"
	"iter"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/runtime/store"
)

// Dialect is the SQL in which the databases differ.
type Dialect struct {
	Bytes      string // the type of a byte string
	Now        string // an expression: milliseconds since 1970
	HasSchema  string // a query: whether the table dendron_schema exists
	LockSchema string // a statement, if one is needed, that makes other transactions wait to create the tables
}

func (d Dialect) expand(query string) string {
	query = strings.ReplaceAll(query, "{live}", "(dendron_entries.expires IS NULL OR dendron_entries.expires > {now})")
	return strings.NewReplacer("{bytes}", d.Bytes, "{now}", d.Now).Replace(query)
}

const (
	selectEntries = "SELECT key, value, version, {now} - written FROM dendron_entries WHERE {live} AND "
	upsert        = `INSERT INTO dendron_entries (key, value, version, written, expires) VALUES ($1, $2, $3, {now}, {now} + $4)
		ON CONFLICT (key) DO UPDATE SET value = excluded.value, version = excluded.version, written = excluded.written, expires = excluded.expires`

	pageSize      = 100
	sweepSize     = 1000
	sweepInterval = time.Minute
)

type sqlStore struct {
	read, write *sql.DB
	nextSweep   atomic.Int64 // seconds since 1970

	get, page, set, create, swap, remove, removeAt, removeExpired string
}

// New creates the tables if need be. It takes over the two pools, which may be the same, and closes them if it fails.
func New(ctx context.Context, read, write *sql.DB, d Dialect) (store.Store, error) {
	s := &sqlStore{
		read:     read,
		write:    write,
		get:      d.expand(selectEntries + "key = $1"),
		page:     d.expand(selectEntries + "key >= $1 AND key < $2 ORDER BY key LIMIT $3"),
		set:      d.expand(upsert),
		create:   d.expand(upsert + " WHERE NOT {live}"),
		swap:     d.expand("UPDATE dendron_entries SET value = $2, version = $3, written = {now}, expires = {now} + $4 WHERE key = $1 AND version = $5 AND {live}"),
		remove:   "DELETE FROM dendron_entries WHERE key = $1",
		removeAt: d.expand("DELETE FROM dendron_entries WHERE key = $1 AND version = $2 AND {live}"),
		// The outer test spares an entry that was written again after the inner one saw it.
		removeExpired: d.expand("DELETE FROM dendron_entries WHERE NOT {live} AND key IN (SELECT key FROM dendron_entries WHERE expires <= {now} LIMIT $1)"),
	}
	if err := prepareSchema(ctx, write, d); err != nil {
		_ = s.Close()
		return nil, err
	}
	return s, nil
}

func (s *sqlStore) Get(ctx context.Context, key string) (store.Entry, error) {
	entries, err := s.query(ctx, s.get, []byte(key))
	switch {
	case err != nil:
		return store.Entry{}, err
	case len(entries) == 0:
		return store.Entry{}, store.ErrNotFound
	}
	return entries[0], nil
}

func (s *sqlStore) Put(ctx context.Context, key string, value []byte, old store.Version, ttl time.Duration) (store.Version, error) {
	if err := store.CheckPut(key, value, ttl); err != nil {
		return 0, err
	}
	s.sweep(ctx)
	if value == nil {
		value = []byte{} // nil would be NULL
	}
	version := store.NewVersion()
	query, args := s.swap, []any{[]byte(key), value, int64(version), sql.NullInt64{Int64: ttl.Milliseconds() + 1, Valid: ttl > 0}}
	switch old {
	case store.Any:
		query = s.set
	case store.Absent:
		query = s.create
	default:
		args = append(args, int64(old))
	}
	if err := s.changeOne(ctx, query, args...); err != nil {
		return 0, err
	}
	return version, nil
}

func (s *sqlStore) Delete(ctx context.Context, key string, old store.Version) error {
	switch old {
	case store.Any:
		_, err := s.change(ctx, s.remove, []byte(key))
		return err
	case store.Absent:
		entries, err := s.query(ctx, s.get, []byte(key))
		if len(entries) > 0 {
			return store.ErrConflict
		}
		return err
	}
	return s.changeOne(ctx, s.removeAt, []byte(key), int64(old))
}

// List reads a page at a time, so that no connection is held while the loop's body runs.
func (s *sqlStore) List(ctx context.Context, prefix string) iter.Seq2[store.Entry, error] {
	return func(yield func(store.Entry, error) bool) {
		// Keys are UTF-8, which never has the byte 0xff.
		for from, to := prefix, prefix+"\xff"; ; {
			page, err := s.query(ctx, s.page, []byte(from), []byte(to), pageSize)
			if err != nil {
				yield(store.Entry{}, err)
				return
			}
			for _, entry := range page {
				if !yield(entry, nil) {
					return
				}
			}
			if len(page) < pageSize {
				return
			}
			from = page[pageSize-1].Key + "\x00"
		}
	}
}

func (s *sqlStore) Close() error { return errors.Join(s.read.Close(), s.write.Close()) }

// sweep reclaims expired rows, a bounded number at a time. Nothing can read them, so a failure only puts it off.
func (s *sqlStore) sweep(ctx context.Context) {
	now, due := time.Now(), s.nextSweep.Load()
	if now.Unix() < due || !s.nextSweep.CompareAndSwap(due, now.Add(sweepInterval).Unix()) {
		return
	}
	if removed, _ := s.change(ctx, s.removeExpired, sweepSize); removed == sweepSize {
		s.nextSweep.Store(0)
	}
}

func (s *sqlStore) query(ctx context.Context, query string, args ...any) ([]store.Entry, error) {
	rows, err := s.read.QueryContext(ctx, query, args...)
	if err != nil {
		return nil, err
	}
	defer rows.Close()
	var entries []store.Entry
	for rows.Next() {
		var entry store.Entry
		var milliseconds int64
		if err := rows.Scan(&entry.Key, &entry.Value, &entry.Version, &milliseconds); err != nil {
			return nil, err
		}
		entry.Age = time.Duration(max(milliseconds, 0)) * time.Millisecond
		entries = append(entries, entry)
	}
	return entries, rows.Err()
}

func (s *sqlStore) change(ctx context.Context, query string, args ...any) (rows int64, err error) {
	result, err := s.write.ExecContext(ctx, query, args...)
	if err != nil {
		return 0, err
	}
	return result.RowsAffected()
}

func (s *sqlStore) changeOne(ctx context.Context, query string, args ...any) error {
	rows, err := s.change(ctx, query, args...)
	if err == nil && rows == 0 {
		return store.ErrConflict
	}
	return err
}
