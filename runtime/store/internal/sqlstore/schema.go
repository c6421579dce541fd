package sqlstore

import (
	"context"
	"database/sql"
	"fmt"
)

const schemaVersion = 1

// Times are milliseconds since 1970. Keys are bytes, so no collation or encoding of the database affects their order.
const schema = `
CREATE TABLE IF NOT EXISTS dendron_schema (version INTEGER PRIMARY KEY);
CREATE TABLE IF NOT EXISTS dendron_entries (
	key     {bytes} NOT NULL PRIMARY KEY,
	version BIGINT NOT NULL,
	written BIGINT NOT NULL,
	expires BIGINT,
	value   {bytes} NOT NULL
);
CREATE INDEX IF NOT EXISTS dendron_entries_expires ON dendron_entries (expires) WHERE expires IS NOT NULL;
INSERT INTO dendron_schema SELECT 1 WHERE NOT EXISTS (SELECT 1 FROM dendron_schema);`

// prepareSchema reads before it writes, so that a role which may not create tables can open an existing store.
func prepareSchema(ctx context.Context, db *sql.DB, d Dialect) error {
	var exists bool
	if err := db.QueryRowContext(ctx, d.HasSchema).Scan(&exists); err != nil {
		return err
	}
	if !exists {
		if err := createSchema(ctx, db, d); err != nil {
			return fmt.Errorf("creating the tables: %w", err)
		}
	}
	var version int
	if err := db.QueryRowContext(ctx, "SELECT max(version) FROM dendron_schema").Scan(&version); err != nil {
		return fmt.Errorf("reading the schema version: %w", err)
	}
	if version != schemaVersion {
		return fmt.Errorf("its schema is version %d and this program reads version %d; upgrade Dendron", version, schemaVersion)
	}
	return nil
}

func createSchema(ctx context.Context, db *sql.DB, d Dialect) error {
	tx, err := db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }()
	if _, err := tx.ExecContext(ctx, d.LockSchema+d.expand(schema)); err != nil {
		return err
	}
	return tx.Commit()
}
