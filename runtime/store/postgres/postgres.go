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
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
)

const (
	defaultMaxConnections = 16
	defaultMaxIdleTime    = 5 * time.Minute
	defaultConnectTimeout = 10 * time.Second
)

// Open connects to a URL such as postgres://user:password@host/database, and creates the tables if need be.
// It takes pgxpool's settings, such as pool_max_conns, so one URL can serve a durable flow's engine too.
// What the URL leaves out comes from libpq's environment variables and files. No error holds the password.
func Open(ctx context.Context, address string) (store.Store, error) {
	config, err := parse(address)
	if err != nil {
		return nil, fmt.Errorf("opening the PostgreSQL store: %w", err)
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = defaultConnectTimeout
	}
	// Under a stricter default, the loser of a compare-and-swap would get a serialization failure instead of a conflict.
	db := stdlib.OpenDB(*config.ConnConfig, stdlib.OptionAfterConnect(func(ctx context.Context, conn *pgx.Conn) error {
		_, err := conn.Exec(ctx, "SET default_transaction_isolation = 'read committed'")
		return err
	}))
	db.SetMaxOpenConns(int(config.MaxConns))
	db.SetMaxIdleConns(int(config.MaxConns))
	db.SetConnMaxIdleTime(config.MaxConnIdleTime)
	db.SetConnMaxLifetime(config.MaxConnLifetime)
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
func parse(address string) (*pgxpool.Config, error) {
	scheme, rest, _ := strings.Cut(address, "://")
	if scheme != "postgres" && scheme != "postgresql" {
		return nil, errors.New("the URL must begin with postgres://")
	}
	u, err := url.Parse(address)
	if at := strings.LastIndex(rest, "@"); err != nil || at >= 0 && strings.ContainsAny(rest[:at], "@/?#") {
		return nil, errors.New("the URL is malformed; percent-encode any @ / ? # % or space in its password and parameters")
	}
	config, err := pgxpool.ParseConfig(address)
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
	if !u.Query().Has("pool_max_conns") {
		config.MaxConns = defaultMaxConnections
	}
	if !u.Query().Has("pool_max_conn_idle_time") {
		config.MaxConnIdleTime = defaultMaxIdleTime
	}
	return config, nil
}
