package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// Args checks a command's arguments against their names, such as Args("DIR", "TOOL"), and names the one that is
// missing. A name in square brackets may be left out.
func Args(names ...string) cobra.PositionalArgs {
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names):
			return Usagef("unexpected argument %q", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return Usagef("missing %s", names[len(args)])
		}
		return nil
	}
}
