package cli

import (
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/internal/compiler"
)

// Load compiles the package in dir and prints its warnings. A command returns the error as it is.
func Load(cmd *cobra.Command, dir string) (*compiler.Program, error) {
	program, err := compiler.Load(dir, compiler.Options{})
	if err != nil {
		return nil, err
	}
	PrintDiagnostics(cmd.ErrOrStderr(), program.Warnings)
	return program, nil
}
