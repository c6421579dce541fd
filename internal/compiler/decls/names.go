package decls

import (
	"iter"
	"maps"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// namespace holds one kind of declaration.
type namespace[T any] struct {
	byName map[string]declared[T]
	all    []T // in source order, with those whose name was taken
}

type declared[T any] struct {
	value T
	span  grammar.Span
}

// add reports whether the name was free.
func (n *namespace[T]) add(s *Scope, kind string, name grammar.Name, value T) bool {
	n.all = append(n.all, value)
	if name.Text == "" { // lost to a syntax error
		return false
	}
	if first, taken := n.byName[name.Text]; taken {
		s.redeclared(kind, name, first.span)
		return false
	}
	if n.byName == nil {
		n.byName = map[string]declared[T]{}
	}
	n.byName[name.Text] = declared[T]{value, name.Span}
	return true
}

func (n *namespace[T]) names(yield func(string) bool) { maps.Keys(n.byName)(yield) }

func (s *Scope) redeclared(kind string, name grammar.Name, first grammar.Span) *diag.Diagnostic {
	return s.diags.Errorf(diag.Redeclared, name.Span, "%s %q is declared twice", kind, name.Text).Notef(first, "first declared here")
}

// Tool returns the tool that ref names, here or in an import. If there is none it reports that and returns nil.
func (s *Scope) Tool(ref grammar.Ref) *ir.Tool {
	if t := s.tool(ref); t != nil {
		return &t.Tool
	}
	return nil
}

func (s *Scope) tool(ref grammar.Ref) *tool {
	t, _ := resolve(s, ref, "tool", diag.UnknownTool, func(in *Scope) *namespace[*tool] { return &in.tools })
	return t
}

func (s *Scope) server(ref grammar.Ref) *server {
	found, _ := resolve(s, ref, "server or api", diag.UnknownServer, func(in *Scope) *namespace[*server] { return &in.servers })
	return found
}

// Prompt returns the prompt that ref names, here or in an import. If there is none it reports that and returns nil.
func (s *Scope) Prompt(ref grammar.Ref) *ir.Prompt {
	if p, _ := resolve(s, ref, "prompt", diag.UnknownPrompt, func(in *Scope) *namespace[*prompt] { return &in.prompts }); p != nil {
		return &p.Prompt
	}
	return nil
}

// FindTool returns this package's tool of that name in source, or nil. It reports nothing.
func (s *Scope) FindTool(name string) *ir.Tool {
	if t := s.tools.byName[name].value; t != nil {
		return &t.Tool
	}
	return nil
}

// ToolNames yields the names of this package's tools, in no order.
func (s *Scope) ToolNames() iter.Seq[string] { return maps.Keys(s.tools.byName) }

// Import returns the scope of an import, and reports nothing. It is nil with ok true for one that failed to load.
func (s *Scope) Import(name string) (imported *Scope, ok bool) {
	found, ok := s.imports.byName[name]
	return found.value, ok
}

// Owner returns the scope that ref points into, and the name there. It is nil after a mistake, which it reports.
func (s *Scope) Owner(ref grammar.Ref) (*Scope, grammar.Name) {
	first, last := ref.Parts[0], ref.Parts[len(ref.Parts)-1]
	if len(ref.Parts) == 1 {
		return s, last
	}
	imported, ok := s.Import(first.Text)
	switch {
	case !ok && s.partial:
	case !ok && first.Text == s.Package.Name:
		s.diags.Errorf(diag.UnknownPackage, ref.Span, "%s is this package, so its names need no prefix", first.Text).Replace(ref.String(), last.Text)
	case !ok:
		s.diags.Errorf(diag.UnknownPackage, first.Span, "unknown package %q", first.Text).
			Helpf(`import its folder, as in: import "../%s"`, first.Text).
			Suggest(first.Text, maps.Keys(s.imports.byName))
	case len(ref.Parts) > 2:
		s.diags.Errorf(diag.UnknownPackage, ref.Span, "%s has too many parts; a name is NAME or PACKAGE.NAME", ref)
		return nil, last
	}
	return imported, last
}

// resolve finds a name in one namespace. If it is unknown there, resolve returns the diagnostic that says so.
func resolve[T any](s *Scope, ref grammar.Ref, kind string, code diag.Code, names func(*Scope) *namespace[*T]) (*T, *diag.Diagnostic) {
	owner, name := s.Owner(ref)
	if owner == nil {
		return nil, nil
	}
	known := names(owner).byName
	if found, ok := known[name.Text]; ok || owner.partial {
		s.Package.Uses.Add(name.Span, found.span, nil)
		return found.value, nil
	}
	d := s.diags.Errorf(code, name.Span, "unknown %s %q", kind, ref.String()).Suggest(name.Text, maps.Keys(known))
	if other := owner.kindOf(name.Text); other != "" {
		d.Notef(grammar.Span{}, "%s is %s", ref, other)
		if kind == "tool" && other == "a tree" {
			d.Helpf("to walk it from another tree, write `-> tree %s`", ref)
		}
	}
	if owner == s {
		var qualified []string
		for prefix, imported := range s.imports.byName {
			if imported.value != nil && names(imported.value).byName[name.Text].value != nil {
				qualified = append(qualified, prefix+"."+name.Text)
			}
		}
		if len(qualified) == 1 {
			d.Replace(name.Text, qualified[0])
		}
	}
	return nil, d
}

func (s *Scope) kindOf(name string) string {
	switch {
	case s.types.byName[name].value != nil:
		return "a type"
	case s.tools.byName[name].value != nil:
		return "a tool"
	case s.prompts.byName[name].value != nil:
		return "a prompt"
	case s.servers.byName[name].value != nil:
		return "a server or an api"
	case s.functions.byName[name].value != nil:
		return "a function"
	case s.byOutside[name] != nil:
		return "the outside name of the tool " + s.byOutside[name].Name
	}
	return s.others[name]
}

// siblings finds the fields or members of one declaration that share a name, in source or outside it.
type siblings struct {
	names, outside map[string]grammar.Span
}

func (sib siblings) add(s *Scope, kind string, name grammar.Name, outside string) bool {
	if first, taken := sib.names[name.Text]; taken {
		s.redeclared(kind, name, first)
		return false
	}
	if first, taken := sib.outside[outside]; taken {
		s.redeclared("the outside name", grammar.Name{Text: outside, Span: name.Span}, first)
		return false
	}
	sib.names[name.Text], sib.outside[outside] = name.Span, name.Span
	return true
}
