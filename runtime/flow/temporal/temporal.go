// Package temporal is the durable engine on Temporal, for runs that are spread over many machines.
//
// A run is a workflow that holds the scheduler, and each call is an activity. Temporal retries none of them: the
// scheduler decides what may be repeated. The workflow also writes the run's entries into its history, so that a run
// can be read and decided on with no worker. A flow's task queue is named after its fingerprint, so a run only ever
// goes to workers that have the flow as it was.
package temporal

import (
	"cmp"
	"context"
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"strings"
	"sync"
	"time"

	"go.temporal.io/sdk/activity"
	"go.temporal.io/sdk/client"
	"go.temporal.io/sdk/log"
	"go.temporal.io/sdk/worker"
	"go.temporal.io/sdk/workflow"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flow/durable"
	"github.com/dendronc/dendron/runtime/flow/internal/journal"
)

// MaxValueSize is the most bytes that an input, a call's arguments or a result may have. Temporal refuses a payload
// of twice as much.
const MaxValueSize = 1 << 20

// The names that are stored in a history.
const (
	workflowName  = "dendron.flow"
	taskName      = "dendron.task"
	completeName  = "dendron.complete"
	reportSignal  = "report"
	progressQuery = "progress"
	changesQuery  = "changes"
	wantsQuery    = "wants"
	headerMemo    = "header"
)

const connectTimeout = 10 * time.Second

type engine struct {
	worker    *journal.Worker
	client    client.Client
	namespace string
	owned     bool // the engine closes the client

	mu         sync.Mutex
	servedRuns map[string]*servedRun // by the id of a workflow's run
}

// IsURL reports whether a location is meant for Open.
func IsURL(location string) bool {
	return strings.HasPrefix(location, "temporal:") || strings.HasPrefix(location, "temporals:")
}

// Open connects to temporal://HOST[:PORT][/NAMESPACE], or with TLS to temporals://[:API_KEY@]HOST[:PORT][/NAMESPACE].
// No error holds the key.
func Open(ctx context.Context, location string, config durable.Config) (durable.Engine, error) {
	options, err := parse(location)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(ctx, connectTimeout)
	defer cancel()
	c, err := client.DialContext(ctx, options)
	if err != nil {
		return nil, fmt.Errorf("connecting to Temporal at %s: %w", options.HostPort, err)
	}
	return &engine{worker: journal.NewWorker(config, MaxValueSize), client: c, namespace: options.Namespace, owned: true}, nil
}

// New is Open for a client of the program's own, which must have the default data converter. Close leaves it open.
func New(c client.Client, namespace string, config durable.Config) durable.Engine {
	return &engine{worker: journal.NewWorker(config, MaxValueSize), client: c, namespace: namespace}
}

func parse(location string) (options client.Options, err error) {
	u, err := url.Parse(location)
	if err != nil || !IsURL(location) || u.Hostname() == "" || strings.ContainsAny(u.Path, "@") || u.RawQuery+u.Fragment != "" {
		return options, errors.New("a Temporal URL is temporal://HOST[:PORT][/NAMESPACE], or temporals://[:API_KEY@]HOST[:PORT][/NAMESPACE]")
	}
	options.HostPort = net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), "7233"))
	options.Namespace = cmp.Or(strings.Trim(u.Path, "/"), client.DefaultNamespace)
	options.Logger = log.NewStructuredLogger(slog.New(slog.DiscardHandler))
	key, _ := u.User.Password()
	key = cmp.Or(key, u.User.Username())
	switch {
	case u.Scheme == "temporals":
		options.ConnectionOptions.TLS = &tls.Config{MinVersion: tls.VersionTLS12}
	case key != "":
		return options, errors.New("an API key is sent only with TLS; begin the URL with temporals://")
	}
	if key != "" {
		options.Credentials = client.NewAPIKeyStaticCredentials(key)
	}
	return options, nil
}

func (e *engine) Close() error {
	if e.owned {
		e.client.Close()
	}
	return nil
}

// workflowID escapes, as queueOf does, because the SDK puts these names in headers, which must be ASCII.
func workflowID(run string) string { return "dendron/" + url.PathEscape(run) }

func queueOf(format int, pkg, flow, fingerprint string) string {
	return fmt.Sprintf("dendron%d/%s/%s/%s", format, url.PathEscape(pkg), url.PathEscape(flow), fingerprint)
}

func queuesOf(program *runtime.Program) (queues []string) {
	for tool := range program.AllTools() {
		if sibling.Flow(tool) == nil {
			continue
		}
		for _, format := range journal.Formats(tool) {
			queues = append(queues, queueOf(format, program.Name(), tool.Name(), sibling.Flow(tool).Fingerprint))
		}
	}
	return queues
}

// Work polls the queues of each flow of the program.
func (e *engine) Work(ctx context.Context) error {
	program := e.worker.Program
	if program == nil {
		return journal.ErrNoProgram
	}
	if err := e.worker.CheckRules(); err != nil {
		return err
	}
	ctx, fail := context.WithCancelCause(ctx)
	defer fail(nil)
	var workers []worker.Worker
	defer func() { stopAll(workers) }()
	for _, queue := range queuesOf(program) {
		w := worker.New(e.client, queue, worker.Options{
			WorkerStopTimeout:            journal.Grace,
			MaxHeartbeatThrottleInterval: e.worker.Lease / 4,
			DeadlockDetectionTimeout:     time.Minute, // observers run in the workflow
			StickyScheduleToStartTimeout: max(e.worker.Lease/4, time.Second),
			OnFatalError:                 func(err error) { fail(fatal{err}) },
		})
		w.RegisterWorkflowWithOptions(e.workflow, workflow.RegisterOptions{Name: workflowName})
		w.RegisterActivityWithOptions(e.doTask, activity.RegisterOptions{Name: taskName})
		w.RegisterActivityWithOptions(e.complete, activity.RegisterOptions{Name: completeName})
		if err := w.Start(); err != nil {
			return fmt.Errorf("starting a Temporal worker: %w", err)
		}
		workers = append(workers, w)
	}
	<-ctx.Done()
	if cause, ok := errors.AsType[fatal](context.Cause(ctx)); ok {
		return fmt.Errorf("the Temporal worker has stopped: %w", cause.error)
	}
	return nil
}

type fatal struct{ error }

// stopAll gives the workers their grace at the same time.
func stopAll(workers []worker.Worker) {
	var group sync.WaitGroup
	for _, w := range workers {
		group.Go(w.Stop)
	}
	group.Wait()
}
