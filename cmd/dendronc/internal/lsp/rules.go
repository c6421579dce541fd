package lsp

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/cmd/internal/plaintext"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// Bounds on what a hover shows of a tool's rules.
const (
	maxRuleLines = 40
	maxRuleWidth = 100
)

// rulesOn lists a tool's keys and the clauses that bind it, each under the place where it holds.
func (a analysis) rulesOn(tool *ir.Tool) string {
	var lines []string
	for _, key := range tool.Keys {
		if key.Declared {
			lines = append(lines, "key "+key.Name)
		}
	}
	add := func(place string, rules []*ir.Rule) {
		if bound := ruleLines(tool, rules, ""); bound != nil {
			lines = append(append(lines, "// in "+place), bound...)
		}
	}
	packages := a.packages()
	for _, pkg := range slices.Backward(packages) {
		add("package "+pkg.Name, pkg.Rules)
	}
	for _, pkg := range packages {
		for _, tree := range pkg.Trees {
			if len(tree.Nodes) > 0 {
				add("tree "+tree.Name, tree.Nodes[0].Rules)
			}
		}
	}
	if len(lines) > maxRuleLines {
		lines = append(lines[:maxRuleLines], fmt.Sprintf("// and %d more lines", len(lines)-maxRuleLines))
	}
	return strings.Join(lines, "\n")
}

func ruleLines(tool *ir.Tool, rules []*ir.Rule, indent string) (lines []string) {
	for _, rule := range rules {
		if !slices.Contains(rule.Tools, tool) {
			continue
		}
		var body []string
		for _, clause := range rule.Clauses {
			if clause.Rule != nil {
				body = append(body, ruleLines(tool, []*ir.Rule{clause.Rule}, indent+"  ")...)
			} else {
				body = append(body, indent+"  "+plaintext.Brief(clause.Source, maxRuleWidth))
			}
		}
		if body != nil {
			lines = slices.Concat(lines, []string{indent + "rule " + rule.Name + " {"}, body, []string{indent + "}"})
		}
	}
	return lines
}
