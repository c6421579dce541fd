package main

import (
	"errors"
	"io"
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
		Use:   "check DIR...",
		Short: "Report every mistake in a package",
		Long: `Check compiles the package in each DIR and what it imports, and writes no file. For one folder it prints nothing
if all is well. The exit status is 1 if there is an error; warnings alone leave it 0.` + patternHelp,
		Example: `  dendronc check .
  dendronc check ./...
  dendronc check ./support --json`,
		Args: cli.Args("DIR..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			b := newBatch(cmd)
			show := b.printDiagnostics
			var collected []diag.List // one for each folder that could be read
			if asJSON {
				b.verdicts = io.Discard
				show = func(found diag.List) { collected = append(collected, found) }
			}
			b.forEachPackage(args, func(dir string) error {
				found, err := diagnose(dir, reviewSearch)
				if err != nil {
					return err
				}
				show(found)
				if found.HasErrors() {
					return cli.ErrReported
				}
				return nil
			})
			if len(collected) > 0 {
				b.report(cli.PrintJSON(cmd, slices.Concat(collected...).Sorted()))
			}
			return b.result()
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
