// Package compiler runs the phases that turn .dendron sources into a checked program:
//
//   - load reads and parses a folder and those that it imports;
//   - decls checks types, tools, servers and prompts, and trees, flows and rules check those, all with exprs for expressions;
//   - tables lays the result out as the runtime reads it;
//   - prove checks the paths of each tree;
//   - schema and index fill in the providers' schemas and the search index, when those are first read.
//
// Its Program keeps what every phase made, for Dendron's own tools. The public package of the same name wraps it.
package compiler

import (
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/flows"
	"github.com/dendronc/dendron/internal/compiler/index"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/compiler/prove"
	"github.com/dendronc/dendron/internal/compiler/rules"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/compiler/tables"
	"github.com/dendronc/dendron/internal/compiler/trees"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// Options say where sources come from. The zero value reads the disk.
type Options = load.Options

// Program is a checked package.
type Program struct {
	Package  *ir.Package
	Warnings diag.List
	Tables   *table.Program
	Tools    []*ir.Tool     // parallel to Tables.Tools
	Vectors  *index.Vectors // nil if the package has no embeddings

	// For tools that work on source.
	Syntax *load.Package
	Scope  *decls.Scope
	Layout *tables.Tables // the way back from the tables to the source

	dir     string
	options Options
}

// Opaque holds a Program and has no exported field. The public Program is defined as an Opaque, so it shows users
// nothing, and yet our own packages can convert it back: see package bridge.
type Opaque struct{ program *Program }

// Opaque wraps the program.
func (p *Program) Opaque() *Opaque { return &Opaque{p} }

// Program unwraps the program.
func (o *Opaque) Program() *Program { return o.program }

// Load compiles the package in dir. If the sources have mistakes, the error is a diag.List of them all.
func Load(dir string, options Options) (*Program, error) {
	p, diags, err := Analyze(dir, options)
	if err != nil {
		return nil, err
	}
	if err := diags.Err(); err != nil {
		return nil, err
	}
	return p, nil
}

// Compile compiles one source that is held in memory.
func Compile(source string) (*Program, error) {
	return Load(".", load.InMemory(map[string]string{"source.dendron": source}))
}

// Analyze is Load for an editor: it also returns a program that has mistakes, which may be read but not run.
func Analyze(dir string, options Options) (*Program, diag.List, error) {
	var diags diag.List
	packages, err := load.Packages(dir, options, &diags)
	if err != nil {
		return nil, nil, err
	}
	p := &Program{dir: dir, options: options}
	scopes := map[*load.Package]*decls.Scope{}
	for _, pkg := range packages {
		p.Syntax, p.Scope = pkg, decls.Check(pkg, scopes, &diags)
		scopes[pkg] = p.Scope
		hosts := trees.Check(pkg, p.Scope, &diags)
		flows.Check(p.Scope, &diags)
		rules.Check(hosts, p.Scope, &diags)
		p.Layout = tables.Build(p.Scope.Package, &diags)
		for _, tree := range p.Layout.Trees {
			prove.New(p.Layout, tree).Check(&diags)
		}
	}
	p.Package, p.Tables, p.Tools = p.Scope.Package, p.Layout.Program, p.Layout.Tools
	if p.Tables.Rules != nil {
		p.Tables.RuleEngine = runtime.RuleEngine{}
	}
	p.Vectors = index.ReadVectors(dir, options, p.Tools, &diags)
	p.Layout.Attach(func() string { return index.Build(p.Tools, p.Vectors) })
	if !diags.HasErrors() {
		schema.Check(p.Layout.Shown(nil), &diags)
	}
	diags = diags.Sorted()
	if !diags.HasErrors() {
		p.Warnings = diags
	}
	return p, diags, nil
}

// Runtime returns the program ready to walk and search, with its expressions on expr's VM.
func (p *Program) Runtime() *runtime.Program { return (*runtime.Program)(p.Tables) }

// Origin returns the checked expression behind one in the tables.
func (p *Program) Origin(e *table.Expr) *ir.Expr { return p.Layout.Origin(e) }

// Shape returns the table of a type, the same one that Tables holds.
func (p *Program) Shape(t *ir.Type) *table.Type { return p.Layout.Type(t) }

// PromptTable returns the table of a prompt, the same one that Tables holds.
func (p *Program) PromptTable(prompt *ir.Prompt) *table.Prompt { return p.Layout.Prompt(prompt) }
