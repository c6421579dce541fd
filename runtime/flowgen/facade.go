package flowgen

import (
	"cmp"
	"strings"
	"unicode"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/hidden"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// facade declares tools as a tree shows them, with no back end, approval or rule: the walk applies those.
// It is made from the tables, so any program will do, whether or not it carries its source.
type facade struct {
	declared map[*table.Type]*ir.TypeDecl
	types    []*ir.TypeDecl // those that the tools use, in the order of first use
	used     map[*ir.TypeDecl]bool
	taken    names
}

// writeFacade returns the source of the facade, and the names that it gives the tools, by id.
func writeFacade(tree *table.Tree, tools []runtime.Tool) (source string, toolNames map[int]string) {
	toolNames = map[int]string{}
	f := &facade{declared: map[*table.Type]*ir.TypeDecl{}, used: map[*ir.TypeDecl]bool{}, taken: names{}}
	file := &grammar.File{}
	for _, tool := range tools {
		row := sibling.Row(tool)
		shown := &ir.Tool{Name: f.taken.claim(cmp.Or(row.Ident, row.Name)), Outside: row.Name, Doc: row.Description}
		shown.Params = &ir.Type{Kind: ir.Record, Fields: f.params(tree, tool), Open: row.Params.Open}
		if row.Result != nil {
			shown.Result = hidden.Without(f.typ(row.Result), hiddenPaths(tree, tool))
			shown.Loose = row.Loose
		}
		f.declare(shown.Params)
		f.declare(shown.Result)
		toolNames[tool.ID()] = shown.Name
		file.Decls = append(file.Decls, shown.Signature())
	}
	for _, decl := range f.types {
		file.Decls = append(file.Decls, decl.Syntax())
	}
	return string(grammar.Format(file)), toolNames
}

// params leaves out what every step on the tool hides, and makes optional whatever else is pinned.
func (f *facade) params(tree *table.Tree, tool runtime.Tool) (params []*ir.Field) {
	program := (*table.Program)(tool.Program())
	outline := program.Outline(tree)
	steps := outline.Steps[outline.Slots[tool.ID()]]
	described := lookUp(jsonv.Value(tool.View(runtime.Schema)), "inputSchema", "properties")
	taken := names{}
	for _, field := range program.Tools[tool.ID()].Fields() {
		pinned, hidden := 0, 0
		for _, step := range steps {
			pin := tree.Nodes[step].Pin(field.Name)
			if pin != nil {
				pinned++
			}
			if pin != nil && program.Tools[tool.ID()].HidesPin(pin) {
				hidden++
			}
		}
		if hidden == len(steps) {
			continue
		}
		if pinned > 0 {
			field.Optional, field.Default = true, ""
		}
		param := f.field(field, taken)
		if description := lookUp(described, field.Name, "description"); description.Kind() == jsonv.StringKind {
			param.Doc = description.Text()
		}
		params = append(params, param)
	}
	return params
}

func lookUp(value jsonv.Value, path ...string) jsonv.Value {
	for _, name := range path {
		if value.Kind() != jsonv.ObjectKind {
			return ""
		}
		value = value.Field(name)
	}
	return value
}

// field keeps only a default that holds no record, whose keys the facade may have renamed. Any other makes it optional.
func (f *facade) field(field table.Field, taken names) *ir.Field {
	out := &ir.Field{Name: taken.claim(field.Name), Outside: field.Name, Type: f.typ(field.Type)}
	if kind := field.Default.Kind(); field.Default != "" && kind != jsonv.ObjectKind && (kind != jsonv.ListKind || field.Default.Len() == 0) {
		out.Default = field.Default
	} else {
		out.Optional = !field.Required()
	}
	return out
}

// typ refers to a type by name if it has one.
func (f *facade) typ(t *table.Type) *ir.Type {
	if t.Name == "" && t.Kind != table.Ref {
		return f.structure(t)
	}
	t = t.Resolved()
	if f.declared[t] == nil {
		decl := &ir.TypeDecl{Name: cmp.Or(t.Name, "Type")}
		f.declared[t] = decl // before its parts, which may lead back to it
		decl.Type = f.structure(t)
	}
	return &ir.Type{Kind: ir.Named, Decl: f.declared[t]}
}

// declare gives a name of its own to each declared type that t, which may be nil, is the first to use.
func (f *facade) declare(t *ir.Type) {
	if t == nil || f.used[t.Decl] {
		return
	}
	if decl := t.Decl; decl != nil {
		decl.Name, f.used[decl], f.types = f.taken.claim(decl.Name), true, append(f.types, decl)
		f.declare(decl.Type)
	}
	for _, part := range t.Parts() {
		f.declare(part)
	}
}

// hiddenPaths returns the fields of a tool's result that a walk of the tree may take out.
func hiddenPaths(tree *table.Tree, tool runtime.Tool) (paths [][]string) {
	add := func(rules *table.Rules) {
		if binding := rules.For(tool.Name()); binding != nil {
			for _, clause := range binding.Clauses {
				paths = append(paths, clause.Paths...)
			}
		}
	}
	program := (*table.Program)(tool.Program())
	if program.Rules == nil {
		return nil
	}
	add(program.Rules)
	for n := range tree.Nodes {
		add(tree.Nodes[n].Rules)
	}
	return paths
}

// kinds gives the compiler's kind for each of a table's.
var kinds = [...]ir.Kind{
	table.JSON: ir.JSON, table.String: ir.String, table.Int: ir.Int, table.Float: ir.Float, table.Bool: ir.Bool, table.Null: ir.Null,
	table.List: ir.List, table.Map: ir.Map, table.Record: ir.Record, table.Enum: ir.Union, table.Union: ir.Union,
}

// structure leaves out a type's name and its constraints. The walk checks those.
func (f *facade) structure(t *table.Type) *ir.Type {
	out := &ir.Type{Kind: kinds[t.Kind], Open: t.Open}
	if t.Elem != nil {
		out.Elem = f.typ(t.Elem)
	}
	taken := names{}
	out.Fields = lists.Map(t.Fields, func(field table.Field) *ir.Field { return f.field(field, taken) })
	for _, value := range t.Values {
		out.Variants = append(out.Variants, &ir.Type{Kind: ir.Literal, Value: value})
	}
	for _, variant := range t.Variants {
		out.Variants = append(out.Variants, f.typ(variant))
	}
	if len(out.Variants) == 1 {
		return out.Variants[0]
	}
	return out
}

// names are the identifiers in use in one scope.
type names map[string]bool

func (n names) claim(wanted string) string {
	name := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, wanted)
	if !grammar.IsIdentifier(name) {
		name = "x" + name
	}
	for n[name] {
		name += "_"
	}
	n[name] = true
	return name
}
