package diff

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/table"
)

// Rules add up, so they are compared tool by tool: each old clause must follow from the new clauses on the same tool.
// Those must hold wherever the old one did. A package's rule is kept only by the package's, a tree's by that tree's
// too, and a step's keyed guard by anything that is in force at the step.

// ruleComparison compares the rules of two packages, or those in force in two trees.
type ruleComparison struct {
	reporter
	*logic
	m        *matcher // nil for the packages
	old, new *ruleVersion

	fetchTypes   map[string]*ir.Type // what each fetch gives in the new version
	picked       map[*ir.Rule]*ir.Calls
	implications map[[2]*ir.Clause]bool
	findings     []ruleFinding
	affected     map[ruleFinding]map[string]bool // the tools of which each finding holds
}

// ruleFinding is a change to one clause. Its message has a place for the tools.
type ruleFinding struct {
	class   Class
	rule    *ir.Rule
	span    grammar.Span
	source  string
	message string
}

func (d *differ) program(version int) *compiler.Program {
	return [...]*compiler.Program{d.before, d.after}[version]
}

func newRuleComparison(r reporter, l *logic, m *matcher) *ruleComparison {
	c := &ruleComparison{
		reporter: r, logic: l, m: m, fetchTypes: map[string]*ir.Type{}, picked: map[*ir.Rule]*ir.Calls{},
		implications: map[[2]*ir.Clause]bool{}, affected: map[ruleFinding]map[string]bool{},
	}
	version := func(index int, tools map[string]*ir.Tool) *ruleVersion {
		return &ruleVersion{ruleComparison: c, index: index, byName: tools, sets: map[*ir.Calls]*callSet{}, clauses: map[binding][]clause{}}
	}
	c.old, c.new = version(0, r.oldTools), version(1, r.tools)
	if m != nil {
		c.old.tree, c.new.tree = m.old, m.new
	}
	return c
}

func (d *differ) comparePackageRules() {
	r := d.packageRules
	for _, tool := range d.after.Tools {
		if d.oldTools[tool.Outside] != nil {
			r.effort = 0
			r.compareAt(tool, []int32{inPackage}, []int32{inPackage}, 1, 1)
		}
	}
	r.reportFindings()
	d.findUncoveredTools()
	d.compareHistoryReads()
}

// compareTreeRules goes by tools and not by steps, since a tree's rules also bind branches that are learned later.
func (r *ruleComparison) compareTreeRules() {
	names := slices.Concat(slices.Collect(maps.Keys(r.clausesByTool(r.old.rulesAt(0)))), slices.Collect(maps.Keys(r.clausesByTool(r.new.rulesAt(0)))))
	slices.Sort(names)
	for _, name := range slices.Compact(names) {
		if r.oldTools[name] != nil && r.tools[name] != nil {
			r.compareAt(r.tools[name], []int32{0, inPackage}, []int32{0, inPackage}, 1, 1)
		}
	}
}

// nodesOver returns a step, the sub-trees that it lies in, the body and the package: all that bring rules into force there.
func (s *treeVersion) nodesOver(step int32) []int32 {
	return slices.Concat([]int32{step}, gate.FramesOf(s.Table, step), []int32{0, inPackage})
}

// compareStepRules compares a pair's keyed guards, and the rules of the sub-trees that it lies in.
func (r *ruleComparison) compareStepRules(p pair) {
	before, after := r.m.old.nodesOver(p.old), r.m.new.nodesOver(p.new)
	step := r.m.new.Nodes[p.new]
	var own []clause
	if step.Limit > 0 {
		limit := &ir.Clause{Kind: table.ClauseLimit, Limit: step.Limit}
		own = append(own, clause{Clause: limit, of: &callSet{pairs: r.m.new.pairsOf[p.new]}})
	}
	r.compareAt(step.Tool, before, after, 1, 1, own...)
	if len(before)+len(after) == 6 { // neither lies in a sub-tree
		return
	}
	for _, tool := range append(step.Tool.Within(), step.Tool) {
		r.compareAt(tool, before[1:], after[1:], len(before)-3, len(after)-3)
	}
}

// compareAt compares the clauses of the first few nodes in each list with those of all the nodes in the other.
// More holds new clauses that stand in no rule.
func (r *ruleComparison) compareAt(tool *ir.Tool, oldNodes, newNodes []int32, oldCount, newCount int, more ...clause) {
	after := append(r.new.at(tool, newNodes...), more...) // first, since old clauses are judged on the new types
	before := r.old.at(tool, oldNodes...)
	weakened := map[table.ClauseKind]bool{}
	for _, was := range r.old.at(tool, oldNodes[:oldCount]...) {
		i := slices.IndexFunc(after, func(is clause) bool { return is.Source == was.Source })
		switch {
		case r.upheld(tool, was, after):
			continue
		case i >= 0 && was.session == after[i].session && was.Kind == table.ClauseLet:
			r.find(Widening, after[i], tool, "%s has another value than before, and may no longer refuse %s by failing")
		case i >= 0 && was.session == after[i].session:
			r.find(Widening, after[i], tool, "%s reads as before, but may now let more calls of %s through: something that it names has changed")
		case i >= 0:
			r.find(Widening, after[i], tool, "%s now goes by the whole session, so another walk can open the way for %s")
		case slices.ContainsFunc(after, func(is clause) bool { return is.Kind == was.Kind }):
			r.find(Widening, was, tool, "%s was removed or weakened for %s")
		default:
			r.find(Widening, was, tool, "%s no longer guards %s")
		}
		weakened[was.Kind] = true
	}
	for _, is := range r.new.at(tool, newNodes[:newCount]...) {
		alike := func(was clause) bool { return was.Source == is.Source }
		switch {
		case weakened[is.Kind]:
		case !r.upheld(tool, is, before):
			r.find(Safe, is, tool, "%s is new, or stricter than before, for %s")
		case slices.ContainsFunc(before, alike) && !slices.ContainsFunc(before, func(was clause) bool { return alike(was) && was.wording == is.wording }):
			r.find(Wording, is, tool, "%s is put in other words for %s")
		}
	}
}

func (r *ruleComparison) find(class Class, c clause, tool *ir.Tool, message string) {
	finding := ruleFinding{class, c.rule, c.Span, c.Source, message}
	if r.affected[finding] == nil {
		r.findings, r.affected[finding] = append(r.findings, finding), map[string]bool{}
	}
	r.affected[finding][tool.Outside] = true
}

func (r *ruleComparison) reportFindings() {
	for _, f := range r.findings {
		message := fmt.Sprintf(f.message, quote(f.source), texts.Few(slices.Sorted(maps.Keys(r.affected[f])), maxNamedTools))
		if r.m == nil {
			r.about("rule "+brief(f.rule.Name), f.span).report(f.class, "%s", message)
		} else {
			r.at(f.span).report(f.class, "%s", message)
		}
	}
}

// maxNamedTools bounds the tools that one finding names.
const maxNamedTools = 5

// likeness groups the tools that a rule would likely treat alike: those that only read, or those that do not, with
// one tag or else on one back end.
type likeness struct {
	readOnly     bool
	tag, backend string
}

func likenessesOf(tool *ir.Tool) (all []likeness) {
	all = lists.Map(tool.Tags, func(tag string) likeness { return likeness{readOnly: tool.ReadOnly, tag: tag} })
	backend := likeness{readOnly: tool.ReadOnly}
	if tool.Via != nil {
		backend.backend = tool.Via.Backend.Name
	}
	return append(all, backend)
}

// findUncoveredTools reports a new tool that may be a way round a rule on the tools like it. With no tree, nothing
// else keeps a model from calling it. A rule should have named it if it names all of those, or if no rule names it.
func (d *differ) findUncoveredTools() {
	bound := d.clausesByTool(d.after.Layout.Rules)
	rulesOn := func(tool *ir.Tool) []*ir.Rule {
		return distinct.Values(lists.Map(bound[tool.Outside], func(placed placedClause) *ir.Rule { return placed.rule }))
	}
	type group struct {
		tools int
		rules []*ir.Rule
		named map[*ir.Rule][]string
	}
	groups := map[likeness]*group{}
	var added []*ir.Tool
	for _, tool := range d.after.Package.Tools {
		if len(bound) == 0 || tool.Composite() {
			continue
		} else if d.oldTools[tool.Outside] == nil {
			added = append(added, tool)
			continue
		}
		for _, like := range likenessesOf(tool) {
			if groups[like] == nil {
				groups[like] = &group{named: map[*ir.Rule][]string{}}
			}
			g := groups[like]
			g.tools++
			for _, rule := range rulesOn(tool) {
				if g.named[rule] == nil {
					g.rules = append(g.rules, rule)
				}
				g.named[rule] = append(g.named[rule], tool.Outside)
			}
		}
	}
	for _, tool := range added {
		own := rulesOn(tool)
		for _, like := range likenessesOf(tool) {
			g := cmp.Or(groups[like], &group{})
			i := slices.IndexFunc(g.rules, func(rule *ir.Rule) bool {
				return len(own) == 0 || len(g.named[rule]) == g.tools && !slices.Contains(own, rule)
			})
			if i >= 0 {
				d.aboutTool(tool).report(Widening, "it is like %s, but rule %s does not name it", texts.Few(g.named[g.rules[i]], maxNamedTools), brief(g.rules[i].Name))
				break
			}
		}
	}
}

// compareKeys compares what a tool's keys do by themselves. What they do for a per is compared with its clause.
func (r reporter) compareKeys(a, b *ir.Tool) {
	declared := func(key *ir.Key) bool { return key.Declared }
	before, after := lists.Filter(a.Keys, declared), lists.Filter(b.Keys, declared)
	barred := !a.ReadOnly && !a.Idempotent
	if barred && len(before) == 0 && len(after) > 0 {
		r.at(after[0].Span).report(Widening, "it now has the key %s, so an unknown outcome bars it only for that value", after[0].Name)
	}
	for _, was := range before {
		switch {
		case slices.ContainsFunc(after, func(is *ir.Key) bool { return keyMeaning(a, was.Name) == keyMeaning(b, is.Name) }):
		case barred && len(after) > 0:
			r.report(Widening, "the key %s was changed or removed, so an unknown outcome bars other calls than before", was.Name)
		case was.Value.CanFail:
			r.report(Widening, "the key %s was changed or removed, and it refused the calls on which it failed", was.Name)
		default:
			r.report(Safe, "the key %s was changed or removed", was.Name)
		}
	}
}

// compareHistoryReads reports the earlier calls of which rules read more than the old version has kept.
func (d *differ) compareHistoryReads() {
	if d.after.Tables.Rules == nil {
		return
	}
	kept := cmp.Or(d.before.Tables.Rules, &table.Rules{}).Reads
	for _, read := range d.after.Tables.Rules.Reads {
		if slices.ContainsFunc(kept, func(was table.Read) bool { return was.Var == read.Var && was.Covers(read) }) {
			continue
		}
		recorded, _ := table.SplitHistoryVar(read.Var)
		for _, tool := range d.values.recorded[recorded] {
			if d.oldTools[tool.Outside] != nil {
				d.aboutTool(tool).report(Breaking, "a rule now reads more of its earlier calls than a saved walk or session has kept, and refuses where it lacks them")
			}
		}
	}
}
