package store_test

import (
	"testing"

	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/storetest"
)

func TestMemory(t *testing.T) {
	storetest.Run(t, func(*testing.T) store.Store { return store.NewMemory() })
}
