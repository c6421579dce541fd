package main

import (
	"encoding/json"
	"errors"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/runtime/table"
)

func checkCommand() *cobra.Command {
	var asJSON, reviewSearch bool
	cmd := &cobra.Command{
		Use:   "check DIR",
		Short: "Report every mistake in a package",
		Long: `Check compiles the package in DIR and what it imports, and writes no file. It prints nothing if all is well.
The exit status is 1 if there is an error; warnings alone leave it 0.`,
		Example: `  dendronc check .
  dendronc check ./support --json`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			found, err := diagnose(args[0], reviewSearch)
			if err != nil {
				return err
			}
			if asJSON {
				encoder := json.NewEncoder(cmd.OutOrStdout())
				encoder.SetEscapeHTML(false)
				encoder.SetIndent("", "  ")
				err = encoder.Encode(found.Sorted())
			} else {
				cli.PrintDiagnostics(cmd.ErrOrStderr(), found)
			}
			if err == nil && found.HasErrors() {
				return cli.ErrReported
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the diagnostics on standard output, as a JSON array")
	cmd.Flags().BoolVar(&reviewSearch, "search", false, "also warn of tools that are hard to tell apart, and of examples that find another tool")
	return cmd
}

// diagnose returns all that "gen" would report. Its error is for a folder that cannot be read.
func diagnose(dir string, reviewSearch bool) (diag.List, error) {
	program, err := compiler.Load(dir, compiler.Options{})
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		return mistakes, nil
	}
	if err != nil {
		return nil, err
	}
	found := slices.Concat(program.Warnings, codegen.Check(bridge.Public(program)))
	if reviewSearch {
		found = append(found, index.Review(program.Tools, program.Tables.Sections.Section(table.Search))...)
	}
	return found, nil
}
