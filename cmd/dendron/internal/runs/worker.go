package runs

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

// WorkerCommand returns dendron worker.
func WorkerCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "worker DIR",
		Short: "Work on the stored runs of a package's flows until stopped",
		Long: `Worker serves the flows of the package in DIR. On Temporal, workers do all the work of "dendron run", on any number
of machines. On SQLite or PostgreSQL, a worker takes over the runs whose process has died and those that get a decision.

It asks nothing at the terminal: approvals and questions wait for "dendron runs".`,
		Example: `  dendron worker . --store temporal://localhost:7233/default
  dendron worker . --store postgres://localhost/shop`,
		Args: cli.Args("DIR"),
	}
	location := cmd.Flags().String("store", "", storeUsage)
	configure := host.ProgressFlag(cmd, "none")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if *location == "" || *location == ":memory:" {
			return cli.Usagef("say where the runs are with --store PATH_OR_URL")
		}
		config, err := configure(*location)
		if err != nil {
			return err
		}
		config.Unattended = true
		return host.With(cmd, args[0], config, func(ctx context.Context, h *host.Host) error { return work(ctx, cmd, h) })
	}
	return cmd
}

func work(ctx context.Context, cmd *cobra.Command, h *host.Host) error {
	var flows []string
	for tool := range h.Program.Runtime().AllTools() {
		if sibling.Flow(tool) != nil {
			flows = append(flows, tool.Name())
		}
	}
	if flows == nil {
		return fmt.Errorf("package %s has no flow", h.Program.Runtime().Name())
	}
	return h.WithEngine(ctx, func(engine durable.Engine) error {
		cmd.PrintErrln("working on the runs of", strings.Join(flows, ", "))
		return engine.Work(ctx)
	})
}
