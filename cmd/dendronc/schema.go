package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/schemafile"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

type schemaFlags struct {
	provider, tree, golden string
	update                 bool
}

func schemaCommand() *cobra.Command {
	var flags schemaFlags
	cmd := &cobra.Command{
		Use:   "schema DIR --provider P",
		Short: "Print a provider's tool definitions, or compare them with golden files",
		Long: `Schema prints the package's tools as a JSON array of one provider's tool definitions.

With --golden it compares them with PROVIDER.json, or PROVIDER.TREE.json, in that folder. It names each changed,
missing or surplus tool or file, and then exits with status 1. There, no --provider means every provider.`,
		Example: `  dendronc schema . --provider anthropic
  dendronc schema . --provider openai --tree orders
  dendronc schema . --golden testdata/schemas --update
  dendronc schema . --golden testdata/schemas`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error { return flags.run(cmd, args[0]) },
	}
	cmd.Flags().StringVar(&flags.provider, "provider", "", "the `P` to write for: "+strings.Join(cli.ProviderNames(), ", "))
	cmd.Flags().StringVar(&flags.tree, "tree", "", "only the tools of tree `T`, less the arguments that it pins")
	cmd.Flags().StringVar(&flags.golden, "golden", "", "compare with the golden files in `DIR`")
	cmd.Flags().BoolVar(&flags.update, "update", false, "with --golden, bring the files up to date")
	return cmd
}

func (f schemaFlags) run(cmd *cobra.Command, dir string) error {
	providers, err := f.providers()
	if err != nil {
		return err
	}
	program, err := cli.Load(cmd, dir)
	if err != nil {
		return err
	}
	if err := cli.CheckTree(program.Runtime(), f.tree); err != nil {
		return err
	}

	goldens := schemafile.Folder{Dir: f.golden, Trees: program.Runtime().TreeNames(), Update: f.update}
	differ := false
	for _, provider := range providers {
		list, err := f.definitions(program.Runtime(), provider)
		if err != nil {
			return err
		}
		if f.golden == "" {
			_, err := cmd.OutOrStdout().Write(schemafile.Indent(list))
			return err
		}
		findings, err := goldens.Check(provider.String(), f.tree, list)
		if err != nil {
			return err
		}
		for _, finding := range findings {
			if f.update {
				fmt.Fprint(cmd.OutOrStdout(), "updated ")
			}
			fmt.Fprintln(cmd.OutOrStdout(), finding)
			differ = true
		}
	}
	if differ && !f.update {
		return errors.New("the golden files differ from the source; if that is meant, run this again with --update")
	}
	return nil
}

func (f schemaFlags) providers() ([]runtime.Provider, error) {
	switch {
	case f.update && f.golden == "":
		return nil, cli.Usagef("--update needs --golden DIR")
	case f.provider == "" && f.golden == "":
		return nil, cli.Usagef("missing --provider, which is one of %s", strings.Join(cli.ProviderNames(), ", "))
	case f.provider == "":
		return runtime.Providers(), nil
	}
	provider, err := runtime.ParseProvider(f.provider)
	if err != nil {
		return nil, cli.Usagef("%w", err)
	}
	return []runtime.Provider{provider}, nil
}

func (f schemaFlags) definitions(program *runtime.Program, provider runtime.Provider) (jsonv.Value, error) {
	definitions, err := program.TreeDefinitions(f.tree, provider)
	items := lists.Map(definitions, func(definition runtime.Definition) jsonv.Value { return jsonv.Value(definition) })
	return jsonv.List(items...), err
}
