// Package gojson backs the JSON methods of the generated structs that tags cannot describe: unions, open records
// and records with unusual field names. It is for generated code, not for programs to call.
package gojson

import (
	"reflect"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/table"
)

// Marshal returns the JSON text of v, the generated struct for t.
func Marshal(t *table.Type, v any) ([]byte, error) { return bind.Encode(t, v) }

// Unmarshal checks data against t as a result is checked, and stores it in the struct that into points to.
// Null changes nothing, as is usual in encoding/json.
func Unmarshal(t *table.Type, data []byte, into any) error {
	if string(data) == "null" {
		return nil
	}
	checked, err := check.Result(t, data)
	if err != nil {
		return err
	}
	reflect.ValueOf(into).Elem().SetZero()
	bind.Decode(t, checked, into)
	return nil
}
