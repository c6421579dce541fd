package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/flowgen"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/learn"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/model/all"
	"github.com/dendronc/dendron/runtime/sandbox"
	"github.com/dendronc/dendron/runtime/toolgen"
)

func generateCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:   "generate COMMAND",
		Short: "Have a model write a flow or a tool",
		Long:  "Generate has a model write a flow or a tool, and sends its mistakes back to it until every check passes.",
		Example: `  dendron generate flow . "refund an order if it arrived broken"
  dendron generate tool . "check an IBAN"`,
		RunE: cli.NeedsSubcommand,
	}
	cmd.AddCommand(generateFlowCommand(), generateToolCommand(), generateCallCommand())
	return cmd
}

// modelFlags holds the flags that choose the model that writes, and limit its drafts.
type modelFlags struct {
	name   string
	rounds int
}

func (a *modelFlags) addFlags(cmd *cobra.Command) {
	cmd.Flags().StringVar(&a.name, "model", "", "the model that writes it, as `PROVIDER/NAME`; $MODEL by default")
	cmd.Flags().IntVar(&a.rounds, "rounds", flowgen.DefaultRounds, "the most drafts that it may write")
}

func (a *modelFlags) open(ctx context.Context) (model.Model, error) {
	if a.rounds < 1 {
		return nil, cli.Usagef("--rounds must be at least 1")
	}
	return openModel(ctx, a.name)
}

// openModel opens the model that --model names, or else the variable MODEL.
func openModel(ctx context.Context, flag string) (model.Model, error) {
	name := cmp.Or(flag, os.Getenv("MODEL"))
	if name == "" {
		return nil, cli.Usagef("name a model with --model or the variable MODEL")
	}
	return all.Open(ctx, name)
}

func generateFlowCommand() *cobra.Command {
	var (
		config              flowgen.Config
		writer              modelFlags
		input, params, from string
		run                 bool
	)
	cmd := &cobra.Command{
		Use:   "flow DIR [GOAL]",
		Short: "Write a flow for a goal, and print it or run it",
		Long: `Flow prints a checked flow that calls only the tools of --tree, or of --allow, in an order that the tree allows.
With --run it prints the flow on standard error, runs it in a walk of the tree, and prints its result as JSON.
With --from it checks a flow that was printed earlier, and needs no goal and no model.`,
		Example: `  dendron generate flow . "refund an order if it arrived broken" --tree orders > refund.flow
  dendron generate flow . --from refund.flow --tree orders --run --params '{"store": "ShopEase"}' --input '{"id": "ORD-1"}'`,
		Args: func(cmd *cobra.Command, args []string) error {
			if from != "" {
				return cli.Args("DIR")(cmd, args)
			}
			return cli.Args("DIR", "GOAL")(cmd, args)
		},
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if config.Tree == "" && config.Allow == nil {
				return cli.Usagef("say what the flow may call, with --tree or --allow")
			}
			if run || input != "" {
				config.Input, err = readInput(cmp.Or(input, "{}"), cmd.InOrStdin())
				if err != nil {
					return err
				}
			}
			return host.With(cmd, args[0], host.Config{RunsNothing: !run}, func(ctx context.Context, h *host.Host) (err error) {
				config.Program, config.Rounds = h.Program.Runtime(), writer.rounds
				if err := cli.CheckTree(config.Program, config.Tree); err != nil {
					return err
				}
				var walk *runtime.Walk
				if run { // wrong parameters should fail before the model is paid for
					walk, err = config.Program.Start(config.Tree, json.RawMessage(params), h.Runner(), runtime.WithApprover(h.Approver()))
					if err != nil {
						return fmt.Errorf("--params: %w", err)
					}
				}
				flow, err := writeFlow(ctx, config, &writer, from, args[len(args)-1])
				if err != nil {
					return err
				}
				if !run {
					_, err = fmt.Fprint(cmd.OutOrStdout(), flow.Source())
					return err
				}
				cmd.PrintErr(flow.Source())
				result, err := flow.Run(ctx, walk, config.Input)
				if err == nil {
					_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result)
				}
				return err
			})
		},
	}
	writer.addFlags(cmd)
	flags := cmd.Flags()
	flags.StringVar(&config.Tree, "tree", "", "keep the rules of tree `T`")
	flags.StringSliceVar(&config.Allow, "allow", nil, "call only these `TOOLS`")
	flags.StringVar(&from, "from", "", "take the flow from `FILE`, not from a model")
	flags.BoolVar(&run, "run", false, "run the flow")
	flags.StringVar(&input, "input", "", "the flow's arguments as a JSON object, or - to read them from standard input")
	flags.StringVar(&params, "params", "{}", "the tree's parameters as a JSON object")
	return cmd
}

func writeFlow(ctx context.Context, config flowgen.Config, writer *modelFlags, file, goal string) (flow *flowgen.Flow, err error) {
	if file != "" {
		source, err := textfile.ReadAtMost(file, grammar.MaxFileSize)
		if err != nil {
			return nil, err
		}
		return flowgen.Check(config, source)
	}
	config.Model, err = writer.open(ctx)
	if err != nil {
		return nil, err
	}
	return flowgen.Generate(ctx, config, goal)
}

// withLearner gives cmd a RunE that compiles DIR together with the tools that were generated for it earlier, and
// then calls run with the command's second argument.
func withLearner(cmd *cobra.Command, run func(config toolgen.Config, argument string) error) *cobra.Command {
	file := cmd.Flags().String("learned", "", "the `FILE` that keeps generated tools; DIR/learned.json by default")
	cmd.RunE = func(cmd *cobra.Command, args []string) error {
		box, err := sandbox.New(sandbox.Limits{})
		if err != nil {
			return err
		}
		defer box.Close()
		kept := learn.Config{File: cmp.Or(*file, filepath.Join(args[0], host.LearnedFile)), Interpret: toolgen.Interpreter(box)}
		learner, err := learn.CompileDir(cmd.Context(), args[0], kept)
		if err != nil {
			return err
		}
		return run(toolgen.Config{Sandbox: box, Learner: learner}, args[1])
	}
	return cmd
}

func generateToolCommand() *cobra.Command {
	var writer modelFlags
	cmd := &cobra.Command{
		Use:   "tool DIR DESCRIPTION",
		Short: "Write a tool in Starlark, test it, and keep it",
		Long: `Tool has a model write a declaration, Starlark and tests. It keeps and prints them once the schema, a smoke call and the
tests have passed. The code only ever runs in the sandbox, which needs Linux.`,
		Example: `  dendron generate tool . "check an IBAN" --model anthropic/claude-sonnet-5-5`,
		Args:    cli.Args("DIR", "DESCRIPTION"),
	}
	writer.addFlags(cmd)
	return withLearner(cmd, func(config toolgen.Config, description string) (err error) {
		config.Model, err = writer.open(cmd.Context())
		if err != nil {
			return err
		}
		config.Rounds = writer.rounds
		tool, err := toolgen.Generate(cmd.Context(), config, description)
		if err == nil {
			_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n%s\n%s", tool.Declaration, tool.Code, tool.Tests)
		}
		return err
	})
}

func generateCallCommand() *cobra.Command {
	cmd := &cobra.Command{
		Use:     "call DIR TOOL",
		Short:   "Call a generated tool, and print its result as JSON",
		Long:    "Call runs a tool that generate tool has kept, in the sandbox.",
		Example: `  dendron generate call . check_iban --input '{"iban": "DE89370400440532013000"}'`,
		Args:    cli.Args("DIR", "TOOL"),
	}
	input := cmd.Flags().String("input", "{}", "the arguments as a JSON object, or - to read them from standard input")
	return withLearner(cmd, func(config toolgen.Config, name string) error {
		program := config.Learner.Program()
		var generated []string
		for i := range program.Tools {
			if program.Tools[i].Func != nil {
				generated = append(generated, program.Tools[i].Name)
			}
		}
		if !slices.Contains(generated, name) {
			return cli.Unknown("generated tool", name, generated)
		}
		args, err := readInput(*input, cmd.InOrStdin())
		if err != nil {
			return err
		}
		result, err := callGenerated(cmd.Context(), program, name, args)
		if err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
		_, err = fmt.Fprintln(cmd.OutOrStdout(), result)
		return err
	})
}

// callGenerated takes one call through the gate, since a rule can name a generated tool by a pattern.
func callGenerated(ctx context.Context, program *runtime.Program, name string, args []byte) (jsonv.Value, error) {
	noOther := runtime.RunnerFunc(func(_ context.Context, tool runtime.Tool, _ json.RawMessage) (any, error) {
		return nil, fmt.Errorf("this command runs only generated tools, and not %s", tool)
	})
	var approver runtime.Approver
	if console := host.Terminal(); console != nil {
		approver = console.Approve
	}
	walk, err := program.Start("", nil, noOther, runtime.WithApprover(approver))
	if err != nil {
		return "", err
	}
	result, err := walk.Call(ctx, name, args)
	switch failure, failed := errors.AsType[*runtime.CallError](err); {
	case failed:
		return "", failure.Cause // its own text is for a model
	case result.JSON:
		return jsonv.Value(result.Text), err
	}
	return jsonv.Text(result.Text), err
}
