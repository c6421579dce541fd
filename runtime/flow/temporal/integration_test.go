//go:build integration

package temporal_test

import (
	"testing"
	"time"

	"github.com/dendronc/dendron/internal/testenv"
	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
	"github.com/dendronc/dendron/runtime/flow/temporal"
)

var backend = enginetest.Backend{
	Open:         temporal.Open,
	Location:     func(t *testing.T) string { return testenv.Require(t, "DENDRON_TEMPORAL_URL") },
	NeedsWorker:  true,
	MaxValueSize: temporal.MaxValueSize,
	Lease:        2 * time.Second,
}

func TestMain(m *testing.M) { enginetest.Main(m, backend) }

func TestTemporal(t *testing.T) { enginetest.Run(t, backend) }

func TestTemporalKilled(t *testing.T) { enginetest.Kill(t, backend, 10) }
