// Package plan works out, with no model, which calls lead to a goal. It runs nothing.
//
// It takes three steps. Search finds the tool that fits the goal. A dry run of the tree finds the shortest way to that
// tool, with the calls that its needs ask for. Last, each required input that nothing gives yet is matched by name and
// type against the results of other tools. The best of those that the tree allows early enough joins the way, and
// its own inputs are traced in turn.
package plan

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/internal/dryrun"
	"github.com/dendronc/dendron/runtime/table"
)

// Options narrow a plan. The zero value plans over all tools, with no tree.
type Options struct {
	Tree     string
	Have     []string // the names of inputs that the caller has
	Depth    int      // how many tools deep an input is traced; 3 if zero, and none if negative
	MaxSteps int      // 12 if zero
}

// Plan is a list of calls, in order. The last is of the tool that fits the goal.
type Plan struct {
	Goal    string   `json:"goal"`
	Steps   []Step   `json:"steps"`
	Missing []string `json:"missing,omitempty"` // required inputs that nothing gives, as "tool.input"
	Others  []string `json:"others,omitempty"`  // tools that fit the goal less well
}

// Step is one call of a plan.
type Step struct {
	Tool   string   `json:"tool"`
	Why    []string `json:"why"`
	When   string   `json:"when,omitempty"` // what must be so for the tree to offer it
	Inputs []Input  `json:"inputs,omitempty"`
}

// Input is an argument that is required or pinned.
type Input struct {
	Name   string `json:"name"`
	Source Source `json:"source"`
	Step   int    `json:"step,omitempty"` // for FromStep, counted from 1
	From   string `json:"from,omitempty"` // the pin's expression, or a place in that step's result: "out.orders[].id"
}

// Source says where an input comes from.
type Source string

// The sources of an input.
const (
	Given    Source = "given"
	Pinned   Source = "pinned"
	FromStep Source = "step"
	Missing  Source = "missing"
)

// ErrNoPlan says that no tool fits the goal, or that no way leads to the one that does.
var ErrNoPlan = errors.New("there is no plan")

type planner struct {
	Options
	program *runtime.Program
	tree    *runtime.Tree
	start   *dryrun.State
	results map[string][]place    // the parts of all results, by the key of each name that they answer to
	depths  map[int32]int         // for a tool that was added to give an input, how many inputs away from the goal it is
	traced  map[*table.Field]bool // the inputs for which a supplier has been looked for
	effort  int                   // calls tried so far
}

// Make plans the way to a goal in plain words.
func Make(program *runtime.Program, goal string, options Options) (*Plan, error) {
	options.Depth, options.MaxSteps = cmp.Or(options.Depth, 3), cmp.Or(options.MaxSteps, 12)
	p := &planner{Options: options, program: program, depths: map[int32]int{}, traced: map[*table.Field]bool{}}
	var err error
	p.start, err = dryrun.Start(program, options.Tree)
	if err != nil {
		return nil, err
	}
	p.tree, err = program.Tree(options.Tree)
	if err != nil {
		return nil, err
	}
	matches := program.AppendSearch(nil, runtime.Query{Text: goal, Limit: 3, Filter: func(tool runtime.Tool) bool {
		_, found := slices.BinarySearch(p.start.Tree.Tools, int32(tool.ID()))
		return found && !program.Tools[tool.ID()].OnlyFetched
	}})
	if len(matches) == 0 {
		return nil, fmt.Errorf("%w: no tool fits %q", ErrNoPlan, goal)
	}
	way := p.route([]int32{int32(matches[0].Tool.ID())})
	if way == nil {
		return nil, fmt.Errorf("%w: %s fits the goal, but no way to it was found within %d steps", ErrNoPlan, matches[0].Tool, p.MaxSteps)
	}
	for longer := way; longer != nil; longer = p.lengthen(way) {
		way = longer
	}
	plan := p.explain(way)
	plan.Goal = goal
	plan.Others = lists.Map(matches[1:], func(match runtime.Match) string { return match.Tool.Name() })
	return plan, nil
}

// lengthen returns the way with one more call that it lacks, or nil.
func (p *planner) lengthen(way []hop) []hop {
	if longer := p.addNeeded(way); longer != nil {
		return longer
	}
	return p.addSupplier(way)
}

func (p *planner) toolsOf(way []hop) []int32 {
	return lists.Map(way, func(h hop) int32 { return p.node(h).Tool })
}

func (p *planner) node(h hop) *table.Node { return &p.start.Tree.Nodes[h.step] }
func (p *planner) tool(h hop) *table.Tool { return &p.program.Tools[p.node(h).Tool] }

func (p *planner) explain(way []hop) *Plan {
	plan := &Plan{Steps: make([]Step, len(way))}
	because := func(i int, format string, args ...any) {
		plan.Steps[i].Why = append(plan.Steps[i].Why, fmt.Sprintf(format, args...))
	}
	because(len(way)-1, "it fits the goal best")
	for i, h := range way {
		step := &plan.Steps[i]
		step.Tool = p.tool(h).Name
		opener, conditions := p.opener(way, i)
		if opener >= 0 {
			because(opener, "the tree offers %s after it", step.Tool)
		}
		for _, need := range p.node(h).Needs {
			if j, condition := p.lastToMeet(way[:i], need); j >= 0 {
				because(j, "%s needs %s", step.Tool, need.Source)
				conditions = append(conditions, condition...)
			}
		}
		for _, need := range p.ruleNeeds(h) {
			if j := p.lastToMeetRule(way[:i], need); j >= 0 {
				because(j, "%s %s", step.Tool, need.Source)
			} else {
				conditions = append(conditions, "it has what a rule asks for: "+need.Source)
			}
		}
		step.When = strings.Join(conditions, "; ")
		for field := range p.inputsOf(h) {
			input := p.source(way, i, field)
			step.Inputs = append(step.Inputs, input)
			switch input.Source {
			case FromStep:
				because(input.Step-1, "it gives %s its %s", step.Tool, input.Name)
			case Missing:
				plan.Missing = append(plan.Missing, step.Tool+"."+input.Name)
			}
		}
	}
	for i := range plan.Steps {
		if plan.Steps[i].Why == nil {
			because(i, "it is on the tree's way to %s", plan.Steps[len(way)-1].Tool)
		}
	}
	return plan
}

// Text returns the plan for a person to read.
func (p *Plan) Text() string {
	var b strings.Builder
	for i, step := range p.Steps {
		fmt.Fprintf(&b, "%d. %s: %s\n", i+1, step.Tool, strings.Join(step.Why, "; "))
		if step.When != "" {
			fmt.Fprintf(&b, "   only if %s\n", step.When)
		}
		for _, input := range step.Inputs {
			from := string(input.Source)
			switch input.Source {
			case Pinned:
				from = "pinned to " + input.From
			case FromStep:
				from = fmt.Sprintf("%s of step %d", input.From, input.Step)
			}
			fmt.Fprintf(&b, "   %s: %s\n", input.Name, from)
		}
	}
	if p.Missing != nil {
		fmt.Fprintf(&b, "Nothing gives: %s\n", strings.Join(p.Missing, ", "))
	}
	if p.Others != nil {
		fmt.Fprintf(&b, "Other tools that may fit: %s\n", strings.Join(p.Others, ", "))
	}
	return b.String()
}
