package main

import (
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/blevesearch/bleve/v2"
	"github.com/blevesearch/bleve/v2/analysis/lang/en"
	"github.com/blevesearch/bleve/v2/index/scorch"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/search/relevance"
)

// job is a catalog and its queries as a careful user would prepare them for a peer: with identifiers split into
// words, and with the names and descriptions of parameters.
type job struct {
	Tools   []peerTool `json:"tools"`
	Queries []string   `json:"queries"`
}

type peerTool struct {
	peerParam
	Params []peerParam `json:"params"`
	Text   string      `json:"text"`
}

type peerParam struct {
	Name        string `json:"name"`
	Description string `json:"description"`
}

// newJob leaves the queries whole for a model, which reads identifiers well enough.
func newJob(tools []mcpTool, queries []relevance.Query, peer string) job {
	humps := regexp.MustCompile(`([a-z0-9])([A-Z])|([A-Z])([A-Z][a-z]{2})|_+`)
	split := func(text string) string { return humps.ReplaceAllString(text, "$1$3 $2$4") }
	var j job
	for _, tool := range tools {
		var schema struct {
			Properties map[string]struct{ Description string }
		}
		_ = json.Unmarshal(tool.InputSchema, &schema) // a property of another shape has no description to give
		t := peerTool{peerParam: peerParam{split(tool.Name), split(tool.Description)}, Params: []peerParam{}}
		t.Text = t.Name + ": " + t.Description
		for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
			param := peerParam{split(name), split(schema.Properties[name].Description)}
			t.Params, t.Text = append(t.Params, param), t.Text+"\n"+param.Name+": "+param.Description
		}
		j.Tools = append(j.Tools, t)
	}
	for _, query := range queries {
		if peer != "dense" {
			query.Text = split(query.Text)
		}
		j.Queries = append(j.Queries, query.Text)
	}
	return j
}

func (j job) runPython(task, peer string) []byte {
	path := filepath.Join(measure.TempDir(), "job.json")
	measure.WriteFile(path, string(measure.Must(json.Marshal(j))))
	return measure.Output(python("peers.py", task, peer, path, cached("vectors.db")))
}

// rank returns the places of the best tools for each query. Python's answers are kept until their inputs change.
func (j job) rank(peer string) (rankings [][]int) {
	if peer == "Bleve" {
		search, closeIndex := j.bleve()
		defer closeIndex()
		for _, query := range j.Queries {
			rankings = append(rankings, search(query))
		}
		return rankings
	}
	inputs := measure.Must(json.Marshal(j))
	for _, name := range []string{"peers.py", "minilm.py", "requirements.txt"} {
		inputs = append(inputs, measure.Must(os.ReadFile(measure.Root("bench", "search", name)))...)
	}
	kept := cached(strings.Fields(peer)[0] + "-" + index.Digest(string(inputs)) + ".json")
	answer, err := os.ReadFile(kept)
	if err != nil {
		answer = j.runPython("rank", peer)
		measure.WriteFile(kept, string(answer))
	}
	measure.Check(json.Unmarshal(answer, &rankings))
	return rankings
}

// bleve builds Bleve's fastest index, in memory, with its English analyzer and BM25.
func (j job) bleve() (search func(query string) []int, closeIndex func()) {
	field := bleve.NewTextFieldMapping()
	field.Analyzer, field.Store, field.IncludeInAll, field.IncludeTermVectors, field.DocValues = en.AnalyzerName, false, false, false, false
	mapping := bleve.NewIndexMapping()
	mapping.DefaultMapping.AddFieldMappingsAt("text", field)
	mapping.ScoringModel = "bm25"
	idx := measure.Must(bleve.NewUsing("", mapping, scorch.Name, scorch.Name, nil))
	batch := idx.NewBatch()
	for place, tool := range j.Tools {
		measure.Check(batch.Index(strconv.Itoa(place), map[string]string{"text": tool.Text}))
	}
	measure.Check(idx.Batch(batch))
	return func(text string) (found []int) {
		query := bleve.NewMatchQuery(text)
		query.SetField("text")
		for _, hit := range measure.Must(idx.Search(bleve.NewSearchRequestOptions(query, k, 0, false))).Hits {
			found = append(found, measure.Must(strconv.Atoi(hit.ID)))
		}
		return found
	}, func() { measure.Check(idx.Close()) }
}
