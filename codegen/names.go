package codegen

import (
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/goname"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// api holds the exported Go names of a program and of the packages that it imports. A package's names depend on its
// own source alone, so a package that imports it arrives at the same ones.
//
// The owner of a name is the *ir.TypeDecl, *ir.Tool, *ir.Prompt or *ir.Tree that gives rise to it.
type api struct {
	types     map[*ir.TypeDecl]string
	members   map[*ir.Member]string
	funcs     map[any]string // by owner: a tree's or a prompt's function, a tool's method
	agents    map[*ir.Tool]agentNames
	params    map[any]*goStruct
	structs   map[*ir.Type]*goStruct
	structsOf map[any][]*goStruct
	mistakes  diag.List
}

// goStruct is the Go type of a record, or of a union that has no simpler one.
type goStruct struct {
	pkg      *ir.Package
	span     grammar.Span // of its owner
	name     string
	role     string // completes the sentence of its doc comment
	of       *ir.Type
	fields   []string // one for each field of the record, or each variant but null
	extra    string   // the field for the unknown fields of an open record
	byCaller bool     // Go code fills it in, so nil stands for a field's default

	incomparable bool
}

func nameAll(p *compiler.Program) *api {
	a := &api{
		types:     map[*ir.TypeDecl]string{},
		members:   map[*ir.Member]string{},
		funcs:     map[any]string{},
		agents:    map[*ir.Tool]agentNames{},
		params:    map[any]*goStruct{},
		structs:   map[*ir.Type]*goStruct{},
		structsOf: map[any][]*goStruct{},
	}
	for _, pkg := range withImports(p.Package) {
		(&namer{api: a, pkg: pkg, taken: goname.Set{}}).namePackage()
	}
	a.nameMethods(p)
	return a
}

// namer names one package. Those that come first keep the plain name where derived names meet.
type namer struct {
	*api
	pkg   *ir.Package
	taken goname.Set
}

// owner is the declaration whose types are being named.
type owner struct {
	decl     any
	span     grammar.Span
	byCaller bool
}

func (n *namer) namePackage() {
	n.nameTypes()
	for _, tree := range n.pkg.Trees {
		n.funcs[tree] = n.taken.Claim("Start" + goname.Join(tree.Name))
		n.nameParams(owner{tree, tree.Span, true}, tree.Name, tree.Params, "tree")
	}
	for _, prompt := range n.pkg.Prompts {
		n.funcs[prompt] = n.taken.Claim("Render" + goname.Join(prompt.Name))
		n.nameParams(owner{prompt, prompt.Span, true}, prompt.Name, prompt.Params, "prompt")
	}
	handled := withHandlers(n.pkg.Tools)
	for _, tool := range handled {
		o, name := owner{decl: tool, span: tool.Span}, goname.Exported(tool.Name)
		n.params[tool] = n.addStruct(o, tool.Params, n.taken.Claim(name+"Input"), "holds the arguments of "+tool.Name)
		if tool.Result != nil {
			n.nameInline(o, tool.Result, name+"Result", "the result of "+tool.Name)
		}
	}
	if len(handled) > maxComparableTools {
		for _, tool := range handled {
			for _, s := range n.structsOf[tool] {
				s.incomparable = true
			}
		}
	}
	n.nameAgents()
	for _, decl := range n.pkg.Types {
		n.nameParts(decl)
	}
}

// Go compiles an == function for every comparable struct, which is a third of the memory that building a large
// catalog takes. Past this many tools, their structs do without.
const maxComparableTools = 2000

// nameTypes gives declared types their own names, except for the few that every package needs for itself.
func (n *namer) nameTypes() {
	n.taken.Reserve("Backends", "Handlers", "Program", "Resume", "Sources", "Start", "TypesDigest")
	written := n.scope("type")
	var displaced []*ir.TypeDecl
	for _, decl := range n.pkg.Types {
		if name := written.add(decl.Name, decl.Span); n.taken[name] == 0 {
			n.types[decl] = n.taken.Claim(name)
		} else {
			displaced = append(displaced, decl)
		}
	}
	for _, decl := range displaced {
		n.types[decl] = n.taken.Claim(goname.Exported(decl.Name) + "Type")
	}
}

func (n *namer) nameParams(o owner, name string, params *ir.Type, kind string) {
	if len(params.Fields) > 0 {
		goName := n.taken.Claim(goname.Exported(name) + "Params")
		n.params[o.decl] = n.addStruct(o, params, goName, "holds the parameters of the "+kind+" "+name)
	}
}

// nameParts names what a declared type holds. The name of a type that may be null stands for the rest of it.
func (n *namer) nameParts(decl *ir.TypeDecl) {
	o, name := owner{decl: decl, span: decl.Span}, n.types[decl]
	switch t := withoutNull(decl.Type); {
	case t.Kind == ir.Enum:
		written := n.scope("member")
		for _, member := range t.Members {
			written.add(member.Name, member.Span)
			n.members[member] = n.taken.Claim(name + goname.Join(member.Name))
		}
	case needsStruct(t):
		n.addStruct(o, t, name, "")
	default:
		n.nameInline(o, t, name, name)
	}
}

// nameInline names the struct, if any, that a type written in place needs. What describes that place.
func (n *namer) nameInline(o owner, t *ir.Type, name, what string) {
	t = withoutNull(t)
	switch {
	case t.Kind == ir.List:
		n.nameInline(o, t.Elem, name+"Item", "an item of "+what)
	case t.Kind == ir.Map:
		n.nameInline(o, t.Elem, name+"Value", "a value of "+what)
	case needsStruct(t) && n.structs[t] == nil:
		n.addStruct(o, t, n.taken.Claim(name), "is "+what)
	}
}

func (n *namer) addStruct(o owner, t *ir.Type, name, role string) *goStruct {
	s := &goStruct{pkg: n.pkg, span: o.span, name: name, role: role, of: t, byCaller: o.byCaller}
	n.structs[t] = s
	n.structsOf[o.decl] = append(n.structsOf[o.decl], s)

	fields := goname.Set{}
	if needsJSONMethods(t) {
		fields.Reserve("MarshalJSON", "UnmarshalJSON")
	}
	add := func(field string, t *ir.Type) {
		field = fields.Claim(field)
		s.fields = append(s.fields, field)
		n.nameInline(o, t, name+field, "the type of "+name+"."+field)
	}
	written := n.scope("field")
	for _, field := range t.Fields {
		add(written.add(field.Name, field.Span), field.Type)
	}
	for _, variant := range valueVariants(t) {
		add(variantName(variant), variant)
	}
	if t.Open {
		s.extra = fields.Claim("Extra")
	}
	return s
}

// variantName names a variant by what tells it from the others.
func variantName(t *ir.Type) string {
	switch t.Kind {
	case ir.Named:
		return goname.Exported(t.Decl.Name)
	case ir.List:
		return variantName(t.Elem) + "List"
	case ir.Map:
		return variantName(t.Elem) + "Map"
	case ir.Literal:
		if t.Value.Kind() == jsonv.NumberKind {
			return "Number" + goname.Join(string(t.Value))
		}
		return goname.Exported(t.Value.Plain())
	case ir.Record:
		for _, field := range t.Fields {
			if field.Type.Kind == ir.Literal && field.Type.Value.Kind() == jsonv.StringKind {
				return variantName(field.Type)
			}
		}
		return "Record"
	case ir.Union:
		return "Choice"
	default:
		return goname.Exported((&ir.Type{Kind: t.Kind}).String())
	}
}

// nameMethods names the methods of Handlers. An imported tool keeps its name if it can, so that the type which
// handles its own package can be embedded.
func (a *api) nameMethods(p *compiler.Program) {
	methods := goname.Set{}
	written := a.scope("tool")
	for _, tool := range withHandlers(p.Tools) {
		name := goname.Exported(tool.Name)
		if tool.Package == p.Package {
			written.add(tool.Name, tool.Span)
		} else if methods[name] != 0 {
			name = goname.Exported(tool.Package.Name) + name
		}
		switch name {
		case "GobDecode", "GobEncode", "MarshalJSON", "MarshalXML", "ReadByte", "ReadRune",
			"UnmarshalJSON", "UnmarshalXML", "UnreadByte", "UnreadRune", "WriteByte":
			// Go vet insists on the standard signatures for these.
			name += "Tool"
		}
		a.funcs[tool] = methods.Claim(name)
	}
}

// scope finds the names that the user wrote and that would be one name in Go.
type scope struct {
	kind     string
	first    map[string]writtenName
	mistakes *diag.List
}

type writtenName struct {
	name string
	span grammar.Span
}

func (a *api) scope(kind string) scope { return scope{kind, map[string]writtenName{}, &a.mistakes} }

// add returns the Go name.
func (s scope) add(name string, span grammar.Span) string {
	goName := goname.Exported(name)
	if first, taken := s.first[goName]; taken {
		d := s.mistakes.Errorf(diag.GoNameCollision, span, "%ss %s and %s are both %s in Go", s.kind, first.name, name, goName).
			Notef(first.span, "%s is declared here", first.name)
		if s.kind == "type" {
			d.Helpf("rename one of them")
		} else {
			d.Helpf("rename one of them; @name(%q) keeps the name that models see", name)
		}
		return goName
	}
	s.first[goName] = writtenName{name, span}
	return goName
}
