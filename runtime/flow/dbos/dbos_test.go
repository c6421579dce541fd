package dbos_test

import (
	"path/filepath"
	"testing"
	"time"

	"github.com/dendronc/dendron/runtime/flow/dbos"
	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
)

var onSQLite = enginetest.Backend{
	Open:         dbos.Open,
	Location:     func(t *testing.T) string { return filepath.Join(t.TempDir(), "runs.db") },
	MaxValueSize: dbos.MaxValueSize,
	Lease:        250 * time.Millisecond,
}

func TestMain(m *testing.M) { enginetest.Main(m, onSQLite) }

func TestSQLite(t *testing.T) { enginetest.Run(t, onSQLite) }

func TestSQLiteKilled(t *testing.T) { enginetest.Kill(t, onSQLite, 5) }
