// Dendron runs .dendron programs with no Go code, and does the work that needs a model.
//
// Run "dendron help" for its commands, or see docs/commands.md.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/runtime/sandbox"
)

func main() {
	sandbox.Main()
	os.Exit(cli.Run(rootCommand(), os.Args[1:]))
}

func rootCommand() *cobra.Command {
	commands := []*cobra.Command{
		// One command on each line, in the order of their names.
		embedCommand(),
		examplesCommand(),
		generateCommand(),
		hubCommand(),
		playCommand(),
		runCommand(),
		runsCommand(),
		searchCommand(),
		sendCommand(),
		serveCommand(),
		statusCommand(),
		workerCommand(),
	}
	return cli.Root("dendron", `Dendron runs .dendron programs with no Go code, and does the work that needs a model. The compiler is dendronc.

Exit status: 0 fine, 1 a finding or a failure, 2 wrong usage.`, commands...)
}
