package importer

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/dendronc/dendron/compiler/importer/internal/document"
	"github.com/dendronc/dendron/compiler/importer/internal/naming"
	"github.com/dendronc/dendron/compiler/importer/internal/typer"
	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/compiler/decls"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/texts"
	"github.com/dendronc/dendron/runtime/table"
)

// maxOverLimit is how many tools may run into a limit before the document is refused, as each costs time.
const maxOverLimit = 10

// catalog is what a reader has found.
type catalog struct {
	Options
	typer    *typer.Typer
	files    *document.Files
	picker   *picker
	tools    []*ir.Tool // with outside names only, until they are printed
	backends []*table.Backend
	// more gives further declarations, once the tools have their names. It claims its own from names.
	more func(names naming.Set) []*grammar.Decl

	unannotated []*ir.Tool // MCP tools that say nothing of their effects

	flow string // the name of the flow among those, if there is one

	ordinals []int         // of each tool among all that were read, skipped or not
	faults   map[int]fault // by ordinal: what the compiler refused at an earlier attempt

	subject   string // the tool being read, whose name starts each note
	notes     []string
	noted     map[string]bool
	ignored   map[string]bool
	skipped   int
	overLimit int
	err       error
}

func newCatalog(options Options, faults map[int]fault) *catalog {
	c := &catalog{Options: options, picker: newPicker(options), faults: faults, noted: map[string]bool{}, ignored: map[string]bool{}}
	c.typer = &typer.Typer{Closed: options.Closed, Note: c.note, Ignored: c.ignore}
	return c
}

// note tells the user of something that was not carried over as it stood.
func (c *catalog) note(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if c.subject != "" {
		text = c.subject + ": " + text
	}
	c.noteForAll("%s", text)
}

// noteForAll is note for something that many tools may share. It names none of them.
func (c *catalog) noteForAll(format string, args ...any) {
	text := fmt.Sprintf(format, args...)
	if !c.noted[text] {
		c.noted[text], c.notes = true, append(c.notes, texts.Printable(text))
	}
}

// ignore records a key that has no place in the language and no bearing on calls. They share one note.
func (c *catalog) ignore(key string) { c.ignored[key] = true }

func (c *catalog) allNotes() []string {
	if len(c.ignored) == 0 {
		return c.notes
	}
	keys := strings.Join(slices.Sorted(maps.Keys(c.ignored)), ", ")
	return append(c.notes, "left out, with no effect on which calls are accepted: "+texts.Printable(keys))
}

// add runs read for one tool, and returns nil if that fails: one bad tool does not lose the others.
func (c *catalog) add(subject string, read func() (*ir.Tool, error)) *ir.Tool {
	if c.err != nil {
		return nil
	}
	c.subject = subject
	defer func() { c.subject = "" }()
	tool, err := read()
	ordinal := len(c.tools) + c.skipped
	if fault, ok := c.faults[ordinal]; ok && err == nil {
		if fault.inResult {
			tool.Result, tool.Loose = nil, false
			c.note("its result is left as text: %s", fault.message)
		} else {
			err = errors.New(fault.message)
		}
	}
	if err == nil {
		c.tools, c.ordinals = append(c.tools, tool), append(c.ordinals, ordinal)
		return tool
	}
	c.skipped++
	c.note("not imported: %v", err)
	if errors.Is(err, typer.ErrLimit) {
		c.overLimit++
		if c.overLimit > maxOverLimit {
			c.err = fmt.Errorf("more than %d tools are too large; for one, %s: %w", maxOverLimit, texts.Printable(subject), err)
		}
	}
	return nil
}

// nameTools gives each tool an identifier, and an outside name that no other tool of the package has.
// A tool that an earlier import renamed keeps that name, since trees and rules go by it.
func (c *catalog) nameTools(near *neighbours, earlier map[string]string) {
	own := map[string]bool{}
	for _, tool := range c.tools {
		own[tool.Outside] = true
	}
	used, renamed := map[string]bool{}, naming.Set{}
	for _, tool := range c.tools {
		if kept := earlier[tool.Outside]; kept != "" && tool.Via != nil && tool.Via.Method == "" && !own[kept] && !used[kept] && !near.outside[kept] {
			tool.Via.Remote, tool.Outside = tool.Outside, kept
		} else if was := tool.Outside; used[was] || near.outside[was] {
			base := was
			if near.outside[was] {
				base = c.Name + "_" + was
			}
			for own[tool.Outside] || near.outside[tool.Outside] || used[tool.Outside] {
				tool.Outside = renamed.Claim(base)
			}
			if tool.Via != nil && tool.Via.Method == "" {
				tool.Via.Remote = was
			}
			c.note("%s: another tool has this name, so this one is imported as %s", was, tool.Outside)
		}
		used[tool.Outside] = true
	}
	for i, name := range near.names.ClaimAll(len(c.tools), func(i int) string { return c.tools[i].Outside }, "tool") {
		if grammar.IsReservedTool(name) {
			name = near.names.Claim(name + "_tool")
		}
		c.tools[i].Name = name
	}
}

// seemsChecked includes a format such as dateTime, of which @format would warn in a file that nobody may edit.
func seemsChecked(format string) bool {
	_, isSlip := decls.MeantFormat(format)
	return isSlip || check.ChecksFormat(format)
}

// spareWriteOnly makes optional what a reply leaves out, in each type that a result uses.
func (c *catalog) spareWriteOnly() {
	seen := map[*ir.TypeDecl]bool{}
	for _, tool := range c.tools {
		naming.Walk(tool.Result, seen, func(t *ir.Type) {
			for _, field := range t.Fields {
				field.Optional = field.Optional || c.typer.WriteOnly[field]
			}
		})
	}
}

// relax makes the tools forgiving of what their descriptions get wrong. A format is only a
// hint, since APIs spell dates and addresses in their own ways, unless it guards an argument of a Go handler, which
// has no server behind it to check that. A type that no argument uses loses what would only be noise.
func (c *catalog) relax() {
	seen, inArguments := map[*ir.TypeDecl]bool{}, map[*ir.Type]bool{}
	for _, tool := range c.tools {
		naming.Walk(tool.Params, seen, func(t *ir.Type) {
			inArguments[t] = true
			t.Limits.FormatIsHint = tool.Via != nil && seemsChecked(t.Limits.Format)
		})
	}
	for _, tool := range c.tools {
		naming.Walk(tool.Result, seen, func(t *ir.Type) {
			if inArguments[t] {
				return
			}
			for keyword := range t.Limits.Schema.Members() {
				if keyword != "$defs" {
					c.ignore(keyword + " in a result")
				}
			}
			t.Open, t.Extensible, t.Limits.Schema = false, false, ""
			t.Limits.FormatIsHint = seemsChecked(t.Limits.Format)
		})
	}
}
