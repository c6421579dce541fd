module github.com/dendronc/dendron/runtime/store/postgres

go 1.26.0

require (
	github.com/dendronc/dendron v0.0.0
	github.com/jackc/pgx/v5 v5.13.0
)

require (
	github.com/blevesearch/go-porterstemmer v1.0.3 // indirect
	github.com/go-faster/errors v0.7.1 // indirect
	github.com/go-faster/jx v1.2.0 // indirect
	github.com/jackc/pgpassfile v1.0.0 // indirect
	github.com/jackc/pgservicefile v0.0.0-20240606120523-5a60cdf6a761 // indirect
	github.com/jackc/puddle/v2 v2.2.4 // indirect
	github.com/segmentio/asm v1.2.1 // indirect
	golang.org/x/mod v0.44.0 // indirect
	golang.org/x/sync v0.25.0 // indirect
	golang.org/x/sys v0.50.0 // indirect
	golang.org/x/text v0.45.0 // indirect
)

replace github.com/dendronc/dendron => ../../..
