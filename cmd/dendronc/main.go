// Dendronc is the Dendron compiler. It checks a folder of .dendron files and turns it into a Go package.
//
// Each file here holds one command's flags, help and output. The work is done by the compiler's own packages and by
// those under internal, and package cli turns a command's error into a message and an exit status.
//
// Run "dendronc help" for its commands, or see docs/commands.md.
package main

import (
	"os"

	"github.com/spf13/cobra"

	_ "github.com/dendronc/dendron/cmd/dendronc/internal/headstart" // for its init
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/searchcmd"
)

func main() {
	os.Exit(cli.Run(rootCommand(), os.Args[1:]))
}

func rootCommand() *cobra.Command {
	commands := []*cobra.Command{
		// One command on each line, in the order of their names.
		argsCommand(),
		checkCommand(),
		diffCommand(),
		fmtCommand(),
		genCommand(),
		graphCommand(),
		importCommand(),
		initCommand(),
		lspCommand(),
		planCommand(),
		replayCommand(),
		schemaCommand(),
		searchcmd.New("dendronc", nil),
		statsCommand(),
		testCommand(),
	}
	return cli.Root("dendronc", `Dendronc compiles the tools of LLM agents, and the trees that order them, from .dendron files to Go.

Exit status: 0 fine, 1 a finding or a failure, 2 wrong usage.`, commands...)
}
