package main

import (
	"fmt"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/scaffold"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

func initCommand() *cobra.Command {
	var clone string
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a small working project",
		Long: `Init writes a project that "go generate" and "go run ." take from there: a .dendron file with a tree and a test,
a main.go with its handlers, a go.mod that has this compiler as a tool, and a .gitattributes line that keeps git from
converting the generated tables. It overwrites no file.

Inside a Go module it writes no new go.mod, but adds the tool to the one that is there.`,
		Example: `  dendronc init shop && cd shop && go generate && go run .`,
		Args:    cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := scaffold.Create(args[0], clone)
			out := cmd.OutOrStdout()
			for _, path := range report.Changed {
				fmt.Fprintln(out, "added Dendron to", path)
			}
			for _, path := range report.Created {
				fmt.Fprintln(out, "created", path)
			}
			if err != nil {
				return err
			}
			fmt.Fprintf(out, "\nNext, in %s:\n", filepath.Clean(args[0])+string(filepath.Separator))
			for _, command := range slices.Concat(report.First, []string{"go generate", "go run ."}) {
				fmt.Fprintln(out, " ", command)
			}
			return nil
		},
	}
	cmd.Flags().StringVar(&clone, "clone", "", "build the project against the clone of Dendron in `DIR`, not this program's own source")
	return cmd
}
