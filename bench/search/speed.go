package main

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/search/relevance"
	"github.com/dendronc/dendron/runtime"
)

const largeCatalog = 50_000

func load(dir string) *runtime.Program {
	return measure.Must(compiler.Load(dir, compiler.Options{})).Runtime()
}

func (s set) finder(p *runtime.Program) func(query int) []string {
	return func(query int) (names []string) {
		for _, m := range p.Search(s.queries[query].Text, k) {
			names = append(names, m.Tool.Name())
		}
		return names
	}
}

// compareSpeed gives CPU time for one query at a time, from its text to ten tools.
func compareSpeed(r *measure.Report, s set) {
	timeCatalog(r, s.catalog, s.queries, 50)
	timeCatalog(r, enlarge(s.catalog), s.queries, 0)
}

func timeCatalog(r *measure.Report, c *catalog, queries []relevance.Query, bleveTarget float64) {
	title := fmt.Sprintf("search, %d tools", len(c.tools))
	matches := make([]runtime.Match, 0, k)
	// A slow peer gets only the first queries, so Dendron is timed on the same ones beside it.
	ours := func(p *runtime.Program, count int) func() {
		return func() {
			for _, query := range queries[:count] {
				matches = p.AppendSearch(matches[:0], runtime.Query{Text: query.Text, Limit: k})
			}
		}
	}
	inPython := func(peer string, count int) measure.Quantity {
		out := newJob(c.tools, queries[:count], peer).runPython("time", peer)
		return measure.Seconds(measure.Must(strconv.ParseFloat(strings.TrimSpace(string(out)), 64)))
	}
	plain, all := load(c.plain), len(queries)
	own := measure.Funcs(ours(plain, all), ours(load(c.baked), all))
	bm25s := inPython("bm25s", all)
	r.Compare(title, own[0].CPU.Per(all), "bm25s", bm25s, 10)
	r.Compare(title+", baked", own[1].CPU.Per(all), "bm25s", bm25s, 10)
	r.Compare(title, own[0].CPU.Per(all), "bm25s with numba", inPython("bm25s with numba", all), 0)
	r.AtMost(title+", allocations", measure.Count(testing.AllocsPerRun(1, ours(plain, all))).Per(all), measure.Count(0))

	const forBleve, forDendronAI = 50, 3
	j := newJob(c.tools, queries[:forBleve], "Bleve")
	search, closeIndex := j.bleve()
	defer closeIndex()
	few := measure.Funcs(ours(plain, forDendronAI), ours(plain, forBleve), func() {
		for _, query := range j.Queries {
			search(query)
		}
	})
	r.Compare(title, few[1].CPU.Per(forBleve), "Bleve", few[2].CPU.Per(forBleve), bleveTarget)
	r.Compare(title, few[0].CPU.Per(forDendronAI), "dendron-ai", inPython("dendron-ai", forDendronAI), 1000)

	tools := measure.Must(compiler.Load(c.plain, compiler.Options{})).Tools
	r.Note(fmt.Sprintf("build the index of %d tools", len(tools)), measure.Funcs(func() { index.Build(tools, nil) })[0].CPU)
}

// enlarge copies a catalog under the names of made-up servers. Each copy takes its parameters from other tools, so
// words are as common as in the original and the tools are distinct. Only the original tools have embeddings; a word
// is related to a fixed number of tools however many there are.
func enlarge(c *catalog) *catalog {
	large := &catalog{name: c.name, tools: c.tools[:len(c.tools):len(c.tools)], baked: measure.TempDir()}
	for i := len(c.tools); i < largeCatalog; i++ {
		tool, server := c.tools[i%len(c.tools)], i/len(c.tools)
		tool.Name = fmt.Sprintf("srv%c__%s", 'a'+server, tool.Name)
		tool.InputSchema = c.tools[(i+97*server)%len(c.tools)].InputSchema
		large.tools = append(large.tools, tool)
	}
	source := filepath.Join(measure.TempDir(), "tools.json")
	measure.WriteFile(source, string(measure.Must(json.Marshal(map[string]any{"tools": large.tools}))))
	large.plain = importTools(source)
	measure.Check(os.CopyFS(large.baked, os.DirFS(large.plain)))
	measure.WriteFile(filepath.Join(large.baked, index.FileName), string(measure.Must(os.ReadFile(filepath.Join(c.baked, index.FileName)))))
	return large
}
