// Package numbers keeps a number from changing unnoticed in a protobuf Struct, which holds each one as a 64-bit float.
package numbers

import (
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxExact is the largest float that only one integer rounds to.
const maxExact = 1<<53 - 1

// Decode reads JSON text into maps and slices, with each number as a json.Number.
func Decode(text string) (value any, err error) {
	if !json.Valid([]byte(text)) {
		return nil, errors.New("the text is not valid JSON")
	}
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	err = decoder.Decode(&value)
	return value, err
}

// CheckWritten refuses a task's extra, as Decode read it, if a Struct would change one of its numbers.
func CheckWritten(extra any) error {
	_, err := walk(extra, nil, func(number any, _ bool) (any, error) {
		if text, ok := number.(json.Number); ok && !survives(text) {
			return nil, fmt.Errorf("is %s, which the protocol would round to a float; write it as a string, which a hub takes for an int or a float",
				jsonv.Value(text).Brief())
		}
		return number, nil
	})
	return err
}

// CheckReceived refuses a task's extra, as it came out of a Struct, if its sender may have rounded an integer.
// Params is the type of the arguments, in which a float may be of any size.
func CheckReceived(extra map[string]any, params *table.Type) error {
	_, err := walk(extra, []*table.Type{params}, func(number any, isFloat bool) (any, error) {
		if f, ok := number.(float64); ok && !isFloat && math.Abs(f) > maxExact {
			return nil, errors.New("is 2^53 or more in size, so the protocol may have changed its last digits; send an int as a string of its digits")
		}
		return number, nil
	})
	return err
}

// QuoteInexact turns each number that a Struct would change into a string, in a value that Decode read.
// It leaves those that t, which may be nil, declares as floats.
func QuoteInexact(value any, t *table.Type) any {
	value, _ = walk(value, []*table.Type{t}, func(number any, isFloat bool) (any, error) {
		if text, ok := number.(json.Number); ok && !isFloat && !survives(text) {
			return string(text), nil
		}
		return number, nil
	})
	return value
}

// survives reports whether the receiver of a float can tell which number was written.
func survives(number json.Number) bool {
	f, err := number.Float64()
	if err != nil {
		return false
	}
	if !strings.ContainsAny(string(number), ".eE") {
		return math.Abs(f) <= maxExact
	}
	// Programs print a float in its shortest form, or with the 17 digits that any float needs.
	written := jsonv.Value(number)
	return jsonv.CompareNumbers(written, jsonv.Float(f)) == 0 ||
		jsonv.CompareNumbers(written, jsonv.Value(strconv.FormatFloat(f, 'e', 16, 64))) == 0
}

// misfit is an error about the number at a path.
type misfit struct {
	path  []string // innermost step first
	cause error
}

func (m *misfit) Error() string {
	var path strings.Builder
	for i := range m.path {
		path.WriteString(m.path[len(m.path)-1-i])
	}
	return "extra" + path.String() + " " + m.cause.Error()
}

func under(step string, err error) error {
	m, ok := errors.AsType[*misfit](err)
	if !ok {
		m = &misfit{cause: err}
	}
	m.path = append(m.path, step)
	return m
}

// walk replaces each number in a value with what visit returns. Types are those that the value may have.
func walk(value any, types []*table.Type, visit func(number any, isFloat bool) (any, error)) (any, error) {
	switch value := value.(type) {
	case float64, json.Number:
		return visit(value, onlyFloat(types))
	case []any:
		inner := itemTypes(types)
		for i, item := range value {
			item, err := walk(item, inner, visit)
			if err != nil {
				return nil, under("["+strconv.Itoa(i)+"]", err)
			}
			value[i] = item
		}
	case map[string]any:
		for key, member := range value {
			member, err := walk(member, memberTypes(types, key), visit)
			if err != nil {
				return nil, under("."+key, err)
			}
			value[key] = member
		}
	}
	return value, nil
}
