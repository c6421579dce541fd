package hub

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/types/known/structpb"

	"github.com/dendronc/dendron/runtime/agent"
	"github.com/dendronc/dendron/runtime/hub/denden"
	"github.com/dendronc/dendron/runtime/hub/internal/numbers"
	"github.com/dendronc/dendron/runtime/table"
)

type codedError struct{ code, message string }

func (e *codedError) Error() string { return e.message }

func invalid(format string, args ...any) error {
	return &codedError{denden.InvalidRequest, fmt.Sprintf(format, args...)}
}

func deny(code agent.DenialCode, format string, args ...any) error {
	return &agent.Denial{Code: code, Reason: fmt.Sprintf(format, args...)}
}

const maxMessageLength = 8 << 10

func failure(request *denden.DenDenRequest, err error) *denden.DenDenResponse {
	message := err.Error()
	if len(message) > maxMessageLength {
		message = message[:maxMessageLength] + "…"
	}
	status, detail := denden.ResponseStatus_ERROR, &denden.ErrorDetail{Code: denden.SubagentFailure, Message: validText(message)}
	if denial, ok := errors.AsType[*agent.Denial](err); ok {
		status, detail.Code = denden.ResponseStatus_DENIED, string(denial.Code)
		detail.Message = strings.TrimSuffix(detail.Message, " ("+detail.Code+")")
	} else if coded, ok := errors.AsType[*codedError](err); ok {
		detail.Code, detail.Retryable = coded.code, coded.code == denden.HubBusy
	} else if errors.Is(err, context.DeadlineExceeded) {
		detail.Code = denden.SubagentTimeout
	}
	return &denden.DenDenResponse{DendenVersion: denden.Version, RequestId: request.RequestId, Status: status, Error: detail}
}

// validText keeps protobuf from refusing a whole response for one bad byte.
func validText(text string) string { return strings.ToValidUTF8(text, "\uFFFD") }

// asStruct gives a JSON object as it is, and any other value or text as the member "result" of one. A number that a
// Struct would round becomes a string of its digits, unless t, which may be nil, says that it is a float.
func asStruct(text string, mayBeJSON bool, t *table.Type) (*structpb.Struct, error) {
	value, err := numbers.Decode(text)
	if err != nil || !mayBeJSON {
		value = text
	}
	value = numbers.QuoteInexact(value, t)
	object, ok := value.(map[string]any)
	if !ok {
		object = map[string]any{"result": value}
	}
	return structpb.NewStruct(object)
}

// delegateResult serves both layouts of the message: see denden.proto.
func delegateResult(text string, mayBeJSON bool, t *table.Type, format denden.Format) (*denden.DenDenResponse, error) {
	text = validText(text)
	result := &denden.DelegateResult{Content: &denden.DelegateResult_Text{Text: text}, Summary: text}
	if format == denden.Format_JSON {
		object, err := asStruct(text, mayBeJSON, t)
		if err != nil {
			return nil, fmt.Errorf("it was done, but its result cannot be given as JSON: %w", err)
		}
		result.Content = &denden.DelegateResult_Json{Json: object}
		result.ProtoReflect().SetUnknown(protowire.AppendVarint(protowire.AppendTag(nil, 1, protowire.VarintType), uint64(format)))
	}
	return &denden.DenDenResponse{Result: &denden.DenDenResponse_DelegateResult{DelegateResult: result}}, nil
}
