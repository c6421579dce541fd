package runtime

import (
	"fmt"
	"strings"

	"github.com/dendronc/dendron/runtime/jsonv"
	"github.com/dendronc/dendron/runtime/table"
)

// maxKeyBytes bounds what one call can add to a history.
const maxKeyBytes = 64 << 10

// evaluateKeys works out which things the call is about. Written is what check.AsWritten gives.
func (r *ruling) evaluateKeys(written jsonv.Value) error {
	keys := r.call.tool.row().Keys
	r.keys = r.fewKeys[:0]
	for i := range keys {
		key := &keys[i]
		r.scope.Args = r.call.args
		value, err := key.Value.Evaluate(&r.scope)
		if err != nil {
			return table.Withheld{Text: "its key " + key.Name + " cannot be worked out from these arguments", Cause: err}
		}
		if len(value) > maxKeyBytes {
			return fmt.Errorf("its key %s is longer than the limit of %d KiB", key.Name, maxKeyBytes>>10)
		}
		canonical := string(jsonv.Canonical(value))
		// 7.00000000000000000001 would be a key of its own, and yet 7 to the tool. A long whole number is left alone,
		// since it is likely an id that the tool reads exactly.
		if written != "" && strings.Contains(canonical, "e-") { // that is how a canonical number shows a fraction
			r.scope.Args = written
			if rounded, _ := key.Value.Evaluate(&r.scope); rounded != value {
				return fmt.Errorf("its key %s has more digits than a float holds", key.Name)
			}
		}
		r.keys = append(r.keys, keyValue{key, canonical})
	}
	return nil
}
