// Dendronc is the Dendron compiler. It checks a folder of .dendron files and turns it into a Go package.
//
// Run "dendronc help" for its commands, or see docs/commands.md.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/internal/cli"
)

func main() { os.Exit(cli.Run(rootCommand(), os.Args[1:])) }

func rootCommand() *cobra.Command {
	commands := []*cobra.Command{
		// One command on each line, in the order of their names.
		argsCommand(),
		checkCommand(),
		fmtCommand(),
		genCommand(),
		importCommand(),
		initCommand(),
		schemaCommand(),
		searchCommand(),
		testCommand(),
	}
	return cli.Root("dendronc", `Dendronc compiles the tools of LLM agents, and the trees that order them, from .dendron files to Go.

Exit status: 0 fine, 1 a finding or a failure, 2 wrong usage.`, commands...)
}
