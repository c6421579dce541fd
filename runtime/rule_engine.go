package runtime

import (
	"errors"

	"github.com/dendronc/dendron/runtime/jsonv"
)

// RuleEngine is for generated code, which names it if its package has rules.
type RuleEngine struct{}

// ruleEngine has every way from the gate into the code for rules. They go through an interface so that the linker can
// leave that code out of a program that never names RuleEngine.
type ruleEngine interface {
	surroundings(caller *Pending) *surroundings
	hides(w *Walk, step int32) bool

	start(p *Pending, raw []byte, willRun bool, hooks *Hooks, v *verdict) (pause, Outcome, error)
	open(p *Pending)
	refuseEarly(p *Pending) error
	judge(p *Pending, pins []jsonv.Member) error
	storeAdmission(p *Pending) error
	recordAttempt(p *Pending)
	resume(p *Pending)
	screen(p *Pending, result Result, out jsonv.Value, cause error) (Outcome, Result, jsonv.Value, error)
	recordEnd(p *Pending, outcome Outcome, out jsonv.Value, labels []string)
}

var errNoRuleEngine = errors.New("the program has rules, but no engine for them: generate it again")

// engineIn returns the engine for a walk's calls, or nil if no rule judges or records them.
func (w *Walk) engineIn(around *surroundings) ruleEngine {
	switch {
	case around != nil:
		return around.engine
	case w.isRuled(nil):
		return w.engine
	}
	return nil
}

// surroundingsOf returns nil if no walk around a call has rules or a session. It locks each in turn, so the call's own
// walk must not be locked.
func surroundingsOf(caller *Pending) *surroundings {
	for caller != nil && !caller.ruled {
		caller = caller.caller
	}
	if caller == nil {
		return nil
	}
	return caller.ruling.engine.surroundings(caller)
}

func (RuleEngine) start(p *Pending, raw []byte, willRun bool, hooks *Hooks, v *verdict) (pause, Outcome, error) {
	p.entry = p.newEntry()
	if p.entry != nil {
		return p.walk.startInLog(p, raw, willRun, hooks, v)
	}
	return p.walk.start(p, raw, willRun, hooks, v)
}

func (RuleEngine) open(p *Pending) { p.ruling = p.walk.newRuling(p) }

func (RuleEngine) refuseEarly(p *Pending) error { return p.ruling.refuseEarly() }

func (RuleEngine) judge(p *Pending, pins []jsonv.Member) error { return p.ruling.judge(pins) }

func (RuleEngine) storeAdmission(p *Pending) error { return p.storeAdmission() }

func (RuleEngine) recordAttempt(p *Pending) { p.ruling.recordAttempt() }

func (RuleEngine) resume(p *Pending) { p.resumeRuling() }

// screen returns how a call ends once ensure and hide have seen its result, and stores that if the run is durable.
// The result goes by value, since a pointer through an interface would put that of every call on the heap.
func (RuleEngine) screen(p *Pending, result Result, out jsonv.Value, cause error) (Outcome, Result, jsonv.Value, error) {
	outcome := outcomeOf(cause)
	if p.entry != nil {
		out, cause = p.endAsStored(&result, out, cause)
	}
	if p.ruling.screens {
		outcome, cause = p.screened(&result, out, cause)
	}
	if p.entry != nil {
		p.storeEnd(outcome, &result, out, cause)
	}
	return outcome, result, out, cause
}

func (RuleEngine) recordEnd(p *Pending, outcome Outcome, out jsonv.Value, labels []string) {
	p.ruling.recordEnd(outcome, out, labels)
}
