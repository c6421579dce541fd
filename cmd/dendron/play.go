package main

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/dendron/internal/play"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
)

func playCommand() *cobra.Command {
	return play.Command(func(ctx context.Context, program *compiler.Program) (runtime.Runner, func() error, error) {
		h, err := host.Open(ctx, program, host.Config{Console: host.Terminal()})
		if err != nil {
			return nil, nil, err
		}
		return h.Runner(), h.Close, nil
	})
}
