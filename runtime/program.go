// Package runtime runs compiled Dendron programs.
//
// A Program holds the tools and trees of one package, and is safe for any number of goroutines. A Walk is one
// conversation's position in a tree: it says which tools are offered, and checks, runs and routes each call.
// A Session holds the history that rules go by, for walks that have to share it.
//
// # How a call goes
//
// The program is only tables, which the compiler has filled in. A call takes the same way through them whoever makes it:
//
//  1. It waits for the walk, which runs one call at a time. A repeated call id gets its recorded answer (admit.go).
//  2. The gate finds the step that offers its tool, fills in the pinned arguments and checks them all (guards.go).
//  3. Rules judge it, and may fetch what they need to (ruling.go). Then the step's own guards do.
//  4. If it needs approval, a person is asked with nothing locked, and steps 2 and 3 are taken again.
//  5. It is counted as attempted, and runs (run.go).
//  6. Its result is checked and screened, the step's branches are evaluated, and the walk moves (pending.go).
//
// A call that is refused changes nothing. Where the walk can move is decided by package internal/gate, which the
// compiler's proofs use too.
package runtime

import (
	"encoding/json"
	"fmt"
	"iter"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/table"
)

// Program is a compiled package. Generated code declares one; the compiler can also make one in memory.
type Program table.Program

// Name returns the name of the package.
func (p *Program) Name() string { return p.Package }

// Tool finds a tool by its outside name, its name in source, or the alias that a provider was given.
func (p *Program) Tool(name string) (Tool, bool) {
	ids := table.Uint32s(table.Index(p.Sections.Section(table.Names)).Lookup(name))
	if ids.Len() == 0 {
		return Tool{}, false
	}
	return p.tool(int32(ids.At(0))), true
}

// AllTools yields every tool, in source order.
func (p *Program) AllTools() iter.Seq[Tool] {
	return func(yield func(Tool) bool) {
		for id := range p.Tools {
			if !yield(p.tool(int32(id))) {
				return
			}
		}
	}
}

// TreeNames returns the names of the trees, in source order.
func (p *Program) TreeNames() []string {
	names := make([]string, 0, len(p.Trees))
	for _, t := range p.Trees {
		if !t.Inner {
			names = append(names, t.Name)
		}
	}
	return names
}

// Definitions returns every tool as a provider takes it.
func (p *Program) Definitions(provider Provider) []Definition {
	return p.definitions(provider, 0, len(p.Tools))
}

// TreeDefinitions returns every tool that a tree can offer, less the arguments that the tree pins.
func (p *Program) TreeDefinitions(tree string, provider Provider) ([]Definition, error) {
	t, first, err := p.tree(tree)
	if err != nil {
		return nil, err
	}
	return p.definitions(provider, first, len(t.Tools)), nil
}

// CheckArgs repairs and checks a model's arguments, and returns what the tool would get.
func (p *Program) CheckArgs(name string, args []byte) (json.RawMessage, error) {
	tool, ok := p.Tool(name)
	if !ok {
		return nil, fmt.Errorf("there is no tool %q", name)
	}
	_, sent, err := check.Call(tool.row(), args, nil, nil)
	if err != nil {
		return nil, err
	}
	return json.RawMessage(sent), nil
}

func (p *Program) tool(id int32) Tool { return Tool{program: p, id: id} }

// tree also returns where the tree's tools start in each section of definitions.
func (p *Program) tree(name string) (t *table.Tree, firstDefinition int, err error) {
	if name == "" {
		return (*table.Program)(p).Catalog(), 0, nil
	}
	first := len(p.Tools)
	for _, t := range p.Trees {
		if t.Name == name {
			return t, first, nil
		}
		first += len(t.Tools)
	}
	return nil, 0, fmt.Errorf("package %s has no tree %q; its trees are %q", p.Package, name, p.TreeNames())
}

func (p *Program) definitions(provider Provider, first, count int) []Definition {
	all := p.textsIn(provider.section())
	definitions := make([]Definition, count)
	for i := range definitions {
		definitions[i] = Definition(all.At(first + i))
	}
	return definitions
}

func (p *Program) textsIn(section table.Section) table.Texts {
	return (*table.Program)(p).Texts(section)
}
