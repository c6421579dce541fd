package mcplines

import (
	"encoding/json"
	"errors"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/dendronc/dendron/internal/relay"
	"github.com/dendronc/dendron/runtime/jsonv"
)

// RefusalOf returns an error that came in a response, in the form that needs no SDK.
func RefusalOf(wire *jsonrpc.Error) *relay.Refusal {
	refusal := &relay.Refusal{Code: wire.Code, Message: wire.Message}
	if len(wire.Data) > 0 {
		refusal.Data, _ = jsonv.Parse(wire.Data) // it was decoded as JSON
	}
	return refusal
}

// WireError returns an error to send in a response. One that holds a refusal goes on as that refusal.
func WireError(err error) *jsonrpc.Error {
	if refusal, ok := errors.AsType[*relay.Refusal](err); ok {
		return &jsonrpc.Error{Code: refusal.Code, Message: refusal.Message, Data: json.RawMessage(refusal.Data)}
	}
	return &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()}
}
