// Package cli holds what the commands of dendronc and dendron share: exit statuses, the report of an error, checks of
// arguments, and loading a package.
//
// A command's RunE returns nil for status 0, an error from Usagef for status 2, and any other error for status 1.
// Run prints the error, so a command does not. Results go to cmd.OutOrStdout.
//
// The names in a usage line have a meaning. An argument or a flag's value that is called DIR or FILE, for instance,
// has "~" expanded before the command runs, and the shell completes it as a path.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/internal/compiler/diag"
)

const (
	statusFine      = 0
	statusFailure   = 1
	statusUsage     = 2
	statusUndecided = 3
)

// ErrReported ends a command with status 1 and no message, for a finding that the command has already printed.
var ErrReported = errors.New("already reported")

// ErrUndecided ends a command with status 3 and no message. It has found nothing, but could not look at everything.
var ErrUndecided = errors.New("undecided")

// FailsClosed is an annotation for a command whose caller would go on after status 1. Every error but ErrReported then
// gives status 2.
const FailsClosed = "fails closed"

type usageError struct{ error }

// Usagef returns an error for a command line that makes no sense.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// Root returns a program's top command.
func Root(name, description string, commands ...*cobra.Command) *cobra.Command {
	root := &cobra.Command{Use: name, Long: description, Version: version(), SilenceErrors: true, SilenceUsage: true}
	root.AddCommand(commands...)
	addCompletion(root)
	return root
}

// Run runs the command that args name, reports its error, and returns the exit status.
func Run(root *cobra.Command, args []string) int {
	if len(args) == 0 {
		fmt.Fprintf(root.ErrOrStderr(), "%s\n\n%s", root.Long, root.UsageString())
		return statusUsage
	}
	// Cobra's own errors have no type. They are the ones that come before a command starts.
	started := false
	onStart(root, func() { started = true })
	root.SetArgs(args)
	cmd, err := root.ExecuteC()

	stderr := root.ErrOrStderr()
	switch {
	case err == nil:
		return statusFine
	case errors.Is(err, ErrUndecided):
		return statusUndecided
	case !started || errors.As(err, new(usageError)):
		fmt.Fprintf(stderr, "%s: %v\n", cmd.CommandPath(), err)
		if cmd.Runnable() {
			fmt.Fprintf(stderr, "usage: %s\n", cmd.UseLine())
		}
		fmt.Fprintf(stderr, "Run '%s --help' for more.\n", cmd.CommandPath())
		return statusUsage
	}
	PrintError(cmd, err)
	if cmd.Annotations[FailsClosed] != "" && !errors.Is(err, ErrReported) {
		return statusUsage
	}
	return statusFailure
}

// PrintError reports a failure on standard error: as diagnostics if it is those, and otherwise after the command's name.
func PrintError(cmd *cobra.Command, err error) {
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		PrintDiagnostics(cmd.ErrOrStderr(), mistakes)
	} else if !errors.Is(err, ErrReported) {
		cmd.PrintErrf("%s: %v\n", cmd.CommandPath(), err)
	}
}

// PrintJSON writes a value to standard output as one indented document.
func PrintJSON(cmd *cobra.Command, value any) error {
	encoder := json.NewEncoder(cmd.OutOrStdout())
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(value)
}

// Interruptible returns a context that Ctrl-C or SIGTERM ends, so that a command can clean up before it exits.
func Interruptible(cmd *cobra.Command) (context.Context, context.CancelFunc) {
	return signal.NotifyContext(cmd.Context(), os.Interrupt, syscall.SIGTERM)
}

// onStart has cmd and its subcommands call start, and expand the paths that they were given, before they run.
func onStart(cmd *cobra.Command, start func()) {
	if run := cmd.RunE; run != nil {
		cmd.RunE = func(cmd *cobra.Command, args []string) error {
			start()
			if err := expandPaths(cmd, args); err != nil {
				return err
			}
			return run(cmd, args)
		}
	}
	for _, sub := range cmd.Commands() {
		onStart(sub, start)
	}
}

// PrintDiagnostics writes diagnostics in the order of their places, in color if w is a terminal.
func PrintDiagnostics(w io.Writer, list diag.List) {
	list = list.Sorted()
	if wantsColor(w) {
		fmt.Fprint(w, list.ColorText())
	} else {
		fmt.Fprint(w, list.Text())
	}
}

func wantsColor(w io.Writer) bool {
	file, ok := w.(*os.File)
	if term := os.Getenv("TERM"); !ok || term == "" || term == "dumb" || os.Getenv("NO_COLOR") != "" {
		return false
	}
	info, err := file.Stat()
	return err == nil && info.Mode()&os.ModeCharDevice != 0
}
