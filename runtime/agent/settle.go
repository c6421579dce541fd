package agent

import "encoding/json"

// Succeeded returns what a Recorder keeps for a tool call whose result it has learned in some other way.
func Succeeded(result json.RawMessage) []byte {
	kept, _ := exactJSON(toolRecord{Result: string(result)}) // strings cannot fail
	return kept
}

// Failed is Succeeded for a call that took no effect. The model is told the reason, which must not be empty.
func Failed(reason string) []byte {
	kept, _ := exactJSON(toolRecord{Failure: reason})
	return kept
}
