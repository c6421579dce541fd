package runtime

import (
	"reflect"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/internal/bind"
	"github.com/dendronc/dendron/runtime/table"
)

// MarshalAs returns the JSON text of v, the generated struct for t. It is for the JSON methods of the structs that tags
// cannot describe: unions, open records and records with unusual field names. Only generated code should call it.
func MarshalAs(t *table.Type, v any) ([]byte, error) { return bind.Encode(t, v) }

// UnmarshalAs checks data against t as a result is checked, and stores it in the struct that into points to.
// Null changes nothing, as is usual in encoding/json. Only generated code should call it.
func UnmarshalAs(t *table.Type, data []byte, into any) error {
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
