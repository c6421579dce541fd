// Package runs holds the commands "dendron runs" and "dendron worker", which manage the stored runs of flows.
//
// Each opens the durable engine that --store names. Resume and worker run tools, so they compile the package and go
// through a host. The others only read the store or record a decision in it, and need no source.
package runs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

const storeUsage = "the `PATH_OR_URL` of the SQLite file, postgres:// database or temporal:// server that has the runs"

// Command returns dendron runs.
func Command() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "runs COMMAND",
		Short: "List, inspect, resume, decide on and delete the stored runs of flows",
		Long: `Runs manages the runs of flows that "dendron run --store" or a Go program has stored. Only resume needs the source.
A decision is acted on by the process that has the run, by a worker, or else when the run is resumed.`,
		Example: `  dendron runs list --store runs.db
  dendron runs inspect ticket-42 --store runs.db
  dendron runs approve ticket-42 5f2c09d1e7b3 --store runs.db
  dendron runs resume . ticket-42 --store runs.db`,
		RunE: cli.NeedsSubcommand,
	}
	cmd.PersistentFlags().String("store", "", storeUsage)
	cmd.AddCommand(
		listCommand(), inspectCommand(), resumeCommand(), deleteCommand(), settleCommand(),
		decideCommand(durable.Approve, "Let a call that waits for approval run", "RUN", "WAIT"),
		decideCommand(durable.Deny, "Refuse a call that waits for approval", "RUN", "WAIT"),
		decideCommand(durable.Answer, "Answer an agent's question", "RUN", "WAIT", "TEXT"),
	)
	samples := strings.NewReplacer("DIR", ".", "RUN", "ticket-42", "WAIT", "5f2c09d1e7b3", "TEXT", "'the blue one'")
	for _, sub := range cmd.Commands() {
		sub.Example = cmp.Or(sub.Example, "  dendron runs "+samples.Replace(sub.Use)+" --store runs.db")
	}
	return cmd
}

// withEngine returns a RunE that opens the engine at --store with no program, which is enough to manage runs.
func withEngine(run func(cmd *cobra.Command, engine durable.Engine, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		location, err := host.ExistingStore(cmd, "runs")
		if err != nil {
			return err
		}
		engine, err := host.OpenEngine(cmd.Context(), location, durable.Config{})
		if err != nil {
			return err
		}
		defer engine.Close()
		return run(cmd, engine, args)
	}
}

func resumeCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "resume DIR RUN", Short: "Go on with a run, and print its result as JSON", Args: cli.Args("DIR", "RUN")}
	configure := host.ProgressFlag(cmd, "auto")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		location, err := host.ExistingStore(cmd, "runs")
		if err != nil {
			return err
		}
		config, err := configure(location)
		if err != nil {
			return err
		}
		return host.With(cmd, args[0], config, func(ctx context.Context, h *host.Host) error {
			return h.WithEngine(ctx, func(engine durable.Engine) error {
				result, err := engine.Resume(ctx, args[1])
				if err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result)
				}
				return host.ExplainStop(ctx, err)
			})
		})
	}
	return cmd
}

func decideCommand(action durable.Action, short string, names ...string) *cobra.Command {
	return &cobra.Command{
		Use: string(action) + " " + strings.Join(names, " "), Short: short, Args: cli.Args(names...),
		RunE: withEngine(func(cmd *cobra.Command, engine durable.Engine, args []string) error {
			return engine.Decide(cmd.Context(), args[0], args[1], durable.Decision{Action: action, Text: strings.Join(args[2:], "")})
		}),
	}
}

func settleCommand() *cobra.Command {
	var repeat bool
	var result, reason string
	cmd := &cobra.Command{
		Use:   "settle RUN WAIT",
		Short: "Say what became of a call that was interrupted",
		Long: `Settle is for a call that was under way when its process died, and whose tool is neither readonly nor idempotent.
First find out whether it took effect; inspect shows its arguments and its idempotency key.`,
		Example: `  dendron runs settle ticket-42 5f2c09d1e7b3 --result '{"paid": true}' --store runs.db`,
		Args:    cli.Args("RUN", "WAIT"),
		RunE: withEngine(func(cmd *cobra.Command, engine durable.Engine, args []string) error {
			decision := durable.Decision{Action: durable.Succeed, Result: json.RawMessage(result)}
			switch {
			case repeat:
				decision = durable.Decision{Action: durable.Repeat}
			case cmd.Flags().Changed("failed"):
				decision = durable.Decision{Action: durable.Fail, Text: reason}
			case !json.Valid(decision.Result):
				return cli.Usagef(`--result is not JSON; write text in quotes, as in '"done"'`)
			}
			return engine.Decide(cmd.Context(), args[0], args[1], decision)
		}),
	}
	cmd.Flags().BoolVar(&repeat, "repeat", false, "make the call again, with the same idempotency key")
	cmd.Flags().StringVar(&result, "result", "", "it took effect, and this JSON is its result")
	cmd.Flags().StringVar(&reason, "failed", "", "it took no effect, and fails for this reason")
	cmd.MarkFlagsOneRequired("repeat", "result", "failed")
	cmd.MarkFlagsMutuallyExclusive("repeat", "result", "failed")
	return cmd
}

func deleteCommand() *cobra.Command {
	var force bool
	cmd := &cobra.Command{
		Use: "delete RUN", Short: "Remove a run, after which its id would start a new one", Args: cli.Args("RUN"),
		RunE: withEngine(func(cmd *cobra.Command, engine durable.Engine, args []string) error {
			if !force {
				run, err := engine.Inspect(cmd.Context(), args[0])
				if err != nil {
					return err
				}
				if run.Status != durable.Succeeded && run.Status != durable.Failed {
					return fmt.Errorf("run %q has not ended: it is %s. --force deletes it anyway", run.ID, run.Status)
				}
			}
			return engine.Delete(cmd.Context(), args[0])
		}),
	}
	cmd.Flags().BoolVar(&force, "force", false, "delete it even if it has not ended")
	return cmd
}
