// Package diff compares two versions of a package, and sorts each change by the harm that it can do.
//
// It fails closed: a change is safe only if the comparison shows that it is. Tools are matched by their outside
// names, types by the values that they admit, and trees by what a walk can do (see match.go). A change that
// lets in new values is judged by the tools that they can reach (see reach.go).
package diff

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/tables"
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
	d := &differ{
		before: before, after: after, said: map[Change]bool{}, types: newTypes(), visited: map[namedVisit]bool{},
		tools: map[string]*ir.Tool{}, toolPairs: map[[2]*ir.Tool]bool{}, treePairs: map[[2]*tables.Tree]bool{},
		promptPairs: map[[2]*ir.Prompt]bool{}, backends: map[backendVisit]bool{},
	}
	d.reach = newReach(after, d.types)
	for _, tool := range after.Tools {
		d.tools[tool.Outside] = tool
	}
	if a, b := before.Package.Name, after.Package.Name; a != b {
		d.about("package "+a, grammar.Span{}).say(Breaking, "renamed to %s, so saved walks cannot resume", b)
	}
	d.compareTools()
	d.comparePrompts()
	d.compareTrees()
	slices.SortStableFunc(d.changes, func(a, b Change) int { return cmp.Compare(a.Class, b.Class) })
	return d.changes
}

type differ struct {
	before, after *compiler.Program
	tools         map[string]*ir.Tool // the new ones, by outside name
	types         *types
	reach         *reach // of the new version
	changes       Changes

	// What has been reported or compared already.
	said        map[Change]bool
	visited     map[namedVisit]bool
	toolPairs   map[[2]*ir.Tool]bool
	treePairs   map[[2]*tables.Tree]bool
	promptPairs map[[2]*ir.Prompt]bool
	backends    map[backendVisit]bool
}

// reporter records the changes of one subject.
type reporter struct {
	*differ
	subject string
	user    string // what has the type that is the subject
	span    grammar.Span
	uses    uses // of the value that is being compared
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

func (r reporter) say(class Class, format string, args ...any) {
	r.add(Change{Class: class, Subject: r.subject, Message: fmt.Sprintf(format, args...), Span: r.span})
}

// following returns a reporter for the changes of one value.
func (r reporter) following(u uses) reporter {
	r.uses = u
	return r
}

// sayNewValues reports a change that lets in new values. It widens the gate if they reach a tool that is not
// readonly. Class is what it is apart from that, which is said as well only if it is worse.
func (r reporter) sayNewValues(class Class, format string, args ...any) {
	if r.uses.first == nil || class == Breaking {
		r.say(class, format, args...)
	}
	if r.uses.first != nil {
		r.say(Widening, "%s; %s", fmt.Sprintf(format, args...), r.uses.first)
	}
}

func (d *differ) add(change Change) {
	if !d.said[change] {
		d.said[change], d.changes = true, append(d.changes, change)
	}
}

// match calls gone, both or added for each item of two lists, which it pairs by key.
func match[T any](before, after []T, key func(T) string, gone func(T), both func(a, b T), added func(T)) {
	left := make(map[string]T, len(after))
	for _, b := range after {
		left[key(b)] = b
	}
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
	match(d.before.Package.Prompts, d.after.Package.Prompts, func(p *ir.Prompt) string { return p.Name },
		func(a *ir.Prompt) { about(a).say(Breaking, "removed") },
		d.comparePrompt,
		func(b *ir.Prompt) { about(b).say(Safe, "added") })
}

func (d *differ) comparePrompt(a, b *ir.Prompt) {
	if d.promptPairs[[2]*ir.Prompt{a, b}] {
		return
	}
	d.promptPairs[[2]*ir.Prompt{a, b}] = true
	r := d.about("prompt "+b.Name, b.Span)
	r.compareType(a.Params, b.Params, input, "")
	if a.Text.Tree.Key() != b.Text.Tree.Key() {
		r.say(Wording, "the text changed")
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
	if i := slices.IndexFunc(pins, func(pin ir.Pin) bool { return pin.Field.Outside == field }); i >= 0 {
		return pins[i].Value
	}
	return nil
}
