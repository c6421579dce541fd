package decls

import (
	"maps"
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
)

// Tools returns the tools that a step or an extend names, and reports whether it had no mistake.
// Anything but a name picks from the package's own tools, and picks no agent or flow.
func (s *Scope) Tools(selector *grammar.Selector) (tools []*ir.Tool, ok bool) {
	tools, ok = s.picked(selector.Picks)
	left, exceptOK := s.picked(selector.Except)
	seen := lists.Set(left)
	return slices.DeleteFunc(tools, func(tool *ir.Tool) bool {
		repeated := seen[tool]
		seen[tool] = true
		return repeated || tool.Params.Kind == ir.Invalid
	}), ok && exceptOK
}

func (s *Scope) picked(picks []*grammar.Pick) (tools []*ir.Tool, ok bool) {
	ok = true
	for _, pick := range picks {
		var picked []*ir.Tool
		found := false
		switch {
		case pick.Label != nil:
			s.diags.Errorf(diag.MisplacedItem, pick.Label.Span, "a label can be named only in needs and assert")
		case pick.Tag != nil:
			picked = s.Tagged(pick.Tag)
		case pick.Name == nil:
			class := ir.Selector{All: pick.All}
			found = pick.All || s.AddTrait(&class, pick.Trait)
			picked = slices.DeleteFunc(slices.Clone(s.Package.Tools), func(tool *ir.Tool) bool { return tool.Composite() || !class.PicksTool(tool) })
		default:
			if tool := s.Tool(*pick.Name); tool != nil && tool.Params.Kind != ir.Invalid {
				picked = []*ir.Tool{tool}
			}
		}
		ok = ok && (found || picked != nil)
		tools = append(tools, picked...)
	}
	return tools, ok
}

// AddTrait has a selector pick the tools with a trait too. It reports whether it had no mistake.
func (s *Scope) AddTrait(selector *ir.Selector, trait *grammar.Trait) bool {
	selector.ReadOnly = selector.ReadOnly || trait.Readonly
	selector.Destructive = selector.Destructive || trait.Destructive
	if trait.Via == nil {
		return true
	}
	backend := s.server(*trait.Via)
	if backend != nil {
		selector.Via = append(selector.Via, &backend.Backend)
	}
	return backend != nil
}

// Tagged returns the package's tools that have a tag, other than agents and flows. It reports a tag that none has.
func (s *Scope) Tagged(tag *grammar.Tag) []*ir.Tool {
	if s.tagged == nil {
		s.tagged = map[string][]*ir.Tool{}
		for _, tool := range s.Package.Tools {
			if tool.Composite() {
				continue
			}
			for _, tag := range tool.Tags {
				s.tagged[tag] = append(s.tagged[tag], tool)
			}
		}
	}
	tools := s.tagged[tag.Text]
	if tools == nil && !s.partial {
		s.diags.Errorf(diag.UnknownTag, tag.Span, "no tool of this package has the tag %q", tag.Text).Suggest(tag.Text, maps.Keys(s.tagged))
	}
	return tools
}
