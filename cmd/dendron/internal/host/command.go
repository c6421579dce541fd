package host

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
)

// With compiles the package in dir, and calls use with a host for it and with a context that Ctrl-C ends.
func With(cmd *cobra.Command, dir string, config Config, use func(context.Context, *Host) error) error {
	program, err := cli.Load(cmd, dir)
	if err != nil {
		return err
	}
	ctx, stop := cli.Interruptible(cmd)
	defer stop()
	config.Console = Terminal()
	config.Warn = func(message string) { cmd.PrintErrln("warning:", message) }
	h, err := Open(ctx, program, config)
	if err != nil {
		return err
	}
	defer h.Close()
	return use(ctx, h)
}

// ProgressFlag adds --progress to a command. Once the flags are parsed, the function that it returns gives the
// config of a host that shows that progress, and keeps its runs at a location.
func ProgressFlag(cmd *cobra.Command, defaultFormat string) func(location string) (Config, error) {
	format := cmd.Flags().String("progress", defaultFormat, "how a flow's events go to standard error: auto, text, json or none")
	return func(location string) (Config, error) {
		events, err := Progress(*format, cmd.ErrOrStderr())
		if err != nil {
			return Config{}, cli.Usagef("--progress: %v", err)
		}
		return Config{Events: events}.KeepingRuns(location), nil
	}
}
