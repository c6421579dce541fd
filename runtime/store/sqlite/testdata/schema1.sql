CREATE TABLE dendron_schema (version INTEGER PRIMARY KEY);
INSERT INTO dendron_schema VALUES (1);
CREATE TABLE dendron_entries (
	key     BLOB NOT NULL PRIMARY KEY,
	version BIGINT NOT NULL,
	written BIGINT NOT NULL,
	expires BIGINT,
	value   BLOB NOT NULL
);
CREATE INDEX dendron_entries_expires ON dendron_entries (expires) WHERE expires IS NOT NULL;
INSERT INTO dendron_entries VALUES (CAST('kept' AS BLOB), 7, 1700000000000, NULL, CAST('value' AS BLOB));
INSERT INTO dendron_entries VALUES (CAST('expired' AS BLOB), 8, 1700000000000, 1700000060000, CAST('old' AS BLOB));
