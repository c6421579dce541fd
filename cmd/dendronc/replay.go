package main

import (
	"encoding/json"
	"math"
	"regexp"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendronc/internal/recording"
	"github.com/dendronc/dendron/cmd/dendronc/internal/replay"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

type replayFlags struct {
	replay.Options
	params, now         string
	failures, unchanged []string
	all, asJSON         bool
}

func replayCommand() *cobra.Command {
	var f replayFlags
	cmd := &cobra.Command{
		Use:   "replay DIR FILE...",
		Short: "Say what the rules would have refused in recorded conversations",
		Long: `Replay puts the tool calls of past conversations through the gate, and reports what each clause would have refused
or asked about. It runs no tool. A FILE holds OpenAI's or Anthropic's messages, or an audit log, as JSON or JSON Lines.
A package with one tree is replayed in that tree.

A fetch is answered from an earlier result or from --data, unless a write may have changed the answer since. Otherwise
the call could not be judged, and counts as neither passed nor refused.

Exit status: 0 nothing would have been stopped, 1 something would or the replay failed, 2 wrong usage, 3 nothing
was stopped but some calls could not be judged.`,
		Example: `  dendronc replay . logs/*.jsonl --failure '^Error'
  dendronc replay . chats.json --tree desk --params '{"customer": "c1"}' --now 2027-01-02T10:00:00Z
  dendronc replay . chats.json --data orders.jsonl --unchanged get_product --json --all`,
		Args: cli.Args("DIR", "FILE..."),
		RunE: func(cmd *cobra.Command, args []string) error {
			if err := f.parse(); err != nil {
				return err
			}
			program, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			if err := chooseTree(cmd, program.Runtime(), &f.Tree); err != nil {
				return err
			}
			if f.Tree == "" && len(f.Params) > 0 {
				return cli.Usagef("--params needs a tree")
			}
			report, err := replay.Run(program, args[1:], f.Options)
			if err == nil {
				err = printReport(cmd, report, f.asJSON)
			}
			switch {
			case err != nil:
				return err
			case report.Stopped > 0:
				return cli.ErrReported
			case report.Verdicts[replay.Unjudged] > 0:
				return cli.ErrUndecided
			}
			return nil
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&f.Tree, "tree", "", `follow tree `+"`T`"+`, or none if it is ""`)
	flags.StringVar(&f.params, "params", "{}", "the tree's parameters, as a `JSON` object")
	flags.StringVar(&f.now, "now", "", "the `TIME` of calls that were recorded with none")
	flags.StringArrayVar(&f.failures, "failure", nil, "a result that matches this `REGEXP` is a failure; may be repeated")
	flags.StringVar(&f.DataFile, "data", "", "answer fetches from this `FILE`")
	flags.StringSliceVar(&f.unchanged, "unchanged", nil, "writes do not change what these `TOOLS` answer; TOOL:WRITE says so of one write")
	flags.IntVar(&f.MaxExamples, "examples", 3, "show `N` calls for each finding")
	flags.BoolVar(&f.all, "all", false, "show every call of each finding")
	flags.BoolVar(&f.asJSON, "json", false, "print the report as JSON")
	return cmd
}

// parse fills in the options that are given as text.
func (f *replayFlags) parse() (err error) {
	if json.Unmarshal([]byte(f.params), &f.Params) != nil {
		return cli.Usagef("--params must be a JSON object")
	}
	if f.now != "" {
		f.Now, err = recording.ParseTime(f.now)
		if err != nil {
			return cli.Usagef("--now: %w", err)
		}
	}
	for _, pattern := range f.failures {
		failure, err := regexp.Compile(pattern)
		if err != nil {
			return cli.Usagef("--failure: %w", err)
		}
		f.Failures = append(f.Failures, failure)
	}
	for _, pair := range f.unchanged {
		tool, write, _ := strings.Cut(pair, ":")
		f.Unchanged = append(f.Unchanged, replay.Unchanged{Tool: tool, Write: write})
	}
	if f.MaxExamples < 0 {
		return cli.Usagef("--examples cannot be negative")
	}
	if f.all {
		f.MaxExamples = math.MaxInt
	}
	return nil
}
