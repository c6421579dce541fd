package host

import (
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime/flow/temporal"
	"github.com/dendronc/dendron/runtime/store/auto"
)

// ExistingStore returns a command's --store, and keeps a mistyped path from becoming an empty store.
// What is the things that the command looks for there.
func ExistingStore(cmd *cobra.Command, what string) (string, error) {
	location, err := cmd.Flags().GetString("store")
	switch {
	case location == "" || location == ":memory:":
		return "", cli.Usagef("say where the %s are with --store PATH_OR_URL", what)
	case auto.IsPath(location) && !temporal.IsURL(location):
		_, err = os.Stat(location)
		if errors.Is(err, os.ErrNotExist) {
			err = fmt.Errorf("there is no store at %s", location)
		}
	}
	return location, err
}
