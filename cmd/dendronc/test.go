package main

import (
	"fmt"
	"io"
	"regexp"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/cmd/internal/plaintext"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/treetest"
)

func testCommand() *cobra.Command {
	var pattern string
	var listUncovered bool
	cmd := &cobra.Command{
		Use:   "test DIR...",
		Short: "Run a package's test blocks",
		Long: `Test runs the test blocks of the package in each DIR on the real gate, with no model and no Go code.
A failure shows the walk so far. The last lines count the tests, the branches that they took, and the
clauses of rules that they saw refuse.` + patternHelp,
		Example: `  dendronc test .
  dendronc test ./...
  dendronc test . --run refund --cover`,
		Args: cli.Args("DIR..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			match, err := regexp.Compile(pattern)
			if err != nil {
				return cli.Usagef("--run: %v", err)
			}
			b := newBatch(cmd)
			matched := false
			b.forEachPackage(args, func(dir string) error {
				program, err := b.load(dir, compiler.Options{})
				if err != nil {
					return err
				}
				report := treetest.Run(program, match.MatchString)
				if pattern != "" && len(report.Results) == 0 {
					return nil // the tests that are wanted may be in another package
				}
				matched = true
				printTestReport(cmd.OutOrStdout(), report, listUncovered)
				return report.Failures().Err()
			})
			if !matched && !b.failed {
				return fmt.Errorf("no test's name matches %q", pattern)
			}
			return b.result()
		},
	}
	cmd.Flags().StringVar(&pattern, "run", "", "run only the tests whose names match this `regexp`")
	cmd.Flags().BoolVar(&listUncovered, "cover", false, "list the branches that no test takes, and the clauses that none sees refuse")
	return cmd
}

func printTestReport(w io.Writer, report *treetest.Report, listUncovered bool) {
	for _, result := range report.Results {
		status := "ok  "
		if result.Failure != nil {
			status = "FAIL"
		}
		fmt.Fprintln(w, status, result.Name)
	}
	for i := 0; listUncovered && i < len(report.Uncovered); i++ {
		fmt.Fprintf(w, "%s: no test takes this branch\n", report.Uncovered[i])
	}
	for i := 0; listUncovered && i < len(report.Unrefused); i++ {
		clause := report.Unrefused[i]
		fmt.Fprintf(w, "%s: no test is refused by `%s`\n", clause.Span, plaintext.Brief(clause.Source, 80))
	}
	if taken := report.Branches - len(report.Uncovered); report.Branches > 0 {
		fmt.Fprintf(w, "branch coverage: %d of %d (%d%%)\n", taken, report.Branches, 100*taken/report.Branches)
	}
	if seen := report.Clauses - len(report.Unrefused); report.Clauses > 0 {
		fmt.Fprintf(w, "rule coverage: %d of %d (%d%%)\n", seen, report.Clauses, 100*seen/report.Clauses)
	}
	failed := len(report.Failures())
	fmt.Fprintf(w, "%d passed, %d failed\n", len(report.Results)-failed, failed)
}
