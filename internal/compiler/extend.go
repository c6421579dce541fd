package compiler

import (
	"cmp"
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
)

// AddedFile is the name of the source that Extend adds. It sorts after ordinary names, so what it declares comes last.
const AddedFile = "{learned}.dendron"

// Extend compiles the program again with one more source, in the place of any that an earlier Extend added.
// The result is checked and proved like any program, and must show each tree's tools to a model as p does, except that
// a pinned argument comes back if its value can now be replaced.
func (p *Program) Extend(source string) (*Program, error) {
	options := load.InMemory(map[string]string{})
	options.Cache = cmp.Or(p.options.Cache, &load.Cache{})
	for _, pkg := range p.Package.WithImports() {
		for _, file := range pkg.Sources {
			options.Overlay[file.Name] = file.Text
		}
	}
	options.Overlay[filepath.Join(p.dir, AddedFile)] = source
	next, err := Load(p.dir, options)
	if err != nil {
		return nil, err
	}
	next.Vectors = p.Vectors // in time, as the search index is built on first use
	if err := refuseRules(next.Syntax); err != nil {
		return nil, err
	}
	if err := p.keptSchemas(next); err != nil {
		return nil, err
	}
	return next, nil
}

// refuseRules keeps rules, and the keys that they go by, in the hands of the people who write the package.
func refuseRules(pkg *load.Package) (err error) {
	for _, file := range pkg.Files {
		if filepath.Base(file.Source.Name) != AddedFile {
			continue
		}
		grammar.Inspect(file, func(node any) bool {
			switch node.(type) {
			case *grammar.Rule, *grammar.ToolKey:
				err = errors.New("what is learned cannot hold a rule or a key; those are written in the package's own source")
			}
			return err == nil
		})
	}
	return err
}

func (p *Program) keptSchemas(next *Program) error {
	type shownTool struct{ tree, tool string }
	before := map[shownTool]*ir.Type{}
	for _, tree := range p.Layout.Trees {
		for _, shown := range p.Layout.Unpinned(tree) {
			before[shownTool{tree.Source.Name, shown.Tool.Outside}] = shown.Params
		}
	}
	for _, tree := range next.Layout.Trees {
		for _, shown := range next.Layout.Unpinned(tree) {
			if was, ok := before[shownTool{tree.Source.Name, shown.Tool.Outside}]; ok && !sameParams(was, shown.Params) {
				return fmt.Errorf("it would change the schema of %s in tree %s from %s to %s; pin what its other steps pin",
					shown.Tool.Name, tree.Source.Name, was, shown.Params)
			}
		}
	}
	return nil
}

// sameParams compares all that an added source can change in a tool's parameters, which leaves out their types.
func sameParams(a, b *ir.Type) bool {
	return a.Open == b.Open && a.Extensible == b.Extensible && a.Limits == b.Limits &&
		slices.EqualFunc(a.Fields, b.Fields, func(x, y *ir.Field) bool {
			return x.Outside == y.Outside && x.Optional == y.Optional && x.Default == y.Default
		})
}

// Adopt moves a walk of an earlier version of the program to this one, if every assertion holds from where it stands.
func (p *Program) Adopt(w *runtime.Walk) error {
	return sibling.Runtime.Upgrade(w, p.Runtime(), func(state *gate.State) error {
		for _, tree := range p.Layout.Trees {
			if tree.Table == state.Tree {
				return prove.New(p.Layout, tree).HoldsFrom(state)
			}
		}
		return nil // a walk of the whole catalog has no assertions
	})
}
