package agent

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/dendronc/dendron/internal/sibling"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/model"
	"github.com/dendronc/dendron/runtime/table"
)

// This file decides what a model is shown. None of it bears on what the walk lets through.

// maxDeclaredBytes keeps a few tools with very large definitions out of the fixed mode.
const maxDeclaredBytes = 32 << 10

// chooseMode picks the mode of a new run. A resumed one keeps its own, as its history depends on it.
func (l *loop) chooseMode() (err error) {
	l.Mode = cmp.Or(l.Mode, l.shared.mode, l.agent.Limits.Mode)
	if l.Mode == "" {
		l.Mode = l.defaultMode().String()
	}
	l.mode, err = runtime.ParseMode(l.Mode)
	if err != nil {
		return err
	}
	if without := l.findModel(func(info model.Info) bool { return !info.AddsTools }); l.mode == runtime.Native && without != nil {
		name := without.info.Name
		if len(l.Messages) == 0 {
			l.Mode = ""
		}
		return fmt.Errorf("the mode is native, and the model %s cannot be given tools during a conversation", name)
	}
	l.guide = runtime.Guide{Walk: l.walk, Mode: l.mode, Told: l.Told, Embed: l.shared.embed}
	if l.mode == runtime.Native {
		l.guide.Mode = runtime.Fixed // not every provider can take a tool away again, so the offer is put in words too
	}
	return nil
}

func (l *loop) defaultMode() runtime.Mode {
	switch {
	case l.canDeclareAll():
		return runtime.Fixed
	case sibling.Runtime.Discovers(l.tree):
		// Each search would add whole definitions for good, where proxy gives a line for each.
	case len(l.walk.Offered()) <= sibling.MaxDeclaredTools && l.findModel(func(info model.Info) bool { return !info.AddsTools }) == nil:
		return runtime.Native
	}
	return runtime.Proxy
}

// canDeclareAll reports whether the tree's tools are few and small. It counts first, so as not to print a large catalog.
func (l *loop) canDeclareAll() bool {
	if len(slices.Collect(l.tree.Tools())) > sibling.MaxDeclaredTools {
		return false
	}
	definitions, size := l.tree.Definitions(runtime.Fixed, l.candidates[0].info.Provider), 0
	for _, definition := range definitions {
		size += len(definition)
	}
	return len(definitions) <= sibling.MaxDeclaredTools && size <= maxDeclaredBytes
}

func (l *loop) hasTools() bool {
	for range l.tree.Tools() {
		return true
	}
	return false
}

// describeChanges adds to the next message what has changed in the walk.
func (l *loop) describeChanges() error {
	next, err := l.guide.Next(l.lastErr)
	if err != nil {
		return err
	}
	if !l.hasTools() {
		next.Offer = ""
	}
	l.tell(next.String())
	if l.mode != runtime.Native {
		return nil
	}
	offered := l.offeredNames(l.candidates[0].info.Provider)
	if l.findModel(func(info model.Info) bool { return !info.RemovesTools }) == nil {
		l.InView = slices.DeleteFunc(l.InView, func(name string) bool {
			gone := !slices.Contains(offered, name)
			if gone {
				l.Next.Removed = append(l.Next.Removed, name)
			}
			return gone
		})
	}
	for _, name := range offered {
		if !slices.Contains(l.InView, name) {
			l.InView, l.Next.Added = append(l.InView, name), append(l.Next.Added, name)
		}
	}
	return nil
}

func (l *loop) offeredNames(provider runtime.Provider) []string {
	offered := l.walk.Offered()
	names := make([]string, len(offered), len(offered)+3)
	for i, tool := range offered {
		names[i] = tool.Name()
		if tool.Alias() != names[i] {
			names[i] = nameIn(tool.Definition(provider), provider)
		}
	}
	return names
}

// nameIn returns the name that a definition gives its tool, which is an alias only where the provider needs one.
func nameIn(definition runtime.Definition, provider runtime.Provider) string {
	value := jsonv.Value(definition)
	if provider == runtime.OpenAIChat {
		value = value[len(`{"type":"function","function":`) : len(value)-1]
	}
	return value.Field("name").Text()
}

// declare returns the tools of a request.
func (l *loop) declare(provider runtime.Provider) []model.Tool {
	program := l.shared.program
	var definitions []runtime.Definition
	if l.hasTools() {
		definitions = l.guide.Definitions(provider)
	}
	tools := make([]model.Tool, 0, len(definitions)+2)
	for _, definition := range definitions {
		tool := model.Tool{Name: nameIn(definition, provider), Definition: definition}
		if l.mode == runtime.Native {
			_, meta := program.Meta(tool.Name)
			tool.Deferred = !meta
		}
		tools = append(tools, tool)
	}
	for _, builtin := range [...]*table.Builtin{l.agent.Finish, l.agent.Ask} {
		if builtin != nil {
			tools = append(tools, model.Tool{Name: builtin.Name, Definition: sibling.Runtime.BuiltinDefinition(program, builtin, provider)})
		}
	}
	if len(tools) > 0 && tools[len(tools)-1].Deferred { // providers want one that is not
		tools = append(tools, model.Tool{Name: program.MetaName(runtime.DescribeTool), Definition: program.MetaDefinition(runtime.DescribeTool, provider)})
	}
	return tools
}

// request brings a model's request up to date. Its cost does not depend on the length of the history.
func (l *loop) request(s *candidate, messages []model.Message) *model.Request {
	r, limits := &s.request, &l.agent.Limits
	if r.Messages == nil || l.mode == runtime.Swap {
		r.Tools = l.declare(s.info.Provider)
	}
	if r.Messages == nil && limits.Options != "" {
		if fields := jsonv.Value(limits.Options).Field(s.info.Provider.String()); !fields.IsNull() {
			r.Fields = string(fields)
		}
	}
	r.System, r.Messages, r.MaxTokens, r.Force, r.Allowed = l.System, slices.Clip(messages), limits.MaxTokens, "", nil
	if limits.HasTemperature {
		r.Temperature = new(limits.Temperature)
	}
	// An agent of one turn has no steps to use up, but in a conversation it may still speak.
	last := l.Steps >= limits.MaxSteps && (limits.MaxSteps > 0 || !l.Talks)
	switch {
	case last && s.info.ForcedChoice && l.agent.Finish != nil:
		r.Force = l.agent.Finish.Name
	case l.mode == runtime.Fixed && s.info.AllowList:
		r.Allowed = l.allowed(r.Tools, s.info.Provider)
	}
	return r
}

func (l *loop) allowed(declared []model.Tool, provider runtime.Provider) []string {
	names := l.offeredNames(provider)
	// The tree's own tools come first.
	for _, tool := range declared[max(len(declared)-3, 0):] {
		if _, own := l.shared.program.Tool(tool.Name); !own && (!l.isFinish(tool.Name) || l.walk.MayFinish()) {
			names = append(names, tool.Name)
		}
	}
	if len(names) == 0 || len(names) == len(declared) {
		return nil
	}
	return names
}
