package exprs

import (
	"cmp"
	"slices"
	"strings"

	"github.com/dendronc/dendron/internal/compiler/ir"
	"github.com/dendronc/dendron/runtime/jsonv"
)

var (
	invalidType = &ir.Type{Kind: ir.Invalid}
	jsonType    = &ir.Type{Kind: ir.JSON}
	stringType  = &ir.Type{Kind: ir.String}
	intType     = &ir.Type{Kind: ir.Int}
	floatType   = &ir.Type{Kind: ir.Float}
	boolType    = &ir.Type{Kind: ir.Bool}
	nullType    = &ir.Type{Kind: ir.Null}
	numberType  = &ir.Type{Kind: ir.Union, Variants: []*ir.Type{intType, floatType}}

	// Times and durations exist only within expressions. In JSON they are strings.
	timeType     = &ir.Type{Kind: ir.Named, Decl: &ir.TypeDecl{Name: "time", Type: stringType}}
	durationType = &ir.Type{Kind: ir.Named, Decl: &ir.TypeDecl{Name: "duration", Type: stringType}}

	// neverType is the item type of [].
	neverType = &ir.Type{Kind: ir.JSON}
)

// class is what operators need to know of a type.
type class uint8

const (
	invalidClass class = iota
	nullClass
	jsonClass
	stringClass
	intClass
	floatClass
	numberClass // int or float, known only at run time
	boolClass
	timeClass
	durationClass
	listClass
	mapClass
	recordClass
	mixedClass
)

func (k class) String() string {
	return [...]string{
		"a value", "nil", "json", "a string", "an int", "a number", "a number", "true or false", "a time", "a duration",
		"a list", "a map", "a record", "a value",
	}[k]
}

func (k class) numeric() bool { return k == intClass || k == floatClass || k == numberClass }
func (k class) dynamic() bool { return k == jsonClass || k == numberClass }

// native returns the type and the Go form in which values of the class are computed.
func (k class) native() (*ir.Type, ir.Rep) {
	switch k {
	case stringClass:
		return stringType, ir.AsString
	case intClass:
		return intType, ir.AsInt
	case floatClass:
		return floatType, ir.AsFloat
	case boolClass:
		return boolType, ir.AsBool
	case timeClass:
		return timeType, ir.AsTime
	case durationClass:
		return durationType, ir.AsDuration
	}
	return jsonType, ir.AsJSON
}

// classOf classifies a type's values other than nil.
func classOf(t *ir.Type) class {
	switch t {
	case timeType:
		return timeClass
	case durationType:
		return durationClass
	}
	switch u := t.Underlying(); u.Kind {
	case ir.Literal:
		return classOfValue(u.Value)
	case ir.Union:
		return classOfUnion(u.Variants)
	default:
		return [...]class{
			ir.JSON: jsonClass, ir.String: stringClass, ir.Int: intClass, ir.Float: floatClass, ir.Bool: boolClass, ir.Null: nullClass,
			ir.Enum: stringClass, ir.List: listClass, ir.Map: mapClass, ir.Record: recordClass,
		}[u.Kind]
	}
}

func classOfUnion(variants []*ir.Type) class {
	all := nullClass
	for _, v := range variants {
		switch k := classOf(v); {
		case k == invalidClass || k == jsonClass:
			return k
		case k == nullClass || k == all:
		case all == nullClass:
			all = k
		case all.numeric() && k.numeric():
			all = numberClass
		default:
			all = mixedClass
		}
	}
	return all
}

func classOfValue(v jsonv.Value) class {
	if v.Kind() == jsonv.NumberKind && !strings.ContainsAny(string(v), ".eE") {
		return intClass
	}
	return [...]class{
		jsonv.NullKind: nullClass, jsonv.BoolKind: boolClass, jsonv.NumberKind: floatClass,
		jsonv.StringKind: stringClass, jsonv.ListKind: listClass, jsonv.ObjectKind: recordClass,
	}[v.Kind()]
}

func isNull(t *ir.Type) bool { return t.Underlying().Kind == ir.Null }

// Nullable reports whether null is among the variants of t.
func Nullable(t *ir.Type) bool {
	if u := t.Underlying(); u.Kind == ir.Union {
		return slices.ContainsFunc(u.Variants, Nullable)
	}
	return isNull(t)
}

// present returns the alternatives of t other than nil.
func present(t *ir.Type) []*ir.Type { return slices.DeleteFunc(t.Alternatives(), isNull) }

func repOf(t *ir.Type) ir.Rep {
	if Nullable(t) {
		return ir.AsJSON
	}
	_, rep := classOf(t).native()
	return rep
}

func listOf(item *ir.Type) *ir.Type { return &ir.Type{Kind: ir.List, Elem: item} }

func union(variants []*ir.Type) *ir.Type {
	switch len(variants) {
	case 0:
		return neverType
	case 1:
		return variants[0]
	}
	return &ir.Type{Kind: ir.Union, Variants: variants}
}

// Join returns a type that has the values of all the given ones.
func Join(types ...*ir.Type) *ir.Type {
	if len(types) == 1 {
		return types[0]
	}
	var variants []*ir.Type
	seen, anyString := map[any]bool{}, false
	for _, t := range types {
		for _, v := range t.Alternatives() {
			var key any = v
			switch u := v.Underlying(); {
			case v == neverType:
				continue
			case u.Kind == ir.Invalid || u.Kind == ir.JSON:
				return v
			case u.Kind == ir.Literal:
				key = u.Value
			case v.Kind >= ir.String && v.Kind <= ir.Null && v.Limits == ir.Limits{}:
				key, anyString = v.Kind, anyString || v.Kind == ir.String
			}
			if !seen[key] {
				seen[key], variants = true, append(variants, v)
			}
		}
	}
	if anyString {
		variants = slices.DeleteFunc(variants, func(v *ir.Type) bool { return v.Kind == ir.Literal && classOf(v) == stringClass })
	}
	return union(variants)
}

// elemOf returns the type of a list's items or a map's values.
func elemOf(t *ir.Type) *ir.Type {
	var elems []*ir.Type
	for _, v := range present(t) {
		if v.Underlying().Elem == nil {
			return jsonType
		}
		elems = append(elems, v.Underlying().Elem)
	}
	return Join(elems...)
}

func fieldType(f *ir.Field) *ir.Type {
	if f.Optional && f.Default == "" {
		return OrNull(f.Type)
	}
	return f.Type
}

// findField finds a field by its name in source, or else by its outside name.
func findField(record *ir.Type, name string) *ir.Field {
	return cmp.Or(record.FieldNamed(name), record.FieldCalled(name))
}

// admits reports whether a type may have the value, going by kinds and members and not by limits.
func admits(t *ir.Type, v jsonv.Value) bool {
	switch u := t.Underlying(); u.Kind {
	case ir.Invalid, ir.JSON:
		return true
	case ir.Union:
		return slices.ContainsFunc(u.Variants, func(variant *ir.Type) bool { return admits(variant, v) })
	case ir.Literal:
		return jsonv.Equal(u.Value, v)
	case ir.Enum:
		if v.Kind() != jsonv.StringKind {
			return false
		}
		text := v.Text()
		return slices.ContainsFunc(u.Members, func(m *ir.Member) bool { return m.Outside == text })
	case ir.Int, ir.Float:
		return v.Kind() == jsonv.NumberKind
	case ir.Map:
		return v.Kind() == jsonv.ObjectKind
	default:
		return classOf(u) == classOfValue(v)
	}
}

// overlap reports whether a value other than nil may be of both types.
func overlap(a, b *ir.Type) bool {
	for _, x := range present(a) {
		for _, y := range present(b) {
			kx, ky := classOf(x), classOf(y)
			switch {
			case kx == jsonClass || ky == jsonClass:
				return true
			case x.Values() != nil:
				if slices.ContainsFunc(x.Values(), func(v jsonv.Value) bool { return admits(y, v) }) && ky != timeClass && ky != durationClass {
					return true
				}
			case kx == ky || kx.numeric() && ky.numeric() || min(kx, ky) == mapClass && max(kx, ky) == recordClass:
				return true
			}
		}
	}
	return false
}

// Assignable reports whether a value of one type may be given where the other is wanted. Limits are left to the
// check at run time, and so is a json value.
func Assignable(from, to *ir.Type) bool { return assumed{}.assignable(from, to) }

// assumed holds the pairs of types already compared, or being compared further up.
type assumed map[[2]*ir.Type]bool

func (a assumed) assignable(from, to *ir.Type) bool {
	from, to = from.Underlying(), to.Underlying()
	if from == to || from.Kind <= ir.JSON || to.Kind <= ir.JSON {
		return true
	}
	pair := [2]*ir.Type{from, to}
	if _, met := a[pair]; !met {
		a[pair] = true
		a[pair] = a.compare(from, to)
	}
	return a[pair]
}

func (a assumed) compare(from, to *ir.Type) bool {
	switch values := from.Values(); {
	case from.Kind == ir.Union:
		return !slices.ContainsFunc(from.Variants, func(v *ir.Type) bool { return !a.assignable(v, to) })
	case values != nil:
		return !slices.ContainsFunc(values, func(v jsonv.Value) bool {
			return !admits(to, v) || classOf(to) == intClass && classOfValue(v) == floatClass
		})
	case to.Kind == ir.Union:
		return slices.ContainsFunc(to.Variants, func(v *ir.Type) bool { return a.assignable(from, v) })
	case from.Kind == ir.Record && to.Kind == ir.Map:
		return !slices.ContainsFunc(from.Fields, func(f *ir.Field) bool { return !a.assignable(f.Type, to.Elem) })
	case from.Kind != to.Kind:
		return from.Kind == ir.Int && to.Kind == ir.Float
	case from.Kind == ir.Record:
		return a.record(from, to)
	}
	return from.Elem == nil || a.assignable(from.Elem, to.Elem)
}

func (a assumed) record(from, to *ir.Type) bool {
	for _, want := range to.Fields {
		required, have := want.Required(), from.FieldCalled(want.Outside)
		if have == nil && required || have != nil && (!a.assignable(have.Type, want.Type) || required && have.Optional && have.Default == "") {
			return false
		}
	}
	return to.Open || !slices.ContainsFunc(from.Fields, func(f *ir.Field) bool { return to.FieldCalled(f.Outside) == nil })
}
