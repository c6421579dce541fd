// Package trees checks a package's trees: their names, their expressions and what each may rely on.
//
// A tree takes several passes. Its structure is read first, because goto can name a later step. Then come its
// needs, then the results that are certain at each step, and only then expressions, which depend on those.
// What can be said of its paths is left to package prove.
package trees

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/load"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// checker holds what a package's trees share.
type checker struct {
	scope    *decls.Scope
	diags    *diag.List
	partial  bool
	declared map[string]*declared
	hosts    []*Host
	used     usage
}

// declared is a tree that is checked when it is first needed, so that a sub-tree comes before its user.
type declared struct {
	tree       *ir.Tree
	body       []*grammar.Item
	extensions []*grammar.ExtendTree
	started    bool
	gaps       bool // a syntax error has left out some of its items
}

// builder checks one tree.
type builder struct {
	*checker
	tree     *ir.Tree
	sites    []*site // the body first, and each after its parent
	jumps    []jump
	asserts  []*grammar.Item
	rules    []*grammar.Item
	moreTags map[string]bool // that a rule may name
	aliases  map[string]*site
	named    map[string][]*site
	indexed  int             // the sites that named covers
	lost     map[string]bool // the names of steps that a mistake left out
	siteOf   map[*ir.Node]*site
	steps    stepIndex
	params   map[string]exprs.Name
	vars     map[string]int32
	reads    reads
	badExpr  bool
	gaps     bool
}

// Check checks a package's trees and tests, and adds them to scope.Package. Those of its imports must be there already.
// It leaves their rules to package rules, and returns the hosts of those: first the package, and then each tree.
func Check(pkg *load.Package, scope *decls.Scope, diags *diag.List) []*Host {
	c := &checker{scope: scope, diags: diags, partial: pkg.Partial, declared: map[string]*declared{}}
	c.hosts = []*Host{c.newBuilder(&ir.Tree{Package: scope.Package, Params: &ir.Type{Kind: ir.Record}}).host()}
	var order []*declared
	var extensions []*grammar.Decl
	var tests []*grammar.Test
	for _, file := range pkg.Files {
		for _, decl := range file.Decls {
			switch {
			case decl.Tree != nil:
				order = append(order, c.declare(decl))
			case decl.ExtendTree != nil:
				extensions = append(extensions, decl)
			case decl.Rule != nil && !decl.Broken:
				c.hosts[0].Rules = append(c.hosts[0].Rules, &grammar.Item{Node: decl.Node, Doc: decl.Doc, Rule: decl.Rule})
			case decl.Test != nil && !decl.Broken:
				tests = append(tests, decl.Test)
			}
		}
	}
	for _, decl := range extensions {
		c.addExtension(decl)
	}
	for _, d := range order {
		c.build(d)
		if c.declared[d.tree.Name] == d {
			scope.Package.Trees = append(scope.Package.Trees, d.tree)
		}
	}
	for tool, syntax := range scope.Agents() {
		c.checkAgent(tool, syntax)
	}
	scope.Package.Tests = lists.Map(tests, c.scenario)
	if c.used.exceeded {
		for _, tree := range c.used.trees {
			leaveEmpty(tree)
		}
		return c.hosts[:1]
	}
	return c.hosts
}

func (c *checker) declare(decl *grammar.Decl) *declared {
	name := decl.Tree.Name
	d := &declared{body: decl.Tree.Body, gaps: decl.Broken, tree: &ir.Tree{
		Package: c.scope.Package, Name: name.Text, Doc: decl.Doc, Span: name.Span,
		Params: c.scope.Params(decl.Tree.Params), Broken: decl.Broken || c.partial,
	}}
	for _, param := range d.tree.Params.Fields {
		if slices.Contains(callNames[:], param.Name) {
			c.diags.Errorf(diag.RepeatedItem, param.Span, "a tree's parameter cannot be called %s, which in a tree means part of a call", param.Name)
		}
	}
	if first := c.declared[name.Text]; first != nil {
		c.diags.Errorf(diag.RepeatedItem, name.Span, "there is already a tree named %s", name.Text).
			Notef(first.tree.Span, "it is here").Helpf("rename one, or add to it with `extend tree %s`", name.Text)
	} else {
		c.declared[name.Text] = d
	}
	return d
}

func (c *checker) addExtension(decl *grammar.Decl) {
	extension := decl.ExtendTree
	switch d := c.declared[extension.Name.String()]; {
	case d != nil:
		c.scope.Package.Uses.Add(extension.Name.Span, d.tree.Span, nil)
		d.extensions = append(d.extensions, extension)
		d.tree.Broken, d.gaps = d.tree.Broken || decl.Broken, d.gaps || decl.Broken
	case len(extension.Name.Parts) > 1:
		c.diags.Errorf(diag.UnknownTree, extension.Name.Span, "a tree can be extended only in its own package")
	case !decl.Broken && !c.partial:
		c.diags.Errorf(diag.UnknownTree, extension.Name.Span, "unknown tree %q", extension.Name).Suggest(extension.Name.String(), maps.Keys(c.declared))
	}
}

// callee returns a checked tree, or nil after a mistake.
func (c *checker) callee(ref *grammar.Ref) *ir.Tree {
	owner, name := c.scope.Owner(*ref)
	if owner == nil {
		return nil
	}
	if d := c.declared[name.Text]; owner == c.scope && d != nil {
		if d.started && !d.finished() {
			c.diags.Errorf(diag.RecursiveTree, ref.Span, "tree %s leads back to itself, and trees do not recurse", name.Text).Helpf("loop with goto")
			return nil
		}
		c.scope.Package.Uses.Add(name.Span, d.tree.Span, nil)
		c.build(d)
		if c.used.exceeded {
			return nil
		}
		return d.tree
	}
	names := slices.Collect(maps.Keys(c.declared))
	if owner != c.scope {
		names = nil
		for _, tree := range owner.Package.Trees {
			names = append(names, tree.Name)
			if tree.Name == name.Text {
				c.scope.Package.Uses.Add(name.Span, tree.Span, nil)
				return tree
			}
		}
	}
	if !c.partial {
		c.diags.Errorf(diag.UnknownTree, name.Span, "unknown tree %q", name.Text).Suggest(name.Text, slices.Values(names))
	}
	return nil
}

// finished is true once the tree's structure is whole, which is after every tree that it uses has been met.
func (d *declared) finished() bool { return len(d.tree.Nodes) > 0 }

func (c *checker) newBuilder(tree *ir.Tree) *builder {
	b := &builder{
		checker: c, tree: tree, aliases: map[string]*site{}, named: map[string][]*site{}, lost: map[string]bool{},
		siteOf: map[*ir.Node]*site{},
		params: decls.Variables(tree.Params), vars: map[string]int32{},
	}
	for name, param := range b.params {
		param.Place.Var = table.ParamVar(param.Place.Var)
		b.params[name] = param
	}
	return b
}

func (c *checker) build(d *declared) {
	if d.started {
		return
	}
	d.started = true
	if c.used.exceeded {
		leaveEmpty(d.tree)
		return
	}
	b := c.newBuilder(d.tree)
	b.gaps = d.gaps
	b.addBody(b.addNode(table.Block, "", nil, nil, d.tree.Span), d.body)
	for _, extension := range d.extensions {
		b.extend(extension)
	}
	for _, s := range b.sites {
		b.settleStanding(s)
	}
	b.named, b.indexed = map[string][]*site{}, 0
	b.indexNames()
	b.resolveJumps()
	if !b.fits() {
		leaveEmpty(d.tree)
		return
	}
	b.place()
	b.nameResults()

	b.steps = indexSteps(b.tree)
	b.resolveNeeds()
	b.resolveAssertions()
	b.findCertainties()
	for _, s := range b.sites {
		b.fill(s)
	}
	b.markKept()
	b.tree.Broken = b.tree.Broken || b.badExpr
	c.hosts = append(c.hosts, b.host())
}
