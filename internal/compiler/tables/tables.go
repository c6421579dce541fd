// Package tables turns a checked package into the tables that the runtime reads.
package tables

import (
	"sync"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/exprs"
	"github.com/dendronc/dendron/internal/compiler/hidden"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/shape"
	"github.com/dendronc/dendron/runtime/table"
)

// Tables is a program's tables, with the way back from each part to its source.
type Tables struct {
	Program *table.Program
	Tools   []*ir.Tool // parallel to Program.Tools: the package's own, then the imported ones that its trees use
	Trees   []*Tree    // parallel to Program.Trees: the package's own, then those that only its agents walk
	Rules   []*ir.Rule // of the package and those that it imports

	hidden   hidden.Findings
	loose    bool // some tool is @loose
	builtins []builtin
	effects  *ruleEffects // made on first use

	types   shape.Cache
	toolIDs map[*ir.Tool]int32
	exprs   map[*ir.Expr]*table.Expr
	origins map[*table.Expr]*ir.Expr
	prompts map[*ir.Prompt]*table.Prompt

	pinnedParams map[*ir.Tree]map[string]bool

	toldMu sync.Mutex                         // sections are built on first use, from any goroutine
	toldBy map[*ir.Rule]map[*ir.Tool][]string // by the first of a list of rules
}

// Build makes a package's tables. It leaves Program.Sections to Attach.
func Build(pkg *ir.Package, diags *diag.List) *Tables {
	t := &Tables{
		Program: &table.Program{Package: pkg.Name, Tools: make([]table.Tool, 0, len(pkg.Tools))},
		Rules:   packageRules(pkg, map[*ir.Package]bool{}),
		loose:   hasLooseTool(pkg, map[*ir.Package]bool{}),
		toolIDs: make(map[*ir.Tool]int32, len(pkg.Tools)),
		exprs:   map[*ir.Expr]*table.Expr{},
		origins: map[*table.Expr]*ir.Expr{},
		prompts: map[*ir.Prompt]*table.Prompt{},

		pinnedParams: map[*ir.Tree]map[string]bool{},
		toldBy:       map[*ir.Rule]map[*ir.Tool][]string{},
	}
	t.hidden = hidden.Check(pkg, t.Rules, diags)
	for _, tool := range pkg.Tools {
		t.toolID(tool)
	}
	for _, prompt := range pkg.Prompts {
		t.Prompt(prompt)
	}
	for _, source := range pkg.Trees {
		tree := t.flatten(source)
		t.Trees = append(t.Trees, tree)
		t.Program.Trees = append(t.Program.Trees, tree.Table)
	}
	t.addAgents(pkg)
	t.addRules(diags)
	for _, tree := range t.Trees {
		tree.checkHiddenPins(diags)
	}
	if len(t.builtins) > 0 {
		t.placeBuiltins()
	}
	t.checkImportedNames(pkg, diags)
	t.Program.Fingerprint = t.fingerprint()
	return t
}

// Origin returns the checked expression behind one in the tables.
func (t *Tables) Origin(e *table.Expr) *ir.Expr { return t.origins[e] }

// Type returns the table of a type.
func (t *Tables) Type(of *ir.Type) *table.Type { return t.types.Of(of) }

// checked returns the table that the values at a place are checked against.
func (t *Tables) checked(place **ir.Type) *table.Type { return t.Type(t.hidden.Checked(place)) }

// Prompt returns the table of a named prompt.
func (t *Tables) Prompt(p *ir.Prompt) *table.Prompt {
	if t.prompts[p] == nil {
		t.prompts[p] = &table.Prompt{Name: p.Name, Params: t.checked(&p.Params), Text: t.Expr(p.Text)}
	}
	return t.prompts[p]
}

// Expr returns the table of an expression, which runs it on the VM. It gives nil for nil.
func (t *Tables) Expr(e *ir.Expr) *table.Expr { return t.expr(e, table.Whole) }

// namedValue is Expr for a value that only other expressions read. It may pass on the parts of a @loose result that
// are off their type, since those stay marked.
func (t *Tables) namedValue(e *ir.Expr) *table.Expr { return t.expr(e, table.NoFields) }

func (t *Tables) expr(e *ir.Expr, wanted table.Projection) *table.Expr {
	if e != nil && t.exprs[e] == nil {
		origin := e
		if t.loose {
			origin = exprs.Guarded(e, wanted)
		}
		t.exprs[e] = exprs.Table(origin)
		t.origins[t.exprs[e]] = origin
	}
	return t.exprs[e]
}

func (t *Tables) toolID(tool *ir.Tool) int32 {
	if id, ok := t.toolIDs[tool]; ok {
		return id
	}
	row := table.Tool{
		Name: tool.Outside, Alias: tool.Alias, Description: tool.Doc, Tags: tool.Tags, Params: t.checked(&tool.Params),
		ReadOnly: tool.ReadOnly, Idempotent: tool.Idempotent, Destructive: tool.Destructive,
		Timeout: tool.Timeout, Confirm: t.confirm(tool.Confirm), Via: tool.Via,
	}
	if tool.Name != tool.Outside {
		row.Ident = tool.Name
	}
	if tool.Result != nil {
		row.Result, row.Loose = t.checked(&tool.Result), tool.Loose
	}
	t.toolIDs[tool] = int32(len(t.Tools))
	t.Tools = append(t.Tools, tool)
	t.Program.Tools = append(t.Program.Tools, row)
	return t.toolIDs[tool]
}

func (t *Tables) confirm(c ir.Confirm) table.Confirm {
	return table.Confirm{Needed: c.Needed, When: t.Expr(c.When)}
}

// checkImportedNames refuses two tools that a model could not tell apart. A package's own are already distinct.
func (t *Tables) checkImportedNames(pkg *ir.Package, diags *diag.List) {
	if len(t.Tools) == len(pkg.Tools) {
		return
	}
	byName := map[string]*ir.Tool{}
	for _, tool := range t.Tools {
		for _, name := range []string{tool.Outside, tool.Alias} {
			if other := byName[name]; other != nil && other.Package != tool.Package {
				diags.Errorf(diag.ToolNameClash, other.Span, "%s.%s and %s.%s would both reach the model as %q",
					other.Package.Name, other.Name, tool.Package.Name, tool.Name, name).
					Notef(tool.Span, "a tree of package %s uses this one", pkg.Name).
					Helpf(`give one of them another outside name with @name("...")`)
				break
			} else if name != "" {
				byName[name] = tool
			}
		}
	}
}
