package bind

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode/utf8"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/internal/rawjson"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// Encode writes a value of the Go type generated for t, or a pointer to one, as JSON that has yet to be checked.
// Bytes of a string that are not UTF-8 become U+FFFD, as they do in encoding/json.
func Encode(t *table.Type, from any) ([]byte, error) {
	e := encoders.Get().(*encoder)
	defer e.release()
	if err := e.value(t, reflect.ValueOf(from), 0); err != nil {
		return nil, err
	}
	return bytes.Clone(e.Writer), nil
}

// Result is Encode and then check.Result. It skips the check where the Go type has already proved the value right.
func Result(t *table.Type, from any) (jsonv.Value, error) {
	e := encoders.Get().(*encoder)
	defer e.release()
	if err := e.value(t, reflect.ValueOf(from), 0); err != nil {
		return "", err
	}
	if e.needsCheck || len(e.Writer) > check.MaxResultSize {
		return check.Result(t, e.Writer)
	}
	return jsonv.Value(e.Writer), nil
}

type encoder struct {
	rawjson.Writer
	needsCheck bool // something was written that a check might refuse or change
}

var encoders = sync.Pool{New: func() any { return new(encoder) }}

func (e *encoder) release() {
	e.Writer, e.needsCheck = e.Writer[:0], false
	const maxPooled = 4 << 20 // a busy pool would hold larger buffers for ever
	if cap(e.Writer) <= maxPooled {
		encoders.Put(e)
	}
}

var (
	errCycle    = errors.New("the value refers to itself, or is nested more than " + strconv.Itoa(check.MaxDepth) + " deep")
	errTooLarge = errors.New("the value is larger than " + strconv.Itoa(check.MaxResultSize>>20) + " MiB")
)

func (e *encoder) value(t *table.Type, v reflect.Value, depth int) error {
	e.needsCheck = e.needsCheck || t.Limits != nil // a Ref has limits of its own
	t = t.Resolved()
	for v.Kind() == reflect.Pointer || v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	e.needsCheck = e.needsCheck || t.Limits != nil || !proves(t, v)
	switch kind := v.Kind(); {
	case kind == reflect.Invalid:
		e.Raw("null")
	case t.Kind == table.Union:
		return e.union(t, v, depth)
	case kind == reflect.String:
		e.Text(v.String())
	case v.CanInt():
		e.Int(v.Int())
	case kind == reflect.Bool:
		e.Raw(strconv.FormatBool(v.Bool()))
	case v.CanFloat():
		if f := v.Float(); math.IsNaN(f) || math.IsInf(f, 0) {
			return fmt.Errorf("%v is not a finite number", f)
		}
		e.Float(v.Float())
	case kind == reflect.Slice && v.Type().Elem().Kind() == reflect.Uint8:
		return e.rawMessage(rawjson.Borrow(v.Bytes()))
	case depth >= check.MaxDepth:
		return errCycle
	case len(e.Writer) > check.MaxResultSize:
		return errTooLarge
	case t.Kind == table.List && kind == reflect.Slice:
		return e.list(t.Elem, v, depth+1)
	case t.Kind == table.Map && kind == reflect.Map:
		e.Open('{')
		return e.entries(t.Elem, v, depth+1)
	case t.Kind == table.Record && kind == reflect.Struct && fitsRecord(t, v):
		return e.record(t, v, depth+1)
	default:
		return fmt.Errorf("%s is not the Go type generated for this value", v.Type())
	}
	return nil
}

// proves reports whether the Go type of v is enough to show that it has the type t. Limits, and the parts of v, are
// judged separately.
func proves(t *table.Type, v reflect.Value) bool {
	switch kind := v.Kind(); t.Kind {
	case table.String:
		return kind == reflect.String
	case table.Int:
		return kind == reflect.Int64
	case table.Float:
		return kind == reflect.Float64
	case table.Bool:
		return kind == reflect.Bool
	case table.Enum:
		return kind == reflect.String && slices.ContainsFunc(t.Values, func(member jsonv.Value) bool {
			return member.Kind() == jsonv.StringKind && member.Text() == v.String()
		})
	case table.List:
		return kind == reflect.Slice && v.Type().Elem().Kind() != reflect.Uint8
	case table.Map:
		return kind == reflect.Map
	case table.Record:
		return kind == reflect.Struct && !t.Open
	case table.Union:
		return len(t.Variants) == 2 && t.Variants[1] == &table.NullType
	default:
		return false
	}
}

func fitsRecord(t *table.Type, v reflect.Value) bool {
	return v.NumField() > len(t.Fields) || v.NumField() == len(t.Fields) && !t.Open
}

func (e *encoder) rawMessage(text string) error {
	switch {
	case text == "":
		e.Raw("null")
	case rawjson.Valid(text): // or else it could end its own value and add to the object around it
		e.Raw(text)
	default:
		return errors.New("the json.RawMessage is not valid JSON")
	}
	return nil
}

func (e *encoder) list(elem *table.Type, v reflect.Value, depth int) error {
	e.Open('[')
	for i := range v.Len() {
		if err := e.value(elem, v.Index(i), depth); err != nil {
			return inside("["+strconv.Itoa(i)+"]", err)
		}
	}
	e.Close(']')
	return nil
}

// entries writes the members of a map in the order of their keys, and ends the object.
func (e *encoder) entries(elem *table.Type, v reflect.Value, depth int) error {
	key, names := reflect.New(v.Type().Key()).Elem(), make([]string, 0, v.Len())
	for entry := v.MapRange(); entry.Next(); {
		key.SetIterKey(entry)
		names = append(names, key.String())
	}
	slices.Sort(names)
	for _, name := range names {
		e.needsCheck = e.needsCheck || !utf8.ValidString(name) // once mended, two keys may be the same
		key.SetString(name)
		if err := e.member(name, elem, v.MapIndex(key), depth); err != nil {
			return err
		}
	}
	e.Close('}')
	return nil
}

func (e *encoder) record(t *table.Type, v reflect.Value, depth int) error {
	e.Open('{')
	for i := range t.Fields {
		f, field := &t.Fields[i], v.Field(i)
		if !f.Required() && isNil(field) {
			e.needsCheck = e.needsCheck || f.Default != ""
			continue
		}
		if err := e.member(f.Name, f.Type, field, depth); err != nil {
			return err
		}
	}
	if t.Open {
		return e.entries(&table.JSONType, v.Field(len(t.Fields)), depth)
	}
	e.Close('}')
	return nil
}

func (e *encoder) member(key string, t *table.Type, v reflect.Value, depth int) error {
	e.Key(key)
	if err := e.value(t, v, depth); err != nil {
		return inside("."+key, err)
	}
	return nil
}

func (e *encoder) union(t *table.Type, v reflect.Value, depth int) error {
	_, isStruct := fieldOf(t, 0)
	var variant *table.Type
	var value reflect.Value
	for i, candidate := range t.Variants {
		if candidate.Kind == table.Null {
			continue
		}
		held := v
		if isStruct && v.Kind() == reflect.Struct {
			field, _ := fieldOf(t, i)
			held = v.Field(field)
		} else if variant != nil {
			break
		}
		if isNil(held) {
			continue
		}
		if variant != nil {
			return fmt.Errorf("more than one field of the union %s is set", v.Type())
		}
		variant, value = candidate, held
	}
	switch {
	case variant != nil:
		return e.value(variant, value, depth)
	case check.Takes(t, jsonv.NullKind):
		e.Raw("null")
		return nil
	case !isStruct:
		return e.value(t.Variants[0], v, depth)
	default:
		return fmt.Errorf("no field of the union %s is set", v.Type())
	}
}

func isNil(v reflect.Value) bool {
	kind := v.Kind()
	return (kind == reflect.Pointer || kind == reflect.Slice || kind == reflect.Map) && v.IsNil()
}

// pathError is a failure inside a value.
type pathError struct {
	path string
	err  error
}

func (e *pathError) Error() string { return strings.TrimPrefix(e.path, ".") + ": " + e.err.Error() }

// inside puts one more step in front of an error's path.
func inside(step string, err error) error {
	if inner, ok := errors.AsType[*pathError](err); ok {
		inner.path = step + inner.path
		return inner
	}
	if errors.Is(err, errCycle) || errors.Is(err, errTooLarge) {
		return err
	}
	return &pathError{step, err}
}
