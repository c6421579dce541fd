package cli

import (
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/homepath"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
)

// addCompletion derives shell completion from the names in each command's usage line and flags, such as DIR and
// --tree. It leaves alone what already has a completion of its own.
func addCompletion(cmd *cobra.Command) {
	for _, sub := range cmd.Commands() {
		addCompletion(sub)
	}
	if cmd.ValidArgsFunction == nil && cmd.Runnable() {
		cmd.ValidArgsFunction = completeArgument
	}
	cmd.Flags().VisitAll(func(flag *pflag.Flag) {
		var complete cobra.CompletionFunc
		switch value, _ := pflag.UnquoteUsage(flag); {
		case flag.Name == "provider":
			complete = cobra.FixedCompletions(ProviderNames(), cobra.ShellCompDirectiveNoFileComp)
		case flag.Name == "tree":
			complete = fromPackage(treeNames)
		case flag.Name == "tag":
			complete = fromPackage(tagNames)
		case value == "DIR":
			complete = cobra.FixedCompletions(nil, cobra.ShellCompDirectiveFilterDirs)
		default:
			return
		}
		_ = cmd.RegisterFlagCompletionFunc(flag.Name, complete) // it fails only for a flag that has its own
	})
}

func completeArgument(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
	switch argumentName(cmd.Use, len(args)) {
	case "DIR", "OLD", "NEW":
		return nil, cobra.ShellCompDirectiveFilterDirs
	case "TOOL", "NAME":
		return fromPackage(toolNames)(cmd, args, prefix)
	case "", "QUERY":
		return nil, cobra.ShellCompDirectiveNoFileComp
	}
	return nil, cobra.ShellCompDirectiveDefault
}

// argumentName returns the name in a usage line of the argument at an index, or "" if there is none.
func argumentName(use string, index int) string {
	for i, name := range strings.Fields(use)[1:] {
		name = strings.Trim(name, "[]")
		if strings.HasPrefix(name, "-") {
			break
		} else if i == index || strings.HasSuffix(name, "...") {
			return strings.TrimSuffix(name, "...")
		}
	}
	return ""
}

// ProviderNames returns the values that --provider takes.
func ProviderNames() []string {
	return lists.Map(runtime.Providers(), runtime.Provider.String)
}

// fromPackage completes names from the folder that is the first argument, even if its sources have mistakes.
func fromPackage(names func(*cobra.Command, *compiler.Program) []string) cobra.CompletionFunc {
	return func(cmd *cobra.Command, args []string, prefix string) ([]string, cobra.ShellCompDirective) {
		dir, err := homepath.Expand(append(slices.Clone(args), ".")[0])
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		program, _, err := compiler.Analyze(dir, compiler.Options{})
		if err != nil {
			return nil, cobra.ShellCompDirectiveNoFileComp
		}
		// Shells expand what they are given, and a tag can be any text.
		unfit := func(name string) bool {
			return !strings.HasPrefix(name, prefix) || name != plaintext.Line(name) || strings.ContainsAny(name, " $`\\\"'<>()|&;*?[]{}~!#")
		}
		return slices.Compact(slices.Sorted(slices.Values(slices.DeleteFunc(names(cmd, program), unfit)))), cobra.ShellCompDirectiveNoFileComp
	}
}

func treeNames(cmd *cobra.Command, p *compiler.Program) []string {
	names := p.Runtime().TreeNames()
	for _, tool := range p.Package.Tools {
		if tool.Flow != nil && strings.Contains(cmd.Flag("tree").Usage, "flow") {
			names = append(names, tool.Name)
		}
	}
	return names
}

func toolNames(_ *cobra.Command, p *compiler.Program) []string {
	return lists.Map(p.Tools, func(tool *ir.Tool) string { return tool.Name })
}

func tagNames(_ *cobra.Command, p *compiler.Program) []string {
	return lists.FlatMap(p.Tools, func(tool *ir.Tool) []string { return tool.Tags })
}
