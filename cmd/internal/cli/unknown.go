package cli

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/nearmiss"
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
