package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/runs"
)

func workerCommand() *cobra.Command { return runs.WorkerCommand(withHost) }
