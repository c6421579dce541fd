package main

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/watch"
	"github.com/dendronc/dendron/codegen"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/bridge"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

func genOnChanges(cmd *cobra.Command, dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no folder %s", dir)
	}
	ctx, stop := signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	stderr := cmd.ErrOrStderr()
	generate := func(options compiler.Options) error {
		program, err := compiler.Load(dir, options)
		if err != nil {
			return err
		}
		cli.PrintDiagnostics(stderr, program.Warnings)
		files, err := codegen.Generate(bridge.Public(program))
		if err != nil {
			return err
		}
		return writeFiles(cmd, files, dir)
	}
	return watch.Sources(ctx, dir, func(options compiler.Options) {
		err := generate(options)
		if err == nil {
			fmt.Fprintf(stderr, "%s is up to date; watching for changes\n", dir)
			return
		}
		if mistakes, ok := errors.AsType[diag.List](err); ok {
			cli.PrintDiagnostics(stderr, mistakes)
		} else {
			fmt.Fprintf(stderr, "%s: %v\n", cmd.CommandPath(), err)
		}
		fmt.Fprintf(stderr, "%s is out of date; watching for changes\n", dir)
	})
}
