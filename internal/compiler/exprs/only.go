package exprs

import (
	"fmt"
	"maps"
	"slices"

	"github.com/expr-lang/expr/ast"

	"github.com/dendronc/dendron/internal/compiler/diag"
	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/internal/distinct"
	"github.com/dendronc/dendron/internal/lists"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// maxShapes bounds the pairs of types that one value is followed through.
const maxShapes = 50_000

// whole is the index of the shape that keeps everything.
const whole jsonv.Value = "-1"

// shaper writes the shapes for eval.Only. Each is for the types that a value may have, and those that may take it.
type shaper struct {
	shapes  []jsonv.Value
	indexes map[string]jsonv.Value
	drops   bool
}

// only drops the fields that a result may carry beyond its type: one might share a name with a field of the argument.
func (c *checker) only(src ast.Node, n *ir.Term, want *ir.Type) *ir.Term {
	s := shaper{indexes: map[string]jsonv.Value{}}
	s.index([]*ir.Type{n.Type}, []*ir.Type{want})
	switch {
	case len(s.shapes) > maxShapes:
		return c.refuse(diag.ExprTooLarge, src, "the type of %s has more than the limit of %d parts", c.quote(src), maxShapes)
	case s.drops:
		return callJSON("eval.Only", n.Type, n, constantJSON(jsonv.List(s.shapes...), jsonType))
	}
	return n
}

func (s *shaper) index(haves, wants []*ir.Type) jsonv.Value {
	haves, wants = containers(haves), containers(wants)
	if len(haves) == 0 || len(wants) == 0 || len(s.shapes) > maxShapes || len(ofKind(slices.Concat(haves, wants), ir.JSON)) > 0 {
		return whole
	}
	var key []byte
	for _, t := range slices.Concat(haves, []*ir.Type{nil}, wants) {
		key = fmt.Appendf(key, "%p", t)
	}
	if known := s.indexes[string(key)]; known != "" {
		return known
	}
	i := len(s.shapes)
	s.shapes, s.indexes[string(key)] = append(s.shapes, ""), jsonv.Int(int64(i))
	shape := s.object(ofKind(haves, ir.Record, ir.Map), ofKind(wants, ir.Record, ir.Map))
	if items := s.index(elems(haves, ir.List), elems(wants, ir.List)); items != whole {
		shape = append(shape, jsonv.Member{Key: "items", Value: items})
	}
	s.shapes[i] = jsonv.Object(shape...)
	return jsonv.Int(int64(i))
}

func (s *shaper) object(haves, wants []*ir.Type) []jsonv.Member {
	if len(haves) == 0 || len(wants) == 0 {
		return nil
	}
	if shape := s.cases(haves, wants); shape != nil {
		return shape
	}
	if slices.ContainsFunc(wants, func(t *ir.Type) bool { return t.Open }) {
		return nil // it asks for what its type does not declare
	}
	have, want := fieldTypes(haves), fieldTypes(wants)
	haveValues, wantValues := elems(haves, ir.Map), elems(wants, ir.Map)
	var fields []jsonv.Member
	for _, name := range slices.Sorted(maps.Keys(have)) {
		if takers := slices.Concat(want[name], wantValues); len(takers) > 0 {
			fields = append(fields, jsonv.Member{Key: name, Value: s.index(slices.Concat(have[name], haveValues), takers)})
		}
	}
	shape := []jsonv.Member{{Key: "fields", Value: jsonv.Object(fields...)}}
	if len(haveValues) > 0 {
		shape = append(shape, jsonv.Member{Key: "values", Value: s.index(haveValues, wantValues)})
	}
	s.drops = s.drops || len(haveValues) == 0
	return shape
}

// cases splits records by a tag that tells some of them apart, so that none keeps another's fields.
func (s *shaper) cases(haves, wants []*ir.Type) []jsonv.Member {
	for _, tag := range haves[0].Fields {
		have := byTag(haves, tag.Outside)
		if len(have) < 2 || len(have[""]) > 0 {
			continue
		}
		want := byTag(wants, tag.Outside)
		var cases []jsonv.Member
		for _, value := range slices.Sorted(maps.Keys(have)) {
			cases = append(cases, jsonv.Member{Key: value.Text(), Value: s.index(have[value], slices.Concat(want[value], want[""]))})
		}
		return []jsonv.Member{{Key: "tag", Value: jsonv.Text(tag.Outside)}, {Key: "cases", Value: jsonv.Object(cases...)}}
	}
	return nil
}

// byTag groups types by the one string that their field must hold, or under "" if there is none.
func byTag(types []*ir.Type, name string) map[jsonv.Value][]*ir.Type {
	return lists.GroupBy(types, func(t *ir.Type) jsonv.Value {
		if f := t.FieldCalled(name); f != nil && !f.Optional && f.Type.Underlying().Value.Kind() == jsonv.StringKind {
			return f.Type.Underlying().Value
		}
		return ""
	})
}

// containers returns, once each, the alternatives of types that can hold a record.
func containers(types []*ir.Type) []*ir.Type {
	alternatives := lists.Map(lists.FlatMap(types, (*ir.Type).Alternatives), (*ir.Type).Underlying)
	return ofKind(distinct.Values(alternatives), ir.Record, ir.Map, ir.List, ir.JSON)
}

func ofKind(types []*ir.Type, kinds ...ir.Kind) []*ir.Type {
	return lists.Filter(types, func(t *ir.Type) bool { return slices.Contains(kinds, t.Kind) })
}

func elems(types []*ir.Type, kind ir.Kind) []*ir.Type {
	return lists.Map(ofKind(types, kind), func(t *ir.Type) *ir.Type { return t.Elem })
}

func fieldTypes(records []*ir.Type) map[string][]*ir.Type {
	types := map[string][]*ir.Type{}
	for _, t := range records {
		for _, f := range t.Fields {
			types[f.Outside] = append(types[f.Outside], f.Type)
		}
	}
	return types
}
