// Package bind moves values between checked JSON and the generated Go types.
//
// It walks a type's table and the Go value side by side, by reflection, so that generated packages need no code for
// each type. That relies on how the types are generated. A record is a struct with its fields in the order of the
// table, and an open record has a map of the other members after them. A union is a struct with a field for each
// variant but null, of which one is set. `T | null` has no struct, and is T or a pointer to it.
package bind

import (
	"fmt"
	"reflect"
	"slices"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Decode fills in the zero Go value that into points to. It panics if the value was not checked against t, or
// if the Go type is not the one generated for t. Its strings share memory with checked.
func Decode(t *table.Type, checked jsonv.Value, into any) {
	d := decoder{Cursor: rawjson.NewCursor(string(checked))}
	d.value(t, reflect.ValueOf(into).Elem())
}

type decoder struct {
	rawjson.Cursor

	// Where the kind of a value does not show which variant it is, the checker is asked. It answers for that union and
	// for all those inside it at once. These are the answers that are still to be used.
	variants []int
}

func (d *decoder) raw() jsonv.Value { return jsonv.Value(d.Value()) }

func (d *decoder) value(t *table.Type, v reflect.Value) {
	t = t.Resolved()
	if t.Kind == table.JSON || t.Kind == table.Null {
		allocate(v).SetBytes([]byte(d.raw()))
		return
	}
	if t.Kind == table.Union {
		d.union(t, v)
		return
	}
	v = allocate(v)
	switch v.Kind() {
	case reflect.String:
		v.SetString(d.Text())
	case reflect.Int64:
		v.SetInt(d.raw().Int())
	case reflect.Float64:
		v.SetFloat(d.raw().Float())
	case reflect.Bool:
		v.SetBool(d.raw().Bool())
	case reflect.Slice:
		d.list(t.Elem, v)
	case reflect.Map:
		d.entries(t.Elem, v)
	default:
		d.record(t, v)
	}
}

// allocate follows pointers, and makes what they point to.
func allocate(v reflect.Value) reflect.Value {
	for v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	return v
}

func (d *decoder) list(elem *table.Type, v reflect.Value) {
	for n := 0; d.More(); n++ {
		if n == v.Cap() {
			v.Grow(max(n, 4))
		}
		v.SetLen(n + 1)
		d.value(elem, v.Index(n))
	}
	if v.IsNil() {
		v.Set(reflect.MakeSlice(v.Type(), 0, 0)) // nil would mean absent
	}
}

func (d *decoder) entries(elem *table.Type, v reflect.Value) {
	v.Set(reflect.MakeMap(v.Type()))
	key, value := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
	for d.More() {
		key.SetString(d.Key())
		value.SetZero()
		d.value(elem, value)
		v.SetMapIndex(key, value)
	}
}

func (d *decoder) record(t *table.Type, v reflect.Value) {
	for expected := 0; d.More(); {
		key := d.Key()
		if i := check.FieldIndex(t, key, expected); i >= 0 {
			d.value(t.Fields[i].Type, v.Field(i))
			expected = i + 1
		} else if raw := d.raw(); t.Open {
			extra := v.Field(len(t.Fields))
			if extra.IsNil() {
				extra.Set(reflect.MakeMap(extra.Type()))
			}
			extra.SetMapIndex(reflect.ValueOf(key), reflect.ValueOf([]byte(raw)))
		}
	}
}

func (d *decoder) union(t *table.Type, v reflect.Value) {
	kind := jsonv.Value([]byte{d.Peek()}).Kind()
	if kind == jsonv.NullKind {
		d.raw()
		return
	}
	var taken int
	if len(d.variants) > 0 {
		taken, d.variants = d.variants[0], d.variants[1:]
	} else {
		taken = d.findVariant(t, kind)
	}
	if field, isStruct := fieldOf(t, taken); isStruct && pointee(v.Type()).Kind() == reflect.Struct {
		v = allocate(v).Field(field)
	}
	d.value(t.Variants[taken], v)
}

// findVariant returns the variant that the next value is of.
func (d *decoder) findVariant(t *table.Type, kind jsonv.Kind) int {
	takes := func(variant *table.Type) bool { return check.Takes(variant, kind) }
	if first := slices.IndexFunc(t.Variants, takes); first >= 0 && !slices.ContainsFunc(t.Variants[first+1:], takes) {
		return first
	}
	ahead := d.Cursor
	variants, err := check.Variants(t, jsonv.Value(ahead.Value()))
	if err != nil {
		panic(fmt.Errorf("the value does not fit its Go type: %w", err))
	}
	d.variants = variants[1:]
	return variants[0]
}

// fieldOf returns the place of a variant in its union's struct, and whether the union has a struct.
func fieldOf(union *table.Type, variant int) (field int, isStruct bool) {
	count := 0
	for i, v := range union.Variants {
		if v.Kind != table.Null {
			count++
			if i < variant {
				field++
			}
		}
	}
	return field, count > 1
}

func pointee(t reflect.Type) reflect.Type {
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	return t
}
