package diff

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// A clause is compared by what it means for one tool, wherever it is written. A let gives way to its value, a fetch is
// named after its work, and a selector becomes the calls that it picks. A fn is already inlined.

// clause is a rule's clause as it binds one tool, in terms that both versions share.
type clause struct {
	*ir.Clause
	rule    *ir.Rule // in whose body it stands
	version *ruleVersion
	session bool // it goes by the session's history, and not by the walk's

	passes    cond // unless it only counts calls or hides fields
	asks      cond
	of, since *callSet
	wording   string // equal for equal reasons, or questions
}

// callSet is the earlier calls that a clause counts.
type callSet struct {
	tools map[string]bool // by outside name, whichever step calls them
	pairs []int           // the pairs of steps whose own calls count, ascending

	attempted cond // that one of them has been made; zero until it is asked for
}

// ruleVersion reads the rules of one version.
type ruleVersion struct {
	*ruleComparison
	index   int                 // 0 for the old version, and 1 for the new
	byName  map[string]*ir.Tool // its tools, by outside name
	tree    *treeVersion        // nil where only the package's rules are compared
	sets    map[*ir.Calls]*callSet
	clauses map[binding][]clause
}

// binding is one tool under the rules that one node brings into force.
type binding struct {
	node int32
	tool string
}

// inPackage stands in place of a node for the package's own rules.
const inPackage = -1

// placedClause is a clause, and the rule in whose body it stands.
type placedClause struct {
	rule   *ir.Rule
	clause *ir.Clause
	doc    string // of that rule and those around it, which a model is told
}

// clausesByTool returns the clauses of some rules in order, by the outside names of the tools that they bind.
func (d *differ) clausesByTool(rules []*ir.Rule) map[string][]placedClause {
	if len(rules) == 0 {
		return nil
	}
	if known := d.ruleIndexes[rules[0]]; known != nil {
		return known
	}
	index := map[string][]placedClause{}
	outerDocs := map[*ir.Rule]string{}
	for rule, c := range ir.ClausesOf(rules...) {
		doc := outerDocs[rule] + rule.Doc
		if c.Rule != nil {
			outerDocs[c.Rule] = doc
			continue
		}
		for _, tool := range rule.Picked {
			index[tool.Outside] = append(index[tool.Outside], placedClause{rule, c, doc})
		}
	}
	d.ruleIndexes[rules[0]] = index
	return index
}

func (v *ruleVersion) rulesAt(node int32) []*ir.Rule {
	if node == inPackage {
		return v.program(v.index).Layout.Rules
	}
	return v.tree.Nodes[node].RulesInForce()
}

// at returns the clauses that some nodes bring into force for a tool of the new version.
func (v *ruleVersion) at(tool *ir.Tool, nodes ...int32) (all []clause) {
	for _, node := range nodes {
		key := binding{node, tool.Outside}
		clauses, known := v.clauses[key]
		if placed := v.clausesByTool(v.rulesAt(node))[tool.Outside]; !known && placed != nil {
			reader := clauseReader{v, tool, node, map[string]*ir.Term{}}
			clauses = lists.Map(placed, reader.read)
			v.clauses[key] = clauses
		}
		all = append(all, clauses...)
	}
	return all
}

// clauseReader reads the clauses of one binding from the top down.
type clauseReader struct {
	*ruleVersion
	tool   *ir.Tool
	node   int32
	locals map[string]*ir.Term // of let and fetch
}

func (r clauseReader) read(p placedClause) clause {
	c := clause{
		Clause: p.clause, rule: p.rule, version: r.ruleVersion, session: r.node == inPackage, passes: always, asks: never,
		of: r.callSet(&p.clause.Of), since: r.callSet(&p.clause.Since), wording: p.doc + p.clause.Reason,
	}
	if c.Template != nil {
		c.wording = p.doc + c.Template.Tree.Key()
	}
	var term *ir.Term
	if c.Expr != nil {
		term = r.term(c.Expr)
		c.passes = -r.fails(c.Expr, term)
	}
	switch c.Kind {
	case table.ClauseLimit:
		if c.Of.Steps == nil { // it also counts the tools that only a learned branch could call
			c.of = r.callSet(r.pickedBy(p.rule))
		}
	case table.ClauseRequire, table.ClauseEnsure:
		c.passes = r.and(c.passes, r.holds(term))
	case table.ClauseLet:
		r.locals[c.Var] = term
	case table.ClauseFetch:
		name := fmt.Sprint("fetch ", r.unknown(r.work(c.Fetch, 0)))
		r.locals[c.Var], c.passes = &ir.Term{Op: ir.OpLocal, Name: name}, r.unknown(name+" succeeds")
		if r.index == 1 {
			r.fetchTypes[name] = c.Fetch.Result.Type
		}
	case table.ClauseConfirm:
		c.asks = r.asks(c, term)
	}
	return c
}

func (r clauseReader) asks(c clause, when *ir.Term) cond {
	switch {
	case when != nil:
		return r.holds(when)
	case len(c.Of.Tools)+len(c.Of.Steps) == 0:
		return always
	case c.of.attempted != 0:
		return c.of.attempted
	}
	var attempts []cond
	for _, tool := range slices.Sorted(maps.Keys(c.of.tools)) {
		attempts = append(attempts, r.unknown("attempt of "+tool))
		if c.session {
			attempts = append(attempts, r.unknown("attempt in another walk of "+tool))
		}
	}
	for _, id := range c.of.pairs {
		attempts = append(attempts, r.unknown(fmt.Sprint("attempt at pair ", id)))
	}
	c.of.attempted = r.or(attempts...)
	return c.of.attempted
}

// term returns an expression with the names that both versions share.
func (r clauseReader) term(e *ir.Expr) *ir.Term {
	return rewrite(e.Tree, func(read *ir.Term) *ir.Term {
		local := r.locals[read.Place.Var]
		recorded, part := table.SplitHistoryVar(read.Place.Var)
		switch {
		case read.Place.Kind == ir.InOut:
			admitAlso(read, ir.ResultOf(r.tool))
			fallthrough
		case read.Place.Kind != ir.InVar:
			return ownCall(r.tool)(read)
		case local != nil && local.Op == ir.OpLocal:
			if is := r.fetchTypes[local.Name]; is != nil && !r.types.fits(is, read.Whole, output) {
				admitAlso(read, is)
			}
			return named(read, local.Name)
		case local != nil:
			return r.inPlaceOfRead(read, local)
		case part != 0:
			return r.history(read, recorded, part)
		}
		return r.tree.variable(read, r.tree.Table.Nodes[r.node].Frame, moment{})
	})
}

// history names a read of earlier calls after whose they are, and whether those of other walks are among them.
func (r clauseReader) history(read *ir.Term, recorded string, part table.Keep) *ir.Term {
	tool := r.tools[recorded]
	if steps := r.stepsWhere(func(step *ir.Node) bool { return step.Watched == recorded }); steps != nil {
		tool, recorded = r.tools[r.tree.tool(steps[0])], r.tree.signature(steps...)
	}
	if tool != nil {
		is := ir.CallsOf(tool)
		if part == table.KeepOut {
			is = ir.ResultOf(tool)
		}
		if !r.types.fits(is, read.Whole, output) {
			admitAlso(read, is)
		}
	}
	return named(read, fmt.Sprint("history ", r.node == inPackage, " ", part, " ", recorded))
}

// work is equal for two fetches that make the same calls and give the same value.
func (r clauseReader) work(block *ir.FlowBlock, depth int) string {
	r.locals = maps.Clone(r.locals)
	declare := func(name string, place int) {
		r.locals[name] = &ir.Term{Op: ir.OpLocal, Name: fmt.Sprint("value ", depth, " ", place)}
	}
	key := func(e *ir.Expr) string {
		if e == nil {
			return ""
		}
		return r.term(e).Key()
	}
	declare(block.Binds, -1)
	parts := []string{fmt.Sprint(slices.Index(block.Nodes, block.Result), block.Check)}
	for i, node := range block.Nodes {
		args := lists.Map(node.Args, func(pin ir.Pin) string { return pin.Field.Outside + "=" + key(pin.Value) })
		slices.Sort(args)
		parts = append(parts, fmt.Sprint(node.Kind, node.OnError != nil), key(node.When), key(node.Value), strings.Join(args, ","))
		if node.Tool != nil {
			parts = append(parts, node.Tool.Outside)
		}
		for _, arm := range node.Arms {
			parts = append(parts, key(arm.When))
		}
		for _, inner := range node.Blocks() {
			parts = append(parts, fmt.Sprint(r.unknown(r.work(inner, depth+1))))
		}
		if !node.Unnamed {
			declare(node.Name, i)
		}
	}
	return fmt.Sprintf("%q", parts)
}

func (v *ruleVersion) stepsWhere(test func(*ir.Node) bool) (steps []int32) {
	for n := 0; v.tree != nil && n < len(v.tree.Nodes); n++ {
		if node := v.tree.Nodes[n]; node.Tool != nil && test(node) {
			steps = append(steps, int32(n))
		}
	}
	return steps
}

func (v *ruleVersion) pickedBy(rule *ir.Rule) *ir.Calls {
	if v.picked[rule] == nil {
		v.picked[rule] = &ir.Calls{Tools: rule.Picked}
	}
	return v.picked[rule]
}

// callSet leaves out the tools that the new version lacks, since nothing can call those.
func (v *ruleVersion) callSet(calls *ir.Calls) *callSet {
	if known := v.sets[calls]; known != nil {
		return known
	}
	set, names := &callSet{tools: map[string]bool{}}, calls.Names()
	for _, tool := range calls.Tools {
		if v.tools[tool.Outside] != nil {
			set.tools[tool.Outside] = true
		}
	}
	for _, step := range v.stepsWhere(func(step *ir.Node) bool { return names.Has(step.Tool.Outside) || names.Has(step.Watched) }) {
		set.pairs = append(set.pairs, v.tree.pairsOf[step]...)
	}
	slices.Sort(set.pairs)
	v.sets[calls] = set
	return set
}

func (s *callSet) empty() bool { return len(s.tools)+len(s.pairs) == 0 }

func (s *callSet) within(whole *callSet) bool {
	for tool := range s.tools {
		if !whole.tools[tool] {
			return false
		}
	}
	return subset(s.pairs, whole.pairs)
}

// upheld reports whether every call that passes some clauses of one version also passes a clause of the other.
func (r *ruleComparison) upheld(tool *ir.Tool, c clause, by []clause) bool {
	if c.Kind.Counts() {
		return slices.ContainsFunc(by, func(other clause) bool {
			return other.Kind.Counts() && r.countImplies(other, c) && (other.Key == "" || c.Key == "" || sameKey(tool, other, c))
		})
	}
	given := passing(by, c.Kind == table.ClauseEnsure)
	asks, _ := r.asking(by)
	shown := slices.ContainsFunc(c.Paths, func(path []string) bool { return !hides(by, path) })
	return !shown && r.followsFrom(given, c.passes) && (c.asks == never || r.implies(c.asks, asks) || r.followsFrom(given, r.or(-c.asks, asks)))
}

// passing returns what holds of a call that has passed some clauses, and with results, what holds of a result that is shown.
func passing(clauses []clause, results bool) (conds []cond) {
	for _, c := range clauses {
		if results || c.Kind != table.ClauseEnsure {
			conds = append(conds, c.passes)
		}
	}
	return conds
}

// asking returns when some clauses ask for approval, and when they refuse the call instead.
func (l *logic) asking(clauses []clause) (asks, refuses cond) {
	conds := lists.Map(clauses, func(c clause) cond { return c.asks })
	return l.or(conds...), -l.and(passing(clauses, false)...)
}

// hides reports whether some clause hides a field, or one that holds it.
func hides(clauses []clause, path []string) bool {
	return slices.ContainsFunc(clauses, func(c clause) bool {
		return slices.ContainsFunc(c.Paths, func(hidden []string) bool {
			return len(hidden) <= len(path) && slices.Equal(hidden, path[:len(hidden)])
		})
	})
}

func isNeed(c *ir.Clause) bool {
	return c.Kind == table.ClauseNeeds || c.Kind == table.ClauseNeedsTried
}

// countImplies reports whether a call that passes a passes b, given that its own tool has the same key in both.
func (r *ruleComparison) countImplies(a, b clause) bool {
	key := [2]*ir.Clause{a.Clause, b.Clause}
	implies, known := r.implications[key]
	switch {
	case known || isNeed(a.Clause) != isNeed(b.Clause):
	case isNeed(a.Clause):
		implies = r.needImplies(a, b)
	default:
		// Until is a limit of one. A session holds its walk's calls, so it reaches a limit no later.
		implies = (a.Kind != table.ClauseUntilSucceeded || b.Kind == a.Kind) && max(a.Limit, 1) <= max(b.Limit, 1) &&
			(a.session || !b.session) && b.of.within(a.of) && (a.Key == "" || b.Key != "" && r.sameKeys(b.of, a, b))
	}
	r.implications[key] = implies
	return implies
}

func (r *ruleComparison) needImplies(a, b clause) bool {
	if a.Kind == table.ClauseNeedsTried && b.Kind != a.Kind || a.session != b.session || !a.of.within(b.of) || !b.since.within(a.since) {
		return false
	}
	if b.Label != "" && (a.Label == "" || slices.ContainsFunc(a.of.pairs, func(id int) bool { return !r.implies(r.labelled(a, id), r.labelled(b, id)) })) {
		return false
	}
	if a.Key == "" || b.Key == "" {
		// A call for the same thing is also just a call, but a call for another thing may have come since.
		return b.Key == "" && (a.Key == "" || b.since.empty() && b.Label == "")
	}
	return r.sameKeys(a.of, a, b) && r.sameKeys(b.since, a, b)
}

// labelled is the condition under which a pair's call sets the label that a clause needs.
func (r *ruleComparison) labelled(c clause, id int) cond {
	return r.or(r.m.labels[r.m.pairs[id]][c.version.index][c.Label]...)
}

// sameKeys reports whether two clauses tell some calls apart in the same way.
func (r *ruleComparison) sameKeys(calls *callSet, a, b clause) bool {
	names := slices.Collect(maps.Keys(calls.tools))
	for _, id := range calls.pairs {
		names = append(names, r.m.new.tool(r.m.pairs[id].new))
	}
	return !slices.ContainsFunc(names, func(name string) bool { return !sameKey(r.tools[name], a, b) })
}

func sameKey(tool *ir.Tool, a, b clause) bool {
	return keyMeaning(a.version.byName[tool.Outside], a.Key) == keyMeaning(b.version.byName[tool.Outside], b.Key)
}

// keyMeaning is equal for two keys that are worked out alike, whatever their names. It is empty if there is no such key.
func keyMeaning(tool *ir.Tool, name string) string {
	if tool == nil || tool.KeyNamed(name) == nil {
		return ""
	}
	return rewrite(tool.KeyNamed(name).Value.Tree, ownCall(tool)).Key()
}
