package runtime

import (
	"cmp"
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// ruling is the judgement of one call by the rules that bind it.
//
// A pass over the clauses changes nothing and waits for nothing, and runs with the call's histories locked. When it
// meets a fetch whose answer it lacks, it stops. The calls are then made with nothing locked, and the pass starts again.
// The locks of the last pass are held until the attempt is recorded, so no other call can come between the two.
type ruling struct {
	engine      ruleEngine
	call        *Pending
	sessions    []*history
	histories   []*history
	authorities []authority
	keys        []keyValue
	began       []int // in each history, when the call was attempted; nil if that was in another process
	rejoined    bool  // it was set aside, and the histories no longer count it as running
	locked      bool
	screens     bool        // some rule looks at the result
	unscreened  jsonv.Value // that result, once fields have been taken out of it
	turns       atomic.Pointer[heldTurns]
	fetches

	// What the latest pass has found.
	asks      bool
	questions []string
	waived    []*RuleError

	// What its expressions read.
	scope  table.Scope
	by     *authority
	locals []jsonv.Member // of let and fetch; the last of a name counts
	now    time.Time

	// Room for the usual case, so that a call allocates little.
	fewHistories   [4]*history
	fewAuthorities [2]authority
	fewKeys        [2]keyValue
	fewBegan       [2]int
}

// RuleError is the Cause of a call that a rule has refused, or whose result it has withheld.
type RuleError struct {
	Rule   string // the selector of the rule in whose body the clause stands
	Clause string // as written, less its else
	Reason string // for the model

	cause error
	hides bool
}

func (e *RuleError) Error() string { return e.Reason }

// Unwrap returns why the clause could not be judged, as when a fetch has failed, or nil if it simply does not hold.
// Reason leaves that out, since it may quote what the model must not see.
func (e *RuleError) Unwrap() error { return e.cause }

// Is matches ErrNotOffered for a clause that also keeps the tool from being offered.
func (e *RuleError) Is(target error) bool { return e.hides && target == ErrNotOffered }

// newRuling starts the judgement of a call whose step is known. The walk is locked.
func (w *Walk) newRuling(p *Pending) *ruling {
	r := &ruling{engine: RuleEngine{}, call: p}
	r.sessions = w.appendSessions(r.fewHistories[:0:2], p.around)
	r.histories = w.appendHistories(r.fewHistories[2:2], p.around)
	r.authorities = w.appendAuthorities(r.fewAuthorities[:0], p.around, r.sessions, p.step)
	for i := range r.authorities {
		r.authorities[i].binding = r.authorities[i].rules.For(p.tool.Name())
	}
	r.screens = r.anyBinding(func(b *table.Binding) bool { return b.Screens })
	r.scope.Memory, r.scope.Index = r, &w.argIndex
	return r
}

func (r *ruling) anyBinding(test func(*table.Binding) bool) bool {
	for i := range r.authorities {
		if binding := r.authorities[i].binding; binding != nil && test(binding) {
			return true
		}
	}
	return false
}

func (r *ruling) lock() {
	if e := r.call.entry; e != nil {
		e.replica.mu.Lock()
	}
	for _, h := range r.histories {
		h.mu.Lock()
	}
	r.locked = true
}

func (r *ruling) unlock() {
	if r.locked {
		r.locked = false
		for _, h := range r.histories {
			h.mu.Unlock()
		}
		if e := r.call.entry; e != nil {
			e.replica.mu.Unlock()
		}
	}
}

// Var implements table.Memory.
func (r *ruling) Var(name string) jsonv.Value {
	for _, local := range slices.Backward(r.locals) {
		if local.Key == name {
			return local.Value
		}
	}
	if _, part := table.SplitHistoryVar(name); part == table.KeepCalls {
		return r.Calls(name).Value()
	} else if part != 0 {
		return r.by.history.latest(r.by.program.Rules.Reads.Of(name))
	}
	if r.by.params != nil {
		return r.by.params[name]
	}
	return r.by.walk.vars[variable{r.by.frame, name}].value
}

// Calls implements table.CallMemory.
func (r *ruling) Calls(name string) table.Calls {
	return r.by.history.calls(r.by.program.Rules.Reads.Of(name))
}

// Now implements table.Memory.
func (r *ruling) Now() time.Time {
	if r.now.IsZero() {
		r.now = r.call.walk.now()
	}
	return r.now
}

// judge puts a call with checked arguments to the rules. The walk is locked on entry and on return, and the histories
// are left locked.
func (r *ruling) judge(pins []jsonv.Member) error {
	p := r.call
	r.now = p.walk.world.now
	var written jsonv.Value
	if check.MayRound(p.args, r.scope.Index) {
		// As a step's guards do, rules judge a float both as it is read and as it was written.
		written = check.AsWritten(p.tool.row().Params, p.args, pins)
	}
	if err := r.evaluateKeys(written); err != nil {
		return err
	}
	if !p.tool.row().ReadOnly && r.anyBinding(func(b *table.Binding) bool { return b.Serial }) {
		if err := r.takeTurns(); err != nil {
			return err
		}
	}
	return r.untilFetched(func() error {
		r.asks, r.questions, r.waived = false, nil, nil
		if p.isBarred(r.keys) { // perhaps by the write that it has waited for
			return barredBy(p.walk.unsettled.barring(p.tool.Name(), r.keys))
		}
		err := r.pass(p.args, r.guard)
		if err == nil && written != "" {
			err = r.pass(written, r.guard)
		}
		return err
	})
}

// untilFetched repeats a pass until it lacks no answer.
func (r *ruling) untilFetched(pass func() error) error {
	for {
		r.lock()
		if err := pass(); !errors.Is(err, errFetchWanted) {
			return err
		}
		r.unlock()
		r.call.walk.whileReserved(r.call, r.fetchWanted)
		if err := r.call.admitted.Err(); err != nil {
			return err
		}
	}
}

// refuseEarly is judge for a call that is refused anyway, and may have no good arguments. It returns nil unless a rule
// has a reason that comes first.
func (r *ruling) refuseEarly() error {
	r.lock()
	return r.pass("", func(clause table.BoundClause) error {
		if clause.Early && !r.by.observe {
			return r.guard(clause)
		}
		return nil
	})
}

// pass puts each clause to visit, up to the first refusal. Where rules are only observed, a refusal is noted and ends
// just its own rule, since the clauses after it rely on what it has checked.
func (r *ruling) pass(args jsonv.Value, visit func(table.BoundClause) error) error {
	r.scope.Args = args
	for i := range r.authorities {
		r.by, r.locals = &r.authorities[i], r.locals[:0]
		binding := r.by.binding
		if binding == nil {
			continue
		}
		var waived *table.Rule
		for _, clause := range binding.Clauses {
			if clause.Outermost == waived && !outlastsRefusal(clause) {
				continue
			}
			err := visit(clause)
			if err == nil {
				continue
			}
			refusal, isRule := errors.AsType[*RuleError](err)
			if !isRule || !r.by.observe || clause.Kind == table.ClauseHide {
				r.noteRevealed(clause)
				return err
			}
			if clause.Outermost == waived {
				continue // a confirm, which may have failed only for lack of what the skipped clauses define
			}
			waived = clause.Outermost
			if !slices.ContainsFunc(r.waived, func(e *RuleError) bool { return e.Rule == refusal.Rule && e.Clause == refusal.Clause }) {
				r.waived = append(r.waived, refusal)
			}
		}
	}
	return nil
}

// outlastsRefusal reports whether a clause still applies when a refusal before it has been waived.
func outlastsRefusal(clause table.BoundClause) bool {
	return clause.Kind == table.ClauseHide || clause.Kind == table.ClauseConfirm
}

// noteRevealed records the fetched results that a refusal's reason prints from.
func (r *ruling) noteRevealed(clause table.BoundClause) {
	if e := r.call.entry; e != nil {
		e.reveals = append(e.reveals, clause.Reveals...)
	}
	for _, tool := range clause.Reveals {
		for _, h := range r.histories {
			h.reveal(tool)
		}
	}
}

// guard judges one clause before the call.
func (r *ruling) guard(clause table.BoundClause) error {
	switch clause.Kind {
	case table.ClauseEnsure, table.ClauseHide:
		return nil
	case table.ClauseLet, table.ClauseFetch:
		return r.define(clause)
	case table.ClauseRequire:
		return r.require(clause)
	case table.ClauseConfirm:
		return r.confirm(clause)
	}
	if r.by.history.allows(clause.Clause, valueOf(r.keys, clause.Key)) {
		return nil
	}
	return r.refusal(clause)
}

func (r *ruling) define(clause table.BoundClause) (err error) {
	var value jsonv.Value
	if clause.Kind == table.ClauseLet {
		value, err = clause.Expr.Evaluate(&r.scope)
	} else {
		value, err = r.evaluateBlock(clause.Fetch, "")
	}
	if err != nil {
		return unjudged(clause, err)
	}
	r.locals = append(r.locals, jsonv.Member{Key: clause.Var, Value: value})
	return nil
}

func (r *ruling) require(clause table.BoundClause) error {
	holds, err := clause.Expr.Test(&r.scope)
	switch {
	case err != nil:
		return unjudged(clause, err)
	case !holds:
		return r.refusal(clause)
	}
	return nil
}

func (r *ruling) confirm(clause table.BoundClause) (err error) {
	asks := true
	if clause.Expr != nil {
		asks, err = clause.Expr.Test(&r.scope)
	} else if clause.Of != nil {
		asks = r.by.history.sum(query{names: clause.Of}).Attempts > 0
	}
	question := ""
	if err == nil && asks && clause.Template != nil && r.scope.Args == r.call.args {
		question, err = renderText(clause.Template, &r.scope)
	}
	r.asks = r.asks || asks || err != nil // where rules are only observed, a call that cannot be judged goes on
	if err != nil {
		return unjudged(clause, err)
	}
	if rehearsal := r.call.walk.rehearsal; asks && rehearsal != nil {
		rehearsal(clause, question)
	}
	if question != "" && !slices.Contains(r.questions, question) {
		r.questions = append(r.questions, question)
	}
	return nil
}

// question returns what the rules ask of the person who approves a call.
func (p *Pending) question() string {
	if p.ruling == nil {
		return ""
	}
	return strings.Join(p.ruling.questions, "\n")
}

func (r *ruling) refusal(clause table.BoundClause) error {
	refusal := &RuleError{Rule: clause.Within.Name, Clause: clause.Source, Reason: clause.Reason, hides: clause.Hides()}
	if clause.Template != nil {
		// The clause has refused the call, whether or not its reason can be worded.
		reason, _ := renderText(clause.Template, &r.scope)
		refusal.Reason = cmp.Or(reason, "the rule is: "+clause.Source)
	}
	return refusal
}

// unjudged refuses a call because a clause has no answer.
func unjudged(clause table.BoundClause, cause error) error {
	if errors.Is(cause, errFetchWanted) {
		return cause
	}
	reason := "it could not be checked, because the rule `" + clause.Source + "` failed"
	if failure, ok := errors.AsType[*fetchError](cause); ok {
		reason = "it could not be checked, because " + failure.summary
	}
	return &RuleError{Rule: clause.Within.Name, Clause: clause.Source, Reason: reason, cause: cause}
}
