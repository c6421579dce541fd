package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/searchcmd"
	"github.com/dendronc/dendron/runtime"
)

func searchCommand() *cobra.Command {
	var endpoint embeddingEndpoint
	cmd := searchcmd.New("dendron", func(model string) (runtime.Embedder, error) { return endpoint.connect(model) })
	cmd.Short = "Rank the tools of a package by words and by meaning"
	cmd.Long += `

Unlike "dendronc search", this also has the model behind "dendron embed" embed the request. If that fails, it says so
and goes on with words alone.`
	endpoint.addFlag(cmd)
	return cmd
}
