// Dendron runs .dendron programs with no Go code, and does the work that needs a model.
//
// It is apart from dendronc because it links the providers' SDKs, the databases and the durable engines. A command
// that runs tools compiles the package in memory, and opens a host for it: see internal/host.
//
// Run "dendron help" for its commands, or see docs/commands.md.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/hook"
	"github.com/dendronc/dendron/cmd/dendron/internal/login"
	"github.com/dendronc/dendron/cmd/dendron/internal/runs"
	"github.com/dendronc/dendron/cmd/dendron/internal/serve"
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
		hook.Command(),
		hubCommand(),
		login.Command(),
		login.LogoutCommand(),
		playCommand(),
		runCommand(),
		runs.Command(),
		searchCommand(),
		sendCommand(),
		serve.Command(),
		serve.SessionsCommand(),
		statusCommand(),
		runs.WorkerCommand(),
	}
	return cli.Root("dendron", `Dendron runs .dendron programs with no Go code, and does the work that needs a model. The compiler is dendronc.

Exit status: 0 fine, 1 a finding or a failure, 2 wrong usage.`, commands...)
}
