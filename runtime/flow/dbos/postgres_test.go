//go:build integration

package dbos_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
)

func onPostgres(t *testing.T) enginetest.Backend {
	backend, url := onSQLite, testenv.PostgresURL(t)
	backend.Location = func(*testing.T) string { return url }
	return backend
}

func TestPostgres(t *testing.T) { enginetest.Run(t, onPostgres(t)) }

func TestPostgresKilled(t *testing.T) { enginetest.Kill(t, onPostgres(t), 5) }
