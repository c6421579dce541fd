// Package stats counts the tokens that a package's tools cost a model.
//
// It counts each tool's views and its definition once. For each step of a tree it then adds up the tools that could be
// offered next if every branch held, which is the most that a request can cost there.
package stats

import (
	"slices"

	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/tokens"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// jsonVersion is raised when a field of the JSON form goes or changes its meaning.
const jsonVersion = 1

// Cost is the tokens of some tools at each level of detail.
type Cost struct {
	Tools      int `json:"tools"`
	Signature  int `json:"signature"`
	Summary    int `json:"summary"`
	Definition int `json:"definition"` // as the provider takes it
}

func (c *Cost) add(other Cost) {
	c.Tools += other.Tools
	c.Signature += other.Signature
	c.Summary += other.Summary
	c.Definition += other.Definition
}

// Row is the cost of a tool, or of all that can be offered after a step.
type Row struct {
	Name string `json:"name"`
	Cost
}

// Tree is the cost of a tree's tools, less the arguments that it pins.
type Tree struct {
	Name  string    `json:"name"`
	All   Cost      `json:"all"`
	Start Cost      `json:"start"`
	Steps []Row     `json:"steps"` // all except standing steps that never move the walk
	Rules []RuleRow `json:"rules,omitempty"`
}

// Report is the cost of a package.
type Report struct {
	Version  int       `json:"version"`
	Encoding string    `json:"encoding"`
	Provider string    `json:"provider"`
	Flat     Cost      `json:"flat"`  // every tool of the package at once
	Proxy    int       `json:"proxy"` // the definitions that the proxy mode declares
	Tools    []Row     `json:"tools"`
	Trees    []Tree    `json:"trees"`
	Rules    []RuleRow `json:"rules,omitempty"` // with no tree
}

// Count reports on one tree and its tools, or with "" on all.
func Count(p *compiler.Program, tree string, provider runtime.Provider) (*Report, error) {
	c := counter{p.Runtime(), provider, map[string]int{}}
	chosen, err := c.program.Tree(tree)
	if err != nil {
		return nil, err
	}
	r := &Report{Version: jsonVersion, Encoding: tokens.Encoding, Provider: provider.String(), Tools: []Row{}, Trees: []Tree{}}
	for _, definition := range chosen.Definitions(runtime.Proxy, provider) {
		r.Proxy += c.count(string(definition))
	}
	for _, name := range slices.Compact([]string{"", tree}) {
		costs, total, err := c.costs(name)
		if err != nil {
			return nil, err
		}
		if name == "" {
			r.Flat = total
		}
		if name == tree {
			for tool := range chosen.Tools() {
				r.Tools = append(r.Tools, Row{tool.Name(), costs[int32(tool.ID())]})
			}
		}
	}
	if tree == "" {
		r.Rules = c.rules(p, nil)
	}
	for i, t := range p.Tables.Trees {
		if tree == "" && (!t.Inner || len(t.Tools) > 0) || tree == t.Name {
			counted, err := c.tree(t)
			if err != nil {
				return nil, err
			}
			counted.Rules = c.rules(p, p.Layout.Trees[i])
			r.Trees = append(r.Trees, counted)
		}
	}
	return r, nil
}

type counter struct {
	program  *runtime.Program
	provider runtime.Provider
	known    map[string]int // most trees show a tool alike
}

func (c counter) count(text string) int {
	if c.known[text] == 0 {
		c.known[text] = tokens.Count(text)
	}
	return c.known[text]
}

// costs returns the cost of each tool of a tree, by its id.
func (c counter) costs(name string) (costs map[int32]Cost, total Cost, err error) {
	tree, err := c.program.Tree(name)
	if err != nil {
		return nil, total, err
	}
	costs = map[int32]Cost{}
	signatures, summaries := tree.AppendViews(nil, runtime.Signature), tree.AppendViews(nil, runtime.Summary)
	definitions, err := c.program.TreeDefinitions(name, c.provider)
	for i, tool := range slices.Collect(tree.Tools()) {
		cost := Cost{1, c.count(signatures[i]), c.count(summaries[i]), c.count(string(definitions[i]))}
		costs[int32(tool.ID())] = cost
		total.add(cost)
	}
	return costs, total, err
}

func (c counter) tree(t *table.Tree) (Tree, error) {
	costs, all, err := c.costs(t.Name)
	if err != nil {
		return Tree{}, err
	}
	o := &offers{tree: t, costs: costs, shared: map[string]*offer{}, totals: map[string]Cost{}}
	counted := Tree{Name: t.Name, All: all, Start: o.after(0), Steps: []Row{}}
	for n := range int32(len(t.Nodes)) {
		node := &t.Nodes[n]
		leads := slices.ContainsFunc(node.Branches, func(b table.Branch) bool { return len(b.Targets) > 0 })
		if node.Kind == table.Step && (leads || !node.Standing) {
			counted.Steps = append(counted.Steps, Row{stepName(t, n), o.after(n)})
		}
	}
	return counted, nil
}

// stepName puts the enclosing step before a step's name, which alone need not be unique.
func stepName(t *table.Tree, step int32) string {
	for n := t.Nodes[step].Parent; n != 0; n = t.Nodes[n].Parent {
		if name := t.Nodes[n].Name; name != "" {
			return name + "." + t.Nodes[step].Name
		}
	}
	return t.Nodes[step].Name
}
