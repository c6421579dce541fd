package trees

import (
	"maps"
	"slices"
	"strconv"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/table"
)

// jump is a goto, which is resolved once every step has its name.
type jump struct {
	from *site
	arm  *arm
}

// indexNames adds the sites that have not been indexed yet.
func (b *builder) indexNames() {
	for _, s := range b.sites[b.indexed:] {
		for i, node := range s.nodes {
			if node.Name != "" && s.kind != table.Done && (i == 0 || s.alias == "") {
				b.named[node.Name] = append(b.named[node.Name], s)
			}
		}
	}
	b.indexed = len(b.sites)
}

// findSite returns the one step or block with a name. Each part of a dotted path lies somewhere within the one before.
func (b *builder) findSite(path []grammar.Name, usable func(*site) bool) *site {
	name := path[len(path)-1]
	found := lists.Filter(b.named[name.Text], func(s *site) bool { return usable(s) && s.liesWithin(path[:len(path)-1]) })
	// A step hides always of the same tool, here as at the gate.
	if slices.ContainsFunc(found, func(s *site) bool { return !s.standing }) {
		found = slices.DeleteFunc(found, func(s *site) bool { return s.standing })
	}
	switch {
	case len(found) == 1:
		for _, part := range path {
			b.noteStep(part)
		}
		return found[0]
	case len(found) > 1:
		d := b.diags.Errorf(diag.AmbiguousStep, name.Span, "tree %s has %d steps named %s", b.tree.Name, len(found), name.Text)
		d.Notef(found[0].span, "one is here").Notef(found[1].span, "and another here").Helpf("name the one that you mean with `as`")
	case len(path) == 1 && len(b.named[name.Text]) > 0:
		b.diags.Errorf(diag.UnknownStep, name.Span, "%s is declared with always or discover, so there is no step to go to", name.Text).
			Helpf("go to a block that offers it, or write `-> %s`", name.Text)
	case !b.lost[name.Text] && !b.gaps:
		b.diags.Errorf(diag.UnknownStep, name.Span, "tree %s has no step or block named %s", b.tree.Name, grammar.Ref{Parts: path}).
			Suggest(name.Text, maps.Keys(b.named))
	}
	b.tree.Broken = true
	return nil
}

func (b *builder) noteStep(name grammar.Name) {
	for _, s := range b.named[name.Text] {
		if i := slices.IndexFunc(s.nodes, func(n *ir.Node) bool { return n.Name == name.Text }); i >= 0 {
			b.scope.Package.Uses.Add(name.Span, s.nodes[i].Decl, nil)
			return
		}
	}
}

func (s *site) liesWithin(outer []grammar.Name) bool {
	for s = s.parent; s != nil && len(outer) > 0; s = s.parent {
		if len(s.nodes) > 0 && s.nodes[0].Name == outer[len(outer)-1].Text {
			outer = outer[:len(outer)-1]
		}
	}
	return len(outer) == 0
}

func (b *builder) extend(extension *grammar.ExtendTree) {
	at := b.sites[0]
	if extension.At != nil {
		b.indexNames()
		at = b.findSite(extension.At.Parts, func(*site) bool { return true })
	}
	if at != nil && at.then != nil {
		at = at.then
	}
	if at != nil {
		b.addItems(at, extension.Body)
	}
}

func (b *builder) resolveJumps() {
	for _, j := range b.jumps {
		name := *j.arm.syntax.Target.Goto
		if name.Text == b.tree.Name && b.named[name.Text] == nil {
			j.arm.target = b.sites[0]
			b.scope.Package.Uses.Add(name.Span, b.tree.Span, nil)
		} else {
			j.arm.target = b.findSite([]grammar.Name{name}, func(s *site) bool { return !s.standing })
		}
		if j.arm.target != nil {
			j.arm.target.jumpedTo = true
		}
	}
}

// nameResults picks the variable that nested expressions read as out. Where other steps share the name, or the
// site has several, the name alone could give another call's result.
func (b *builder) nameResults() {
	uses := map[string]int{}
	for _, s := range b.sites {
		if s.kind != table.Step || len(s.nodes) == 0 {
			continue
		}
		name := s.nodes[0].Name
		uses[name]++
		s.outVar = name
		if len(s.arms)+len(s.always) > 0 && (len(b.named[name]) > 1 || s.alias == "" && len(s.nodes) > 1) {
			s.outVar = name + " " + strconv.Itoa(uses[name])
			for _, node := range s.nodes {
				node.Group = s.outVar
			}
		}
	}
}
