//go:build integration

package postgres

import (
	"net/url"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5"

	"github.com/dendronc/dendron/internal/testkit/testenv"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/storetest"
)

func TestConformance(t *testing.T) {
	storetest.Run(t, func(t *testing.T) store.Store {
		address, _ := url.Parse(testenv.PostgresURL(t))
		query := address.Query()
		query.Set("default_transaction_isolation", "serializable") // the store must not depend on the server's default
		query.Set("pool_max_conns", "10")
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

func TestARoleThatCannotCreateTables(t *testing.T) {
	address, _ := url.Parse(testenv.PostgresURL(t))
	admin, err := pgx.Connect(t.Context(), address.String())
	if err != nil {
		t.Fatal(err)
	}
	defer admin.Close(t.Context())
	exec := func(statements string) {
		if _, err := admin.Exec(t.Context(), statements); err != nil {
			t.Fatal(err)
		}
	}
	write := func(setting, value string) {
		query := address.Query()
		query.Set(setting, value)
		address.RawQuery = query.Encode()
		s, err := Open(t.Context(), address.String())
		if err == nil {
			defer s.Close()
			_, err = s.Put(t.Context(), setting, nil, store.Absent, 0)
		}
		if err != nil {
			t.Fatal(err)
		}
	}

	exec("CREATE SCHEMA agents")
	write("search_path", "agents")
	// A built-in role with no rights over data stands in for an application's, which would outlive the test's database.
	exec(`GRANT USAGE ON SCHEMA agents TO pg_monitor;
		GRANT SELECT ON agents.dendron_schema TO pg_monitor;
		GRANT SELECT, INSERT, UPDATE, DELETE ON agents.dendron_entries TO pg_monitor`)
	write("role", "pg_monitor")
}
