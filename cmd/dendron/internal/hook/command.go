// Package hook is the command "dendron hook". It puts a coding assistant's own tools behind a package's rules and tree.
//
// The assistant starts the command once for each event. Before a call, the command takes it through the gate of the
// session's stored walk, which counts the attempt and lists the call as away. The event after the call ends it. A call
// with no such event may or may not have run, so it stays an attempt that has not succeeded.
package hook

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"path/filepath"
	"runtime/debug"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime/store/auto"
)

const (
	defaultTimeout = 20 * time.Second
	defaultTTL     = 90 * 24 * time.Hour // assistants resume a conversation after weeks

	// grace is how long work that has timed out gets to stop its back ends.
	grace = time.Second
)

type settings struct {
	dir, clientName, store, tree, params string
	timeout, ttl                         time.Duration
	printSettings                        bool

	client *client
}

// Command returns the command.
func Command() *cobra.Command {
	var s settings
	cmd := &cobra.Command{
		Use:   "hook DIR",
		Short: "Apply a package's rules to a coding assistant's own tools",
		Long: `Hook reads one event of a coding assistant on standard input, and judges the call by the package in DIR. It refuses,
asks, or has no opinion; it never approves. Tools that the package does not declare pass.

--print-settings prints what the assistant's settings need in order to run it.

If anything goes wrong before a call, the exit status is 2, which has the assistant refuse the call.`,
		Example: `  dendron hook .dendron --client claude-code --store .dendron/sessions.db --print-settings
  dendron hook ~/policy --client gemini --store ~/.dendron/sessions.db <event.json`,
		Args:        cli.Args("DIR"),
		Annotations: map[string]string{cli.FailsClosed: "yes"},
		RunE: func(cmd *cobra.Command, args []string) error {
			s.dir = args[0]
			if err := s.check(); err != nil {
				return err
			}
			if s.printSettings {
				return s.print(cmd)
			}
			return s.respond(cmd)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&s.clientName, "client", "", "the `NAME` of the assistant: "+clientNames())
	flags.StringVar(&s.store, "store", "", "keep sessions at `PATH_OR_URL`: a SQLite file or a postgres:// database")
	flags.StringVar(&s.tree, "tree", "", "the `NAME` of the tree that gates the calls (default: the package's only tree)")
	flags.StringVar(&s.params, "params", "{}", "the tree's parameters, as a `JSON` object")
	flags.DurationVar(&s.timeout, "timeout", defaultTimeout, "refuse a call that takes longer to judge; keep it below the assistant's own limit")
	flags.DurationVar(&s.ttl, "ttl", defaultTTL, "how long a session lasts after its last call")
	flags.BoolVar(&s.printSettings, "print-settings", false, "check the package, and print the hooks for the assistant's settings file")
	return cmd
}

func clientNames() string { return strings.Join(slices.Sorted(maps.Keys(clients)), ", ") }

func (s *settings) check() error {
	s.client = clients[s.clientName]
	switch {
	case s.client == nil:
		return cli.Usagef("--client must be one of %s", clientNames())
	case s.store == "" || s.store == ":memory:":
		return cli.Usagef("--store must name a file or a database, since each event is a process of its own")
	case s.timeout <= 0 || s.ttl <= 0:
		return cli.Usagef("--timeout and --ttl must be above zero")
	case auto.IsPath(s.store) && !filepath.IsAbs(s.store) && filepath.IsAbs(s.dir) && !s.printSettings:
		return cli.Usagef("--store must be an absolute path, or the assistant would get an empty one by changing its folder")
	}
	return nil
}

// verdict is the answer to an event. The zero value is no opinion.
type verdict struct{ refusal, question string }

func (s *settings) respond(cmd *cobra.Command) error {
	ctx, cancel := context.WithTimeout(cmd.Context(), s.timeout)
	defer cancel()
	defer debug.SetGCPercent(debug.SetGCPercent(800)) // the assistant is waiting, and the process ends before its garbage matters
	var v verdict
	e, err := inTime(ctx, func() (*event, error) { return s.client.readEvent(cmd.InOrStdin()) })
	if err == nil {
		v, err = inTime(ctx, func() (verdict, error) { return s.handle(ctx, e) })
	}
	if errors.Is(err, context.DeadlineExceeded) {
		err = fmt.Errorf("it had no answer within its --timeout of %v", s.timeout)
	}
	if err != nil && e != nil && !e.mayPrecedeCall() {
		// Status 2 would throw away a prompt, or tell the model that a call which has run was blocked.
		cli.PrintError(cmd, err)
		return cli.ErrReported
	}
	answer := object{}
	switch {
	case err != nil:
		answer = s.client.refuse("Dendron could not check this call, so it is refused. Tell the user: " + err.Error())
	case v.refusal != "":
		answer = s.client.refuse(v.refusal)
	case v.question != "":
		answer = s.client.ask(v.question)
	}
	return cmp.Or(err, json.NewEncoder(cmd.OutOrStdout()).Encode(answer))
}

// inTime returns soon after the context's deadline even if work does not, and turns a panic into an error.
func inTime[T any](ctx context.Context, work func() (T, error)) (none T, _ error) {
	var result T
	done := make(chan error, 1)
	go func() {
		var err error
		defer func() {
			if value := recover(); value != nil {
				err = sibling.Runtime.Panicked("the hook", value)
			}
			done <- err
		}()
		result, err = work()
	}()
	deadline, _ := ctx.Deadline()
	select {
	case err := <-done:
		return result, err
	case <-time.After(time.Until(deadline) + grace):
		return none, context.DeadlineExceeded
	}
}

func (s *settings) handle(ctx context.Context, e *event) (verdict, error) {
	if err := e.check(); err != nil {
		return verdict{}, err
	}
	p, err := s.load()
	if err != nil {
		return verdict{}, err
	}
	calls, err := s.client.callsOf(p.Runtime(), e)
	switch {
	case err != nil && e.moment == beforeCall:
		return verdict{refusal: refusalOf(e.Tool, err)}, nil
	case err != nil:
		return verdict{}, nil // it was refused for the same reason, and Cursor reports that as a failure
	case calls == nil && (e.moment != userSpeaks || p.tree == ""):
		return verdict{}, nil
	}
	session, err := s.open(ctx, p, e.Session)
	if err != nil {
		return verdict{}, err
	}
	defer session.close()
	switch e.moment {
	case beforeCall:
		return session.begin(ctx, e, calls)
	case userSpeaks:
		return verdict{}, session.updateIfBegun(ctx, sibling.Runtime.StopAwaiting)
	default:
		return verdict{}, session.end(ctx, e, calls)
	}
}
