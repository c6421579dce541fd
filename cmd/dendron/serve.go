package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/serve"
)

func serveCommand() *cobra.Command { return serve.Command() }
