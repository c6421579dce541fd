package cli

import (
	"errors"
	"slices"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/dendronc/dendron/internal/homepath"
)

// pathNames are what usage texts call the arguments and the values of flags that can be paths.
var pathNames = []string{"DIR", "FILE", "PATH", "PATH_OR_URL", "SOURCE", "OLD", "NEW"}

// expandPaths expands "~" in a command's flags, and in its arguments in place. MCP clients start a program with no
// shell to do that, and shells themselves leave --store=~/r.db alone.
func expandPaths(cmd *cobra.Command, args []string) error {
	var errs []error
	expand := func(path string) string {
		expanded, err := homepath.Expand(path)
		errs = append(errs, err)
		return expanded
	}
	for i, arg := range args {
		if slices.Contains(pathNames, argumentName(cmd.Use, i)) {
			args[i] = expand(arg)
		}
	}
	cmd.Flags().Visit(func(flag *pflag.Flag) {
		name, _ := pflag.UnquoteUsage(flag)
		if slices.Contains(pathNames, name) {
			err := flag.Value.Set(expand(flag.Value.String()))
			errs = append(errs, err)
		}
	})
	return errors.Join(errs...)
}
