package hook

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/cmd/dendron/internal/host"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// policy is a package that a hook can enforce in full.
type policy struct {
	*compiler.Program
	tree   string
	params json.RawMessage
}

func (s *settings) load() (*policy, error) {
	program, err := compiler.Load(s.dir, compiler.Options{}) // its warnings would be shown at every call
	if err != nil {
		return nil, err
	}
	p := &policy{Program: program, tree: s.tree, params: json.RawMessage(s.params)}
	if trees := p.Runtime().TreeNames(); p.tree == "" && len(trees) > 0 {
		if len(trees) > 1 {
			return nil, fmt.Errorf("package %s has several trees, so say which with --tree: %s", p.Tables.Package, strings.Join(trees, ", "))
		}
		p.tree = trees[0]
	}
	start, err := p.Runtime().Start(p.tree, p.params, nil, runtime.WithRunner(nil))
	if err != nil {
		return nil, err
	}
	p.params = start.Params()
	if err := cmp.Or(host.CheckFetched(program), p.checkEnforceable()); err != nil {
		return nil, err
	}
	p.fitToAssistant()
	return p, nil
}

// checkEnforceable fails for what needs a say in how a tool runs, or in what the model is shown.
func (p *policy) checkEnforceable() error {
	problems := screensIn(p.Tables.Rules)
	for i := range p.Tables.Tools {
		tool := &p.Tables.Tools[i]
		for _, field := range tool.Fields() {
			visitWithin(field.Type.WithoutNull(), map[*table.Type]bool{}, func(t *table.Type) {
				if limitsOf(t).Format == pathFormat {
					problems = append(problems, fmt.Errorf("a hook resolves a path only if it is a whole argument, and %s of %s has one within it", field.Name, tool.Name))
				}
			})
		}
		if tool.Timeout > 0 && !slices.Contains(p.Tables.Fetched, int32(i)) {
			problems = append(problems, fmt.Errorf("a hook cannot enforce the timeout of %s, since the assistant runs it", tool.Name))
		}
	}
	for _, tree := range p.Tables.Trees {
		if tree.Name != p.tree {
			continue
		}
		for i := range tree.Nodes {
			node := &tree.Nodes[i]
			problems = append(problems, screensIn(node.Rules)...)
			if len(node.Prompts) > 0 {
				problems = append(problems, fmt.Errorf("a hook cannot show the model the prompts of tree %s", tree.Name))
			}
			if node.Hidden {
				problems = append(problems, fmt.Errorf("a hook cannot let the model discover %s; offer it with always", node.Name))
			}
		}
	}
	return errors.Join(problems...)
}

func screensIn(rules *table.Rules) (problems []error) {
	var search func(*table.Rule)
	search = func(rule *table.Rule) {
		for _, clause := range rule.Clauses {
			switch clause.Kind {
			case table.ClauseRule:
				search(clause.Rule)
			case table.ClauseHide, table.ClauseEnsure:
				problems = append(problems, fmt.Errorf("a hook cannot enforce `%s` in rule %s, since the assistant has the result first", clause.Source, rule.Name))
			}
		}
	}
	for i := 0; rules != nil && i < len(rules.List); i++ {
		search(&rules.List[i])
	}
	return problems
}

// fitToAssistant changes the tables for tools that the assistant runs by itself.
func (p *policy) fitToAssistant() {
	opened := map[*table.Type]bool{}
	for i := range p.Tables.Tools {
		tool := &p.Tables.Tools[i]
		// Or one interrupted command would bar the shell for good. Rules still count such a call as one that may have succeeded.
		tool.Idempotent = true
		// The assistant is a back end like any other, in that the default of an optional argument is its own.
		if tool.Via == nil && !slices.Contains(p.Tables.Fetched, int32(i)) {
			tool.Via = &table.Via{}
		}
		// An assistant's tools gain arguments over time. Those at the top are dropped before the gate sees them.
		visitWithin(tool.Params, opened, func(t *table.Type) {
			if t.Kind == table.Record {
				t.Open = true
			}
		})
	}
}

// visitWithin calls visit for each type within t that has not been seen.
func visitWithin(t *table.Type, seen map[*table.Type]bool, visit func(*table.Type)) {
	t = t.Resolved()
	within := append([]*table.Type{t.Elem}, t.Variants...)
	for _, field := range t.Fields {
		within = append(within, field.Type)
	}
	for _, inner := range within {
		if inner != nil && !seen[inner] {
			seen[inner] = true
			visit(inner.Resolved())
			visitWithin(inner, seen, visit)
		}
	}
}

// Start implements store.Program.
func (p *policy) Start(tree string, params, handlers any, opts ...runtime.Option) (*runtime.Walk, error) {
	return p.Runtime().Start(tree, params, handlers, opts...)
}

// Resume implements store.Program. With no tree there is no place to lose, so a session outlasts any edit of the package.
func (p *policy) Resume(saved []byte, handlers any, opts ...runtime.Option) (*runtime.Walk, error) {
	walk, err := p.Runtime().Resume(saved, handlers, opts...)
	if errors.Is(err, runtime.ErrChanged) && p.tree == "" {
		return sibling.Runtime.ResumeAtStart(p.Runtime(), saved, p.params, handlers, opts...)
	}
	return walk, err
}
