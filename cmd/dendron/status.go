package main

import "github.com/spf13/cobra"

func statusCommand() *cobra.Command {
	return dendenCommand(&cobra.Command{
		Use:     "status",
		Short:   "Print a hub's uptime and its number of active agents",
		Example: "  DENDEN_ADDR=127.0.0.1:9700 dendron status",
	})
}
