package main

import (
	"errors"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/graph"
)

func graphCommand() *cobra.Command {
	var name, format string
	cmd := &cobra.Command{
		Use:   "graph DIR",
		Short: "Draw a package's trees, flows and rules",
		Long:  "Graph draws the trees, flows and rules in DIR, with their conditions and guards, for the terminal, Mermaid or Graphviz.",
		Example: `  dendronc graph .
  dendronc graph . --tree orders --format mermaid
  dendronc graph . --format dot | dot -Tsvg -o trees.svg`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			draw := map[string]func(...*graph.Graph) string{"tree": graph.Terminal, "mermaid": graph.Mermaid, "dot": graph.DOT}[format]
			if draw == nil {
				return cli.Usagef("unknown format %q; the formats are tree, mermaid, dot", format)
			}
			program, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			var names []string
			graphs := slices.DeleteFunc(graph.All(program), func(g *graph.Graph) bool {
				if g.Name != "" && !slices.Contains(names, g.Name) {
					names = append(names, g.Name)
				}
				return name != "" && g.Name != "" && g.Name != name
			})
			if name != "" && !slices.Contains(names, name) {
				return cli.Unknown("tree or flow", name, names)
			} else if len(graphs) == 0 {
				return errors.New("the package has no tree, flow or rule to draw")
			}
			_, err = io.WriteString(cmd.OutOrStdout(), draw(graphs...))
			return err
		},
	}
	cmd.Flags().StringVar(&name, "tree", "", "draw only the tree or flow `T`")
	cmd.Flags().StringVar(&format, "format", "tree", "the `FORMAT`: tree, mermaid or dot")
	cobra.CheckErr(cmd.RegisterFlagCompletionFunc("format", cobra.FixedCompletions([]string{"tree", "mermaid", "dot"}, cobra.ShellCompDirectiveNoFileComp)))
	return cmd
}
