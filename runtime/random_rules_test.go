package runtime_test

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

// This file writes random packages with rules, and says what each clause means in terms of a plain list of calls.

const ruledTools = `package p
tool look(k: string, j: string) -> { ok: bool } { readonly }
tool put(k: string, j: string) -> { ok: bool } { key k }
tool send(k: string, j: string) -> { ok: bool }
tool mark(k: string, j: string) -> { ok: bool } { idempotent }
tool ping() -> { ok: bool } { idempotent }
agent help(k: string, j: string) -> { ok: bool } { model "a/b"; use inner }
`

var (
	plainTools = []string{"look", "put", "send", "mark", "ping"}
	everyTool  = []string{"look", "put", "send", "mark", "ping", "help"}
)

// listedCall is one entry of a plain list of calls.
type listedCall struct {
	tool    string
	keys    map[string]string
	running bool
	outcome string // succeeded, failed or unknown; or shown, for a fetched result that a reason has printed
	good    bool   // it set the label
}

// callList holds calls in the order in which they ended, with those that are running last.
type callList struct{ calls []*listedCall }

func (l *callList) end(c *listedCall) {
	l.calls = append(slices.DeleteFunc(l.calls, func(other *listedCall) bool { return other == c }), c)
}

// randomClause is a clause of a rule, or an assertion.
type randomClause struct {
	kind      string // how it begins
	tools     []string
	of, since []string
	label     bool
	key       string
	limit     int
}

func (c randomClause) String() string {
	text := strings.Join(c.of, " | ")
	if c.label {
		text += ".good"
	}
	if c.since != nil {
		text += " since " + strings.Join(c.since, " | ")
	}
	switch c.kind {
	case "limit":
		text = fmt.Sprint("limit ", c.limit)
	case "fetch":
		text = "fetch found = look(k: \"\", j: \"fetch\")\nrequire found.ok else \"shown {{ found.ok }}\""
	case "assert", "assert never":
		text = c.kind + " " + strings.Join(c.tools, " | ") + " after " + text
	default:
		text = c.kind + " " + text
	}
	if c.key != "" {
		text += " per " + c.key
	}
	return text + "\n"
}

func (c randomClause) asRule() string {
	return "rule " + strings.Join(c.tools, " | ") + " {\n" + c.String() + "}\n"
}

// holds says whether a clause lets a call with some keys through, after a list of calls.
func (c randomClause) holds(keys map[string]string, list *callList) bool {
	same := func(call *listedCall) bool {
		return c.key == "" || call.keys[c.key] != "" && call.keys[c.key] == keys[c.key]
	}
	maybeSame := func(call *listedCall) bool { return same(call) || call.keys[c.key] == "" || keys[c.key] == "" }
	count := func(calls []*listedCall, tools []string, test func(*listedCall) bool) (n int) {
		for _, call := range calls {
			if slices.Contains(tools, call.tool) && test(call) {
				n++
			}
		}
		return n
	}
	switch c.kind {
	case "until", "confirm after":
		return count(list.calls, c.of, maybeSame) == 0
	case "until succeeded":
		return count(list.calls, c.of, func(call *listedCall) bool { return maybeSame(call) && call.outcome != "failed" }) == 0
	case "limit":
		return count(list.calls, c.tools, maybeSame) < c.limit
	}
	for i, call := range list.calls {
		if !slices.Contains(c.of, call.tool) {
			continue
		}
		later := list.calls[i+1:]
		if c.kind == "assert never" {
			lifts := func(other *listedCall) bool {
				return other.outcome != "shown" && (c.key == "" || other.keys[c.key] == cmp.Or(keys[c.key], call.keys[c.key]))
			}
			if maybeSame(call) && count(later, c.since, lifts) == 0 {
				return false
			}
			continue
		}
		met := call.outcome == "succeeded" || c.kind == "needs tried" && !call.running && call.outcome != "shown"
		if c.label {
			met = met && call.good && count(later, []string{call.tool}, same) == 0
		}
		isRunning := func(other *listedCall) bool { return other.running && maybeSame(other) }
		if met && same(call) && count(later, c.since, maybeSame)+count(list.calls, c.since, isRunning) == 0 {
			return true
		}
	}
	return c.kind == "assert never"
}

// rulePackage is a package with a tree main, whose agent walks the tree inner.
type rulePackage struct {
	shared, main, inner []randomClause // the rules of the package and of each tree
	guards              []randomClause // on the steps of main, if all of those are standing
	body                string         // of main
	pinned              [][]string     // the tools of each step with a pin, and of its parent, the parent first
	assertions          []randomClause
}

func (p *rulePackage) source() string {
	rules := func(clauses []randomClause) (text string) {
		for _, c := range clauses {
			text += c.asRule()
		}
		return text
	}
	source := ruledTools + rules(p.shared) + "tree inner {\nalways look, put, send, mark, ping\n-> done\n" + rules(p.inner) + "}\n"
	source += "tree main(id: string) {\n" + p.body + rules(p.main)
	for _, a := range p.assertions {
		source += a.String()
	}
	return source + "}\n"
}

type ruleWriter struct{ *rand.Rand }

func newRuleWriter(seed int, stream uint64) ruleWriter {
	return ruleWriter{rand.New(rand.NewPCG(uint64(seed), stream))}
}

func (g ruleWriter) chance(percent int) bool { return g.IntN(100) < percent }

func (g ruleWriter) pick(from ...string) string { return from[g.IntN(len(from))] }

func (g ruleWriter) some(from []string) []string {
	picked := []string{g.pick(from...)}
	if other := g.pick(from...); other != picked[0] && g.chance(30) {
		picked = append(picked, other)
	}
	return picked
}

var clauseKinds = []string{"needs", "needs", "needs", "needs", "needs tried", "until", "until", "until succeeded", "limit", "confirm after", "confirm after", "fetch", "fetch"}

// clause is about some of the given tools. Only main has labels.
func (g ruleWriter) clause(kind string, tools []string, mayLabel bool) randomClause {
	c := randomClause{kind: kind, limit: 1 + g.IntN(3)}
	if kind != "confirm after" && kind != "fetch" {
		c.key = g.pick("", "k", "k", "k", "j")
	}
	withKey := func(from []string) []string {
		return slices.DeleteFunc(slices.Clone(from), func(tool string) bool { return c.key != "" && tool == "ping" })
	}
	c.tools, c.of = g.some(withKey(tools)), g.some(withKey(everyTool))
	isNeed := strings.HasPrefix(kind, "needs") || kind == "assert"
	if !isNeed && g.chance(25) {
		c.of = []string{"look"} // which a reason can show
	}
	switch {
	case isNeed && g.chance(40):
		c.since = g.some(everyTool)
	case kind == "assert never" && g.chance(30):
		c.since = g.some(withKey(plainTools))
	}
	if !isNeed && g.chance(20) {
		c.of = append(c.of[:1:1], "ping")
	}
	if !isNeed && g.chance(20) && slices.Contains(tools, "ping") {
		c.tools = append(c.tools[:1:1], "ping")
	}
	c.label = mayLabel && (kind == "needs" || kind == "assert") && len(c.of) == 1 && g.chance(30)
	return c
}

func (g ruleWriter) rules(most int, tools []string, mayLabel bool) (rules []randomClause) {
	for range g.IntN(most + 1) {
		rules = append(rules, g.clause(g.pick(clauseKinds...), tools, mayLabel))
	}
	return rules
}

// openPackage has every tool as a standing step of main, so that only rules refuse a call.
func (g ruleWriter) openPackage() *rulePackage {
	p := &rulePackage{shared: g.rules(2, everyTool, false), main: g.rules(3, everyTool, true), inner: g.rules(1, plainTools, false), body: "-> done\n"}
	for _, tool := range everyTool {
		guard := ""
		if tool != "ping" && g.chance(12) {
			c := g.clause("needs", []string{tool}, true)
			if c.key != "" {
				p.guards, guard = append(p.guards, c), c.String()
			}
		}
		p.body += "always " + tool + " {\n" + guard + "good: when out.ok\n}\n"
	}
	return p
}

// shapedPackage has a random tree with pins.
func (g ruleWriter) shapedPackage() *rulePackage {
	p := g.openPackage()
	p.guards, p.body = nil, ""
	tools := slices.Clone(everyTool)
	g.Shuffle(len(tools), func(i, j int) { tools[i], tools[j] = tools[j], tools[i] })
	standing := g.IntN(4)
	for _, tool := range tools[:standing] {
		p.body += "always " + tool + " { good: when out.ok }\n"
	}
	closing, parent := "-> goto "+tools[standing]+"\n", ""
	for i, tool := range tools[standing:] {
		pin := ""
		switch {
		case tool == "ping":
		case parent != "" && parent != "ping" && g.chance(60):
			pin = g.pick("(k: args.k)", "(k: args.k)", "(k: args.k)", "(k: args.j)")
		case g.chance(25):
			pin = "(k: id)"
		}
		if pin != "" && parent != "" && parent != "ping" {
			p.pinned = append(p.pinned, []string{parent, tool})
		}
		opens := "-> "
		if i == 0 && g.chance(30) {
			opens, closing = "-> done\nalways ", "-> done\n"
		} else if i > 0 && g.chance(15) {
			opens = "-> done\nalways "
		}
		p.body += opens + tool + pin + " {\ngood: when out.ok\n"
		parent = tool
	}
	p.body += closing + strings.Repeat("}\n", len(tools)-standing)
	return p
}

// addAssertions mostly restates rules, or chains of them, with a small change, so that many hold and many only just fail.
func (g ruleWriter) addAssertions(p *rulePackage) {
	rules := slices.Concat(p.shared, p.main, p.guards)
	for _, pair := range p.pinned {
		p.assertions = append(p.assertions, randomClause{kind: "assert", tools: pair[1:], of: pair[:1], key: "k", label: g.chance(30)})
	}
	for range 8 {
		kind := g.pick("assert", "assert", "assert never")
		a := g.clause(kind, everyTool, true)
		if len(rules) > 0 && g.chance(60) {
			rule := rules[g.IntN(len(rules))]
			if isNeed := strings.HasPrefix(rule.kind, "needs"); isNeed || strings.HasPrefix(rule.kind, "until") {
				changed := a
				a, a.kind = rule, map[bool]string{true: "assert", false: "assert never"}[isNeed]
				if next := rules[g.IntN(len(rules))]; isNeed && next.kind == "needs" && slices.Contains(next.tools, rule.of[0]) {
					a.of, a.label = next.of, next.label
				}
				switch g.IntN(6) {
				case 0:
					a.key = changed.key
				case 1:
					a.since = changed.since
				}
			}
		}
		mustHaveKey := slices.Concat(a.tools, a.of)
		if a.kind == "assert never" {
			mustHaveKey = a.since
			a.since = slices.DeleteFunc(slices.Clone(a.since), func(tool string) bool { return tool == "help" })
			if len(a.since) == 0 {
				a.since = nil
			}
		}
		if a.key == "" || !slices.Contains(mustHaveKey, "ping") && (a.tools[0] != "ping" || a.of[0] != "ping") {
			p.assertions = append(p.assertions, a)
		}
	}
}
