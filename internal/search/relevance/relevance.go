// Package relevance reads files of search queries, and scores rankings against their labels.
package relevance

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
)

// Query is one line of a file of queries.
type Query struct {
	Line     int
	Text     string
	Relevant []string // the tools that should be found, each once; none if the line has no labels
}

// Parse reads lines of the form {"query": "...", "relevant": ["..."]}. It skips empty lines and other fields.
func Parse(name, text string) ([]Query, error) {
	var queries []Query
	number := 0
	for line := range strings.Lines(text) {
		number++
		if strings.TrimSpace(line) == "" {
			continue
		}
		var fields struct {
			Query    *string
			Relevant []string
		}
		err := json.Unmarshal([]byte(line), &fields)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("unexpected %s", strings.TrimSuffix(mismatch.Value+" in "+strings.ToLower(mismatch.Field), " in "))
		} else if err == nil && fields.Query == nil {
			err = errors.New(`there is no "query"`)
		}
		if err != nil {
			return nil, fmt.Errorf(`%s:%d: %w; each line must be like {"query": "...", "relevant": ["tool"]}`, name, number, err)
		}
		slices.Sort(fields.Relevant)
		queries = append(queries, Query{number, *fields.Query, slices.Compact(fields.Relevant)})
	}
	return queries, nil
}

// Score is how good a ranking is, from 0 to 100.
type Score struct {
	NDCG, Recall float64
}

// Judge scores the first k of found, with a gain of one for each relevant tool. There must be some.
func Judge(found, relevant []string, k int) Score {
	var gain, ideal, hits float64
	for rank, name := range found[:min(k, len(found))] {
		if slices.Contains(relevant, name) {
			gain, hits = gain+discount(rank), hits+1
		}
	}
	for rank := range min(k, len(relevant)) {
		ideal += discount(rank)
	}
	return Score{100 * gain / ideal, 100 * hits / float64(len(relevant))}
}

func discount(rank int) float64 { return 1 / math.Log2(float64(rank+2)) }

// Mean returns the mean of some scores.
func Mean(scores []Score) (mean Score) {
	for _, s := range scores {
		mean.NDCG += s.NDCG / float64(len(scores))
		mean.Recall += s.Recall / float64(len(scores))
	}
	return mean
}
