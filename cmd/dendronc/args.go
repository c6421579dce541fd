package main

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/textfile"
)

func argsCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "args DIR TOOL",
		Short: "Show what a tool would get from a model's arguments",
		Long: `Args reads a model's raw arguments on standard input, and repairs and checks them as a walk would. It prints
what the tool would get, or else, on standard error and with status 1, the refusal that the model would read.
TOOL is a tool's name in the source, its outside name, or the alias that a model is shown.`,
		Example: `  echo '{"query": "returns", "limit": "3"}' | dendronc args . search_help`,
		Args:    cli.Args("DIR", "TOOL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			program, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			tools := program.Runtime()
			if _, ok := tools.Tool(args[1]); !ok {
				var names []string
				for tool := range tools.AllTools() {
					names = append(names, tool.Name())
				}
				return cli.Unknown("tool", args[1], names)
			}
			raw, err := textfile.ReadFrom(cmd.InOrStdin(), check.MaxArgsSize)
			if err != nil {
				return fmt.Errorf("standard input: %w", err)
			}
			checked, err := tools.CheckArgs(args[1], []byte(raw))
			if err != nil {
				return err
			}
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", checked)
			return err
		},
	}
}
