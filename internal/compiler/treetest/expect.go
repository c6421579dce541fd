package treetest

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime"
)

func (r *run) expect(a *ir.Action) error {
	switch expect := a.Syntax.Expect; {
	case expect.Offered != nil:
		return r.expectOffered(a.Tools)
	case expect.Suggested != nil:
		if tool, ok := r.walk.Suggested(); !ok {
			return fmt.Errorf("expected the suggestion %s, but there is none", a.Tools[0].Name)
		} else if tool.Name() != a.Tools[0].Outside {
			return fmt.Errorf("expected the suggestion %s, but it is %s", a.Tools[0].Name, r.nameOf(tool))
		}
	case expect.System != nil || expect.User != nil:
		prompts, err := r.walk.Prompts()
		if err != nil {
			return err
		}
		if expect.User != nil {
			return contains("user", prompts.User, expect.User.Text)
		}
		return contains("system", prompts.System, expect.System.Text)
	case expect.Result != nil:
		return r.expectResult(expect.Result.Text.Text, !expect.Result.Not)
	case expect.Done && !r.walk.MayFinish():
		return fmt.Errorf("expected that the walk may finish, but it %s", r.offer())
	case expect.NotDone && r.walk.MayFinish():
		return fmt.Errorf("expected that the walk may not finish, but it %s", r.offer())
	case expect.Stuck && !r.walk.Stuck():
		return fmt.Errorf("expected the walk to be stuck, but it %s", r.offer())
	}
	return nil
}

func contains(role, prompt, part string) error {
	switch {
	case prompt == "":
		return fmt.Errorf("expected the %s prompt to contain %q, but there is none", role, part)
	case !strings.Contains(prompt, part):
		return fmt.Errorf("expected the %s prompt to contain %q\nit is: %s", role, part, prompt)
	}
	return nil
}

func (r *run) expectResult(part string, wanted bool) error {
	switch {
	case r.told == nil:
		return errors.New("there is no result yet: put this after a call")
	case strings.Contains(*r.told, part) == wanted:
		return nil
	case wanted:
		return fmt.Errorf("expected the result to contain %q\nit is: %s", part, *r.told)
	}
	return fmt.Errorf("expected the result not to contain %q\nit is: %s", part, *r.told)
}

func (r *run) expectOffered(want []*ir.Tool) error {
	offered := lists.Set(lists.Map(r.walk.Offered(), runtime.Tool.Name))
	wanted := lists.Set(ir.Calls{Tools: want}.Names())
	missing := lists.Filter(want, func(tool *ir.Tool) bool { return !offered[tool.Outside] })
	surplus := lists.Filter(r.walk.Offered(), func(tool runtime.Tool) bool { return !wanted[tool.Name()] })
	var differences []string
	if missing != nil {
		differences = append(differences, "expected but not offered: "+list(lists.Map(missing, func(tool *ir.Tool) string { return tool.Name })))
	}
	if surplus != nil {
		differences = append(differences, "offered but not expected: "+list(lists.Map(surplus, r.nameOf)))
	}
	if differences == nil {
		return nil
	}
	return fmt.Errorf("%s", strings.Join(differences, "; "))
}

func (r *run) search(query string, want *ir.Tool) error {
	matches := r.walk.Find(runtime.Query{Text: query})
	names := lists.Map(matches, func(match runtime.Match) string { return r.nameOf(match.Tool) })
	switch {
	case len(matches) == 0:
		return fmt.Errorf("the search finds nothing, not %s", want.Name)
	case matches[0].Tool.Name() != want.Outside:
		return fmt.Errorf("the search finds %s first, not %s\nits matches: %s", names[0], want.Name, list(names))
	}
	return nil
}

// offer says what the walk allows now.
func (r *run) offer() string {
	names := lists.Map(r.walk.Offered(), r.nameOf)
	offer := "offers " + list(names)
	switch {
	case r.walk.MayFinish():
		return offer + ", and may finish"
	case r.walk.Stuck():
		return offer + ", and is stuck"
	}
	return offer
}

func (r *run) nameOf(tool runtime.Tool) string { return r.program.Tools[tool.ID()].Name }

func list(names []string) string {
	const most = 20
	switch {
	case len(names) == 0:
		return "nothing"
	case len(names) > most:
		names = append(slices.Clone(names[:most]), fmt.Sprintf("and %d more", len(names)-most))
	}
	return strings.Join(names, ", ")
}
