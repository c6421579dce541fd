//go:build integration

package auto_test

import (
	"testing"

	"github.com/dendronc/dendron/internal/testkit/testenv"
)

func TestProcessesOnPostgreSQL(t *testing.T) {
	testProcesses(t, func(t *testing.T) string { return testenv.PostgresURL(t) })
}
