package diff

import (
	"cmp"
	"reflect"
	"slices"
	"time"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

func outsideName(tool *ir.Tool) string { return tool.Outside }

func (d *differ) aboutTool(tool *ir.Tool) reporter {
	switch {
	case tool.Agent != nil:
		return d.about("agent "+tool.Outside, tool.Span)
	case tool.Flow != nil:
		return d.about("flow "+tool.Outside, tool.Span)
	}
	return d.about("tool "+tool.Outside, tool.Span)
}

func (d *differ) compareTools() {
	bySource := lists.ByKey(d.after.Package.Tools, func(tool *ir.Tool) string { return tool.Name })
	gone := func(a *ir.Tool) {
		if b := bySource[a.Name]; b != nil {
			d.aboutTool(a).at(b.Span).report(Breaking, "its outside name is now %q", b.Outside)
		} else if d.before.Tables.Tools[slices.Index(d.before.Tools, a)].OnlyFetched {
			d.aboutTool(a).report(Safe, "no rule fetches it any more")
		} else {
			d.aboutTool(a).report(Breaking, "removed")
		}
	}
	pairByKey(d.before.Tools, d.after.Tools, outsideName, gone, d.compareTool, func(b *ir.Tool) { d.aboutTool(b).report(Safe, "added") })
	if reordered(d.before.Tools, d.after.Tools, outsideName) {
		d.about("package "+d.after.Package.Name, grammar.Span{}).report(Wording, "the tools are in another order, which resets a provider's prompt cache")
	}
}

func (d *differ) compareTool(a, b *ir.Tool) {
	if !d.firstTime([2]*ir.Tool{a, b}) {
		return
	}
	r := d.aboutTool(b)
	r.compareWords(a, b)
	r.compareParams(a.Params, b.Params)
	calls := d.values.valuesOf(b)
	result := r.withInfluence(calls.out.influence)
	if (a.Result == nil) != (b.Result == nil) {
		result.reportNewValues(Breaking, "the result changed from %s to %s", resultText(a), resultText(b))
	} else if a.Result != nil {
		result.compareType(a.Result, b.Result, output, "result")
	}
	r.compareEffects(a, b)
	r.compareKeys(a, b)
	if a.Confirm.Needed || b.Confirm.Needed {
		l := r.packageRules.logic
		l.effort = 0
		asks := func(c ir.Confirm) approval {
			return l.approval(c, func(e *ir.Expr) *ir.Term { return rewrite(e.Tree, ownCall(b)) })
		}
		if class, message := l.compareApprovals(asks(a.Confirm), asks(b.Confirm), r.packageRules.new.at(b, inPackage)); message != "" {
			r.report(class, "%s", message)
		}
	}
	// Whatever else carries a tool out takes its arguments and gives its result.
	r = r.withInfluence(calls.influence())
	r.compareVia(a, b)
	r.compareCalls(a, b)
	switch {
	case a.Agent != nil && b.Agent != nil:
		r.compareAgent(a.Agent, b.Agent)
	case a.Flow != nil && b.Flow != nil:
		r.compareFlow(a.Flow.Body, b.Flow.Body)
	case a.Composite() || b.Composite():
		r.reportNewValues(Breaking, "it is now carried out in another way")
	}
}

func resultText(tool *ir.Tool) string {
	if tool.Result == nil {
		return "text"
	}
	return brief(tool.Result.String())
}

func (r reporter) compareWords(a, b *ir.Tool) {
	if a.Name != b.Name {
		r.report(Safe, "renamed from %s to %s in the source and in Go; its outside name stays", a.Name, b.Name)
	}
	if was, is := cmp.Or(a.Alias, a.Outside), cmp.Or(b.Alias, b.Outside); was != is {
		r.report(Breaking, "a model now calls it %s, not %s", is, was)
	}
	if a.Doc != b.Doc {
		r.report(Wording, "the description changed")
	}
	if !slices.Equal(slices.Sorted(slices.Values(a.Tags)), slices.Sorted(slices.Values(b.Tags))) {
		r.report(Wording, "the tags changed from %q to %q", a.Tags, b.Tags)
	}
	if !slices.Equal(a.Examples, b.Examples) {
		r.report(Wording, "the examples changed")
	}
	if !slices.Equal(a.Notes, b.Notes) {
		r.report(Wording, "the notes changed")
	}
}

func (r reporter) compareEffects(a, b *ir.Tool) {
	switch repeatable := b.ReadOnly || b.Idempotent; {
	case a.ReadOnly && !b.ReadOnly:
		r.report(Breaking, "no longer readonly")
	case a.Idempotent && !repeatable:
		r.report(Breaking, "no longer idempotent")
	case !a.ReadOnly && b.ReadOnly:
		r.report(Widening, "now readonly, so it may be repeated after an unknown outcome, and a client may run it unasked")
	case !a.ReadOnly && !a.Idempotent && repeatable:
		r.report(Widening, "now idempotent, so it may be repeated after an unknown outcome")
	}
	if b.Loose && !a.Loose {
		r.report(Widening, "now @loose, so a call succeeds even if its result is off its type")
	} else if a.Loose && !b.Loose {
		r.report(Breaking, "no longer @loose, so a result that is off its type makes the outcome unknown")
	}
	if a.Destructive && !b.Destructive {
		r.report(Widening, "no longer marked destructive, so a client may not warn of it")
	} else if b.Destructive && !a.Destructive {
		r.report(Safe, "now marked destructive")
	}
	if a.Timeout != b.Timeout {
		// What no time-out means is up to the caller, so only two that are given can be ordered.
		class := Breaking
		if a.Timeout != 0 && b.Timeout > a.Timeout {
			class = Safe
		}
		r.report(class, "the time-out changed from %v to %v", orDefault(a.Timeout), orDefault(b.Timeout))
	}
}

func orDefault[T int | time.Duration](limit T) any {
	if limit == 0 {
		return "the default"
	}
	return limit
}

// backendVisit lets a back end's change be reported for one tool, and for one more if that widens the gate.
type backendVisit struct {
	backend *table.Backend
	widens  bool
}

func (r reporter) compareVia(a, b *ir.Tool) {
	was, is := a.Via, b.Via
	switch {
	case was == nil && is == nil:
		return
	case was == nil:
		r.reportNewValues(Breaking, "its calls now go to %s, not to Go", is.Backend.Name)
		return
	case is == nil:
		r.reportNewValues(Breaking, "its calls now go to Go, not to %s", was.Backend.Name)
		return
	}
	if !sameBackend(was.Backend, is.Backend) {
		// Settings can hold secrets, so their values are not shown.
		if was.Backend.Name != is.Backend.Name {
			r.reportNewValues(Breaking, "its calls now go to %s, not to %s", is.Backend.Name, was.Backend.Name)
		} else if r.firstTime(backendVisit{is.Backend, r.influence.first != nil}) {
			r.about("back end "+is.Backend.Name, r.span).withInfluence(r.influence).reportNewValues(Breaking, "its address, command, headers or environment changed")
		}
	}
	if was.Backend.Instructions != is.Backend.Instructions && r.firstTime(&is.Backend.Instructions) {
		r.about("back end "+is.Backend.Name, r.span).report(Wording, "its instructions changed")
	}
	routes := [2]table.Via{*was, *is}
	for i := range routes {
		routes[i].Backend, routes[i].Places, routes[i].Styles, routes[i].Media = nil, nil, nil, ""
	}
	if !reflect.DeepEqual(routes[0], routes[1]) {
		r.reportNewValues(Breaking, "it calls something else on %s", is.Backend.Name)
	}
	if was.Media != is.Media {
		r.reportNewValues(Breaking, "its body is sent as another media type")
	}
	places := map[string]table.Place{}
	for i, place := range was.Places {
		places[a.Params.Underlying().Fields[i].Outside] = place
	}
	for i, place := range is.Places {
		field := b.Params.Underlying().Fields[i]
		restyled := func(s table.Style) bool { return was.StyleOf(field.Outside, s.Key) != is.StyleOf(field.Outside, s.Key) }
		switch earlier, ok := places[field.Outside]; {
		case !ok:
		case earlier != place:
			r.at(field.Span).reportNewValues(Breaking, "%s goes in another part of the request", field.Outside)
		case slices.ContainsFunc(was.Styles, restyled) || slices.ContainsFunc(is.Styles, restyled):
			r.at(field.Span).reportNewValues(Breaking, "%s is written in another style", field.Outside)
		}
	}
}

func sameBackend(a, b *table.Backend) bool {
	if a == nil || b == nil {
		return a == b
	}
	renamed := *a
	renamed.Name, renamed.Instructions = b.Name, b.Instructions
	return reflect.DeepEqual(&renamed, b)
}
