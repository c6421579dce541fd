// Package clitest checks what every program's commands should have.
package clitest

import (
	"regexp"
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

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
