package runtime

import (
	"cmp"

	"github.com/dendronc/dendron/internal/check"
	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// readStray reads the result of a @loose tool that does not fit its type. The model gets it as it came. Expressions
// get out, in which the parts that are off their type are marked.
func readStray(t *table.Type, output any) (result Result, out jsonv.Value, err error) {
	text, structured, err := splitOutput(output)
	if err != nil {
		return Result{}, "", err
	}
	raw := []byte(cmp.Or(string(structured), text))
	result, out = Result{Text: string(raw)}, check.Loose(t, raw)
	if whole, err := jsonv.Parse(raw); err == nil {
		result.Text, result.JSON = whole.Plain(), whole.Kind() != jsonv.StringKind
	}
	return result, out, nil
}
