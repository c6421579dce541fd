// Package postgres is a durable store in a PostgreSQL database, which replicas on many machines may share.
package postgres

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"strings"
	"time"

	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/internal/sqlstore"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	maxConnections        = 16
	defaultConnectTimeout = 10 * time.Second
)

// Open connects to a URL such as postgres://user:password@host/database, and creates the tables if need be.
// What the URL leaves out comes from libpq's environment variables and files. No error holds the password.
func Open(ctx context.Context, address string) (store.Store, error) {
	config, err := parse(address)
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	if config.ConnectTimeout == 0 {
		config.ConnectTimeout = defaultConnectTimeout
	}
	// Under a stricter default, the loser of a compare-and-swap would get a serialization failure instead of a conflict.
	db := stdlib.OpenDB(*config, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET default_transaction_isolation = 'read committed'")
		return err
	}))
	db.SetMaxOpenConns(maxConnections)
	db.SetMaxIdleConns(maxConnections)
	db.SetConnMaxIdleTime(5 * time.Minute)
	s, err := sqlstore.New(ctx, db, db, sqlstore.Dialect{
		Bytes:      "BYTEA",
		Now:        "CAST(extract(epoch FROM statement_timestamp()) * 1000 AS BIGINT)",
		HasSchema:  "SELECT to_regclass('dendron_schema') IS NOT NULL",
		LockSchema: "SELECT pg_advisory_xact_lock(hashtext('dendron_schema'));",
	})
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	return s, nil
}

// parse refuses a URL in which part of a password could be taken for a host or database, since errors name those.
func parse(address string) (*pgx.ConnConfig, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the URL must begin with postgres://")
	}
	u, err := url.Parse(address)
	if at := strings.LastIndex(rest, "@"); err != nil || at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the URL is malformed; percent-encode any @ / ? # % or space in its password and parameters")
	}
	config, err := pgx.ParseConfig(address)
	if err != nil {
		// pgx quotes the whole URL before it gives the reason.
		reason := err.Error()
		if end := strings.LastIndex(reason, "`: "); end >= 0 {
			reason = reason[end+len("`: "):]
		}
		password, _ := u.User.Password()
		for _, secret := range []string{password, u.Query().Get("password"), u.Query().Get("sslpassword")} {
			if secret != "" {
				reason = strings.ReplaceAll(reason, secret, "xxxxx")
			}
		}
		return nil, errors.New(reason)
	}
	return config, nil
}
