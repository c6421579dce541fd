package diff

import (
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Expressions of two versions are compared after their variables get names that say what they hold, whatever the
// source calls them. A step's result is named after the pairs of steps that write it, and a sub-tree's parameter
// gives way to its argument.

// rewrite copies a term, with each read replaced.
func rewrite(t *ir.Term, read func(*ir.Term) *ir.Term) *ir.Term {
	copied := *t
	if t.Op == ir.OpRead {
		return read(&copied)
	}
	if _, depth, isVariable := strings.Cut(t.Name, "#"); isVariable && t.Op != ir.OpCall {
		copied.Name = "#" + depth // which is enough to tell it from the others in scope
	}
	copied.Args = lists.Map(t.Args, func(arg *ir.Term) *ir.Term { return rewrite(arg, read) })
	if t.Test != nil {
		copied.Test = &ir.Test{Subject: rewrite(t.Test.Subject, read), Op: t.Test.Op, Values: t.Test.Values}
	} else if len(t.Args) == 1 && undoes(t.Name, copied.Args[0].Name) {
		return copied.Args[0].Args[0]
	}
	return &copied
}

// undoes reports whether two calls take a value to JSON and back.
func undoes(outer, inner string) bool {
	kind, ok := strings.CutPrefix(outer, "Value.")
	return ok && inner == "jsonv."+kind
}

func named(read *ir.Term, name string) *ir.Term {
	read.Place = ir.Place{Var: name}
	return read
}

// ownCall names the parts of a call of the new version's tool, whose parameters may admit more than the old's.
func ownCall(tool *ir.Tool) func(*ir.Term) *ir.Term {
	return func(read *ir.Term) *ir.Term {
		if read.Place.Kind == ir.InArgs {
			read.Whole = tool.Params
		}
		return named(read, fmt.Sprint(read.Place.Kind, " of ", tool.Outside))
	}
}

// moment is when an expression runs.
type moment struct {
	step int32      // whose call is being judged or has just ended, or 0
	kept table.Keep // the parts of that call which its variables already hold
}

type variable struct {
	frame int32
	name  string
}

var keptPlaces = [...]struct {
	part  table.Keep
	place ir.PlaceKind
}{{table.KeepOut, ir.InOut}, {table.KeepArgs, ir.InArgs}, {table.KeepErr, ir.InErr}, {table.KeepFailedArgs, ir.InArgs}, {table.KeepCalls, ir.InVar}}

// variableWriters says which steps write a variable, and with what.
type variableWriters struct {
	steps []int32
	part  table.Keep
	place ir.PlaceKind
}

func writersOf(t *table.Tree) map[variable]*variableWriters {
	writers := map[variable]*variableWriters{}
	for i := range t.Nodes {
		node := &t.Nodes[i]
		for _, kept := range keptPlaces {
			for _, name := range [...]string{node.Name, node.Group} {
				if node.Keep&kept.part == 0 || name == "" {
					continue
				}
				v := variable{node.Frame, kept.part.Var(name)}
				if writers[v] == nil {
					writers[v] = &variableWriters{part: kept.part, place: kept.place}
				}
				writers[v].steps = append(writers[v].steps, int32(i))
			}
		}
	}
	return writers
}

// term returns an expression that is written in a node, with the names that both versions share.
func (s *treeVersion) term(e *ir.Expr, node int32, now moment) *ir.Term {
	return rewrite(e.Tree, func(read *ir.Term) *ir.Term { return s.variable(read, s.Table.Nodes[node].Frame, now) })
}

// variable returns what stands for a read in both versions.
func (s *treeVersion) variable(read *ir.Term, frame int32, now moment) *ir.Term {
	v := variable{frame, read.Place.Var}
	w := s.writers[v]
	if w != nil && w.part&now.kept != 0 {
		if _, own := slices.BinarySearch(w.steps, now.step); own {
			read.Place.Kind = w.place
		}
	}
	param, isParam := table.ParamOf(read.Place.Var)
	switch {
	case read.Place.Kind == ir.InOut:
		admitAlso(read, s.gained(table.KeepOut, now.step)...)
		fallthrough
	case read.Place.Kind != ir.InVar:
		return ownCall(s.m.tools[s.tool(now.step)])(read)
	case isParam && frame == 0:
		if field := s.m.new.Source.Params.FieldCalled(param); field != nil && !s.m.types.fits(field.Type, read.Whole, input) {
			admitAlso(read, field.Type)
		}
		return read
	case isParam:
		return s.argument(frame, param, read, now)
	case w == nil:
		return named(read, fmt.Sprintf("%p %v", s, v))
	}
	if s.names[v] == "" {
		s.names[v], s.gains[v] = w.part.Var(s.signature(w.steps...)), s.gained(w.part, w.steps...)
	}
	admitAlso(read, s.gains[v]...)
	return named(read, s.names[v])
}

// gained returns the new version's types for one part of some steps' calls, where they admit more than this side's.
// An old condition has to be judged on those too: one that every value met may now rule some out.
func (s *treeVersion) gained(part table.Keep, steps ...int32) (gained []*ir.Type) {
	for _, step := range steps {
		was, is := s.Nodes[step].Tool, s.m.tools[s.tool(step)]
		switch {
		case is == nil || is == was:
		case part == table.KeepOut && was.Result != nil && is.Result != nil && !s.m.types.fits(is.Result, was.Result, output):
			gained = append(gained, is.Result)
		case part&(table.KeepArgs|table.KeepFailedArgs) != 0 && !s.m.types.fits(is.Params, was.Params, input):
			gained = append(gained, is.Params)
		}
	}
	return gained
}

func admitAlso(read *ir.Term, more ...*ir.Type) {
	if len(more) > 0 {
		read.Whole = &ir.Type{Kind: ir.Union, Variants: append(slices.Clip(more), read.Whole)}
	}
}

// signature returns a name for some steps, which is the same in both versions if they are called at the same moments.
// Before any steps have been paired, it guesses by their tools.
func (s *treeVersion) signature(steps ...int32) string {
	s.m.namedByPairs = true
	var pairs []int
	var tools []string
	for _, step := range steps {
		pairs = append(pairs, s.pairsOf[step]...)
		tools = append(tools, s.tool(step))
	}
	slices.Sort(pairs)
	slices.Sort(tools)
	key := fmt.Sprint(pairs)
	if len(pairs) == 0 {
		key = fmt.Sprintf("%q", slices.Compact(tools))
	}
	return fmt.Sprint("steps ", s.m.unknown(key))
}

// spent is the condition that a step has used up its limit.
func (s *treeVersion) spent(step int32) cond {
	if limit := s.Table.Nodes[step].Limit; limit > 0 {
		return s.m.atLeast(s.signature(step), limit)
	}
	return never
}

// maxArgumentSize bounds the terms of a value that replaces a parameter or a let, which could double with each of those.
const maxArgumentSize = 100

// argument returns the value of a sub-tree's parameter.
func (s *treeVersion) argument(frame int32, param string, read *ir.Term, now moment) *ir.Term {
	use := s.Nodes[frame]
	field, pin := use.Callee.Params.FieldCalled(param), pinOn(use.Pins, param)
	if pin == nil {
		read.Op, read.Place, read.Value = ir.OpConst, ir.Place{}, field.Default
		return read
	}
	parent := s.Table.Nodes[frame].Parent
	if !s.steady(frame) {
		return named(read, fmt.Sprint(s.entryKey(frame), param))
	}
	return s.m.inPlaceOfRead(read, s.term(pin, parent, now))
}

// inPlaceOfRead returns the value that a read gives or, if that is large, the read under a name for it.
func (l *logic) inPlaceOfRead(read, value *ir.Term) *ir.Term {
	if value.Size() > maxArgumentSize {
		return named(read, fmt.Sprint("argument ", l.unknown(value.Key())))
	}
	return value
}

// steady reports whether a sub-tree's arguments would give the same values for as long as a walk is in it.
// Only a standing step or a failure can write a variable without taking the walk out of the sub-tree.
func (s *treeVersion) steady(frame int32) bool {
	if known, ok := s.steadiness[frame]; ok {
		return known
	}
	outer := s.Table.Nodes[s.Table.Nodes[frame].Parent].Frame
	steady := outer == 0 || s.steady(outer)
	standing := func(step int32) bool { return s.Table.Nodes[step].Standing }
	for _, pin := range s.Nodes[frame].Pins {
		steady = steady && (pin.Field.Default == "" || !s.m.types.admits(pin.Value.Type, jsonv.Null))
		pin.Value.Tree.Walk(func(t *ir.Term) { steady = steady && !strings.HasSuffix(t.Name, ".Now") })
		for _, place := range pin.Value.Reads {
			if w := s.writers[variable{outer, place.Var}]; w != nil {
				steady = steady && w.part&(table.KeepErr|table.KeepFailedArgs) == 0 && !slices.ContainsFunc(w.steps, standing)
			}
		}
	}
	s.steadiness[frame] = steady
	return steady
}

// entryKey is equal for two uses of a sub-tree that stand in the same place and have the same arguments.
func (s *treeVersion) entryKey(frame int32) string {
	var args []string
	for _, pin := range s.Nodes[frame].Pins {
		args = append(args, pin.Field.Outside+string(pin.Field.Default)+s.term(pin.Value, s.Table.Nodes[frame].Parent, moment{}).Key())
	}
	slices.Sort(args)
	return fmt.Sprint("entry ", s.m.unknown(fmt.Sprint(s.places[frame], args)))
}
