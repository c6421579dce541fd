package decls

import (
	"slices"

	"github.com/dendronc/dendron/grammar"
	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
)

// maxVariants bounds a union with its names followed. Unions of unions can double at each level.
const maxVariants = 100_000

// countVariants follows aliases and unions in the syntax. It makes a type invalid if it meets that type again on the
// way, so that nothing which follows names later can go round in circles.
func (s *Scope) countVariants(t *namedType) int {
	switch {
	case t.variants > 0:
		return t.variants
	case t.Type != nil || t.syntax.Enum != nil:
		return 1
	case t.expanding:
		s.diags.Errorf(diag.TypeCycle, t.Span, "type %s is defined as itself", t.Name).
			Helpf("a type can refer to itself only inside a record, a list or a map")
		t.Type = invalid
		return 1
	}
	t.expanding = true
	t.variants = s.variantsIn(t.syntax.Type.Type)
	if t.variants > maxVariants {
		s.diags.Errorf(diag.UnionTooLarge, t.Span, "type %s has more than %d variants, counting those of the unions in it", t.Name, maxVariants)
		t.Type, t.variants = invalid, 1
	}
	return t.variants
}

func (s *Scope) variantsIn(syntax *grammar.Type) (count int) {
	for _, term := range syntax.Terms {
		if term.Group != nil {
			count += s.variantsIn(term.Group)
		} else if named := s.findType(term.Name); named != nil {
			count += s.countVariants(named)
		} else {
			count++
		}
	}
	return count
}

// findType reports nothing.
func (s *Scope) findType(ref *grammar.Ref) *namedType {
	if ref == nil {
		return nil
	}
	owner := s
	if len(ref.Parts) > 1 {
		owner, _ = s.Import(ref.Parts[0].Text)
		if owner == nil {
			return nil
		}
	}
	return owner.types.byName[ref.Parts[len(ref.Parts)-1].Text].value
}

// need stands for a type that has a finite value only once some of its parts are known to have one.
type need struct {
	missing int // how many more of its parts must be met
	parts   []*need
	wholes  []*need
	decl    *ir.TypeDecl
	span    grammar.Span // of the field that has this type
	visited bool
}

// checkFinite finds the types that must contain themselves. It starts from those that need nothing and works
// outwards, so it is linear; whatever is left unmet lies on a cycle or leads to one.
func (s *Scope) checkFinite() {
	needs := make(map[*ir.TypeDecl]*need, len(s.Package.Types))
	for _, decl := range s.Package.Types {
		needs[decl] = &need{missing: 1, decl: decl}
	}
	var met []*need
	for _, decl := range s.Package.Types {
		if part := needOf(decl.Type, needs); part != nil {
			needs[decl].add(part)
		} else {
			needs[decl].missing = 0
			met = append(met, needs[decl])
		}
	}
	for i := 0; i < len(met); i++ {
		for _, whole := range met[i].wholes {
			whole.missing--
			if whole.missing == 0 {
				met = append(met, whole)
			}
		}
	}
	for _, decl := range s.Package.Types {
		if needs[decl].missing > 0 {
			s.reportCycleFrom(needs[decl])
			decl.Type = invalid
		}
	}
}

func (n *need) add(part *need) {
	n.parts, part.wholes = append(n.parts, part), append(part.wholes, n)
}

// needOf returns nil for a type that has a finite value whatever this package's named types are.
func needOf(t *ir.Type, needs map[*ir.TypeDecl]*need) *need {
	switch t.Kind {
	case ir.Named:
		return needs[t.Decl]
	case ir.List, ir.Map:
		if t.Limits.MinLen > 0 {
			return needOf(t.Elem, needs)
		}
	case ir.Union:
		one := &need{missing: 1}
		for _, variant := range t.Variants {
			part := needOf(variant, needs)
			if part == nil {
				return nil
			}
			one.add(part)
		}
		return one
	case ir.Record:
		all := &need{}
		for _, field := range t.Fields {
			if field.Optional {
				continue
			}
			if part := needOf(field.Type, needs); part != nil {
				ofField := &need{missing: 1, span: field.Span}
				ofField.add(part)
				all.add(ofField)
				all.missing++
			}
		}
		if all.missing > 0 {
			return all
		}
	}
	return nil
}

// reportCycleFrom follows unmet parts, and reports the cycle that they lead to unless an earlier call has.
func (s *Scope) reportCycleFrom(n *need) {
	var path []*need
	for !n.visited {
		n.visited = true
		path = append(path, n)
		n = n.parts[slices.IndexFunc(n.parts, func(part *need) bool { return part.missing > 0 })]
	}
	start := slices.Index(path, n)
	if start < 0 {
		return
	}
	const maxNotes = 5
	d := s.diags.Errorf(diag.EndlessType, n.decl.Span, "every %s would have to contain another, without end", n.decl.Name).
		Helpf(`make a field on the way optional with "?", or allow null or an empty list there`)
	for _, step := range path[start:] {
		if step.span.Source != nil && len(d.Notes) < maxNotes {
			d.Notef(step.span, "through this field")
		}
	}
}
