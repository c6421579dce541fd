package main

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/textfile"
)

const standardInput = "<stdin>"

func fmtCommand() *cobra.Command {
	var check bool
	cmd := &cobra.Command{
		Use:   "fmt [PATH...]",
		Short: "Put .dendron files in the standard layout",
		Long: `Put .dendron files in the standard layout, in place.

A folder is searched to any depth, except for names that begin with "." or "_". The default is the current folder.
The path "-" reads standard input and prints the result. A file with a syntax error is reported and left alone.`,
		Example: `  dendronc fmt
  dendronc fmt --check tools
  dendronc fmt - < tools.dendron`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			if len(paths) > 1 && slices.Contains(paths, "-") {
				return cli.Usagef(`"-" cannot be combined with other paths`)
			}
			f := formatter{cmd: cmd, check: check}
			for _, path := range paths {
				f.path(path)
			}
			if f.failed {
				return cli.ErrReported
			}
			return nil
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; name the files that would change, and exit 1 if there are any")
	return cmd
}

// formatter goes on past a bad file, so that one run names them all.
type formatter struct {
	cmd    *cobra.Command
	check  bool
	failed bool
}

func (f *formatter) report(err error) {
	if err == nil {
		return
	}
	f.failed = true
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		cli.PrintDiagnostics(f.cmd.ErrOrStderr(), mistakes)
		return
	}
	fmt.Fprintf(f.cmd.ErrOrStderr(), "%s: %v\n", f.cmd.CommandPath(), err)
}

func (f *formatter) path(root string) {
	if root == "-" {
		f.report(f.stream())
		return
	}
	if info, err := os.Stat(root); err != nil || !info.IsDir() {
		f.report(f.file(root))
		return
	}
	// The separator makes the walk enter a folder that is named through a symbolic link.
	root += string(filepath.Separator)
	f.report(filepath.WalkDir(root, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			f.report(err)
		case entry.IsDir() && path != root && strings.ContainsAny(entry.Name()[:1], "._"):
			return fs.SkipDir
		case !entry.IsDir() && load.IsSource(entry.Name()):
			f.report(f.file(path))
		}
		return nil
	}))
}

func (f *formatter) file(path string) error {
	text, err := textfile.ReadAtMost(path, grammar.MaxFileSize)
	if err != nil {
		return err
	}
	formatted, err := f.format(path, text)
	if err != nil || f.check || string(formatted) == text {
		return err
	}
	return atomicfile.Write(path, formatted, 0o666)
}

func (f *formatter) stream() error {
	text, err := textfile.ReadFrom(f.cmd.InOrStdin(), grammar.MaxFileSize)
	if err != nil {
		return fmt.Errorf("%s: %w", standardInput, err)
	}
	formatted, err := f.format(standardInput, text)
	if err != nil || f.check {
		return err
	}
	_, err = f.cmd.OutOrStdout().Write(formatted)
	return err
}

// format returns the text in the standard layout, and under --check names it if that differs.
func (f *formatter) format(name, text string) ([]byte, error) {
	file, mistakes := grammar.Parse(&grammar.Source{Name: name, Text: text})
	if mistakes != nil {
		var list diag.List
		list.AddSyntax(mistakes)
		return nil, list.Err()
	}
	formatted := grammar.Format(file)
	if f.check && string(formatted) != text {
		f.failed = true
		fmt.Fprintln(f.cmd.OutOrStdout(), name)
	}
	return formatted, nil
}
