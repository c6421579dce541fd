package serve

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/sessions"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/store"
	"github.com/dendronc/dendron/runtime/store/auto"
)

// SessionsCommand returns dendron sessions.
func SessionsCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "sessions COMMAND",
		Short: "List, inspect, settle and end the sessions in a store",
		Long: `Sessions manages the sessions that a gateway or a hook keeps in a store, also while they are in use.
SESSION is a session's name, or its id as list and the audit log give it.`,
		Example: `  dendron sessions list --store gateway.db
  dendron sessions inspect ./desk chat-42 --store gateway.db
  dendron sessions settle ./desk chat-42 refund --store gateway.db
  dendron sessions end chat-42 --store gateway.db`,
		RunE: cli.NeedsSubcommand,
	}
	cmd.PersistentFlags().String("store", "", "the `PATH_OR_URL` of the SQLite file or postgres:// database that has the sessions")
	cmd.PersistentFlags().String("caller", "", "consider only the sessions of the caller with this `ID`")
	cmd.PersistentFlags().String("key", "", "consider only the session with this `KEY`, where several have one name")
	cmd.AddCommand(listCommand(), inspectCommand(), settleCommand(), endCommand())
	samples := strings.NewReplacer("DIR", "./desk", "SESSION", "chat-42", "TOOL", "refund")
	for _, sub := range cmd.Commands() {
		sub.Example = "  dendron sessions " + samples.Replace(sub.Use) + " --store gateway.db"
	}
	return cmd
}

// listed is a session as the commands show it.
type listed struct {
	ID          string `json:"id"`
	Name        string `json:"name"`
	Caller      string `json:"caller,omitempty"`
	Package     string `json:"package"`
	Tree        string `json:"tree,omitempty"`
	Key         string `json:"key"`
	IdleSeconds int64  `json:"idle_seconds"`

	record sessions.Session
}

// operator is one command's view of a store.
type operator struct {
	cmd   *cobra.Command
	store store.Store
}

func withStore(run func(ctx context.Context, o operator, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		location, err := host.ExistingStore(cmd, "sessions")
		if err != nil {
			return err
		}
		kept, err := auto.Open(cmd.Context(), location)
		if err != nil {
			return err
		}
		defer kept.Close()
		return run(cmd.Context(), operator{cmd, kept}, args)
	}
}

// walks returns the stored walks. The program may be nil for a command that reads none of them.
func (o operator) walks(program *runtime.Program, ttl time.Duration) *store.Walks {
	runsNothing := runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) { return nil, errors.ErrUnsupported })
	return store.NewWalks(o.store, program, runsNothing, store.WalksConfig{TTL: ttl})
}

// list returns the sessions that the flags and wanted pick, the latest to be used first.
func (o operator) list(ctx context.Context, wanted func(sessions.Session) bool) ([]listed, error) {
	caller, key := o.cmd.Flag("caller").Value.String(), o.cmd.Flag("key").Value.String()
	all := []listed{}
	for s, err := range sessions.List(ctx, o.store) {
		if err != nil {
			return nil, err
		}
		if caller != "" && s.Caller != caller || key != "" && s.Key != key || !wanted(s) {
			continue
		}
		idle, err := o.walks(nil, 0).Idle(ctx, s.Walk)
		if errors.Is(err, store.ErrNoWalk) {
			continue
		}
		if err != nil {
			return nil, err
		}
		all = append(all, listed{s.ID(), s.Name, s.Caller, s.Package, s.Tree, s.Key, int64(idle.Seconds()), s})
	}
	slices.SortStableFunc(all, func(a, b listed) int { return int(a.IdleSeconds - b.IdleSeconds) })
	return all, nil
}

// find returns the one session with a name or an id. If program is not nil, the session must be of that package.
func (o operator) find(ctx context.Context, name string, program *runtime.Program) (listed, error) {
	found, err := o.list(ctx, func(s sessions.Session) bool {
		return (s.Name == name || s.ID() == name) && (program == nil || s.Package == program.Name())
	})
	switch {
	case err != nil:
		return listed{}, err
	case len(found) == 0 && program != nil:
		return listed{}, fmt.Errorf("the store has no session %q of package %s", name, program.Name())
	case len(found) == 0:
		return listed{}, fmt.Errorf("the store has no session %q", name)
	case len(found) > 1:
		var choices strings.Builder
		for _, s := range found {
			fmt.Fprintf(&choices, "\n  --key %s   %s %s", s.Key, s.served(), texts.Printable(s.Caller))
		}
		return listed{}, cli.Usagef("several sessions have that name, so add one of:%s", &choices)
	}
	return found[0], nil
}

func (s listed) served() string { return strings.TrimSuffix(s.Package+"."+s.Tree, ".") }

func (s listed) idle() time.Duration { return time.Duration(s.IdleSeconds) * time.Second }

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the sessions, the latest to be used first", Args: cli.Args()}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = withStore(func(ctx context.Context, o operator, _ []string) error {
		all, err := o.list(ctx, func(sessions.Session) bool { return true })
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, all)
		}
		table := tabwriter.NewWriter(cmd.OutOrStdout(), 0, 0, 2, ' ', 0)
		fmt.Fprintln(table, "ID\tNAME\tCALLER\tSERVES\tIDLE")
		for _, s := range all {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%v\n", s.ID, texts.Printable(s.Name), texts.Printable(s.Caller), s.served(), s.idle())
		}
		return table.Flush()
	})
	return cmd
}

// inspected is where a session stands. It holds no arguments or results, but for the keys in Unsettled.
type inspected struct {
	listed
	Step         string   `json:"step,omitempty"`
	Calls        int      `json:"calls"` // in the current task
	Running      string   `json:"running,omitempty"`
	Offered      []string `json:"offered"`
	MayFinish    bool     `json:"may_finish"`
	Unsettled    []string `json:"unsettled"`
	Restrictions []string `json:"restrictions"` // that starting over would forget
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "inspect DIR SESSION", Short: "Show where a session stands, and what it bars", Args: cli.Args("DIR", "SESSION")}
	asJSON := cmd.Flags().Bool("json", false, "print JSON")
	cmd.RunE = withSession(func(ctx context.Context, walks *store.Walks, s listed, _ []string) error {
		shown := inspected{listed: s, Offered: []string{}}
		err := walks.View(ctx, s.record.Walk, func(walk *runtime.Walk) {
			shown.Step, shown.Calls, shown.MayFinish = walk.Step(), walk.Attempts(), walk.MayFinish()
			shown.Unsettled = append([]string{}, walk.Unsettled()...)
			shown.Restrictions = append([]string{}, sibling.Runtime.StandingOf(walk).Restrictions...)
			if call := walk.Running(); call != nil {
				shown.Running = call.Tool().Name()
			}
			for _, tool := range walk.Offered() {
				shown.Offered = append(shown.Offered, tool.Name())
			}
		})
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, shown)
		}
		return shown.print(cmd.OutOrStdout())
	})
	return cmd
}

func (s inspected) print(out io.Writer) error {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	row := func(label string, values ...string) {
		for _, value := range values {
			if value != "" {
				fmt.Fprintf(table, "%s\t%s\n", label, texts.Printable(value))
			}
		}
	}
	row("session", s.Name)
	row("id", s.ID)
	row("caller", s.Caller)
	row("serves", s.served())
	row("idle", s.idle().String())
	row("calls", fmt.Sprint(s.Calls))
	row("step", s.Step)
	row("running", s.Running)
	row("offered", strings.Join(s.Offered, ", "))
	row("unsettled", s.Unsettled...)
	row("restriction", s.Restrictions...)
	return table.Flush()
}

// withSession is for a command whose arguments begin with DIR and SESSION.
func withSession(run func(ctx context.Context, walks *store.Walks, s listed, rest []string) error) func(*cobra.Command, []string) error {
	return withStore(func(ctx context.Context, o operator, args []string) error {
		program, err := cli.Load(o.cmd, args[0])
		if err != nil {
			return err
		}
		s, err := o.find(ctx, args[1], program.Runtime())
		if err != nil {
			return err
		}
		return run(ctx, o.walks(program.Runtime(), s.record.TTL), s, args[2:])
	})
}

func settleCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "settle DIR SESSION TOOL",
		Short: "Let a tool be tried again after a call whose outcome is unknown",
		Long: `Settle lifts the bar on a tool whose call was cut short. First find out that trying again is safe.
TOOL is a tool's name, or one "unsettled" line of inspect.`,
		Args: cli.Args("DIR", "SESSION", "TOOL"),
		RunE: withSession(func(ctx context.Context, walks *store.Walks, s listed, rest []string) error {
			var before, after []string
			err := walks.Update(ctx, s.record.Walk, func(walk *runtime.Walk) {
				before = walk.Unsettled()
				walk.Settle(rest[0])
				after = walk.Unsettled()
			})
			switch {
			case err != nil || len(after) < len(before):
				return err
			case len(before) == 0:
				return errors.New("the session has nothing to settle")
			}
			return fmt.Errorf("%s is not barred; these are: %s", rest[0], texts.Printable(strings.Join(before, ", ")))
		}),
	}
}

func endCommand() *cobra.Command {
	return &cobra.Command{
		Use: "end SESSION", Short: "End a session, which forgets all that it has done", Args: cli.Args("SESSION"),
		RunE: withStore(func(ctx context.Context, o operator, args []string) error {
			s, err := o.find(ctx, args[0], nil)
			if err != nil {
				return err
			}
			return sessions.End(ctx, o.store, o.walks(nil, 0), s.record)
		}),
	}
}
