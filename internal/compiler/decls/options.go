package decls

import (
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/modelfields"
	"github.com/dendronc/dendron/internal/nearmiss"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// checkAgentOptions checks an agent's options lines, once its models are known, and gathers them in one object.
func (s *Scope) checkAgentOptions(a agent) {
	var all []jsonv.Member
	given, providers := map[string]grammar.Span{}, modelfields.Providers()
	for _, item := range a.syntax.Items {
		if item.Options == nil {
			continue
		}
		provider, fields := item.Options.Provider, item.Options.Fields
		value, isValue := s.Literal(fields, nil)
		first, twice := given[provider.Text]
		given[provider.Text] = provider.Span
		switch {
		case providers[provider.Text] == nil:
			s.diags.Errorf(diag.BadAgentOption, provider.Span, "there is no provider %q", provider.Text).
				Helpf("write one of %s", strings.Join(slices.Sorted(maps.Keys(providers)), ", "))
		case twice:
			s.diags.Errorf(diag.AgentConflict, provider.Span, "%s already has options for %s", a.Name, provider.Text).Notef(first, "given here")
		case a.Agent.Models != nil && !mayUseProvider(a.Agent.Models, provider.Text):
			s.diags.Errorf(diag.BadAgentOption, provider.Span, "no model of %s begins with %q", a.Name, provider.Text+"/")
		case !isValue:
		case fields.Object == nil:
			s.diags.Errorf(diag.BadAgentOption, fields.Span, "options are an object").Helpf("write them as {name: value}")
		default:
			s.checkRequestFields(provider.Text, fields.Object, value)
			all = append(all, jsonv.Member{Key: provider.Text, Value: value})
		}
	}
	if all != nil {
		a.Agent.Limits.Options = string(jsonv.Object(all...))
	}
}

func mayUseProvider(models []table.Setting, provider string) bool {
	return slices.ContainsFunc(models, func(name table.Setting) bool {
		prefix, _, hasPrefix := strings.Cut(name[0].Text, "/")
		return name[0].Env != "" || !hasPrefix || prefix == provider
	})
}

// checkRequestFields checks the fields at the top of a request.
func (s *Scope) checkRequestFields(provider string, object *grammar.Object, value jsonv.Value) {
	providers := modelfields.Providers()
	known := providers[provider]
	for _, member := range object.Members {
		name := member.Key.Text
		isKnownElsewhere := slices.ContainsFunc(slices.Collect(maps.Values(providers)), func(other modelfields.Fields) bool { return other[name] != nil })
		switch {
		case modelfields.IsReserved(name) || modelfields.IsDeclared(name):
			s.diags.Errorf(diag.BadAgentOption, member.Key.Span, "%s cannot be an option", name).
				Helpf("the model, prompts and tools come from the agent's other clauses")
		case known[name] == nil && isKnownElsewhere && provider != "openai-chat": // whose servers borrow from every API
			s.diags.Warnf(diag.DoubtfulAgentOption, member.Key.Span, "%s is a field of another provider's API", name).
				Helpf("%s has %s", provider, strings.Join(slices.Sorted(maps.Keys(known)), ", "))
		default:
			s.checkOption(known, member, value.Field(name))
		}
	}
}

// checkOption only warns of names and words, since providers add to both, and says nothing of a name that is like no other.
func (s *Scope) checkOption(known modelfields.Fields, member *grammar.Member, value jsonv.Value) {
	name, span := member.Key.Text, member.Value.Span
	switch field := known[name]; {
	case field == nil:
		if meant, isNear := nearmiss.Nearest(name, slices.Values(slices.Sorted(maps.Keys(known)))); isNear {
			s.diags.Warnf(diag.DoubtfulAgentOption, member.Key.Span, "%s is not a known option", name).Helpf("did you mean %s?", meant)
		}
	case value.IsNull():
	case value.Kind() != field.Kind:
		s.diags.Errorf(diag.BadAgentOption, span, "%s takes %s", name, field)
	case field.Words != nil && !slices.Contains(field.Words, value.Text()):
		s.diags.Warnf(diag.DoubtfulAgentOption, span, "%s is not known to take %s", name, value).Helpf("it takes %s", field)
	case member.Value.Object != nil:
		for _, inner := range member.Value.Object.Members {
			s.checkOption(field.Fields, inner, value.Field(inner.Key.Text))
		}
	}
}
