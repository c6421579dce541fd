package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/runs"
)

func runsCommand() *cobra.Command { return runs.Command(withHost) }
