package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/option"
	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/dendron/internal/embeddings"
	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/atomicfile"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/textfile"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/embed"
)

// wordsFile, beside the sources, lists words to relate to the tools besides the general English ones.
const wordsFile = "embeddings.words"

func embedCommand() *cobra.Command {
	var (
		endpoint embeddingEndpoint
		model    string
		force    bool
	)
	cmd := &cobra.Command{
		Use:   "embed DIR",
		Short: "Compute the embeddings that let search go by meaning",
		Long: `Embed has a model embed the tools in DIR and about 30,000 common English words, and writes ` + index.FileName + `.
Commit that file. The compiler turns it into tables, so that "parcel" finds track_shipment with no model at run time.
For another language, list its words in ` + wordsFile + ` in DIR, and use a model that knows it.

A later run embeds only the tools that have changed. The endpoint is any that speaks OpenAI's API. OPENAI_API_KEY, if it
is set, is sent to it.`,
		Example: `  dendron embed . --model text-embedding-3-small
  dendron embed . --model all-minilm --url http://localhost:11434/v1
  dendron embed .`,
		Args: cli.Args("DIR"),
		RunE: func(cmd *cobra.Command, args []string) error {
			job, err := newEmbedJob(args[0], model)
			if err != nil {
				return err
			}
			if force {
				job.Previous = nil
			}
			// With nothing to embed, there need be no endpoint. A model on a laptop may first have to be loaded.
			job.Embed, err = endpoint.connect(job.Model, option.WithRequestTimeout(5*time.Minute), option.WithMaxRetries(4))
			if err != nil {
				job.Embed = func(context.Context, []string) ([][]float32, error) { return nil, err }
			}
			job.Progress = printProgress(cmd.ErrOrStderr())
			ctx, stop := cli.Interruptible(cmd)
			defer stop()
			return runEmbedJob(ctx, job, filepath.Join(args[0], index.FileName), cmd.OutOrStdout())
		},
	}
	endpoint.addFlag(cmd)
	cmd.Flags().StringVar(&model, "model", "", "the embedding model's `NAME` (default: the one that the file was made with)")
	cmd.Flags().BoolVar(&force, "force", false, "embed every tool again")
	return cmd
}

func newEmbedJob(dir, model string) (*embeddings.Job, error) {
	program, found, err := compiler.Analyze(dir, compiler.Options{})
	if err != nil {
		return nil, err
	}
	// A damaged file is about to be replaced, but only if it is known to be Dendron's.
	old, err := textfile.Read(filepath.Join(dir, index.FileName))
	if err == nil && index.IsOurs(old) {
		found = slices.DeleteFunc(found, func(d *diag.Diagnostic) bool { return d.Code == diag.BadEmbeddings })
	}
	if err := found.Err(); err != nil {
		return nil, err
	}
	job := &embeddings.Job{Tools: program.Tools, Previous: program.Vectors, Model: model}
	if job.Previous != nil {
		job.Model = cmp.Or(model, job.Previous.Model)
	}
	if job.Model == "" {
		return nil, cli.Usagef("missing --model, such as text-embedding-3-small")
	}
	extra, err := textfile.Read(filepath.Join(dir, wordsFile))
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	job.Extra = strings.Fields(extra)
	if cache, err := os.UserCacheDir(); err == nil {
		job.CacheFile = filepath.Join(cache, "dendron", "embeddings", index.Digest(job.Model))
	}
	job.General, err = embeddings.GeneralWords()
	return job, err
}

func runEmbedJob(ctx context.Context, job *embeddings.Job, path string, out io.Writer) error {
	vectors, embedded, err := job.Run(ctx)
	if err != nil {
		return err
	}
	if vectors == job.Previous {
		_, err = fmt.Fprintln(out, path, "is up to date")
		return err
	}
	data, err := vectors.Encode()
	if err != nil {
		return err
	}
	if err := atomicfile.Write(path, data, 0o644); err != nil {
		return err
	}
	_, err = fmt.Fprintf(out, "wrote %s: %d embedded, %d kept\n", path, embedded, len(vectors.Tools)-embedded)
	return err
}

// printProgress prints a line at the end of each stage, and every two seconds until then.
func printProgress(w io.Writer) func(stage string, done, total int) {
	var last time.Time
	return func(stage string, done, total int) {
		if done == total || time.Since(last) > 2*time.Second {
			fmt.Fprintf(w, "%s: %d of %d\n", stage, done, total)
			last = time.Now()
		}
	}
}

// embeddingEndpoint is where the embedding model is. It is never read from a committed file, which could then send
// the key anywhere.
type embeddingEndpoint struct{ url string }

func (e *embeddingEndpoint) addFlag(cmd *cobra.Command) {
	cmd.Flags().StringVar(&e.url, "url", "", "the base `URL` of an OpenAI-compatible endpoint (default: OPENAI_BASE_URL, or else OpenAI)")
}

func (e *embeddingEndpoint) connect(model string, options ...option.RequestOption) (runtime.Embedder, error) {
	url := cmp.Or(e.url, os.Getenv("OPENAI_BASE_URL"))
	switch {
	case url == "" && os.Getenv("OPENAI_API_KEY") == "":
		return nil, errors.New("there is no endpoint: set OPENAI_API_KEY for OpenAI, or give --url for another")
	case url == "":
	case !strings.HasPrefix(url, "http://") && !strings.HasPrefix(url, "https://"):
		return nil, errors.New("the endpoint's URL must begin with http:// or https://")
	default:
		options = append(options, option.WithBaseURL(url))
	}
	return embed.OpenAI(model, options...), nil
}
