package play

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/dendronc/dendron/cmd/internal/graph"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/audit"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// version is one compile of the sources.
type version struct {
	dir         string
	program     *compiler.Program // nil if it cannot be walked
	diagnostics string
	sound       bool // it has no mistake at all

	replaying     sync.Mutex
	read          []string             // what the condition that ran last has read
	catalogTokens [runtime.MCP + 1]int // the tokens of every tool, by provider
}

// compile keeps a program whose only mistakes are failed proofs, since walking the tree is how to understand those.
func compile(dir string, options compiler.Options) (*version, error) {
	program, diags, err := compiler.Analyze(dir, options)
	if err != nil {
		return &version{diagnostics: err.Error()}, err
	}
	v := &version{dir: dir, diagnostics: diags.Text(), sound: !diags.HasErrors()}
	breaks := func(d *diag.Diagnostic) bool {
		return !d.Warning && (d.Code < diag.BrokenAssertion || d.Code > diag.ProofTooLarge)
	}
	if !slices.ContainsFunc(diags, breaks) {
		v.program = program
		v.watchConditions()
	}
	return v, nil
}

var errMistakes = errors.New("the sources have mistakes")

// tree finds a tree by its name. The empty name stands for the whole catalog, and gives nil.
func (v *version) tree(name string) (*tables.Tree, error) {
	if v.program == nil {
		return nil, errMistakes
	}
	for _, tree := range v.program.Layout.Trees {
		if tree.Table.Name == name {
			return tree, nil
		}
	}
	_, err := v.program.Runtime().Tree(name)
	return nil, err
}

type programView struct {
	Name        string   `json:"name"`
	Trees       []string `json:"trees"`
	Flows       []string `json:"flows"`
	Diagnostics string   `json:"diagnostics"`
	Usable      bool     `json:"usable"`
	Sound       bool     `json:"sound"`
}

func (v *version) describe(*http.Request, struct{}) (programView, error) {
	view := programView{Diagnostics: v.diagnostics, Usable: v.program != nil, Sound: v.sound}
	if view.Usable {
		view.Name = v.program.Package.Name
		view.Trees = lists.Map(v.program.Package.Trees, func(tree *ir.Tree) string { return tree.Name })
		for _, tool := range v.program.Package.Tools {
			if tool.Flow != nil {
				view.Flows = append(view.Flows, tool.Name)
			}
		}
	}
	return view, nil
}

type treeView struct {
	Graph    *graph.Graph `json:"graph"`
	Names    []string     `json:"names"` // of each node's tool, as an audit log has it
	Params   string       `json:"params"`
	Breaches []breach     `json:"breaches"`
}

// breach is a path that breaks an assertion.
type breach struct {
	Assertion string   `json:"assertion"`
	Lines     []string `json:"lines"`
	Nodes     []int32  `json:"nodes"`
	Params    string   `json:"params"`
	Moves     []move   `json:"moves"`
}

func (v *version) draw(_ *http.Request, in struct{ Tree, Flow string }) (treeView, error) {
	tree, err := v.tree(in.Tree)
	if tree == nil {
		view := treeView{Params: "{}"}
		if err == nil && in.Flow != "" {
			if flow := v.program.Scope.FindTool(in.Flow); flow != nil && flow.Flow != nil {
				view.Graph = graph.OfFlow(flow)
			}
		}
		return view, err
	}
	view := treeView{Graph: graph.OfTree(v.program.Tables, tree), Params: string(exprs.Sample(tree.Source.Params)), Names: make([]string, len(tree.Nodes))}
	for n, node := range tree.Nodes {
		if node.Tool != nil {
			view.Names[n] = node.Tool.Outside
		}
	}
	prover := prove.New(v.program.Layout, tree)
	for i := 0; !v.sound && i < len(tree.Assertions); i++ {
		if path, _ := prover.Breach(i, nil); path != nil { // a proof that is too large is among the diagnostics
			view.Breaches = append(view.Breaches, breachOf(tree, tree.Assertions[i], path, prover.Lines(path)))
		}
	}
	return view, nil
}

func breachOf(tree *tables.Tree, assertion *ir.Assertion, path *prove.Path, lines []string) breach {
	given := func(givens []prove.Given, place ir.Place, otherwise jsonv.Value) jsonv.Value {
		for _, g := range givens {
			if value, ok := g.Values[place]; ok {
				return value
			}
		}
		return otherwise
	}
	var params []jsonv.Member
	sample := exprs.Sample(tree.Source.Params)
	for _, field := range tree.Source.Params.Fields {
		params = append(params, jsonv.Member{Key: field.Outside, Value: given(path.Start, paramPlace(field), sample.Field(field.Outside))})
	}
	b := breach{Assertion: assertion.Source, Lines: lines, Params: string(jsonv.Object(params...)), Moves: []move{}}
	for _, call := range path.Calls {
		if call.Ending > prove.IsDenied || call.Keying == prove.OtherKey || call.Reveals != nil {
			break // the page plays a walk's own calls with sample arguments, so the rest is only told
		}
		step := tree.Nodes[call.Step]
		m := move{Tool: step.Tool.Outside, Args: string(sampleArgs(step.Tool, step.Pins)), Ending: [...]ending{returns, fails, denied}[call.Ending]}
		m.Value = given(call.Given, ir.Place{Kind: ir.InErr}, jsonv.Text("it failed")).Plain()
		if m.Ending == returns {
			m.Value = given(call.Given, ir.Place{Kind: ir.InOut}, sampleResult(step.Tool)).Plain()
		}
		if step.Hidden {
			b.Moves = append(b.Moves, move{Tool: m.Tool, Ending: finds, Value: m.Tool})
		}
		b.Nodes, b.Moves = append(b.Nodes, call.Step), append(b.Moves, m)
	}
	b.Nodes = append(b.Nodes, path.Node)
	return b
}

type matchView struct {
	Tool        string   `json:"tool"`
	Description string   `json:"description"`
	Score       float64  `json:"score"`
	Reasons     []string `json:"reasons"`
}

func (v *version) search(_ *http.Request, in struct{ Query string }) (matches []matchView, err error) {
	if v.program == nil {
		return nil, errMistakes
	}
	program := v.program.Runtime()
	for _, match := range program.Search(in.Query, runtime.DefaultSearchLimit) {
		view := matchView{Tool: match.Tool.Name(), Description: match.Tool.Description(), Score: match.Score}
		view.Reasons = lists.Map(program.Explain(in.Query, match.Tool), runtime.Reason.String)
		matches = append(matches, view)
	}
	return matches, nil
}

// readAudit groups a log's starts, calls and approvals by walk, in the order that the walks began.
func (*version) readAudit(_ *http.Request, in struct{ Log string }) (walks [][]audit.Record, err error) {
	places := map[string]int{}
	for record, err := range audit.Read(strings.NewReader(in.Log)) {
		if err != nil {
			return nil, err
		}
		if record.Kind == audit.Request || record.Kind == audit.Reload {
			continue
		}
		name := record.Walk + record.Caller
		if _, ok := places[name]; !ok {
			places[name], walks = len(walks), append(walks, nil)
		}
		walks[places[name]] = append(walks[places[name]], record)
	}
	return walks, nil
}
