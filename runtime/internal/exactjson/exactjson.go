// Package exactjson writes the JSON that conversations and runs are stored as.
package exactjson

import (
	"bytes"
	"encoding/json"
)

// Marshal is json.Marshal that does not escape <, > and &, so that a provider's data or a tool's result is stored as
// it came.
func Marshal(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n")), err
}
