// Package clitest runs commands in a test's own process, and checks what every program's help should have.
package clitest

import (
	"context"
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
)

// Run runs a command line with the given standard input. It returns the exit status, and both outputs as one text.
func Run(ctx context.Context, root *cobra.Command, stdin string, args ...string) (status int, output string) {
	var out strings.Builder
	root.SetContext(ctx)
	root.SetIn(strings.NewReader(stdin))
	root.SetOut(&out)
	root.SetErr(&out)
	status = cli.Run(root, args)
	return status, out.String()
}

// CheckExamples fails unless each command's help has an example, and the examples use only flags that exist.
func CheckExamples(t *testing.T, parent *cobra.Command) {
	t.Helper()
	flags := regexp.MustCompile(` --([a-z][a-z-]*)`)
	for _, cmd := range parent.Commands() {
		CheckExamples(t, cmd)
		if cmd.Runnable() && !strings.Contains(cmd.Example, cmd.CommandPath()) {
			t.Errorf("the help of %s has no example of it", cmd.CommandPath())
		}
		for line := range strings.Lines(cmd.Example) {
			_, args, _ := strings.Cut(line, cmd.CommandPath())
			for _, end := range []string{" -- ", " | ", " && "} {
				args, _, _ = strings.Cut(args, end)
			}
			for _, flag := range flags.FindAllStringSubmatch(args, -1) {
				if cmd.Flag(flag[1]) == nil {
					t.Errorf("an example of %s has the unknown flag --%s", cmd.CommandPath(), flag[1])
				}
			}
		}
	}
}
