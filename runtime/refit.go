package runtime

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// This file checks what a resumed walk has kept against the program that it now runs.

var partNames = map[table.Keep]string{
	table.KeepOut: "result", table.KeepArgs: "arguments", table.KeepCalls: "calls",
	table.KeepErr: "error", table.KeepFailedArgs: "arguments",
}

// checkKept makes sure that no expression reads a field or a call that the walk has dropped. The program's fingerprint
// does not cover that.
func (s *state) checkKept() error {
	for step := range s.history {
		node := &s.tree.Nodes[step]
		for part := range node.Keep.Parts {
			for _, name := range part.Vars(node.Name, node.Group) {
				if !s.holds(variable{node.Frame, name}, node.Reads.Of(name)) {
					return fmt.Errorf("it now reads more of the %s of %s than this walk kept", partNames[part], node.Name)
				}
			}
		}
	}
	return nil
}

func (s *state) holds(v variable, read table.Read) bool {
	if list := s.calls[v]; list != nil {
		return list.holds(read)
	}
	lacks := func(e earlierValue) bool { return e.variable == v && !e.only.Covers(read.Only) }
	return s.vars[v].only.Covers(read.Only) && !slices.ContainsFunc(s.earlier, lacks)
}

// checkMemory makes sure that what was kept under another program is what this one's expressions expect.
func (s *state) checkMemory(nodes []int32) error {
	for _, n := range nodes {
		if node := &s.tree.Nodes[n]; n == 0 || node.Kind == table.Subtree {
			if err := s.checkFrame(n, cmp.Or(node.Params, s.tree.Params)); err != nil {
				return err
			}
		}
	}
	latestFirst := func(a, b int32) int { return cmp.Compare(s.history[b].LastSuccess, s.history[a].LastSuccess) }
	checked := map[variable]bool{}
	for _, step := range slices.SortedFunc(maps.Keys(s.history), latestFirst) {
		node := &s.tree.Nodes[step]
		if v := (variable{node.Frame, node.Name}); s.history[step].LastSuccess != 0 && !checked[v] {
			checked[v] = true
			if err := s.checkStep(node); err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *state) checkFrame(frame int32, params *table.Type) error {
	var members []jsonv.Member
	for _, field := range params.Fields {
		members = append(members, jsonv.Member{Key: field.Name, Value: s.vars[variable{frame, table.ParamVar(field.Name)}].value})
	}
	values, err := check.Value(params, jsonv.Object(members...))
	if err != nil {
		return fmt.Errorf("the walk's parameters no longer fit: %w", err)
	}
	s.bindParams(frame, values)
	return nil
}

func (s *state) checkStep(node *table.Node) error {
	tool := &s.program.Tools[node.Tool]
	result := cmp.Or(tool.Result, &table.StringType)
	call := &table.Type{Kind: table.Record, Fields: []table.Field{{Name: "args", Type: tool.Params}, {Name: "out", Type: result}}}
	for _, kept := range []struct {
		part table.Keep
		t    *table.Type
	}{
		{table.KeepOut, result},
		{table.KeepArgs, tool.Params},
		{table.KeepCalls, call},
	} {
		if node.Keep&kept.part == 0 {
			continue
		}
		v := variable{node.Frame, kept.part.Var(node.Name)}
		if s.vars[v].value == "" && s.calls[v] == nil {
			return fmt.Errorf("it now reads the %s of %s, which this walk did not keep", partNames[kept.part], node.Name)
		}
		// A step gets a Group when it comes to share its name, and until then the name was its own.
		if group := (variable{node.Frame, kept.part.Var(node.Group)}); node.Group != "" && s.vars[group].value == "" {
			s.copyVariable(v, group)
		}
		if err := s.refit(node, kept.part, keptType{kept.t, tool.Loose && kept.part != table.KeepArgs}); err != nil {
			return fmt.Errorf("what this walk kept as the %s of %s no longer fits: %w", partNames[kept.part], node.Name, err)
		}
	}
	return nil
}

func (s *state) copyVariable(from, to variable) {
	s.set(to, s.vars[from])
	for _, e := range s.earlier {
		if e.variable == from {
			s.earlier = append(s.earlier, earlierValue{to, e.held, e.offers})
		}
	}
}

// refit checks every value that is kept of one part of a step against its type, and fills in new defaults.
func (s *state) refit(node *table.Node, part table.Keep, t keptType) (err error) {
	names := []string{node.Name}
	if table.GroupName(node.Group) == node.Name && !s.sharesGroup(node) {
		names = append(names, node.Group)
	}
	for _, name := range names {
		v := variable{node.Frame, part.Var(name)}
		if list := s.calls[v]; list != nil {
			return s.refitList(list, t)
		}
		if s.vars[v].value == "" {
			continue
		}
		s.vars[v], err = s.vars[v].refit(t)
		if err != nil {
			return err
		}
		for i := range s.earlier {
			if e := &s.earlier[i]; e.variable == v {
				e.held, err = e.refit(t)
				if err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// keptType is the type of something that a walk keeps. Loose says that it holds the result of a @loose tool.
type keptType struct {
	whole *table.Type
	loose bool
}

// check holds a value to cut, which is the part of the whole type that was kept.
func (t keptType) check(cut *table.Type, value string) (jsonv.Value, error) {
	switch {
	case t.loose:
		return check.Loose(cut, []byte(value)), nil
	case table.HasStray(jsonv.Value(value)):
		return "", errors.New("it strayed from its type, and the tool is no longer @loose")
	}
	return check.Result(cut, []byte(value))
}

func (h held) refit(t keptType) (held, error) {
	value, err := t.check(h.only.Type(t.whole), string(h.value))
	return held{value, h.only}, err
}

// refitList leaves the earlier items as they are, since the walk that this one was upgraded from may go on with them.
func (s *state) refitList(list *callList, t keptType) error {
	call := list.kept.Only.Type(t.whole)
	items := make([]jsonv.Value, len(list.items))
	for i, item := range list.items {
		var err error
		items[i], err = t.check(call, string(item))
		if err != nil {
			return err
		}
	}
	s.rewritten = s.rewritten || !slices.Equal(items, list.items)
	list.items = items
	return nil
}

// sharesGroup reports whether a step's Group may hold the call of another tool.
func (s *state) sharesGroup(node *table.Node) bool {
	for step := range s.history {
		if other := &s.tree.Nodes[step]; other.Frame == node.Frame && other.Group == node.Group && other.Tool != node.Tool {
			return true
		}
	}
	return false
}
