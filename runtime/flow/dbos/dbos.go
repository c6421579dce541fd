// Package dbos is the durable engine on SQLite or PostgreSQL, where DBOS Transact keeps the checkpoints.
//
// Each stretch of time that a process spends on a run is a session: one DBOS workflow, whose input, steps and output
// are the scheduler's turns, so that a turn costs one commit. A run's record is the turns of its sessions in order.
//
// DBOS's own recovery is not used. Without its Conductor service, DBOS recovers a workflow only when a process starts
// with the dead one's executor id, and then queues it for any process, even one that lacks the run's program. Here
// each process keeps a lease in the store. When that has run out, another cancels its session, after which DBOS
// refuses that one's writes, and starts the next. Only one process can start the session with a given number.
package dbos

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"log/slog"
	"strconv"
	"sync"
	"time"

	transact "github.com/dbos-inc/dbos-transact-golang/dbos"
	_ "github.com/dbos-inc/dbos-transact-golang/dbos/driver/sqlite" // lets DBOS read SQLite's error codes
	"github.com/jackc/pgx/v5/pgxpool"

	"github.com/dendronc/dendron/internal/lent"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
	"github.com/dendronc/dendron/runtime/store/sqlite"
)

// MaxValueSize is the most bytes that an input, a call's arguments or a result may have.
const MaxValueSize = 32 << 20

const (
	workflowName = "dendron.session"
	closeTimeout = 2 * time.Second
)

type engine struct {
	worker   *journal.Worker
	store    store.Store
	pool     *pgxpool.Pool // nil on SQLite
	dbos     transact.Context
	sessions sync.Map // by workflow id, from just before each workflow starts

	process  string // names this engine's lease
	endLease func()
}

// Open opens the engine in a SQLite file or a postgres:// database, and creates its tables if need be.
// Either may also hold a store.Store. No error holds a password.
func Open(ctx context.Context, location string, config durable.Config) (durable.Engine, error) {
	e := &engine{worker: journal.NewWorker(config, MaxValueSize), process: rand.Text()}
	if err := e.worker.CheckRules(); err != nil {
		return nil, err
	}
	settings := transact.Config{
		AppName:            "dendron",
		ApplicationVersion: "format-" + strconv.Itoa(journal.Format),
		ExecutorID:         e.process, // new, so that DBOS finds nothing to recover
		Serializer:         verbatim{},
		// DBOS logs as errors two things that are normal here: losing the race to start a session, and shutting down
		// while it polls its queue. What goes wrong with a session comes back as an error from its workflow.
		Logger: slog.New(slog.DiscardHandler),
	}
	err := e.connect(ctx, location, &settings)
	if err == nil {
		err = e.launch(ctx, settings)
	}
	if err != nil {
		_ = e.Close()
		return nil, err
	}
	return e, nil
}

func (e *engine) connect(ctx context.Context, location string, settings *transact.Config) (err error) {
	switch {
	case location == ":memory:":
		return errors.New("a durable run needs a SQLite file or a postgres:// URL")
	case auto.IsPath(location):
		// Unlike a connection that DBOS opens, the store's flushes every commit to disk.
		e.store, settings.SQLiteSystemDB, err = sqlite.OpenShared(ctx, location)
		return err
	}
	// This checks the URL first, with errors that are safe to show.
	e.store, err = auto.Open(ctx, location)
	if err != nil {
		return err
	}
	e.pool, err = pgxpool.New(context.WithoutCancel(ctx), location)
	if err != nil {
		return errors.New("the pool settings in the PostgreSQL URL are wrong")
	}
	settings.SystemDBPool, settings.DatabaseSchema = e.pool, "dendron_dbos"
	return nil
}

func (e *engine) launch(ctx context.Context, settings transact.Config) (err error) {
	migrate := func(context.Context, lent.HeldRecord) (err error) {
		e.dbos, err = transact.NewContext(context.WithoutCancel(ctx), settings)
		return err
	}
	if e.pool == nil {
		err = migrate(ctx, nil)
	} else { // on PostgreSQL, DBOS fails if two processes create its tables at once
		hold := lent.HoldRecord.(func(context.Context, store.Store, string, time.Duration, func(context.Context, lent.HeldRecord) error) error)
		err = hold(ctx, e.store, "flow-tables", e.worker.Lease, migrate)
	}
	if err == nil && e.worker.Program != nil {
		transact.RegisterWorkflow(e.dbos, e.workflow, transact.WithWorkflowName(workflowName))
		err = transact.Launch(e.dbos)
		if err == nil {
			err = e.keepLease(ctx)
		}
	}
	if err != nil {
		return fmt.Errorf("opening the store's tables of runs: %w", err)
	}
	return nil
}

func (e *engine) Close() (err error) {
	if e.dbos != nil {
		err = transact.Shutdown(e.dbos, closeTimeout)
	}
	if e.endLease != nil {
		e.endLease()
	}
	if e.pool != nil {
		e.pool.Close()
	}
	if e.store != nil {
		err = errors.Join(err, e.store.Close())
	}
	return err
}

// verbatim is a serialiser for sessions, whose values are all JSON text already. DBOS's default would quote that text
// and then write it in base64, which is larger and cannot be read in the database.
type verbatim struct{}

func (verbatim) Name() string { return "dendron" }

func (verbatim) Encode(value any) (*string, error) {
	text, _ := value.(string)
	return &text, nil
}

func (verbatim) Decode(storedSession *string) (any, error) {
	if storedSession == nil {
		return "", nil
	}
	return *storedSession, nil
}
