package cli

import (
	"strings"

	"github.com/spf13/cobra"
)

// Args checks a command's arguments against their names, such as Args("DIR", "TOOL"), and names the one that is
// missing. A name in square brackets may be left out, and a last name that ends in "..." may be repeated.
func Args(names ...string) cobra.PositionalArgs {
	repeats := len(names) > 0 && strings.HasSuffix(names[len(names)-1], "...")
	return func(_ *cobra.Command, args []string) error {
		switch {
		case len(args) > len(names) && !repeats:
			return Usagef("unexpected argument %q", args[len(names)])
		case len(args) < len(names) && !strings.HasPrefix(names[len(args)], "["):
			return Usagef("missing %s", strings.TrimSuffix(names[len(args)], "..."))
		}
		return nil
	}
}
