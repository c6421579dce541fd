// Package bind moves values between checked JSON and the generated Go types. It reads the tables, so that
// generated packages need no code for each type, and goes by the kinds of Go value that it meets.
package bind

import (
	"fmt"
	"reflect"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Decode fills in the zero Go value that into points to. It panics if the value was not checked against t, or
// if the Go type is not the one generated for t. Its strings share memory with checked.
func Decode(t *table.Type, checked jsonv.Value, into any) {
	d := decoder{cursor: cursor{checked}}
	d.value(t, reflect.ValueOf(into).Elem())
}

type decoder struct {
	cursor
	variants []int // inside a union that the kind of its value does not settle: what the unions still to come took
}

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
		v.SetString(d.text())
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
	for n := 0; d.more(); n++ {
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
	for d.more() {
		key.SetString(d.key())
		value.SetZero()
		d.value(elem, value)
		v.SetMapIndex(key, value)
	}
}

func (d *decoder) record(t *table.Type, v reflect.Value) {
	for expected := 0; d.more(); {
		key := d.key()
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
	kind := d.rest.Kind()
	if kind == jsonv.NullKind {
		d.raw()
		return
	}
	var taken int
	if len(d.variants) > 0 {
		taken, d.variants = d.variants[0], d.variants[1:]
	} else if taken = onlyVariant(t, kind); taken < 0 {
		ahead := d.cursor
		variants := must(check.Variants(t, ahead.raw()))
		taken, d.variants = variants[0], variants[1:]
	}
	if field, isStruct := fieldOf(t, taken); isStruct && pointee(v.Type()).Kind() == reflect.Struct {
		v = allocate(v).Field(field)
	}
	d.value(t.Variants[taken], v)
}

// onlyVariant returns the one variant that takes a kind of value, or -1.
func onlyVariant(t *table.Type, kind jsonv.Kind) int {
	only := -1
	for i, variant := range t.Variants {
		if check.Takes(variant, kind) {
			if only >= 0 {
				return -1
			}
			only = i
		}
	}
	return only
}

// fieldOf returns the place of a variant in its union's struct. T | null has no struct, being T's own Go type.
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

func must[T any](v T, err error) T {
	if err != nil {
		panic(fmt.Errorf("the value does not fit its Go type: %w", err))
	}
	return v
}
