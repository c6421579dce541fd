package runs

import (
	"cmp"
	"fmt"
	"io"
	"text/tabwriter"
	"time"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/flow/durable"
)

// maxCellLength is how many characters of a step's result a table shows.
const maxCellLength = 80

func listCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "list", Short: "List the runs, oldest first", Args: cli.Args()}
	asJSON := cmd.Flags().Bool("json", false, "print a JSON array")
	cmd.RunE = withEngine(func(cmd *cobra.Command, engine durable.Engine, _ []string) error {
		runs, err := engine.List(cmd.Context())
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, append([]durable.Run{}, runs...))
		}
		table := newTable(cmd.OutOrStdout())
		fmt.Fprintln(table, "RUN\tFLOW\tSTATUS\tBEGAN")
		for _, run := range runs {
			fmt.Fprintf(table, "%s\t%s.%s\t%s\t%s\n", texts.Printable(run.ID), run.Package, run.Flow, run.Status, run.Began.Format(time.RFC3339))
		}
		return table.Flush()
	})
	return cmd
}

func inspectCommand() *cobra.Command {
	cmd := &cobra.Command{Use: "inspect RUN", Short: "Show a run's steps, and what it waits for", Args: cli.Args("RUN")}
	asJSON := cmd.Flags().Bool("json", false, "print JSON, with every result in full")
	cmd.RunE = withEngine(func(cmd *cobra.Command, engine durable.Engine, args []string) error {
		run, err := engine.Inspect(cmd.Context(), args[0])
		switch {
		case err != nil:
			return err
		case *asJSON:
			return cli.PrintJSON(cmd, run)
		}
		return printRun(cmd.OutOrStdout(), run)
	})
	return cmd
}

func printRun(out io.Writer, run *durable.Run) error {
	table := newTable(out)
	for _, row := range [][2]string{
		{"run", run.ID}, {"flow", run.Package + "." + run.Flow}, {"status", string(run.Status)}, {"began", run.Began.Format(time.RFC3339)},
		{"input", string(run.Input)}, {"result", string(run.Result)}, {"error", run.Error},
	} {
		if row[1] != "" {
			fmt.Fprintf(table, "%s\t%s\n", row[0], texts.Printable(row[1]))
		}
	}
	if len(run.Steps) > 0 {
		fmt.Fprintln(table, "\nSTEP\tTOOL\tSTATE\tRESULT")
	}
	for _, step := range run.Steps {
		text := cmp.Or(step.Error, string(step.Result), "-")
		if utf8.RuneCountInString(text) > maxCellLength {
			text = fmt.Sprintf("%.*s…", maxCellLength, text)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", texts.Printable(step.Key), texts.Printable(cmp.Or(step.Tool, "-")), step.State, texts.Printable(text))
	}
	err := table.Flush()
	if err == nil && len(run.Waiting) > 0 {
		_, err = fmt.Fprint(out, "\nIt waits for:\n", host.WaitsText(run.ID, run.Waiting))
	}
	return err
}

func newTable(out io.Writer) *tabwriter.Writer { return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0) }
