package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime/hub/client"
)

func sendCommand() *cobra.Command {
	return dendenCommand(&cobra.Command{
		Use:     "send JSON",
		Short:   "Send a question, a delegation or a note to a hub",
		Example: `  dendron send '{"askUser": {"question": "Which language?", "choices": ["Go", "Rust"]}}'`,
	})
}

func statusCommand() *cobra.Command {
	return dendenCommand(&cobra.Command{
		Use:     "status",
		Short:   "Print a hub's uptime and its number of active agents",
		Example: "  DENDEN_ADDR=127.0.0.1:9700 dendron status",
	})
}

// dendenCommand leaves arguments, help and the exit status to package client, since scripts expect Den Den's.
func dendenCommand(cmd *cobra.Command) *cobra.Command {
	cmd.DisableFlagParsing = true
	cmd.SetHelpFunc(func(cmd *cobra.Command, _ []string) { fmt.Fprint(cmd.OutOrStdout(), client.Usage) })
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		if client.Main(cmd.Context(), append([]string{cmd.Name()}, args...), cmd.OutOrStdout(), cmd.ErrOrStderr()) != 0 {
			return cli.ErrReported
		}
		return nil
	}
	return cmd
}
