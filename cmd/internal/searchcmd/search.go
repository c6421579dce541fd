// Package searchcmd is the search command of both programs. Dendronc searches by words alone. Dendron also passes in
// a way to reach an embedding model, and falls back to words if that fails.
//
// The command answers one query, or a file of them. Where the file says which tools are relevant, it scores the answers.
package searchcmd

import (
	"bufio"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/dendronc/dendron/cmd/internal/cli"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
)

// Connect returns an embedder for the model that embedded a package.
type Connect func(model string) (runtime.Embedder, error)

// searcher runs the queries of one command.
type searcher struct {
	cmd     *cobra.Command
	program *runtime.Program
	embed   runtime.Embedder // nil for words alone
	query   runtime.Query
}

// New returns the command of the named program. With a nil connect it never calls a model.
func New(program string, connect Connect) *cobra.Command {
	var (
		query   runtime.Query
		asJSON  bool
		queries string
	)
	cmd := &cobra.Command{
		Use:   "search DIR QUERY",
		Short: "Rank the tools of a package for a request",
		Long: `Search prints the tools that fit a request in plain words, best first, with the reasons. It prints none if none fits.

With --queries it reads lines like {"query": "..."} and prints a line like {"tools": [...]} for each. If the lines also
have "relevant": [...], it reports nDCG, recall and the worst misses on standard error.`,
		Example: fmt.Sprintf(`  %[1]s search . "where is my package?"
  %[1]s search . "refund" -k 3 --json
  %[1]s search . --queries queries.jsonl`, program),
		Args: cli.Args("DIR", "[QUERY]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			switch {
			case len(args) == 1 && queries == "":
				return cli.Usagef("missing QUERY or --queries")
			case len(args) == 2 && queries != "":
				return cli.Usagef("give QUERY or --queries, not both")
			case query.Limit < 1:
				return cli.Usagef("-k must be at least 1")
			}
			compiled, err := cli.Load(cmd, args[0])
			if err != nil {
				return err
			}
			s := &searcher{cmd: cmd, program: compiled.Runtime(), query: query}
			if err := s.checkTags(); err != nil {
				return err
			}
			s.connect(connect, args[0])
			if queries != "" {
				return s.runFile(queries)
			}
			return s.runOne(args[1], asJSON)
		},
	}
	cmd.Flags().IntVarP(&query.Limit, "limit", "k", runtime.DefaultSearchLimit, "print at most `N` tools")
	cmd.Flags().StringArrayVar(&query.Tags, "tag", nil, "search only the tools that have `TAG`; may be repeated")
	cmd.Flags().BoolVar(&asJSON, "json", false, "print a JSON array")
	cmd.Flags().StringVar(&queries, "queries", "", "read the queries from `FILE`, or from standard input if it is -")
	return cmd
}

func (s *searcher) checkTags() error {
	known := map[string]bool{}
	for i := range s.program.Tools {
		for _, tag := range s.program.Tools[i].Tags {
			known[tag] = true
		}
	}
	for _, tag := range s.query.Tags {
		if !known[tag] {
			return cli.Unknown("tag", tag, slices.Sorted(maps.Keys(known)))
		}
	}
	return nil
}

func (s *searcher) connect(connect Connect, dir string) {
	if connect == nil {
		return
	}
	err := fmt.Errorf("there are no embeddings; run: dendron embed %s", dir)
	if model := s.program.EmbeddingModel(); model != "" {
		s.embed, err = connect(model)
	}
	if err != nil {
		s.warnf("%v: %v", runtime.ErrWordsOnly, err)
	}
}

func (s *searcher) warnf(format string, args ...any) {
	fmt.Fprintf(s.cmd.ErrOrStderr(), s.cmd.CommandPath()+": "+format+"\n", args...)
}

func (s *searcher) search(text string) []runtime.Match {
	s.query.Text = text
	if s.embed == nil {
		return s.program.AppendSearch(nil, s.query)
	}
	matches, err := s.program.HybridSearch(s.cmd.Context(), s.embed, s.query)
	if err != nil {
		s.warnf("%v", err)
		s.embed = nil // the rest of a file would wait for the same failure, line by line
	}
	return matches
}

func (s *searcher) runOne(text string, asJSON bool) error {
	type result struct {
		Name        string           `json:"name"`
		Score       json.Number      `json:"score"`
		Description string           `json:"description"`
		Reasons     []runtime.Reason `json:"reasons"`
	}
	results := []result{}
	for _, m := range s.search(text) {
		reasons := append([]runtime.Reason{}, s.program.Explain(text, m.Tool)...)
		results = append(results, result{m.Tool.Name(), json.Number(fmt.Sprintf("%.2f", m.Score)), m.Tool.Description(), reasons})
	}
	if asJSON {
		return cli.PrintJSON(s.cmd, results)
	}
	if len(results) == 0 {
		s.warnf("no tool fits")
	}
	width := 0
	for _, r := range results {
		width = max(width, len([]rune(r.Name)))
	}
	out := bufio.NewWriter(s.cmd.OutOrStdout())
	for _, r := range results {
		fmt.Fprintf(out, "%-*s  %6s  %s\n", width, r.Name, r.Score, summarize(r.Reasons))
	}
	return out.Flush()
}

func summarize(reasons []runtime.Reason) string {
	const maxReasons = 4
	if len(reasons) == 0 {
		return "near in meaning"
	}
	texts := lists.Map(reasons[:min(len(reasons), maxReasons)], runtime.Reason.String)
	if len(reasons) > maxReasons {
		texts = append(texts, fmt.Sprintf("%d more", len(reasons)-maxReasons))
	}
	return strings.Join(texts, ", ")
}
