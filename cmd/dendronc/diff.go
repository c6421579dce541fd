package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/diff"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

func diffCommand() *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "diff OLD NEW",
		Short: "Say what a change breaks, lets through the gate, or rewords",
		Long: `Diff compares two versions of a package, and sorts each change into breaking, gate-widening, wording or safe.
It exits with status 1 for the first two, and if either version does not compile. A change that it cannot show to be
safe is not called safe.

Each version is a folder, a git revision, or REVISION:PATH. A revision with no path takes the other version's.
The work tree is never changed.`,
		Example: `  dendronc diff main ./support
  dendronc diff HEAD~1:agents/support HEAD
  dendronc diff ./v1 ./v2 --json`,
		Args: cli.Args("OLD", "NEW"),
		RunE: func(cmd *cobra.Command, args []string) error {
			before, after, err := diff.Load(args[0], args[1])
			if err != nil {
				return err
			}
			changes := diff.Compare(before, after)
			if err := printReport(cmd, changes, asJSON); err != nil || !changes.Fails() {
				return err
			}
			return cli.ErrReported
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the changes as JSON")
	return cmd
}

func printReport(cmd *cobra.Command, report interface{ Text() string }, asJSON bool) error {
	if asJSON {
		return cli.PrintJSON(cmd, report)
	}
	_, err := io.WriteString(cmd.OutOrStdout(), report.Text())
	return err
}
