package prove_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
)

const toolCount = 6

// rule is an assertion in a form that the tests can check against a walk's history by themselves.
type rule struct {
	kind    string // after, never or done
	subject []string
	of      []string
	label   bool
	since   []string
}

// generator writes a random package.
type generator struct {
	*rand.Rand
	// independent keeps conditions to those that a result can be chosen for, so that paths can be replayed.
	independent bool
	// tidy avoids the commonest mistakes, so that more trees compile.
	tidy     bool
	names    []string
	labelled map[string]bool
	budget   int
}

func (g *generator) chance(percent int) bool { return g.IntN(100) < percent }

func (g *generator) tool() string { return fmt.Sprint("t", g.IntN(toolCount)) }

// selector returns its source and the tools that it names.
func (g *generator) selector() (string, []string) {
	switch a, b := g.tool(), g.tool(); g.IntN(7) {
	case 0:
		return "#even", []string{"t0", "t2", "t4"}
	case 1:
		return a + " | " + b, []string{a, b}
	default:
		return a, []string{a}
	}
}

func (g *generator) program() (string, []rule) {
	var b strings.Builder
	b.WriteString("package p\nenum K { a, b, c }\ntype R { k: K, ok: bool, n: int }\n")
	for i := range toolCount {
		fmt.Fprintf(&b, "tool t%d() -> R { tags %q; %s }\n", i, []string{"even", "odd"}[i%2], []string{"readonly", "confirm", "timeout 1m"}[i%3])
	}
	g.names, g.labelled, g.budget = nil, map[string]bool{}, 3
	fmt.Fprintf(&b, "tree sub {\n%s}\n", g.items(2, "block", false))
	g.names, g.labelled, g.budget = nil, map[string]bool{}, 3+g.IntN(9)
	body := g.items(0, "root", true)
	var rules []rule
	for range 4 {
		source, r := g.rule()
		body += "assert " + source + "\n"
		rules = append(rules, r)
	}
	fmt.Fprintf(&b, "tree main(admin: bool) {\n%s}\n", body)
	return b.String(), rules
}

func (g *generator) rule() (string, rule) {
	kind := []string{"after", "after", "never", "done"}[g.IntN(4)]
	source, r := g.need(kind != "never", kind != "done")
	r.kind = kind
	if kind == "done" {
		return source + " before done", r
	}
	subject, tools := g.selector()
	r.subject = tools
	if kind == "never" {
		subject = "never " + subject
	}
	return subject + " after " + source, r
}

func (g *generator) need(mayLabel, maySince bool) (source string, r rule) {
	source, r.of = g.selector()
	if mayLabel && !strings.Contains(source, "|") && slices.ContainsFunc(r.of, func(t string) bool { return g.labelled[t] }) && g.chance(60) {
		source, r.label = source+".good", true
	}
	if maySince && g.chance(40) {
		var since string
		since, r.since = g.selector()
		source += " since " + since
	}
	return source, r
}

func (g *generator) items(depth int, in string, mayCall bool) string {
	var b strings.Builder
	for _, i := range g.Perm(toolCount)[:g.IntN(3)] {
		if in != "step" && g.chance(50) || g.chance(10) {
			b.WriteString([]string{"always ", "always ", "discover "}[g.IntN(3)] + g.step(fmt.Sprint("t", i), depth+2, mayCall, true) + "\n")
		}
	}
	if g.tidy && in != "block" && g.chance(60) {
		fmt.Fprintf(&b, "when %s -> %s\n", map[string]string{"root": "admin", "step": "out.n > 1"}[in], g.target(depth, mayCall))
		return b.String() + "else -> " + g.target(depth, mayCall) + "\n"
	}
	if g.tidy {
		return b.String() + "-> " + g.target(depth, mayCall) + "\n"
	}
	conditional := false
	for range g.IntN(3) + 1 {
		cond := g.condition(in)
		conditional = conditional || cond != ""
		fmt.Fprintf(&b, "%s -> %s\n", cond, g.target(depth, mayCall))
	}
	if conditional && g.chance(60) {
		fmt.Fprintf(&b, "else -> %s\n", g.target(depth, mayCall))
	}
	return b.String()
}

func (g *generator) condition(in string) string {
	var conds []string
	switch in {
	case "step":
		conds = []string{"out.ok", "!out.ok", `out.k == "a"`, `out.k == "b"`, `out.k != "a" && out.ok`, "out.n > 1"}
		if !g.independent {
			conds = append(conds, "6 % out.n == 0")
		}
	case "root":
		conds = []string{"admin", "!admin"}
	}
	if len(conds) == 0 || g.chance(35) {
		return ""
	}
	return "when " + conds[g.IntN(len(conds))]
}

func (g *generator) target(depth int, mayCall bool) string {
	g.budget--
	switch {
	case len(g.names) > 0 && g.chance(25):
		return "goto " + g.names[g.IntN(len(g.names))]
	case g.budget < 0 && g.chance(60), g.chance(10):
		return []string{"done", "done", "done for good"}[g.IntN(3)]
	case g.budget > 0 && g.chance(15):
		return g.alias() + " {\n" + g.items(depth+1, "block", mayCall) + "}"
	case g.budget > 0 && mayCall && g.chance(12):
		return "tree sub {\n" + g.items(depth+1, "block", mayCall) + "}"
	}
	return g.step(g.tool(), depth+1, mayCall, false)
}

func (g *generator) alias() string {
	g.names = append(g.names, fmt.Sprint("s", len(g.names)))
	return "as " + g.names[len(g.names)-1]
}

func (g *generator) step(tool string, depth int, mayCall, standing bool) string {
	var b strings.Builder
	b.WriteString(tool)
	if !standing && g.chance(40) {
		b.WriteString(" " + g.alias())
	}
	b.WriteString(" {\n")
	if g.chance(25) && (!g.tidy || g.chance(30)) {
		source, _ := g.need(true, true)
		b.WriteString("needs " + source + "\n")
	}
	if g.chance(25) {
		fmt.Fprintf(&b, "limit %d\n", 1+g.IntN(2))
	}
	if g.chance(35) {
		g.labelled[tool] = true
		b.WriteString("good: when out.ok\n")
	}
	if g.budget > 0 && depth < 5 && (!standing || g.chance(30)) || !standing && g.chance(30) {
		b.WriteString(g.items(depth, "step", mayCall))
	}
	if g.chance(25) {
		b.WriteString("on error -> " + g.target(depth, mayCall) + "\n")
	}
	return b.String() + "}"
}
