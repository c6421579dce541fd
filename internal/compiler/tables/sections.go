package tables

import (
	"slices"
	"sync"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/compiler/schema"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// Attach gives the program its sections, each built on first use, so that a command pays only for what it reads.
func (t *Tables) Attach(search func() string) {
	shown := sync.OnceValue(func() [][]ir.Shown {
		sets := [][]ir.Shown{t.Shown(nil)}
		for _, tree := range t.Trees {
			sets = append(sets, t.Shown(tree))
		}
		return sets
	})
	sections := &lazySections{
		table.Names:  t.nameIndex,
		table.Tags:   func() string { return t.index(func(tool *ir.Tool) []string { return tool.Tags }) },
		table.Params: func() string { return t.index(paramNames) },
		table.Search: search,
	}
	for s := table.OpenAI; s < table.SectionCount; s++ {
		sections[s] = func() string {
			all := lists.FlatMap(shown(), func(set []ir.Shown) []string { return schema.Definitions(s, set) })
			return string(table.PackStrings(append(all, t.builtinDefinitions(s, shown()[1:])...)))
		}
	}
	for s, build := range sections {
		sections[s] = sync.OnceValue(build)
	}
	t.Program.Sections = sections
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
