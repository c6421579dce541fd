package main

import (
	"io"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/lsp"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

func lspCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "lsp",
		Short:   "Run the language server",
		Long:    "Lsp speaks the Language Server Protocol on standard input and output. An editor starts it.",
		Example: `  go tool dendronc lsp`,
		Args:    cli.Args(),
		RunE: func(cmd *cobra.Command, _ []string) error {
			return lsp.Serve(cmd.Context(), struct {
				io.ReadCloser
				io.Writer
			}{io.NopCloser(cmd.InOrStdin()), cmd.OutOrStdout()})
		},
	}
	cmd.Flags().Bool("stdio", true, "accepted because many editors pass it; there is no other transport")
	return cmd
}
