package play

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"

	"github.com/dendronc/dendron/internal/compiler/exprs/cases"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/tokens"
	"github.com/dendronc/dendron/runtime"
)

// maxListed keeps the page quick where thousands of tools are offered. The token count covers them all.
const maxListed = 300

type walkView struct {
	History   []moveResult `json:"history"`
	Tools     []offer      `json:"tools"`
	Unlisted  int          `json:"unlisted"`
	MayFinish bool         `json:"mayFinish"`
	Stuck     bool         `json:"stuck"`
	System    string       `json:"system"`
	User      string       `json:"user"`
	Tokens    int          `json:"tokens"`
	AllTokens int          `json:"allTokens"` // of the flat list
	Test      string       `json:"test"`
}

// offer is a tool that the walk has reached. If a guard keeps it from being offered, Barred says why.
type offer struct {
	Name        string   `json:"name"`
	Description string   `json:"description"`
	Node        int      `json:"node"`
	Barred      string   `json:"barred"`
	Confirm     bool     `json:"confirm"`
	Definition  string   `json:"definition"`
	Tokens      int      `json:"tokens"`
	Args        string   `json:"args"`
	Results     []sample `json:"results"`
}

// sample is a generated result.
type sample struct {
	Label string `json:"label"`
	Value string `json:"value"`
}

type walkRequest struct {
	script
	Provider, Name string
}

func (v *version) walk(request *http.Request, in walkRequest) (view walkView, err error) {
	provider, err := runtime.ParseProvider(in.Provider)
	if err != nil {
		return view, err
	}
	return view, v.replay(request.Context(), in.script, func(r *replayer) error {
		prompts, err := r.walk.Prompts()
		if err != nil {
			prompts.System = err.Error()
		}
		view = walkView{
			History: r.history, MayFinish: r.walk.MayFinish(), Stuck: r.walk.Stuck(), System: prompts.System, User: prompts.User,
			AllTokens: v.flatTokens(provider), Test: r.test(in.Name),
		}
		r.listTools(request.Context(), provider, &view)
		return nil
	})
}

// flatTokens counts the tokens of all tools once, since counting a large catalog takes longer than the rest of a move.
func (v *version) flatTokens(provider runtime.Provider) int {
	if v.catalogTokens[provider] == 0 {
		for _, definition := range v.program.Runtime().Definitions(provider) {
			v.catalogTokens[provider] += tokens.Count(string(definition))
		}
	}
	return v.catalogTokens[provider]
}

func (r *replayer) listTools(ctx context.Context, provider runtime.Provider, view *walkView) {
	offered, definitions := r.walk.Offered(), r.walk.Tools(provider)
	steps := map[runtime.Tool]int{}
	var ahead []runtime.Tool
	for _, reach := range r.walk.AppendReachable(nil, 1) {
		if _, known := steps[reach.Step.Tool()]; !known {
			steps[reach.Step.Tool()], ahead = reach.Step.ID(), append(ahead, reach.Step.Tool())
		}
	}
	for i, tool := range offered {
		count := tokens.Count(string(definitions[i]))
		view.Tokens += count
		if i < maxListed {
			o := r.offerOf(tool, steps[tool])
			o.Definition, o.Tokens = string(definitions[i]), count
			view.Tools = append(view.Tools, o)
		}
	}
	view.Unlisted = len(offered) - len(view.Tools)
	for _, tool := range ahead {
		if len(view.Tools) < maxListed && !slices.Contains(offered, tool) {
			// A refusal changes nothing, and says why.
			_, err := r.walk.Admit(ctx, runtime.Request{Name: tool.Name()})
			if refusal, ok := errors.AsType[*runtime.CallError](err); ok {
				view.Tools = append(view.Tools, offer{Name: tool.Name(), Node: steps[tool], Barred: refusal.Cause.Error()})
			}
		}
	}
}

func (r *replayer) offerOf(tool runtime.Tool, n int) offer {
	source, step := r.source(tool), &ir.Node{}
	if r.tree != nil {
		step = r.tree.Nodes[n]
	}
	return offer{
		Name: tool.Name(), Description: tool.Description(), Node: n, Confirm: cmp.Or(step.Confirm, &source.Confirm).Needed,
		Args: string(sampleArgs(source, step.Pins)), Results: samples(source, step),
	}
}

// samples returns a result for each branch that the compiler can find one for.
func samples(tool *ir.Tool, step *ir.Node) (results []sample) {
	var conds []*ir.Expr
	for _, branch := range step.Branches {
		if branch.When != nil {
			conds = append(conds, branch.When)
		}
	}
	solver := cases.New(conds)
	try := func(label string, want []cases.Truth) {
		witness, ok := solver.Solve(want)
		if out, found := witness.Values[ir.Place{Kind: ir.InOut}]; ok && found && witness.Exact {
			results = append(results, sample{label, out.Plain()})
		}
	}
	for i, cond := range conds[:min(len(conds), maxListed)] {
		want := slices.Repeat([]cases.Truth{cases.Either}, len(conds))
		want[i] = cases.True
		try(cond.Source, want)
	}
	try("none of those", slices.Repeat([]cases.Truth{cases.False}, len(conds)))
	if len(results) == 0 {
		results = []sample{{"any result", sampleResult(tool).Plain()}}
	}
	return results
}
