package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/folders"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/watch"
	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
)

func genCommand() *cobra.Command {
	var check, keepWatching bool
	cmd := &cobra.Command{
		Use:   "gen DIR...",
		Short: "Write the Go package for a folder of .dendron files",
		Long: `Gen compiles the .dendron files in each DIR and writes their Go package beside them.

It leaves unchanged files untouched, removes and names those that it wrote earlier and no longer needs, and never
replaces or removes a file that it did not write. If the source has a mistake, it writes nothing.

With --watch it does so again whenever a source changes, in one DIR or in a package that it imports, until interrupted.` + patternHelp,
		Example: `  dendronc gen .
  dendronc gen ./... --check
  dendronc gen . --watch

  //go:generate go tool dendronc gen .`,
		Args: cli.Args("DIR..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case keepWatching && check:
				return cli.Usagef("--watch and --check cannot be used together")
			case keepWatching && !isOneFolder(args):
				return cli.Usagef("--watch takes one folder")
			case keepWatching:
				return genOnChanges(cmd, args[0])
			}
			b := newBatch(cmd)
			b.forEachPackage(args, func(dir string) error {
				files, err := generate(b, dir, compiler.Options{})
				if err != nil {
					return err
				}
				if check {
					return checkFiles(cmd, files, dir)
				}
				return writeFiles(cmd, files, dir)
			})
			return b.result()
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; name each stale, missing or surplus file, and exit 1 if there is one")
	cmd.Flags().BoolVar(&keepWatching, "watch", false, "keep running, and generate again after each change")
	return cmd
}

func genOnChanges(cmd *cobra.Command, dir string) error {
	if !folders.Exists(dir) {
		return fmt.Errorf("there is no folder %s", dir)
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	return watch.Sources(ctx, dir, func(options compiler.Options) {
		b := newBatch(cmd)
		files, err := generate(b, dir, options)
		if err == nil {
			err = writeFiles(cmd, files, dir)
		}
		state := "up to date"
		if err != nil {
			b.report(err)
			state = "out of date"
		}
		cmd.PrintErrf("%s is %s; watching for changes\n", dir, state)
	})
}

func generate(b *batch, dir string, options compiler.Options) (codegen.Files, error) {
	program, err := b.load(dir, options)
	if err != nil {
		return nil, err
	}
	return codegen.Generate(bridge.Public(program))
}

// checkFiles names each way in which dir differs from the files, and fails if there is one.
func checkFiles(cmd *cobra.Command, files codegen.Files, dir string) error {
	differences, err := files.Compare(dir)
	for _, d := range differences {
		fmt.Fprintf(cmd.OutOrStdout(), "%s: %s\n", d.Path, d.State)
	}
	if err == nil && len(differences) > 0 {
		return fmt.Errorf("the generated code is out of date; run `dendronc gen %s`", dir)
	}
	return err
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
