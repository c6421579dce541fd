// Package diff compares two versions of a package, and sorts each change by the harm that it can do.
//
// It fails closed: a change is safe only if the comparison shows that it is. Throughout, variables called "a" or "was"
// are of the old version, and "b" or "is" of the new.
//
//   - Tools, agents and flows are paired by their outside names, and compared clause by clause (tools.go, composite.go).
//   - Types are compared by the values that they admit (types.go, limits.go).
//   - A change that lets in new values is judged by the tools that those values can reach (reach.go).
//   - Trees are compared by what a walk can do. What each step offers becomes formulas (offer.go, names.go, logic.go),
//     which pair the steps of the two versions (match.go). Each pair's guards are then compared (guards.go, needs.go).
//   - Rules are compared tool by tool, by what their clauses mean (rules.go, clauses.go).
//   - A saved walk finds its steps by where they are written, so that is compared too (layout.go).
package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
)

// Class says what harm a change can do.
type Class uint8

// The classes, the worst first.
const (
	Breaking Class = iota // a caller, a back end or a saved walk that worked may not
	Widening              // a model may be able to do what the gate refused
	Wording               // a model reads something else
	Safe
)

func (c Class) String() string { return [...]string{"breaking", "gate-widening", "wording", "safe"}[c] }

// Change is one difference.
type Change struct {
	Class   Class
	Subject string // such as "tool refund" or "tree orders"
	Message string
	Span    grammar.Span // in the new version, or in the old for what is gone
}

// Changes are in the order of their classes.
type Changes []Change

// Fails reports whether any change is breaking or gate-widening.
func (c Changes) Fails() bool {
	return slices.ContainsFunc(c, func(change Change) bool { return change.Class <= Widening })
}

// Compare returns what changed between two programs.
func Compare(before, after *compiler.Program) Changes {
	d := &differ{before: before, after: after, types: newTypes(), done: map[any]bool{}, ruleIndexes: map[*ir.Rule]map[string][]placedClause{}}
	d.oldTools, d.tools = lists.ByKey(before.Tools, outsideName), lists.ByKey(after.Tools, outsideName)
	d.values = newValueGraph(after, d.types)
	d.packageRules = newRuleComparison(d.about("", grammar.Span{}), newLogic(), nil)
	if a, b := before.Package.Name, after.Package.Name; a != b {
		d.about("package "+a, grammar.Span{}).report(Breaking, "renamed to %s, so saved walks cannot resume", b)
	}
	d.compareTools()
	d.comparePackageRules()
	d.comparePrompts()
	d.compareTrees()
	slices.SortStableFunc(d.changes, func(a, b Change) int { return cmp.Compare(a.Class, b.Class) })
	return d.changes
}

type differ struct {
	before, after   *compiler.Program
	oldTools, tools map[string]*ir.Tool // the old and the new ones, by outside name
	packageRules    *ruleComparison
	ruleIndexes     map[*ir.Rule]map[string][]placedClause // what clausesByTool has returned, by the first rule
	types           *types
	values          *valueGraph // of the new version
	changes         Changes
	done            map[any]bool // see firstTime
}

// firstTime reports whether it has not been given the key before. A key is a Change to report or a pair of things to
// compare, each kind with a type of its own, so nothing is reported twice and recursive definitions come to an end.
func (d *differ) firstTime(key any) bool {
	if d.done[key] {
		return false
	}
	d.done[key] = true
	return true
}

// reporter records the changes of one subject.
type reporter struct {
	*differ
	subject   string
	user      string // what has the type that is the subject
	span      grammar.Span
	influence influence // of the value that is being compared
}

func (d *differ) about(subject string, span grammar.Span) reporter {
	return reporter{differ: d, subject: subject, span: span}
}

func (r reporter) at(span grammar.Span) reporter {
	if span.Source != nil {
		r.span = span
	}
	return r
}

func (r reporter) report(class Class, format string, args ...any) {
	r.add(Change{Class: class, Subject: r.subject, Message: fmt.Sprintf(format, args...), Span: r.span})
}

// withInfluence returns a reporter for the changes of a value that has the given influence.
func (r reporter) withInfluence(u influence) reporter {
	r.influence = u
	return r
}

// reportNewValues reports a change that lets in new values. If they reach a tool that is not readonly, it is reported
// as gate-widening, and also as breaking if class says so. Otherwise it is reported under class.
func (r reporter) reportNewValues(class Class, format string, args ...any) {
	if r.influence.first == nil || class == Breaking {
		r.report(class, format, args...)
	}
	if r.influence.first != nil {
		r.report(Widening, "%s; %s", fmt.Sprintf(format, args...), r.influence.first)
	}
}

func (d *differ) add(change Change) {
	if d.firstTime(change) {
		d.changes = append(d.changes, change)
	}
}

// pairByKey calls gone, both or added for each item of two lists, which it pairs by key.
func pairByKey[T any](before, after []T, key func(T) string, gone func(T), both func(a, b T), added func(T)) {
	left := lists.ByKey(after, key)
	kept := make(map[string]bool, len(before))
	for _, a := range before {
		if b, ok := left[key(a)]; ok {
			kept[key(a)] = true
			both(a, b)
		} else {
			gone(a)
		}
	}
	for _, b := range after {
		if !kept[key(b)] {
			added(b)
		}
	}
}

// reordered reports whether the items that two lists share stand in another order.
func reordered[T any, K comparable](before, after []T, key func(T) K) bool {
	places := make(map[K]int, len(after))
	for i, b := range slices.Backward(after) {
		places[key(b)] = i
	}
	var shared []int
	for _, a := range before {
		if i, ok := places[key(a)]; ok {
			shared = append(shared, i)
			delete(places, key(a))
		}
	}
	return !slices.IsSorted(shared)
}

func (d *differ) comparePrompts() {
	about := func(p *ir.Prompt) reporter { return d.about("prompt "+p.Name, p.Span) }
	pairByKey(d.before.Package.Prompts, d.after.Package.Prompts, func(p *ir.Prompt) string { return p.Name },
		func(a *ir.Prompt) { about(a).report(Breaking, "removed") },
		d.comparePrompt,
		func(b *ir.Prompt) { about(b).report(Safe, "added") })
}

func (d *differ) comparePrompt(a, b *ir.Prompt) {
	if !d.firstTime([2]*ir.Prompt{a, b}) {
		return
	}
	r := d.about("prompt "+b.Name, b.Span)
	r.compareType(a.Params, b.Params, input, "")
	if a.Text.Tree.Key() != b.Text.Tree.Key() {
		r.report(Wording, "the text changed")
	}
}

// samePrompts compares the prompts in force at one place. A named prompt's own text is reported under its name.
func (d *differ) samePrompts(before, after []ir.PromptUse) bool {
	return slices.EqualFunc(before, after, func(a, b ir.PromptUse) bool {
		if a.Prompt != nil && b.Prompt != nil && a.Prompt.Name == b.Prompt.Name {
			d.comparePrompt(a.Prompt, b.Prompt)
			return a.User == b.User && samePins(a.Args, b.Args)
		}
		return a.User == b.User && a.Text != nil && b.Text != nil && a.Text.Tree.Key() == b.Text.Tree.Key()
	})
}

func samePins(before, after []ir.Pin) bool {
	return len(before) == len(after) && !slices.ContainsFunc(before, func(a ir.Pin) bool {
		b := pinOn(after, a.Field.Outside)
		return b == nil || a.Value.Tree.Key() != b.Tree.Key()
	})
}

func pinOn(pins []ir.Pin, field string) *ir.Expr {
	return lists.Find(pins, func(pin ir.Pin) bool { return pin.Field.Outside == field }).Value
}
