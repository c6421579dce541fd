package learn

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"sort"
	"strings"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/runtime"
	"github.com/dendronc/dendron/runtime/table"
)

// version is one state, compiled. It never changes once it is in force.
type version struct {
	state *state
	funcs map[string]Func
	*built
}

// built is what versions share if they differ only in their counts.
type built struct {
	key      string // the entries that it was built from
	compiled *compiler.Program
	program  *runtime.Program
	active   []*record // in force, in the order of the added file
	starts   []int     // where each begins in that file
	merged   map[string]bool
	problems map[string]error // by id

	// The ids of the entries that get the credit for a branch that holds, or for a call.
	branches map[*table.Branch]string
	steps    map[string][]string // by stepKey
	tools    map[string]string   // by outside name
	leads    map[string][]string // the other way: the stepKeys that each branch leads to directly
}

// build compiles as many of a draft's entries as fit.
func (l *Learner) build(d *draft) *version {
	var key strings.Builder
	for _, r := range d.state.Entries {
		fmt.Fprintln(&key, r.ID, r.Kind, r.ByModel, r.Source, r.Code)
	}
	last := l.current.Load().built
	if last != nil && last.key == key.String() && !d.newFuncs {
		return &version{d.state, d.funcs, last}
	}
	b := &built{key: key.String(), merged: map[string]bool{}, problems: map[string]error{}}
	var candidates []*record
	for _, r := range d.state.Entries {
		if r.item != nil && l.own.has(r) {
			b.merged[r.ID] = true
		} else if err := l.vet(r, d.funcs); err != nil {
			b.problems[r.ID] = err
		} else {
			candidates = append(candidates, r)
		}
	}
	// Leaving out a proposal that gets round a guard can change what else fits, so this repeats until none is left.
	for settled := false; !settled; {
		b.compiled, b.active, b.starts = nil, nil, nil
		l.fit(b, candidates, d.required)
		if b.compiled == nil && len(d.funcs) > len(l.config.Funcs) && len(b.merged) > 0 {
			b.compiled, _ = l.base.Extend("") // the base is in use, so it cannot be linked again
		}
		if b.compiled == nil {
			b.compiled = l.base
		}
		weakening := l.weakening(b)
		settled = len(weakening) == 0 || weakening[d.required] != nil
		candidates = slices.DeleteFunc(candidates, func(r *record) bool { return weakening[r.ID] != nil })
		for _, r := range candidates {
			if !settled {
				delete(b.problems, r.ID)
			}
		}
		maps.Copy(b.problems, weakening)
	}
	b.program = l.original
	if b.compiled != l.base {
		b.program = l.link(b.compiled, l.withCode(d.funcs, b.active))
	}
	b.index()
	return &version{d.state, d.funcs, b}
}

// vet finds what is wrong with an entry that the compiler would not.
func (l *Learner) vet(r *record, funcs map[string]Func) error {
	switch {
	case r.broken != nil:
		return r.broken
	case r.ByModel && r.Kind != BranchKind:
		return errors.New("a model may propose only branches")
	case r.ByModel:
		return l.vetProposal(r.item)
	case r.Code != Code{} && l.config.Interpret == nil:
		return fmt.Errorf("this run cannot run the code of %s; set Config.Interpret", r.item.tool)
	case r.Code != Code{}:
		_, err := l.config.Interpret(r.Code)
		return err
	case r.Kind == ToolKind && funcs[r.item.tool] == nil:
		return fmt.Errorf("this run has no code for %s; give it in Config.Funcs", r.item.tool)
	}
	return nil
}

// withCode adds the functions of the tools that have code of their own.
func (l *Learner) withCode(funcs map[string]Func, active []*record) map[string]Func {
	all := map[string]Func{}
	maps.Copy(all, funcs)
	for _, r := range active {
		if r.Kind == ToolKind && r.Code != (Code{}) {
			all[r.item.tool], _ = l.config.Interpret(r.Code) // vet has seen that it can
		}
	}
	return all
}

// fit adds as many of the candidates as compile. Halving finds a few misfits among many in a few compilations.
func (l *Learner) fit(b *built, candidates []*record, required string) {
	if len(candidates) == 0 {
		return
	}
	all := slices.Concat(b.active, candidates)
	var source strings.Builder
	starts := make([]int, len(all))
	for i, r := range all {
		starts[i] = source.Len()
		source.WriteString(r.Source + "\n")
	}
	compiled, err := l.base.Extend(source.String())
	if err == nil {
		err = l.checkNames(compiled)
	}
	half := len(candidates) / 2
	switch last := len(candidates) - 1; {
	case err == nil:
		b.compiled, b.active, b.starts = compiled, all, starts
	case last == 0:
		b.problems[candidates[0].ID] = withoutWarnings(err)
	default:
		if candidates[last].ID == required { // the newcomer is the likely one
			half = last
		}
		l.fit(b, candidates[:half], required)
		l.fit(b, candidates[half:], required)
	}
}

// checkNames keeps a learned tool from taking a name that a model already knows as something else.
func (l *Learner) checkNames(next *compiler.Program) error {
	base := l.base.Runtime()
	for _, tool := range next.Package.Tools {
		if !isAdded(tool.Span) {
			continue
		}
		for _, name := range []string{tool.Name, tool.Outside, tool.Alias} {
			_, isMeta := base.Meta(name)
			if _, isTool := base.Tool(name); isMeta || isTool || name == l.proposerName() {
				return fmt.Errorf("the name %s is taken", name)
			}
		}
	}
	return nil
}

// link gives the tools their code: the generated package's methods, or else funcs.
// With nothing to add, a generated program serves as it is, since its expressions are plain Go.
func (l *Learner) link(compiled *compiler.Program, funcs map[string]Func) *runtime.Program {
	methods := map[string]table.Handler{}
	program, linked := compiled.Runtime(), false
	if l.generated != nil {
		program.Backends = l.generated.Backends
		for _, row := range l.generated.Tools {
			methods[row.Name] = row.Handler
		}
	}
	for i, tool := range compiled.Tools {
		row := &program.Tools[i]
		row.Handler = methods[row.Name]
		if row.Handler == nil {
			row.Func = funcs[tool.Name]
			if row.Func == nil {
				row.Func = funcs[tool.Outside]
			}
			linked = linked || row.Func != nil
		}
	}
	if l.generated != nil && compiled == l.base && !linked {
		return l.generated
	}
	return program
}

func isAdded(span grammar.Span) bool {
	return span.Source != nil && strings.HasSuffix(span.Source.Name, compiler.AddedFile)
}

// owner returns the entry that a piece of source comes from, or nil if it is the package's own.
func (b *built) owner(span grammar.Span) *record {
	if !isAdded(span) {
		return nil
	}
	return b.active[sort.SearchInts(b.starts, span.Start+1)-1]
}

// index finds the entry behind each learned tool, branch and step.
func (b *built) index() {
	b.branches, b.steps, b.tools, b.leads = map[*table.Branch]string{}, map[string][]string{}, map[string]string{}, map[string][]string{}
	for _, tool := range b.compiled.Tools {
		if r := b.owner(tool.Span); r != nil {
			b.tools[tool.Outside] = r.ID
		}
	}
	for _, tree := range b.compiled.Layout.Trees {
		for row, branch := range tree.Branches {
			r := b.owner(branch.Span)
			if r == nil {
				continue
			}
			b.branches[row] = r.ID
			for _, target := range row.Targets {
				node := &tree.Table.Nodes[target]
				if key := stepKey(tree.Table.Name, node.Name); node.Kind == table.Step && !slices.Contains(b.steps[key], r.ID) {
					b.steps[key], b.leads[r.ID] = append(b.steps[key], r.ID), append(b.leads[r.ID], key)
				}
			}
		}
	}
}

func withoutWarnings(err error) error {
	if diags, ok := errors.AsType[diag.List](err); ok {
		return slices.DeleteFunc(slices.Clone(diags), func(d *diag.Diagnostic) bool { return d.Warning })
	}
	return err
}

// describeError words an error for a model or a log: no positions, and none of the package's own source.
func describeError(err error) string {
	const maxShown = 5
	diags, ok := errors.AsType[diag.List](err)
	if !ok {
		return err.Error()
	}
	var lines []string
	for _, d := range diags[:min(len(diags), maxShown)] {
		line := d.Message
		for _, note := range d.Notes {
			if d.Code == diag.BrokenAssertion {
				line += "; " + note.Message
			}
		}
		if d.Help != "" {
			line += " (" + d.Help + ")"
		}
		lines = append(lines, line)
	}
	return strings.Join(lines, "\n")
}
