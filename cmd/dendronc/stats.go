package main

import (
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/stats"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime"
)

func statsCommand() *cobra.Command {
	var tree, providerName string
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "stats DIR",
		Short: "Count the tokens of each tool and each step",
		Long: `Stats counts the tokens of each tool at each level of detail, and of the most that a tree can offer after each
step. It sets them against the flat list of every tool. Counts are by OpenAI's o200k_base, and need no network.`,
		Example: `  dendronc stats .
  dendronc stats . --tree orders --provider anthropic --json`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			provider, err := runtime.ParseProvider(providerName)
			if err != nil {
				return cli.Usagef("%w", err)
			}
			program, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			if err := cli.CheckTree(program.Runtime(), tree); err != nil {
				return err
			}
			report, err := stats.Count(program, tree, provider)
			if err != nil {
				return err
			}
			return printReport(cmd, report, asJSON)
		},
	}
	cmd.Flags().StringVar(&tree, "tree", "", "only tree `T` and its tools")
	cmd.Flags().StringVar(&providerName, "provider", "openai", "count the definitions for `P`: "+strings.Join(cli.ProviderNames(), ", "))
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the counts as JSON")
	return cmd
}
