// Command discovery compares the CPU time of each discovery call with that of dendron-ai, on one tree of 1,000 tools.
package main

import (
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"

	"github.com/dendronc/dendron/bench/internal/measure"
	"github.com/dendronc/dendron/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

const target = 50

// job is what both sides are given. Tool i is followed by tools Fan*i+1 to Fan*i+Fan.
type job struct {
	Tools  measure.Catalog
	Fan    int
	Inputs []string
	Query  string
}

func (j job) writeStep(b *strings.Builder, i int) {
	b.WriteString("-> " + j.Tools[i].Name + " {\n")
	for k := 0; k < j.Fan && j.Fan*i+1+k < len(j.Tools); k++ {
		fmt.Fprintf(b, "when out.id == \"case%d\" ", k)
		j.writeStep(b, j.Fan*i+1+k)
	}
	b.WriteString("}\n")
}

// program packs the tables, as a generated package has them.
func (j job) program() *runtime.Program {
	var tree strings.Builder
	j.writeStep(&tree, 0)
	p := measure.Must(compiler.Compile(j.Tools.Source("p") + "tree all {\n" + tree.String() + "}\n")).Runtime()
	p.Sections = new(table.Pack(p.Sections))
	return p
}

type call struct {
	name string
	run  func() (found int)
}

func calls(j job) []call {
	p := j.program()
	tree := measure.Must(p.Tree("all"))
	root, _ := tree.Step(j.Tools[0].Name)
	walk := measure.Must(p.Start("all", nil, runtime.RunnerFunc(func(context.Context, runtime.Tool, json.RawMessage) (any, error) {
		return `{"id":"case5","count":1,"ok":true}`, nil
	})))
	args := map[string]any{}
	for _, param := range j.Tools[0].Params {
		args[param.Name] = map[string]any{"string": "a", "int": 1, "float": 1, "bool": true, "[]string": []string{}}[param.Type]
	}
	measure.Must(walk.Call(context.Background(), j.Tools[0].Name, measure.Must(json.Marshal(args))))
	var usage runtime.Usage
	for i, tool := range j.Tools {
		usage.Add(runtime.Count{Tool: tool.Name, Calls: i % 17})
	}

	// Results go into slices that are used again, as a server's would be.
	var (
		views   []string
		tools   []runtime.Tool
		steps   []runtime.Step
		reaches runtime.Reaches
		matches []runtime.Match
		counts  []runtime.Count
	)
	name, tags := j.Tools[500].Name, []string{"order"}
	allViews := func(level runtime.Level) func() int {
		return func() int { views = tree.AppendViews(views[:0], level); return len(views) }
	}
	one := func(_ runtime.Tool, ok bool) int {
		if ok {
			return 1
		}
		return 0
	}
	return []call{
		{"signatures of all tools", allViews(runtime.Signature)},
		{"summaries of all tools", allViews(runtime.Summary)},
		{"schemas of all tools", allViews(runtime.Schema)},
		{"inspect one tool", func() int {
			tool, _ := p.Tool(name)
			views = append(views[:0], tool.View(runtime.Schema))
			return len(views)
		}},
		{"look up by name", func() int { return one(p.Tool(name)) }},
		{"look up by id", func() int { return one(p.ToolByID(500)) }},
		{"look up by tag", func() int {
			found := tools[:0]
			for tool := range p.Tagged("order") {
				found = append(found, tool)
			}
			tools = found
			return len(found)
		}},
		{"look up by parameter", func() int {
			found := tools[:0]
			for tool := range p.Taking("limit") {
				found = append(found, tool)
			}
			tools = found
			return len(found)
		}},
		{"runnable with the inputs", func() int {
			views = views[:0]
			for tool := range p.Runnable(j.Inputs...) {
				views = append(views, tool.View(runtime.Signature))
			}
			return len(views)
		}},
		{"reachable in 2 hops", func() int {
			reaches, views = root.AppendReachable(reaches[:0], 2), views[:0]
			for i := range reaches {
				views = append(views, reaches[i].Step.View(runtime.Signature))
			}
			return len(reaches)
		}},
		{"search", func() int {
			matches = p.AppendSearch(matches[:0], runtime.Query{Text: j.Query, Limit: 5})
			return len(matches)
		}},
		{"search by inputs and tag", func() int {
			matches = p.AppendSearch(matches[:0], runtime.Query{Text: j.Query, Limit: 5, Inputs: j.Inputs, Tags: tags})
			return len(matches)
		}},
		{"breadth first", func() int {
			found := steps[:0]
			for step := range tree.BreadthFirst() {
				found = append(found, step)
			}
			steps = found
			return len(found)
		}},
		{"depth first", func() int {
			found := steps[:0]
			for step := range tree.DepthFirst() {
				found = append(found, step)
			}
			steps = found
			return len(found)
		}},
		// The walk evaluated its branches during the call; the peer evaluates them here.
		{"suggested tool", func() int { return one(walk.Suggested()) }},
		{"most used tools", func() int { counts = usage.AppendMostUsed(counts[:0], 5); return len(counts) }},
	}
}

func main() {
	measure.Main(func(r *measure.Report) {
		j := job{measure.NewCatalog(1000), 10, []string{"order_id", "query", "limit", "status"}, "cancel the order of a customer"}
		file := filepath.Join(measure.TempDir(), "job.json")
		measure.WriteFile(file, string(measure.Must(json.Marshal(j))))
		var peer map[string]struct {
			Seconds float64
			Found   int
		}
		script := measure.Command(measure.Root("bench", "discovery"), measure.Python("discovery"), "-B", "peer.py", file)
		measure.Check(json.Unmarshal(measure.Output(script), &peer))
		for _, c := range calls(j) {
			// The peer filters a search after its cut-off, so it may find fewer.
			if ours, theirs := c.run(), peer[c.name].Found; ours == 0 || ours != theirs && !strings.HasPrefix(c.name, "search by") {
				measure.Check(fmt.Errorf("%s: found %d, and the peer %d", c.name, ours, theirs))
			}
			r.Compare(c.name, measure.Funcs(func() { c.run() })[0].CPU, "dendron-ai", measure.Seconds(peer[c.name].Seconds), target)
		}
	})
}
