// Package auto opens whichever store a path or URL names. It links both database drivers.
package auto

import (
	"context"
	"errors"
	"strings"

	"github.com/dendronc/dendron/internal/homepath"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/postgres"
	"github.com/dendronc/dendron/runtime/store/sqlite"
)

// Open opens PostgreSQL for a postgres:// URL, a new memory store for ":memory:", and SQLite for a file's path.
// A path may start with "~" for the home folder.
func Open(ctx context.Context, location string) (store.Store, error) {
	switch {
	case location == ":memory:":
		return store.NewMemory(), nil
	case strings.HasPrefix(location, "postgres://"), strings.HasPrefix(location, "postgresql://"):
		return postgres.Open(ctx, location)
	case !IsPath(location):
		// It may hold a password, so it is not quoted.
		return nil, errors.New(`a store is the path of a SQLite file, a postgres:// URL, or ":memory:"`)
	}
	path, err := homepath.Expand(location)
	if err != nil {
		return nil, err
	}
	return sqlite.Open(ctx, path)
}

// IsPath reports whether a location names a SQLite file.
// It keeps a mistyped URL or a libpq connection string from becoming the name of a file.
func IsPath(location string) bool {
	for _, mark := range []string{"://", "postgres:", "postgresql:", "sqlite:", "file:", "host=", "dbname=", "password="} {
		if strings.Contains(location, mark) {
			return false
		}
	}
	return location != "" && location != ":memory:"
}
