package enginetest_test

import (
	"testing"

	"github.com/dendronc/dendron/runtime/flow/internal/enginetest"
)

func TestMemory(t *testing.T) { enginetest.Run(t, enginetest.Backend{}) }
