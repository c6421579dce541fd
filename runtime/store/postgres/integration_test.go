//go:build integration

package postgres

import (
	"net/url"
	"strings"
	"testing"

	"github.com/dendronc/dendron/internal/testenv"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		address, _ := url.Parse(testenv.PostgresURL(t))
		query := address.Query()
		query.Set("default_transaction_isolation", "serializable") // the store must not depend on the server's default
		address.RawQuery = query.Encode()
		s, err := Open(t.Context(), address.String())
		if err != nil {
			t.Fatal(err)
		}
		return s
	})
}

func TestAWrongPasswordIsNotShown(t *testing.T) {
	address, _ := url.Parse(testenv.PostgresURL(t))
	address.User = url.UserPassword("no_such_role", "hunter2")
	if _, err := Open(t.Context(), address.String()); err == nil || strings.Contains(err.Error(), "hunter2") {
		t.Errorf("got %v", err)
	}
}
