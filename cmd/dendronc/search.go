package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/searchcmd"
)

func searchCommand() *cobra.Command { return searchcmd.New("dendronc", nil) }
