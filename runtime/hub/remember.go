package hub

import (
	"context"
	"errors"
	"strings"

	"github.com/dendronc/dendron/runtime/hub/denden"
)

// Note is something that a caller asks to have remembered.
type Note struct {
	From     Caller
	Content  string
	Keywords []string
	Scope    string
	// Tool is what it is about: the first keyword that names something which the caller may call, or else the
	// caller's own agent. For the operator it may be empty.
	Tool string
}

// Kept says where a note went.
type Kept struct {
	ID        string
	Duplicate bool // it was known already
}

// ErrBadNote is for a Config.Remember to wrap when the note itself is at fault.
var ErrBadNote = errors.New("the note cannot be kept")

func (h *Hub) remember(ctx context.Context, c *caller, payload *denden.RememberPayload) (*denden.DenDenResponse, error) {
	if h.config.Remember == nil {
		return nil, invalid("this hub has no handler for remember")
	}
	if strings.TrimSpace(payload.GetContent()) == "" {
		return nil, invalid("the note is empty")
	}
	note := Note{From: c.Caller, Content: payload.Content, Keywords: payload.Keywords, Scope: payload.Scope, Tool: c.Agent}
	program := h.program
	if !c.isOperator() {
		program = c.tool.Program()
	}
	for _, keyword := range note.Keywords {
		if tool, ok := program.Tool(keyword); ok && c.mayEverCall(tool) {
			note.Tool = tool.Name()
			break
		}
	}
	kept, err := h.config.Remember(ctx, note)
	if errors.Is(err, ErrBadNote) {
		return nil, invalid("%v", err)
	} else if err != nil {
		return nil, err
	}
	result := &denden.RememberResult{Status: "accepted", EntryId: kept.ID}
	if kept.Duplicate {
		result.Status = "duplicate"
	}
	return &denden.DenDenResponse{Result: &denden.DenDenResponse_RememberResult{RememberResult: result}}, nil
}
