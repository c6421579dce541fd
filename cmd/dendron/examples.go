package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/examplegen"
	"github.com/dendronc/dendron/cmd/internal/cli"
)

func examplesCommand() *cobra.Command {
	var job examplegen.Job
	var name string
	cmd := &cobra.Command{
		Use:   "examples DIR",
		Short: "Have a model write example requests that help search",
		Long: `Examples has a model write requests for each tool in DIR that has none, into ` + examplegen.FileName + `. It changes no
other file. A later run writes only for new tools, and drops the examples of those that have gone.`,
		Example: `  dendron examples . --model anthropic/claude-haiku-4-5
  MODEL=openai-chat/qwen3 OPENAI_BASE_URL=http://localhost:11434/v1 dendron examples .`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if job.Count < 1 || job.Parallel < 1 {
				return cli.Usagef("--count and --parallel are at least 1")
			}
			ctx, stop := cli.Interruptible(cmd)
			defer stop()
			job.Model, err = openModel(ctx, name)
			if err != nil {
				return err
			}
			job.Dir = args[0]
			job.Progress = func(done, total int) {
				if done*10/total > (done-1)*10/total {
					cmd.PrintErrf("%d of %d tools\n", done, total)
				}
			}
			report, err := examplegen.Write(ctx, job)
			if err == nil || report.Written > 0 {
				fmt.Fprintf(cmd.OutOrStdout(), "%s: %d written, %d kept, %d dropped\n", examplegen.FileName, report.Written, report.Kept, report.Dropped)
			}
			if err == nil && report.Skipped != nil {
				return fmt.Errorf("the model gave nothing usable for %s; run it again to retry those", strings.Join(report.Skipped, ", "))
			}
			return err
		},
	}
	cmd.Flags().StringVar(&name, "model", "", "the model, as provider/name; the default is the variable MODEL")
	cmd.Flags().IntVar(&job.Count, "count", 5, "requests for each tool")
	cmd.Flags().IntVar(&job.Parallel, "parallel", 4, "requests to the model at a time")
	cmd.Flags().BoolVar(&job.Force, "force", false, "write anew the examples that the file has")
	return cmd
}
