package main

import (
	"context"
	"crypto/rand"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime/jsonv"
)

func runCommand() *cobra.Command {
	var (
		job                  host.Job
		input, answer, store string
		approve, deny        bool
	)
	cmd := &cobra.Command{
		Use:   "run DIR NAME",
		Short: "Run a tool, an agent or a flow, and print its result as JSON",
		Long: `Run runs one tool, agent or flow of the package in DIR. Tools need a via line, since there is no Go code.
A flow shows its progress on standard error if that is a terminal.

Approvals and questions are asked at the terminal. With no terminal, a call that needs approval is refused, unless the
run has a store: it then pauses, and --approve, --deny or --answer goes on. A stored run also outlasts a crash.
The same --id resumes it or prints its result, and repeats no finished call. "dendron runs" manages stored flows.`,
		Example: `  MODEL=anthropic/claude-sonnet-5-5 dendron run . assistant --input '{"message": "Where is ORD-1?"}'
  dendron run . assistant --input '{"message": "Refund ORD-1"}' --store runs.db --id ticket-42
  dendron run . assistant --store runs.db --id ticket-42 --approve --for 5f2c09d1e7b34a6c8d90ab12`,
		Args: cli.Args("DIR", "NAME"),
	}
	configure := host.ProgressFlag(cmd, "auto")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if job.ID != "" && store == "" {
			return cli.Usagef("--id names a run in a store, so it needs --store")
		}
		config, err := configure(store)
		if err != nil {
			return err
		}
		job.Name = args[1]
		if approve || deny {
			job.Approved = &approve
		}
		if cmd.Flags().Changed("answer") {
			job.Answer = &answer
		}
		job.NoInput = !cmd.Flags().Changed("input")
		job.Input, err = readInput(input, cmd.InOrStdin())
		if err != nil {
			return err
		}
		return host.With(cmd, args[0], config, func(ctx context.Context, h *host.Host) error { return runJob(ctx, cmd, h, job) })
	}
	flags := cmd.Flags()
	flags.StringVar(&input, "input", "{}", "the arguments as a JSON object, or - to read them from standard input")
	flags.StringVar(&store, "store", "", "keep the run at `PATH_OR_URL`: a SQLite file, a postgres:// database or, for a flow, a temporal:// server")
	flags.StringVar(&job.ID, "id", "", "the run's name in the store; one is made up if there is none")
	flags.BoolVar(&approve, "approve", false, "approve the call that is waiting, or that of the tool NAME")
	flags.BoolVar(&deny, "deny", false, "deny the call that is waiting")
	flags.StringVar(&answer, "answer", "", "answer the question that is waiting")
	flags.StringVar(&job.For, "for", "", "the id of what is waiting, as printed when the run paused")
	cmd.MarkFlagsMutuallyExclusive("approve", "deny", "answer")
	return cmd
}

func readInput(input string, stdin io.Reader) ([]byte, error) {
	if input == "-" {
		text, err := textfile.ReadFrom(stdin, check.MaxArgsSize)
		if err != nil {
			return nil, fmt.Errorf("reading the input: %w", err)
		}
		input = text
	}
	value, err := jsonv.Parse([]byte(input))
	if err != nil {
		return nil, cli.Usagef("--input is not JSON: %v", err)
	}
	return []byte(value), nil
}

func runJob(ctx context.Context, cmd *cobra.Command, h *host.Host, job host.Job) error {
	if h.KeepsRuns() && job.ID == "" {
		job.ID = strings.ToLower(rand.Text())
		cmd.PrintErrln("this run has --id", job.ID)
	}

	result, err := h.Run(ctx, job)
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result)
	return err
}
