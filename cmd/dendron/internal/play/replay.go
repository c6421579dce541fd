package play

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// ending is how the person has a move end, in the words of a test block.
type ending string

const (
	returns  ending = "returns"
	fails    ending = "fails"
	timesOut ending = "times out"
	denied   ending = "denied"
	finds    ending = "finds" // a search, with Value for its query
)

// move is one thing that the person did. JSON stays text, as they typed it, so that the page rounds no number.
type move struct {
	Tool   string `json:"tool"`
	Args   string `json:"args"`
	Ending ending `json:"ending"`
	Value  string `json:"value"`
	// Fetches are the look-ups that rules made for a call that really ran, so that a replay judges it alike.
	Fetches []move `json:"fetches,omitempty"`
}

// script is a whole walk.
type script struct {
	Tree, Params string
	Moves        []move
}

// moveResult is what came of a move, or of the start.
type moveResult struct {
	Title    string         `json:"title"`
	Node     int            `json:"node"` // -1 if it reached none
	Outcome  string         `json:"outcome"`
	Message  string         `json:"message"`
	Branches []branchResult `json:"branches"`

	testLine string
}

// branchResult is one evaluation of a branch.
type branchResult struct {
	Source string   `json:"source"`
	Holds  bool     `json:"holds"`
	Reads  []string `json:"reads"`
}

// replayer plays a script on a walk of its own.
type replayer struct {
	*version
	tree    *tables.Tree // nil for the whole catalog
	walk    *runtime.Walk
	history []moveResult
	deny    bool
	answers []move // for fetches
}

// replay plays a script on a new walk, and passes the result to then. No other replay runs until then has returned.
func (v *version) replay(ctx context.Context, s script, then func(*replayer) error) (err error) {
	v.replaying.Lock()
	defer v.replaying.Unlock()
	r := &replayer{version: v, history: []moveResult{{Title: strings.TrimSpace("start " + s.Tree), Outcome: "succeeded"}}}
	r.tree, err = v.tree(s.Tree)
	if err != nil {
		return err
	}
	r.walk, err = v.program.Runtime().Start(s.Tree, json.RawMessage(s.Params), r, sibling.Runtime.WithTrace(r.trace),
		runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return !r.deny, nil }))
	if err != nil {
		return err
	}
	if s.Tree != "" {
		r.history[0].testLine = "start " + invocation(s.Tree, s.Params)
	}
	for _, m := range s.Moves {
		r.history = append(r.history, moveResult{Title: m.Tool, Node: -1})
		if m.Ending == finds {
			r.find(m.Value)
		} else {
			r.call(ctx, m)
		}
	}
	return then(r)
}

func (r *replayer) last() *moveResult { return &r.history[len(r.history)-1] }

func (r *replayer) trace(branch *table.Branch, holds bool) {
	if r.tree == nil || r.tree.Branches[branch] == nil || r.tree.Branches[branch].Span.Source == nil {
		return
	}
	source, _, _ := strings.Cut(r.tree.Branches[branch].Span.Text(), "{\n")
	r.last().Branches = append(r.last().Branches, branchResult{Source: strings.TrimSpace(source), Holds: holds, Reads: r.read})
	r.read = nil
}

func (r *replayer) find(query string) {
	p := r.last()
	p.Title, p.Outcome, p.Message = fmt.Sprintf("search %q", query), "succeeded", "It finds nothing in this tree."
	if matches := r.walk.Find(runtime.Query{Text: query}); len(matches) > 0 {
		names := lists.Map(matches, func(match runtime.Match) string { return match.Tool.Name() })
		p.Message = "It finds " + strings.Join(names, ", ") + "."
		p.testLine = fmt.Sprintf("search %s finds %s", jsonv.Text(query), r.source(matches[0].Tool).Name)
	}
}

func (r *replayer) source(tool runtime.Tool) *ir.Tool { return r.program.Tools[tool.ID()] }

func (r *replayer) call(ctx context.Context, m move) {
	p := r.last()
	tool, known := r.walk.Program().Tool(m.Tool)
	if !known {
		p.Outcome, p.Message = "refused", "There is no such tool any more."
		return
	}
	p.Node = r.stepOn(tool)
	called := invocation(r.source(tool).Name, m.Args)
	r.deny = m.Ending == denied
	r.answers = append(r.answers, m.Fetches...)
	var seen witnessed
	defer func() { p.testLine = r.givenLines(seen.fetches) + p.testLine }()
	pending, err := r.walk.Admit(seen.watch(ctx), runtime.Request{Name: m.Tool, Args: []byte(m.Args)})
	var result runtime.Result
	switch {
	case err != nil:
		p.testLine = "call " + called + " denied"
	case m.Ending == fails:
		err, p.testLine = pending.Fail(errors.New(m.Value)), fmt.Sprintf("call %s fails %s", called, jsonv.Text(m.Value))
	case m.Ending == timesOut:
		err, p.testLine = pending.Fail(context.DeadlineExceeded), "call "+called+" times out"
	default:
		result, err = pending.Record(m.Value)
		if !result.JSON {
			result.Text = string(jsonv.Text(result.Text))
		}
		p.testLine = "call " + called + " returns " + cmp.Or(string(seen.whole), result.Text)
		if err == nil || seen.whole != "" {
			r.answers = append(r.answers, move{Tool: tool.Name(), Args: string(pending.Args()), Ending: returns, Value: m.Value})
		}
	}
	p.Outcome, p.Message = "succeeded", result.Text
	if failure, ok := errors.AsType[*runtime.CallError](err); ok {
		p.Outcome, p.Message = failure.Outcome.String(), failure.Cause.Error()
		switch failure.Outcome {
		case runtime.Refused:
			p.Node, p.testLine = -1, "refuse "+called
		case runtime.Unknown:
			p.testLine = "call " + called + " times out"
		}
	}
}

// stepOn returns the step that a call of a tool would be, or -1.
func (r *replayer) stepOn(tool runtime.Tool) int {
	next := r.walk.AppendReachable(nil, 1)
	if i := slices.IndexFunc(next, func(reach runtime.Reach) bool { return reach.Step.Tool() == tool }); i >= 0 && r.tree != nil {
		return next[i].Step.ID()
	}
	return -1
}

// invocation writes JSON arguments as a test does. Arguments that are not a JSON object are left out.
func invocation(name, args string) string {
	var members []string
	if value, err := jsonv.Parse([]byte(args)); err == nil && value.Kind() == jsonv.ObjectKind {
		for key, member := range value.Members() {
			members = append(members, string(jsonv.Text(key))+": "+string(member))
		}
	}
	return name + "(" + strings.Join(members, ", ") + ")"
}

// sampleArgs leaves out the arguments that the runtime fills in.
func sampleArgs(tool *ir.Tool, pins []ir.Pin) jsonv.Value {
	var members []jsonv.Member
	for key, value := range exprs.Sample(tool.Params).Members() {
		if !slices.ContainsFunc(pins, func(pin ir.Pin) bool { return pin.Field.Outside == key }) {
			members = append(members, jsonv.Member{Key: key, Value: value})
		}
	}
	return jsonv.Object(members...)
}

func sampleResult(tool *ir.Tool) jsonv.Value {
	if tool.Result == nil {
		return jsonv.Text("ok")
	}
	return exprs.Sample(tool.Result)
}
