package main

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/scaffold"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

func initCommand() *cobra.Command {
	options := scaffold.Options{Release: cli.Release}
	cmd := &cobra.Command{
		Use:   "init DIR",
		Short: "Start a project, or add Dendron to a Go module",
		Long: `Init adds Dendron to the Go module that holds DIR, with this compiler as a tool, and starts a module if there is none.
If DIR has no sources yet, it also writes a sample that "go generate" and "go run ." take from there.

A released dendronc writes a plain requirement. One that was built from source copies that source to third_party/dendron,
so that the project builds on any machine. Run init again with --clone to refresh the copy.`,
		Example: `  dendronc init shop && cd shop && go generate && go run .
  dendronc init .
  dendronc init . --clone ../dendron`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			report, err := scaffold.Create(args[0], options)
			printChanges(cmd.OutOrStdout(), report)
			if err != nil {
				return err
			}
			printNextSteps(cmd.OutOrStdout(), args[0], report)
			return nil
		},
	}
	cmd.Flags().StringVar(&options.Clone, "clone", "", "copy Dendron from the clone or unpacked archive in `DIR`, in place of any that the module has")
	return cmd
}

func printChanges(out io.Writer, report scaffold.Report) {
	if report.Copied != "" {
		fmt.Fprintf(out, "copied Dendron to %s; commit it with the project\n", report.Copied)
	}
	for _, path := range report.Changed {
		fmt.Fprintln(out, "added Dendron to", path)
	}
	for _, requirement := range report.Raised {
		fmt.Fprintln(out, "raised", requirement)
	}
	for _, path := range report.Created {
		fmt.Fprintln(out, "created", path)
	}
}

func printNextSteps(out io.Writer, dir string, report scaffold.Report) {
	steps := []string{"go generate", "go run ."}
	if !report.HasSample {
		steps = []string{
			"go tool dendronc gen FOLDER    # compiles a folder of .dendron files to Go",
			"go tool dendronc init FOLDER   # writes a sample into a new folder",
		}
	}
	fmt.Fprintf(out, "\nNext, in %s:\n", filepath.Clean(dir)+string(filepath.Separator))
	for _, step := range slices.Concat(report.First, steps) {
		fmt.Fprintln(out, " ", step)
	}
}
