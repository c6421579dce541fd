package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/runtime"
)

// Unknown returns the error for a name on the command line that the package lacks, such as a "tool" or a "tree".
func Unknown(kind, name string, known []string) error {
	const maxListed = 10
	hint := ""
	if nearest, ok := nearmiss.Nearest(name, slices.Values(known)); ok {
		hint = fmt.Sprintf("; did you mean %q?", nearest)
	} else if len(known) == 0 {
		hint = "; the package has none"
	} else if len(known) <= maxListed {
		hint = "; the package has " + strings.Join(known, ", ")
	}
	return fmt.Errorf("unknown %s %q%s", kind, name, hint)
}

// CheckTree returns an error unless the name is empty or is that of one of the program's trees.
func CheckTree(program *runtime.Program, name string) error {
	if names := program.TreeNames(); name != "" && !slices.Contains(names, name) {
		return Unknown("tree", name, names)
	}
	return nil
}

// NeedsSubcommand is the RunE of a command that only groups others, and so runs only if none of them was named.
func NeedsSubcommand(cmd *cobra.Command, args []string) error {
	names := lists.Map(cmd.Commands(), (*cobra.Command).Name)
	if len(args) == 0 {
		return Usagef("name a command: %s", strings.Join(names, ", "))
	}
	if nearest, ok := nearmiss.Nearest(args[0], slices.Values(names)); ok {
		return Usagef("unknown command %q; did you mean %q?", args[0], nearest)
	}
	return Usagef("unknown command %q; the commands are %s", args[0], strings.Join(names, ", "))
}
