package main

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/folders"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/compiler/diag"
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
The path "-" reads standard input and prints the result. A file with a syntax error is reported and left alone.` + patternHelp,
		Example: `  dendronc fmt
  dendronc fmt --check ./...
  dendronc fmt - < tools.dendron`,
		RunE: func(cmd *cobra.Command, paths []string) error {
			if len(paths) == 0 {
				paths = []string{"."}
			}
			if len(paths) > 1 && slices.Contains(paths, "-") {
				return cli.Usagef(`"-" cannot be combined with other paths`)
			}
			f := formatter{batch: newBatch(cmd), check: check}
			for _, path := range paths {
				f.path(path)
			}
			return f.result()
		},
	}
	cmd.Flags().BoolVar(&check, "check", false, "write nothing; name the files that would change, and exit 1 if there are any")
	return cmd
}

type formatter struct {
	*batch
	check bool
}

func (f *formatter) path(path string) {
	var files []string
	var err error
	switch {
	case path == "-":
		err = f.stream()
	case folders.IsPattern(path):
		files, err = folders.MatchSources(path)
	case folders.Exists(path):
		files, err = folders.SourcesBelow(path, folders.IsHidden)
	default:
		err = f.file(path)
	}
	f.report(err)
	for _, file := range files {
		f.report(f.file(file))
	}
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
	file, err := diag.Parse(name, text)
	if err != nil {
		return nil, err
	}
	formatted := grammar.Format(file)
	if f.check && string(formatted) != text {
		f.failed = true
		fmt.Fprintln(f.cmd.OutOrStdout(), name)
	}
	return formatted, nil
}
