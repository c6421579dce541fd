package main

import (
	"errors"
	"fmt"
	"io"
	"path/filepath"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/folders"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
)

// patternHelp ends the help of each command that takes patterns.
const patternHelp = `

DIR/... stands for every package in DIR and below it. As in the go command, it leaves out folders that begin with
"." or "_", testdata, vendor, and other Go modules.`

// A batch is one run of a command over packages or files. It goes on past each failure, so that the run names them all.
type batch struct {
	cmd      *cobra.Command
	verdicts io.Writer       // gets a line for each package, unless the command names just one folder
	printed  map[string]bool // diagnostics, since those of an imported package come again with each importer
	failed   bool
}

func newBatch(cmd *cobra.Command) *batch {
	return &batch{cmd: cmd, verdicts: cmd.OutOrStdout(), printed: map[string]bool{}}
}

func isOneFolder(args []string) bool { return len(args) == 1 && !folders.IsPattern(args[0]) }

// forEachPackage calls run once for each package that the folders and patterns name, and reports its error.
func (b *batch) forEachPackage(args []string, run func(dir string) error) {
	done := map[string]bool{}
	for _, arg := range args {
		dirs, err := folders.MatchPackages(arg)
		b.report(err)
		for _, dir := range dirs {
			absolute, err := filepath.Abs(dir)
			if done[absolute] && err == nil {
				continue
			}
			done[absolute] = true
			verdict := "ok"
			if err := run(dir); err != nil {
				b.report(err)
				verdict = "failed"
			}
			if !isOneFolder(args) {
				fmt.Fprintf(b.verdicts, "%s: %s\n", dir, verdict)
			}
		}
	}
}

// load compiles a package and prints its warnings.
func (b *batch) load(dir string, options compiler.Options) (*compiler.Program, error) {
	program, err := compiler.Load(dir, options)
	if err == nil {
		b.printDiagnostics(program.Warnings)
	}
	return program, err
}

// report prints an error, if there is one, and makes the batch fail.
func (b *batch) report(err error) {
	if err == nil {
		return
	}
	b.failed = true
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		b.printDiagnostics(mistakes)
	} else {
		cli.PrintError(b.cmd, err)
	}
}

func (b *batch) printDiagnostics(list diag.List) {
	var unprinted diag.List
	for _, d := range list {
		key := fmt.Sprint(d.Span, d.Code, d.Message)
		if !b.printed[key] {
			b.printed[key] = true
			unprinted = append(unprinted, d)
		}
	}
	cli.PrintDiagnostics(b.cmd.ErrOrStderr(), unprinted)
}

// result is what the command returns at the end.
func (b *batch) result() error {
	if b.failed {
		return cli.ErrReported
	}
	return nil
}
