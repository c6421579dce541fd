package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler/bridge"
)

func genCommand() *cobra.Command {
	var check, keepWatching bool
	cmd := &cobra.Command{
		Use:   "gen DIR",
		Short: "Write the Go package for a folder of .dendron files",
		Long: `Gen compiles the .dendron files in DIR and writes their Go package beside them.

It leaves unchanged files untouched, removes and names those that it wrote earlier and no longer needs, and never
replaces or removes a file that it did not write. If the source has a mistake, it writes nothing.

With --watch it does so again whenever a source changes, in DIR or in a package that it imports, until interrupted.`,
		Example: `  dendronc gen .
  dendronc gen ./support --check
  dendronc gen . --watch

  //go:generate go tool dendronc gen .`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			dir := args[0]
			if keepWatching && check {
				return cli.Usagef("--watch and --check cannot be used together")
			} else if keepWatching {
				return genOnChanges(cmd, dir)
			}
			program, err := cli.Load(cmd, dir)
			if err != nil {
				return err
			}
			files, err := codegen.Generate(bridge.Public(program))
			if err != nil {
				return err
			}
			if !check {
				return writeFiles(cmd, files, dir)
			}
			differences, err := files.Compare(dir)
			for _, d := range differences {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", d.Path, d.State)
			}
			if err == nil && len(differences) > 0 {
				return fmt.Errorf("the generated code is out of date; run `dendronc gen %s`", dir)
			}
			return err
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; name each stale, missing or surplus file, and exit 1 if there is one")
	cmd.Flags().BoolVar(&keepWatching, "watch", false, "keep running, and generate again after each change")
	return cmd
}

// writeFiles makes dir hold the files, and names each one that it removes.
func writeFiles(cmd *cobra.Command, files codegen.Files, dir string) error {
	differences, err := files.Compare(dir)
	if err != nil {
		return err
	}
	if err := files.Mend(differences); err != nil {
		return err
	}
	for _, d := range differences {
		if d.State == codegen.Surplus {
			fmt.Fprintf(cmd.OutOrStdout(), "removed %s, which is no longer needed\n", d.Path)
		}
	}
	return nil
}
