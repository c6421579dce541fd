package treetest

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// run is one test under way.
type run struct {
	program *compiler.Program
	walk    *runtime.Walk
	taken   map[place]bool
	now     time.Time
	deny    bool
	learned []*grammar.Decl
	trail   []string
	given   []*ir.Action
	missing atomic.Pointer[notGiven] // fetches run side by side
	told    *string                  // what the model was told of the last call
}

func runTest(p *compiler.Program, test *ir.Scenario, taken map[place]bool) *diag.Diagnostic {
	// A fixed clock keeps a test that never sets one from changing with the date.
	r := &run{program: p, taken: taken, now: time.Date(2030, time.January, 1, 0, 0, 0, 0, time.UTC)}
	for _, action := range test.Actions {
		err := r.act(action)
		if err == nil {
			continue
		}
		first, rest, _ := strings.Cut(err.Error(), "\n")
		d := new(diag.List).Errorf(diag.FailedTest, action.Syntax.Span, "test %q failed: %s", test.Name, first)
		if rest != "" {
			d.Notef(grammar.Span{}, "%s", rest)
		}
		if len(r.trail) > 0 {
			d.Notef(grammar.Span{}, "the walk so far:\n  %s", strings.Join(r.trail, "\n  "))
		}
		return d
	}
	return nil
}

func (r *run) act(a *ir.Action) error {
	item := a.Syntax
	switch {
	case item.At != nil:
		r.now = a.Time
		return nil
	case item.Given != nil:
		r.given = append(r.given, a)
		return nil
	case item.Start != nil:
		return r.start(a.Tree.Name, a.Args)
	case r.walk == nil:
		if err := r.start("", ""); err != nil {
			return err
		}
	}
	switch {
	case item.Call != nil:
		return r.call(a)
	case item.Refuse != nil:
		return r.refuse(a)
	case item.Learn != nil:
		return r.learn(item.Learn)
	case item.Search != nil:
		return r.search(item.Search.Query.Text, a.Tools[0])
	}
	return r.expect(a)
}

func (r *run) start(tree string, params jsonv.Value) error {
	walk, err := r.program.Runtime().Start(tree, json.RawMessage(params), runtime.RunnerFunc(r.fetch),
		runtime.WithClock(func() time.Time { return r.now }),
		runtime.WithApprover(func(context.Context, runtime.Approval) (bool, error) { return !r.deny, nil }),
		sibling.Runtime.WithTrace(r.cover),
		sibling.Runtime.KeepResults(),
	)
	if err != nil {
		return err
	}
	r.walk, r.trail = walk, nil
	if tree != "" {
		r.note("start " + tree)
	}
	return nil
}

func (r *run) cover(branch *table.Branch, holds bool) {
	for _, tree := range r.program.Layout.Trees {
		if source := tree.Branches[branch]; holds && source != nil {
			r.taken[placeOf(source)] = true
		}
	}
}

// note adds a line to the walk so far.
func (r *run) note(what string) {
	r.trail = append(r.trail, fmt.Sprintf("%d. %s; %s", len(r.trail)+1, what, r.offer()))
}

func (r *run) admit(a *ir.Action) (*runtime.Pending, error) {
	r.deny = a.Syntax.Call != nil && a.Syntax.Call.Denied
	pending, err := r.walk.Admit(context.Background(), runtime.Request{Name: a.Tools[0].Outside, Args: []byte(a.Args)})
	r.tell(runtime.Result{}, err)
	r.coverRefusal(a.Tools[0], err)
	if missing := r.missing.Load(); missing != nil {
		return nil, missing
	}
	return pending, err
}

func (r *run) tell(result runtime.Result, err error) {
	r.told = &result.Text
	if err != nil {
		r.told = new(err.Error())
	}
}

func (r *run) call(a *ir.Action) error {
	call, tool := a.Syntax.Call, a.Tools[0]
	pending, err := r.admit(a)
	if denial, ok := errors.AsType[*runtime.CallError](err); ok && denial.Outcome == runtime.Denied {
		r.note(tool.Name + " is denied")
		return nil
	}
	if err != nil {
		return err
	}
	out, failure := a.Returns, call.Fails
	if given := r.givenFor(pending.Tool(), pending.Args()); given != nil && out == "" && failure == nil {
		out, failure = given.Returns, given.Syntax.Given.Fails
	}
	switch {
	case call.Denied:
		return fmt.Errorf("%s needs no approval here, so it cannot be denied", tool.Name)
	case call.TimesOut:
		r.tell(runtime.Result{}, pending.Fail(fmt.Errorf("it timed out: %w", context.DeadlineExceeded)))
		r.note(tool.Name + " times out")
		return nil
	case failure != nil:
		r.tell(runtime.Result{}, pending.Fail(errors.New(failure.Text)))
		r.note(fmt.Sprintf("%s fails with %q", tool.Name, failure.Text))
		return nil
	case out == "" && tool.Result == nil:
		out = jsonv.Text("")
	case out == "":
		out = exprs.Sample(tool.Result)
	}
	result, err := pending.Record(json.RawMessage(out))
	r.tell(result, err)
	r.coverRefusal(tool, err)
	if withheld, ok := errors.AsType[*runtime.RuleError](err); ok {
		r.note(fmt.Sprintf("the result of %s is withheld: %s", tool.Name, withheld.Reason))
		return nil
	}
	if failure, ok := errors.AsType[*runtime.CallError](err); ok {
		return fmt.Errorf("%s: %w", tool.Name, failure.Cause)
	}
	what := tool.Name + " returns " + out.Brief()
	if len(result.Labels) > 0 {
		what += " and sets " + strings.Join(result.Labels, ", ")
	}
	r.note(what)
	return err
}

func (r *run) refuse(a *ir.Action) error {
	name := a.Tools[0].Name
	_, err := r.admit(a)
	refusal, ok := errors.AsType[*runtime.CallError](err)
	if !ok {
		return cmp.Or(err, fmt.Errorf("%s was not refused", name))
	}
	// Only the cause counts. The list of what may be called would match any tool's name.
	if because := a.Syntax.Refuse.Because; because != nil && !strings.Contains(refusal.Cause.Error(), because.Text) {
		return fmt.Errorf("%s was refused, but the reason does not contain %q\nthe reason: %w", name, because.Text, refusal.Cause)
	}
	return nil
}

func (r *run) learn(learn *grammar.Learn) error {
	extension := &grammar.ExtendTree{Name: *grammar.NewRef(r.walk.Tree()), At: learn.At, Body: learn.Body}
	r.learned = append(r.learned, &grammar.Decl{ExtendTree: extension})
	next, err := r.program.Extend(string(grammar.Format(&grammar.File{Decls: r.learned})))
	if err == nil {
		err = next.Adopt(r.walk)
	}
	if mistakes, ok := errors.AsType[diag.List](err); ok {
		return fmt.Errorf("the branch was not accepted: %s\n%w", mistakes[0].Message, err)
	} else if err != nil {
		return fmt.Errorf("the branch was not accepted: %w", err)
	}
	r.program = next
	r.note("a branch is learned")
	return nil
}
