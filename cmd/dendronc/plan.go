package main

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/plan"
)

func planCommand() *cobra.Command {
	var options plan.Options
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "plan DIR GOAL",
		Short: "List the calls that lead to a goal, with no model",
		Long: `Plan finds the tool that fits a goal in plain words, and the calls that must come before it: those that a tree
asks for, and those whose results give its inputs. It runs nothing. A package with one tree is planned in that tree.`,
		Example: `  dendronc plan . "refund a broken kettle" --have order_id
  dendronc plan . "merge the change" --tree change --json`,
		Args: cli.Args("DIR", "GOAL"),
		RunE: func(cmd *cobra.Command, args []string) error {
			if options.Depth < 1 || options.MaxSteps < 1 {
				return cli.Usagef("--depth and --max-steps must be at least 1")
			}
			program, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			if err := chooseTree(cmd, program.Runtime(), &options.Tree); err != nil {
				return err
			}
			made, err := plan.Make(program.Runtime(), args[1], options)
			if err != nil {
				return err
			}
			return printReport(cmd, made, asJSON)
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.Tree, "tree", "", `follow tree `+"`T`"+`, or none if it is ""`)
	flags.StringSliceVar(&options.Have, "have", nil, "the `NAMES` of inputs that you have")
	flags.IntVar(&options.Depth, "depth", 3, "trace an input through at most `N` tools")
	flags.IntVar(&options.MaxSteps, "max-steps", 12, "plan at most `N` calls")
	flags.BoolVar(&asJSON, "json", false, "print the plan as JSON")
	return cmd
}

// chooseTree checks the value of --tree. Where that is not given, it takes a package's only tree.
func chooseTree(cmd *cobra.Command, program *runtime.Program, tree *string) error {
	switch names := program.TreeNames(); {
	case cmd.Flags().Changed("tree"):
		return cli.CheckTree(program, *tree)
	case len(names) == 1:
		*tree = names[0]
	case len(names) > 1:
		cmd.PrintErrf("note: this %s follows no tree; choose one with --tree\n", cmd.Name())
	}
	return nil
}
