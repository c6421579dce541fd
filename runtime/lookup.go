package runtime

import (
	"iter"
	"slices"

	"github.com/dendronc/dendron/internal/gate"
	"github.com/dendronc/dendron/runtime/table"
)

// Level is how much of a tool a view shows.
type Level uint8

// The levels of a view.
const (
	Signature Level = iota + 1 // one line of about 15 tokens
	Summary                    // one line of about 50 tokens, with types and every required parameter
	Schema                     // the whole definition, as MCP has it
)

func (l Level) section() table.Section {
	switch {
	case l <= Signature:
		return table.Signatures
	case l == Summary:
		return table.Summaries
	}
	return table.MCP
}

// View returns the tool at one level of detail, outside any tree.
func (t Tool) View(level Level) string { return t.program.textsIn(level.section()).At(int(t.id)) }

// AppendViews appends the view of every tool, in source order.
func (p *Program) AppendViews(views []string, level Level) []string {
	return p.textsIn(level.section()).AppendRange(views, 0, len(p.Tools))
}

// ToolByID finds a tool by what its ID method returns.
func (p *Program) ToolByID(id int) (Tool, bool) {
	if id < 0 || id >= len(p.Tools) {
		return Tool{}, false
	}
	return p.tool(int32(id)), true
}

// Tagged yields the tools that have a tag, in source order.
func (p *Program) Tagged(tag string) iter.Seq[Tool] { return p.each(p.listed(table.Tags, tag)) }

// Taking yields the tools that have a parameter, in source order.
func (p *Program) Taking(parameter string) iter.Seq[Tool] {
	return p.each(p.listed(table.Params, parameter))
}

func (p *Program) listed(index table.Section, key string) table.Uint32s {
	return table.Uint32s(table.Index(p.Sections.Section(index)).Lookup(key))
}

func (p *Program) each(ids table.Uint32s) iter.Seq[Tool] {
	return func(yield func(Tool) bool) {
		for rest := ids; len(rest) >= 4; rest = rest[4:] {
			if !yield(Tool{p, int32(rest.At(0))}) {
				return
			}
		}
	}
}

// Runnable yields the tools that need no argument but the inputs, in source order.
func (p *Program) Runnable(inputs ...string) iter.Seq[Tool] {
	return func(yield func(Tool) bool) {
		index := (*table.Program)(p).Inputs()
		var few [16]uint64
		given := gate.Bits(few[:])
		for _, name := range inputs {
			for _, number := range index.Numbers[name] {
				given.Add(number)
			}
		}
	tools:
		for id, required := range index.Required {
			for _, number := range required {
				if !given.Has(number) {
					continue tools
				}
			}
			if !yield(p.tool(int32(id))) {
				return
			}
		}
	}
}

func (t Tool) runsWith(inputs []string, pins []table.Pin) bool {
	fields := t.row().Fields()
	for i := range fields {
		f := &fields[i]
		given := !f.Required() || slices.Contains(inputs, f.Name) || f.Alias != "" && slices.Contains(inputs, f.Alias)
		if !given && !slices.ContainsFunc(pins, func(pin table.Pin) bool { return pin.Name == f.Name }) {
			return false
		}
	}
	return true
}
