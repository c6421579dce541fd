package tables

import (
	"slices"
	"sync"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/toolschema"
	"github.com/dendronc/dendron/runtime/table"
)

// Most definitions are printed when the program first reads them. These limits say which are stored as finished text.
const (
	// All are, for every provider, if together they are smaller than the code that would print them.
	maxAllStored = 128 << 10
	// Otherwise only short ones for MCP are, since servers list those by the thousand as they start.
	maxOneStored = 2 << 10
)

// Attach gives the program its sections, each built on first use, so that a command pays only for what it reads.
func (t *Tables) Attach(search func() string) {
	defined := sync.OnceValues(t.defined)
	tools := sync.OnceValue(func() []toolschema.Tool {
		shown, follows := defined()
		return schema.Tools(shown, func(i int) int { return follows[i] })
	})
	views := func(view func(ir.Shown) string) string {
		shown, _ := defined()
		return packEach(shown, func(tool *ir.Shown) string { return view(*tool) })
	}
	sections := &lazySections{
		table.Names:      t.nameIndex,
		table.Tags:       func() string { return t.index(func(tool *ir.Tool) []string { return tool.Tags }) },
		table.Params:     func() string { return t.index(paramNames) },
		table.Search:     search,
		table.Signatures: func() string { return views(schema.Signature) },
		table.Summaries:  func() string { return views(schema.Summary) },
	}
	all := sync.OnceValue(func() []string { return allIfSmall(tools()) })
	for s := table.OpenAI; s <= table.MCP; s++ {
		sections[s] = func() string {
			switch {
			case all() != nil:
				return all()[s-table.OpenAI]
			case s == table.MCP:
				printer := toolschema.NewPrinter(toolschema.MCP)
				return packEach(tools(), func(tool *toolschema.Tool) string { return printer.DefineIfShort(tool, maxOneStored) })
			}
			return ""
		}
	}
	sections[table.Schemas] = func() string {
		if all() != nil {
			return ""
		}
		return toolschema.Pack(tools())
	}
	for s, build := range sections {
		sections[s] = sync.OnceValue(build)
	}
	t.Program.Printer = new(table.OnDemand)
	t.Program.Sections = sections
}

// defined returns all that has a definition, in the order of the sections, and for each the index of the one before it
// in its request, or -1. An agent's builtins come after the tools of its tree.
func (t *Tables) defined() (shown []ir.Shown, follows []int) {
	add := func(after int, tools ...ir.Shown) (last int) {
		for _, tool := range tools {
			shown, follows = append(shown, tool), append(follows, after)
			after = len(shown) - 1
		}
		return after
	}
	add(-1, t.Shown(nil)...)
	lastOf := make([]int, len(t.Trees))
	for i, tree := range t.Trees {
		lastOf[i] = add(-1, t.Shown(tree)...)
	}
	last := -1
	for _, b := range t.builtins {
		if b.first {
			last = lastOf[b.tree]
		}
		last = add(last, ir.Shown{Tool: b.tool, Params: b.tool.Params})
	}
	return shown, follows
}

// allIfSmall returns each provider's section with every definition in it, or nil if those come to more than maxAllStored.
func allIfSmall(tools []toolschema.Tool) (sections []string) {
	room := maxAllStored
	for api := range toolschema.MCP + 1 {
		printer, definitions := toolschema.NewPrinter(api), make([]string, len(tools))
		for i := range tools {
			definitions[i] = printer.DefineIfShort(&tools[i], room)
			if definitions[i] == "" {
				return nil
			}
			room -= len(definitions[i])
		}
		sections = append(sections, string(table.PackStrings(definitions)))
	}
	return sections
}

func packEach[T any](items []T, text func(*T) string) string {
	texts := make([]string, len(items))
	for i := range items {
		texts[i] = text(&items[i])
	}
	return string(table.PackStrings(texts))
}

type lazySections [table.SectionCount]func() string

func (l *lazySections) Section(s table.Section) string { return l[s]() }

// nameIndex lets what a model is shown win over another tool's name in source.
func (t *Tables) nameIndex() string {
	entries := make(map[string]table.Uint32s, len(t.Tools))
	for _, spelling := range []func(*ir.Tool) string{
		func(tool *ir.Tool) string { return tool.Outside },
		func(tool *ir.Tool) string { return tool.Alias },
		func(tool *ir.Tool) string { return tool.Name },
	} {
		for id, tool := range t.Tools {
			if name := spelling(tool); name != "" && entries[name] == "" {
				entries[name] = table.PackUint32s([]int32{int32(id)})
			}
		}
	}
	return string(table.PackIndex(entries))
}

func (t *Tables) index(keys func(*ir.Tool) []string) string {
	tools := map[string][]int32{}
	for id, tool := range t.Tools {
		for _, key := range keys(tool) {
			tools[key] = append(tools[key], int32(id))
		}
	}
	entries := make(map[string]table.Uint32s, len(tools))
	for key, ids := range tools {
		entries[key] = table.PackUint32s(slices.Compact(ids))
	}
	return string(table.PackIndex(entries))
}

func paramNames(tool *ir.Tool) (names []string) {
	for _, field := range tool.Params.Underlying().Fields {
		names = append(names, field.Outside, field.Name)
		if field.Alias != "" {
			names = append(names, field.Alias)
		}
	}
	return names
}
