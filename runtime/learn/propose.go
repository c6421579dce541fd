package learn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// Propose is AddBranch for a branch that a model wrote. It must also use only the tree's tools and those of
// Config.Allow, get round no guard, and pass Config.Review.
func (l *Learner) Propose(ctx context.Context, branch Branch) (Entry, error) {
	r, err := branchRecord(branch, true)
	if err == nil && l.config.Review != nil {
		err = l.review(ctx, r)
	}
	if err != nil {
		return Entry{}, err
	}
	return l.add(ctx, r, nil)
}

// review tries a proposal first, so that no one is asked about one that is unsound. It holds no lock while they think.
func (l *Learner) review(ctx context.Context, r *record) error {
	d, _, err := l.readDraft(ctx)
	if err != nil || slices.ContainsFunc(d.state.Entries, r.same) {
		return err
	}
	if err := l.checkRoom(d.state, r); err != nil {
		return err
	}
	d.required = d.state.add(*r, l.config.Clock())
	entry := l.build(d).entry(d.state.find(d.required), l.config.SuppressAfter, nil)
	if entry.Problem != nil {
		return Refusal{entry.Problem}
	}
	if err := l.config.Review(ctx, entry); err != nil {
		return Refusal{err}
	}
	return nil
}

const guidelines = `Propose a branch only when the tree lacks a way that this kind of task will need again. It is kept for every later conversation, so put nothing private in it.
A branch is ` + "`[when CONDITION | on error] -> TARGET`" + `, and is added after one step. CONDITION reads that step's result as ` + "`out`, or as `text`" + `: ` +
	"`out.total < 50`, `text contains \"damaged\"`. TARGET is `goto STEP`, a tool's name, or `done`.\n" +
	"Use goto for a tool that the tree already has: that keeps its pinned arguments and its rules. " +
	"A branch cannot set labels, add prompts, change approvals, or break an assertion. It applies from the next call of its step."

// Guidelines tells a model when and how to propose a branch for a tree, and what there is to build on.
func (l *Learner) Guidelines(tree string) (string, error) {
	v := l.current.Load()
	t, err := v.program.Tree(tree)
	if err != nil {
		return "", err
	}
	const maxSteps = 50
	var lines []string
	for step := range t.DepthFirst() {
		if len(lines) == maxSteps {
			lines = append(lines, "...")
			break
		}
		result := "text"
		if typed := v.compiled.Tools[step.Tool().ID()].Result; typed != nil {
			result = typed.Underlying().String()
		}
		lines = append(lines, step.Path()+" gives "+result)
	}
	text := guidelines + "\nThe steps:\n" + strings.Join(lines, "\n")
	if len(l.config.Allow) > 0 {
		text += "\nOther tools that a branch may use: " + strings.Join(l.config.Allow, ", ")
	}
	return text, nil
}

// Proposer is the tool with which a model proposes a branch. No model has it unless you declare it.
type Proposer struct {
	learner *Learner
	tool    runtime.Tool
	program *runtime.Program
}

// proposerSource declares the tool. It is @open so that it takes none of a request's allowance of strict tools.
const proposerSource = `package learn

/// Proposes a lasting new branch in the tree of steps, for a way that will be needed again. Mistakes come back to you.
tool %s(
  /// The step after which the branch applies; empty for the start.
  after: string
  /// For example: when out.total < 50 -> goto refund
  branch: string
) @open
`

// Proposer returns the tool propose_branch, or dendron_propose_branch if the package has a tool by that name.
func (l *Learner) Proposer() (*Proposer, error) {
	compiled, err := compiler.Compile(fmt.Sprintf(proposerSource, l.proposerName()))
	if err != nil {
		return nil, err
	}
	tool, _ := compiled.Runtime().ToolByID(0)
	return &Proposer{l, tool, compiled.Runtime()}, nil
}

func (l *Learner) proposerName() string {
	name := "propose_branch"
	for _, taken := l.original.Tool(name); taken; _, taken = l.original.Tool(name) {
		name = "dendron_" + name
	}
	return name
}

// Name returns the name by which a model calls the tool.
func (p *Proposer) Name() string { return p.tool.Name() }

// Definition returns the tool as a provider takes it.
func (p *Proposer) Definition(provider runtime.Provider) runtime.Definition {
	return p.tool.Definition(provider)
}

// Answer takes a model's call, for the tree that it is walking. The text is for the model, whether or not the branch
// was learned. An error is a failure to store it, and is for the host.
func (p *Proposer) Answer(ctx context.Context, walk *runtime.Walk, args []byte) (text string, learned bool, err error) {
	checked, err := p.program.CheckArgs(p.Name(), args)
	if err != nil {
		return "The branch was not learned: " + err.Error(), false, nil //nolint:nilerr // it is for the model
	}
	if walk.Tree() == "" {
		return "The branch was not learned: every tool is offered here already.", false, nil
	}
	fields := jsonv.Value(checked)
	_, err = p.learner.Propose(ctx, Branch{Tree: walk.Tree(), At: fields.Field("after").Text(), Source: fields.Field("branch").Text()})
	if refusal, ok := errors.AsType[Refusal](err); ok {
		return "The branch was not learned: " + describeError(refusal.Cause), false, nil
	}
	if err != nil {
		return "", false, err
	}
	if p.learner.Adopt(walk) != nil {
		return "The branch was learned for later conversations; this one cannot take it up yet.", true, nil //nolint:nilerr // it is learned
	}
	return "The branch was learned. It applies from the next call of its step.", true, nil
}
