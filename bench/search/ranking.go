package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/search/relevance"
)

// mode is one of the three ways in which Dendron searches.
type mode string

const (
	words  mode = "words"
	baked  mode = "baked"
	hybrid mode = "hybrid"
)

// search runs a set through the command line, and returns its nDCG. The binary is dendron for hybrid, else dendronc.
func (s set) search(m mode, binary string, server *modelServer) float64 {
	dir := s.baked
	if m == words {
		dir = s.plain
	}
	cmd := measure.Command("", binary, "search", dir, "--queries", s.path)
	if m == hybrid {
		cmd = server.command(binary, cmd.Args[1:]...)
	}
	var messages strings.Builder
	cmd.Stderr = &messages
	out, err := cmd.Output()
	if err != nil || strings.Contains(messages.String(), "words alone") {
		measure.Check(errors.Join(err, errors.New(messages.String())))
	}
	var found [][]string
	for line := range strings.Lines(string(out)) {
		var result struct{ Tools []string }
		measure.Check(json.Unmarshal([]byte(line), &result))
		found = append(found, result.Tools)
	}
	return s.ndcg(func(query int) []string { return found[query] })
}

func (s set) ndcg(found func(query int) []string) float64 {
	var scores []relevance.Score
	for i, query := range s.queries {
		scores = append(scores, relevance.Judge(found(i), query.Relevant, k))
	}
	return relevance.Mean(scores).NDCG
}

func (s set) peer(name string) float64 {
	rankings := newJob(s.tools, s.queries, name).rank(name)
	return s.ndcg(func(query int) (names []string) {
		for _, place := range rankings[query] {
			names = append(names, s.tools[place].Name)
		}
		return names
	})
}

// scoreAll notes the nDCG of each set, and returns their mean.
func scoreAll(r *measure.Report, sets []set, who string, score func(set) float64) (mean float64) {
	for _, s := range sets {
		ndcg := score(s)
		r.Note(fmt.Sprintf("nDCG@10, %s, %s", who, s.title), measure.Score(ndcg))
		mean += ndcg / float64(len(sets))
	}
	r.Note("nDCG@10, "+who+", mean", measure.Score(mean))
	return mean
}

func compareRanking(r *measure.Report, sets []set, server *modelServer) {
	ours := map[mode]float64{}
	for _, m := range []mode{words, baked, hybrid} {
		binary := measure.Dendronc()
		if m == hybrid {
			binary = measure.Dendron()
		}
		ours[m] = scoreAll(r, sets, string(m), func(s set) float64 { return s.search(m, binary, server) })
	}
	peer := func(name string) float64 {
		return scoreAll(r, sets, "peer "+name, func(s set) float64 { return s.peer(name) })
	}
	best, dense := max(peer("bm25s"), peer("Bleve"), peer("dendron-ai")), peer("dense")
	reportGains := func(how string, ours map[mode]float64) {
		r.AtLeast("nDCG@10 of words above the best peer"+how, measure.Score(ours[words]-best), measure.Score(5))
		r.AtLeast("nDCG@10 of baked tables above words"+how, measure.Score(ours[baked]-ours[words]), measure.Score(4))
		r.AtLeast("nDCG@10 of hybrid above dense alone"+how, measure.Score(ours[hybrid]-dense), measure.Score(2))
	}
	reportGains("", ours)
	reportGains(", left out", sweep(r, sets, server))
}

// compareExamples gives every other tool its examples, and sees what that does to the requests for each half.
func compareExamples(r *measure.Report, s set, corpus string) {
	var source strings.Builder
	var chosen []string
	for i := 0; i < len(s.tools); i += 2 {
		chosen = append(chosen, s.tools[i].Name)
	}
	for _, example := range newSet(s.catalog, "", filepath.Join(corpus, s.name, "examples.jsonl")).queries {
		if slices.Contains(chosen, example.Relevant[0]) {
			fmt.Fprintf(&source, "extend %q { examples %s }\n", example.Relevant[0], strconv.Quote(example.Text))
		}
	}
	dir := measure.TempDir()
	measure.Check(os.CopyFS(dir, os.DirFS(s.plain)))
	measure.WriteFile(filepath.Join(dir, "examples.dendron"), source.String())

	before, after := load(s.plain), load(dir)
	gain := func(withExamples bool) measure.Quantity {
		half := s
		half.queries = slices.DeleteFunc(slices.Clone(s.queries), func(q relevance.Query) bool {
			return slices.Contains(chosen, q.Relevant[0]) != withExamples
		})
		return measure.Score(half.ndcg(half.finder(after)) - half.ndcg(half.finder(before)))
	}
	r.Note("nDCG@10 gained by the half of the tools with examples", gain(true))
	r.AtLeast("nDCG@10 gained by the other half", gain(false), measure.Score(0))
}
