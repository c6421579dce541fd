package searchcmd

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/search/relevance"
	"github.com/dendronc/dendron/internal/textfile"
)

const maxMissesShown = 5

// scoredQuery is a labeled query with what it found.
type scoredQuery struct {
	relevance.Query
	relevance.Score
	found []string
}

func (s *searcher) runFile(path string) error {
	queries, err := s.readQueries(path)
	if err != nil {
		return err
	}
	out := bufio.NewWriter(s.cmd.OutOrStdout())
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	var labeled []scoredQuery
	var unknown []string
	for _, query := range queries {
		found := []string{}
		for _, m := range s.search(query.Text) {
			found = append(found, m.Tool.Name())
		}
		if err := encoder.Encode(map[string][]string{"tools": found}); err != nil {
			return err
		}
		for i, label := range query.Relevant {
			if tool, ok := s.program.Tool(label); ok {
				query.Relevant[i] = tool.Name()
			} else {
				unknown = append(unknown, fmt.Sprintf("%q on line %d", label, query.Line))
			}
		}
		if len(query.Relevant) > 0 {
			labeled = append(labeled, scoredQuery{query, relevance.Judge(found, query.Relevant, s.query.Limit), found})
		}
	}
	if err := out.Flush(); err != nil {
		return err
	}
	if len(unknown) > 0 {
		s.warnf("labels that name no tool count as misses: %d, the first %s", len(unknown), unknown[0])
	}
	if len(labeled) > 0 {
		printScores(s.cmd.ErrOrStderr(), labeled, s.query.Limit)
	}
	return nil
}

const maxQueriesSize = 64 << 20

func (s *searcher) readQueries(path string) ([]relevance.Query, error) {
	if path != "-" {
		text, err := textfile.ReadAtMost(path, maxQueriesSize)
		if err != nil {
			return nil, err
		}
		return relevance.Parse(path, text)
	}
	text, err := textfile.ReadFrom(s.cmd.InOrStdin(), maxQueriesSize)
	if err != nil {
		return nil, fmt.Errorf("standard input: %w", err)
	}
	return relevance.Parse("standard input", text)
}

func printScores(w io.Writer, labeled []scoredQuery, k int) {
	scores := lists.Map(labeled, func(j scoredQuery) relevance.Score { return j.Score })
	mean := relevance.Mean(scores)
	fmt.Fprintf(w, "nDCG@%d %.1f, recall@%[1]d %.1[3]f, labeled queries %d\n", k, mean.NDCG, mean.Recall, len(labeled))

	misses := slices.DeleteFunc(labeled, func(j scoredQuery) bool { return j.NDCG > 99.999 })
	slices.SortStableFunc(misses, func(a, b scoredQuery) int { return cmp.Compare(a.NDCG, b.NDCG) })
	if len(misses) > 0 {
		fmt.Fprintln(w, "worst misses:")
	}
	for _, miss := range misses[:min(len(misses), maxMissesShown)] {
		fmt.Fprintf(w, "  line %d, nDCG %.0f: %.120q\n", miss.Line, miss.NDCG, miss.Text)
		fmt.Fprintf(w, "    wanted %s\n", strings.Join(miss.Relevant, ", "))
		fmt.Fprintf(w, "    found  %s\n", cmp.Or(strings.Join(miss.found[:min(len(miss.found), 3)], ", "), "nothing"))
	}
}
