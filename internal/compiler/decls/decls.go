// Package decls checks a package's declarations: imports, types, tools, servers, prompts and functions.
//
// Names are declared first, so that order never matters. Types come next, then defaults, which need whole types,
// and last expressions, which need to know what has a default. What is wrong gets the type ir.Invalid, which
// silences the checks that depend on it. Trees, rules, tests, flows and the walks of agents are left to their own checkers.
package decls

import (
	"path"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Scope is a checked package's names. Its methods report to the list that Check was given, and are not safe for
// concurrent use.
type Scope struct {
	// Package has everything but Trees. A tool or prompt with a syntax error has Params of kind ir.Invalid.
	Package *ir.Package

	diags   *diag.List
	partial bool // some source was not read, so no name is known to be unknown

	imports   namespace[*Scope] // nil for one that could not be loaded
	types     namespace[*namedType]
	tools     namespace[*tool]
	prompts   namespace[*prompt]
	servers   namespace[*server]
	functions namespace[*function]
	others    map[string]string // what else has a name: "a tree"

	agents     []agent
	flows      []flow
	byOutside  map[string]*tool
	tagged     map[string][]*ir.Tool // made on first use
	brokenTool bool                  // some tool's outside name may be lost to a syntax error
	defaults   []*fieldDefault       // not yet checked
	rules      map[jsonv.Value]error
}

// Check checks a package. Imported holds the scopes of the packages that it imports.
func Check(pkg *load.Package, imported map[*load.Package]*Scope, diags *diag.List) *Scope {
	s := &Scope{
		Package: &ir.Package{Name: pkg.Name, Dir: pkg.Dir},
		diags:   diags,
		partial: pkg.Partial,
		others:  map[string]string{},
		rules:   map[jsonv.Value]error{},
	}
	s.Package.Untrusted = pkg.Untrusted
	if pkg.Uses {
		s.Package.Uses = &ir.Uses{}
	}
	s.declareImports(pkg, imported)
	var extends []*grammar.Decl
	for _, file := range pkg.Files {
		s.Package.Sources = append(s.Package.Sources, file.Source)
		for _, decl := range file.Decls {
			if decl.Extend != nil {
				extends = append(extends, decl)
			} else {
				s.declare(decl)
			}
		}
	}

	s.checkTypes()
	for _, server := range s.servers.all {
		s.checkServer(server)
	}
	s.checkTools(extends)
	s.checkAgents()
	for _, prompt := range s.prompts.all {
		s.checkPromptParams(prompt)
	}
	for _, f := range s.functions.all {
		s.checkSignature(f)
	}
	s.checkDefaults()
	for _, f := range s.functions.all {
		f.Check(diags)
	}
	for _, tool := range s.tools.all {
		s.checkConfirm(tool)
		s.checkKeys(tool)
	}
	for _, prompt := range s.prompts.all {
		s.checkPromptText(prompt)
	}
	schema.AssignAliases(s.Package)
	return s
}

// declareImports makes each import visible in the whole package, so several files may repeat one.
func (s *Scope) declareImports(pkg *load.Package, imported map[*load.Package]*Scope) {
	listed := map[*Scope]bool{}
	for _, line := range pkg.Imports {
		scope := imported[line.Package]
		name := grammar.Name{Text: path.Base(line.Syntax.Path.Text), Span: line.Syntax.Path.Span}
		if line.Syntax.Alias != nil {
			name = *line.Syntax.Alias
		} else if scope != nil {
			name.Text = scope.Package.Name
		}
		first, taken := s.imports.byName[name.Text]
		if !taken {
			s.imports.add(s, "import", name, scope)
		} else if first.value != scope && first.value != nil && scope != nil {
			s.redeclared("import", name, first.span).Helpf("name one of them, as in: import other %q", line.Syntax.Path.Text)
		}
		if scope != nil && !listed[scope] {
			listed[scope] = true
			s.Package.Imports = append(s.Package.Imports, scope.Package)
		}
	}
}

// declare enters a name. A second declaration of one is still checked, but stays out of the package.
func (s *Scope) declare(decl *grammar.Decl) {
	pkg := s.Package
	switch {
	case decl.Type != nil:
		s.declareType(decl, decl.Type.Name)
	case decl.Enum != nil:
		s.declareType(decl, decl.Enum.Name)
	case decl.Tool != nil:
		s.declareTool("tool", decl)
	case decl.Prompt != nil:
		name := decl.Prompt.Name
		p := &prompt{syntax: decl, Prompt: ir.Prompt{Package: pkg, Name: name.Text, Doc: decl.Doc, Span: name.Span}}
		if s.prompts.add(s, "prompt", name, p) {
			pkg.Prompts = append(pkg.Prompts, &p.Prompt)
		}
	case decl.Server != nil:
		v := &server{syntax: decl, Backend: table.Backend{Name: decl.Server.Name.Text, API: decl.Server.API}}
		if s.servers.add(s, v.keyword(), decl.Server.Name, v) {
			pkg.Backends = append(pkg.Backends, &v.Backend)
		}
	case decl.Tree != nil:
		s.others[decl.Tree.Name.Text] = "a tree"
	case decl.Agent != nil:
		s.declareAgent(decl)
	case decl.Flow != nil:
		s.declareFlow(decl)
	case decl.Fn != nil:
		s.declareFunction(decl)
	}
}

func (s *Scope) declareTool(kind string, decl *grammar.Decl) *tool {
	name := decl.Tool.Name
	t := &tool{syntax: decl, Tool: ir.Tool{Package: s.Package, Name: name.Text, Outside: name.Text, Doc: decl.Doc, Span: name.Span}}
	t.listed = s.tools.add(s, kind, name, t)
	if t.listed {
		s.Package.Tools = append(s.Package.Tools, &t.Tool)
	}
	return t
}
